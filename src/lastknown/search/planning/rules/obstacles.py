"""Where a unit may not go, held as a cautious raster; and the ground that it must climb over."""

import itertools
from typing import NamedTuple

import numpy as np
import shapely

from lastknown.arrays import Bools, Complexes, Floats
from lastknown.earth.coast import Shore
from lastknown.earth.geodesy import Plane, Window
from lastknown.earth.shorelines import waterlines
from lastknown.jit import helper, kernel
from lastknown.search.planning.limits import Limits

CELLS = 512  # along the longer side
DOCK = 0.02  # of the largest water; a smaller one is taken to open into it
UNREACHED = 100 * CELLS  # cells from a base, where there is no way
_STRIDE = 0.7  # cells between looks along a leg; the margin round an obstacle is wider


class Relief(NamedTuple):
    """On a square grid round the plane's centre."""

    cell: float = 0.0  # metres; zero if the ground is level, or not known
    heights: Floats = np.zeros((2, 2), np.float32)


class Obstacles(NamedTuple):
    corner: complex
    cell: float  # metres; zero if there is nothing to avoid
    clearance: Floats  # cells to the nearest blocked one; negative inside, by the depth
    distances: Floats  # (start or end, row, column): metres by the shortest way round
    relief: Relief = Relief()


NO_OBSTACLES = Obstacles(0j, 0.0, np.zeros((1, 1), np.float32), np.zeros((2, 1, 1), np.float32))


def map_obstacles(
    shores: list[Shore],
    plane: Plane,
    span: Complexes,
    bases: list[complex],
    ashore: Shore | None = None,
    margin: float = 0.0,
) -> Obstacles:
    """The land of `shores` and the water of `ashore`, and `margin` metres more, over the box that
    holds the points of `span`. All beyond the box is blocked."""
    corner = complex(span.real.min(), span.imag.min())
    cell = float(max(np.ptp(span.real), np.ptp(span.imag))) / CELLS
    row, column = np.indices((int(np.ptp(span.imag) / cell) + 1, int(np.ptp(span.real) / cell) + 1))
    centres = corner + cell * (column + 0.5 + 1j * (row + 0.5))
    window = Window.around(*plane.unproject(centres[::8, ::8].ravel())).padded(12 * cell)
    rings = [ring for each in filter(None, (*shores, ashore)) for ring in each.shorelines(window)]
    blocked = np.zeros(centres.shape, bool)
    for ring in waterlines(rings):
        dense = shapely.get_coordinates(shapely.LineString(ring).segmentize(cell / 111_700 / 4))
        at = (plane.project(dense[:, 1], dense[:, 0]) - corner) / cell
        at = at[(at.real >= 0) & (at.real < row.shape[1]) & (at.imag >= 0) & (at.imag < len(row))]
        blocked[at.imag.astype(int), at.real.astype(int)] = True
    if rings or ashore:
        lat, lon = plane.unproject(centres.ravel())
        for shore in shores:
            blocked |= shore.on_land(lat, lon).reshape(blocked.shape)
        if ashore:
            blocked |= ~ashore.on_land(lat, lon).reshape(blocked.shape)
    if not (shores or blocked.any()):  # far inland
        return NO_OBSTACLES
    from scipy import ndimage  # slow to import, and aircraft in open sky never need it

    blocked = ndimage.binary_dilation(blocked, np.ones((3, 3)), border_value=1)
    depth = ndimage.distance_transform_edt
    blocked = depth(~blocked) * cell <= margin if margin else blocked
    signed = np.where(blocked, -depth(blocked), depth(~blocked))
    clearance = signed.astype(np.float32)
    least = 0.0 if ashore else DOCK  # a team on a small island stays there
    distances = [_distances(~blocked, (base - corner) / cell, least) * cell for base in bases]
    return Obstacles(corner, cell, clearance, np.array(distances, np.float32))


def _distances(free: Bools, base: complex, least: float) -> Floats:
    """In cells, from a base. One that is shut in a dock joins the nearest open water."""
    if np.isnan(base) or not free.any():
        return np.zeros(free.shape)
    from scipy import ndimage, sparse

    row, column = np.indices(free.shape)
    waters, _ = ndimage.label(free)
    sizes = np.bincount(waters.ravel())
    is_open = free & (sizes[waters] >= least * sizes[1:].max())
    straight = np.abs(column + 0.5 + 1j * (row + 0.5) - base)
    source = np.argmin(np.where(is_open, straight, np.inf))
    node, flat, width = np.flatnonzero(free), free.ravel(), free.shape[1]
    links = []
    for step, length in ((1, 1), (width, 1), (width + 1, 2**0.5), (width - 1, 2**0.5)):
        start = node[flat[node + step]]  # the border is blocked, so no step leaves the raster
        links.append([np.full(len(start), length), start, start + step])
    lengths, starts, ends = np.hstack(links)
    graph = sparse.csr_array(
        (lengths, (starts.astype(int), ends.astype(int))), (free.size, free.size)
    )
    found: Floats = sparse.csgraph.dijkstra(graph, False, source) + straight.flat[source]
    return np.minimum(found, UNREACHED).reshape(free.shape)


