"""Steer histories through precise clues: sequential Monte Carlo with guided drift.

At each stage the histories are drawn afresh from those so far. Some are to make for each of the
clues ahead, and those that could best reach it are chosen most often; the rest go blind. Each is
then weighed against that whole mixture (the balance heuristic of Veach and Guibas 1995), so the
answer is unbiased whichever clues are true. A history keeps the key and the aim that it had in each
stage, and so its path can be followed again.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lastknown.arrays import Floats, Ints
from lastknown.belief.random import particle_keys
from lastknown.belief.weights import log_of, log_total, resample
from lastknown.jit import in_threads
from lastknown.search.evidence.evidence import Unreachable
from lastknown.search.evidence.sighting import Sighting
from lastknown.search.histories import Histories
from lastknown.search.motion import state as rows
from lastknown.search.motion.aims import Stage
from lastknown.search.motion.basin import Stretch
from lastknown.search.motion.company import Partners
from lastknown.search.motion.drift import Drift
from lastknown.search.motion.guidance import foresee
from lastknown.search.problem import Problem

# Histories are chosen by their promise to this power, which keeps alive a minority that a later
# clue or search may yet prove right.
FLATTENING = 0.75
LEAST_SHARE, MOST_SHARE = 0.2, 0.92  # of those not yet given an aim, that make for a clue
LEAST_BLIND = 0.03
HOPELESS = -14.0  # the log odds of a doubtful clue that nothing is sent to
EXTINCT = -5.0  # added to the log share that a founder's line had when it died out


class Steered(NamedTuple):
    histories: Histories
    founders: Ints  # for each, the drawn history that it descends from
    last_shares: Floats  # for each drawn history, the log share of the weight that it last had

    def by_founder(self, log_weights: Floats) -> Floats:
        """Log weights for the drawn histories. Lines that died out still tell better from worse."""
        if len(self.last_shares) == 0:
            return log_weights
        shares = np.exp(_normalised(log_weights))
        totals = np.bincount(self.founders, shares, len(self.last_shares))
        merits: Floats = np.logaddexp(log_of(totals.astype(float)), self.last_shares + EXTINCT)
        return merits


class _Cloud(NamedTuple):
    """The histories between two stages. The last axis of each array runs over them."""

    founders: Ints
    particles: Floats
    log_weights: Floats
    log_terms: Floats  # the part of the weights that is owed to clues


def steer(problem: Problem, drawn: Histories, seed: int) -> Steered:
    """The weights that come back leave the clues out again, for Bayes's rule to put in."""
    if not (isinstance(problem.motion, Drift) and problem.motion.aims):
        return Steered(drawn, np.zeros(0, int), np.zeros(0))
    run = _Run(problem, problem.motion, drawn)
    cloud, last_shares = run.first_cloud(), np.full(len(drawn), -np.inf)
    stages = problem.motion.route.stages
    keys = [
        particle_keys(seed, (number + 1) * len(drawn) + 2**30, len(drawn))
        for number in range(len(stages) + 1)
    ]
    parents, aims = [], []
    for number, stage in enumerate(stages):
        log_fits = run.foreseen(cloud, stage)
        shares = run.shares(cloud, stage, log_fits)
        promises = cloud.log_weights + np.vstack([log_fits, np.zeros(len(drawn))])
        log_chances = np.array([_normalised(FLATTENING * each) for each in promises])
        lines = np.bincount(cloud.founders, minlength=len(drawn)) > 0
        last_shares[lines] = -np.inf
        np.maximum.at(last_shares, cloud.founders, _normalised(promises[shares.argmax()]))

        parent, aim, counts = _choose(log_chances, shares, np.random.default_rng([seed, number]))
        cloud = _Cloud._make(each[..., parent] for each in cloud)
        particles, log_ratios, log_terms = run.moved(cloud, stage, aim, keys[number])
        mixture = _log_sum(
            log_of(counts.astype(float))[:, None] + log_chances[:, parent] + log_ratios
        )
        log_weights = np.where(
            np.isfinite(cloud.log_weights), cloud.log_weights - mixture + log_terms, -np.inf
        )
        cloud = _Cloud(cloud.founders, particles, log_weights, cloud.log_terms + log_terms)
        if not np.isfinite(log_weights).any():
            met = [problem.clues[problem.aims[k].clue] for k in stage.met]
            raise Unreachable(max(met, key=lambda clue: clue.credibility))
        parents.append(parent)
        aims.append(aim)

    line: Ints = np.arange(len(drawn))
    for number in reversed(range(len(stages))):
        keys[number], aims[number] = keys[number][line], aims[number][line]
        line = parents[number][line]
    alive = np.isfinite(cloud.log_weights)
    log_prior = np.subtract(
        cloud.log_weights, cloud.log_terms, where=alive, out=np.full(len(drawn), -np.inf)
    )
    histories = replace(
        drawn[cloud.founders], log_prior=log_prior, lineage=np.array(keys), aimed=np.array(aims)
    )
    return Steered(histories, cloud.founders, last_shares)


def _normalised(log_weights: Floats) -> Floats:
    return log_weights - max(log_total(log_weights), -1e300)


def _log_sum(rows_: Floats) -> Floats:
    peak = np.maximum(rows_.max(axis=0), -1e300)
    total: Floats = peak + log_of(np.exp(rows_ - peak).sum(axis=0))
    return total


