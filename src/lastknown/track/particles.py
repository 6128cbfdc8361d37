"""A belief as a weighted cloud of states, and the steps that every particle filter is made of."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lastknown.arrays import Floats
from lastknown.belief import weights as weighting
from lastknown.errors import InputError
from lastknown.track.gaussian import Gaussian, wrap


@dataclass(frozen=True, eq=False)
class Particles:
    """Each step returns a new cloud."""

    states: Floats  # (particles, components)
    log_weights: Floats  # of weights that sum to 1
    angles: tuple[int, ...] = ()  # the components that are angles, in radians
    log_likelihood: float = 0.0  # of all that the cloud has been weighed by

    @classmethod
    def even(cls, states: Floats, angles: tuple[int, ...] = ()) -> "Particles":
        return cls(states, np.full(len(states), -np.log(len(states))), angles)

    def __len__(self) -> int:
        return len(self.states)

    @cached_property
    def weights(self) -> Floats:
        return np.exp(self.log_weights)

    @property
    def effective_size(self) -> float:
        return weighting.effective_size(self.weights)

    def moved(self, states: Floats) -> "Particles":
        return replace(self, states=states)

    def weigh(self, log_fit: Floats) -> "Particles":
        """Bayes's rule: `log_fit` is the log-likelihood of an observation for each particle."""
        log_weights = self.log_weights + log_fit
        total = weighting.log_total(log_weights)
        if not np.isfinite(total):
            raise InputError("no particle could have given that observation")
        log_weights -= total
        return Particles(self.states, log_weights, self.angles, self.log_likelihood + total)

    def resample(self, random: np.random.Generator, count: int | None = None) -> "Particles":
        """Equally weighted copies, as many as before unless `count` says otherwise."""
        chosen = weighting.resample(self.weights, count or len(self), random.random())
        even = Particles.even(self.states[chosen], self.angles)
        return replace(even, log_likelihood=self.log_likelihood)

    def moments(self) -> tuple[Floats, Floats]:
        """The mean and covariance. Angles are averaged round the circle."""
        weights = self.weights
        mean = weights @ self.states
        offsets = self.states - mean
        for angle in self.angles:
            mean[angle] = np.angle(weights @ np.exp(1j * self.states[:, angle]))
            offsets[:, angle] = wrap(self.states[:, angle] - mean[angle])
        return mean, (offsets.T * weights) @ offsets

    def gaussian(self) -> Gaussian:
        return Gaussian(*self.moments())
