"""Older ways to plan, to measure ours against. None heeds land, keep-outs or other units."""

import numpy as np

from lastknown.arrays import Complexes, Floats
from lastknown.belief.weights import quantiles
from lastknown.earth.track import Track
from lastknown.search.detection.curves import sweep_pods
from lastknown.search.planning.belief import PlanningBelief, UnitView
from lastknown.search.planning.patterns.blocks import follow
from lastknown.search.planning.patterns.seeding import followable
from lastknown.search.planning.rules.obstacles import NO_OBSTACLES
from lastknown.search.planning.sorties import Part, flown, limits_of
from lastknown.search.planning.unit import Unit
from lastknown.search.scenarios.fix import PROBABLE_ERROR

CELLS_A_SORTIE = 6


def probable_error(view: UnitView, weights: Floats) -> float:
    """The radius round the datum that holds half of the probability."""
    points = view.points()
    return float(quantiles(np.abs(points - weights @ points), weights, [0.5])[0])


def manual_square(
    belief: PlanningBelief, spent: float = 0.0, half_side: float | None = None
) -> list[Track]:
    """A north-aligned square on the datum, in strips for the units.

    Unless given, its size is the best for a round normal error and the effort so far: this
    search's, and `spent` square metres before it.
    """
    from scipy.special import erf

    weights = belief.weights.astype(float)
    efforts = np.array(swept_areas(belief)) + 1e-9
    if half_side is None:
        sigma = probable_error(belief.views[0], weights) / PROBABLE_ERROR
        sides = sigma * np.geomspace(0.05, 6, 400)
        pod = erf(np.sqrt(np.pi) / 2 * (spent + efforts.sum()) / (2 * sides) ** 2)
        half_side = float(sides[np.argmax(erf(sides / sigma / np.sqrt(2)) ** 2 * pod)])
    edges = half_side * (2 * np.r_[0, np.cumsum(efforts)] / efforts.sum() - 1)
    tracks = []
    for index, (unit, view) in enumerate(zip(belief.units, belief.views, strict=True)):
        width, track = edges[index + 1] - edges[index], unit.speed * unit.search_time
        legs = max(int(np.ceil((track - width) / (2 * half_side))), 1)
        length = (track - width * (legs - 1) / legs) / legs
        centre = weights @ view.points() + 1j * (edges[index] + width / 2)
        tracks.append(_flown(belief, index, centre + _ladder(length, width / legs, legs)))
    return tracks


def swept_areas(belief: PlanningBelief) -> list[float]:
    pairs = zip(belief.units, belief.views, strict=True)
    return [unit.speed * unit.search_time * float(belief.weights @ s.width) for unit, s in pairs]


def cravens_rule(belief: PlanningBelief) -> list[Track]:
    """Sweep the cell with the best chance of a find, revise the map, and choose again."""
    unfound, tracks = belief.weights.astype(float), []
    for index, (unit, view) in enumerate(zip(belief.units, belief.views, strict=True)):
        spacing = max(float(belief.weights @ view.width), unit.least_spacing)
        left = unit.speed * unit.search_time
        # Where turns are dear, cells are larger, so that they take a third of the time at most.
        sizes = [
            _legs_of_square(unit, spacing, left / count) for count in range(1, CELLS_A_SORTIE + 1)
        ]
        turn = unit.turn_time * unit.speed
        legs = min((size for size in sizes if size * spacing >= 2 * turn), default=sizes[0])
        points, side = view.points(), legs * spacing
        centres, cell = np.unique(np.round(points / side) * side, return_inverse=True)
        pod = sweep_pods(unit.sensor.curve, view.width / np.float32(spacing))
        sweep, path = _ladder(side - spacing / 2, spacing, legs), list[complex]()
        while left > 0:
            best = np.argmax(np.bincount(cell, unfound * pod))
            mirrors = [
                centres[best] + each for each in (sweep, -sweep, sweep.conj(), -sweep.conj())
            ]
            nearest = min(mirrors, key=lambda way: abs(way[0] - path[-1]) if path else 0)
            needed = np.abs(np.diff([*path[-1:], *nearest])).sum() + legs * turn
            unfound *= 1 - pod * (cell == best) * min(left / needed, 1)
            path, left = [*path, *nearest], left - needed
        tracks.append(_flown(belief, index, np.array(path)))
    return tracks


def fixed_squares(belief: PlanningBelief, days_gone: int) -> Track:
    """A square a day, outward from the datum, whatever the map says."""
    unit, view = belief.units[0], belief.views[0]
    spacing = float(belief.weights @ view.width)
    legs = _legs_of_square(unit, spacing, unit.speed * unit.search_time)
    steps = np.add.outer(np.arange(-15, 16), 1j * np.arange(-15, 16)).ravel()
    step = steps[np.lexsort((np.angle(steps), np.abs(steps)))[days_gone]]
    centre = belief.weights @ view.points() + step * legs * spacing
    return _flown(belief, 0, centre + _ladder(legs * spacing, spacing, legs))


def _legs_of_square(unit: Unit, spacing: float, track: float) -> int:
    """The n for which n legs of n spacings, and their turns, take about `track` metres."""
    turn = unit.turn_time * unit.speed + spacing
    return max(int((np.sqrt(turn**2 + 4 * spacing * track) - turn) / (2 * spacing)), 2)


def _ladder(length: float, spacing: float, legs: int) -> Complexes:
    k = np.arange(2 * legs)
    return length * ((k + 1) // 2 % 2 - 0.5) + 1j * spacing * (k // 2 - (legs - 1) / 2)


def _flown(belief: PlanningBelief, index: int, points: Complexes) -> Track:
    unit = belief.units[index]
    limits = limits_of(unit, belief.plane)
    drift = followable(complex(belief.weights @ belief.views[index].velocities), limits)
    route = follow(points, drift, limits._replace(turn_time=0.0), NO_OBSTACLES)
    search = route.points[slice(*route.first[:2])]
    parts, slowing = [Part("free", 0, len(search) - 1)], limits._replace(holds_speed=False)
    done, _ = flown(unit, search, parts, belief.plane, slowing, NO_OBSTACLES)
    return done[0].track if done else Track.chain(unit.name, [])
