"""Learning a concept from examples by the size principle (Tenenbaum, 1999)."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from lastknown.arrays import Floats
from lastknown.belief.weights import log_of, normalise
from lastknown.errors import InputError, suggestion
from lastknown.odds.chances import Value, relative
from lastknown.odds.evidence import in_order


@dataclass(frozen=True)
class Generalisation:
    examples: list[Hashable]
    concepts: dict[str, Collection[Hashable]]  # the members of each, in order
    log_prior: Floats
    log_likelihoods: Floats

    @cached_property
    def posterior(self) -> dict[str, float]:
        """Of each concept, from the likeliest."""
        chances = normalise(self.log_prior + self.log_likelihoods).tolist()
        return dict(sorted(zip(self.concepts, chances, strict=True), key=lambda pair: -pair[1]))

    @cached_property
    def predictions(self) -> dict[Hashable, float]:
        """The chance that each item belongs: the belief in all the concepts that hold it."""
        items: list[Any] = list(dict.fromkeys(chain.from_iterable(self.concepts.values())))
        with suppress(TypeError):  # items of mixed kinds stay in the order given
            items = sorted(items)
        chances = dict.fromkeys(items, 0.0)
        for name, belief in self.posterior.items():
            for item in self.concepts[name] if belief else ():
                chances[item] += belief
        return {item: min(chance, 1.0) for item, chance in chances.items()}

    def likelihood_ratio(self, concept: str, rival: str) -> float:
        """How many times better one concept explains the examples than another."""
        fits = dict(zip(self.concepts, self.log_likelihoods, strict=True))
        for name in {concept, rival} - fits.keys():
            raise InputError(f"'{name}' is not a concept. {suggestion(name, fits)}")
        if fits[concept] == fits[rival] == -np.inf:
            raise InputError(f"neither '{concept}' nor '{rival}' holds all the examples")
        with np.errstate(over="ignore"):
            return float(np.exp(fits[concept] - fits[rival]))


def generalise(
    examples: Iterable[Hashable],
    concepts: Mapping[str, Iterable[Hashable]],
    weights: Mapping[str, Value] | None = None,
) -> Generalisation:
    """Which concept the examples come from, and what else belongs to it.

    Each example is drawn at random from the concept, so n of them have the likelihood
    (1 / size)^n. `weights` are relative priors; without them all concepts start equal.
    """
    members: dict[str, Collection[Hashable]] = {
        name: items if isinstance(items, range) else dict.fromkeys(items)  # a range needs no copy
        for name, items in concepts.items()
    }
    if not members or not all(members.values()):
        raise InputError("give at least one concept, and at least one member of each")
    if isinstance(examples, np.ma.MaskedArray):
        examples = examples.compressed()
    seen: list[Hashable] = [examples] if isinstance(examples, str) else list(examples)
    names, distinct = list(members), dict.fromkeys(seen).keys()
    log_prior = np.full(len(names), -np.log(len(names)))
    if weights is not None:
        shares = relative(dict(zip(names, in_order(weights, names), strict=True)))
        log_prior = log_of(np.array(list(shares.values())))
    # A range finds a plain integer at once, but searches for one of NumPy's.
    plain = [int(item) if isinstance(item, np.integer) else item for item in distinct]
    holds = np.array([all(map(held.__contains__, plain)) for held in members.values()])
    if not (holds & np.isfinite(log_prior)).any():
        listed = ", ".join(map(repr, list(distinct)[:12]))
        raise InputError(f"no concept that the prior allows holds all of {listed}; add a wider one")
    sizes = np.array([len(held) for held in members.values()])
    fits = np.where(holds, -len(seen) * np.log(sizes), -np.inf)
    return Generalisation(seen, members, log_prior, fits)
