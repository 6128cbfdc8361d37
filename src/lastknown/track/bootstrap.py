"""The particle filter, for beliefs of any shape."""

import logging
from dataclasses import dataclass
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from lastknown.arrays import Floats
from lastknown.belief.random import normals, particle_keys
from lastknown.errors import InputError
from lastknown.track import pointwise
from lastknown.track.factors import sources
from lastknown.track.gaussian import Gaussian, wrap
from lastknown.track.model import Model
from lastknown.track.particles import Particles
from lastknown.track.series import Run, Timing, check_prior
from lastknown.track.stepping import Filter, run_steps

TOO_FEW = 5  # effective particles


@dataclass(frozen=True, eq=False)
class ParticleRun(Run):
    effective_sizes: Floats  # (steps,)


class ParticleFilter(Filter):
    """Each particle follows the motion with its own noise, and is weighed by the observations.

    The cloud is resampled when it is worth less than half its number.
    """

    def __init__(
        self, model: Model, prior: Gaussian | Particles, *, particles: int = 10_000, seed: int = 0
    ) -> None:
        super().__init__(model)
        count = len(prior) if isinstance(prior, Particles) else particles
        if count < 2:
            raise InputError(f"a particle filter needs 2 particles or more: {count}")
        self._random, self._draws, self._warned = np.random.default_rng(seed), 0, False
        self._keys = particle_keys(int(self._random.integers(2**31)), 0, count)
        if not isinstance(prior, Particles):
            check_prior(model, prior)
            prior = Particles.even((prior.mean.reshape(-1, 1) + self._noise(prior.factors[0])).T)
        if prior.states.shape[1:] != (model.states,):
            raise InputError(f"particles of shape {prior.states.shape} need {model.states} columns")
        self.particles = Particles(prior.states, prior.log_weights, model.motion.angles)

    @property
    def log_likelihood(self) -> float:
        return self.particles.log_likelihood

    def _moments(self) -> tuple[Floats, Floats]:
        return self.particles.moments()

    def _noise(self, factor: Floats) -> Floats:
        directions, variances = sources(factor)
        draws = normals(self._keys, self._draws, len(factor))
        self._draws += len(factor) + 1
        root: Floats = directions * np.sqrt(variances)
        noise: Floats = root @ draws.astype(float)
        return noise

    def _prepare(self, dt: float) -> None:
        self._matrices, self._factors = self.model.motion.over(np.full(1, dt))

    def _predict(self, dt: float) -> None:
        cloud, motion, controls = self.particles, self.model.motion, self._control[:, None]
        if cloud.effective_size < len(cloud) / 2:
            cloud = cloud.resample(self._random)
        if motion.function and len(motion.control_noise):
            controls = controls + self._noise(np.diag(motion.control_noise))
        states = pointwise.moved(self.model, self._matrices, cloud.states.T, dt, controls)
        states += self._noise(self._factors[0])
        for angle in motion.angles:
            states[angle] = wrap(states[angle])
        self.particles = cloud.moved(states.T)

    def _update(self, observation: Floats) -> None:
        fit = pointwise.log_fit(self.model, self.particles.states.T, observation, self._control)
        self.particles = self.particles.weigh(fit)
        if self.particles.effective_size < TOO_FEW and not self._warned:
            self._warned = True
            logging.getLogger("lastknown").warning(
                "Almost no particle fits an observation, so the cloud is surer than it should be. "
                "Use more particles or a narrower prior, or check the model's noise."
            )


def particle_filter(
    model: Model,
    prior: Gaussian | Particles,
    observations: ArrayLike,
    *,
    particles: int = 10_000,
    seed: int = 0,
    **timing: Unpack[Timing],
) -> ParticleRun:
    """The cloud's mean and covariance at each step. `ParticleFilter` gives the cloud itself."""
    return run_steps(
        model,
        prior,
        lambda start: ParticleFilter(model, start, particles=particles, seed=seed),
        observations,
        ParticleRun,
        lambda current: (current.particles.effective_size,),
        **timing,
    )
