"""What the engine hands back: a belief at one time, and a plan with its honest score."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from lastknown.arrays import Bools, Floats
from lastknown.earth.geodesy import Window
from lastknown.search.evidence.evidence import Search
from lastknown.search.inference import infer
from lastknown.search.motion.drift import Drift
from lastknown.search.planning.planner import Proposal
from lastknown.search.planning.tasking import Tasking
from lastknown.search.posterior import Posterior
from lastknown.search.probability_map import CELLS, MOST_CELLS, ProbabilityMap, window_holding
from lastknown.search.problem import Problem
from lastknown.search.survival import Survival

BOTTOM, SURFACE = "On the bottom", "Afloat or ashore"
LEAST_SHOWN = 0.002


@dataclass(frozen=True)
class Snapshot:
    """A posterior at the first of its times. Longitudes run on past 180° without a jump."""

    posterior: Posterior
    notes: list[str]
    is_origin: bool = False  # it shows where each history began, whenever that was
    only: Bools | None = None  # the histories that it shows, if not all
    share: float = 1.0  # of the weight, that stands for certainty: less for one of several things

    @classmethod
    def take(cls, problem: Problem, time: float, trials: list[Search] | None = None) -> "Snapshot":
        posterior = infer(problem, [time], trials or [])
        return cls(posterior, posterior.audit())

    def at_the_origin(self) -> "Snapshot":
        """It must be of the first moment, when all that are not under way lie where they begin."""
        posterior = self.posterior
        frame, histories = posterior.problem.motion.frame, posterior.histories
        waiting = histories.begins > 0
        walks = np.array([thing.walks for thing in posterior.problem.objects])[histories.object]
        lat = np.where(waiting & ~walks, frame.lat + histories.y.astype(float), posterior.lat)
        lon = np.where(waiting & ~walks, frame.lon + histories.x.astype(float), posterior.lon)
        return Snapshot(replace(posterior, lat=lat, lon=lon), self.notes, is_origin=True)

    @property
    def time(self) -> float:
        return self.posterior.times[0]

    @cached_property
    def stranded(self) -> Bools:
        """What has sunk beside a bank is on the bottom, and not ashore."""
        stranded: Bools = self.posterior.stranded[0] & ~self.on_bottom
        return stranded

    @cached_property
    def on_bottom(self) -> Bools:
        epoch = self.posterior.problem.motion.frame.epoch
        return self.posterior.histories.on_bottom(self.time - epoch)

    @property
    def stranded_share(self) -> float:
        return self.share_of(self.stranded)

    def share_of(self, chosen: Bools) -> float:
        return float(self.posterior.weights[chosen].sum()) * self.posterior.located

    @cached_property
    def weights(self) -> Floats:
        weights = self.posterior.weights
        return weights if self.only is None else weights * self.only / self.share

    @cached_property
    def things(self) -> "dict[str, Snapshot]":
        """If several are lost at once, each alone."""
        problem, objects = self.posterior.problem, self.posterior.histories.object
        return {
            problem.objects[thing.object].name: replace(
                self, only=objects == thing.object, share=share
            )
            for thing, share in zip(problem.things, problem.shares, strict=False)
        }

    @cached_property
    def levels(self) -> "dict[str, Snapshot]":
        """If a person may be on the bottom: that and the surface, which are searched apart."""
        parts = {BOTTOM: self.on_bottom, SURFACE: ~self.on_bottom} if self.on_bottom.any() else {}
        shown = {name: part for name, part in parts.items() if self.share_of(part) >= LEAST_SHOWN}
        return {name: replace(self, only=part) for name, part in shown.items()}

    def window(self, tail: float) -> Window:
        return window_holding(self.posterior.lat[0], self.posterior.lon[0], self.weights, tail)

    def map_of(self, weights: Floats, window: Window, cells: int = CELLS) -> ProbabilityMap:
        lat, lon, motion = (
            self.posterior.lat[0],
            self.posterior.lon[0],
            self.posterior.problem.motion,
        )
        # Starts are spread evenly, so until they move they need less smoothing.
        neighbours = 160 if motion.dimensions > 2 else 50
        shore = motion.basin.environment.shore if isinstance(motion, Drift) else None
        return ProbabilityMap(window, lat, lon, weights, self.stranded, cells, neighbours, shore)

    @cached_property
    def map(self) -> ProbabilityMap:
        """With more cells where long tails would leave too few for the core."""
        whole, core = self.window(0.001), self.window(0.25)
        cells = int(np.clip(40 * max(whole.size) / max(core.size), CELLS, MOST_CELLS))
        return self.map_of(self.weights, whole, cells)


@dataclass(frozen=True)
class Outcome:
    """Searches tried on the case's own particles."""

    pos: float
    each: list[float]  # what each adds to those that begin before it
    alive: float | None
    alive_range: tuple[float, float] | None = None  # by the gloomiest and most hopeful models

    @classmethod
    def of(
        cls, snapshot: Snapshot, searches: list[Search], rows: Floats, survival: Survival | None
    ) -> "Outcome":
        posterior = snapshot.posterior
        models = [survival, *(survival.bounds or ())] if survival else []
        unfound, each = snapshot.weights * posterior.located, [0.0] * len(searches)
        alive = [0.0] * len(models)
        for k in sorted(range(len(searches)), key=lambda k: searches[k].period.middle):
            found = unfound * (1 - rows[k])
            each[k], unfound = float(found.sum()), unfound - found
            elapsed = (
                np.linspace(*searches[k].period, 9)[1::2] - posterior.problem.motion.frame.epoch
            )
            for m, model in enumerate(models):
                alive[m] += float(found @ model.alive(posterior.histories, elapsed).mean(axis=0))
        return cls(
            sum(each),
            each,
            alive[0] if alive else None,
            (alive[1], alive[2]) if alive[1:] else None,
        )


