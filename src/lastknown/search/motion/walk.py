"""A person on land walks from where they were last seen to where they will stop.

A history's start is that stopping place. Some never stop, and wander round it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lastknown.arrays import Bools, Floats, Ints
from lastknown.belief.random import step_normals, to_uniform
from lastknown.earth.geodesy import degree_lengths
from lastknown.earth.positions import Position
from lastknown.earth.times import Period
from lastknown.earth.units import DAY, HOUR, MINUTE
from lastknown.errors import InputError
from lastknown.jit import kernel
from lastknown.search.histories import Frame, Histories, Paths

STEP = 15 * MINUTE
PACE, PACE_SPREAD = 1500 / HOUR, 0.5  # the median straight-line speed, and the sigma of its log
WANDER, WANDER_HALF_LIFE = 500.0, 3 * HOUR  # metres on each axis
LONGEST = 60 * DAY


class Walker(NamedTuple):
    """For each scenario. The position is NaN if they set out from nowhere in particular."""

    last_seen: Position
    still_moving: float


@dataclass(frozen=True)
class Walk:
    frame: Frame
    walkers: list[Walker]
    walks: Bools  # for each object
    dimensions = 2

    def can_start(self, histories: Histories) -> Bools:
        return np.ones(len(histories), bool)

    def paths(self, histories: Histories, periods: list[Period]) -> Paths:
        frame, knots = self.frame, self.frame.knots(periods)
        if knots[-1] * frame.step > LONGEST:
            raise InputError(
                f"a walk is followed for {LONGEST / DAY:.0f} days at most; check the dates, "
                "or use `object: stationary`"
            )
        lat, lon, still_moving = np.array([(*at, share) for at, share in self.walkers])[
            histories.scenario
        ].T
        walks, (east, north) = self.walks[histories.object], degree_lengths(frame.lat + histories.y)
        back = np.nan_to_num([lon - frame.lon - histories.x, lat - frame.lat - histories.y]) * walks
        lasts = np.hypot(back[0] * east, back[1] * north) / (
            PACE * np.exp(PACE_SPREAD * histories.draws[0])
        )
        restless = WANDER * (walks & (to_uniform(histories.draws[1]) < still_moving))
        x, y = np.empty((2, len(knots), len(histories)), np.float32)
        for row, elapsed in enumerate(knots * frame.step):
            left = 1 - np.clip((elapsed - histories.begins) / (lasts + 1e-9), 0, 1)
            x[row], y[row] = histories.x + left * back[0], histories.y + left * back[1]
        arrives = (histories.begins + lasts) / frame.step
        _wander(knots, histories.key, arrives, restless / east, restless / north, x, y)
        never = np.full((2, len(histories)), np.inf, np.float32)
        return Paths(frame, histories, knots, x, y, never)

    def audit(self, unforced: Floats, weights: Floats, until: float) -> list[str]:
        return []


@kernel
def _wander(
    knots: Ints, keys: Ints, arrives: Floats, wide: Floats, high: Floats, x: Floats, y: Floats
) -> None:
    """An Ornstein-Uhlenbeck offset, which stays near the stopping place and keeps the quantiles."""
    memory = 0.5 ** (STEP / WANDER_HALF_LIFE)
    fresh = np.sqrt(1 - memory**2)
    for i in range(len(keys)):
        east, north, step = 0.0, 0.0, int(arrives[i]) + 1
        for row in range(len(knots) if wide[i] else 0):
            while step < knots[row]:
                a, b = step_normals(keys[i], (1 << 16) + step)
                east, north, step = memory * east + fresh * a, memory * north + fresh * b, step + 1
            x[row, i] += east * wide[i]
            y[row, i] += north * high[i]
