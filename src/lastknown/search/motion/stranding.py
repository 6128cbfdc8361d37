"""What becomes of a particle's step when it meets the shore.

Water does not flow through a bank. So the current's error is mirrored there, and so is the
particle's memory of it, which keeps an even spread of particles even (Thomson and Montgomery 1994).
A forecast that flows onshore by no more than its own error is taken to be wrong by that much, and
is turned along the shore.

Only the wind and what is left of the forecast can strand anything. If they bring a particle in at
w, and it comes in at v in all, it strands with the chance 2w ÷ v. Then the shore takes w × the
density beside it in each second, whatever the size of the error or of the step. But a current along
the shore sweeps off what is pressed on only lightly.
"""

from typing import NamedTuple

import numpy as np

from lastknown.arrays import Floats
from lastknown.belief.random import random_bits, uniform
from lastknown.earth.coast import Coast, landfall
from lastknown.earth.geodesy import degrees_per_metre
from lastknown.jit import borrowing_kernel, helper
from lastknown.search.histories import Frame
from lastknown.search.motion.state import (
    BEGINS,
    FAST_ERROR,
    NEXT_X,
    NEXT_Y,
    RATE_X,
    RATE_Y,
    SLOW_ERROR,
    SPAN,
    STRANDS,
    X,
    Y,
)
from lastknown.vector_math import f32

DOUBTED_ERRORS = 2.0  # standard deviations of the current's error
# To stay, a thing must be pressed on at some share of the current's speed. Each history has its own
# share, from nothing up to this. It is a judgement.
MOST_SWEEP = 0.3
MOST_BOUNCES = 24  # in one step; a particle that is wedged in a corner then waits for the next
CALM = 1e-5  # m/s; a push this small is only rounding
GAP = 0.01  # metres short of the shore at which it turns, so that it is never on the line
# Where it comes to rest, single precision must not round it onto the land: so many metres off, and
# more for each degree from the frame's origin.
STAND_OFF, STAND_OFF_A_DEGREE = 0.2, 0.03


class Push(NamedTuple):
    """The parts of a particle's velocity that are not the current's error, in m/s."""

    leeway: complex
    current: complex
    doubt: float  # an onshore current of up to this much strands nothing
    sweep: float  # nor does a push of less than this share of the current along the shore


@borrowing_kernel
def meet_shore(
    state: Floats, i: int, coast: Coast, frame: Frame, push: Push, luck: int, now: float
) -> None:
    """Mend the step of particle i. Places are x + iy, in the frame's degrees."""
    start = complex(state[X, i], state[Y, i])
    per_east, per_north = degrees_per_metre(f32(min(abs(frame.lat + start.imag), 89.9)))
    velocity = complex(state[RATE_X, i] / per_east, state[RATE_Y, i] / per_north)
    place, end, left = start, complex(state[NEXT_X, i], state[NEXT_Y, i]), float(state[SPAN, i])
    current, stand_off = push.current, STAND_OFF + STAND_OFF_A_DEGREE * abs(start)
    for bounce in range(MOST_BOUNCES):
        share, shore = _landfall(coast, frame, place, end)
        if share > 1:
            break
        landward = 1j * complex(shore.real / per_east, shore.imag / per_north)
        landward *= 1 / abs(landward)
        turning = place + max(share - GAP / (abs(velocity) * left + 1e-9), 0.0) * (end - place)
        left *= 1 - share
        turned = min(max(_along(current, landward), 0.0), push.doubt) * landward
        current, velocity = current - turned, velocity - turned
        inward, driven = _along(velocity, landward), _along(push.leeway + current, landward)
        is_held = inward > 0 and driven > CALM + push.sweep * abs(_along(current, 1j * landward))
        strands = is_held and uniform(random_bits(luck, bounce)) * inward < 2 * driven
        if strands or bounce == MOST_BOUNCES - 1:
            off = -stand_off * landward
            end = _rounded(turning + complex(off.real * per_east, off.imag * per_north))
            end = end if _landfall(coast, frame, turning, end)[0] > 1 else start
            if strands:
                state[STRANDS, i] = max(now, state[BEGINS, i]) + state[SPAN, i] - left
            velocity = 0j
            break
        outward = max(inward - 2 * driven if inward > 0 else -inward, stand_off / max(left, 1.0))
        velocity -= (inward + outward) * landward
        _mirror_error(state, i, landward)
        place = turning
        end = _rounded(place + left * complex(velocity.real * per_east, velocity.imag * per_north))
    state[NEXT_X, i], state[NEXT_Y, i] = end.real, end.imag
    state[RATE_X, i], state[RATE_Y, i] = velocity.real * per_east, velocity.imag * per_north


@helper
def _landfall(coast: Coast, frame: Frame, start: complex, end: complex) -> tuple[float, complex]:
    origin = complex(frame.lon, frame.lat)
    return landfall(coast, origin + start, origin + end)


@helper
def _along(vector: complex, unit: complex) -> float:
    return vector.real * unit.real + vector.imag * unit.imag


@helper
def _rounded(place: complex) -> complex:
    """As the particle will keep it, since that is the place that must be clear of the land."""
    return complex(np.float32(place.real), np.float32(place.imag))


@helper
def _mirror_error(state: Floats, i: int, landward: complex) -> None:
    fast = _along(complex(state[FAST_ERROR, i], state[FAST_ERROR + 1, i]), landward)
    slow = _along(complex(state[SLOW_ERROR, i], state[SLOW_ERROR + 1, i]), landward)
    if fast + slow > 0:
        for row, inward in ((FAST_ERROR, fast), (SLOW_ERROR, slow)):
            state[row, i] -= 2 * inward * landward.real
            state[row + 1, i] -= 2 * inward * landward.imag