@dataclass(frozen=True)
class ScoredPlan:
    proposal: Proposal
    snapshot: Snapshot  # in the middle of the first unit's search, before any of the plan
    outcome: Outcome
    own: Outcome | None  # the user's plan
    planners: Outcome | None = None  # what the plan would give, had nobody changed it by hand
    by_thing: dict[str, Outcome] = field(default_factory=dict)  # if several are lost at once

    @classmethod
    def score(
        cls,
        problem: Problem,
        proposal: Proposal,
        own: Sequence[Search],
        survival: Survival | None,
        planners: Sequence[Search] = (),
    ) -> "ScoredPlan":
        plans = [list[Search](each) for each in (proposal.searches, own, planners)]
        first = min((each.unit for each in proposal.taskings), key=lambda unit: unit.period)
        trials = [search for plan in plans for search in plan]
        snapshot = Snapshot.take(problem, first.search_period.middle, trials)
        misses = np.split(
            snapshot.posterior.trial_misses, np.cumsum([len(each) for each in plans])[:-1]
        )
        ours, theirs, unchanged = (
            Outcome.of(snapshot, plan, rows, survival)
            for plan, rows in zip(plans, misses, strict=True)
        )
        by_thing = {
            name: Outcome.of(thing, plans[0], misses[0], survival)
            for name, thing in snapshot.things.items()
        }
        rivals = theirs if own else None, unchanged if planners else None
        return cls(proposal, snapshot, ours, *rivals, by_thing)

    @property
    def flown(self) -> list[Tasking]:
        return [tasking for tasking in self.proposal.taskings if tasking.track]

    @property
    def added(self) -> dict[str, float]:
        """The POS that each unit adds to those that search before it."""
        each = iter(self.outcome.each)
        return {t.unit.name: sum(next(each) for _ in t.searches) for t in self.proposal.taskings}

    @property
    def cumulative_pos(self) -> float:
        """With the searches so far. Each of several things has its own."""
        posterior = self.snapshot.posterior
        before = np.array(posterior.pos_by_thing or [posterior.pos])
        added = np.array([each.pos for each in self.by_thing.values() or [self.outcome]])
        return float(np.dot(posterior.problem.shares, before + (1 - before) * added))

    @property
    def limit(self) -> float:
        """The best spread of the effort that is known. The ideal allocation is found on a grid and
        on other particles, so a near-perfect plan can pass it, and is then the best itself."""
        return max(self.proposal.ideal.pos, self.outcome.pos)

    @property
    def share_of_ideal(self) -> float:
        return self.outcome.pos / max(self.limit, 1e-12)
