"""Priors on a total. Each gives the quantiles of p(total) / total^power, from an amount up."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, Self

import numpy as np

from lastknown.arrays import Floats
from lastknown.belief.weights import quantiles
from lastknown.earth.units import parse_number, tidy
from lastknown.errors import InputError, suggestion
from lastknown.odds.chances import chance_of, unmasked

Quantiles = Callable[[Floats], Floats]

NODES = 3000  # of each of the two kinds in an integral
MOST_VALUES = 10**7  # of a discrete distribution


class TotalPrior(Protocol):
    def given(self, so_far: float, power: int) -> Quantiles: ...


@dataclass(frozen=True)
class PowerLaw:
    """p(total) ∝ total^−exponent. An exponent of 1 says that the scale is unknown."""

    exponent: float = 1.0

    def __str__(self) -> str:
        return f"a power law with exponent {self.exponent:g}"

    def given(self, so_far: float, power: int) -> Quantiles:
        if not 0.05 <= (tail := self.exponent + power - 1) < np.inf:
            raise InputError(
                f"under {self} the total has no useful bound; seen this way, the exponent must "
                f"be at least {1.05 - power:g}"
            )
        return lambda shares: so_far * np.maximum(1 - shares, 1e-10) ** (-1 / tail)


@dataclass(frozen=True)
class PastCases:
    totals: Floats
    source: str = ""

    @classmethod
    def read(cls, given: Any) -> Self:
        """Missing and masked values are left out."""
        try:
            totals = np.asarray(unmasked(given), float)
        except (TypeError, ValueError):
            totals = np.array(np.nan)
        if totals.ndim != 1:
            raise InputError("the prior is a PowerLaw, a distribution or one column of past totals")
        totals = totals[~np.isnan(totals)]
        if not totals.size or not ((totals >= 0) & (totals < np.inf)).all():
            raise InputError("past totals must be finite numbers from zero up, and at least one")
        return cls(np.sort(totals))

    def __str__(self) -> str:
        return f"{len(self.totals):,} past cases" + f" ({self.source})" * bool(self.source)

    def reaching(self, so_far: float) -> Floats:
        return self.totals[np.searchsorted(self.totals, so_far) :]

    def given(self, so_far: float, power: int) -> Quantiles:
        if not (totals := self.reaching(so_far)).size:
            raise InputError(
                f"no past case reached {so_far:g} (the largest is {self.totals[-1]:g}), so they "
                "say nothing of this one; use a distribution or a power law"
            )
        return partial(quantiles, totals, (so_far / totals) ** power)


@dataclass(frozen=True)
class Distribution:
    """A frozen distribution of scipy.stats."""

    frozen: Any

    @classmethod
    def parse(cls, text: str) -> Self:
        """Such as `norm(75, 16)` or `gamma(2, scale=30)`."""
        from scipy import stats

        if not (found := re.fullmatch(r"(\w+)\s*\((.*)\)", tidy(text))):
            raise InputError(f"'{text}' is not a distribution; write one like norm(75, 16)")
        kinds = stats.rv_continuous | stats.rv_discrete
        if not isinstance(family := getattr(stats, found[1].lower(), None), kinds):
            names = [
                name for name, member in inspect.getmembers(stats) if isinstance(member, kinds)
            ]
            raise InputError(f"scipy.stats has no '{found[1]}'. {suggestion(found[1], names)}")
        parts = [part.rpartition("=") for part in found[2].split(",") if part.strip()]
        plain = [parse_number(value) for name, _, value in parts if not name]
        named = {name.strip(): parse_number(value) for name, _, value in parts if name}
        takes = ", ".join(filter(None, [family.shapes, "loc=", "scale=" * hasattr(family, "pdf")]))
        # SciPy's expon(30) is shifted by 30, and uniform(5, 10) ends at 15. Few would expect it.
        if family.name != "norm" and len(plain) > family.numargs:
            raise InputError(f"name the values for loc and scale: {family.name}({takes})")
        try:
            return cls(family(*plain, **named))
        except TypeError:
            raise InputError(f"'{text}' does not fit {family.name}({takes})") from None

    def __str__(self) -> str:
        name = getattr(getattr(self.frozen, "dist", None), "name", "a distribution")
        low, median, high = self.frozen.isf([0.95, 0.5, 0.05])
        return f"{name}, with median {median:.4g} and 90% from {low:.4g} to {high:.4g}"

    @np.errstate(all="ignore")
    def given(self, so_far: float, power: int) -> Quantiles:
        if np.ndim(median := self.frozen.isf(0.5)) or not np.isfinite(median):
            raise InputError("the distribution's parameters are not valid")
        discrete = hasattr(self.frozen, "pmf")
        start = np.ceil(so_far) - 1 if discrete else so_far
        if not (beyond := float(self.frozen.sf(start))) > 1e-280:
            raise InputError(f"the prior ({self}) gives no chance to a total beyond {so_far:g}")
        return (self._summed if discrete else self._integrated)(start, beyond, power)

    def _summed(self, start: float, beyond: float, power: int) -> Quantiles:
        start, span = max(start, self.frozen.support()[0] - 1), 64
        while self.frozen.sf(start + span) > 1e-9 * beyond:
            if (span := 2 * span) > MOST_VALUES:
                raise InputError("the distribution has too many values; use a continuous one")
        totals = start + np.arange(1.0, span + 1)
        return partial(quantiles, totals, self.frozen.pmf(totals) / totals**power)

    def _integrated(self, start: float, beyond: float, power: int) -> Quantiles:
        """Over cells narrow both in probability and in ratio, so that any scale or tail is met."""
        by_chance = self.frozen.isf(beyond * chance_of(np.linspace(-21, 21, NODES)))
        by_chance = by_chance[np.isfinite(by_chance) & (by_chance > start)]
        if not by_chance.size or self.frozen.sf(by_chance.max()) > 1e-4 * beyond:
            raise InputError(f"{start:g} is too far out in the tail of the prior ({self})")
        edges = np.union1d(by_chance, np.geomspace(start, by_chance.max(), NODES))
        below, above = self.frozen.cdf(edges), self.frozen.sf(edges)
        mass = np.where(below[1:] < 0.5, np.diff(below), -np.diff(above)).clip(0) / beyond
        weights = np.cumsum([0, *(mass * (2 * start / (edges[1:] + edges[:-1])) ** power)])
        return lambda shares: np.interp(shares * weights[-1], weights, edges)
