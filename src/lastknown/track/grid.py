"""The grid (histogram) filter: a probability for each cell of a line or a plane."""

import math
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from lastknown.arrays import Floats
from lastknown.belief.weights import log_of
from lastknown.errors import InputError
from lastknown.track import checks, pointwise
from lastknown.track.cells import bell_along, blur, deposit
from lastknown.track.factors import sources
from lastknown.track.gaussian import Gaussian
from lastknown.track.model import Model, Sensor
from lastknown.track.particles import Particles
from lastknown.track.series import Run, Timing, check_prior
from lastknown.track.stepping import Filter, run_steps


@dataclass(frozen=True, eq=False)
class GridRun(Run):
    probabilities: Floats  # (steps, cells) or (steps, cells, cells)


class GridFilter(Filter):
    """`axes` holds the evenly spaced centres of the cells, for each component of the state.

    The prior is a Gaussian, or a relative probability for each cell, or None for all alike. An
    angle's axis must make a whole turn. Otherwise the thing is taken to stay on the grid.
    """

    def __init__(
        self, model: Model, prior: Gaussian | ArrayLike | None, *, axes: ArrayLike | list[Floats]
    ) -> None:
        super().__init__(model)
        if model.states > 2:
            raise InputError(f"a grid holds 1 or 2 components, but the state has {model.states}")
        if model.motion.function and len(model.motion.control_noise):
            raise InputError("a grid cannot take control_noise through a function; add it to Q")
        self.axes = _axes(axes, model)
        self._shape = tuple(map(len, self.axes))
        self._plane: Any = (1, *self._shape)[-2:]
        self._wraps: Any = (False, *model.motion.is_angle.astype(bool).tolist())[-2:]
        self._cell = np.array([axis[1] - axis[0] for axis in self.axes])
        self._centres = np.array(np.meshgrid(*self.axes, indexing="ij")).reshape(model.states, -1)
        self._cells = Particles.even(self._centres.T, model.motion.angles)
        if prior is not None:
            self._cells = replace(self._cells.weigh(self._log_prior(prior)), log_likelihood=0.0)

    @property
    def probabilities(self) -> Floats:
        return self._cells.weights.reshape(self._shape).copy()

    @property
    def log_likelihood(self) -> float:
        return self._cells.log_likelihood

    def likelihood(self, observation: ArrayLike) -> Floats:
        """What the observation says by itself, as a probability for each cell."""
        fit = pointwise.log_fit(self.model, self._centres, self._row(observation), self._control)
        return Particles.even(self._centres.T).weigh(fit).weights.reshape(self._shape)

    def _log_prior(self, prior: Gaussian | ArrayLike) -> Floats:
        if isinstance(prior, Gaussian):
            check_prior(self.model, prior)
            identity = np.eye(self.model.states)
            # No narrower than a small part of a cell, so that an exact start has a place.
            spread = prior.covariance + np.diag(self._cell**2) / 1e8
            sensor = Sensor(identity, spread, angles=self.model.motion.angles)
            whole = Model(self.model.motion, sensor)
            fit = pointwise.log_fit(whole, self._centres, prior.mean.ravel(), np.empty(0))
            for k, axis in enumerate(self.axes):
                beyond = abs(prior.mean.ravel()[k] - axis.mean()) > len(axis) * self._cell[k] / 2
                if beyond and k not in self.model.motion.angles:
                    raise InputError("the prior's mean is off the grid; widen the axes")
            return fit
        chances = checks.numbers(prior, "the prior")
        if chances.shape != self._shape or chances.min() < 0 or not chances.any():
            raise InputError(f"the prior must be chances of shape {self._shape}, not all zero")
        return log_of(chances.ravel())

    def _moments(self) -> tuple[Floats, Floats]:
        return self._cells.moments()

    def _prepare(self, dt: float) -> None:
        self._matrices, noise = self.model.motion.over(np.full(1, dt))
        directions, variances = sources(noise[0])
        sigmas = self._on_plane(directions * np.sqrt(variances)).T
        self._bells = [bell_along(sigma, 4 * max(self._shape)) for sigma in sigmas if sigma.any()]
        self._places: Floats | None = None

    def _on_plane(self, offsets: Floats) -> Floats:
        """As rows and columns of cells."""
        cells = np.zeros((2, offsets.shape[1]))
        cells[-len(offsets) :] = offsets / self._cell[:, None]
        return cells

    def _predict(self, dt: float) -> None:
        """Move each cell's probability, then blur it along each source of noise."""
        model, control = self.model, self._control[:, None]
        if self._places is None or len(control) or model.motion.function:
            after = pointwise.moved(model, self._matrices, self._centres, dt, control)
            self._places = self._on_plane(after - self._centres[:, :1])
        chances = deposit(self._places, self._cells.weights, self._plane, self._wraps)
        for bell in self._bells:
            chances = blur(chances, bell, self._wraps)
        if (kept := chances.sum()) < 0.5:
            raise InputError(f"{1 - kept:.0%} of the belief moves off the grid; widen the axes")
        weights, total = log_of(chances.ravel() / kept), self.log_likelihood + math.log(kept)
        self._cells = Particles(self._centres.T, weights, model.motion.angles, total)

    def _update(self, observation: Floats) -> None:
        fit = pointwise.log_fit(self.model, self._centres, observation, self._control)
        self._cells = self._cells.weigh(fit)


def grid_filter(
    model: Model,
    prior: Gaussian | ArrayLike | None,
    observations: ArrayLike,
    *,
    axes: ArrayLike | list[Floats],
    **timing: Unpack[Timing],
) -> GridRun:
    return run_steps(
        model,
        prior,
        lambda start: GridFilter(model, start, axes=axes),
        observations,
        GridRun,
        lambda current: (current.probabilities,),
        **timing,
    )


def _axes(given: ArrayLike | list[Floats], model: Model) -> list[Floats]:
    nested = isinstance(given, list | tuple) and len(given) and np.ndim(given[0])
    axes = [checks.numbers(axis, "an axis") for axis in (given if nested else [given])]  # type: ignore[union-attr]
    if len(axes) != model.states:
        raise InputError(f"the state has {model.states} components, so give that many axes")
    for k, axis in enumerate(axes):
        steps = np.diff(axis.ravel())
        if axis.ndim != 1 or not len(steps) or np.ptp(steps) >= 1e-6 * steps.min():
            raise InputError("an axis must be a row of evenly rising numbers")
        if k in model.motion.angles and not np.isclose(steps[0] * len(axis), 2 * np.pi):
            raise InputError(
                "an angle's cells must fill one turn: linspace(-π, π, n, endpoint=False)"
            )
    return axes
