"""What a sortie is worth, and how far it breaks the rules."""

import numpy as np

from lastknown.arrays import Complexes, Floats
from lastknown.jit import borrowing_kernel, helper, kernel
from lastknown.search.detection.curves import (
    CUBE_LAW,
    HALF_BEAM,
    RANGE_LAW,
    TABLE_LAW,
    chance_from,
    leg_hazard,
    squared_approach,
)
from lastknown.search.planning.belief import UnitView
from lastknown.search.planning.limits import Limits, Route
from lastknown.search.planning.patterns.blocks import (
    ANGLE,
    CREEPING_LINE,
    LADDER,
    LEGS,
    LENGTH,
    PARALLEL,
    SECTOR,
    SHAPE,
    SPACING,
    SQUARE,
    U,
    V,
    X,
    Y,
)
from lastknown.search.planning.rules.airspace import near_misses
from lastknown.search.planning.rules.obstacles import Obstacles, trespass
from lastknown.vector_math import HALF, ONE, ZERO, clip, decay, f32

RUN = 128  # particles
SMALLEST_BLOCK = 0.03  # of the track; anything less is not worth a crew's attention

# A footprint is a rectangle that another unit keeps clear of.
CENTRE_X, CENTRE_Y, AXIS_X, AXIS_Y, HALF_LENGTH, HALF_WIDTH, MARGIN = range(7)
FOOTPRINT_COLUMNS = 7


@kernel
def sketch(
    blocks: Floats,
    count: int,
    middle: float,
    route: Route,
    view: UnitView,
    misses: Floats,
) -> None:
    """Misses by time slice, taking each block as evenly covered: quick, and smooth to search
    over."""
    misses.fill(1)
    for b in range(count):
        block = blocks[b]
        time = (route.times[route.first[b]] + route.times[route.first[b + 1] - 1]) / 2
        time_slice = min(int(time / view.time_slice), len(misses) - 1)
        later, miss = f32(time / view.time_slice - time_slice), misses[time_slice]
        x0, x1, y0, y1 = (
            view.x[time_slice],
            view.x[time_slice + 1],
            view.y[time_slice],
            view.y[time_slice + 1],
        )
        centre_x = f32(block[X] + block[U] * (time - middle))
        centre_y = f32(block[Y] + block[V] * (time - middle))
        cos, sin = f32(np.cos(block[ANGLE])), f32(np.sin(block[ANGLE]))
        half_x, half_y, hole, spread = _extent(block)
        spacing, widths = f32(block[SPACING]), view.widths[time_slice]
        sweeps = view.curve.sweeps
        end_legs = f32(0.33 * (1 - 1 / block[LEGS]) if block[SHAPE] == LADDER else 0.5)
        for i in range(len(miss)):
            x = x0[i] + later * (x1[i] - x0[i]) - centre_x
            y = y0[i] + later * (y1[i] - y0[i]) - centre_y
            along, across = abs(x * cos + y * sin), abs(y * cos - x * sin)
            radius = np.sqrt(x * x + y * y)
            pod = chance_from(sweeps, widths[i] / (spread * radius + ONE if spread else spacing))
            # An outer leg sweeps half a sweep width beyond itself.
            fringe = widths[i] / (pod + f32(1e-6)) + f32(1e-3)
            sharp = f32(1.4) / fringe
            inside = _ramp((half_x - along) * sharp + f32(1.4) * end_legs)
            inside *= _ramp((half_y - across) * sharp + f32(0.7))
            inside *= _ramp((max(along, across) - hole) * sharp + f32(0.7))
            inside = _ramp((half_x - radius) * sharp) if spread else inside
            miss[i] *= ONE - pod * inside


@helper
def _ramp(place: float) -> float:
    return clip(HALF + place, ZERO, ONE)


@helper
def _extent(block: Floats) -> tuple[float, float, float, float]:
    """Half sides between the outer legs, half the hole, and a sector's spacing per metre out."""
    legs, spacing, length = block[LEGS], block[SPACING], block[LENGTH]
    if block[SHAPE] == LADDER:
        return f32(length / 2), f32((legs - 1) * spacing / 2), f32(-1e9), ZERO
    if block[SHAPE] == SQUARE:
        half = length / 2 + (legs - 1) * spacing / 4
        return f32(half), f32(half), f32(length / 2 + spacing / 4 if length > 0 else -1e9), ZERO
    return f32(length), f32(length), ZERO, f32(3 * np.pi / legs)


