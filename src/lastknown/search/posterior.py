"""Bayes's rule for a search: follow each history, and weigh it by all the evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from lastknown.arrays import Bools, Floats
from lastknown.belief.weights import effective_size, log_of, log_total, normalise, quantiles
from lastknown.earth.times import Period
from lastknown.jit import in_threads
from lastknown.search.detection.sensor import unreliable
from lastknown.search.evidence.evidence import Clue, Reach, Search, reach_of
from lastknown.search.evidence.find import Find
from lastknown.search.evidence.searched_track import SearchedTrack
from lastknown.search.histories import Histories
from lastknown.search.motion.basin import Basin
from lastknown.search.motion.motion import Motion
from lastknown.search.problem import Problem


@dataclass(frozen=True)
class Posterior:
    """Weighed histories. The last axis of every array runs over them."""

    problem: Problem
    histories: Histories
    misses: Floats  # a row for each search
    log_fits: Floats  # a row for each clue
    trial_misses: Floats  # a row for each search that is only being considered
    times: Sequence[float]
    lat: Floats  # a row for each time
    lon: Floats
    stranded: Bools
    unforced: Floats  # (current or wind, history)
    until: float  # the last moment that anything asked about
    log_others: Floats | float = 0.0  # that the things lost with it were missed too

    def log_basis(self, clue: Clue) -> Floats:
        """The weights under which a clue is genuine with just its stated credibility."""
        total = self.histories.log_prior.copy()
        for search, miss in zip(self.problem.searches, self.misses, strict=True):
            if clue.is_contact and search.period.start <= clue.period.end:
                total += log_of(miss)
        return total

    @cached_property
    def reaches(self) -> Sequence[Reach]:
        """For each clue, on that basis. Guided histories cannot tell, so their problem has them."""
        clues = zip(self.problem.clues, self.log_fits, strict=True)
        elsewhere = self.problem.elsewhere[1]
        return self.problem.reaches or [
            reach_of(self.log_basis(c), fit, elsewhere) for c, fit in clues
        ]

    def _clue_terms(self) -> Iterator[tuple[Clue, Floats, Floats | float]]:
        for clue, fit, reach in zip(self.problem.clues, self.log_fits, self.reaches, strict=True):
            yield clue, *clue.log_terms(fit - reach.log_marginal, self.histories)

    def _with_clues(self, log_weights: Floats, contacts: bool) -> Floats:
        if any(clue.is_contact == contacts for clue in self.problem.clues):
            for clue, genuine, false in self._clue_terms():
                if clue.is_contact == contacts:
                    log_weights = log_weights + np.logaddexp(genuine, false)
        return log_weights

    @cached_property
    def log_clued(self) -> Floats:
        """Weights given all but the searches and what they raised."""
        return self._with_clues(self.histories.log_prior, contacts=False)

    @cached_property
    def log_weights(self) -> Floats:
        total = self.log_clued + self.log_others
        for miss in self.misses:
            total += log_of(miss)
        return self._with_clues(total, contacts=True)

    @cached_property
    def weights_before_searches(self) -> Floats:
        return normalise(self.log_clued)

    @cached_property
    def weights(self) -> Floats:
        """They sum to 1: they say where it is if it is in some scenario."""
        return normalise(self.log_weights)

    def _located(self, log_weights: Floats, contacts: bool) -> float:
        clues = [clue for clue in self.problem.clues if contacts or not clue.is_contact]
        elsewhere = self.problem.elsewhere[1] * np.prod([1 - clue.credibility for clue in clues])
        if not elsewhere:
            return 1.0
        return float(normalise(np.array([log_total(log_weights), np.log(elsewhere)]))[0])

    @cached_property
    def located(self) -> float:
        """The chance that it is in some scenario, and not somewhere else."""
        return self._located(self.log_weights, contacts=True)

    @cached_property
    def located_before_searches(self) -> float:
        return self._located(self.log_clued, contacts=False)

    @cached_property
    def cumulative_pos(self) -> list[float]:
        """After each search in turn, the chance that the searches so far would have found it."""
        unfound = self.weights_before_searches * self.located_before_searches
        found = []
        for miss in self.misses:
            found.append(float(unfound @ (1 - miss)))
            unfound *= miss
        return list(accumulate(found))

    @cached_property
    def genuine(self) -> list[float]:
        """For each clue, the chance that it is genuine, given everything."""
        return self._genuine(self.weights * self.located)

    @cached_property
    def genuine_before_searches(self) -> list[float]:
        return self._genuine(self.weights_before_searches * self.located_before_searches)

    def _genuine(self, weights: Floats) -> list[float]:
        with np.errstate(invalid="ignore", over="ignore"):
            shares = (1 / (1 + np.exp(false - genuine)) for _, genuine, false in self._clue_terms())
            return [float(weights @ np.nan_to_num(share)) for share in shares]

    @cached_property
    def doubts(self) -> dict[str, dict[float, float]]:
        """For each shared doubt, the probability of each factor on the sweep width."""
        answers = {}
        for doubt in self.problem.doubts:
            here = np.bincount(self.histories.doubts[doubt.row], self.weights, len(doubt.factors))
            chances = self.located * here + (1 - self.located) * np.array(doubt.chances)
            answers[doubt.name] = dict(zip(doubt.factors, chances.tolist(), strict=True))
        return answers

    def pos_among(self, chosen: Bools) -> float:
        """The POS so far, were it one of those histories."""
        weights = self.weights_before_searches[chosen]
        return float(weights @ (1 - self.misses[:, chosen].prod(axis=0)) / (weights.sum() + 1e-300))

    @property
    def pos_by_thing(self) -> list[float]:
        """If several are lost at once."""
        things, objects = self.problem.things, self.histories.object
        return [self.located_before_searches * self.pos_among(objects == t.object) for t in things]

    @property
    def pos(self) -> float:
        return self.cumulative_pos[-1] if len(self.misses) else 0.0

    @property
    def effective_particles(self) -> float:
        return effective_size(self.weights)

    @cached_property
    def scenarios(self) -> dict[str, float]:
        names = [scenario.name for scenario in self.problem.scenarios]
        chances = np.bincount(self.histories.scenario, self.weights * self.located, len(names))
        name, elsewhere = self.problem.elsewhere
        rest = {name: 1 - self.located} if elsewhere else {}
        return dict(zip(names, chances.tolist(), strict=True)) | rest

    @cached_property
    def objects(self) -> dict[str, float]:
        names = [thing.name for thing in self.problem.objects]
        chances = np.bincount(
            self.histories.objects_at(self.until - self.problem.motion.frame.epoch),
            self.weights,
            len(names),
        )
        return dict(zip(names, chances.tolist(), strict=True))

    def start_period(self, share: float) -> Period:
        """The middle `share` of the times at which it may have begun."""
        begins = quantiles(self.histories.begins, self.weights, [(1 - share) / 2, (1 + share) / 2])
        return Period(*(self.problem.motion.frame.epoch + float(each) for each in begins))

    def audit(self, until: float | None = None) -> list[str]:
        """Refuse a result that the forcing does not support, before or after the searches."""

        def notes_on(motion: Motion | Basin, unforced: Floats, until: float) -> list[str]:
            motion.audit(unforced, self.weights_before_searches, until)
            return motion.audit(unforced, self.weights, until)

        notes = notes_on(self.problem.motion, self.unforced, until or self.until)
        for find in reversed(self.problem.finds.values()):  # the last has drifted farthest
            assert self.problem.water
            unforced = self.histories.find_unforced[find.row]
            own = notes_on(self.problem.water.basin, unforced, find.debris.time)
            notes = notes or own
        return notes


def _share_reliability(searches: Sequence[Search], misses: Floats) -> None:
    """Make each miss conditional on those before it in the same sortie."""
    sorties: dict[int, list[int]] = {}
    for row, search in enumerate(searches):
        if isinstance(search, SearchedTrack) and search.sortie is not None and search.reliability:
            sorties.setdefault(search.sortie, []).append(row)
    for rows in (rows for rows in sorties.values() if len(rows) > 1):
        first = searches[rows[0]]
        assert isinstance(first, SearchedTrack)
        if_working = np.maximum(1 - (1 - misses[rows]) / first.reliability, 0)
        misses[rows] = unreliable(if_working, first.reliability)


def weigh(
    problem: Problem,
    histories: Histories,
    times: Sequence[float] = (),
    trials: Sequence[Search] = (),
) -> Posterior:
    """Also records where each history is at `times`, and how `trials` would fare against it."""
    periods = [search.period for search in (*problem.searches, *trials)]
    periods += [clue.period for clue in problem.clues if not isinstance(clue, Find)]
    periods += [Period(time, time) for time in (*times, problem.motion.frame.epoch)]
    count = len(histories)
    misses, trial_misses = (
        np.empty((len(s), count), np.float32) for s in (problem.searches, trials)
    )
    log_fits = np.empty((len(problem.clues), count))
    lat, lon = np.empty((2, len(times), count))
    stranded = np.empty((len(times), count), bool)
    unforced = np.empty((2, count), np.float32)

    def follow(block: slice) -> None:
        paths = problem.paths(histories[block], periods)
        for rows, searches in ((misses, problem.searches), (trial_misses, trials)):
            for row, search in zip(rows, searches, strict=True):
                row[block] = search.miss(paths)
        _share_reliability(problem.searches, misses[:, block])
        for k, clue in enumerate(problem.clues):
            log_fits[k, block] = clue.log_fit(paths)
        for k, time in enumerate(times):
            lat[k, block], lon[k, block] = paths.at(time)
            stranded[k, block] = paths.stranded(time)
        unforced[:, block] = paths.unforced

    size = problem.block_size(len(problem.motion.frame.knots(periods)))
    in_threads("Following particles", follow, [slice(i, i + size) for i in range(0, count, size)])
    until = max(period.end for period in periods)
    return Posterior(
        problem,
        histories,
        misses,
        log_fits,
        trial_misses,
        times,
        lat,
        lon,
        stranded,
        unforced,
        until,
    )
