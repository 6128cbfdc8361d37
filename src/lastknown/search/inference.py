"""From a problem to a well-sampled posterior, drawing more particles where the evidence points."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lastknown.arrays import Floats
from lastknown.belief.weights import effective_size, log_total, normalise
from lastknown.jit import one_blas_thread
from lastknown.search.evidence.evidence import Reach, Search, Unreachable, reach_of
from lastknown.search.plausibility import require_reach, require_support
from lastknown.search.posterior import Posterior
from lastknown.search.problem import Problem
from lastknown.search.sampling import well_sampled
from lastknown.search.together import Together

TRIAL = 16_000  # particles, to find how likely each clue was
WELL_MET = 2000  # effective particles; a clue that so many blind ones fit needs no more
FEWEST_BLURRED = 200
MOST_OWN_RUNS = 8
FIRM = 0.95  # a clue this credible is believed or not by the others, whatever its exact marginal
# Where the cloud is even, the histories that fit a clue lie 2 squared sigmas from it on average.
IN_A_TAIL = 3.5


@one_blas_thread()
def infer(
    problem: Problem, times: Sequence[float] = (), trials: Sequence[Search] = ()
) -> Posterior:
    if problem.things:
        return Together.of(problem, [infer(each, times, trials) for each in problem.apart()])
    if problem.is_guided:
        problem = replace(problem, reaches=_reaches(problem))
        require_reach(problem.clues, problem.reaches)
    posterior = well_sampled(problem, times, trials)
    require_support(posterior)
    return posterior


def _reaches(problem: Problem) -> list[Reach]:
    """How well the scenarios alone fit each clue. Histories that are guided to the clues cannot
    tell that, so blind ones are drawn. Their seed is fixed, so all of a case's results share it."""
    has_contact = any(clue.is_contact for clue in problem.clues)
    searches = problem.searches if has_contact else []
    key = tuple(map(id, [problem.scenarios, *problem.clues, *searches]))
    if key not in problem.known_reaches:
        trial = replace(problem, searches=searches, particles=TRIAL, seed=0).without_own_track()
        problem.known_reaches[key] = _measured(trial)
    return problem.known_reaches[key]


def _mean_square(log_weights: Floats, log_fits: Floats) -> float:
    weights = normalise(log_weights + log_fits)
    return float(-2 * weights[weights > 0] @ log_fits[weights > 0])


def _measured(problem: Problem) -> list[Reach]:
    """From one blind run, blurring each clue until enough histories fit it. The few clues for
    which that is too rough each get a guided run of their own."""
    blind = well_sampled(problem.blind())
    reaches, needs = [], []
    for clue, fits in zip(problem.clues, blind.log_fits, strict=True):
        basis, blur = blind.log_basis(clue), 1.0
        fitting = np.isfinite(basis + fits).any()
        while (
            fitting
            and effective_size(normalise(basis + fits / blur)) < FEWEST_BLURRED
            and blur < 1e12
        ):
            blur *= 2
        reach = reach_of(basis, fits, problem.elsewhere[1], blur)
        is_rough = fitting and (blur > 1 or effective_size(normalise(basis + fits)) < WELL_MET)
        is_far = fitting and _mean_square(basis, fits / blur) > IN_A_TAIL
        reaches.append(reach)
        if is_rough and not clue.is_contact and (is_far or clue.credibility < FIRM):
            needs.append(
                (clue.credibility >= FIRM, -blur / reach.squared_distance, len(reaches) - 1)
            )
    for *_, k in sorted(needs)[:MOST_OWN_RUNS]:
        try:
            log_mean = log_total(well_sampled(problem.only(k)).log_weights)
        except Unreachable:
            log_mean = -np.inf
        reaches[k] = reaches[k]._replace(log_mean=log_mean)
    return reaches
