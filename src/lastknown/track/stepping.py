"""What every filter that runs a step at a time has in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from math import isclose, isnan, nan
from typing import Any, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike

from lastknown.arrays import Floats
from lastknown.errors import InputError
from lastknown.track import checks
from lastknown.track.gaussian import Gaussian
from lastknown.track.model import Model
from lastknown.track.series import UNEVEN, Run, Timing, check_controls, prior_of, read_series

S = TypeVar("S", bound="Filter")
R = TypeVar("R", bound=Run)


class Filter(ABC):
    """Call `step` with each observation; or `predict` and `update` in any order."""

    def __init__(self, model: Model) -> None:
        model.check_stacks(None)
        self.model, self._started = model, False
        self._control = np.zeros(model.motion.controls)
        self._dt = nan  # which equals nothing

    @property
    def belief(self) -> Gaussian:
        return Gaussian(*self._moments())

    @property
    @abstractmethod
    def log_likelihood(self) -> float:
        """Of all the observations so far."""

    @abstractmethod
    def _moments(self) -> tuple[Floats, Floats]:
        """The mean and covariance, as new arrays."""

    @abstractmethod
    def _prepare(self, dt: float) -> None:
        """Get ready for steps of a new length."""

    @abstractmethod
    def _predict(self, dt: float) -> None: ...

    @abstractmethod
    def _update(self, observation: Floats) -> None: ...

    def step(
        self, observation: ArrayLike, dt: float = 1.0, control: ArrayLike | None = None
    ) -> None:
        """Predict, then update. The prior is the state at the first step, which only updates."""
        row = self._row(observation)
        if self._started:
            self.predict(dt, control)
        self.update(row, control)

    def predict(self, dt: float = 1.0, control: ArrayLike | None = None) -> None:
        self._set_step(dt, control)
        self._predict(dt)
        self._started = True

    def update(self, observation: ArrayLike, control: ArrayLike | None = None) -> None:
        """NaN marks a missing component. Sensors see `control`, or else the last one given."""
        if control is not None:
            self._set_control(control)
        self._update(self._row(observation))
        self._started = True

    def _set_step(self, dt: float, control: ArrayLike | None) -> None:
        self._set_control(() if control is None else control)
        self._set_dt(dt)

    def _set_dt(self, dt: float) -> None:
        if dt != self._dt:
            checks.positive(dt, "dt", or_zero=True)
            changed = not (isnan(self._dt) or isclose(dt, self._dt, rel_tol=1e-4))
            if changed and self.model.motion.needs_even_steps:
                raise InputError(UNEVEN)
            self._prepare(float(dt))
            self._dt = dt

    def _set_control(self, control: ArrayLike) -> None:
        values = checks.numbers(control, "the control").ravel()
        check_controls(self.model, len(values))
        self._control[:] = values

    def _row(self, observation: ArrayLike) -> Floats:
        row = checks.numbers(observation, "the observation", missing=True).ravel()
        if len(row) != self.model.width:
            width = self.model.width
            raise InputError(f"the observation has {len(row)} components, but must have {width}")
        if np.isinf(row).any():
            raise InputError("the observation is infinite; mark what is missing with NaN")
        return row

    def _through(self, rows: Floats, dts: Floats, controls: Floats) -> Iterator[None]:
        """`step` on each row of a series that has been checked as a whole."""
        infinite = set(np.nonzero(np.isinf(rows))[0])
        for t, dt in enumerate(np.broadcast_to(dts, len(rows)).tolist()):
            self._control[:] = controls[t]
            try:
                if t:
                    self._set_dt(dt)
                    self._predict(dt)
                self._update(self._row(rows[t]) if t in infinite else rows[t])
            except InputError as error:
                raise InputError(f"step {t}: {error}") from None
            yield


def run_steps(
    model: Model,
    prior: Any,
    start: Callable[[Any], S],
    observations: ArrayLike,
    kind: type[R],
    extras: Callable[[S], tuple[Any, ...]],
    **timing: Unpack[Timing],
) -> R:
    """Run `start(prior)` through each series, keeping its beliefs and its `extras`."""
    series, runs = read_series(model, observations, **timing), []
    separate = isinstance(prior, Gaussian) and prior.mean.ndim == 2
    if separate and len(prior.mean) != len(series.observations):
        raise InputError(
            f"there are {len(prior.mean)} priors for {len(series.observations)} series"
        )
    for index in range(len(series.observations)):
        (rows,), (dts,), (controls,), _ = series.one(index)
        current = start(prior_of(prior, index))
        steps = current._through(rows, dts, controls)
        kept = [(*current._moments(), *extras(current)) for _ in steps]
        means, covariances, *rest = map(np.array, zip(*kept, strict=True))
        runs.append(kind(means, covariances, current.log_likelihood, *rest))
    return kind.stacked(runs) if series.many else runs[0]
