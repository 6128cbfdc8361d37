"""A belief as a mean and a covariance."""

from functools import cached_property
from math import pi, tau
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lastknown.arrays import Floats
from lastknown.errors import InputError
from lastknown.track import checks
from lastknown.track.factors import factor_of


class Gaussian:
    """One number or a row of them for `covariance` is its diagonal.

    With a mean of shape (series, states) it is a separate belief for each series.
    """

    def __init__(self, mean: ArrayLike, covariance: ArrayLike) -> None:
        self.mean: Floats = np.array(checks.numbers(mean, "the mean"), ndmin=1)
        if self.mean.ndim > 2 or not self.mean.size:
            raise InputError(f"the mean has shape {self.mean.shape}, but must be (states,)")
        if self.mean.shape[1:] == (1,) and np.shape(covariance) == (len(self.mean),) * 2:
            self.mean = self.mean[:, 0]  # a column vector
        n = self.mean.shape[-1]
        stack = checks.covariances(covariance, n, "the covariance")
        if len(stack) not in (1, self.mean.size // n):
            raise InputError(f"there are {len(stack)} covariances for {self.mean.size // n} means")
        self.covariance: Floats = np.empty((*self.mean.shape, n))
        self.covariance[:] = stack
        self.covariance.flags.writeable = False  # its factor is kept

    def __repr__(self) -> str:
        return f"Gaussian(mean={self.mean!r}, covariance={self.covariance!r})"

    @property
    def sigma(self) -> Floats:
        return np.sqrt(self.covariance.diagonal(axis1=-2, axis2=-1))

    @cached_property
    def factors(self) -> Floats:
        n = self.mean.shape[-1]
        return factor_of(self.covariance.reshape(-1, n, n), "the prior's covariance")


def wrap(angles: Any) -> Any:
    """The same angles, from -π up to π. Those already there keep every digit."""
    return angles - tau * ((angles + pi) // tau)


def ellipse(covariances: Floats) -> tuple[Floats, Floats, Floats]:
    """Of the first two components: the long and short sigmas, and the long axis as x + iy."""
    variances, axes = np.linalg.eigh(covariances[..., :2, :2])
    sigmas = np.sqrt(np.maximum(variances, 0))
    return sigmas[..., 1], sigmas[..., 0], axes[..., 0, 1] + 1j * axes[..., 1, 1]


def region_radius(share: float) -> float:
    """How many sigmas out lies the ellipse that holds this share."""
    return float(np.sqrt(-2 * np.log1p(-share)))
