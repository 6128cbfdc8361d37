"""The shore in a window, indexed so that kernels can ask: is this land, does this step hit it?"""

from typing import NamedTuple

import numpy as np

from lastknown.arrays import Bools, Floats, Ints, enumerate_repeats
from lastknown.earth.geodesy import Window
from lastknown.earth.shorelines import Shorelines
from lastknown.jit import helper, kernel

CHART_ERROR = 1000.0  # metres by which a charted shore may miss the real waterline
CELLS, MOST_CELLS = 256, 2048  # along each side of the window
EDGES_A_CELL = 12  # of those that hold any; a more intricate shore gets finer cells


class Coast(NamedTuple):
    """Coordinates are in cells from the window's south-west corner."""

    west: float
    south: float
    cells_per_lon: float
    cells_per_lat: float
    cells: int  # along each side
    edges: Floats  # x0, y0, x1, y1, once for each cell that an edge touches, cell by cell
    first_edge: Ints  # where each cell's edges begin
    clearance: Floats  # whole cells of open water, or of solid land, round each cell


class Shore:
    """Shorelines, indexed window by window as they are needed."""

    def __init__(self, shorelines: Shorelines) -> None:
        self.shorelines = shorelines
        self._indexed: dict[Window, Coast] = {}

    def coast(self, window: Window) -> Coast:
        if window not in self._indexed:
            self._indexed[window] = index_rings(self.shorelines(window), window)
        return self._indexed[window]

    def on_land(self, lat: Floats, lon: Floats) -> Bools:
        return on_land(self._holding(Window.around(lat, lon)), lat, lon)

    def has_land(self, window: Window) -> bool:
        """In the window, or perhaps only near it."""
        return len(self._holding(window).edges) > 0

    def _holding(self, needed: Window) -> Coast:
        held = (window for window in list(self._indexed) if window.holds(needed))
        return self.coast(next(held, needed.padded(max(needed.size) + 1000)))


def index_rings(rings: list[Floats], window: Window) -> Coast:
    """Each ring has land on its left. They and the window may as well be in a plane."""
    coarse = _index(rings, window, CELLS)
    crowding = len(coarse.edges) / (np.count_nonzero(np.diff(coarse.first_edge)) + 1)
    finer = min(int(CELLS * crowding / EDGES_A_CELL), MOST_CELLS)
    return _index(rings, window, finer) if finer > 2 * CELLS else coarse


def _index(rings: list[Floats], window: Window, side: int) -> Coast:
    per_degree = side / np.array([window.east - window.west, window.north - window.south])
    edges = _short_edges([(ring - window[:2]) * per_degree for ring in rings])

    # No edge is longer than a cell, so the corners of its box name every cell that it touches.
    column, row = (np.clip(edges[:, axis::2], 0, side - 1).astype(int) for axis in (0, 1))
    cells = (row[:, :, None] * side + column[:, None, :]).reshape(-1, 4)
    cells.sort(axis=1)
    edge, corner = np.nonzero(np.diff(cells, axis=1, prepend=-1))
    cell = cells[edge, corner]
    per_cell = np.bincount(cell, minlength=side**2)
    return Coast(
        window.west,
        window.south,
        float(per_degree[0]),
        float(per_degree[1]),
        side,
        edges[edge[np.argsort(cell, kind="stable")]],
        np.r_[0, np.cumsum(per_cell)],
        _clearance(per_cell.reshape(side, side)),
    )


def _short_edges(rings: list[Floats]) -> Floats:
    """The rings' edges, cut into pieces no longer than a cell."""
    edges = np.vstack([np.empty((0, 4)), *(np.hstack([ring[:-1], ring[1:]]) for ring in rings)])
    pieces = np.ceil(np.abs(edges[:, 2:] - edges[:, :2]).max(axis=1)).astype(int)
    edge, nth = enumerate_repeats(pieces)
    start, end, count = edges[edge, :2], edges[edge, 2:], pieces[edge]
    shares = (nth / count)[:, None], ((nth + 1) / count)[:, None]
    return np.hstack([start * (1 - share) + end * share for share in shares])


