"""The chance of being alive, for plans that aim at a find in time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lastknown.arrays import Floats
from lastknown.earth.units import HOUR
from lastknown.search.histories import Histories

Curve = Callable[[Floats], Floats]  # from seconds to the chance of being alive

RECOVERY = 1e-3  # the worth of a find when all hope is gone, so that units still search
LONGEST = 120.0  # hours; in warm water the formulas run away, and thirst takes over
SUIT = 2.0, 10.0  # times as long, in the gloomiest model and in the most hopeful
# The models' own spread is not published. This shape leaves 14% alive at twice the median.
IMMERSION_SHAPE = 1.5


def weibull(median: float, shape: float) -> Curve:
    return lambda elapsed: 0.5 ** ((np.maximum(elapsed, 0) / median) ** shape)


def immersion_times(celsius: float, has_flotation: bool, has_suit: bool) -> list[float]:
    """Seconds, by each published model, shortest first. docs/planning.md names their sources."""
    golden = float(np.exp(np.interp(celsius, [-5, 5, 10, 15, 35], np.log([0.25, 1, 2, 6, 486]))))
    hayward = (15 + 7.2 / max(0.0785 - 0.0034 * celsius, 1e-6)) / 60
    xu = 0.0547 * max(celsius, 0) ** 2 + 0.5048 * max(celsius, 0) + 1.3604
    unaided = 2.28 * float(np.exp(0.0916 * celsius))
    # The survey gives only "over 24 h" with a buoyancy aid. With none, many drown within minutes.
    others = [max(24.0, unaided)] if has_flotation else [0.25, unaided]
    hours = np.sort([golden, hayward, xu, *others])
    hours *= np.geomspace(*SUIT, len(hours)) if has_suit else 1
    return [float(each) * HOUR for each in np.minimum(hours, LONGEST)]


@dataclass(frozen=True)
class Survival:
    """For each of the case's objects its rival curves, gloomiest first. They count equally, and
    with none it lives on."""

    curves: Sequence[Sequence[Curve]]
    is_shared: bool = False  # one curve runs from the start, whatever the object becomes
    readings: Sequence[str] = ()

    @property
    def bounds(self) -> "tuple[Survival, Survival] | None":
        """By the gloomiest models and by the most hopeful, if there is a choice."""
        if all(len(rivals) < 2 for rivals in self.curves):
            return None
        gloomy = replace(self, curves=[rivals[:1] for rivals in self.curves])
        return gloomy, replace(self, curves=[rivals[-1:] for rivals in self.curves])

    def alive(self, histories: Histories, elapsed: Floats) -> Floats:
        """(time, history), at seconds from the epoch. Each spell as an object has its own clock."""
        elapsed = np.reshape(elapsed, (-1, 1))
        if self.is_shared:
            return self.curves[0][0](elapsed - histories.begins)
        alive = np.ones((len(elapsed), len(histories)))
        for objects, since, until in histories.phases():
            spell = np.minimum(elapsed, until) - np.maximum(since, histories.begins)
            for thing, rivals in enumerate(self.curves):
                if rivals and (own := objects == thing).any():
                    spent = np.maximum(spell[:, own], 0)
                    alive[:, own] *= np.mean([curve(spent) for curve in rivals], axis=0)
        return alive
