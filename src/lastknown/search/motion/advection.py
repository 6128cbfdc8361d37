"""The drift kernel: current + leeway + forcing error, a step at a time, until the shore.

Particles go through in tiles small enough to stay in the processor's cache. Each stage of a step
is a loop over one tile that the compiler turns into vector instructions.
"""

import numpy as np

from lastknown.arrays import Floats, Ints
from lastknown.belief.random import random_bits, step_normals, uniform
from lastknown.earth.coast import clearance, landfall
from lastknown.earth.geodesy import degrees_per_metre
from lastknown.forcing.field import sample
from lastknown.jit import borrowing_kernel, helper
from lastknown.search.histories import Frame
from lastknown.search.motion.guidance import Guides, alike_partner, guide, spend_partner
from lastknown.search.motion.state import (
    AIM,
    ALIKE,
    BEGINS,
    CHANGES,
    CLEARANCE,
    CROSS_OFFSET,
    CROSS_SLOPE,
    CURRENT,
    CURRENT_NOISE,
    DOWN_OFFSET,
    DOWN_SLOPE,
    EAST,
    ERROR_SCALE,
    FAST_ERROR,
    FULL_OFFSET_WIND,
    JIBED,
    JIBES_PER_HOUR,
    KEPT,
    LATER,
    LEEWAY_ROWS,
    LIKENESS,
    MEAN_SLOPE,
    MID_X,
    MID_Y,
    NEXT_X,
    NEXT_Y,
    NO_CURRENT,
    NO_WIND,
    NORTH,
    OTHER_OFFSET,
    OTHER_SLOPE,
    PARTNER,
    PARTNER_NOISE,
    PARTNER_ROWS,
    PARTNER_X,
    PARTNER_Y,
    RATE_X,
    RATE_Y,
    RESTS,
    RESUMES,
    ROWS,
    SLOW_ERROR,
    SOUTH,
    SPAN,
    STEADY_ERROR,
    STRANDS,
    TILE,
    WEST,
    WIND,
    WIND_ERROR,
    WIND_NOISE,
    Noise,
    Sea,
    X,
    Y,
    copy,
    error_size,
)
from lastknown.search.motion.stranding import DOUBTED_ERRORS, MOST_SWEEP, Push, meet_shore
from lastknown.vector_math import HALF, ONE, ZERO, clip, f32

# Random counters: three to a step, above those that draw a history.
FIRST_COUNTER, FOR_CURRENT, FOR_WIND, FOR_EVENTS = 1 << 16, 0, 1, 2


@borrowing_kernel
def advect(
    sea: Sea,
    frame: Frame,
    first_step: int,
    knots: Ints,
    keys: Ints,
    particles: Floats,
    company: Floats,
    guides: Guides | None,
    record: Floats,
    room: Floats,
) -> None:
    """Move `particles` (KEPT, particle) from `first_step` to the last knot, and fill `record`
    (X, Y or STRANDS; knot; particle). `company` is (step, PARTNER_ROWS, particle), and may end
    early."""
    state, found = room[:ROWS], room[ROWS:]
    origin = frame.lat, frame.lon
    for first in range(0, len(keys), TILE):
        key = keys[first : first + TILE]
        n, kept, next_change = len(key), 0, f32(-np.inf)
        _load(state, particles, first, n)
        if guides is not None:  # with None, Numba does not even compile the guidance
            copy(guides.aim[first:], state[AIM], n)
        for step in range(first_step, knots[-1] + 1):
            if step == knots[kept]:
                copy(state[X], record[0, kept, first:], n)
                copy(state[Y], record[1, kept, first:], n)
                copy(state[STRANDS], record[2, kept, first:], n)
                kept += 1
            if kept == len(knots):
                break
            now = f32(step * frame.step)
            middle = frame.epoch + (step + 0.5) * frame.step
            counter = FIRST_COUNTER + 3 * step
            k = step - first_step
            _jibe_or_refloat(state, key, counter + FOR_EVENTS, frame.step, f32(sea.refloating))
            _look_ahead(state, n, now, f32(frame.step))
            sample(sea.current, middle, origin, state[MID_Y, :n], state[MID_X, :n], found)
            _accept(state, n, found, CURRENT, NO_CURRENT, now)
            sample(sea.wind, middle, origin, state[MID_Y, :n], state[MID_X, :n], found)
            _accept(state, n, found, WIND, NO_WIND, now)
            if next_change < now + frame.step / 2:
                next_change = _change(state, n, now + f32(frame.step / 2))
            _draw(state, key, CURRENT_NOISE, sea.current_error, counter + FOR_CURRENT)
            _draw(state, key, WIND_NOISE, sea.wind_error, counter + FOR_WIND)
            if k < len(company):
                for row in range(PARTNER_ROWS):
                    copy(company[k, row, first:], state[PARTNER + row], n)
                _compare(state, n, f32(frame.lat), sea.current_error.reach)
            elif k == len(company):
                state[ALIKE] = 0
            if guides is not None:
                guide(state, n, first, guides, sea.current_error, k, now, f32(frame.step))
            if k < len(company):
                _share_noise(state, n, 0)
                _share_noise(state, n, 1)
                if guides is not None:
                    spend_partner(state, n, first, guides, k)
            _wander(state, n, sea.current_error, sea.wind_error)
            _move(state, n, f32(frame.lat), sea.current_error, sea.wind_error)
            _keep_off_land(state, key, counter + FOR_EVENTS, sea, frame, now)
        for row in range(KEPT):
            copy(state[row], particles[row, first:], n)


