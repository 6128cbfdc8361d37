"""Potential flow in water of any shape, by finite volumes on cut cells (Batty and others 2007).

The velocity is −∇φ, and each cell's outflows sum to its source. A face conducts by its wet length,
so a bank need not follow the grid, and a creek narrower than a cell still carries its share.
Points are east + i north, in metres.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import qdldl
import shapely
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from lastknown.arrays import Bools, Complexes, Floats, Ints, enumerate_repeats

SLIVER = 1e-3  # of a face; a shorter wet length would only spoil the arithmetic


@dataclass(frozen=True)
class WetCells:
    """The cells of a grid that hold water, and the wet faces between them."""

    xs: Floats  # the lines of the grid
    ys: Floats
    cells: Ints  # row × columns + column, rising
    pairs: Ints  # (west or south, east or north; face): places in `cells`
    lengths: Floats  # of water in each face

    @classmethod
    def of(cls, water: shapely.Geometry, xs: Floats, ys: Floats, joined_to: complex) -> "WetCells":
        """Only those that are joined to the one nearest a point."""
        rings = map(shapely.get_coordinates, shapely.get_rings(shapely.get_parts(water)))
        edges = np.vstack([np.hstack([ring[:-1], ring[1:]]) for ring in rings])
        columns = len(xs) - 1
        below, column, northward = _wet_faces(edges, ys[1:-1], xs)
        left, row, eastward = _wet_faces(edges[:, [1, 0, 3, 2]], xs[1:-1], ys)
        first = np.r_[below * columns + column, row * columns + left]
        second = first + np.repeat([columns, 1], [len(below), len(left)])
        cells, pairs = np.unique([first, second], return_inverse=True)
        every = cls(xs, ys, cells, pairs.reshape(2, -1), np.r_[northward, eastward])
        _, waters = connected_components(every._links(every.lengths), directed=False)
        is_kept = waters == waters[every.nearest(joined_to)]
        faces, renumbered = is_kept[every.pairs[0]], np.cumsum(is_kept) - 1
        return cls(xs, ys, cells[is_kept], renumbered[every.pairs[:, faces]], every.lengths[faces])

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.ys) - 1, len(self.xs) - 1

    @cached_property
    def centres(self) -> Complexes:
        row, column = np.unravel_index(self.cells, self.shape)
        centres: Complexes = middles(self.xs)[column] + 1j * middles(self.ys)[row]
        return centres

    @cached_property
    def _spans(self) -> Complexes:
        """Across each face, from centre to centre."""
        spans: Complexes = self.centres[self.pairs[1]] - self.centres[self.pairs[0]]
        return spans

    @cached_property
    def areas(self) -> Floats:
        """Of water in each cell, judged by its faces."""
        return self._sums(self.lengths * np.abs(self._spans)) / 4

    @cached_property
    def at_the_edge(self) -> Bools:
        row, column = np.unravel_index(self.cells, self.shape)
        at_edge: Bools = np.isin(row, [0, self.shape[0] - 1])
        return at_edge | np.isin(column, [0, self.shape[1] - 1])

    @cached_property
    def from_bank(self) -> Floats:
        """Roughly, in metres."""
        row, column = np.unravel_index(self.cells, self.shape)
        whole = np.diff(self.xs)[column] * np.diff(self.ys)[row]
        return self.distances(np.flatnonzero(self.areas < 0.99 * whole)) + np.sqrt(self.areas) / 2

    def nearest(self, point: complex) -> int:
        return int(np.abs(self.centres - point).argmin())

    def distances(self, sources: Ints | int) -> Floats:
        """By water and along the grid, from the nearest of those cells."""
        distances: Floats = dijkstra(self._ways, False, sources, min_only=True)
        return distances

    def along_the_middle(self, source: int) -> Ints:
        """Each cell's next step toward a source, on a way that keeps off the banks."""
        costs = np.abs(self._spans) / self.from_bank[self.pairs].mean(axis=0)
        _, onward = dijkstra(self._links(costs), False, source, return_predecessors=True)
        return np.where(onward < 0, source, onward)

    @cached_property
    def _ways(self) -> Any:
        return self._links(np.abs(self._spans))

    def _links(self, values: Floats) -> Any:
        return sparse.csr_array((values, tuple(self.pairs)), (len(self), len(self)))

    def _sums(self, values: Floats) -> Floats:
        """Over each cell's faces."""
        return np.bincount(self.pairs.ravel(), np.tile(values, 2), len(self)).astype(float)

    def potentials(self, is_held: Bools, held: Floats, sources: Floats) -> Floats:
        """(flow, cell): φ is `held` in the cells that are, and elsewhere they give out
        `sources`."""
        conductances = self.lengths / np.abs(self._spans)
        links = self._links(conductances)
        laplacian = (sparse.diags_array(self._sums(conductances)) - links - links.T).tocsr()
        free = laplacian[~is_held]
        solver = qdldl.Solver(free[:, ~is_held].tocsc())
        potentials = np.array(held, float)
        for potential, source in zip(potentials, sources, strict=True):
            known = free[:, is_held] @ potential[is_held]
            potential[~is_held] = solver.solve(source[~is_held] - known)
        return potentials

    def velocities(self, potential: Floats) -> Complexes:
        """In each cell: on each axis, the mean over the water in its two faces."""
        speeds = (potential[self.pairs[0]] - potential[self.pairs[1]]) / np.abs(self._spans)
        east, north = (
            self._sums(wet * speeds) / (self._sums(wet) + 1e-12)
            for wet in (
                self.lengths * (self._spans.real > 0),
                self.lengths * (self._spans.imag > 0),
            )
        )
        return east + 1j * north

    def outflow(self, potential: Floats, region: Bools) -> float:
        """From some cells to the rest, in m²/s."""
        flows = (
            self.lengths
            * (potential[self.pairs[0]] - potential[self.pairs[1]])
            / np.abs(self._spans)
        )
        return float(flows @ (region[self.pairs[0]] * 1.0 - region[self.pairs[1]]))

    def mean_near(self, values: Complexes, point: complex, radius: float) -> Any:
        """Over the water that is so near the cell nearest a point, along the last axis."""
        weights = self.areas * (self.distances(self.nearest(point)) <= radius)
        return values @ weights / weights.sum()

    def gridded(self, values: Complexes, margin: int, is_known: Bools | None = None) -> Complexes:
        """On the whole grid, with a border of NaN. The land takes the nearest value for `margin`
        cells, because a particle looks half a step ahead. The rest is NaN."""
        rows, columns = self.shape[0] + 2, self.shape[1] + 2
        grid = np.full((rows, columns), complex(np.nan, np.nan), np.complex64)
        is_done = np.pad(np.zeros(self.shape, bool), 1, constant_values=True).ravel()
        front = self.cells + 2 * (self.cells // self.shape[1]) + columns + 1
        flat = grid.ravel()
        flat[front] = values if is_known is None else np.where(is_known, values, flat[0])
        is_done[front] = True
        for _ in range(margin):
            reached = []
            for step in (1, -1, columns, -columns):
                fresh = front[~is_done[front + step]] + step
                flat[fresh], is_done[fresh] = flat[fresh - step], True
                reached.append(fresh)
            front = np.concatenate(reached)
        return grid


def middles(lines: Floats) -> Floats:
    return (lines[1:] + lines[:-1]) / 2


def _wet_faces(edges: Floats, lines: Floats, cuts: Floats) -> tuple[Ints, Ints, Floats]:
    """Where the lines y = `lines` are wet between x = `cuts`: which line, which gap between the
    cuts, and for how long. `edges` are the water's, as x0, y0, x1, y1."""
    first, last = np.searchsorted(lines, np.sort(edges[:, 1::2], axis=1)).T
    edge, nth = enumerate_repeats(last - first)
    (x0, y0, x1, y1), line = edges[edge].T, first[edge] + nth
    crossings = x0 + (lines[line] - y0) * (x1 - x0) / (y1 - y0)

    # Along each line, water and land take turns.
    order = np.lexsort((crossings, line))
    starts, ends = np.clip(crossings[order], cuts[0], cuts[-1]).reshape(-1, 2).T
    first, last = np.searchsorted(cuts[1:-1], [starts, ends])
    run, nth = enumerate_repeats(last - first + 1)
    gap = first[run] + nth
    lengths = np.minimum(ends[run], cuts[gap + 1]) - np.maximum(starts[run], cuts[gap])
    is_wet = lengths > SLIVER * np.diff(cuts)[gap]
    return line[order][::2][run][is_wet], gap[is_wet], lengths[is_wet]