@borrowing_kernel
def trace(points: Complexes, times: Floats, view: UnitView, misses: Floats) -> None:
    """Misses by time slice, leg by leg against each moving particle."""
    misses.fill(0)
    for leg in range(len(points) - 1):
        start, speed = (
            times[leg],
            (points[leg + 1] - points[leg]) * (1 / (times[leg + 1] - times[leg] + 1e-9)),
        )
        while start < times[leg + 1]:
            time_slice = min(int(start / view.time_slice + 1e-9), len(misses) - 1)
            end = (
                times[leg + 1]
                if time_slice == len(misses) - 1
                else min(times[leg + 1], (time_slice + 1) * view.time_slice)
            )
            a, b = (
                points[leg] + speed * (start - times[leg]),
                points[leg] + speed * (end - times[leg]),
            )
            shares = (
                f32(start / view.time_slice - time_slice),
                f32(end / view.time_slice - time_slice),
            )
            if view.curve.law == CUBE_LAW:
                _add_leg(CUBE_LAW, a, b, shares, view, time_slice, misses[time_slice])
            elif view.curve.law == RANGE_LAW:
                _add_leg(RANGE_LAW, a, b, shares, view, time_slice, misses[time_slice])
            else:
                _add_leg(TABLE_LAW, a, b, shares, view, time_slice, misses[time_slice])
            start = end
    for time_slice in range(len(misses)):
        miss, widths = misses[time_slice], view.widths[time_slice]
        for i in range(len(miss)):
            miss[i] = decay(miss[i]) if widths[i] > 0 else ONE


@helper
def _add_leg(
    law: int,
    a: complex,
    b: complex,
    shares: tuple[float, float],
    view: UnitView,
    time_slice: int,
    hazard: Floats,
) -> None:
    """A tabled curve is dear, and ends at its reach. Neighbouring particles lie close together, so
    most runs of them can be passed over."""
    leg = f32(a.real), f32(a.imag), f32(b.real), f32(b.imag), shares[0], shares[1]
    lateral = view.curve.lateral
    reach = f32(view.curve.reach + 2 * HALF_BEAM)
    run = RUN if law == TABLE_LAW else len(hazard)
    for first in range(0, len(hazard), run):
        xs = view.x[time_slice, first:], view.x[time_slice + 1, first:]
        ys = view.y[time_slice, first:], view.y[time_slice + 1, first:]
        widths, own = view.widths[time_slice, first:], hazard[first : first + run]
        near = np.int32(law != TABLE_LAW)
        for i in range(len(own) if law == TABLE_LAW else 0):
            ax, ay, bx, by = _seen_from(i, xs, ys, widths, leg)
            near = np.int32(near + np.int32(squared_approach(ax, ay, bx, by) < reach * reach))
        for i in range(len(own) if near else 0):
            ax, ay, bx, by = _seen_from(i, xs, ys, widths, leg)
            own[i] += leg_hazard(law, lateral, ax, ay, bx, by, ZERO)


@helper
def _seen_from(
    i: int,
    xs: tuple[Floats, Floats],
    ys: tuple[Floats, Floats],
    widths: Floats,
    leg: tuple[float, ...],
) -> tuple[float, float, float, float]:
    """The ends of a leg, in sweep widths from a particle that moves meanwhile."""
    ax, ay, bx, by, early, late = leg
    x, y = xs[0][i], ys[0][i]
    dx, dy = xs[1][i] - x, ys[1][i] - y
    per_width = ONE / (widths[i] + f32(1e-3))
    return (
        (ax - x - early * dx) * per_width,
        (ay - y - early * dy) * per_width,
        (bx - x - late * dx) * per_width,
        (by - y - late * dy) * per_width,
    )


@kernel
def earnings(misses: Floats, gains: Floats, unfound: Floats) -> float:
    """The gain from each particle's first find. `unfound` is left with each one's overall miss."""
    unfound.fill(1)
    total = 0.0
    for time_slice in range(len(misses)):
        miss, gain, part = misses[time_slice], gains[time_slice], ZERO
        for i in range(len(miss)):
            part += unfound[i] * (ONE - miss[i]) * gain[i]
            unfound[i] *= miss[i]
        total += part
    return total


@kernel
def footprints(blocks: Floats, count: int, route: Route, out: Floats) -> int:
    """The ground that each block, and each hop between two, takes up. Returns how many."""
    for k in range(2 * count - 1):
        b = k // 2
        first, last = route.first[b], route.first[b + 1]
        axis = complex(np.cos(blocks[b, ANGLE]), np.sin(blocks[b, ANGLE]))
        if k % 2:
            first, last = last - 1, last + 1
            hop = route.points[first + 1] - route.points[first] + 1e-6
            axis = hop * (1 / abs(hop))
        left, right, low, high = np.inf, -np.inf, np.inf, -np.inf
        for at in range(first, last):
            point = route.points[at] * axis.conjugate()
            left, right = min(left, point.real), max(right, point.real)
            low, high = min(low, point.imag), max(high, point.imag)
        centre = axis * complex((left + right) / 2, (low + high) / 2)
        out[k, CENTRE_X], out[k, CENTRE_Y] = centre.real, centre.imag
        out[k, AXIS_X], out[k, AXIS_Y] = axis.real, axis.imag
        out[k, HALF_LENGTH], out[k, HALF_WIDTH] = (right - left) / 2, (high - low) / 2
    return 2 * count - 1


