"""Guide a particle's noise toward a clue, and keep the exact ratio of densities for its weight.

A linear model of the rest of the drift says that the particle will miss the clue by r, give or take
a variance V on each axis, and that this step's noise η would move it by g·η. Given an arrival,

    η ~ N(ḡ r / V, I − ḡ gᵀ / V),   whose density over N(0, I)'s is   N(r − g·η; V − |g|²) ÷ N(r;
    V).

That ratio is exact whatever the model's faults, which cost only efficiency (Delyon and Hu 2006).
Vectors are complex, and in metres.
"""

from typing import NamedTuple

import numpy as np

from lastknown.arrays import Floats
from lastknown.earth.geodesy import degrees_per_metre
from lastknown.jit import borrowing_kernel, helper, kernel
from lastknown.search.histories import Frame
from lastknown.search.motion import state as rows
from lastknown.search.motion.state import TILE, Noise, copy, correlation, error_size
from lastknown.vector_math import HALF, ONE, ZERO, f32, log

FARTHEST = 8.0  # standard deviations; no particle is pulled harder than this

# A guide has a row for each step. The course is the forecast's drift that ends on the clue.
X, Y, NEXT_X, NEXT_Y, PER_LON, PER_LAT = range(6)  # the course in degrees, and metres in a degree
# Sums over the rest of the course, east and then north: of its own leeway, the current, the wind,
# and the wind over its speed.
LEEWAY, CURRENT, WIND, WIND_WAY = range(6, 14, 2)
FAST, SLOW, GUST = range(14, 17)  # the effect on the arrival of each error as it now stands
GAIN, GUST_GAIN = 17, 18  # and of this step's noise
# The variance left after this step: from the current, the part of that which a partner could share,
# from the wind, from jibes, and of the clue itself.
LATER, LATER_SHARED, LATER_GUSTS, JIBES, CLUE, IS_ON = range(19, 25)
# The error's size in this step is for a typical object, and is put right for each from these.
SPEED_SQUARED, WIND_SQUARED, PER_SIZE = range(25, 28)
COLUMNS = 28


class Guides(NamedTuple):
    table: Floats  # (guide, step, COLUMNS)
    aim: Floats  # for each particle, the guide that it follows, or -1
    expected: Floats  # (guide, east or north, particle): the effect of the partner's noise to come
    log_ratios: Floats  # (guide, particle), which the kernel adds to; empty if they are not wanted


def no_guides(count: int) -> Guides:
    shapes = (0, 0, COLUMNS), (0, 2, count), (0, count)
    table, expected, log_ratios = (np.zeros(shape, np.float32) for shape in shapes)
    return Guides(table, np.zeros(0, np.float32), expected, log_ratios)


class Outlook(NamedTuple):
    east: float  # r
    north: float
    gain: float  # g, for the current's noise
    gust_east: float  # and for the wind's, which leeway turns
    gust_north: float
    variance: float  # V
    later: float  # V − |g|²


