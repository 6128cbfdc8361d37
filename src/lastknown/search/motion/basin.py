"""The water that a case drifts in: gathers the forcing and coast that particles need, and runs the
kernel on them."""

from dataclasses import dataclass, field, replace
from threading import Lock

import numpy as np

from lastknown.arrays import Bools, Floats, Ints
from lastknown.belief.weights import quantiles
from lastknown.earth.coast import Shore
from lastknown.earth.geodesy import Window
from lastknown.earth.times import Period, format_time
from lastknown.earth.units import DAY, HOUR, MINUTE, format_chance
from lastknown.errors import InputError
from lastknown.forcing.field import Field, Forcing, require_times, steady
from lastknown.search.histories import Frame, Histories, Paths
from lastknown.search.motion import state as rows
from lastknown.search.motion.advection import advect
from lastknown.search.motion.forcing_error import ForcingError
from lastknown.search.motion.guidance import Guides
from lastknown.search.motion.state import Sea

LONGEST_DRIFT = 120 * DAY
HIGHEST_LATITUDE = 89.8
# Refused: more than this share of the probability, outside the forcing for more than this share
# of the drift. Less than that keeps its last value, and is reported.
MATERIAL = (0.2, 0.0), (0.05, 0.25)
USUAL_SPEED = 1.6  # m/s; sizes the first window
REFLOAT_HALF_LIFE = 12 * HOUR  # about one tide. It is a judgement.
_READING = Lock()  # NetCDF files cannot be read from two threads


@dataclass(frozen=True)
class Environment:
    current: Forcing
    wind: Forcing | None
    current_error: ForcingError
    wind_error: ForcingError
    shore: Shore
    refloat_half_life: float = REFLOAT_HALF_LIFE
    # If the current is a river or a tide, worked out from the shore: how to make it reach farther.
    inshore_mend: str = ""

    @property
    def step(self) -> float:
        """The longest step in which 1 m/s does not cross a grid cell, and the tide is resolved."""
        limit = 15 * MINUTE
        for forcing in filter(None, (self.current, self.wind)):
            limit = min(limit, forcing.spacing / 1.0)
            if forcing.times is not None and len(forcing.times) > 1:
                limit = min(limit, float(np.median(np.diff(forcing.times))))
        return next((m * MINUTE for m in (15, 10, 5, 3, 2) if m * MINUTE <= limit + 1), MINUTE)

    def fields(self, window: Window, period: Period) -> tuple[Field, Field]:
        with _READING:
            wind = self.wind or steady(0)
            return self.current.field(window, period), wind.field(window, period)


def at_rest(x: Floats, y: Floats, begins: Floats) -> Floats:
    """The state (KEPT, particle) of things with no leeway and no errors, about to drift."""
    particles = np.zeros((rows.KEPT, len(x)), np.float32)
    particles[rows.RESTS : rows.NO_WIND + 1] = np.inf
    particles[[rows.X, rows.WEST, rows.EAST]] = x
    particles[[rows.Y, rows.SOUTH, rows.NORTH]] = y
    particles[rows.BEGINS] = begins
    return particles


@dataclass(frozen=True)
class Stretch:
    """A part of some particles' drift. The last axis of each array runs over them."""

    first_step: int
    knots: Ints  # at which to record them; the last ends the stretch
    horizon: int  # the last knot of the whole drift, so that all its stretches share one window
    keys: Ints
    company: Floats
    guides: Guides
    is_told: bool = False  # the company's noise is the only noise, however far off it is

    def of(self, chosen: Bools) -> "Stretch":
        table, aim, *arrays = self.guides
        own = [np.ascontiguousarray(each[..., chosen]) for each in (self.company, *arrays)]
        guides = Guides(table, aim[chosen] if len(aim) else aim, *own[1:])
        return replace(self, keys=self.keys[chosen], company=own[0], guides=guides)