@helper
def _gap_along(one: Floats, other: Floats) -> float:
    """The widest gap between two rectangles along an axis of the first; negative if none."""
    back = complex(one[AXIS_X], -one[AXIS_Y])
    apart = complex(other[CENTRE_X] - one[CENTRE_X], other[CENTRE_Y] - one[CENTRE_Y]) * back
    turn = complex(other[AXIS_X], other[AXIS_Y]) * back
    cos, sin, length, width = abs(turn.real), abs(turn.imag), other[HALF_LENGTH], other[HALF_WIDTH]
    lengthways = abs(apart.real) - one[HALF_LENGTH] - length * cos - width * sin
    gap: float = max(lengthways, abs(apart.imag) - one[HALF_WIDTH] - length * sin - width * cos)
    return gap


@kernel
def overlaps(blocks: Floats, count: int, route: Route) -> float:
    """Summed over the pairs of blocks: how deep one lies in the other, in the lesser's width."""
    shapes, total = np.empty((2 * count, FOOTPRINT_COLUMNS)), 0.0
    footprints(blocks, count, route, shapes)
    for k in range(0, 2 * count, 2):
        for j in range(0, k, 2):
            one, other = shapes[k], shapes[j]
            depth = -max(_gap_along(one, other), _gap_along(other, one))
            half_width = min(
                min(one[HALF_LENGTH], one[HALF_WIDTH]), min(other[HALF_LENGTH], other[HALF_WIDTH])
            )
            total += min(max(depth, 0.0) / (2 * half_width + 1), 1.0)
    return total


@kernel
def breach(
    blocks: Floats,
    count: int,
    size: int,
    route: Route,
    limits: Limits,
    obstacles: Obstacles,
    others: Floats,
    traffic: Floats,
    own: Floats,
) -> float:
    """In metres, roughly, so that a search can feel its way to zero."""
    total = max(route.times[size - 1] - limits.time, 0.0) * limits.speed
    total += max(size - limits.most_waypoints, 0) * limits.time * limits.speed / size
    for b in range(count):
        legs, spacing, length = blocks[b, LEGS], blocks[b, SPACING], blocks[b, LENGTH]
        if blocks[b, SHAPE] != SECTOR and legs > 1:
            total += max(limits.least_spacing - spacing, 0.0) * legs
        if blocks[b, SHAPE] == LADDER and count > 1:
            total += max(SMALLEST_BLOCK * limits.time * limits.speed - legs * length, 0.0)
        if limits.pattern == PARALLEL:
            total += max((legs - 1) * spacing - length, 0.0)
        if limits.pattern == CREEPING_LINE:
            total += max(length * 1.001 - (legs - 1) * spacing, 0.0)
    if obstacles.cell:
        for leg in range(route.first[0], route.first[count] - 1):
            total += trespass(obstacles, route.points[leg], route.points[leg + 1]) / 4
    if len(others):
        total += crowding(own[: footprints(blocks, count, route, own)], others)
    if len(traffic):
        first, last = route.first[0], route.first[count] - 1
        total += near_misses(route.points[:size], route.times[:size], first, last, traffic)
    return total


@kernel
def crowding(own: Floats, others: Floats) -> float:
    """Metres by which footprints come nearer than they may."""
    total = 0.0
    for k in range(len(own)):
        for j in range(len(others)):
            gap = max(_gap_along(own[k], others[j]), _gap_along(others[j], own[k]))
            total += max(others[j, MARGIN] - gap, 0.0)
    return total


def leg_footprints(points: Complexes, margin: float) -> Floats:
    legs, middles = np.diff(points) + 1e-6, (points[1:] + points[:-1]) / 2
    axes, sizes = legs / np.abs(legs), np.abs(legs) / 2
    return np.column_stack(
        [middles.real, middles.imag, axes.real, axes.imag, sizes, 0 * sizes, 0 * sizes + margin]
    )


def clearance_from(shapes: Floats, points: Complexes) -> Floats:
    """Metres by which each point is outside the footprints and their margins, at least."""
    clear: Floats = np.full(len(points), np.inf)
    for x, y, axis_x, axis_y, half_length, half_width, margin in shapes:
        local = (points - complex(x, y)) * complex(axis_x, -axis_y)
        gap = np.maximum(np.abs(local.real) - half_length, np.abs(local.imag) - half_width)
        clear = np.minimum(clear, gap - margin)
    return clear
