"""A path over the ground, as a logger recorded it or a planner drew it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lastknown.arrays import Bools, Complexes, Floats, Ints, enumerate_repeats
from lastknown.earth.geodesy import degree_lengths, displace, offset_between, unwrap
from lastknown.earth.times import Period

FASTEST = 350.0  # m/s; nothing searches faster
WANDER = 8.0  # metres, root mean square, by which a receiver's fixes may stray unseen


@dataclass(frozen=True)
class Track:
    """Fixes in order. `joined[k]` says whether the way from fix k to fix k + 1 is known."""

    name: str
    lat: Floats
    lon: Floats
    time: Floats  # NaN where a fix has none
    joined: Bools

    @classmethod
    def through(cls, name: str, lat: Floats, lon: Floats, time: Floats | None = None) -> "Track":
        time = np.full(len(lat), np.nan) if time is None else time
        return cls(name, lat, np.unwrap(lon, period=360), time, np.ones(len(lat) - 1, bool))

    @classmethod
    def of_fixes(cls, name: str, lat: Floats, lon: Floats, time: Floats) -> "Track":
        """From a log. A fix with no position, or at 0° 0° where loggers put those, leaves a gap."""
        real = np.flatnonzero(
            (np.abs(lat) <= 90) & (np.abs(lon) <= 360) & ((lat != 0) | (lon != 0))
        )
        lon = np.unwrap(lon[real], period=360)
        return cls(name, lat[real], lon, time[real], np.diff(real) == 1)

    @classmethod
    def chain(cls, name: str, pieces: list["Track"]) -> "Track":
        """One track with a gap between each piece and the next."""
        if not (pieces := [piece for piece in pieces if len(piece.lat)]):
            return cls.of_fixes(name, *np.empty((3, 0)))
        lat, lon, time = np.hstack([[piece.lat, piece.lon, piece.time] for piece in pieces])
        joined = np.concatenate([np.r_[piece.joined, False] for piece in pieces])[:-1]
        return replace(cls.through(name, lat, lon, time), joined=joined)

    @cached_property
    def legs(self) -> Complexes:
        return offset_between(self.lat[:-1], self.lon[:-1], self.lat[1:], self.lon[1:])

    @property
    def on_a_leg(self) -> Bools:
        """The fixes that begin or end a leg whose way is known."""
        ends: Bools = np.r_[self.joined, False] | np.r_[False, self.joined]
        return ends

    @property
    def length(self) -> float:
        return float(np.abs(self.legs[self.joined]).sum())

    @property
    def timed(self) -> bool:
        return bool(np.isfinite(self.time).any())

    @cached_property
    def period(self) -> Period:
        times = self.time[self.on_a_leg]
        return Period(float(np.nanmin(times)), float(np.nanmax(times)))

    @property
    def speed(self) -> float:
        return self.length / float(np.diff(self.time)[self.joined].sum())

    def near(self, lon: float) -> "Track":
        """The same track, with longitudes written close to `lon`."""
        middle = float(np.median(self.lon))
        return replace(self, lon=self.lon + unwrap(middle, lon) - middle)

    def _runs(self) -> list[Ints]:
        return np.split(np.arange(len(self.lat)), np.flatnonzero(~self.joined) + 1)

    def pieces(self) -> list["Track"]:
        """The unbroken stretches."""
        return [
            Track(self.name, self.lat[run], self.lon[run], self.time[run], self.joined[run[:-1]])
            for run in self._runs()
            if len(run) > 1
        ]

    def flown_from(self, start: float, speed: float) -> "Track":
        return replace(self, time=start + np.r_[0, np.cumsum(np.abs(self.legs))] / speed)

    def without_gaps(self) -> "Track":
        """Break the track wherever the log does not show where the unit went."""
        track = self._without_repeats() if self.timed else self
        distance, joined = np.abs(track.legs), track.joined.copy()
        if not track.timed:
            if joined.sum() >= 30:
                joined &= distance <= max(20 * float(np.quantile(distance[joined], 0.75)), 500)
            return replace(track, joined=joined)
        steps = np.diff(track.time)
        joined &= steps > 0
        if not joined.any():
            return replace(track, joined=joined)
        # A pattern's waypoints alternate long and short legs, so "usual" is the upper quartile.
        short, usual = np.quantile(steps[joined], [0.25, 0.75]).tolist()
        # A logger shows itself by quick fixes, by many, or by an even beat.
        if usual <= 30 or joined.sum() >= 30 or (joined.sum() >= 8 and short > 0.8 * usual):
            joined &= steps <= max(10 * usual, 20)
        speed = distance / np.where(steps > 0, steps, np.inf)
        around = np.median(sliding_window_view(np.pad(speed, 4, mode="symmetric"), 9), axis=1)
        return replace(track, joined=joined & (speed <= np.minimum(3 * around + 15, FASTEST)))

    def _without_repeats(self) -> "Track":
        """Drop fixes with no time, or with the time of the fix before."""
        keep = np.flatnonzero(np.isfinite(self.time) & (np.diff(self.time, prepend=np.nan) != 0))
        joined = np.diff(np.r_[0, np.cumsum(~self.joined)][keep]) == 0
        return Track(self.name, self.lat[keep], self.lon[keep], self.time[keep], joined)

    def steadied(self) -> "Track":
        """Without the wander of a receiver's fixes, which on foot can pass for distance covered.

        It is smoothed ever more widely, while that shortens it much and moves it only a little.
        """
        lat, lon = np.array([self.lat, self.lon])
        for run in self._runs():
            if len(run) >= 30 and _is_logged(np.diff(self.time[run])):
                east, north = degree_lengths(lat[run].mean())
                places = _steadied((lon[run] - lon[run[0]]) * east + 1j * lat[run] * north)
                lat[run], lon[run] = places.imag / north, lon[run[0]] + places.real / east
        return replace(self, lat=lat, lon=lon)

    def split_at(self, times: Floats) -> "Track":
        """With a fix added at each of the rising `times` that falls within a leg."""
        first = np.searchsorted(times, self.time[:-1], side="right")
        counts = np.maximum(np.searchsorted(times, self.time[1:]) - first, 0) * self.joined
        leg, nth = enumerate_repeats(counts)
        return self._with_fixes(leg, times[first[leg] + nth])

    def densified(self, longest: float) -> "Track":
        """With fixes added along the geodesic of any leg longer than `longest` metres."""
        counts = (np.abs(self.legs) // longest).astype(int) * self.joined
        leg, nth = enumerate_repeats(counts)
        share = (nth + 1) / (counts[leg] + 1)
        return self._with_fixes(leg, self.time[leg] + share * np.diff(self.time)[leg])

    def during(self, period: Period) -> "Track":
        track = self.split_at(np.array(period))
        inside = (track.time >= period.start) & (track.time <= period.end)
        return replace(track, joined=track.joined & inside[:-1] & inside[1:])

    def _with_fixes(self, leg: Ints, times: Floats) -> "Track":
        share = (times - self.time[leg]) / np.diff(self.time)[leg]
        lat, lon = displace(self.lat[leg], self.lon[leg], self.legs[leg] * share)
        return Track(
            self.name,
            np.insert(self.lat, leg + 1, lat),
            np.insert(self.lon, leg + 1, lon),
            np.insert(self.time, leg + 1, times),
            np.insert(self.joined, leg, True),
        )


def _is_logged(steps: Floats) -> bool:
    """A receiver keeps a quick and fairly even beat; a pattern's waypoints do not."""
    short, long = np.quantile(steps, [0.25, 0.75])
    return bool(long <= min(60, 2 * short))


def _steadied(logged: Complexes) -> Complexes:
    places, bends = logged, np.diff(logged, 2)
    bend = np.median(np.abs(bends))  # of pure noise, twice its root mean square
    # Noise undoes a half to two thirds of each bend at the next fix. Real turns go on turning,
    # and a zigzag of waypoints undoes it all.
    undone = -np.vdot(bends[:-1], bends[1:]).real / (np.vdot(bends, bends).real + 1e-9)
    if not (0.4 < undone < 0.8 and np.median(np.abs(np.diff(logged))) / 2 < bend < 6 * WANDER):
        return logged
    for reach in 2 ** np.arange(min(7, int(np.log2(len(logged))) - 2)):
        padded = np.pad(places, reach, "reflect", reflect_type="odd")  # which pins the ends
        smoother = (padded[: -2 * reach] + 2 * places + padded[2 * reach :]) / 4
        before, after = (np.abs(np.diff(each)).sum() for each in (places, smoother))
        moved = np.sqrt(np.mean(np.abs(smoother - logged) ** 2))
        if after >= 0.975 * before or moved > max(WANDER, 0.7 * bend):
            break
        places = smoother
    return places
