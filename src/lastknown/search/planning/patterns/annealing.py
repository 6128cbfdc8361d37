"""Improve one unit's chain of blocks by simulated annealing (Kirkpatrick 1983).

A random change is kept if it loses less than -T ln u, for a uniform u. T falls evenly to zero.
"""

from typing import NamedTuple

import numpy as np

from lastknown.arrays import Floats
from lastknown.jit import kernel
from lastknown.search.planning.belief import UnitView
from lastknown.search.planning.limits import MOST_BLOCKS, Limits, Route
from lastknown.search.planning.patterns.blocks import COLUMNS, corner_count, fit
from lastknown.search.planning.patterns.changes import ACCEPT, FILL, change, copy_blocks
from lastknown.search.planning.rules.obstacles import Obstacles
from lastknown.search.planning.rules.scoring import (
    FOOTPRINT_COLUMNS,
    breach,
    earnings,
    overlaps,
    sketch,
    trace,
)

BLOCK_PRICE = 0.01  # a further block must add this share, since crews prefer a simple plan
OVERLAP_PRICE = 0.02  # and this much more for each block that it lies right over
LOOP_PRICE = 0.002  # for each waypoint of a loop, of which one has about five
UNIFORMS = 8  # for each trial
FULL = 0.99  # of its time; a sortie that uses this much has none to spare
# The chance that a trial is stretched to fill the time. Mostly it does as the sortie does now.
FILL_IF_FULL, FILL_IF_SHORT = 0.93, 0.2
MOST_GAIN = 1.5  # no one change multiplies the value by more, so a worse breach is not scored


class Annealing(NamedTuple):
    """How a round of changes is made and judged."""

    step_size: float  # the largest change, as a share of a block's size
    temperature: float  # at first, as a share of the value
    strictness: float  # the value lost for each metre of breach
    thrift: float = 1.0  # the share of the prices charged; a new block needs time to earn its keep
    exact: bool = False  # judged leg by leg, or else by the sketch


@kernel
def price_of(blocks: Floats, count: int, route: Route) -> float:
    """Of being hard to follow, as a share of what the sortie earns."""
    in_loops = route.first[count] - route.first[0]
    for b in range(count):
        in_loops -= corner_count(blocks[b])
    price: float = BLOCK_PRICE * count + LOOP_PRICE * in_loops
    if count > 1:
        price += OVERLAP_PRICE * overlaps(blocks, count, route)
    return price


@kernel
def anneal(
    blocks: Floats,
    count: int,
    limits: Limits,
    obstacles: Obstacles,
    others: Floats,
    traffic: Floats,
    view: UnitView,
    gains: Floats,
    annealing: Annealing,
    uniforms: Floats,
    route: Route,
    misses: Floats,
) -> tuple[int, int, float]:
    """`gains` and `misses` are (time slices, particles), and `uniforms` is (trials, UNIFORMS).

    Leaves the result in `blocks`, `route` and `misses`. Returns the number of blocks and of
    waypoints, and the breach.
    """
    trial = np.empty((MOST_BLOCKS, COLUMNS))
    footprints = np.empty((2 * MOST_BLOCKS, FOOTPRINT_COLUMNS))
    unfound = np.empty(gains.shape[1], np.float32)
    score = -np.inf  # of the blocks as they stand: their value, less the penalty for any breach
    value = broken = 0.0
    is_full = True
    waypoints = 0
    # The first and the last turn change nothing: they measure the blocks as they stand.
    for turn in range(len(uniforms) + 2):
        copy_blocks(blocks, 0, trial, 0, count)
        trial_count = count
        fill = False
        allowance = np.inf
        if 0 < turn <= len(uniforms):
            u = uniforms[turn - 1]
            trial_count = change(
                trial, count, limits, view, gains, annealing.step_size, annealing.exact, u
            )
            fill = u[FILL] < (FILL_IF_FULL if is_full else FILL_IF_SHORT)
            allowance = (
                -annealing.temperature * value * (1 - turn / len(uniforms)) * np.log(u[ACCEPT])
            )
        if trial_count == 0:
            continue
        waypoints = fit(trial, trial_count, limits, obstacles, route, fill)
        broken = breach(
            trial, trial_count, waypoints, route, limits, obstacles, others, traffic, footprints
        )
        penalty = annealing.strictness * broken
        if MOST_GAIN * value - penalty < score - allowance and broken > 0 and value > 0:
            continue
        if annealing.exact:
            trace(route.points[:waypoints], route.times[:waypoints], view, misses)
        else:
            sketch(trial, trial_count, limits.middle, route, view, misses)
        earned = earnings(misses, gains, unfound) / (
            1 + annealing.thrift * price_of(trial, trial_count, route)
        )
        if earned - penalty > score - allowance:
            copy_blocks(trial, 0, blocks, 0, trial_count)
            count = trial_count
            value = earned
            score = earned - penalty
            is_full = route.times[waypoints - 1] > FULL * limits.time
    return count, waypoints, broken
