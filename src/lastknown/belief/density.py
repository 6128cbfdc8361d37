"""A smooth picture of weighted points on a grid.

One bandwidth for all would blur a precise clue or leave the outskirts speckled, so each cell is
smoothed over a square that holds a set number of effective points.
"""

import numpy as np

from lastknown.arrays import Bools, Floats

LEVELS = 7  # of smoothing, each twice as wide as the last
BLOCK = 2 ** (LEVELS - 2)  # a grid's sides must be multiples of this


def bandwidth_shares(mass: Floats, squares: Floats, neighbours: int) -> Floats:
    """From each cell's sum of weights and of their squares: its share to smooth at each level."""
    finer = np.ones((LEVELS + 1, *mass.shape), np.float32)
    for level in reversed(range(LEVELS - 1)):
        size = 2**level
        total, spread = (_softened(_block_sums(each, size)) for each in (mass, squares))
        effective = total**2 / (spread + 1e-300)
        enough = np.clip(1 + np.log2(effective / neighbours + 1e-9) / 2, 0, 1)
        finer[level + 1] = np.minimum(finer[level + 2], enough.repeat(size, 0).repeat(size, 1))
    finer[0] = 0
    return np.diff(finer, axis=0)


def smooth(mass: Floats, shares: Floats, is_open: Bools | None = None) -> Floats:
    """Each cell's mass is spread over the open cells round it, and none is lost to the others."""
    total = np.zeros(mass.shape, np.float32)
    for level, share in enumerate(shares):
        if (own := mass * share).any():
            size = 2 ** max(level - 1, 0)  # a wide Gaussian needs no fine detail to start from
            if is_open is not None:
                down, across = (_gaussians(length, size, 0.6 * 2**level) for length in mass.shape)
                kept = down.T @ is_open.astype(np.float32) @ across
                own = own / (kept.repeat(size, 0).repeat(size, 1) + 1e-9)
            total += blurred(own, 0.6 * 2**level, size)
    return total if is_open is None else total * is_open


def blurred(mass: Floats, sigma: float, size: int) -> Floats:
    """By a Gaussian of `sigma` cells, from blocks of `size`."""
    down, across = (_gaussians(length, size, sigma) for length in mass.shape)
    return down @ _block_sums(mass, size).astype(np.float32) @ across.T


def _block_sums(values: Floats, size: int) -> Floats:
    rows, columns = values.shape
    strips = values.reshape(rows // size, size, columns).sum(axis=1)
    sums: Floats = strips.reshape(-1, columns // size, size).sum(axis=2)
    return sums


def _softened(values: Floats) -> Floats:
    padded = np.pad(values, 1)
    rows = padded[:-2] + 2 * padded[1:-1] + padded[2:]
    return (rows[:, :-2] + 2 * rows[:, 1:-1] + rows[:, 2:]) / 16


def _gaussians(length: int, size: int, sigma: float) -> Floats:
    """A column for each block of `size` cells, which sums to 1."""
    apart = np.arange(length)[:, None] - (np.arange(0, length, size) + (size - 1) / 2)
    bells = np.exp(-0.5 * np.minimum(np.square(apart / sigma, dtype=np.float32), 40))
    normalised: Floats = bells / bells.sum(axis=0)
    return normalised
