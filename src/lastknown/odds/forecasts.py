"""How long or how much in total, given the amount so far."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lastknown.arrays import Floats
from lastknown.errors import InputError, within
from lastknown.odds.chances import Value, read_amount, read_chance, read_level, tails
from lastknown.odds.totals import Distribution, PastCases, PowerLaw, Quantiles, TotalPrior

# The likelihood of the amount so far is 1 / total to this power.
WAYS_SEEN = {"at-random": 1, "survived": 0}
SHARES = 10**9  # steps in which a quantile is inverted


@dataclass(frozen=True)
class Forecast:
    so_far: float
    prior: TotalPrior
    seen: str
    level: float
    quantiles: Quantiles

    def quantile(self, share: Value) -> float:
        return float(self.quantiles(np.array([read_chance(share)]))[0])

    @property
    def median(self) -> float:
        """Of the total."""
        return self.quantile(0.5)

    @cached_property
    def interval(self) -> tuple[float, float]:
        low, high = map(self.quantile, tails(self.level))
        return low, high

    def chance_beyond(self, total: float) -> float:
        """The chance that the total is more than this."""

        def beyond(step: int) -> bool:
            return self.quantile((step + 0.5) / SHARES) > total

        return 1 - bisect_left(range(SHARES), True, key=beyond) / SHARES

    def medians(self, amounts: Floats) -> Floats:
        """What the forecast would be at other amounts so far; NaN beyond the prior's reach."""
        medians = np.full(len(amounts), np.nan)
        for at, amount in enumerate(amounts):
            try:
                medians[at] = self.prior.given(amount, WAYS_SEEN[self.seen])(np.array([0.5]))[0]
            except InputError:
                continue
        return medians


def forecast(so_far: Value, prior: Any, *, seen: str | None = None, level: Value = 0.9) -> Forecast:
    """The total, under a `PowerLaw`, a frozen scipy.stats distribution or past totals.

    `seen` is `"at-random"` if you came upon it at a random moment of its run, which is less likely
    to be this moment the longer the run; or `"survived"` if you know only that it got this far.
    """
    if seen not in WAYS_SEEN:
        raise InputError(
            "say how it was seen: 'at-random' (you came upon it at a random moment of its run) "
            "or 'survived' (you know only that it has lasted this far)"
        )
    with within("the amount so far"):
        if not 1e-100 < (amount := read_amount(so_far)) < 1e100:
            raise InputError("it must be more than zero, and less than 10^100")
    with within("level"):
        held = read_level(level)
    totals = _as_prior(prior)
    return Forecast(amount, totals, seen, held, totals.given(amount, WAYS_SEEN[seen]))


def _as_prior(given: Any) -> TotalPrior:
    if isinstance(given, PowerLaw | PastCases):
        return given
    if isinstance(given, str):
        return Distribution.parse(given)
    if hasattr(given, "iccdf"):
        raise InputError("give a frozen distribution, such as scipy.stats.norm(75, 16)")
    return Distribution(given) if hasattr(given, "isf") else PastCases.read(given)
