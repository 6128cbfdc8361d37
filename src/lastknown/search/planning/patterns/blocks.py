"""The patterns that crews fly, and how a chain of them becomes timed waypoints.

A block is one pattern: a row of numbers, so that kernels can vary it. It lies in a frame that moves
with the drift, and its centre is given for the middle of the sortie.
"""

from typing import NamedTuple

import numpy as np

from lastknown.arrays import Complexes, Floats, Ints
from lastknown.earth.geodesy import Plane, offset_between
from lastknown.jit import helper, kernel
from lastknown.search.planning.limits import Limits, Route
from lastknown.search.planning.rules.obstacles import Obstacles, climbing, transit
from lastknown.search.planning.turns import PLANNING_SLACK, length_of, time_turns, with_loops

SHAPE, X, Y, ANGLE, LEGS, SPACING, LENGTH, U, V = range(9)
COLUMNS = 9
# A ladder's LENGTH is that of its legs. A square's is the side of the hole that it begins round,
# and a sector's is its radius.
LADDER, SQUARE, SECTOR = range(3)
ANY, PARALLEL, CREEPING_LINE, EXPANDING_SQUARE, SECTOR_SEARCH, TRACK_LINE, ANY_LADDER = range(7)
TIGHT = 1.5  # radii; between lanes that are closer, a loop takes longer than skipping some


@helper
def corner_count(block: Floats) -> int:
    legs = int(block[LEGS])
    return 2 * legs if block[SHAPE] == LADDER else legs + 1