@helper
def _load(state: Floats, particles: Floats, first: int, n: int) -> None:
    for row in range(KEPT):
        copy(particles[row, first:], state[row], n)
    for row in range(KEPT, ROWS):
        for i in range(n):
            state[row, i] = 0


@helper
def _look_ahead(state: Floats, n: int, now: float, step: float) -> None:
    """How long each particle moves in this step, and where it will be half way.

    The last step's rate finds that point to second order, so one look at each field is enough.
    """
    s = state.reshape(-1)
    for i in range(n):
        since, until = max(now, s[BEGINS * TILE + i]), min(now + step, s[STRANDS * TILE + i])
        span = max(min(until, s[RESTS * TILE + i]) - since, ZERO)
        span += max(until - max(since, s[RESUMES * TILE + i]), ZERO)
        s[SPAN * TILE + i] = span
        s[MID_X * TILE + i] = s[X * TILE + i] + HALF * span * s[RATE_X * TILE + i]
        s[MID_Y * TILE + i] = s[Y * TILE + i] + HALF * span * s[RATE_Y * TILE + i]


@helper
def _accept(state: Floats, n: int, found: Floats, row: int, missing: int, now: float) -> None:
    """Where a field has nothing, a particle keeps its last value and the time is recorded."""
    s = state.reshape(-1)
    for i in range(n):
        east, north = found[0, i], found[1, i]
        known = east == east
        s[row * TILE + i] = east if known else s[row * TILE + i]
        s[(row + 1) * TILE + i] = north if known else s[(row + 1) * TILE + i]
        lost = f32(np.inf) if known | (s[SPAN * TILE + i] == 0) else now
        s[missing * TILE + i] = min(s[missing * TILE + i], lost)


@helper
def _draw(state: Floats, key: Ints, row: int, noise: Noise, counter: int) -> None:
    s = state.reshape(-1)
    for i in range(len(key) if noise.sigma + noise.growth else 0):
        s[row * TILE + i], s[(row + 1) * TILE + i] = step_normals(key[i], counter)


@helper
def _compare(state: Floats, n: int, origin_lat: float, reach: float) -> None:
    s = state.reshape(-1)
    for i in range(n):
        x, y = s[X * TILE + i], s[Y * TILE + i]
        partner_x, partner_y = (
            s[(PARTNER + PARTNER_X) * TILE + i],
            s[(PARTNER + PARTNER_Y) * TILE + i],
        )
        alike = alike_partner(x - partner_x, y - partner_y, origin_lat + y, reach)
        s[ALIKE * TILE + i] = alike * s[LIKENESS * TILE + i]