@dataclass(frozen=True)
class Basin:
    frame: Frame
    environment: Environment
    start_window: Window
    _seas: dict[tuple[Window, int], Sea] = field(default_factory=dict, init=False)
    _lock: Lock = field(default_factory=Lock, init=False)

    def advance(self, particles: Floats, stretch: Stretch, widening: int = 1) -> list[Floats]:
        """The state at the end of the stretch; x, y and the time of stranding at its knots; and the
        guides' log ratios. Any particles that leave the window are followed again, in a wider
        one."""
        margin = widening * (5000 + USUAL_SPEED * stretch.horizon * self.frame.step)
        window = self.start_window.padded(margin)
        sea = self._sea(window, stretch.horizon)
        if stretch.is_told:
            told = sea.current_error._replace(reach=np.inf)
            sea = sea._replace(current_error=told, wind_error=sea.wind_error._replace(sigma=0.0))
        after = particles.copy(order="C")
        table, aim, expected, log_ratios = stretch.guides
        guides = Guides(table, aim, expected.copy(), log_ratios.copy())
        record = np.empty((3, len(stretch.knots), particles.shape[1]), np.float32)
        room = np.empty((rows.ROWS + 5, rows.TILE), np.float32)
        timing = stretch.first_step, stretch.knots
        advect(
            sea,
            self.frame,
            *timing,
            stretch.keys,
            after,
            stretch.company,
            guides if len(table) else None,
            record,
            room,
        )
        results = [after, record, guides.log_ratios]
        if (left := self._left(window, after)).any():
            again = self.advance(particles[:, left], stretch.of(left), 2 * widening)
            for result, part in zip(results, again, strict=True):
                result[..., left] = part
        return results

    def as_paths(
        self, histories: Histories, knots: Ints, record: Floats, particles: Floats
    ) -> Paths:
        """From what `advance` gives."""
        x, y, strands = record
        unforced = particles[rows.NO_CURRENT : rows.NO_WIND + 1].copy()
        return Paths(self.frame, histories, knots, x, y, unforced, strands)

    def _left(self, window: Window, particles: Floats) -> Bools:
        origin = np.array([self.frame.lon, self.frame.lat] * 2)[:, None]
        west, south, east, north = origin + particles[rows.WEST : rows.NORTH + 1]
        if max(north.max(), -south.min()) > HIGHEST_LATITUDE or east.max() - west.min() > 360:
            raise InputError(
                f"the drift passes beyond {HIGHEST_LATITUDE}° or right round the pole, "
                "where it cannot be followed"
            )
        left: Bools = (west < window.west) | (east > window.east)
        left |= (south < window.south) | (north > window.north)
        return left

    def _sea(self, window: Window, last_knot: int) -> Sea:
        environment, frame = self.environment, self.frame
        with self._lock:
            if (window, last_knot) not in self._seas:
                period = Period(frame.epoch, frame.epoch + last_knot * frame.step)
                if len(self._seas) > 3:
                    self._seas.clear()
                self._seas[window, last_knot] = Sea(
                    *environment.fields(window, period),
                    environment.current_error.noise(frame.step),
                    environment.wind_error.noise(frame.step),
                    environment.shore.coast(window),
                    1 - 0.5 ** (frame.step / environment.refloat_half_life),
                    bool(environment.inshore_mend),
                )
            return self._seas[window, last_knot]

    def _forcings(self) -> list[tuple[str, Forcing]]:
        named = ("current", self.environment.current), ("wind", self.environment.wind)
        return [(what, forcing) for what, forcing in named if forcing]

    def require_times(self, until: float) -> None:
        if until - self.frame.epoch > LONGEST_DRIFT:
            raise InputError(
                f"from {format_time(self.frame.epoch)} to {format_time(until)} is more than the "
                f"{LONGEST_DRIFT / DAY:.0f} days that drift is followed for. Check the dates."
            )
        for what, forcing in self._forcings() if until > self.frame.epoch else []:
            is_inshore = what == "current" and self.environment.inshore_mend
            mend = "Add the figures for that time." if is_inshore else ""
            require_times(forcing, what, Period(self.frame.epoch, until), mend)

    def audit(self, unforced: Floats, weights: Floats, until: float) -> list[str]:
        notes, elapsed = [], until - self.frame.epoch
        for (what, forcing), since in zip(self._forcings(), unforced, strict=False):
            share, name = float(weights[since < elapsed].sum()), forcing.name
            mend = f"The file spans {forcing.extent}. Use a forecast that covers more water"
            if what == "current" and self.environment.inshore_mend:
                name, mend = "the known water", self.environment.inshore_mend
            if any(weights[since < elapsed * (1 - time)].sum() > most for most, time in MATERIAL):
                (when,) = quantiles(since, weights, [MATERIAL[-1][0]])
                raise InputError(
                    f"{format_chance(share)} of the probability drifts where {name} has no {what}; "
                    f"{MATERIAL[-1][0]:.0%} has by {format_time(self.frame.epoch + float(when))}. "
                    f"{mend}, or ask for an earlier time."
                )
            if share >= 0.0005:
                notes.append(
                    f"{format_chance(share)} of the probability drifts beyond {name} and keeps the "
                    f"last {what} that it had."
                )
        return notes
