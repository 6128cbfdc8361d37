"""Where much of the probability lies in little room. A heat map alone would hide it there."""

from typing import NamedTuple

import numpy as np

from lastknown.arrays import Floats
from lastknown.belief.weights import quantiles
from lastknown.earth.geodesy import Window
from lastknown.earth.positions import Position
from lastknown.search.probability_map import ProbabilityMap, window_holding

BINS, SPAN = 48, 4  # across a view, and across a pocket, which is so a twelfth of it


KNOT = 4  # times the radius that holds half of a pocket


class Pocket(NamedTuple):
    share: float
    place: Position  # of a particle in its middle
    window: Window  # round most of it


def pockets(
    chance: ProbabilityMap, weights: Floats, view: Window, least: float, most: int
) -> list[Pocket]:
    """Of those weights on the map's particles: the richest squares that share none, richest
    first."""
    west, south, east, north = view
    width, height = view.size
    side = max(width, height) / BINS
    column = np.floor((chance.lon - west) / (east - west) * width / side).astype(int)
    row = np.floor((chance.lat - south) / (north - south) * height / side).astype(int)
    left = np.flatnonzero((weights > 0) & (np.minimum(row, column) >= 0))
    left = left[(chance.lon[left] < east) & (chance.lat[left] < north)]
    found: list[Pocket] = []
    while len(found) < most and len(left):
        bins = np.bincount(row[left] * BINS + column[left], weights[left], BINS**2).reshape(
            BINS, BINS
        )
        squares = np.lib.stride_tricks.sliding_window_view(bins, (SPAN, SPAN)).sum(axis=(2, 3))
        if squares.max() < least:
            break
        first_row, first_column = np.unravel_index(squares.argmax(), squares.shape)
        is_inside = ((row[left] - first_row) // SPAN == 0) & (
            (column[left] - first_column) // SPAN == 0
        )
        inside, left = left[is_inside], left[~is_inside]
        found.append(_pocket(chance.lat[inside], chance.lon[inside], weights[inside]))
    return found


def _pocket(lat: Floats, lon: Floats, weights: Floats) -> Pocket:
    """If most of it lies in a much smaller knot, that is the pocket."""
    middle = quantiles(lat, weights, [0.5])[0], quantiles(lon, weights, [0.5])[0]
    apart = np.hypot(lat - middle[0], (lon - middle[1]) * np.cos(np.radians(middle[0])))
    half, nearly_all = quantiles(apart, weights, [0.5, 0.95])
    kept = apart <= (KNOT * half if 2 * KNOT * half < nearly_all else np.inf)
    place = Position(float(lat[apart.argmin()]), float(lon[apart.argmin()]))
    window = window_holding(lat[kept], lon[kept], weights[kept], 0.05)
    return Pocket(float(weights[kept].sum()), place, window)


def stretches_ashore(chance: ProbabilityMap) -> list[Pocket]:
    """Those that are worth a label."""
    return pockets(chance, chance.weights * chance.stranded, chance.window, least=0.03, most=6)