@helper
def _share_noise(state: Floats, n: int, axis: int) -> None:
    """ρ times the partner's noise and √(1 − ρ²) times its own, which is still standard normal."""
    s = state.reshape(-1)
    own, shared = (CURRENT_NOISE + axis) * TILE, (PARTNER + PARTNER_NOISE + axis) * TILE
    for i in range(n):
        alike = s[ALIKE * TILE + i]
        s[own + i] = alike * s[shared + i] + np.sqrt(max(ONE - alike * alike, ZERO)) * s[own + i]


@helper
def _wander(state: Floats, n: int, current: Noise, wind: Noise) -> None:
    """The errors stand still until a particle begins, so it begins with those that were drawn."""
    s = state.reshape(-1)
    for i in range(n):
        _fade(s, i, FAST_ERROR, CURRENT_NOISE, f32(current.memory), f32(current.gain))
        _fade(s, i, SLOW_ERROR, CURRENT_NOISE, f32(current.slow_memory), f32(current.slow_gain))
        _fade(s, i, WIND_ERROR, WIND_NOISE, f32(wind.memory), f32(wind.gain))


@helper
def _fade(s: Floats, i: int, row: int, noise: int, memory: float, gain: float) -> None:
    moves = s[SPAN * TILE + i] > 0
    east, north = s[row * TILE + i], s[(row + 1) * TILE + i]
    s[row * TILE + i] = memory * east + gain * s[noise * TILE + i] if moves else east
    s[(row + 1) * TILE + i] = memory * north + gain * s[(noise + 1) * TILE + i] if moves else north


@helper
def _change(state: Floats, n: int, now: float) -> float:
    """Objects whose time has come take on their later leeway. Returns the next such time."""
    upcoming: float = f32(np.inf)
    for i in range(n):
        if state[CHANGES, i] < now:
            state[CHANGES, i] = np.inf
            for row in range(LEEWAY_ROWS):
                state[DOWN_SLOPE + row, i] = state[LATER + row, i]
        upcoming = min(upcoming, state[CHANGES, i])
    return upcoming


@helper
def _jibe_or_refloat(
    state: Floats, key: Ints, counter: int, step: float, refloating: float
) -> None:
    """One draw serves both, by its two tails."""
    s, jibing = state.reshape(-1), f32(1 - (1 - JIBES_PER_HOUR) ** (step / 3600))
    for i in range(len(key)):
        draw = uniform(random_bits(key[i], counter))
        s[JIBED * TILE + i] = abs(s[JIBED * TILE + i] - (ONE if draw < jibing else ZERO))
        s[STRANDS * TILE + i] = f32(np.inf) if ONE - draw < refloating else s[STRANDS * TILE + i]


@helper
def _leeway(s: Floats, i: int, wind_sigma: float) -> tuple[float, float]:
    wind_u = s[WIND * TILE + i] + wind_sigma * s[WIND_ERROR * TILE + i]
    wind_v = s[(WIND + 1) * TILE + i] + wind_sigma * s[(WIND_ERROR + 1) * TILE + i]
    per_wind = ONE / max(np.sqrt(wind_u * wind_u + wind_v * wind_v), f32(FULL_OFFSET_WIND))
    down = s[DOWN_SLOPE * TILE + i] + s[DOWN_OFFSET * TILE + i] * per_wind
    cross = s[CROSS_SLOPE * TILE + i] + s[CROSS_OFFSET * TILE + i] * per_wind
    other = s[OTHER_SLOPE * TILE + i] + s[OTHER_OFFSET * TILE + i] * per_wind
    cross += s[JIBED * TILE + i] * (other - cross)
    return down * wind_u + cross * wind_v, down * wind_v - cross * wind_u


@helper
def _error_size(s: Floats, i: int, current: Noise) -> float:
    speed_squared = s[CURRENT * TILE + i] ** 2 + s[(CURRENT + 1) * TILE + i] ** 2
    wind_squared = s[WIND * TILE + i] ** 2 + s[(WIND + 1) * TILE + i] ** 2
    size = error_size(current, speed_squared, s[MEAN_SLOPE * TILE + i] ** 2 * wind_squared)
    scaled: float = size * s[ERROR_SCALE * TILE + i]
    return scaled


