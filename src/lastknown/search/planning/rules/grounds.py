"""Which obstacles bind a unit: its keep-out areas, and the side of the coast that it cannot use."""

from itertools import product

import numpy as np
import shapely

from lastknown.arrays import Complexes, Floats
from lastknown.belief.weights import quantiles, resample
from lastknown.earth.coast import Shore
from lastknown.earth.geodesy import Plane, Window, unwrap
from lastknown.earth.positions import Position
from lastknown.earth.shorelines import built_in_shorelines, no_shorelines, shorelines_of
from lastknown.earth.track import Track
from lastknown.earth.units import NM
from lastknown.errors import InputError
from lastknown.search.planning.belief import PlanningBelief
from lastknown.search.planning.rules.obstacles import (
    NO_OBSTACLES,
    Obstacles,
    Relief,
    in_sight,
    map_obstacles,
)
from lastknown.search.planning.sorties import limits_of
from lastknown.search.planning.turns import DEEPEST_CUT, LOOP_ROOM
from lastknown.search.planning.unit import Unit

RELIEF_CELLS = 700  # along a side, at most
HARBOUR = 1 * NM  # a base may be this far on the wrong side of a coast, which omits docks and piers
# With more of a team's search than this on charted water, it is on ground that the coast omits.
UNCHARTED = {"built-in": 0.25, "own": 0.9}


def obstacles_for(
    belief: PlanningBelief, flights: list[int], effort: Floats, land: Shore | None, drifts: bool
) -> list[Obstacles]:
    """For each of one unit's flights. `effort` is the ideal's, by flight and particle."""
    unit, first, last = belief.units[flights[-1]], *(belief.views[flights[k]] for k in (0, -1))
    coast = land if land and _heeds(land, belief, flights, effort, drifts) else None
    if not (coast or unit.keep_out or unit.ground):
        return [NO_OBSTACLES] * len(flights)
    limits = limits_of(unit, belief.plane)
    points = [base for base in (limits.start_at, limits.end_at) if np.isfinite(base)]
    held = [(belief.weights, [0.01, 0.99])]
    if unit.element == "land":  # a walker's long tail would coarsen the raster, and so the shore
        wanted = effort[flights].sum(axis=0) + 1e-9 * belief.weights
        held = [(belief.weights, [0.1, 0.9]), (wanted, [0.001, 0.999])]
    for cloud, (weights, shares) in product((first.points(0), last.points(1)), held):
        x, y = (quantiles(axis, weights, shares) for axis in (cloud.real, cloud.imag))
        points += list(x + 1j * y)
    swept_side = np.sqrt(limits.speed * limits.time * max(first.width.max(), unit.least_spacing))
    room = max(0.6 * swept_side, 0.25 * np.ptp(np.real(points)), 0.25 * np.ptp(np.imag(points)))
    return obstacles_round(unit, len(flights), belief.plane, np.array(points), room, coast)


def obstacles_round(
    unit: Unit, flights: int, plane: Plane, points: Complexes, room: float, coast: Shore | None
) -> list[Obstacles]:
    """For each flight, as far as `room` metres beyond the points. `unit` is its last flight."""
    limits, found = limits_of(unit, plane), NO_OBSTACLES
    turns = limits.radius * limits.holds_speed
    reach = (room + 2 * LOOP_ROOM * turns) * (1 + 1j)
    span = np.add.outer(points, [reach, -reach]).ravel()
    if coast:
        _check_bases(unit, coast)
    shores = [coast] if coast and unit.is_afloat else []
    shores += [Shore(shorelines_of(unit.keep_out))] if unit.keep_out else []
    if shores or coast:
        bases, ashore = [limits.start_at, limits.end_at], None if unit.is_afloat else coast
        found = map_obstacles(shores, plane, span, bases, ashore, DEEPEST_CUT * turns)
    found = found._replace(relief=_relief(unit, plane, span))
    # Every flight but the last ends where it began.
    return [found._replace(distances=found.distances[[0, 0]])] * (flights - 1) + [found]


