"""First guesses at a plan: the ideal effort, cut into a piece for each unit, then into blocks."""

import numpy as np

from lastknown.arrays import Complexes, Floats, Ints
from lastknown.belief.weights import resample
from lastknown.search.planning.belief import PlanningBelief, UnitView
from lastknown.search.planning.limits import MOST_LEGS, Limits
from lastknown.search.planning.patterns import blocks as p

SAMPLE = 256  # points of effort for each unit


def first_guess(
    belief: PlanningBelief, limits: list[Limits], effort: Floats, rng: np.random.Generator
) -> list[Floats]:
    """Blocks for each unit. `effort` is the ideal's, by unit and particle."""
    widths = [float(belief.weights @ view.width) for view in belief.views]
    swept = np.array([own.speed * own.time for own in limits]) * widths + 1e-9
    effort = effort + 1e-9 * belief.weights
    if rng.random() < 0.15:  # in layers, each unit over all of its own ideal
        pieces = {index: resample(own, SAMPLE, rng.random()) for index, own in enumerate(effort)}
    else:
        chosen = resample(np.array(widths) @ effort + effort[0], SAMPLE * len(limits), rng.random())
        pieces = _share_out(belief.views[0], chosen, rng.permutation(len(limits)), swept, rng)
    return [
        _blocks(view.subset(pieces[index]), own, rng)
        for index, (view, own) in enumerate(zip(belief.views, limits, strict=True))
    ]


def _share_out(
    view: UnitView, chosen: Ints, units: Ints, swept: Floats, rng: np.random.Generator
) -> dict[int, Ints]:
    """Halve the units, and cut the points in proportion to what each half can sweep."""
    if len(units) == 1:
        return {int(units[0]): chosen}
    offsets = view.subset(chosen).points()
    offsets -= offsets.mean()
    way = rng.choice([_long_axis(offsets), 1j * _long_axis(offsets), np.exp(6.3j * rng.random())])
    turned = offsets / way * rng.choice([-1, 1])
    key = [turned.real, np.angle(turned), np.abs(turned)][rng.choice(3, p=[0.75, 0.15, 0.1])]
    chosen, half = chosen[np.argsort(key)], len(units) // 2
    cut = round(len(chosen) * swept[units[:half]].sum() / swept[units].sum())
    cut = min(max(cut, 8 * half), len(chosen) - 8 * (len(units) - half))
    first = _share_out(view, chosen[:cut], units[:half], swept, rng)
    return first | _share_out(view, chosen[cut:], units[half:], swept, rng)


def _long_axis(offsets: Complexes) -> complex:
    return complex(np.exp(0.5j * np.angle(np.square(offsets).sum())))


def _blocks(view: UnitView, limits: Limits, rng: np.random.Generator) -> Floats:
    points, velocities = view.points(), view.velocities
    count = min(int(rng.choice([1, 1, 1, 2, 2, 3, 4])), limits.most_blocks)
    centres = rng.choice(points, count)
    for _ in range(5):  # k-means
        nearest = np.abs(points[:, None] - centres).argmin(axis=1)
        groups = [nearest == k for k in np.unique(nearest)]
        centres = np.array([points[group].mean() for group in groups])
    richest = centres[np.argmax([group.sum() for group in groups])]
    start = limits.start_at if np.isfinite(limits.start_at) else richest
    round_from_start = np.angle((centres - centres.mean()) * np.conj(start - centres.mean()))
    order = np.argsort((round_from_start + 1e-6) % (2 * np.pi))
    track = 0.9 * limits.speed * limits.time
    return np.array(
        [
            _block(
                points[groups[k]],
                velocities[groups[k]].mean(),
                track * groups[k].mean(),
                limits,
                rng,
            )
            for k in order
        ]
    )


def _block(
    points: Complexes, drift: complex, track: float, limits: Limits, rng: np.random.Generator
) -> Floats:
    """The pattern that spends `track` metres on the rectangle with these points' spread."""
    centre = points.mean()
    axis = _long_axis(points - centre) * (1j if limits.pattern == p.CREEPING_LINE else 1)
    offsets = (points - centre) / axis
    length, width = (
        max(3.5 * part.std(), limits.least_spacing) for part in (offsets.real, offsets.imag)
    )
    turn = limits.speed * limits.turn_time * (1 if limits.holds_speed else 0.5)
    track *= length / (length + turn)
    spacing = max(length * width / track, limits.least_spacing, track / MOST_LEGS**2 * 16)
    grown = np.sqrt(track * spacing / (length * width))
    shape, legs, size = (
        p.LADDER,
        np.clip(round(width * grown / spacing), 1, MOST_LEGS),
        length * grown,
    )
    if limits.pattern == p.TRACK_LINE:
        legs, size, spacing = 2, track / 2, max(width / 2, limits.least_spacing)
    elif limits.pattern == p.CREEPING_LINE:
        legs = max(legs, 3)
    elif limits.pattern == p.SECTOR_SEARCH:
        shape, legs, size = p.SECTOR, 9, track / 9
    elif limits.pattern == p.EXPANDING_SQUARE or (limits.pattern == p.ANY and rng.random() < 0.15):
        size = 1.5 * np.quantile(np.abs(offsets), 0.05) * rng.integers(2)
        side = np.sqrt(size**2 + track * spacing)
        shape, legs = p.SQUARE, np.clip(round(2 * (side - size) / spacing), 6, MOST_LEGS)
    drift = followable(drift, limits)
    angle = np.angle(axis)
    return np.array(
        [shape, centre.real, centre.imag, angle, legs, spacing, size, drift.real, drift.imag]
    )


def followable(drift: complex, limits: Limits) -> complex:
    """A pattern cannot follow a drift of more than half the unit's speed."""
    return drift * min(1.0, 0.5 * limits.speed / (abs(drift) + 1e-12))
