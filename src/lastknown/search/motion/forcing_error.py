"""How wrong the current and the wind may be."""

from dataclasses import dataclass

import numpy as np

from lastknown.arrays import Floats
from lastknown.earth.units import HOUR, KNOT, MINUTE, format_duration
from lastknown.search.motion.state import Noise

SLOW_HALF_LIFE = 36 * HOUR
# Two floats' errors have a correlation of 1/e at this many metres. The steady error and the scale
# belong to a wider stretch of sea, and are half shared at the second distance; that is a judgement.
REACH, STEADY_REACH = 15_000.0, 50_000.0
MOST_SIGMAS = 3.0  # of the scale's logarithm and of the steady error; beyond lies no real sea


@dataclass(frozen=True)
class ForcingError:
    """The true flow is (1 + γ) × the forecast + s × size × a standard normal that fades, where

        size² = sigma² + (growth × the flow's speed)² + (windage × the leeway)².

    Each history keeps one γ ~ N(0, steady²) and one s, with ln s ~ N(0, scale_spread²).
    """

    sigma: float
    half_life: float
    growth: float = 0.0
    windage: float = 0.0
    slow_share: float = 0.0  # of the variance, which has `SLOW_HALF_LIFE`
    steady: float = 0.0
    scale_spread: float = 0.0

    def __bool__(self) -> bool:
        return self.sigma + self.growth > 0

    def noise(self, step: float) -> Noise:
        """The sum of two AR(1) processes is an ARMA(2, 1), which needs only one noise a step
        (Granger and Morris 1976). Its MA root θ comes from the first two autocovariances, and the
        two gains from partial fractions."""
        fast, slow = 0.5 ** (step / self.half_life), 0.5 ** (step / SLOW_HALF_LIFE)
        sizes = float(self.sigma), float(self.growth), float(self.windage)
        if not self.slow_share:
            return Noise(*sizes, fast, float(np.sqrt(1 - fast**2)), slow, 0.0, REACH)
        fresh_fast = (1 - self.slow_share) * (1 - fast**2)
        fresh_slow = self.slow_share * (1 - slow**2)
        variance = fresh_fast * (1 + slow**2) + fresh_slow * (1 + fast**2)
        lagged = fresh_fast * slow + fresh_slow * fast
        theta = (variance - np.sqrt(variance**2 - 4 * lagged**2)) / (2 * lagged)
        gain = float(np.sqrt(lagged / theta))
        slow_gain = float(gain * (slow - theta) / (slow - fast))
        return Noise(*sizes, fast, gain - slow_gain, slow, slow_gain, REACH)

    def scales(self, draws: Floats) -> Floats:
        scales: Floats = np.exp(self.scale_spread * draws.clip(-MOST_SIGMAS, MOST_SIGMAS))
        return scales

    def steady_errors(self, draws: Floats) -> Floats:
        errors: Floats = self.steady * draws.clip(-MOST_SIGMAS, MOST_SIGMAS)
        return errors

    def __str__(self) -> str:
        if not self:
            return "none"
        if not self.growth:
            return f"{self.sigma / KNOT:.2g} kt, half-life {format_duration(self.half_life)}"
        return (
            f"{self.sigma / KNOT:.2g} kt and more in a fast current or a strong wind, and its "
            f"speed uncertain by {self.steady:.0%}"
        )


def stationary(noise: Noise) -> Floats:
    """The 2 × 2 matrix that turns two standard normals into a typical fast and slow error."""
    fast = noise.gain / np.sqrt(1 - noise.memory**2)
    slow = noise.slow_gain / np.sqrt(1 - noise.slow_memory**2)
    shared = noise.gain * noise.slow_gain / (1 - noise.memory * noise.slow_memory) / fast
    return np.array([[fast, 0], [shared, np.sqrt(max(slow**2 - shared**2, 0))]])


NO_ERROR = ForcingError(0.0, MINUTE)
# Chosen for real drifters; docs/validation.md tells how.
CURRENT_ERROR = ForcingError(
    0.15 * KNOT,
    2.7 * HOUR,
    growth=0.66,
    windage=2.3,
    slow_share=0.04,
    steady=0.55,
    scale_spread=0.4,
)
# In a river the doubt is mostly in the speed. The eddies are small, and so a float keeps to its own
# bank for some kilometres: at 1 m/s they mix it across at 2.5 m²/s. These are judgements.
RIVER_ERROR = ForcingError(0.05 * KNOT, 2 * MINUTE, growth=0.12, steady=0.3, scale_spread=0.4)
# These are the Coast Guard's, in SAROPS (Kratzke, Stone and Frost 2010).
STATED_CURRENT_HALF_LIFE = 264 * MINUTE
WIND_ERROR = ForcingError(2 * KNOT, 60 * MINUTE)
