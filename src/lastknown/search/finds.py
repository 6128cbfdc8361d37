"""Drift each find's debris from every history's start, and draw which finds are genuine."""

from dataclasses import replace
from math import ceil

import numpy as np

from lastknown.arrays import Bools, Complexes, Floats, Ints
from lastknown.belief.random import normals, to_uniform
from lastknown.jit import in_threads, kernel
from lastknown.search.histories import Histories, Paths
from lastknown.search.motion import state as rows
from lastknown.search.motion.basin import Stretch, at_rest
from lastknown.search.motion.courses import metres
from lastknown.search.motion.guidance import no_guides
from lastknown.search.motion.water import Water
from lastknown.search.problem import Problem

VERDICT_COUNTER = -100_000  # of a history's random numbers


def judge(problem: Problem, histories: Histories) -> Histories:
    """With their verdicts on the finds, and with weights that allow for how those were drawn."""
    if not (problem.water and problem.finds):
        return histories
    water = problem.water
    log_odds = np.full(len(water.debris), np.nan)  # NaN for a find that this problem leaves out
    for k, find in problem.finds.items():
        genuine, false = find.log_chances
        log_odds[find.row] = genuine - false - problem.log_marginals[k]
    size = problem.block_size(0)
    blocks = [histories[i : i + size] for i in range(0, len(histories), size)]
    judged = in_threads(
        "Drifting the finds", lambda b: _judged(problem, water, b, log_odds), blocks
    )
    return Histories.join(judged)


def _judged(problem: Problem, water: Water, histories: Histories, log_odds: Floats) -> Histories:
    count, frame = len(water.debris), water.basin.frame
    misses = np.full((count, len(histories)), np.nan, np.complex64)
    unforced = np.full((count, 2, len(histories)), np.inf, np.float32)
    starts = problem.at_the_surface(histories)
    for row in np.flatnonzero(~np.isnan(log_odds)).tolist():
        debris, paths = water.debris[row], _drifted(water, starts, row)
        lat, lon = paths.at(debris.time)
        place = debris.place(frame)
        drifted = lon - frame.lon + 1j * (lat - frame.lat)
        miss = metres(frame, place - drifted, (place + drifted) / 2)
        misses[row] = np.where(paths.begun(debris.time), miss, np.nan)
        unforced[row] = paths.unforced

    histories = replace(histories, find_misses=misses, find_unforced=unforced)
    uniforms = to_uniform(normals(histories.key, VERDICT_COUNTER, count).ravel()).reshape(count, -1)
    fits, is_found, _, log_chance = _verdicts(
        water, histories, log_odds, uniforms, water.pilot_scale(histories)
    )
    log_prior = histories.log_prior - log_chance
    return with_pulls(
        water, replace(histories, log_prior=log_prior, find_fits=fits, is_found=is_found)
    )


def with_pulls(water: Water, histories: Histories) -> Histories:
    """Given their verdicts and their samples of the bank, which steering may change."""
    forced = np.where(histories.is_found, -1.0, 2.0)
    return replace(
        histories,
        find_pulls=_verdicts(
            water, histories, np.zeros(len(forced)), forced, np.ones(len(histories))
        )[2],
    )


def _verdicts(
    water: Water, histories: Histories, log_odds: Floats, uniforms: Floats, common_scale: Floats
) -> tuple[Floats, Bools, Complexes, Floats]:
    """`common_scale` is that of the finds' common drift, over s."""
    scale, _ = water.errors(histories)
    groups, group = np.unique(water.groups(histories), return_inverse=True)
    models = [water.model(each) for each in groups.tolist()]
    covariances = np.array([model.find_covariance for model in models])
    samples, turns = water.bank_samples(histories)
    banks = np.array([model.find_bank for model in models])
    banked = (banks[group, :, samples] * turns[:, :, None]).sum(axis=0)
    # A fit is 0 for a perfect one, where the find is alone and as uncertain as it can be.
    log_units = np.log(np.diag(water.plain.model(water.earliest_group).find_covariance))
    misses = np.ascontiguousarray(histories.find_misses)
    return _in_turn(
        covariances,
        np.array([model.find_common for model in models]),
        common_scale.astype(float) ** 2 - 1,
        group,
        misses,
        scale.astype(float),
        banked,
        log_units,
        log_odds,
        np.ascontiguousarray(uniforms),
    )