@helper
def _cell_of(obstacles: Obstacles, point: complex) -> tuple[int, int]:
    rows, columns = obstacles.clearance.shape
    place = (point - obstacles.corner) * (1 / obstacles.cell)
    return min(max(int(place.imag), 0), rows - 1), min(max(int(place.real), 0), columns - 1)


@kernel
def trespass(obstacles: Obstacles, start: complex, end: complex) -> float:
    """Metres of a leg that are blocked; the deeper ones count for more, to show the way out."""
    if obstacles.cell == 0:
        return 0.0
    cells = abs(end - start) / obstacles.cell
    done, total = 0.0, 0.0
    while True:
        share = min(done / (cells + 1e-9), 1.0)
        clearance = obstacles.clearance[_cell_of(obstacles, start + (end - start) * share)]
        stride = max(abs(clearance) - 1.5, _STRIDE)
        if clearance < 0:
            total += min(stride, max(cells - done, _STRIDE)) * (1 - clearance / 16)
        if share == 1:
            return total * obstacles.cell
        done += stride


@kernel
def in_sight(obstacles: Obstacles, origin: complex, points: Complexes) -> Bools:
    clear = np.zeros(len(points), np.bool_)
    for i in range(len(points)):
        clear[i] = trespass(obstacles, origin, points[i]) == 0
    return clear


@helper
def transit(obstacles: Obstacles, which: int, base: complex, point: complex) -> float:
    """Metres from a base (0 the start, 1 the end) round any obstacle; 0 if the way is straight."""
    if trespass(obstacles, base, point) == 0:
        return 0.0
    row, column = _cell_of(obstacles, point)
    return float(obstacles.distances[which, row, column]) + obstacles.cell


def way_round(obstacles: Obstacles, which: int, base: complex, point: complex) -> list[complex]:
    """The turning points between a point and a base, in that order."""
    if trespass(obstacles, base, point) == 0:
        return []
    distances = obstacles.distances[which]
    row, column = np.array([point - obstacles.corner]).view(float)[::-1] // obstacles.cell
    row, column, trail = int(row), int(column), []
    steps = np.hypot(*np.mgrid[-1:2, -1:2]) * obstacles.cell
    while True:
        trail.append(obstacles.corner + obstacles.cell * complex(column + 0.5, row + 0.5))
        around = distances[row - 1 : row + 2, column - 1 : column + 2]
        onward = np.where(around < distances[row, column], around + steps, np.inf)
        if np.isinf(onward).all():
            break
        down, across = divmod(int(onward.argmin()), 3)
        row, column = row + down - 1, column + across - 1
    turns = [point]
    for here, onward_point in itertools.pairwise(trail):
        if trespass(obstacles, turns[-1], onward_point) > 0:
            turns.append(here)
    return turns[1:] + trail[-1:] * (trespass(obstacles, turns[-1], base) > 0)


@helper
def room_at(obstacles: Obstacles, point: complex) -> float:
    """Metres to the nearest obstacle, at least."""
    if not obstacles.cell:
        return np.inf
    return float(obstacles.clearance[_cell_of(obstacles, point)] - 1.5) * obstacles.cell


@kernel
def clearance_at(obstacles: Obstacles, points: Complexes) -> Floats:
    clear = np.empty(len(points))
    for i in range(len(points)):
        clear[i] = room_at(obstacles, points[i])
    return clear


@helper
def climbing(relief: Relief, limits: Limits, start: complex, end: complex) -> float:
    """The seconds that a leg loses to slopes too steep to follow at full speed."""
    if not relief.cell:
        return 0.0
    steps = int(abs(end - start) / relief.cell) + 1
    level = abs(end - start) / steps / limits.speed
    lost, height = 0.0, _height(relief, start)
    for step in range(1, steps + 1):
        rise = _height(relief, start + (end - start) * (step / steps)) - height
        lost += max(max(rise / limits.climb, -rise / limits.descent) - level, 0.0)
        height += rise
    return lost


@helper
def _height(relief: Relief, point: complex) -> float:
    grid, last = relief.heights, len(relief.heights) - 1
    x = min(max(point.real / relief.cell + last / 2, 0.0), last - 1e-6)
    y = min(max(point.imag / relief.cell + last / 2, 0.0), last - 1e-6)
    row, column = int(y), int(x)
    south = grid[row, column] + (x - column) * (grid[row, column + 1] - grid[row, column])
    north = grid[row + 1, column] + (x - column) * (
        grid[row + 1, column + 1] - grid[row + 1, column]
    )
    return float(south + (y - row) * (north - south))


@kernel
def distance_from(obstacles: Obstacles, which: int, base: complex, points: Complexes) -> Floats:
    """Metres of transit between a base and each point; zero if there is no such base."""
    distances = np.zeros(len(points))
    for i in range(len(points) if base == base else 0):
        distances[i] = max(abs(points[i] - base), transit(obstacles, which, base, points[i]))
    return distances