def _choose(
    log_chances: Floats, shares: Floats, rng: np.random.Generator
) -> tuple[Ints, Ints, Ints]:
    """Each new history's parent and aim, in the parents' order; and the count for each aim. The
    last row of `log_chances` (aim, parent) is for going blind."""
    total = log_chances.shape[1]
    counts = np.diff(np.rint(np.r_[0, np.cumsum(shares)] * total).astype(int))
    chosen = [
        resample(np.exp(own), n, rng.random())
        for own, n in zip(log_chances, counts, strict=True)
        if n
    ]
    aim = np.repeat(np.r_[np.arange(len(counts) - 1), -1].astype(np.int8), counts)
    order = np.argsort(parent := np.concatenate(chosen), kind="stable")
    return parent[order], aim[order], counts


class _Run:
    def __init__(self, problem: Problem, drift: Drift, drawn: Histories) -> None:
        self.problem, self.drift, self.drawn = problem, drift, drawn
        self.partners = drift.partners(drawn)
        self.horizon = drift.route.stages[-1].last_knot
        size = problem.block_size(0)
        self.blocks = [slice(i, i + size) for i in range(0, len(drawn), size)]
        drift.basin.require_times(drift.aims[-1].time)

    def first_cloud(self) -> _Cloud:
        problem, drawn = self.problem, self.drawn
        terms = np.zeros(len(drawn))
        for k, find in problem.finds.items():
            log_ratio = drawn.find_fits[find.row] - problem.log_marginals[k]
            terms += np.logaddexp(*find.log_terms(log_ratio, drawn))
        particles = self.drift.particles(drawn, self.partners)
        return _Cloud(np.arange(len(drawn)), particles, drawn.log_prior + terms, terms)

    def foreseen(self, cloud: _Cloud, stage: Stage) -> Floats:
        """(target, history): the log of the fit that each may expect."""
        frame = self.drift.frame
        noise = self.drift.basin.environment.current_error.noise(frame.step)

        def of_block(block: slice) -> Floats:
            histories, partners = self._founders(cloud.founders[block])
            company, guides = self.drift.outlook(histories, partners, stage)
            particles = np.ascontiguousarray(cloud.particles[:, block])
            log_fits = foresee(particles, frame, stage.first_step, guides, company, noise)
            for own, target in zip(log_fits, stage.targets, strict=True):
                if (still := np.isnan(own)).any():  # it will be where it is, or still under way
                    state, knots = particles[:, still], np.array([stage.first_step])
                    record = state[[rows.X, rows.Y, rows.STRANDS], None]
                    paths = self.drift.basin.as_paths(histories[still], knots, record, state)
                    own[still] = self._stand_in(target).log_fit(self.problem.with_passage(paths))
            return log_fits

        return np.hstack(in_threads("Following the clues", of_block, self.blocks))

    def shares(self, cloud: _Cloud, stage: Stage, log_fits: Floats) -> Floats:
        """For each target, and last for going blind. A likelier clue is given more."""
        log_weights, shares, left = _normalised(cloud.log_weights), [], 1.0
        for target, own in zip(stage.targets, log_fits, strict=True):
            genuine, false = self._stand_in(target).log_chances
            expected = (
                log_total(log_weights + own)
                - self.problem.log_marginals[self.drift.aims[target].clue]
            )
            log_odds = genuine - false + expected if expected > -np.inf else -np.inf
            chance = np.clip(1 / (1 + np.exp(-np.clip(log_odds, -50, 50))), LEAST_SHARE, MOST_SHARE)
            # A vague clue needs little help, and must leave enough for a sharper one to come.
            chance *= (log_odds > HOPELESS) * (
                0.4 if stage.has_sharper and target != stage.targets[-1] else 1
            )
            shares.append(left * chance)
            left -= shares[-1]
        whole = np.array([*shares, max(left, LEAST_BLIND)])
        normalised: Floats = whole / whole.sum()
        return normalised

    def moved(self, cloud: _Cloud, stage: Stage, aim: Ints, keys: Ints) -> list[Floats]:
        """The state at the stage's end; the log density of each path (target or blind, history)
        over that of a blind one; and the log likelihood of the clues that it met."""
        knots = np.arange(max(stage.last_knot - 1, stage.first_step), stage.last_knot + 1)

        def of_block(block: slice) -> tuple[Floats, Floats, Floats]:
            histories, partners = self._founders(cloud.founders[block])
            company, guides = self.drift.outlook(histories, partners, stage)
            no_ratios = np.zeros((len(stage.targets), len(histories)), np.float32)
            guides = guides._replace(aim=aim[block].astype(np.float32), log_ratios=no_ratios)
            stretch = Stretch(stage.first_step, knots, self.horizon, keys[block], company, guides)
            basin = self.drift.basin
            particles, record, log_ratios = basin.advance(cloud.particles[:, block], stretch)
            paths = self.problem.with_passage(basin.as_paths(histories, knots, record, particles))
            terms = np.zeros(len(histories))
            for target in stage.met:
                clue = self._stand_in(target)
                fit = clue.log_fit(paths) - self.problem.log_marginals[self.drift.aims[target].clue]
                terms += np.logaddexp(*clue.log_terms(fit, histories))
            return particles, np.vstack([log_ratios, np.zeros(len(histories))]), terms

        return [
            np.hstack(each)
            for each in zip(*in_threads("Following the clues", of_block, self.blocks), strict=True)
        ]

    def _founders(self, chosen: Ints) -> tuple[Histories, Partners]:
        partners = (
            Partners._make(each[chosen] for each in self.partners)
            if self.drift.water
            else self.partners
        )
        return self.drawn[chosen], partners

    def _stand_in(self, target: int) -> Sighting:
        stand_in = self.problem.clues[self.drift.aims[target].clue].stand_in
        assert isinstance(stand_in, Sighting)
        return stand_in
