"""The random changes that annealing tries on a chain of blocks.

Each table of thresholds below is cumulative: a uniform picks the first change that it falls under.
"""

import numpy as np

from lastknown.arrays import Floats
from lastknown.jit import helper, kernel
from lastknown.search.planning.belief import UnitView
from lastknown.search.planning.limits import MOST_LEGS, Limits
from lastknown.search.planning.patterns.blocks import (
    ANGLE,
    ANY,
    COLUMNS,
    CREEPING_LINE,
    LADDER,
    LEGS,
    LENGTH,
    SECTOR,
    SHAPE,
    SPACING,
    SQUARE,
    TRACK_LINE,
    U,
    V,
    X,
    Y,
)

# What each of a trial's uniforms decides.
KIND, WHICH_BLOCK, SIZE, SIGN, FIRST_CHOICE, SECOND_CHOICE, FILL, ACCEPT = range(8)

# Most changes nudge one number. The rest alter the structure, and are seldom kept.
ADJUST, RESHAPE, REVERSE = 0.8, 0.86, 0.88
RECHAIN_SHARE = 0.12  # the rest
# A polish keeps the structure, apart from dropping a block, and tunes the drift that it follows.
POLISH_ADJUST, POLISH_REVERSE, POLISH_DRIFT = 0.9, 0.94, 0.98
# Within an adjustment; what is left changes the number of legs over the same ground.
SLIDE_ALONG, SLIDE_ACROSS, ROTATE, LENGTHEN, RESPACE, ADD_LEGS = 0.12, 0.26, 0.4, 0.55, 0.7, 0.85
# Within a reshaping; what is left turns a ladder's legs through a right angle.
TO_SQUARE, TO_SECTOR = 0.3, 0.4
# Within a change to the chain; what is left adds a block elsewhere.
SWAP, DROP, SPLIT = 0.2, 0.35, 0.65

SMALLEST_STEP = 0.04  # of the step size; steps are spread evenly in their logarithm
SECTOR_LEGS = 9  # in one round of a sector search, which has up to three
FEWEST_SQUARE_LEGS, FEWEST_CREEPING_LEGS = 6, 3
FASTEST_DRIFT = 0.51  # of the unit's speed; see `seeding.followable`
STRIDE = 7919  # a prime, which picks a second particle far from the first in the list


@helper
def copy_blocks(source: Floats, first: int, target: Floats, to: int, count: int) -> None:
    for b in range(count):
        for column in range(COLUMNS):
            target[to + b, column] = source[first + b, column]


@helper
def _shift(block: Floats, along: float, across: float) -> None:
    cos, sin = np.cos(block[ANGLE]), np.sin(block[ANGLE])
    block[X] += along * cos - across * sin
    block[Y] += along * sin + across * cos


@helper
def _sides(block: Floats) -> tuple[float, float]:
    if block[SHAPE] == LADDER:
        return block[LENGTH], block[LEGS] * block[SPACING]
    side = (
        2 * block[LENGTH]
        if block[SHAPE] == SECTOR
        else block[LENGTH] + block[LEGS] * block[SPACING] / 2
    )
    return side, side


@kernel
def change(
    blocks: Floats,
    count: int,
    limits: Limits,
    view: UnitView,
    gains: Floats,
    step_size: float,
    polish: bool,
    u: Floats,
) -> int:
    """Returns the new number of blocks, or 0 if the change cannot be made."""
    b = int(u[WHICH_BLOCK] * count)
    block, kind = blocks[b], u[KIND]
    step = step_size * SMALLEST_STEP ** u[SIZE] * (1 if u[SIGN] < 0.5 else -1)
    if kind < (POLISH_ADJUST if polish else ADJUST):
        adjustment = kind / ADJUST if kind < ADJUST else u[SECOND_CHOICE]
        _adjust(block, adjustment, step, u[FIRST_CHOICE], limits)
    elif kind < RESHAPE:
        _reshape(block, u[FIRST_CHOICE], limits)
    elif kind < (POLISH_REVERSE if polish else REVERSE):
        half_turn = u[FIRST_CHOICE] < 0.7 or block[SHAPE] == LADDER
        block[ANGLE] += np.pi if half_turn else np.pi / 2
    elif not polish:
        count = _rechain(blocks, count, b, (kind - REVERSE) / RECHAIN_SHARE, limits, view, gains, u)
    elif kind > POLISH_DRIFT:
        count = _drop(blocks, count, b)
    else:
        block[U if u[FIRST_CHOICE] < 0.5 else V] += step * 3 * np.hypot(block[U], block[V])
    for b in range(count):
        if not _can_be_flown(blocks[b], limits):
            return 0
    return count


@helper
def _can_be_flown(block: Floats, limits: Limits) -> bool:
    fewest, most = 1, MOST_LEGS
    if block[SHAPE] == SECTOR:
        fewest, most = SECTOR_LEGS, 3 * SECTOR_LEGS
    elif block[SHAPE] == SQUARE:
        fewest = FEWEST_SQUARE_LEGS
    if limits.pattern == CREEPING_LINE:
        fewest = FEWEST_CREEPING_LEGS
    elif limits.pattern == TRACK_LINE:
        most = 2
    too_fast = np.hypot(block[U], block[V]) > FASTEST_DRIFT * limits.speed
    return fewest <= block[LEGS] <= most and not too_fast


