"""The patterns that crews fly, and how a chain of them becomes timed waypoints.

A block is one pattern: a row of numbers, so that kernels can vary it. It lies in a frame that moves
with the drift, and its centre is given for the middle of the sortie.
"""

from typing import NamedTuple

import numpy as np

from lastknown.arrays import Complexes, Floats
from lastknown.jit import helper, kernel
from lastknown.search.planning.rules.obstacles import Obstacles, transit

SHAPE, X, Y, ANGLE, LEGS, SPACING, LENGTH, U, V = range(9)
COLUMNS = 9
# A ladder's LENGTH is that of its legs. A square's is the side of the hole that it begins round,
# and a sector's is its radius.
LADDER, SQUARE, SECTOR = range(3)
ANY, PARALLEL, CREEPING_LINE, EXPANDING_SQUARE, SECTOR_SEARCH, TRACK_LINE, ANY_LADDER = range(7)
MOST_LEGS, MOST_BLOCKS = 500, 8
MOST_WAYPOINTS = 2 * MOST_LEGS * MOST_BLOCKS + 2


class Limits(NamedTuple):
    """A unit, for kernels. Points are in the plane, and NaN where the unit has none."""

    speed: float
    time: float  # to spend
    middle: float  # the moment for which blocks' centres are given
    turn_time: float
    least_spacing: float
    start_at: complex
    end_at: complex
    pattern: int
    most_blocks: int
    most_waypoints: int


class Route(NamedTuple):
    """Room for a sortie's waypoints. Block b has those from first[b] up to first[b + 1]."""

    points: Complexes
    times: Floats  # from the unit's start
    first: np.ndarray

    @staticmethod
    def empty(size: int = MOST_WAYPOINTS) -> "Route":
        return Route(np.zeros(size, complex), np.zeros(size), np.zeros(MOST_BLOCKS + 1, np.int64))

    def trimmed(self, size: int) -> "Route":
        return Route(self.points[:size].copy(), self.times[:size].copy(), self.first.copy())


@helper
def corner_count(block: Floats) -> int:
    legs = int(block[LEGS])
    return 2 * legs if block[SHAPE] == LADDER else legs + 1


