"""Any path at all, for an autopilot: the best tour of a lattice laid over the probability.

The lattice's spacing and angle come from the sensor and the belief, never from an input's grid.
"""

from typing import NamedTuple

import numpy as np

from lastknown.arrays import Complexes, Floats, Ints
from lastknown.belief.weights import quantiles
from lastknown.search.detection.curves import sweep_pods
from lastknown.search.planning.belief import UnitView
from lastknown.search.planning.limits import Limits, Route
from lastknown.search.planning.paths.touring import TourLattice, best_tour
from lastknown.search.planning.patterns.blocks import follow
from lastknown.search.planning.patterns.seeding import followable
from lastknown.search.planning.rules.obstacles import Obstacles, clearance_at, distance_from
from lastknown.search.planning.rules.scoring import clearance_from

MOST_NODES = 8000  # in one flight; a longer one is left to the patterns
WIDEST = 700  # nodes along a side
TURNS_PER_NODE = 8000
BORDER = 3


class _Grid(NamedTuple):
    corner: complex
    step: complex  # to the next column; 1j times it is to the next row
    prize: Floats  # (row, column)
    best: Ints  # the nodes that the track could visit at most, best first

    @property
    def points(self) -> Complexes:
        row, column = np.indices(self.prize.shape).reshape(2, -1)
        points: Complexes = self.corner + self.step * (column + 1j * row)
        return points

    @property
    def promise(self) -> float:
        return float(self.prize.flat[self.best].sum())


def free_path(
    view: UnitView, gains: Floats, limits: Limits, obstacles: Obstacles, others: Floats, seed: int
) -> Route | None:
    """`others` are the footprints to keep clear of. None if no such path suits the unit."""
    gain, points = (gains * view.findable).mean(axis=0), view.points()
    if not gain.sum() > 0:
        return None
    drift = followable(complex(gain @ view.velocities / gain.sum()), limits)
    track = limits.time * limits.speed * (1 - abs(drift / limits.speed) ** 2)
    width = float(gain @ view.width / gain.sum())

    def grid(spacing: float, angle: float) -> _Grid:
        prize = gain * sweep_pods(view.curve, view.width / np.float32(spacing))
        return _grid(points, prize, spacing * np.exp(1j * angle), track)

    spacings = np.unique(np.maximum(width * 2 ** (np.arange(-5, 4) / 4), limits.least_spacing))
    spacing = max(spacings, key=lambda spacing: grid(spacing, 0.3).promise)
    if not 8 <= track / spacing <= MOST_NODES:
        return None
    chosen = max(
        (grid(spacing, a) for a in np.arange(0.1, np.pi / 2, 0.2)), key=lambda g: g.promise
    )
    lattice = _lattice(chosen, limits, obstacles, others, abs(drift) * limits.time / 2)
    first = _serpentine(lattice, int(track / spacing))
    if len(first) < 8:
        return None
    turns = TURNS_PER_NODE * min(max(len(first), 200), 2000)
    tour = best_tour(lattice, first, track / spacing, limits.most_waypoints - 4, turns, seed)
    return follow(
        _corners(chosen.points[tour], limits.most_waypoints - 2), drift, limits, obstacles
    )


def _grid(points: Complexes, prize: Floats, step: complex, track: float) -> _Grid:
    from scipy.ndimage import gaussian_filter

    local, some = points / step, slice(None, None, 16)
    low, size = [], []
    for axis in (local.imag, local.real):
        start, middle, end = quantiles(axis[some], prize[some] + 1e-30, [0.001, 0.5, 0.999])
        low.append(max(start, middle - WIDEST / 2) - BORDER - 2)
        size.append(int(min(end, middle + WIDEST / 2) - low[-1]) + BORDER + 3)
    row, column = np.rint(local.imag - low[0]).astype(int), np.rint(local.real - low[1]).astype(int)
    inside = (row >= 0) & (row < size[0]) & (column >= 0) & (column < size[1])
    node, count = (row * size[1] + column)[inside], int(track / abs(step)) + 1
    sums, numbers = (np.bincount(node, w, size[0] * size[1]) for w in (prize[inside], None))
    # Where a node has few particles, it borrows from its neighbours rather than chase noise.
    typical = max(np.sort(numbers)[-min(count, len(numbers))], 1)
    sums = gaussian_filter(sums.reshape(size), np.sqrt(max(30 / typical - 1, 0) / (4 * np.pi)))
    return _Grid(complex(low[1], low[0]) * step, step, sums, np.argsort(-sums, axis=None)[:count])


def _lattice(
    grid: _Grid, limits: Limits, obstacles: Obstacles, others: Floats, slack: float
) -> TourLattice:
    """`slack` is how far the drift may carry a node from where it is at half time."""
    points, spacing = grid.points, abs(grid.step)
    clear = np.minimum(clearance_at(obstacles, points), clearance_from(others, points))
    closed = np.ones(grid.prize.shape, bool)
    inner = slice(BORDER, -BORDER)
    closed[inner, inner] = (clear < slack + 0.75 * spacing).reshape(closed.shape)[inner, inner]
    bases = enumerate((limits.start_at, limits.end_at))
    start, end = (distance_from(obstacles, k, base, points) / spacing for k, base in bases)
    closed |= (start + end > limits.time * limits.speed / spacing).reshape(closed.shape)
    half_turn = limits.turn_time * limits.speed / spacing
    return TourLattice(len(closed.T), grid.prize.ravel(), closed.ravel(), start, end, half_turn)


def _serpentine(lattice: TourLattice, count: int) -> Ints:
    """The best open nodes, row by row, to and fro."""
    prize = np.where(lattice.closed, 0, lattice.prize)
    nodes = np.argsort(-prize)[:count]
    row, column = np.divmod(nodes := nodes[prize[nodes] > 0], lattice.columns)
    return nodes[np.lexsort((np.where(row % 2, -column, column), row))]


def _corners(points: Complexes, most: int) -> Complexes:
    """Without the points on a straight line and, if there are too many, the slightest bends."""
    while len(points) > 2:
        legs = np.diff(points)
        turns = legs[1:] * legs[:-1].conjugate()
        area = np.abs(turns.imag) + np.maximum(-turns.real, 0)
        if (straight := area < 1e-6 * np.abs(turns)).any():
            points = points[np.r_[True, ~straight, True]]
        elif len(points) > most:
            points = np.delete(points, 1 + np.argmin(area))
        else:
            break
    return points