@helper
def _adjust(block: Floats, kind: float, step: float, choice: float, limits: Limits) -> None:
    length, width = _sides(block)
    side = int(choice * 3) - 1  # the edge that moves; 0 for both
    legs = SECTOR_LEGS if block[SHAPE] == SECTOR else 1 + int(abs(step) * block[LEGS] / 2)
    more = np.sign(step) * legs
    if kind < SLIDE_ALONG:
        _shift(block, step * length, 0.0)
    elif kind < SLIDE_ACROSS:
        _shift(block, 0.0, step * width)
    elif kind < ROTATE:
        block[ANGLE] += step * (2 if length < 3 * width else 0.5)  # a long block's ends swing far
    elif kind < LENGTHEN:
        if block[SHAPE] == SQUARE:
            block[LENGTH] = max(block[LENGTH] + step * length, 0.0)
        else:
            _shift(block, side * step * length / 2, 0.0)
            block[LENGTH] *= 1 + step
    elif kind < RESPACE:
        _shift(block, 0.0, side * step * width / 2)
        block[SPACING] = max(block[SPACING] * (1 + step), limits.least_spacing)
    elif kind < ADD_LEGS:
        if block[SHAPE] == LADDER:
            _shift(block, 0.0, side * more * block[SPACING] / 2)
        block[LEGS] += more
    elif block[LEGS] + more > 0:
        spacing = block[SPACING] * block[LEGS] / (block[LEGS] + more)
        block[SPACING] = max(spacing, limits.least_spacing)
        block[LEGS] += more


@helper
def _reshape(block: Floats, kind: float, limits: Limits) -> None:
    """Cover the same ground with the legs turned, or with another pattern."""
    length, width = _sides(block)
    side = np.sqrt(length * width)
    if limits.pattern == ANY and kind < TO_SQUARE:
        block[SHAPE] = SQUARE
        block[LENGTH] = 0.0
        block[LEGS] = np.rint(2 * side / block[SPACING])
    elif limits.pattern == ANY and kind < TO_SECTOR:
        block[SHAPE] = SECTOR
        block[LENGTH] = side / 2
        block[LEGS] = SECTOR_LEGS
    elif limits.pattern == ANY or block[SHAPE] == LADDER:
        block[SHAPE] = LADDER
        block[LENGTH] = width
        block[LEGS] = np.rint(length / block[SPACING])
        block[ANGLE] += np.pi / 2


@helper
def _drop(blocks: Floats, count: int, b: int) -> int:
    copy_blocks(blocks, b + 1, blocks, b, count - b - 1)
    return count - 1


@helper
def _rechain(
    blocks: Floats,
    count: int,
    b: int,
    kind: float,
    limits: Limits,
    view: UnitView,
    gains: Floats,
    u: Floats,
) -> int:
    """Reorder, drop, split or add a block."""
    if kind < SWAP:
        other = int(u[FIRST_CHOICE] * count)
        for column in range(COLUMNS):
            blocks[b, column], blocks[other, column] = blocks[other, column], blocks[b, column]
        return count if other != b else 0
    if kind < DROP:
        return _drop(blocks, count, b)
    if count == limits.most_blocks or blocks[b, SHAPE] != LADDER:
        return 0
    # The block is doubled, and the new one takes up to half of the old one's legs.
    for later in range(count, b, -1):
        copy_blocks(blocks, later - 1, blocks, later, 1)
    old, new = (blocks[b], blocks[b + 1]) if u[SIGN] < 0.5 else (blocks[b + 1], blocks[b])
    spacing, length = old[SPACING], old[LENGTH]
    new[LEGS] = 1 + int(u[FIRST_CHOICE] * old[LEGS] / 2)
    old[LEGS] = max(old[LEGS] - new[LEGS], 1)
    if kind < SPLIT:  # it lies alongside, a little shorter, as the edge of a cloud is
        side = 1 if u[SECOND_CHOICE] < 0.5 else -1
        _shift(old, 0.0, -side * new[LEGS] * spacing / 2)
        _shift(new, (u[SIZE] - 0.5) * 0.3 * length, side * old[LEGS] * spacing / 2)
        new[LENGTH] *= 0.75
    else:  # it goes to the richer of two particles, with sides of 2.25 to 1
        middle = len(gains) // 2
        first = int(u[SECOND_CHOICE] * (gains.shape[1] - 1))
        second = first * STRIDE % gains.shape[1]
        richer = first if gains[middle, first] > gains[middle, second] else second
        new[X], new[Y] = view.x[middle, richer], view.y[middle, richer]
        new[ANGLE] = u[SIZE] * np.pi
        new[LENGTH] = 1.5 * np.sqrt(new[LEGS] * spacing * length)
        new[LEGS] = max(np.rint(new[LENGTH] / 2.25 / spacing), 1)
    return count + 1
