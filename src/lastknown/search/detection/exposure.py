"""The hazard that a track puts on each of many moving particles.

A GPS log has thousands of legs, and most particles are far from most of them. So the track is held
as a tree of chords, coarse to fine, and a particle descends only while it is near enough for the
finer shape to matter.
"""

from typing import NamedTuple

import numpy as np

from lastknown.arrays import Floats, Ints
from lastknown.earth.geodesy import degree_lengths, degrees_per_metre
from lastknown.earth.track import Track
from lastknown.jit import helper, kernel
from lastknown.search.detection.curves import (
    CUBE_LAW,
    HALF_BEAM,
    RANGE_LAW,
    TABLE_LAW,
    Curve,
    leg_hazard,
    squared_approach,
)
from lastknown.search.detection.sensor import SPELL, Sensor
from lastknown.search.histories import Frame, Paths
from lastknown.vector_math import HALF, ONE, ZERO, clip, f32

TILE = 1008
HAZARD_TOLERANCE = 3e-4  # the most that one chord may be wrong by for one particle
DRIFT_SPEED = 1.0  # m/s; turns an error in a chord's timing into one in distance

# The rows of a tile: a particle's place at the last knot and its velocity, in degrees; sweep
# widths in a degree and in a metre; when it can be found as this object; its hazard so far; the
# next chord that it is to look at; its place in the block.
X, Y, U, V, PER_LON, PER_LAT, PER_METRE, BEGINS, ENDS, HAZARD, RESUMES, INDEX = range(12)
ROWS = 12


class Chords(NamedTuple):
    """In depth-first order. No root spans a knot, so particles move straight beneath each."""

    fixes: Floats  # x, y, time, in the frame
    ends: Ints  # each chord's first and last fix, and the first chord that is not beneath it
    reach: Floats  # metres within which its children must be used; zero if it has none
    detour: Floats  # metres by which its finest chords are longer than it
    roots: Ints


def _spell(frame: Frame, sensor: Sensor) -> float:
    """The seconds for which a particle's velocity and its sweep width both hold."""
    return frame.step if np.isfinite(frame.step) or not sensor.weather else SPELL


def chords_of(track: Track, frame: Frame, sensor: Sensor) -> Chords:
    track = track.near(frame.lon).densified(2000)
    frame = frame._replace(step=_spell(frame, sensor))
    if np.isfinite(frame.step):
        track = track.split_at(frame.epoch + frame.step * frame.knots([track.period]))
    time = track.time - frame.epoch
    interval = np.floor((time[:-1] + time[1:]) / 2 / frame.step)
    carries_on = np.r_[False, track.joined[:-1] & track.joined[1:] & (np.diff(interval) == 0)]
    first = np.flatnonzero(track.joined & ~carries_on)
    last = np.flatnonzero(track.joined & ~np.r_[carries_on[1:], False]) + 1
    narrowest, widest = (
        sensor.sweep_widths[sensor.sweep_widths > 0].min(),
        sensor.widest,
    )
    # Finer wiggles than this are GPS noise, which must not count as distance searched.
    tolerance = max(narrowest / 50, min(narrowest / 8, 5.0))
    fixes = np.column_stack([track.lon - frame.lon, track.lat - frame.lat, time])
    metres = np.column_stack([*degree_lengths(track.lat), np.full(len(time), DRIFT_SPEED)])
    ends, stray, detour, roots = _grow(fixes, metres, first, last, tolerance)
    if sensor.curve.law != CUBE_LAW:
        reach = widest * (sensor.curve.reach + HALF_BEAM) + 1.1 * stray
    else:
        # Moving a pass by e changes its hazard at distance d by about 3e W² / 4πd³.
        shift = 3 * (stray + detour) * widest**2 / (4 * np.pi * HAZARD_TOLERANCE)
        reach = stray + np.maximum(np.cbrt(shift), stray)
    has_children = ends[:, 2] > np.arange(len(ends)) + 1
    return Chords(fixes, ends, np.where(has_children, reach, 0.0), detour, roots)


@kernel
def _grow(
    fixes: Floats, metres: Floats, first: Ints, last: Ints, tolerance: float
) -> tuple[Ints, Floats, Floats, Ints]:
    """Split each run of fixes at the one farthest from its chord (Douglas and Peucker)."""
    most = 2 * len(fixes)
    ends, waiting = np.empty((most, 3), np.int64), np.empty((most, 2), np.int64)
    stray, detour, length = np.empty(most), np.zeros(most), np.empty(most)
    roots, count = np.empty(len(first), np.int64), 0
    for run in range(len(first)):
        roots[run], depth = count, 1
        waiting[0, 0], waiting[0, 1] = first[run], last[run]
        while depth:
            depth -= 1
            a, b = waiting[depth, 0], waiting[depth, 1]
            farthest, stray[count], length[count] = _farthest(fixes, metres[a], a, b)
            ends[count, 0], ends[count, 1], ends[count, 2] = a, b, count + 1
            if stray[count] > tolerance:
                waiting[depth, 0], waiting[depth + 1, 0], waiting[depth + 1, 1] = (
                    farthest,
                    a,
                    farthest,
                )
                depth += 2
            count += 1
    for chord in range(count - 1, -1, -1):
        if stray[chord] > tolerance:
            left, right = chord + 1, ends[chord + 1, 2]
            ends[chord, 2] = ends[right, 2]
            finest = length[left] + detour[left] + length[right] + detour[right]
            detour[chord] = max(finest - length[chord], 0.0)
    return ends[:count], stray[:count], detour[:count], roots