@helper
def corner(block: Floats, k: int) -> complex:
    """Along + 1j × across, from the block's centre."""
    spacing, length = block[SPACING], block[LENGTH]
    if block[SHAPE] == LADDER:
        along = length / 2 if (k + 1) // 2 % 2 else -length / 2
        return complex(along, (k // 2 - (block[LEGS] - 1) / 2) * spacing)
    if block[SHAPE] == SQUARE:
        # Legs of 1, 1, 2, 2, 3... spacings, each longer by the side of the hole.
        across, up = (k + 1) // 2, k // 2
        x = (length / 2 + (across + 1) // 2 * spacing) * (1 if across % 2 else -1)
        y = (length / 2 + (up + 1) // 2 * spacing) * (1 if up % 2 else -1)
        return complex(x, -y)
    # Through the datum, turning 120° at each end; each further round of nine legs is turned.
    bearing = np.radians(k // 3 % 3 * 240 + (k % 3 - 1) * 60 + k // 9 * 540 / block[LEGS])
    return complex(np.cos(bearing), -np.sin(bearing)) * (length if k % 3 else 0.0)


@helper
def _mirrored(point: complex, variant: int) -> complex:
    return complex(
        -point.real if variant & 1 else point.real, -point.imag if variant & 2 else point.imag
    )


@helper
def _best_variant(block: Floats, axis: complex, before: complex, after: complex) -> int:
    """The mirror image that begins nearest to the unit and ends nearest to what is next."""
    centre, best, least = complex(block[X], block[Y]), 0, np.inf
    entry, exit_ = corner(block, 0), corner(block, corner_count(block) - 1)
    for variant in range(4 if block[SHAPE] == LADDER else 1):
        cost = 0.0
        if before == before:
            cost += _norm(centre + axis * _mirrored(entry, variant) - before)
        if after == after:
            cost += _norm(centre + axis * _mirrored(exit_, variant) - after)
        if cost < least:
            best, least = variant, cost
    return best


@helper
def _norm(vector: complex) -> float:
    length: float = np.sqrt(vector.real * vector.real + vector.imag * vector.imag)
    return length


@helper
def _time_to_catch(gap: complex, drift: complex, speed: float) -> float:
    """The t for which |gap + drift × t| = speed × t."""
    away = gap.real * drift.real + gap.imag * drift.imag
    margin = speed * speed - drift.real * drift.real - drift.imag * drift.imag
    time: float = (away + np.sqrt(away * away + margin * (gap.real**2 + gap.imag**2))) / margin
    return time


@helper
def turning(limits: Limits, before: complex, after: complex) -> float:
    if limits.turn_time == 0 or before == 0 or after == 0:
        return 0.0
    turn = after * before.conjugate()
    time: float = limits.turn_time * abs(np.arctan2(turn.imag, turn.real)) / np.pi
    return time


@helper
def _go(
    route: Route, size: int, target: complex, drift: complex, limits: Limits, obstacles: Obstacles
) -> int:
    """Add a waypoint where the unit catches up with a drifting target. Returns the new size."""
    now = 0.0
    if size:
        here, now = route.points[size - 1], route.times[size - 1]
        course = here - route.points[size - 2] if size > 1 else 0j
        gap = target + drift * (now - limits.middle) - here
        time, turn = _time_to_catch(gap, drift, limits.speed), 0.0
        for _ in range(2 if limits.turn_time else 0):  # the target drifts on during the turn
            turn = turning(limits, course, gap + drift * (turn + time))
            time = _time_to_catch(gap + drift * turn, drift, limits.speed)
        now, gap = now + turn, gap + drift * turn
        if size == 1 and limits.start_at == limits.start_at:
            time = max(time, transit(obstacles, 0, here, here + gap + drift * time) / limits.speed)
        now += time
    route.points[size], route.times[size] = target + drift * (now - limits.middle), now
    return size + 1


@helper
def _set_out(route: Route, limits: Limits) -> int:
    route.points[0], route.times[0] = limits.start_at, 0.0
    return 1 if limits.start_at == limits.start_at else 0


@helper
def _go_home(route: Route, size: int, limits: Limits, obstacles: Obstacles) -> int:
    if limits.end_at != limits.end_at:
        return size
    here, home = route.points[size - 1], limits.end_at
    way = max(_norm(home - here), transit(obstacles, 1, home, here))
    turn = turning(limits, here - route.points[max(size - 2, 0)], home - here)
    route.points[size], route.times[size] = home, route.times[size - 1] + turn + way / limits.speed
    return size + 1


@kernel
def fly(blocks: Floats, count: int, limits: Limits, obstacles: Obstacles, route: Route) -> int:
    """Fill the route from the first `count` blocks; return the number of waypoints."""
    size = _set_out(route, limits)
    for b in range(count):
        block, here = blocks[b], route.points[max(size - 1, 0)]
        centre, drift = complex(block[X], block[Y]), complex(block[U], block[V])
        axis = complex(np.cos(block[ANGLE]), np.sin(block[ANGLE]))
        after = complex(blocks[b + 1, X], blocks[b + 1, Y]) if b + 1 < count else limits.end_at
        variant, route.first[b] = _best_variant(block, axis, here, after), size
        for k in range(corner_count(block)):
            target = centre + axis * _mirrored(corner(block, k), variant)
            size = _go(route, size, target, drift, limits, obstacles)
    route.first[count] = size
    return _go_home(route, size, limits, obstacles)


def follow(points: Complexes, drift: complex, limits: Limits, obstacles: Obstacles) -> Route:
    """The route through drifting points, cut short where the time runs out."""
    route = Route.empty(len(points) + 2)
    return route.trimmed(_follow(points, drift, limits, obstacles, route))


@kernel
def _follow(
    points: Complexes, drift: complex, limits: Limits, obstacles: Obstacles, route: Route
) -> int:
    size = route.first[0] = _set_out(route, limits)
    for k in range(len(points)):
        # The last leg is flown as far as still leaves time to get home.
        share, step = 1.0, 1.0
        while step > 1e-4:
            target = points[k] + (share - 1) * (points[k] - points[max(k - 1, 0)])
            total = _go_home(
                route, _go(route, size, target, drift, limits, obstacles), limits, obstacles
            )
            fits, step = route.times[total - 1] <= limits.time, step / 2
            if fits and (share == 1 or step < 1e-3):
                break
            share += step if fits else -step
        size += 1 if fits or k < 2 else 0
        if share < 1 and k > 0:
            break
    route.first[1] = size
    return _go_home(route, size, limits, obstacles)


@kernel
def fit(
    blocks: Floats, count: int, limits: Limits, obstacles: Obstacles, route: Route, fill: bool
) -> int:
    """Shrink the blocks to the unit's time or, if `fill`, stretch them to it too; then `fly`."""
    scale, last_scale, last_time, size = 1.0, 0.0, 0.0, 0
    for attempt in range(7):
        size = fly(blocks, count, limits, obstacles, route)
        time = route.times[size - 1]
        if attempt == 6 or (time <= limits.time and (time > 0.9995 * limits.time or not fill)):
            break
        # Time is nearly linear in the scale, so the secant method needs two or three steps.
        slope = (time - last_time) / (scale - last_scale)
        if not slope > 0:
            break
        factor = min(max(1 + (0.9999 * limits.time - time) / slope / scale, 0.3), 3.0)
        last_scale, last_time, scale = scale, time, scale * factor
        for b in range(count):
            blocks[b, LENGTH] *= factor
            blocks[b, SPACING] *= factor if blocks[b, SHAPE] == SQUARE else 1.0
    return size


def pattern_name(block: Floats) -> str:
    if block[SHAPE] != LADDER:
        return "expanding square" if block[SHAPE] == SQUARE else "sector"
    if block[LEGS] <= 2:
        return "track line"
    return "parallel" if block[LENGTH] >= (block[LEGS] - 1) * block[SPACING] else "creeping line"
