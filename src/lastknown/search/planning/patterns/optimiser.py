"""The joint search for all units' patterns: many rough candidates, fewer and better each round.

This is successive halving over block coordinate ascent: in a sweep, each unit in turn anneals its
own chain of patterns against what the others leave (`PlanningBelief.gains`).
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from lastknown.arrays import Floats
from lastknown.jit import in_threads
from lastknown.search.planning.belief import PlanningBelief, UnitView
from lastknown.search.planning.drafts import Draft, TrackProblem
from lastknown.search.planning.limits import MOST_BLOCKS, Limits, Route
from lastknown.search.planning.patterns import blocks as p
from lastknown.search.planning.patterns.annealing import UNIFORMS, anneal, price_of
from lastknown.search.planning.patterns.rounds import EXTENSION, STRICT, Round
from lastknown.search.planning.patterns.seeding import first_guess, followable
from lastknown.search.planning.sorties import Sortie

USUAL_WAYPOINTS = 40  # a longer route costs more to trace, so it gets fewer trials
EXTENSION_STREAM = 9  # of random numbers; the rounds use the lower ones


class _Candidate(NamedTuple):
    score: float
    problem: TrackProblem  # whose limits say which patterns it may use
    sorties: list[Sortie]


@dataclass(frozen=True)
class PatternPlanner:
    problem: TrackProblem
    effort: Floats  # (flights, particles): the ideal's, from which the first guesses are made
    rounds: list[Round]
    _thinned: dict[int, PlanningBelief] = field(default_factory=dict)

    def improved(self, draft: Draft) -> Draft:
        """It plans afresh, so it comes first."""
        candidates = self._first_guesses()
        for number, round_ in enumerate(self.rounds):
            judge = self._belief(round_.judged_on)
            self._belief(round_.particles)  # made once, before the threads ask for it
            kept = candidates[: round_.candidates]
            jobs = [(each, round_, (number, k), judge) for k, each in enumerate(kept)]
            annealed = in_threads("Planning", lambda job: self._judged(*job), jobs)
            # A polish can fit the noise of its few particles, so what it began with still runs.
            rivals = annealed + candidates if round_.annealing.exact else annealed
            candidates = sorted(rivals, key=lambda each: -each.score)
        return self.problem.draft(candidates[0].sorties)

    def drew(self, sortie: Sortie) -> bool:
        return len(sortie.blocks) > 0

    def extended(self, draft: Draft, flight: int, seconds: float) -> Sortie:
        limits, sorties = list(self.problem.limits), draft.sorties
        limits[flight] = limits[flight]._replace(time=limits[flight].time + seconds)
        if (sorties[flight].blocks[:, p.SHAPE] == p.LADDER).all():
            limits[flight] = _ladders_only(limits[flight])
        longer = replace(self.problem, limits=limits)
        for round_ in EXTENSION:
            _, sorties = self._swept(longer, sorties, round_, (EXTENSION_STREAM, flight), [flight])
        return sorties[flight]

    def _belief(self, particles: int | None) -> PlanningBelief:
        if particles is None:
            return self.problem.belief
        if particles not in self._thinned:
            self._thinned[particles] = self.problem.belief.thinned(particles)
        return self._thinned[particles]

    def _first_guesses(self) -> list[_Candidate]:
        """Half may use only ladders, since the sketch flatters squares where a cloud spreads."""
        rng = np.random.default_rng(self.problem.seed)
        ladders = replace(self.problem, limits=list(map(_ladders_only, self.problem.limits)))
        candidates = []
        for problem in [self.problem, ladders] * (self.rounds[0].candidates // 2):
            chains = first_guess(problem.belief, problem.limits, self.effort, rng)
            candidates.append(_Candidate(-np.inf, problem, [Sortie(blocks) for blocks in chains]))
        return candidates

    def _judged(
        self, candidate: _Candidate, round_: Round, stream: tuple[int, int], judge: PlanningBelief
    ) -> _Candidate:
        everyone = list(range(len(candidate.sorties)))
        penalty, sorties = self._swept(
            candidate.problem, candidate.sorties, round_, stream, everyone
        )
        value = judge.value(self.problem.draft(sorties, judge).misses)
        prices = [price_of(blocks, len(blocks), route) for blocks, route, *_ in sorties if route]
        score = value / (1 + sum(prices) / len(sorties)) - penalty
        return _Candidate(float(score), candidate.problem, sorties)

    def _swept(
        self,
        problem: TrackProblem,
        sorties: list[Sortie],
        round_: Round,
        stream: tuple[int, int],
        flights: list[int],
    ) -> tuple[float, list[Sortie]]:
        """Each of `flights` in turn does its best given the others. Also gives the penalty for the
        breaches that are left."""
        belief = self._belief(round_.particles)
        rng = np.random.default_rng([problem.seed, *stream])
        sorties, misses = list(sorties), belief.nothing_searched()
        penalties = np.zeros(len(sorties))
        route = Route.empty()
        measuring = [(flight, 0) for flight in range(len(sorties))]
        improving = [(flight, round_.trials) for flight in flights * round_.sweeps]
        for flight, trials in measuring + improving:
            sortie, view, limits = sorties[flight], belief.views[flight], problem.limits[flight]
            if not (count := len(sortie.blocks)):
                misses[flight] = problem.misses(flight, sortie, belief)
                continue
            blocks = np.zeros((MOST_BLOCKS, p.COLUMNS))
            blocks[:count] = sortie.blocks
            if trials and round_.annealing.strictness < STRICT:
                _follow_drift(blocks[:count], view, limits)
            if round_.annealing.exact and sortie.route:
                trials = min(trials, trials * USUAL_WAYPOINTS // len(sortie.route.points))
            gains = belief.gains(flight, misses) if trials else view.worth
            found = belief.pos_alone(flight, misses[flight])
            strictness = round_.annealing.strictness * _value_per_metre(found, view, limits)
            annealing = round_.annealing._replace(strictness=strictness)
            rules = problem.rules(flight, sorties)
            uniforms = rng.random((trials, UNIFORMS))
            count, waypoints, breach = anneal(
                blocks, count, *rules, view, gains, annealing, uniforms, route, misses[flight]
            )
            sorties[flight] = Sortie(blocks[:count], route.trimmed(waypoints))
            penalties[flight] = strictness * breach
        return float(penalties.sum()), sorties


def _ladders_only(limits: Limits) -> Limits:
    return limits._replace(pattern=limits.pattern or p.ANY_LADDER)


def _value_per_metre(found: float, view: UnitView, limits: Limits) -> float:
    """What the unit finds, over the side of the square that it could sweep."""
    side = np.sqrt(limits.speed * limits.time * float(view.width.max()))
    return max(found, 1e-3) / float(side + 1)


def _follow_drift(blocks: Floats, view: UnitView, limits: Limits) -> None:
    """Each block moves as the particles round it do."""
    velocities = view.velocities
    if not velocities.any():
        return
    points = view.points()
    for block in blocks:
        size = block[p.LENGTH] + block[p.LEGS] * block[p.SPACING] + 100
        thirds_away = np.abs((points - complex(block[p.X], block[p.Y])) * 3 / size)
        nearness = 1 / (1 + thirds_away**2) ** 4  # a bell whose tails never vanish
        drift = followable(complex(nearness @ velocities / nearness.sum()), limits)
        block[p.U], block[p.V] = drift.real, drift.imag
