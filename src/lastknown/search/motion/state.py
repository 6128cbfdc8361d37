"""What the drift kernels work on: the sea, and the rows of a particle's state."""

from typing import NamedTuple

import numpy as np

from lastknown.arrays import Floats
from lastknown.earth.coast import Coast
from lastknown.forcing.field import Field
from lastknown.jit import helper
from lastknown.vector_math import ONE, decay, f32

TILE = 496  # particles; not a power of two, which would put every row in the same cache set
JIBES_PER_HOUR = 0.04
FULL_OFFSET_WIND = 3.0  # m/s; leeway offsets fade below this, so that nothing moves in a calm
MOST_GROWTH = 0.8  # m/s; the part of an error that grows with the current levels off toward this
MOST_LEEWAY = 0.15  # m/s; likewise for leeway, which went little higher in the drifters fitted
NEAREST = 30.0  # metres; no two things feel quite the same water

# The rows that a particle keeps from one stretch of its drift to the next.
X, Y, BEGINS = range(3)
# Times, which are infinite until they are known. It is at rest from RESTS until RESUMES.
RESTS, RESUMES, CHANGES, STRANDS, NO_CURRENT, NO_WIND = range(3, 9)
WEST, SOUTH, EAST, NORTH = range(9, 13)
DOWN_SLOPE, DOWN_OFFSET, CROSS_SLOPE, CROSS_OFFSET, OTHER_SLOPE, OTHER_OFFSET = range(13, 19)
MEAN_SLOPE = 19  # of its kind, downwind
LATER, LEEWAY_ROWS = 20, 7  # the same rows again, for the object that it becomes
ERROR_SCALE, STEADY_ERROR, LIKENESS, JIBED, RATE_X, RATE_Y = range(27, 33)
CURRENT, WIND, FAST_ERROR, SLOW_ERROR, WIND_ERROR = range(33, 43, 2)  # east, then north
KEPT = 43
# The rows that last for one step.
SPAN, MID_X, MID_Y, NEXT_X, NEXT_Y, CLEARANCE, ALIKE, AIM, LOG_RATIO = range(43, 52)
CURRENT_NOISE, WIND_NOISE, EXPECTED, PARTNER = range(52, 60, 2)
ROWS = 62

# The rows, for each step, of the float that a particle keeps company with.
PARTNER_X, PARTNER_Y, PARTNER_NOISE, PARTNER_ROWS = 0, 1, 2, 4


class Noise(NamedTuple):
    """A velocity error that forgets its past. On each axis it is size × (fast + slow), where

        fast ← memory × fast + gain × ε,    slow ← slow_memory × slow + slow_gain × ε

    at each step, for one standard normal ε. The sum has a variance of one.
    """

    sigma: float  # m/s
    growth: float  # a share of the local speed, added to sigma in quadrature
    windage: float  # and likewise a multiple of the mean downwind slope times the wind
    memory: float
    gain: float
    slow_memory: float
    slow_gain: float
    reach: float  # metres at which two floats' ε have a correlation of 1/e


class Sea(NamedTuple):
    current: Field
    wind: Field
    current_error: Noise
    wind_error: Noise
    coast: Coast
    refloating: float  # the chance that what is stranded floats off in a step
    follows_banks: bool  # the current was worked out from this coast, so it strands nothing


@helper
def copy(source: Floats, target: Floats, n: int) -> None:
    """Arithmetic is done within the tile. With other arrays in a loop, their addresses could decide
    whether it uses vector instructions, and so how it rounds."""
    for i in range(n):
        target[i] = source[i]


@helper
def error_size(noise: Noise, speed_squared: float, leeway_squared: float) -> float:
    """In m/s on each axis. It takes arrays too."""
    grown = f32(noise.growth**2) * speed_squared
    blown = f32(noise.windage**2) * leeway_squared
    grown_over = ONE + grown * f32(MOST_GROWTH**-2)
    blown_over = ONE + leeway_squared * f32(MOST_LEEWAY**-2)
    both = (grown * blown_over + blown * grown_over) / (grown_over * blown_over)
    size: float = np.sqrt(f32(noise.sigma**2) + both)
    return size


@helper
def correlation(east: float, north: float, reach: float) -> float:
    """Between the noise of two floats that are so many metres apart."""
    return decay(np.sqrt(east * east + north * north + f32(NEAREST**2)) * f32(1 / reach))