@helper
def lanes_in_a_group(block: Floats, radius: float) -> int:
    """An aircraft takes close lanes in groups, and flies each group as a racetrack that creeps
    sideways: lanes 1, 5, 2, 6, 3, 7, 4 of seven. After an odd number, the next group is a turn
    away too."""
    legs, spacing = int(block[LEGS]), block[SPACING]
    if block[SHAPE] != LADDER or not spacing / TIGHT < radius <= (legs - 1) // 2 * spacing:
        return 1
    groups = legs // (2 * int(np.ceil(2 * radius / spacing)) + 1)
    return (legs // groups - 1) | 1 if groups > 1 else legs


@helper
def _lane(leg: int, legs: int, group: int) -> int:
    """The last group takes any lanes that are left over."""
    first = min(leg // group, legs // group - 1) * group
    size = group if legs - first >= 2 * group else legs - first
    return first + (leg - first) // 2 + (leg - first) % 2 * ((size + 1) // 2)


@helper
def corner(block: Floats, k: int, group: int) -> complex:
    """Along + 1j × across, from the block's centre."""
    spacing, length = block[SPACING], block[LENGTH]
    if block[SHAPE] == LADDER:
        along = length / 2 if (k + 1) // 2 % 2 else -length / 2
        lane = _lane(k // 2, int(block[LEGS]), group) if group > 1 else k // 2
        return complex(along, (lane - (block[LEGS] - 1) / 2) * spacing)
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
def _best_variant(block: Floats, group: int, axis: complex, before: complex, after: complex) -> int:
    """The mirror image that begins nearest to the unit and ends nearest to what is next."""
    centre, best, least = complex(block[X], block[Y]), 0, np.inf
    entry, exit_ = corner(block, 0, group), corner(block, corner_count(block) - 1, group)
    for variant in range(4 if block[SHAPE] == LADDER else 1):
        cost = 0.0
        if before == before:
            cost += length_of(centre + axis * _mirrored(entry, variant) - before)
        if after == after:
            cost += length_of(centre + axis * _mirrored(exit_, variant) - after)
        if cost < least:
            best, least = variant, cost
    return best


@helper
def _time_to_catch(gap: complex, drift: complex, speed: float) -> float:
    """The t for which |gap + drift × t| = speed × t."""
    away = gap.real * drift.real + gap.imag * drift.imag
    margin = speed * speed - drift.real * drift.real - drift.imag * drift.imag
    time: float = (away + np.sqrt(away * away + margin * (gap.real**2 + gap.imag**2))) / margin
    return time


@helper
def turning(limits: Limits, before: complex, after: complex) -> float:
    """The seconds to turn on the spot."""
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
        climb = climbing(obstacles.relief, limits, here, here + gap)
        # The target drifts on during the turn. Wide turns are timed afterwards.
        for _ in range(2 if (limits.turn_time or climb) and not limits.radius else 0):
            turn = climb + turning(limits, course, gap + drift * (turn + time))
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
    way = max(length_of(home - here), transit(obstacles, 1, home, here))
    turn = turning(limits, here - route.points[max(size - 2, 0)], home - here)
    turn += climbing(obstacles.relief, limits, here, home)
    route.points[size], route.times[size] = home, route.times[size - 1] + turn + way / limits.speed
    return size + 1


@kernel
def lay_out(blocks: Floats, count: int, limits: Limits, obstacles: Obstacles, route: Route) -> int:
    """Fill the route with the corners of the first `count` blocks, each where the drift has put it
    by its time. Returns their number."""
    size = _set_out(route, limits)
    for b in range(count):
        block, here = blocks[b], route.points[max(size - 1, 0)]
        centre, drift = complex(block[X], block[Y]), complex(block[U], block[V])
        axis = complex(np.cos(block[ANGLE]), np.sin(block[ANGLE]))
        after = complex(blocks[b + 1, X], blocks[b + 1, Y]) if b + 1 < count else limits.end_at
        group = lanes_in_a_group(block, limits.radius * limits.holds_speed)
        variant, route.first[b] = _best_variant(block, group, axis, here, after), size
        for k in range(corner_count(block)):
            target = centre + axis * _mirrored(corner(block, k, group), variant)
            size = _go(route, size, target, drift, limits, obstacles)
    route.first[count] = size
    size = _go_home(route, size, limits, obstacles)
    if limits.radius and blocks[:count, U:].any():  # it drifts on during wide turns too
        corners, times = route.points[:size].copy(), route.times[:size].copy()
        places = _steer(corners, limits, obstacles, route)
        for b in range(count):
            for k in range(route.first[b], route.first[b + 1]):
                corners[k] += complex(blocks[b, U], blocks[b, V]) * (
                    route.times[places[k]] - times[k]
                )
                times[k] = route.times[places[k]]
        for k in range(size):
            route.points[k], route.times[k] = corners[k], times[k]
    return size


@kernel
def _steer(corners: Complexes, limits: Limits, obstacles: Obstacles, route: Route) -> Ints:
    """Fill the route with the waypoints that round the corners. Returns where each corner is."""
    places = np.empty(len(corners), np.int64)
    has_start, has_end = limits.start_at == limits.start_at, limits.end_at == limits.end_at
    searching = int(has_start), len(corners) - 1 - int(has_end)
    size = with_loops(corners, searching, limits, obstacles, PLANNING_SLACK, route.points, places)
    points, times = route.points[:size], route.times[:size]
    time_turns(points, limits, obstacles, times)
    if has_start:
        detour = _detour(limits, obstacles, 0, points[0], points[1])
        for k in range(1, size):
            times[k] += detour
    if has_end:
        times[-1] += _detour(limits, obstacles, 1, points[-1], points[-2])
    return places


@helper
def _detour(limits: Limits, obstacles: Obstacles, which: int, base: complex, end: complex) -> float:
    """The seconds that going round an obstacle adds to a transit."""
    return max(transit(obstacles, which, base, end) - length_of(end - base), 0.0) / limits.speed


@kernel
def fly(blocks: Floats, count: int, limits: Limits, obstacles: Obstacles, route: Route) -> int:
    """Fill the route with the timed waypoints of the first `count` blocks; return their number."""
    size = lay_out(blocks, count, limits, obstacles, route)
    if not limits.radius:
        return size
    places = _steer(route.points[:size].copy(), limits, obstacles, route)
    for b in range(count):
        route.first[b] = places[route.first[b]]
    route.first[count] = places[route.first[count] - 1] + 1
    return int(places[-1]) + 1


def follow(points: Complexes, drift: complex, limits: Limits, obstacles: Obstacles) -> Route:
    """The route through drifting points, slowing for each, cut short where the time runs out."""
    route = Route.empty(len(points) + 2)
    return route.trimmed(_follow(points, drift, limits.on_the_spot(), obstacles, route))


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


class Shape(NamedTuple):
    """A block in a crew's terms, as it lies in the moving water."""

    kind: int  # LADDER, SQUARE or SECTOR
    legs: int
    first_leg: complex
    spacing: float
    turns_right: bool  # at the first turn
    drift: complex = 0j

    @property
    def _block(self) -> Floats:
        length = abs(self.first_leg) - self.spacing * (self.kind == SQUARE)
        return np.array([self.kind, 0, 0, 0, self.legs, self.spacing, length, 0, 0], float)

    def corners(self, radius: float) -> Complexes:
        """From its start, for a unit that cannot turn tighter than that."""
        corners = _corners(self._block, radius)
        corners = (corners - corners[0]) / (corners[1] - corners[0])
        is_mirrored = len(corners) > 2 and (corners[2].imag < 0) != self.turns_right
        turned: Complexes = (corners.conj() if is_mirrored else corners) * self.first_leg
        return turned

    def skips(self, radius: float) -> bool:
        return not np.allclose(_corners(self._block, radius), _corners(self._block, 0.0))

    def with_corners(self, count: int) -> "Shape":
        return self._replace(legs=count // 2 if self.kind == LADDER else count - 1)

    def seen_from(self, plane: Plane, start: complex) -> "Shape":
        """Turned from a plane's north to true north at its start."""
        ends = plane.unproject(start), plane.unproject(start + self.first_leg)
        first_leg = complex(offset_between(*ends[0], *ends[1]))
        return self._replace(first_leg=first_leg, drift=self.drift * first_leg / self.first_leg)


@kernel
def _corners(block: Floats, radius: float) -> Complexes:
    corners = np.empty(corner_count(block), np.complex128)
    for k in range(len(corners)):
        corners[k] = corner(block, k, lanes_in_a_group(block, radius))
    return corners


def shape_of(block: Floats, corners: Complexes, times: Floats) -> Shape:
    """From what `lay_out` made of it."""
    drift = complex(block[U], block[V])
    legs = np.diff(corners - drift * times)
    turns_right = bool((legs[min(1, len(legs) - 1)] * legs[0].conjugate()).imag < 0)
    size = int(block[SHAPE]), int(block[LEGS]), complex(legs[0]), float(block[SPACING])
    return Shape(*size, turns_right, drift)


def pattern_name(block: Floats) -> str:
    if block[SHAPE] != LADDER:
        return "expanding square" if block[SHAPE] == SQUARE else "sector"
    if block[LEGS] <= 2:
        return "track line"
    return "parallel" if block[LENGTH] >= (block[LEGS] - 1) * block[SPACING] else "creeping line"