@helper
def _farthest(fixes: Floats, metres: Floats, a: int, b: int) -> tuple[int, float, float]:
    """The fix farthest from the chord in space and time, how far, and the chord's length."""
    dx, dy, dt = _apart(fixes, metres, a, b)
    farthest, most = a, 0.0
    for k in range(a + 1, b):
        x, y, t = _apart(fixes, metres, a, k)
        along = clip((x * dx + y * dy + t * dt) / (dx * dx + dy * dy + dt * dt + 1e-12), 0.0, 1.0)
        square = (x - along * dx) ** 2 + (y - along * dy) ** 2 + (t - along * dt) ** 2
        if square > most:
            farthest, most = k, square
    return farthest, np.sqrt(most), np.sqrt(dx * dx + dy * dy)


@helper
def _apart(fixes: Floats, metres: Floats, a: int, b: int) -> tuple[float, float, float]:
    east, north = (fixes[b, 0] - fixes[a, 0]) * metres[0], (fixes[b, 1] - fixes[a, 1]) * metres[1]
    return east, north, (fixes[b, 2] - fixes[a, 2]) * metres[2]


def hazard(chords: Chords, sensor: Sensor, paths: Paths) -> Floats:
    """An object that becomes another is sought as the first until then, and as the second after."""
    total = np.zeros(len(paths.histories), np.float32)
    first, last = chords.fixes[:, 2].min(), chords.fixes[:, 2].max()
    for objects, begins, ends in paths.histories.phases():
        if ((begins <= last) & (ends >= first) & (sensor.sweep_widths[objects] > 0)).any():
            total += _hazard_as(objects, begins, ends, chords, sensor, paths)
    return total


