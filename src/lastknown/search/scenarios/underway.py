"""Trouble that began on the move: along a logged track, a planned voyage or a steered course."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely

from lastknown.arrays import Floats
from lastknown.belief.random import to_uniform
from lastknown.earth.geodesy import degree_lengths, heading, scatter, unwrap
from lastknown.earth.positions import Position
from lastknown.earth.times import Period
from lastknown.earth.track import Track
from lastknown.search.scenarios.fix import Ellipse
from lastknown.search.scenarios.scenario import Amended, Starts, time_within
from lastknown.search.scenarios.uncertain import Uncertain

RECKONING_ERROR = 0.05  # of a ship's run, as in the IAMSAR manual


class Gap(NamedTuple):
    """A hole in a ship's log, and the doubt about its place in the middle."""

    period: Period
    sigma: float

    @classmethod
    def across(cls, period: Period, distance: float, usual_speed: float) -> "Gap":
        """A ship that could have run farther than it did may have strayed."""
        run = max(usual_speed * period.duration, distance)
        slack = np.sqrt(run**2 - distance**2) / 2
        return cls(period, float(np.hypot(RECKONING_ERROR * run / 2, slack / 2)))


@dataclass(frozen=True)
class Overboard:
    """At any moment of the period, from where the ship then was."""

    track: Track  # with rising times
    error: Ellipse
    period: Period
    gaps: Sequence[Gap] = ()
    dimensions = 5

    def starts(self, draws: Floats) -> Starts:
        time = time_within(self.period, draws[0])
        lat, lon = (
            np.interp(time, self.track.time, axis) for axis in (self.track.lat, self.track.lon)
        )
        offsets = self.error.offsets(draws[1], draws[2])
        for period, sigma in self.gaps:
            share = np.clip((time - period.start) / period.duration, 0, 1)
            offsets = offsets + 4 * share * (1 - share) * sigma * (draws[3] + 1j * draws[4])
        return Starts(*scatter(lat, lon, offsets), time)


@dataclass(frozen=True)
class Voyage:
    """At any moment of the voyage, stops included, that is not later than `before`."""

    route: Track
    stops: dict[int, Uncertain]  # seconds at some of the waypoints
    speed: Uncertain
    departure: Period
    error: Ellipse
    before: float = np.inf

    @property
    def dimensions(self) -> int:
        return 5 + len(self.stops)

    @property
    def period(self) -> Period:
        longest = self.route.length / self.speed.least + sum(s.most for s in self.stops.values())
        return Period(self.departure.start, min(self.departure.end + longest, self.before))

    def starts(self, draws: Floats) -> Starts:
        marks = np.r_[0, np.cumsum(np.abs(self.route.legs))]
        speed, departure = self.speed.positive(draws[3]), time_within(self.departure, draws[4])
        stays = {
            at: stop.positive(row)
            for (at, stop), row in zip(self.stops.items(), draws[5:], strict=False)
        }
        whole = marks[-1] / speed + sum(stays.values())
        elapsed = to_uniform(draws[0]) * np.clip(self.before - departure, 0, whole)
        under_way = elapsed.copy()
        for at, stay in sorted(stays.items()):
            under_way -= np.clip(under_way - marks[at] / speed, 0, stay)
        route = self.route.flown_from(0.0, 1.0).densified(2000)  # its times are then distances
        lat, lon = (
            np.interp(under_way * speed, route.time, axis) for axis in (route.lat, route.lon)
        )
        return Starts(
            *scatter(lat, lon, self.error.offsets(draws[1], draws[2])), departure + elapsed
        )


@dataclass(frozen=True)
class DeadReckoning:
    """From a fix, on a steady course and speed, until some moment of the period."""

    fix: Position
    fix_time: float
    error: Ellipse
    course: Uncertain
    speed: Uncertain
    period: Period
    dimensions = 5

    def starts(self, draws: Floats) -> Starts:
        time = time_within(self.period, draws[0])
        run = (
            heading(self.course.values(draws[1]))
            * self.speed.positive(draws[2])
            * (time - self.fix_time)
        )
        lat, lon = scatter(*self.fix, self.error.offsets(draws[3], draws[4]))
        for _ in range(8):  # a rhumb line, by midpoint steps
            east, north = degree_lengths(lat + run.imag / 16 / degree_lengths(lat)[1])
            lat, lon = np.clip(lat + run.imag / 8 / north, -89.9, 89.9), lon + run.real / 8 / east
        return Starts(lat, lon, time)


class Hazard(NamedTuple):
    area: shapely.Geometry
    factor: float
    period: Period = Period(-np.inf, np.inf)


@dataclass(frozen=True)
class WithHazards(Amended):
    """Trouble is `factor` times as likely to begin in a hazard, such as a reef or a squall."""

    hazards: list[Hazard]

    def starts(self, draws: Floats) -> Starts:
        lat, lon, time, log_weight = self.story.starts(draws)
        for area, factor, (start, end) in self.hazards:
            inside = shapely.contains_xy(area, unwrap(lon, area.centroid.x), lat)
            log_weight = log_weight + np.log(factor) * (inside & (start <= time) & (time <= end))
        return Starts(lat, lon, time, log_weight)
