"""Play a search against hidden truths, day after day, by several ways of planning.

Until the object is found every day's evidence is the same, "nothing", so one sequence of plans
serves all the truths.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lastknown import progress
from lastknown.arrays import Floats
from lastknown.belief.weights import resample
from lastknown.earth.coast import Shore
from lastknown.earth.times import Period
from lastknown.earth.units import DAY
from lastknown.search.detection.passes import first_detections
from lastknown.search.evidence.evidence import Search
from lastknown.search.evidence.searched_area import SearchedArea
from lastknown.search.evidence.searched_track import SearchedTrack
from lastknown.search.histories import Histories
from lastknown.search.inference import infer
from lastknown.search.planning.belief import survey
from lastknown.search.planning.patterns.baselines import cravens_rule, manual_square, swept_areas
from lastknown.search.planning.planner import plan
from lastknown.search.planning.segments.assignments import Segment
from lastknown.search.planning.sorties import all_flights
from lastknown.search.planning.unit import Unit
from lastknown.search.problem import Problem
from lastknown.search.survival import Survival

Day = Sequence[SearchedTrack | SearchedArea]
# From the problem so far, a day's units and the number of days gone, to that day's searches.
Strategy = Callable[[Problem, list[Unit], int], Day]


@dataclass(frozen=True)
class Play:
    """One strategy's search."""

    strategy: str
    days: Sequence[Day]
    predicted: list[float]  # the POS by the end of each day
    found_at: Floats  # for each truth; infinite if never

    def found(self, time: float = np.inf) -> float:
        return float(np.mean(np.isfinite(self.found_at) & (self.found_at <= time)))

    @property
    def sampling_error(self) -> float:
        """Of the share found, were the prediction right."""
        return float(np.sqrt(self.predicted[-1] * (1 - self.predicted[-1]) / len(self.found_at)))

    @property
    def day_ends(self) -> list[float]:
        return [max((search.period.end for search in day), default=-np.inf) for day in self.days]

    @property
    def has_segments(self) -> bool:
        return any(isinstance(search, SearchedArea) for day in self.days for search in day)

    def hours_by(self, times: Floats) -> Floats:
        """The hours that all units together have searched by each time."""
        periods = [period for day in self.days for each in day for period in _spells(each)]
        spent = [np.clip(times - each.start, 0, each.duration) for each in periods]
        hours: Floats = np.sum([0 * times, *spent], axis=0) / 3600
        return hours


def _spells(search: SearchedTrack | SearchedArea) -> list[Period]:
    if isinstance(search, SearchedArea):
        return [search.period]
    return [piece.period for piece in search.track.pieces()]


def strategies(
    land: Shore | None, survival: Survival | None, segments: Sequence[Segment] = ()
) -> dict[str, Strategy]:
    def ours(problem: Problem, units: list[Unit], days_gone: int) -> Day:
        return plan(problem, units, land, survival, extra_hours=False, segments=segments).searches

    def manual(problem: Problem, units: list[Unit], days_gone: int) -> list[SearchedTrack]:
        # The manual moves its datum with the drift, but does not revise a map.
        belief = survey(replace(problem, searches=[]), all_flights(units), None)
        tracks = manual_square(belief, days_gone * sum(swept_areas(belief)))
        return list(map(Unit.searching, belief.units, tracks))

    def craven(problem: Problem, units: list[Unit], days_gone: int) -> list[SearchedTrack]:
        belief = survey(problem, all_flights(units), None)
        return list(map(Unit.searching, belief.units, cravens_rule(belief)))

    return {"lastknown": ours, "Craven's rule": craven, "Square on the datum": manual}


def schedule(units: list[Unit], days: int) -> list[list[Unit]]:
    """The units of each day. After the last day that they name, their sorties repeat."""
    first = min(unit.period.start for unit in units)
    day_of = [int((unit.period.start - first) // DAY) for unit in units]
    cycle = max(day_of) + 1

    rota = [
        [
            unit.later((day - own) * DAY)
            for unit, own in zip(units, day_of, strict=True)
            if own == day % cycle
        ]
        for day in range(days)
    ]
    return [day for day in rota if day]


def rehearse(
    problem: Problem, rota: list[list[Unit]], ways: dict[str, Strategy], runs: int
) -> list[Play]:
    things, until, plays = problem.apart(), rota[-1][-1].period.end, []
    counts = [max(round(runs * share), 1) for share in problem.shares]
    truths = [hidden_truths(each, until, count) for each, count in zip(things, counts, strict=True)]
    for name, strategy in ways.items():
        days: list[Day] = []
        for number, units in enumerate(progress.steps(f"Rehearsing: {name}", rota, len(rota))):
            so_far: list[Search] = [search for day in days for search in day]
            days.append(
                strategy(replace(problem, searches=problem.searches + so_far), units, number)
            )
        each = [play_out(name, one, days, own) for one, own in zip(things, truths, strict=True)]
        predicted = np.dot(problem.shares, [play.predicted for play in each]).tolist()
        plays.append(Play(name, days, predicted, np.concatenate([play.found_at for play in each])))
    return plays


def hidden_truths(problem: Problem, until: float, runs: int) -> Histories:
    """Drawn from the case as it stands, apart from the particles that plan and predict."""
    other = replace(problem, particles=max(20 * runs, 20_000), seed=problem.seed + 2_000_003)
    posterior = infer(other, [until])
    posterior.audit()
    shuffled = np.random.default_rng(problem.seed).permutation(len(posterior.weights))
    return posterior.histories[np.sort(shuffled[resample(posterior.weights[shuffled], runs, 0.5)])]


def play_out(name: str, problem: Problem, days: Sequence[Day], truths: Histories) -> Play:
    searches = [search for day in days for search in day]
    forecast = infer(problem, [problem.motion.frame.epoch], searches)
    unfound = np.vstack([np.ones(len(forecast.weights)), forecast.trial_misses]).cumprod(axis=0)
    missed = unfound[np.cumsum([len(day) for day in days])] @ forecast.weights
    predicted = (1 - missed) * forecast.located
    rng, found_at = np.random.default_rng([problem.seed, 1]), np.full(len(truths), np.inf)
    for search in searches:
        paths = problem.paths(truths, [search.period])
        if isinstance(search, SearchedArea):
            works = rng.random(len(truths)) >= search.miss(paths)
            seen: Floats = rng.uniform(*search.period, len(truths))
        else:
            works = rng.random(len(truths)) < search.reliability
            seen = first_detections(search.track, search.sensor, paths, rng)
        found_at = np.minimum(found_at, np.where(works, seen, np.inf))
    found_at[rng.random(len(truths)) >= forecast.located] = np.inf  # it was somewhere else
    return Play(name, days, np.maximum(predicted, 0).tolist(), found_at)
