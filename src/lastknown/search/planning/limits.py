"""A unit and its route, as the planner's kernels see them."""

from typing import NamedTuple

import numpy as np

from lastknown.arrays import Complexes, Floats, Ints

MOST_LEGS, MOST_BLOCKS = 500, 8
MOST_WAYPOINTS = 2 * MOST_LEGS * MOST_BLOCKS + 2


class Limits(NamedTuple):
    """Points are in the plane, and NaN where the unit has none."""

    speed: float
    time: float  # to spend
    middle: float  # the moment for which blocks' centres are given
    turn_time: float  # seconds to turn through 180°
    radius: float  # of a turn at full speed; 0 if it turns on the spot
    holds_speed: bool  # where a corner is too tight it loops round, and does not slow
    climb: float  # m/s
    descent: float
    least_spacing: float
    start_at: complex
    end_at: complex
    pattern: int
    most_blocks: int
    most_waypoints: int

    def on_the_spot(self) -> "Limits":
        """For a path with too many corners to round: it slows for each."""
        return self._replace(radius=0.0, holds_speed=False)


class Route(NamedTuple):
    """Room for a sortie's waypoints. Block b has those from first[b] up to first[b + 1]."""

    points: Complexes
    times: Floats  # from the unit's start
    first: Ints

    @staticmethod
    def empty(size: int = MOST_WAYPOINTS) -> "Route":
        return Route(np.zeros(size, complex), np.zeros(size), np.zeros(MOST_BLOCKS + 1, np.int64))

    def trimmed(self, size: int) -> "Route":
        return Route(self.points[:size].copy(), self.times[:size].copy(), self.first.copy())