@helper
def _outlook(
    s: Floats,
    i: int,
    row: Floats,
    noise: Noise,
    waits: float,
    alike: float,
    expected_east: float,
    expected_north: float,
) -> Outlook:
    """`waits` is the share of the step that passes before the particle begins."""
    scale, steady = s[rows.ERROR_SCALE * TILE + i], s[rows.STEADY_ERROR * TILE + i]
    leeway_squared = s[rows.MEAN_SLOPE * TILE + i] ** 2 * row[WIND_SQUARED]
    scale *= error_size(noise, row[SPEED_SQUARED], leeway_squared) * row[PER_SIZE]
    down, down_offset = s[rows.DOWN_SLOPE * TILE + i], s[rows.DOWN_OFFSET * TILE + i]
    jibe = s[rows.OTHER_SLOPE * TILE + i] - s[rows.CROSS_SLOPE * TILE + i]
    jibe_offset = s[rows.OTHER_OFFSET * TILE + i] - s[rows.CROSS_OFFSET * TILE + i]
    cross = s[rows.CROSS_SLOPE * TILE + i] + s[rows.JIBED * TILE + i] * jibe
    cross_offset = s[rows.CROSS_OFFSET * TILE + i] + s[rows.JIBED * TILE + i] * jibe_offset

    east = (row[X] + waits * (row[NEXT_X] - row[X]) - s[rows.X * TILE + i]) * row[PER_LON]
    north = (row[Y] + waits * (row[NEXT_Y] - row[Y]) - s[rows.Y * TILE + i]) * row[PER_LAT]
    east += row[LEEWAY] - steady * row[CURRENT]
    north += row[LEEWAY + 1] - steady * row[CURRENT + 1]
    # The wind that it will feel, with what is left of its present error.
    wind_east = row[WIND] + row[GUST] * s[rows.WIND_ERROR * TILE + i]
    wind_north = row[WIND + 1] + row[GUST] * s[(rows.WIND_ERROR + 1) * TILE + i]
    east -= down * wind_east + cross * wind_north
    north -= down * wind_north - cross * wind_east
    east -= down_offset * row[WIND_WAY] + cross_offset * row[WIND_WAY + 1]
    north -= down_offset * row[WIND_WAY + 1] - cross_offset * row[WIND_WAY]
    east -= scale * (_carried(s, i, row, 0) + alike * expected_east)
    north -= scale * (_carried(s, i, row, 1) + alike * expected_north)

    gain = scale * row[GAIN] * np.sqrt(ONE - alike * alike)
    slope_squared = down * down + cross * cross
    tack_east = jibe * row[WIND] + jibe_offset * row[WIND_WAY]
    tack_north = jibe * row[WIND + 1] + jibe_offset * row[WIND_WAY + 1]
    later = scale * scale * (row[LATER] - alike * alike * row[LATER_SHARED]) + row[CLUE]
    later += slope_squared * row[LATER_GUSTS] + (tack_east**2 + tack_north**2) * row[JIBES]
    variance = later + gain * gain + slope_squared * row[GUST_GAIN] ** 2
    gust = row[GUST_GAIN]
    return Outlook(east, north, gain, down * gust, -cross * gust, variance, later)


@helper
def _carried(s: Floats, i: int, row: Floats, axis: int) -> float:
    fast, slow = s[(rows.FAST_ERROR + axis) * TILE + i], s[(rows.SLOW_ERROR + axis) * TILE + i]
    effect: float = row[FAST] * fast + row[SLOW] * slow
    return effect


@helper
def _step_outlook(s: Floats, i: int, row: Floats, noise: Noise, now: float, step: float) -> Outlook:
    waits = min(max((s[rows.BEGINS * TILE + i] - now) / step, ZERO), ONE)
    alike = s[rows.ALIKE * TILE + i]
    o = _outlook(
        s,
        i,
        row,
        noise,
        waits,
        alike,
        s[rows.EXPECTED * TILE + i],
        s[(rows.EXPECTED + 1) * TILE + i],
    )
    squared = o.east * o.east + o.north * o.north
    eased = min(np.sqrt(f32(FARTHEST**2) * o.variance / (squared + f32(1e-9))), ONE)
    return Outlook(
        eased * o.east, eased * o.north, o.gain, o.gust_east, o.gust_north, o.variance, o.later
    )


@helper
def _moved(s: Floats, i: int, o: Outlook) -> tuple[float, float]:
    """g·η."""
    gust_east, gust_north = s[rows.WIND_NOISE * TILE + i], s[(rows.WIND_NOISE + 1) * TILE + i]
    east = o.gust_east * gust_east - o.gust_north * gust_north
    north = o.gust_east * gust_north + o.gust_north * gust_east
    east += o.gain * s[rows.CURRENT_NOISE * TILE + i]
    north += o.gain * s[(rows.CURRENT_NOISE + 1) * TILE + i]
    return east, north


