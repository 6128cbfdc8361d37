"""The one set of rules that judges every finished route, the planner's or a person's."""

import numpy as np
import shapely

from lastknown.arrays import Floats
from lastknown.earth.coast import Shore
from lastknown.earth.geodesy import offset_between
from lastknown.earth.times import format_clock
from lastknown.earth.track import Track
from lastknown.earth.units import format_length
from lastknown.search.planning.rules.airspace import Approach, closest_approach
from lastknown.search.planning.rules.grounds import HARBOUR
from lastknown.search.planning.tasking import Tasking

LATE = 2.0  # seconds
GRAZE = 1e-6  # degrees; a base may lie on the edge of a keep-out area


def breaches(tasking: Tasking, everyone: list[Tasking], land: Shore) -> list[str]:
    """No file that a crew could steer by is written while there are any."""
    unit, found = tasking.unit, []
    if not tasking.track:
        return []
    if unit.keep_out:
        closed, near = unit.keep_out.buffer(-GRAZE), unit.keep_out.centroid.x
        lines = (shapely.linestrings(each.near(near).lon, each.lat) for each in tasking.flown)
        found += ["It enters a keep-out area."] * any(map(closed.intersects, lines))
    if unit.is_afloat and tasking.by_hand and _runs_aground(tasking, land):
        found.append("It crosses charted land.")
    longest = max(flight.duration for flight in tasking.flown)
    if longest > min(unit.battery or np.inf, unit.period.duration) + LATE:
        found.append("It lasts longer than its battery or its time.")
    for other in (each for each in everyone if unit.must_avoid(each.unit)):
        nearest = _nearest_that_counts(tasking, other)
        if nearest and nearest.metres < 0.99 * unit.separation_from(other.unit):
            when = format_clock(nearest.time)
            found.append(
                f"It passes {format_length(nearest.metres)} from {other.unit.name} at {when}."
            )
    return found


def _nearest_that_counts(tasking: Tasking, other: Tasking) -> Approach | None:
    """Aircraft at one height keep apart all the way, and those at two need not. Other units share
    harbours and launch points, so they keep apart while they search."""
    if tasking.unit.is_level_with(other.unit):
        return closest_approach(tasking.flown, other.flown)
    if tasking.unit.is_crewed_aircraft or other.unit.is_crewed_aircraft:
        return None
    return closest_approach(tasking.searched, other.searched)


def _runs_aground(tasking: Tasking, land: Shore) -> bool:
    """The chart has no docks, so the way out of a harbour is left to the crew."""
    unit, (lat, lon) = tasking.unit, ashore(tasking.flown, land)
    is_outside = np.ones(len(lat), bool)
    for base in filter(None, (unit.start_at, unit.end_at)) if len(lat) else ():
        is_outside &= np.abs(offset_between(lat, lon, *base)) > HARBOUR
    return bool(is_outside.any() or len(ashore(tasking.searched, land)[0]))


def ashore(tracks: list[Track], land: Shore) -> tuple[Floats, Floats]:
    """Of points all along them, those on land."""
    dense = Track.chain("", tracks)
    dense = dense.densified(max(dense.length / 20_000, 5))
    is_ashore = land.on_land(dense.lat, dense.lon)
    return dense.lat[is_ashore], dense.lon[is_ashore]
