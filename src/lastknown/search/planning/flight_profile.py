"""A drone's way home, and the heights at which it clears the ground."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import shapely

from lastknown.arrays import Complexes, Floats
from lastknown.earth.geodesy import Plane, offset_between
from lastknown.earth.positions import Position
from lastknown.earth.track import Track
from lastknown.earth.units import format_duration
from lastknown.errors import InputError
from lastknown.search.planning.unit import DRONE_CEILING, Unit

TOLERANCE = 0.15  # of the altitude, by which the height over the ground may vary
# To save waypoints a mission may fly higher than that, but never lower.
HIGHEST = 1.5  # times the altitude
FASTER = 1.1  # a speed is raised again only for a gain of this much, since each change is an item


# Metres above the sea at points in a plane, from a raster of a given cell size.
Heights = Callable[[Plane, float, Complexes], Floats]


def way_home(flight: Track) -> float:
    """Metres from its end straight back to its launch point."""
    return float(abs(offset_between(flight.lat[-1], flight.lon[-1], flight.lat[0], flight.lon[0])))


def check_way_home(unit: Unit, flight: Track) -> None:
    """With no `start_at` no way home was planned, so the autopilot's straight one must do."""
    if (way := way_home(flight)) < 1:
        return
    mend = f"give {unit.name} a `start_at`, so that its way home is planned"
    if unit.keep_out:
        lon = flight.near(unit.keep_out.centroid.x).lon
        if shapely.linestrings(lon[[-1, 0]], flight.lat[[-1, 0]]).intersects(unit.keep_out):
            raise InputError(f"a straight return to launch would cross a keep-out area: {mend}")
    if (late := flight.period.end + way / unit.speed - unit.period.end) > 1:
        raise InputError(f"a return to launch would end {format_duration(late)} late: {mend}")


def laid_out(
    unit: Unit, flight: Track, returns: bool, heights_at: Heights | None, other_items: int
) -> tuple[Track, Floats, Floats, float]:
    """The waypoints, their heights above the launch point, the speeds on the way to them, and the
    most above the ground.

    There is a waypoint wherever the slope changes. If those are too many, the band of heights is
    widened upward.
    """
    assert unit.altitude
    if not heights_at:
        level = np.ones(len(flight.lat))
        return flight, unit.altitude * level, unit.speed * level, unit.altitude
    plane = Plane(Position(flight.lat[0], flight.lon[0]))
    points = plane.project(flight.lat, flight.lon)
    # An autopilot's own way home is level, so the mission flies it.
    points = np.r_[points, 0] if returns and abs(points[-1]) > 1 else points
    cell = max(float(np.abs(points).max()) / 1000, 5.0)
    along = np.r_[0, np.abs(np.diff(points)).cumsum()]
    steps = np.union1d(along, np.arange(0, along[-1], cell))
    ground = heights_at(plane, cell, np.interp(steps, along, points))
    # Stretched lengthwise, the profile is simplified by its error in height alone.
    profile = np.c_[1e3 * steps, ground]
    ends = pairwise(np.flatnonzero(np.isin(steps, along)))
    legs = [shapely.LineString(profile[first : last + 1]) for first, last in ends]
    low, usual = (1 - TOLERANCE) * unit.altitude, (1 + TOLERANCE) * unit.altitude
    for high in np.linspace(usual, max(min(HIGHEST * unit.altitude, DRONE_CEILING), usual), 15):
        simple = shapely.simplify(legs, (high - low) / 2)
        corners = np.unique(shapely.get_coordinates(simple), axis=0)
        heights = (corners[:, 1] - ground[0] + (high + low) / 2).round(1)
        speeds = _speeds(unit, np.diff(corners[:, 0]) / 1e3, np.diff(heights))
        if len(corners) + np.count_nonzero(np.diff(speeds)) + other_items <= unit.most_waypoints:
            break
    lat, lon = plane.unproject(np.interp(corners[:, 0] / 1e3, along, points))
    return Track.through(flight.name, lat, lon), heights, speeds, float(high)


def _speeds(unit: Unit, lengths: Floats, rises: Floats) -> Floats:
    """Slow enough on each leg for its climb or its descent."""
    seconds = np.maximum(rises / unit.climb, -rises / unit.descent)
    fastest = np.floor(100 * lengths / (seconds + 1e-9)) / 100
    speeds = [unit.speed]
    for most in np.clip(fastest, 0.01, unit.speed).tolist():
        speeds.append(speeds[-1] if speeds[-1] <= most < FASTER * speeds[-1] else most)
    return np.array([speeds[min(1, len(lengths))], *speeds[1:]])
