"""One sensor model for evidence, planning and rehearsal."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lastknown.arrays import Floats, Ints
from lastknown.earth.positions import Position
from lastknown.earth.sun import is_day
from lastknown.earth.track import Track
from lastknown.search.detection.curves import CURVES, Curve, pass_pods, tabled
from lastknown.search.doubts import Doubt
from lastknown.search.histories import Histories, Paths

# A factor on the sweep width at each latitude and longitude.
Effectiveness = Callable[[Floats, Floats], Floats]
SPELL = 900.0  # seconds for which the conditions are taken to hold


class Weather(NamedTuple):
    """Factors on the sweep widths, as the wind or the light changes during a search."""

    times: Floats
    factors: Floats  # (time, object)

    def at(self, time: float) -> Floats:
        factors: Floats = self.factors[np.abs(self.times - time).argmin()]
        return factors


@dataclass(frozen=True)
class Sensor:
    curve: Curve
    sweep_widths: Floats  # metres, for each of the case's objects
    description: str = ""
    doubts: tuple[Doubt, ...] = ()
    effectiveness: Effectiveness | None = None
    layback: float = 0.0  # metres by which it trails the unit

    weather: Weather | None = None
    summary: str = ""  # the description's start, which gives the widths

    @classmethod
    def blind(cls) -> "Sensor":
        return cls(CURVES["inverse-cube"], np.zeros(1))

    @property
    def widest(self) -> float:
        weather = self.weather.factors.max(axis=0) if self.weather else 1.0
        doubts = np.prod([max(doubt.factors) for doubt in self.doubts])
        return float((self.sweep_widths * weather).max() * doubts)

    def widths(
        self, histories: Histories, objects: Ints, time: float, lat: Floats, lon: Floats
    ) -> Floats:
        """For each history, given what it is and where it is at that time."""
        by_object = self.sweep_widths * (self.weather.at(time) if self.weather else 1.0)
        widths: Floats = by_object.astype(np.float32)[objects]
        for doubt in self.doubts:
            widths *= doubt.factor(histories)
        if self.effectiveness:
            widths *= self.effectiveness(lat, lon)
        return widths

    def widths_along(self, paths: Paths, objects: Ints, times: Floats) -> Floats:
        """(time, history), with a single row if nothing changes them."""
        rows = []
        for time in times if self.effectiveness or self.weather else times[:1]:
            lat, lon = paths.at(time) if self.effectiveness else np.empty((2, 0))
            rows.append(self.widths(paths.histories, objects, time, lat, lon))
        return np.array(rows)

    def towed_along(self, track: Track) -> Track:
        """The sensor's own track. It follows in the unit's wake."""
        if not self.layback:
            return track
        pieces = []
        for piece in track.densified(2000).pieces():
            run = np.r_[0, np.cumsum(np.abs(piece.legs) + 1e-6)]
            if run[-1] > self.layback:
                reached = np.interp(run[-1] - self.layback, run, piece.time)
                later = piece.split_at(np.array([reached]))
                kept = later.time <= reached
                times = np.interp(
                    np.interp(later.time[kept], piece.time, run) + self.layback, run, piece.time
                )
                pieces.append(Track.through(track.name, later.lat[kept], later.lon[kept], times))
        return Track.chain(track.name, pieces)


@dataclass(frozen=True, kw_only=True)
class DayAndNight(Sensor):
    """One sensor from sunrise to sunset at a place, and another after dark."""

    day: Sensor
    night: Sensor
    place: Position

    @classmethod
    def of(cls, day: Sensor, night: Sensor, place: Position) -> "DayAndNight":
        both = np.array([day.sweep_widths, night.sweep_widths])
        return cls(
            day.curve,
            np.where(both.all(axis=0), both.min(axis=0), both.max(axis=0)),
            f"by day, {day.description}; after dark, {night.description}",
            effectiveness=day.effectiveness or night.effectiveness,
            layback=day.layback,
            weather=Weather(np.zeros(1), np.ones((1, both.shape[1]))),
            summary=f"by day, {day.summary}; after dark, {night.summary}",
            day=day,
            night=night,
            place=place,
        )

    @property
    def widest(self) -> float:
        return max(self.day.widest, self.night.widest)

    def widths(
        self, histories: Histories, objects: Ints, time: float, lat: Floats, lon: Floats
    ) -> Floats:
        sensor = self.day if is_day(self.place, float(time)) else self.night
        return sensor.widths(histories, objects, time, lat, lon)


def unreliable(misses: Floats, reliability: float) -> Floats:
    """A sensor works, or not, for a whole sortie. From the misses of a working sensor in each part
    of it (the first axis, in order of time), the chance of each miss given those before:

        miss[k] = (1 − r + r Π[j ≤ k] working[j]) ÷ (1 − r + r Π[j < k] working[j])
    """
    if reliability == 1:
        return misses
    unfound = (1 - reliability) + reliability * np.cumprod(misses, axis=0)
    unfound[1:] = unfound[1:] / unfound[:-1]
    return unfound


def line_abreast(curve: Curve, width: float, searchers: int, spacing: float) -> tuple[Curve, float]:
    """One curve, and its sweep width, for a line of searchers centred on the logger."""
    places = (np.arange(searchers) - (searchers - 1) / 2) * spacing
    abeam = np.linspace(0, places[-1] + width * min(curve.reach, 6), 800)
    misses = [1 - pass_pods(curve, (abeam - place) / width) for place in places]
    pods = 1 - np.prod(misses, axis=0)
    # Nobody keeps station to the metre, so within the line only the mean counts.
    within = abeam < places[-1]
    pods[within] = pods[within].mean() if within.any() else 0
    return tabled(abeam, pods)
