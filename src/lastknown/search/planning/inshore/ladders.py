"""One shape for all that crews do inshore: a ladder that is bent along a spine and cut off at the
banks, and how a chain of them becomes timed waypoints.

A ladder's legs run along its spine or across it. Along a shore they are a shoreline search, and
along the drift a run down the drift line. Across at one place they are a barrier.
"""

from typing import NamedTuple

import numpy as np

from lastknown.arrays import Complexes, Floats, Ints
from lastknown.earth.coast import Coast, landfall
from lastknown.jit import helper, kernel
from lastknown.search.planning.inshore.fairway import Fairway, is_clear, sail_to
from lastknown.search.planning.limits import Limits, Route
from lastknown.search.planning.patterns.blocks import turning

# START and END are metres along the spine, and NEAR and FAR metres to its left. Each pair is in the
# order in which it is searched.
SPINE, ACROSS, LEGS, START, END, NEAR, FAR = range(7)
COLUMNS = 7
MOST_CUTS = 10  # to make time for the way home


class Spines(NamedTuple):
    """Lines in the water, laid end to end. Spine k has the points from first[k] up to first[k +
    1]."""

    points: Complexes
    along: Floats  # metres from the start of its own spine
    left: Complexes  # the unit normal
    first: Ints


class Waterway(NamedTuple):
    spines: Spines
    banks: Coast  # at which legs stop
    fairway: Fairway
    gates: tuple[complex, complex]  # where the unit's bases open into it
    tolerance: float  # metres by which a leg may cut a bend, to save a waypoint


@kernel
def lay(ladder: Floats, waterway: Waterway, room: Complexes) -> int:
    """Put a ladder's waypoints in `room`. Returns their number, or 0 if it cannot be sailed."""
    spines, spine, legs, size = waterway.spines, int(ladder[SPINE]), int(ladder[LEGS]), 0
    along = spines.along[spines.first[spine] : spines.first[spine + 1]]
    for leg in range(legs):
        share = leg / (legs - 1) if legs > 1 else 0.0
        start, end, near, far = ladder[START], ladder[END], ladder[NEAR], ladder[FAR]
        if ladder[ACROSS]:
            start = end = start + share * (end - start)
        else:
            near = far = near + share * (far - near)
        if leg % 2:
            start, end, near, far = end, start, far, near
        low, high = np.searchsorted(along, min(start, end)), np.searchsorted(along, max(start, end))
        for step in range(high - low + 2):
            bend = low + step - 1 if start < end else high - step
            metres = start if step == 0 else end if step == high - low + 1 else along[bend]
            target = _place(waterway, spine, metres, far if step else near)
            size = _add(waterway, target, room, size, step > 1)
            if not size:
                return 0
    return size


@kernel
def sail(size: int, waterway: Waterway, limits: Limits, route: Route) -> tuple[int, int]:
    """Time the route's first `size` points, stop where the time runs out, and go home. Returns the
    number of waypoints before the way home and with it; both are 0 if there is no time."""
    _time(route, 1, size, limits)
    until = float(limits.time)
    for cut in range(MOST_CUTS):
        size = _cut(route, size, until)
        total = _go_home(waterway, limits, route, size)
        if not total or size < 2:
            break
        over = route.times[total - 1] - limits.time
        if over <= 0:
            return size, total
        # Turning for home a second sooner saves two at most.
        until = route.times[size - 1] - 0.52 * over * 1.5**cut - 1
    return 0, 0


@helper
def _place(waterway: Waterway, spine: int, metres: float, offset: float) -> complex:
    """So far to the left of a point on the spine, or as far as the bank allows."""
    spines = waterway.spines
    first, last = spines.first[spine], spines.first[spine + 1] - 1
    k = first + np.searchsorted(spines.along[first + 1 : last], metres)
    share = min(max((metres - spines.along[k]) / (spines.along[k + 1] - spines.along[k]), 0.0), 1.0)
    point: complex = spines.points[k] + share * (spines.points[k + 1] - spines.points[k])
    outward: complex = offset * (spines.left[k] + share * (spines.left[k + 1] - spines.left[k]))
    reached, _ = landfall(waterway.banks, point, point + outward)
    return point + outward * min(0.999 * reached, 1.0)


@helper
def _add(waterway: Waterway, target: complex, points: Complexes, size: int, goes_on: bool) -> int:
    """On a leg that `goes_on` nearly straight, the last waypoint is moved, and none is added."""
    if size and abs(target - points[size - 1]) < 0.5:
        return size
    if goes_on and size > 1:
        chord, corner = target - points[size - 2], points[size - 1] - points[size - 2]
        turn = corner * chord.conjugate()
        is_straight = turn.real > 0 and abs(turn.imag) < waterway.tolerance * abs(chord)
        if (
            is_straight
            and abs(corner) < abs(chord)
            and is_clear(waterway.banks, points[size - 2], target)
        ):
            points[size - 1] = target
            return size
    return sail_to(waterway.fairway, target, points, size)


@helper
def _time(route: Route, first: int, size: int, limits: Limits) -> None:
    points, times = route.points, route.times
    times[0] = 0.0
    course = points[first - 1] - points[max(first - 2, 0)]
    for k in range(first, size):
        leg = points[k] - points[k - 1]
        times[k] = times[k - 1] + turning(limits, course, leg) + abs(leg) / limits.speed
        course = leg if leg != 0 else course


@helper
def _cut(route: Route, size: int, until: float) -> int:
    points, times = route.points, route.times
    last = int(np.searchsorted(times[:size], until))
    if last == size or last == 0:
        return last
    share = (until - times[last - 1]) / (times[last] - times[last - 1])
    points[last] = points[last - 1] + share * (points[last] - points[last - 1])
    times[last] = until
    return last + 1


@helper
def _go_home(waterway: Waterway, limits: Limits, route: Route, size: int) -> int:
    if limits.end_at != limits.end_at or not size:
        return size
    total = sail_to(waterway.fairway, waterway.gates[1], route.points[:-1], size)
    if total and limits.end_at != waterway.gates[1]:
        route.points[total], total = limits.end_at, total + 1
    _time(route, size, total, limits)
    return total