def _relief(unit: Unit, plane: Plane, span: Complexes) -> Relief:
    """Bumps that are much smaller than its height above them are flown over. Where there is no
    height, the nearest stands in."""
    if not unit.ground:
        return Relief()
    from scipy.ndimage import distance_transform_edt

    half_side = float(np.abs(span.view(float)).max())
    cell = max((unit.altitude or 0) / 2, 2 * half_side / RELIEF_CELLS)
    heights = unit.ground(plane, cell, 2 * int(half_side / cell) + 3)
    if np.isnan(heights).all():
        return Relief()
    nearest = distance_transform_edt(np.isnan(heights), return_distances=False, return_indices=True)
    return Relief(cell, np.ascontiguousarray(heights[tuple(nearest)], np.float32))


def on_one_side(obstacles: Obstacles, points: Complexes, effort: Floats) -> Floats:
    """The part of the effort that can be reached in a straight line from the best placed point."""
    if not effort.any():
        return effort
    sample = points[resample(effort / effort.sum(), 64, 0.5)]
    anchor = max(sample, key=lambda point: in_sight(obstacles, point, sample).sum())
    return effort * in_sight(obstacles, anchor, points)


def check_keep_out(unit: Unit) -> None:
    for key, base in (("start_at", unit.start_at), ("end_at", unit.end_at)):
        if base and unit.keep_out:
            lon = unwrap(np.array([base.lon]), unit.keep_out.centroid.x)
            if shapely.contains_xy(unit.keep_out.buffer(-1e-6), lon, base.lat).any():
                raise InputError(
                    f"{unit.name}'s `{key}`, {base}, is inside a keep-out area. Give a place "
                    "outside it or, if the area does not bind this unit, list it under the "
                    "`keep_out` of each asset that it does."
                )


def crosses_water(unit: Unit, track: Track, land: Shore) -> bool:
    """Whether a team spends more of its way on charted water than a quay could explain."""
    if unit.element != "land" or land.shorelines is no_shorelines:
        return False
    dense = track.densified(track.length / 500 + 1)
    return bool(land.on_land(dense.lat, dense.lon).mean() < 0.95)


def _heeds(
    land: Shore, belief: PlanningBelief, flights: list[int], effort: Floats, drifts: bool
) -> bool:
    unit, points = belief.units[flights[0]], belief.views[flights[0]].points()
    if unit.element == "air" or land.shorelines is no_shorelines:
        return False
    if unit.is_afloat or drifts:
        return True
    limits = limits_of(unit, belief.plane)
    too_far = np.abs(points - limits.start_at) > limits.speed * limits.time
    weights = belief.weights * ((effort[flights].sum(axis=0) > 0) * ~too_far + 1e-9)
    sample = points[resample(weights / weights.sum(), 1024, 0.5)]
    wet = 1 - land.on_land(*belief.plane.unproject(sample)).mean()
    return bool(wet <= UNCHARTED["built-in" if land.shorelines is built_in_shorelines else "own"])


def _check_bases(unit: Unit, coast: Shore) -> None:
    for key, base in (("start_at", unit.start_at), ("end_at", unit.end_at)):
        if base and _is_on_land(base, coast) == unit.is_afloat and not _is_near(base, coast):
            where, mend = (
                ("inland", "where it reaches open water")
                if unit.is_afloat
                else ("from land", "where it comes ashore")
            )
            raise InputError(
                f"{unit.name}'s `{key}`, {base}, is more than 1 NM {where} on the chart. Give the "
                f"place {mend} or, if the chart is wrong there, a `coast` of your own."
            )


def _is_on_land(place: Position, coast: Shore) -> bool:
    return bool(coast.on_land(np.array([place.lat]), np.array([place.lon]))[0])


def _is_near(place: Position, coast: Shore) -> bool:
    window, plane = Window(*place[::-1], *place[::-1]).padded(2 * HARBOUR), Plane(place)
    lines = (plane.project_shape(shapely.LineString(ring)) for ring in coast.shorelines(window))
    return any(line.distance(shapely.Point(0, 0)) <= HARBOUR for line in lines)
