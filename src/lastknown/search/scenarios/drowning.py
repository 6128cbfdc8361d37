"""A drowned person sinks, lies on the bottom, and may rise days later.

The figures are recovery divers' rules of thumb and a few case reports, with no study behind them,
so the spread is wide. docs/inshore.md gives their sources.
"""

import numpy as np

from lastknown.arrays import Floats
from lastknown.belief.random import normals, particle_keys
from lastknown.earth.units import DAY
from lastknown.search.scenarios.scenario import Change
from lastknown.search.scenarios.uncertain import Uncertain

SINKING_SPEED = 0.5  # m/s
# °C, to the median days on the bottom. The coldest is one carcass that lay under ice until spring.
DAYS_DOWN = {3.3: 94.0, 4.4: 16.7, 10.0: 11.8, 15.6: 8.4, 21.1: 4.6, 26.7: 1.4}
SPREAD = 0.5  # of ln(days): nine in ten rise within 0.44 to 2.3 times the median. A judgement.
# Metres of water, to the chance of ever rising. Pressure keeps the gas that lifts a body small.
RISES = {10.0: 0.9, 30.0: 0.15, 60.0: 0.02}
SAMPLE = 20_000


def sinking(bottom: int, chance: float, after: Uncertain, depth: Uncertain) -> Change:
    """It drifts on while it goes down."""
    draws = _draws()
    seconds = np.maximum(after.values(draws[0]), 0) + depth.positive(draws[1]) / SINKING_SPEED
    return Change.of_sample(bottom, chance, seconds, np.ones(SAMPLE))


def rising(temperature: Uncertain, depth: Uncertain) -> Change:
    draws = _draws()
    log_days = np.interp(temperature.values(draws[0]), [*DAYS_DOWN], np.log([*DAYS_DOWN.values()]))
    chances = np.interp(depth.positive(draws[1]), [*RISES], [*RISES.values()])
    seconds = DAY * np.exp(log_days + SPREAD * draws[2])
    return Change.of_sample(None, float(chances.mean()), seconds, chances)


def _draws() -> Floats:
    return normals(particle_keys(0, 0, SAMPLE), 0, 3)
