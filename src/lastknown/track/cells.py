"""Moving and blurring the probability on a grid of rows and columns. A line is one row.

Places are in cells, as (row, column). `wraps` says of each axis whether it makes a whole turn;
otherwise what leaves is lost.
"""

import numpy as np

from lastknown.arrays import Floats
from lastknown.jit import helper, kernel

Wraps = tuple[bool, bool]


@helper
def _index(cell: int, size: int, wraps: bool) -> int:
    """-1 is off the grid."""
    return cell if 0 <= cell < size else cell % size if wraps else -1


@kernel
def deposit(places: Floats, mass: Floats, shape: tuple[int, int], wraps: Wraps) -> Floats:
    """Share each mass among the cells round its place, which keeps its mean."""
    total = np.zeros(shape)
    for k in range(len(mass)):
        y, x = places[0, k], places[1, k]
        if mass[k] == 0 or not abs(x) + abs(y) < 1e15:
            continue
        top, left = int(np.floor(y)), int(np.floor(x))
        for row in range(top, top + 1 + (y > top)):
            for column in range(left, left + 2):
                i, j = _index(row, shape[0], wraps[0]), _index(column, shape[1], wraps[1])
                if i >= 0 and j >= 0:
                    total[i, j] += mass[k] * (1 - abs(y - row)) * (1 - abs(x - column))
    return total


@kernel
def blur(chances: Floats, bell: Floats, wraps: Wraps) -> Floats:
    """A direct sum: a Fourier transform's rounding would drown the tails, where surprises lie."""
    (rows, columns), (height, width) = chances.shape, bell.shape
    padded, blurred = np.empty(columns + width), np.zeros(chances.shape)
    for row in range(rows):
        for k in range(columns + width):
            column = _index(k - width // 2, columns, wraps[1])
            padded[k] = chances[row, column] if column >= 0 else 0.0
        for i in range(height):
            target = _index(row + i - height // 2, rows, wraps[0])
            for j in range(width if target >= 0 else 0):
                share, source, into = bell[i, j], padded[width - 1 - j :], blurred[target]
                for k in range(columns if share else 0):
                    into[k] += share * source[k]
    return blurred


def bell_along(sigma: Floats, widest: int) -> Floats:
    """A normal curve along one direction, whose standard deviation is given in cells."""
    longest = np.abs(sigma).max()
    half = int(min(np.ceil(8 * longest), widest))
    along = np.arange(-half, half + 1)
    if longest < 0.7:  # samples of so narrow a bell would lose its variance
        mass = np.where(along, longest**2 / 2 * (np.abs(along) == 1), 1 - longest**2)
    else:
        mass = np.exp(-((along / longest) ** 2) / 2) / (longest * np.sqrt(2 * np.pi))
    reach = np.ceil(half * np.abs(sigma) / longest).astype(int)
    places = np.outer(sigma / longest, along) + reach[:, None]
    return deposit(places, mass, tuple((2 * reach + 1).tolist()), (False, False))
