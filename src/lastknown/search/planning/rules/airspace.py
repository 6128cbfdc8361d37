"""Keeping units apart: in the planner's kernels, and between the finished flights."""

from dataclasses import replace
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from lastknown.arrays import Complexes, Floats
from lastknown.earth.geodesy import Plane, offset_between
from lastknown.earth.positions import Position
from lastknown.earth.times import Period
from lastknown.earth.track import Track
from lastknown.jit import helper, kernel
from lastknown.search.planning.limits import Route
from lastknown.search.planning.turns import DEEPEST_CUT
from lastknown.search.planning.unit import Unit

BETWEEN_ARRIVALS = 45.0  # seconds; over a mile, at a helicopter's speed
ROUNDING = 1.02  # so that rounding in an export cannot bring two units too close
# A row of traffic is one leg of an aircraft at the same height.
X0, Y0, T0, X1, Y1, T1, GAP, IS_TRANSIT = range(8)
NO_TRAFFIC: Floats = np.empty((0, 8))


class Approach(NamedTuple):
    metres: float
    time: float


def margin_between(unit: Unit, other: Unit) -> float:
    """Between their waypoints and legs. Aircraft at one height also need room for their turns."""
    turns = DEEPEST_CUT * (unit.radius + other.radius) * unit.is_level_with(other)
    return ROUNDING * unit.separation_from(other) + turns


def traffic_of(route: Route, searching: slice, delay: float, gap: float) -> Floats:
    """Its legs, on a clock that began `delay` seconds before its own."""
    fixes = np.column_stack([route.points.real, route.points.imag, route.times + delay])
    is_transit = np.ones(len(fixes) - 1)
    is_transit[searching.start : searching.stop - 1] = 0
    return np.column_stack([fixes[:-1], fixes[1:], np.full(len(is_transit), gap), is_transit])


@kernel
def near_misses(points: Complexes, times: Floats, first: int, last: int, traffic: Floats) -> float:
    """Metres by which a route comes too near to others while either is in transit. It searches from
    point `first` to point `last`."""
    total = 0.0
    for row in traffic:
        leg = max(np.searchsorted(times, row[T0]) - 1, 0)
        while leg < len(points) - 1 and times[leg] < row[T1]:
            start, end = max(times[leg], row[T0]), min(times[leg + 1], row[T1])
            if start < end and (row[IS_TRANSIT] or not first <= leg < last):
                before = _apart(points, times, leg, row, start)
                after = _apart(points, times, leg, row, end)
                total += max(row[GAP] - abs(before + _nearest(before, after) * (after - before)), 0)
            leg += 1
    return total


@helper
def _apart(points: Complexes, times: Floats, leg: int, row: Floats, time: float) -> complex:
    own = (time - times[leg]) / (times[leg + 1] - times[leg])
    other = (time - row[T0]) / (row[T1] - row[T0])
    there = complex(row[X0], row[Y0]) * (1 - other) + complex(row[X1], row[Y1]) * other
    apart: complex = points[leg] * (1 - own) + points[leg + 1] * own - there
    return apart


@helper
def _nearest(start: complex, end: complex) -> float:
    """The share of the way along a line at which it is nearest the origin."""
    way = end - start
    share = -(start * way.conjugate()).real / (way.real**2 + way.imag**2 + 1e-12)
    return min(max(share, 0.0), 1.0)


def closest_approach(ones: list[Track], others: list[Track]) -> Approach | None:
    """Between unbroken tracks. None if they are never under way together."""
    found = []
    for one, other in product(ones, others):
        start, end = max(one.time[0], other.time[0]), min(one.time[-1], other.time[-1])
        if start < end:
            plane = Plane(Position(one.lat[0], one.lon[0]))
            times = np.unique(np.r_[one.time, other.time].clip(start, end))
            here, there = (
                np.interp(times, t.time, plane.project(t.lat, t.lon)) for t in (one, other)
            )
            before, way = (here - there)[:-1], np.diff(here - there)
            shares = np.clip(-(before * way.conj()).real / (np.abs(way) ** 2 + 1e-12), 0, 1)
            k = (metres := np.abs(before + shares * way)).argmin()
            found.append(Approach(float(metres[k]), times[k] + shares[k] * np.diff(times)[k]))
    return min(found, default=None)


def are_apart(unit: Unit, track: Track, other: Unit, its_track: Track) -> bool:
    """Aircraft at one height keep their distance. At two, they do not come home together."""
    if unit.is_level_with(other):
        nearest = closest_approach([track], [its_track])
        return not nearest or nearest.metres >= unit.separation_from(other)
    if not (unit.is_crewed_aircraft and other.is_crewed_aircraft and unit.end_at and other.end_at):
        return True
    share_a_base = abs(offset_between(*unit.end_at, *other.end_at)) < unit.level_separation
    return not share_a_base or abs(track.time[-1] - its_track.time[-1]) >= BETWEEN_ARRIVALS


def staggered(units: list[Unit]) -> list[Unit]:
    """Of two aircraft that would leave one place together, the slower waits, whatever heights they
    are to climb to."""
    waiting = {unit.name: unit for unit in units}
    for first, second in combinations(sorted(units, key=lambda unit: -unit.speed), 2):
        first, second = waiting[first.name], waiting[second.name]
        has_crew = first.is_crewed_aircraft or second.is_crewed_aircraft
        if not (first.start_at and second.start_at and has_crew and first.must_avoid(second)):
            continue
        gap = max(margin_between(first, second), first.level_separation, second.level_separation)
        if abs(offset_between(*first.start_at, *second.start_at)) < gap:
            wait = 1.2 * gap / max(second.speed, first.speed / 2)
            start = float(np.ceil(first.period.start + wait))
            if first.period.start - wait < second.period.start < start < second.period.end:
                waiting[second.name] = replace(second, period=Period(start, second.period.end))
    return list(waiting.values())