@helper
def _move(state: Floats, n: int, origin_lat: float, current: Noise, wind: Noise) -> None:
    s = state.reshape(-1)
    for i in range(n):
        blown_u, blown_v = _leeway(s, i, f32(wind.sigma))
        u, v = s[CURRENT * TILE + i], s[(CURRENT + 1) * TILE + i]
        size = _error_size(s, i, current)
        factor = ONE + s[STEADY_ERROR * TILE + i]
        u = factor * u + blown_u + size * (s[FAST_ERROR * TILE + i] + s[SLOW_ERROR * TILE + i])
        v = (
            factor * v
            + blown_v
            + size * (s[(FAST_ERROR + 1) * TILE + i] + s[(SLOW_ERROR + 1) * TILE + i])
        )
        lat = clip(origin_lat + s[MID_Y * TILE + i], f32(-89.99), f32(89.99))
        per_east, per_north = degrees_per_metre(lat)
        span = s[SPAN * TILE + i]
        s[RATE_X * TILE + i], s[RATE_Y * TILE + i] = u * per_east, v * per_north
        s[NEXT_X * TILE + i] = s[X * TILE + i] + span * u * per_east
        s[NEXT_Y * TILE + i] = s[Y * TILE + i] + span * v * per_north


@helper
def _push(s: Floats, i: int, key: int, sea: Sea) -> Push:
    blown_u, blown_v = _leeway(s, i, f32(sea.wind_error.sigma))
    current = complex(s[CURRENT * TILE + i], s[(CURRENT + 1) * TILE + i])
    doubt = np.inf if sea.follows_banks else DOUBTED_ERRORS * _error_size(s, i, sea.current_error)
    sweep = MOST_SWEEP * uniform(random_bits(key, FIRST_COUNTER - 1))
    return Push(
        complex(blown_u, blown_v), (1.0 + s[STEADY_ERROR * TILE + i]) * current, doubt, sweep
    )


@helper
def _keep_off_land(
    state: Floats, key: Ints, counter: int, sea: Sea, frame: Frame, now: float
) -> None:
    """Take the step, as far as the shore lets it. A particle looks for the shore only once it has
    used up the clearance that it had when it last looked."""
    s, n, coast, origin = state.reshape(-1), len(key), sea.coast, complex(frame.lon, frame.lat)
    per_lon, per_lat = f32(coast.cells_per_lon), f32(coast.cells_per_lat)
    for i in range(n):
        across = abs(s[NEXT_X * TILE + i] - s[X * TILE + i]) * per_lon
        up = abs(s[NEXT_Y * TILE + i] - s[Y * TILE + i]) * per_lat
        s[CLEARANCE * TILE + i] -= max(across, up)
    for i in range(n):
        if s[CLEARANCE * TILE + i] < 0:
            start = origin + complex(s[X * TILE + i], s[Y * TILE + i])
            end = origin + complex(s[NEXT_X * TILE + i], s[NEXT_Y * TILE + i])
            s[CLEARANCE * TILE + i] = max(clearance(coast, end), 0)
            if landfall(coast, start, end)[0] <= 1:
                luck = random_bits(key[i], counter)
                meet_shore(state, i, coast, frame, _push(s, i, key[i], sea), luck, now)
                s[CLEARANCE * TILE + i] = 0
    for i in range(n):
        x, y = s[NEXT_X * TILE + i], s[NEXT_Y * TILE + i]
        s[X * TILE + i], s[Y * TILE + i] = x, y
        s[WEST * TILE + i], s[EAST * TILE + i] = (
            min(s[WEST * TILE + i], x),
            max(s[EAST * TILE + i], x),
        )
        s[SOUTH * TILE + i] = min(s[SOUTH * TILE + i], y)
        s[NORTH * TILE + i] = max(s[NORTH * TILE + i], y)