@borrowing_kernel
def guide(
    state: Floats, n: int, first: int, guides: Guides, noise: Noise, k: int, now: float, step: float
) -> None:
    """Turn a tile's plain noise for step k into guided noise, and weigh it under every guide."""
    s = state.reshape(-1)
    for g in range(len(guides.table)):
        _take_up(state, n, first, guides, g)
        row = guides.table[g, k]
        for i in range(n if row[IS_ON] else 0):
            if s[rows.AIM * TILE + i] == g and s[rows.SPAN * TILE + i] > 0:
                o = _step_outlook(s, i, row, noise, now, step)
                moved_east, moved_north = _moved(s, i, o)
                shrink = ONE / (o.variance + np.sqrt(o.variance * o.later))
                east = o.east / o.variance - moved_east * shrink
                north = o.north / o.variance - moved_north * shrink
                s[rows.CURRENT_NOISE * TILE + i] += o.gain * east
                s[(rows.CURRENT_NOISE + 1) * TILE + i] += o.gain * north
                s[rows.WIND_NOISE * TILE + i] += o.gust_east * east + o.gust_north * north
                s[(rows.WIND_NOISE + 1) * TILE + i] += o.gust_east * north - o.gust_north * east
    for g in range(len(guides.log_ratios)):
        _take_up(state, n, first, guides, g)
        row = guides.table[g, k]
        for i in range(n if row[IS_ON] else 0):
            o = _step_outlook(s, i, row, noise, now, step)
            moved_east, moved_north = _moved(s, i, o)
            before = (o.east**2 + o.north**2) / o.variance
            after = ((o.east - moved_east) ** 2 + (o.north - moved_north) ** 2) / o.later
            log_ratio = HALF * (before - after) + log(o.variance / o.later)
            s[rows.LOG_RATIO * TILE + i] = log_ratio if s[rows.SPAN * TILE + i] > 0 else ZERO
        for i in range(n if row[IS_ON] else 0):
            guides.log_ratios[g, first + i] += s[rows.LOG_RATIO * TILE + i]


@helper
def _take_up(state: Floats, n: int, first: int, guides: Guides, g: int) -> None:
    for axis in range(2):
        copy(guides.expected[g, axis, first:], state[rows.EXPECTED + axis], n)


@helper
def spend_partner(state: Floats, n: int, first: int, guides: Guides, k: int) -> None:
    """This step's share of the partner's noise is no longer to come."""
    for g in range(len(guides.table)):
        _take_up(state, n, first, guides, g)
        gain = guides.table[g, k, GAIN]
        for axis in range(2):
            expected, noise = (
                state[rows.EXPECTED + axis],
                state[rows.PARTNER + rows.PARTNER_NOISE + axis],
            )
            for i in range(n):
                expected[i] -= gain * noise[i]
            copy(expected, guides.expected[g, axis, first:], n)


@helper
def alike_partner(x: float, y: float, lat: float, reach: float) -> float:
    """For one that lies so many degrees away."""
    per_east, per_north = degrees_per_metre(lat)
    return correlation(x / per_east, y / per_north, reach)


@kernel
def foresee(
    particles: Floats, frame: Frame, first_step: int, guides: Guides, company: Floats, noise: Noise
) -> Floats:
    """(guide, particle): the log of each clue's expected fit, by the linear model. It is NaN for a
    particle that will not drift before the clue."""
    log_fits = np.full((len(guides.table), particles.shape[1]), np.nan)
    s = np.empty(rows.KEPT * TILE, np.float32)
    for i in range(particles.shape[1]):
        for row in range(rows.KEPT):
            s[row * TILE] = particles[row, i]
        begins = max(particles[rows.BEGINS, i] / frame.step - first_step, 0.0)
        stops = min(particles[rows.STRANDS, i], particles[rows.RESTS, i]) / frame.step - first_step
        if begins >= min(guides.table.shape[1], stops):
            continue
        k = int(begins)
        alike = ZERO
        if k < len(company) and particles[rows.LIKENESS, i]:
            x = particles[rows.X, i] - company[k, rows.PARTNER_X, i]
            y = particles[rows.Y, i] - company[k, rows.PARTNER_Y, i]
            alike = alike_partner(x, y, f32(frame.lat) + particles[rows.Y, i], noise.reach)
            alike *= particles[rows.LIKENESS, i]
        for g in range(len(guides.table)):
            own = guides.table[g, k]
            if own[IS_ON]:
                expected = guides.expected[g]
                o = _outlook(
                    s, 0, own, noise, f32(begins - k), alike, expected[0, i], expected[1, i]
                )
                squared = (o.east**2 + o.north**2) / o.variance
                log_fits[g, i] = np.log(own[CLUE] / o.variance) - squared / 2
    return log_fits