@kernel
def _clearance(edge_counts: Ints) -> Floats:
    """The chessboard distance to the nearest shore cell, less one, in two sweeps."""
    side = len(edge_counts)
    distance = np.full((side + 2, side + 2), np.float32(4 * side))
    for way in (1, -1):
        for j in range(side):
            for i in range(side):
                y, x = (j + 1, i + 1) if way == 1 else (side - j, side - i)
                above = min(distance[y - way, x - 1], distance[y - way, x])
                nearest = min(above, min(distance[y - way, x + 1], distance[y, x - way])) + 1
                distance[y, x] = -1 if edge_counts[y - 1, x - 1] else min(distance[y, x], nearest)
    return distance


@helper
def _cell(coordinate: float, side: int) -> int:
    return min(max(int(coordinate), 0), side - 1)


@helper
def _in_cells(coast: Coast, place: complex) -> tuple[float, float]:
    x = (place.real - coast.west) * coast.cells_per_lon
    y = (place.imag - coast.south) * coast.cells_per_lat
    return x, y


@kernel
def on_land(coast: Coast, lat: Floats, lon: Floats) -> Bools:
    """By the winding number of the shore along a ray to the east."""
    edges, first_edge, side = coast.edges, coast.first_edge, coast.cells
    land = np.zeros(len(lat), np.bool_)
    known = np.full(side * side, -1, np.int8)  # a cell with no shore is all land or all water
    for i in range(len(lat)):
        x, y = _in_cells(coast, complex(lon[i], lat[i]))
        cell = _cell(y, side) * side + _cell(x, side)
        if known[cell] >= 0:
            land[i] = known[cell] > 0
            continue
        winding = 0
        for other in range(cell, (_cell(y, side) + 1) * side):
            for k in range(first_edge[other], first_edge[other + 1]):
                x0, y0, x1, y1 = edges[k, 0], edges[k, 1], edges[k, 2], edges[k, 3]
                if (y0 <= y) != (y1 <= y):
                    crossing = x0 + (y - y0) * (x1 - x0) / (y1 - y0)
                    if crossing > x and _cell(crossing, side) == other % side:
                        winding += 1 if y1 > y0 else -1
        land[i] = winding > 0
        if first_edge[cell] == first_edge[cell + 1] and 0 < min(x, y) <= max(x, y) < side:
            known[cell] = winding > 0
    return land


@helper
def clearance(coast: Coast, place: complex) -> float:
    """How many cells a place, longitude + i latitude, is clear of the shore."""
    x, y = _in_cells(coast, place)
    cells: float = coast.clearance[_cell(y, coast.cells) + 1, _cell(x, coast.cells) + 1]
    return cells


@helper
def landfall(coast: Coast, start: complex, end: complex) -> tuple[float, complex]:
    """The share of a straight step made before it meets the shore (above 1 if it never does), and
    the way that the shore runs there, with the land on its left."""
    x, y = _in_cells(coast, start)
    dx, dy = (end - start).real * coast.cells_per_lon, (end - start).imag * coast.cells_per_lat
    edges, side, share, shore = coast.edges, coast.cells, 2.0, 0j
    left, right = _cell(min(x, x + dx), side), _cell(max(x, x + dx), side)
    for row in range(_cell(min(y, y + dy), side), _cell(max(y, y + dy), side) + 1):
        first, last = row * side + left, row * side + right
        for k in range(coast.first_edge[first], coast.first_edge[last + 1]):
            ax, ay, bx, by = edges[k, 0] - x, edges[k, 1] - y, edges[k, 2] - x, edges[k, 3] - y
            side_a, side_b = dx * ay - dy * ax, dx * by - dy * bx
            # Land is on an edge's left, so a step onto land sees the edge run from left to right.
            if side_a >= 0 > side_b:
                along = (ax * by - ay * bx) / (side_b - side_a)
                if -1e-9 <= along <= min(share, 1):
                    share = max(along, 0.0)
                    shore = complex(
                        (bx - ax) / coast.cells_per_lon, (by - ay) / coast.cells_per_lat
                    )
    return share, shore
