"""Offer each unit in narrow water a chain of bent ladders, found by simulated annealing.

As for the patterns, there are many rough candidates, and fewer and better ones each round. All are
judged leg by leg, since a stream shears what they cover.
"""

from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np

from lastknown.arrays import Floats
from lastknown.belief.weights import resample
from lastknown.jit import in_threads
from lastknown.search.planning.belief import UnitView, z_order
from lastknown.search.planning.drafts import Draft, TrackProblem
from lastknown.search.planning.inshore.changes import (
    BARRIER,
    CROSSINGS,
    Chain,
    Changes,
)
from lastknown.search.planning.inshore.judge import Judge
from lastknown.search.planning.inshore.waterway import Along, Chart
from lastknown.search.planning.limits import Limits
from lastknown.search.planning.sorties import Sortie

# The ladders that each `pattern` allows.
NAMES: dict[str | None, frozenset[str]] = {
    None: frozenset([*Along, BARRIER, CROSSINGS]),
    "parallel": frozenset(Along),
    "creeping-line": frozenset([CROSSINGS]),
    "barrier": frozenset([BARRIER]),
    "drift-line": frozenset([Along.DRIFT]),
    "shoreline": frozenset([Along.SHORE]),
}
NAMES["free"] = NAMES[None]
MARGIN = 1.02  # by which it must beat the usual patterns, which every crew knows


class Round(NamedTuple):
    candidates: int
    particles: int
    trials: int
    step: float  # the largest nudge, as a share of a ladder's size
    temperature: float  # at first, as a share of the value


ROUNDS = [
    Round(candidates=12, particles=1024, trials=700, step=1.0, temperature=0.003),
    Round(candidates=4, particles=2048, trials=1800, step=0.7, temperature=0.001),
    Round(candidates=2, particles=8192, trials=1200, step=0.5, temperature=0.0003),
]
QUICK_ROUNDS = [Round(candidates=4, particles=1024, trials=500, step=0.7, temperature=0.001)]
AGAIN = [Round(candidates=2, particles=2048, trials=700, step=0.7, temperature=0.0005)]
FIRST_GUESSES = 25  # of which each candidate begins as the best
JUDGES = 16_384  # particles


@dataclass(frozen=True)
class InshorePlanner:
    problem: TrackProblem
    charts: dict[int, Chart]  # by flight
    is_quick: bool

    def improved(self, draft: Draft) -> Draft:
        """Several units share the water out, and then each improves on its part."""
        belief, ours = self.problem.belief, draft
        for flight in self.charts:
            ours = ours.having(flight, Sortie(), np.ones_like(draft.misses[flight]))
        for flight in self.charts:
            rounds, among = QUICK_ROUNDS if self.is_quick else ROUNDS, self._own_part(flight)
            ours = self._annealed(ours, flight, rounds, self.problem.limits[flight], among)
        for flight in self.charts if len(self.charts) > 1 else ():
            ours = self._annealed(ours, flight, AGAIN, self.problem.limits[flight])
        return ours if belief.value(ours.misses) > MARGIN * belief.value(draft.misses) else draft

    def drew(self, sortie: Sortie) -> bool:
        return bool(sortie.ladders)

    def extended(self, draft: Draft, flight: int, seconds: float) -> Sortie:
        limits = self.problem.limits[flight]
        longer = limits._replace(time=limits.time + seconds)
        return self._annealed(draft, flight, AGAIN, longer).sorties[flight]

    def _own_part(self, flight: int) -> Floats:
        """1 for the particles in its reach of the water, among the units that must keep apart."""
        belief = self.problem.belief
        unit, view = belief.units[flight], belief.views[flight]
        crowd = [k for k in self.charts if k == flight or unit.must_avoid(belief.units[k])]
        weights = belief.weights * view.findable.any(axis=0) + 1e-30
        offsets = view.points() - np.average(view.points(), weights=weights)
        order = np.argsort((offsets / np.exp(0.5j * np.angle(weights @ offsets**2))).real)
        shares = np.empty(len(order))
        shares[order] = np.cumsum(weights[order], dtype=float) / weights.sum(dtype=float)
        is_own: Floats = (
            np.minimum(shares * len(crowd), len(crowd) - 1) // 1 == crowd.index(flight)
        ) * 1.0
        return is_own

    def _annealed(
        self,
        draft: Draft,
        flight: int,
        rounds: list[Round],
        limits: Limits,
        among: Floats | float = 1.0,
    ) -> Draft:
        """With the flight's ladders improved or, if it has none, made afresh."""
        problem = self.problem
        gains = problem.belief.gains(flight, draft.misses) * np.float32(among)
        view, others = problem.belief.views[flight], problem.to_avoid(flight, draft.sorties)
        if not (gains * view.findable).any():
            return draft
        unit, chart = problem.belief.units[flight], self.charts[flight]

        def judge(particles: int, rng: Random) -> Judge:
            return Judge(chart, limits, others, *_thinned(view, gains, particles, rng))

        def anneal(job: tuple[Chain, Round, str]) -> Chain:
            chain, round_, stream = job
            own = judge(round_.particles, rng := Random(f"{problem.seed} {flight} {stream}"))
            rules = limits.most_blocks, unit.least_spacing_inshore, NAMES[unit.pattern]
            changes = Changes(chart, own.view, limits.speed * limits.time, *rules, rng)
            return _anneal(chain or _first_guess(changes, own), changes, own, round_)

        final, before = judge(JUDGES, Random(0)), list(draft.sorties[flight].ladders)
        chains = [before] * rounds[0].candidates
        for number, round_ in enumerate(rounds):
            jobs = [(c, round_, f"{number} {k}") for k, c in enumerate(chains[: round_.candidates])]
            chains = sorted(
                [*in_threads("Planning", anneal, jobs), before], key=final.value, reverse=True
            )
        if not (sortie := final.sortie(chains[0])):
            return draft
        return draft.having(flight, sortie, problem.misses(flight, sortie))


def _thinned(view: UnitView, gains: Floats, count: int, rng: Random) -> tuple[UnitView, Floats]:
    """Particles that are all worth as much, with their gains scaled to stand for the rest."""
    worth = (gains * view.findable).max(axis=0).astype(float)
    order = np.argsort(z_order(view.points())[0])
    chosen = order[resample(worth[order] / worth.sum(), count, rng.random())]
    scaled = gains[:, chosen] * (worth.sum() / count / worth[chosen])
    return view.subset(chosen), np.ascontiguousarray(scaled, np.float32)


def _first_guess(changes: Changes, judge: Judge) -> Chain:
    """Ladders that fill the time between them, each the best of a few."""
    chain, count = Chain(), changes.rng.randint(1, changes.most)
    for k in range(count):
        ladders = (changes.fresh((k + 0.5) / count, changes.track / count) for _ in range(999))
        allowed = zip(range(FIRST_GUESSES), filter(changes.allows, ladders), strict=False)
        chain = max(([*chain, ladder] for _, ladder in allowed), key=judge.value, default=chain)
    return chain


def _anneal(chain: Chain, changes: Changes, judge: Judge, round_: Round) -> Chain:
    """A change is kept if it loses less than −T ln u, for a uniform u. T falls evenly to zero."""
    value = judge.value(chain)
    for turn in range(round_.trials if chain else 0):
        if trial := changes.changed(chain, round_.step):
            temperature = round_.temperature * max(value, 0) * (1 - turn / round_.trials)
            if (worth := judge.value(trial)) >= value - temperature * changes.rng.expovariate(1):
                chain, value = trial, worth
    return chain
