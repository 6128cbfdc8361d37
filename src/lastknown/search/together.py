"""Several things that are all lost, such as a raft and the people who did not reach it.

Each has a posterior of its own. They share the scenario, so with M[j](s) the chance that every
search missed thing j in scenario s, thing i's histories are also weighed by Π[j ≠ i] M[j](s). They
are then laid side by side, each thing with its share of the lives. So a POS of the whole is the
expected share of the people that is found, and a plan that maximises it saves most.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lastknown.arrays import Floats
from lastknown.belief.weights import log_of
from lastknown.search.evidence.evidence import Reach
from lastknown.search.histories import Histories
from lastknown.search.posterior import Posterior
from lastknown.search.problem import Problem

# What only a thing's own problem can make sense of, and what differs in size between things.
PRIVATE = (
    "draws",
    "lineage",
    "aimed",
    "is_found",
    "find_misses",
    "find_fits",
    "find_pulls",
    "find_unforced",
)


@dataclass(frozen=True, kw_only=True)
class Together(Posterior):
    each: Sequence[Posterior]  # by the problem's things

    @classmethod
    def of(cls, problem: Problem, apart: list[Posterior]) -> "Together":
        missed = np.array([_log_missed_by_scenario(each) for each in apart])
        each = [
            replace(own, log_others=np.delete(missed, k, 0).sum(axis=0)[own.histories.scenario])
            for k, own in enumerate(apart)
        ]

        def joined(name: str) -> np.ndarray:
            return np.concatenate([getattr(own, name) for own in each], axis=-1)

        public = [
            replace(own.histories, **{name: getattr(own.histories, name)[:0] for name in PRIVATE})
            for own in each
        ]
        histories = Histories.join(public)
        names = "misses", "trial_misses", "lat", "lon", "stranded", "unforced"
        return cls(
            problem,
            histories,
            log_fits=np.empty((0, len(histories))),
            times=each[0].times,
            until=max(own.until for own in each),
            each=each,
            **{name: joined(name) for name in names},
        )

    def _side_by_side(self, weights: list[Floats]) -> Floats:
        pairs = zip(self.problem.shares, weights, strict=True)
        return log_of(np.concatenate([share * own for share, own in pairs]))

    @cached_property
    def log_clued(self) -> Floats:
        return self._side_by_side([own.weights_before_searches for own in self.each])

    @cached_property
    def log_weights(self) -> Floats:
        return self._side_by_side([own.weights for own in self.each])

    @cached_property
    def located(self) -> float:
        return float(np.dot(self.problem.shares, [own.located for own in self.each]))

    @cached_property
    def located_before_searches(self) -> float:
        return float(np.dot(self.problem.shares, [e.located_before_searches for e in self.each]))

    @cached_property
    def _judges(self) -> list[tuple[Posterior, int]]:
        """For each clue, the posterior that knows most of it, and its place among that one's."""
        judges: dict[int, tuple[Posterior, int]] = {}
        for own, thing in zip(self.each, self.problem.things, strict=True):
            for k, (logged, clue) in enumerate(zip(thing.logged, thing.clues, strict=True)):
                if clue is logged or id(logged) not in judges:
                    judges[id(logged)] = own, k
        return [judges[id(clue)] for clue in self.problem.clues]

    @cached_property
    def reaches(self) -> Sequence[Reach]:
        return [own.reaches[k] for own, k in self._judges]

    @cached_property
    def genuine(self) -> list[float]:
        return [own.genuine[k] for own, k in self._judges]

    @cached_property
    def genuine_before_searches(self) -> list[float]:
        return [own.genuine_before_searches[k] for own, k in self._judges]

    def audit(self, until: float | None = None) -> list[str]:
        notes = (note for own in self.each for note in own.audit(until or self.until))
        return list(dict.fromkeys(notes))


def _log_missed_by_scenario(posterior: Posterior) -> Floats:
    before, scenario = posterior.weights_before_searches, posterior.histories.scenario
    count = len(posterior.problem.scenarios)
    missed = np.bincount(scenario, before * posterior.misses.prod(axis=0), count)
    return log_of(missed / (np.bincount(scenario, before, count) + 1e-300))
