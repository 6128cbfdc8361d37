"""A drone's flights as missions, at heights that clear the ground where the case knows it."""

from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from lastknown.arrays import Complexes, Floats
from lastknown.earth.geodesy import Plane
from lastknown.earth.positions import Position
from lastknown.earth.track import Track
from lastknown.errors import InputError
from lastknown.formats.features import parts_of
from lastknown.formats.missions import OTHER_ITEMS, Mission
from lastknown.search.case.build import CaseFile
from lastknown.search.planning.flight_profile import check_way_home, laid_out
from lastknown.search.planning.sorties import FEWEST_WAYPOINTS
from lastknown.search.planning.tasking import Tasking
from lastknown.search.planning.unit import Unit


def elevation_of(case: CaseFile) -> Path | None:
    return case.entry.terrain.elevation if case.entry.terrain else None


def missions(case: CaseFile, tasking: Tasking) -> list[Mission]:
    unit, elevation = tasking.unit, elevation_of(case)
    if unit.altitude is None:
        raise InputError(f"a mission needs a height: give {unit.name} an `altitude`")
    if elevation and not unit.start_at:
        raise InputError(
            f"a mission's heights are measured from its launch point: give {unit.name} a `start_at`"
        )
    fences, found = parts_of(unit.keep_out) if unit.keep_out else [], []
    flights = tasking.flown
    for flight in flights:
        goes_on = flight is flights[-1] and unit.end_at not in (None, unit.start_at)
        if not goes_on:
            check_way_home(unit, flight)
        mission = _laid_out(unit, flight, not goes_on, elevation)._replace(fences=fences)
        if (items := mission.items) > unit.most_waypoints:
            why = " to follow the ground" * bool(elevation)
            raise InputError(
                f"{unit.name}'s mission needs {items} items{why}, and its `most_waypoints` is "
                f"{unit.most_waypoints}. Raise that, launch nearer, or fly higher or for less time."
            )
        found.append(mission)
    return found


def waypoints_to_spare(case: CaseFile, tasking: Tasking) -> int:
    """How many of the unit's waypoints the planner must leave unused, for its flights to fit as
    they are loaded. It is no more than now if they fit, or if plainer tracks could not help."""
    unit, spare = tasking.unit, tasking.unit.spare_waypoints
    for flight in (each.route for each in tasking.flights):
        excess = _excess(case, unit, flight)
        planned = min(len(flight.lat), unit.most_waypoints - unit.spare_waypoints)
        if 0 < excess <= planned - FEWEST_WAYPOINTS:
            spare = max(spare, unit.most_waypoints - planned + excess)
    return spare


def _excess(case: CaseFile, unit: Unit, flight: Track) -> int:
    if unit.kind != "drone" or unit.altitude is None:
        return len(flight.lat) - unit.most_waypoints
    items = len(flight.lat) + OTHER_ITEMS
    with suppress(InputError):  # ground with no height stops the mission, but not the plan
        items = _laid_out(unit, flight, False, elevation_of(case) if unit.start_at else None).items
    return items - unit.most_waypoints


def _ground(elevation: Path, plane: Plane, cell: float, points: Complexes) -> Floats:
    from scipy.ndimage import map_coordinates

    from lastknown.formats.geotiff import read_around  # GDAL is slow to load

    half = int(np.abs(points).max() / cell) + 2
    grid = read_around(elevation, plane, cell, 2 * half + 1)
    cells = np.array([points.imag, points.real]) / cell + half
    ground: Floats = map_coordinates(grid, cells, float, order=1)
    if np.isnan(ground).any():
        place = Position(*plane.unproject(points[np.isnan(ground).argmax()]))
        raise InputError(f"{elevation.name} has no height at {place}, where a mission would fly")
    return ground


def _laid_out(unit: Unit, flight: Track, returns: bool, elevation: Path | None) -> Mission:
    heights_at = partial(_ground, elevation) if elevation else None
    track, heights, speeds, highest = laid_out(unit, flight, returns, heights_at, OTHER_ITEMS)
    return Mission(track, heights, speeds, not returns, [], highest)