def _hazard_as(
    objects: Ints, begins: Floats, ends: Floats, chords: Chords, sensor: Sensor, paths: Paths
) -> Floats:
    frame = paths.frame
    middles = chords.fixes[chords.ends[chords.roots, :2], 2].mean(axis=1)
    early, late = paths.rows(frame.epoch + middles)
    knots = paths.knots[early]

    # Widths are those of the middle of each step, so cutting the track in two changes nothing.
    moves, spell = np.isfinite(frame.step), _spell(frame, sensor)
    steps, row = np.unique(knots if moves else middles // spell, return_inverse=True)
    elapsed = (steps + 0.5) * spell if np.isfinite(spell) else np.full(1, middles.mean())
    widths = sensor.widths_along(paths, objects, frame.epoch + elapsed)

    timing = np.column_stack([early, late, knots, np.minimum(row, len(widths) - 1)])
    step = frame.step if moves else 1.0
    x, y = paths.with_passage(np.r_[early, late]) if moves else (paths.x, paths.y)
    return _expose(chords, sensor.curve, timing, step, frame.lat, x, y, begins, ends, widths)


@kernel
def _expose(
    chords: Chords,
    curve: Curve,
    timing: Ints,
    step: float,
    origin_lat: float,
    x: Floats,
    y: Floats,
    begins: Floats,
    ends: Floats,
    widths: Floats,
) -> Floats:
    total, s = np.empty(len(begins), np.float32), np.empty(ROWS * TILE, np.float32)
    narrowed = np.empty((64, 2), np.int64)
    for first in range(0, len(begins), TILE):
        n = min(TILE, len(begins) - first)
        for i in range(n):
            s[HAZARD * TILE + i], s[INDEX * TILE + i], s[RESUMES * TILE + i] = 0, i, 0
        for root in range(len(chords.roots)):
            early, late, knot = timing[root, 0], timing[root, 1], timing[root, 2]
            if root == 0 or knot != timing[root - 1, 2] or timing[root, 3] != timing[root - 1, 3]:
                _bank(s, n, total[first:], root == 0)
                _load_axis(s, n, X, U, x[early, first:], x[late, first:], f32(1 / step))
                _load_axis(s, n, Y, V, y[early, first:], y[late, first:], f32(1 / step))
                own_widths = widths[timing[root, 3], first:]
                _load_scales(s, n, f32(origin_lat), begins[first:], ends[first:], own_widths)
            _descend(s, n, chords, chords.roots[root], curve, knot * step, narrowed)
        _bank(s, n, total[first:], False)
    return total


@helper
def _bank(s: Floats, n: int, total: Floats, first_time: bool) -> None:
    """Add the tile's hazards to the totals, and put its particles back in order."""
    for i in range(n):
        index = np.uint32(s[INDEX * TILE + i])
        total[index] = s[HAZARD * TILE + i] + (ZERO if first_time else total[index])
    for i in range(n):
        s[HAZARD * TILE + i], s[INDEX * TILE + i], s[RESUMES * TILE + i] = 0, i, 0


@helper
def _load_axis(
    s: Floats, n: int, place: int, velocity: int, early: Floats, late: Floats, per_second: float
) -> None:
    for i in range(n):
        s[place * TILE + i], s[velocity * TILE + i] = early[i], (late[i] - early[i]) * per_second


@helper
def _load_scales(
    s: Floats, n: int, origin_lat: float, begins: Floats, ends: Floats, widths: Floats
) -> None:
    for i in range(n):
        per_east, per_north = degrees_per_metre(origin_lat + s[Y * TILE + i])
        per_metre = ONE / max(widths[i], f32(0.01))
        s[PER_LON * TILE + i], s[PER_LAT * TILE + i] = per_metre / per_east, per_metre / per_north
        s[PER_METRE * TILE + i] = per_metre
        s[BEGINS * TILE + i] = begins[i] if widths[i] > 0 else f32(np.inf)
        s[ENDS * TILE + i] = ends[i]


@helper
def _descend(
    s: Floats, n: int, chords: Chords, root: int, curve: Curve, knot_time: float, narrowed: Ints
) -> None:
    """Walk one root's tree. When few particles are near a chord, they are gathered at the front
    of the tile and the others are left out until its branch is done."""
    chord, depth = root, 0
    while chord < chords.ends[root, 2]:
        while depth and chord >= narrowed[depth - 1, 0]:
            depth -= 1
            n = narrowed[depth, 1]
        beyond = chords.ends[chord, 2]
        if curve.law == CUBE_LAW:
            near = _pass(s, n, chords, chord, CUBE_LAW, curve.lateral, knot_time)
        elif curve.law == TABLE_LAW and beyond == chord + 1:
            near = _pass(s, n, chords, chord, TABLE_LAW, curve.lateral, knot_time)
        else:  # a coarse chord of a tabled curve only sorts near from far, for which this serves
            near = _pass(s, n, chords, chord, RANGE_LAW, curve.lateral, knot_time)
        if near and near < n // 3 and n > 32 and beyond - chord > 3:
            _gather_near(s, n, near, f32(chord))
            narrowed[depth, 0], narrowed[depth, 1] = beyond, n
            depth, n = depth + 1, min((near + 15) // 16 * 16, n)
        chord = chord + 1 if near else beyond


@helper
def _pass(
    s: Floats, n: int, chords: Chords, chord: int, law: int, lateral: Floats, knot_time: float
) -> int:
    """Settle this chord for the particles far from it, and count those that are near."""
    a, b = chords.fixes[chords.ends[chord, 0]], chords.fixes[chords.ends[chord, 1]]
    a_x, a_y, a_time = f32(a[0]), f32(a[1]), f32(a[2] - knot_time)
    b_x, b_y, b_time = f32(b[0]), f32(b[1]), f32(b[2] - knot_time)
    finish, per_second = f32(b[2]), f32(1 / max(b[2] - a[2], 1e-3))
    reach, detour = f32(chords.reach[chord]), f32(chords.detour[chord])
    this, beyond, near = f32(chord), f32(chords.ends[chord, 2]), np.int32(0)
    for i in range(n):
        x, y, u, v = s[X * TILE + i], s[Y * TILE + i], s[U * TILE + i], s[V * TILE + i]
        per_lon, per_lat = s[PER_LON * TILE + i], s[PER_LAT * TILE + i]
        bx, by = (b_x - x - u * b_time) * per_lon, (b_y - y - v * b_time) * per_lat
        # Only the part of the chord between the beginning and the end can find it.
        begun = clip((finish - s[BEGINS * TILE + i]) * per_second, ZERO, ONE)
        ended = clip((finish - s[ENDS * TILE + i]) * per_second, ZERO, ONE)
        ax, ay = (a_x - x - u * a_time) * per_lon, (a_y - y - v * a_time) * per_lat
        per_metre, waits = s[PER_METRE * TILE + i], s[RESUMES * TILE + i] > this + HALF
        is_near = squared_approach(ax, ay, bx, by) < (reach * per_metre) ** 2
        dx, dy = bx - ax, by - ay
        ax, ay = ax + (ONE - begun) * dx, ay + (ONE - begun) * dy
        bx, by = bx - ended * dx, by - ended * dy
        added = leg_hazard(law, lateral, ax, ay, bx, by, detour * per_metre * (begun - ended))
        s[HAZARD * TILE + i] += ZERO if waits | is_near | (begun <= ended) else added
        s[RESUMES * TILE + i] = s[RESUMES * TILE + i] if waits | is_near else beyond
        near = np.int32(near + np.int32(is_near & ~waits))
    return int(near)


@helper
def _gather_near(s: Floats, n: int, near: int, chord: float) -> None:
    hole = 0
    for i in range(near, n):
        if s[RESUMES * TILE + i] <= chord:
            while s[RESUMES * TILE + hole] <= chord:
                hole += 1
            for row in range(ROWS):
                s[row * TILE + i], s[row * TILE + hole] = s[row * TILE + hole], s[row * TILE + i]