def _drifted(water: Water, starts: Histories, row: int) -> Paths:
    """By all that the history knows of the water and of this kind of thing, and nothing else."""
    basin, debris = water.basin, water.debris[row]
    basin.require_times(debris.time)
    noise = water.told_noise(starts, row)
    particles = at_rest(starts.x, starts.y, starts.begins + (0 if debris.thing.moves else np.inf))
    particles[rows.ERROR_SCALE], particles[rows.STEADY_ERROR] = water.errors(starts)
    particles[rows.LIKENESS] = 1
    particles[rows.FAST_ERROR : rows.WIND_ERROR] = (
        noise[0].real,
        noise[0].imag,
        noise[1].real,
        noise[1].imag,
    )
    shared = water.shared_leeway(starts, debris.thing)
    particles[rows.DOWN_SLOPE : rows.LATER] = debris.thing.expected_leeway(shared)
    last_knot = max(ceil((debris.time - basin.frame.epoch) / basin.frame.step), 1)
    company = np.zeros((last_knot, rows.PARTNER_ROWS, len(starts)), np.float32)
    company[:, rows.PARTNER_NOISE] = noise[2:][:last_knot].real
    company[:, rows.PARTNER_NOISE + 1] = noise[2:][:last_knot].imag
    knots = np.array([last_knot - 1, last_knot])
    keys = np.ascontiguousarray(starts.key)
    stretch = Stretch(
        0, knots, water.last_knot, keys, company, no_guides(len(starts)), is_told=True
    )
    after, record, _ = basin.advance(particles, stretch)
    return basin.as_paths(starts, knots, record, after)


@kernel
def _in_turn(
    covariances: Floats,
    commons: Floats,
    widening: Floats,
    group: Ints,
    misses: Complexes,
    scale: Floats,
    banked: Complexes,
    log_units: Floats,
    log_odds: Floats,
    uniforms: Floats,
) -> tuple[Floats, Bools, Complexes, Floats]:
    """For each history, grow a Cholesky factor of the genuine finds' covariance, a row at a time.
    That is s² (Σ + widening × m mᵀ), with Σ (group, find, find) and the common part m (group,
    find).

    Gives, for each (find, history): its log fit given the genuine finds before it; whether it is
    drawn as genuine; and its pull, Σ⁻¹ (miss ÷ s − the bank's miss). Last comes the log chance of
    each history's verdicts. They are drawn at the square root of their odds, since a later find may
    overturn them.
    """
    finds, count = misses.shape
    fits = np.full((finds, count), -np.inf)
    is_found = np.zeros((finds, count), np.bool_)
    pulls = np.zeros((finds, count), np.complex64)
    log_chance = np.zeros(count)
    factor, genuine = np.zeros((finds, finds)), np.zeros(finds, np.int64)
    whitened, unbanked = np.zeros(finds, np.complex128), np.zeros(finds, np.complex128)
    for i in range(count):
        covariance, common, size = covariances[group[i]], commons[group[i]], 0
        for find in range(finds):
            if misses[find, i] != misses[find, i]:
                continue
            surprise = misses[find, i] * (1 / scale[i])
            rest = surprise - banked[i, find]
            widened = widening[i] * common[find]
            variance = covariance[find, find] + widened * common[find]
            for a in range(size):
                entry = covariance[find, genuine[a]] + widened * common[genuine[a]]
                for b in range(a):
                    entry -= factor[size, b] * factor[a, b]
                factor[size, a] = entry = entry / factor[a, a]
                variance -= entry * entry
                surprise -= entry * whitened[a]
                rest -= entry * unbanked[a]
            squared = (surprise.real**2 + surprise.imag**2) / variance
            fits[find, i] = log_units[find] - np.log(variance * scale[i] ** 2) - squared / 2
            chance = 1 / (1 + np.exp(-(log_odds[find] + fits[find, i]) / 2))
            is_found[find, i] = uniforms[find, i] < chance
            log_chance[i] += np.log(chance if is_found[find, i] else 1 - chance)
            if is_found[find, i]:
                factor[size, size] = np.sqrt(variance)
                whitened[size] = surprise * (1 / factor[size, size])
                unbanked[size] = rest * (1 / factor[size, size])
                genuine[size] = find
                size += 1
        for a in range(size - 1, -1, -1):
            for b in range(a + 1, size):
                unbanked[a] -= factor[b, a] * unbanked[b]
            unbanked[a] *= 1 / factor[a, a]
            pulls[genuine[a], i] = unbanked[a]
    return fits, is_found, pulls, log_chance
