"""How well a scan suits a known map, from each of many poses. Poses are on the grid's own axes."""

import numpy as np

from lastknown.arrays import Bools, Floats, Ints
from lastknown.errors import InputError
from lastknown.jit import helper, kernel
from lastknown.slam.occupancy import FREE, OCCUPIED, OccupancyMap
from lastknown.slam.surfaces import index, merge

SIGMA = 0.1  # m, between a return and its wall
# What each outcome of a beam says for a pose. Right poses too send beams through glass and
# doors that were shut, so that counts for less than a return from open floor.
ON_WALL, IN_THE_OPEN, OFF_THE_MAP, THROUGH_A_WALL = 1.4, -3.2, 0.2, -1.5
WALL_DEPTH = 0.3  # m; a beam that ends this far behind a wall went through it
FARTHEST = 15  # cells; distances to walls are known up to this
QUARTERS = 4  # distances are kept in quarters of a cell
UNSEEN = 128  # added to the code of a cell that is not known to be free
WALL = 0  # the code of an occupied cell that is part of something long
SHORTEST_WALL = 1.0  # m
BLOCKED = 255  # the code of a beam that went through a wall
TILE = 512  # cells


class Likelihood:
    def __init__(self, grid: OccupancyMap) -> None:
        self.resolution = grid.resolution
        self._codes = _distances(grid.cells == OCCUPIED)
        self.walls = index(_walls(self._codes, grid))
        if len(self.walls.surface) < 10:
            raise InputError("the map has no walls beside free space, so there is nothing to go by")
        self._codes[grid.cells != FREE] += UNSEEN
        self._codes[_long_walls(grid)] = WALL
        codes = np.arange(256)
        distance = codes % UNSEEN / QUARTERS * grid.resolution
        near = np.exp(-0.5 * (distance / max(SIGMA, 1.5 * grid.resolution)) ** 2)
        near[codes % UNSEEN >= FARTHEST * QUARTERS] = 0
        far = np.where(codes < UNSEEN, IN_THE_OPEN, OFF_THE_MAP)
        self._worth = far + (ON_WALL - far) * near
        self._worth[BLOCKED] = THROUGH_A_WALL

    def score(self, poses: Floats, beams: Floats) -> Floats:
        """The mean worth of the beams: rows of x and y where each ended, then where it began."""
        scale = 1 / self.resolution
        in_cells = poses * [scale, scale, 1], beams * scale, WALL_DEPTH * scale
        return _score(self._codes, self._worth, *in_cells)


def _distances(occupied: Ints) -> Ints:
    """Tile by tile, since most of a large map is far from any wall."""
    from scipy import ndimage

    codes = np.full(occupied.shape, FARTHEST * QUARTERS, np.uint8)
    for row in range(0, occupied.shape[0], TILE):
        for column in range(0, occupied.shape[1], TILE):
            top, left = max(row - FARTHEST, 0), max(column - FARTHEST, 0)
            tile = np.s_[top : row + TILE + FARTHEST, left : column + TILE + FARTHEST]
            if occupied[tile].any():
                distance = ndimage.distance_transform_edt(~occupied[tile])
                codes[tile] = np.minimum(codes[tile], np.rint(distance * QUARTERS))
    return codes


def _long_walls(grid: OccupancyMap) -> Bools:
    from scipy import ndimage

    pieces, _ = ndimage.label(grid.cells == OCCUPIED, np.ones((3, 3)))
    spans = [max(s.stop - s.start for s in box) for box in ndimage.find_objects(pieces)]
    long: Bools = (np.array([0, *spans]) * grid.resolution >= SHORTEST_WALL)[pieces]
    return long


def _walls(codes: Ints, grid: OccupancyMap) -> Floats:
    """The walls as a surface, found from the free cells two cells off them."""
    off_wall = (codes >= 1.75 * QUARTERS) & (codes < 2.75 * QUARTERS) & (grid.cells == FREE)
    row, column = (index + 1 for index in np.nonzero(off_wall[1:-1, 1:-1]))
    around = np.array([[codes[row + i, column + j] for j in (-1, 0, 1)] for i in (-1, 0, 1)], float)
    slope = np.column_stack([(around[:, 2] - around[:, 0]).sum(0), (around[2] - around[0]).sum(0)])
    steepness = np.hypot(*slope.T)[:, None]
    normals = slope / np.maximum(steepness, 1e-9)
    places = np.column_stack([column, row]) + 0.5 - normals * around[1, 1, :, None] / QUARTERS
    surface = np.column_stack([places * grid.resolution, normals, np.ones(len(row))])
    return merge([surface[steepness[:, 0] > 3 * QUARTERS]])  # not midway between two walls


@kernel
def _score(codes: Ints, worth: Floats, poses: Floats, beams: Floats, depth: float) -> Floats:
    scores = np.zeros(len(poses))
    for i in range(len(poses)):
        cos, sin = np.cos(poses[i, 2]), np.sin(poses[i, 2])
        for j in range(len(beams)):
            x = poses[i, 0] + cos * beams[j, 0] - sin * beams[j, 1]
            y = poses[i, 1] + sin * beams[j, 0] + cos * beams[j, 1]
            dx, dy = beams[j, 2] - beams[j, 0], beams[j, 3] - beams[j, 1]
            length = np.sqrt(dx * dx + dy * dy)
            dx, dy = (cos * dx - sin * dy) / length, (sin * dx + cos * dy) / length
            code = _code(codes, x, y)
            if _blocked(codes, x, y, dx, dy, length, depth):
                code = BLOCKED
            scores[i] += worth[code] / len(beams)
    return scores


@helper
def _blocked(
    codes: Ints, x: float, y: float, dx: float, dy: float, length: float, depth: float
) -> bool:
    """Walk back along a beam, in strides as long as the way is known to be clear."""
    back, left_wall = 0.0, False  # a glancing beam runs beside its own wall for a while
    while back < length:
        code = _code(codes, x + back * dx, y + back * dy)
        clear = code % UNSEEN / QUARTERS
        if code == WALL and left_wall and back > depth:
            return True
        left_wall = left_wall or clear > 2
        back += max(clear - 0.5, 1.0)
    return False


@helper
def _code(codes: Ints, x: float, y: float) -> int:
    inside = 0 <= x < codes.shape[1] and 0 <= y < codes.shape[0]
    return codes[np.uint32(y), np.uint32(x)] if inside else UNSEEN + FARTHEST * QUARTERS
