"""The tidal stream at one place: from an almanac's slacks and maxima, or from a tidal diamond."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lastknown.arrays import Complexes, Floats
from lastknown.earth.positions import Position
from lastknown.earth.times import Period
from lastknown.earth.units import HOUR, MINUTE

STEP = 6 * MINUTE  # between the times at which a stream is worked out
HALF_A_TIDE = 6.21 * HOUR
DIAMOND_HOURS = np.arange(-6, 7)  # from high water


@dataclass(frozen=True)
class Stream:
    name: str
    place: Position
    at: Callable[[Floats], Complexes]  # from times to east + i north, in m/s
    flood: complex  # its usual greatest flow
    known: Period | None = None  # None for all time

    @property
    def times(self) -> Floats | None:
        if self.known is None:
            return None
        return np.linspace(*self.known, int(self.known.duration / STEP) + 2)


def through_events(events: Floats, rates: Floats, times: Floats) -> Floats:
    """A quarter of a sine wave joins a slack to a maximum, and half of one joins two maxima."""
    place = np.interp(times, events, np.arange(len(events)))
    k = np.minimum(place.astype(int), len(events) - 2)
    angle, before, after = (place - k) * np.pi / 2, rates[k], rates[k + 1]
    done = np.where(after == 0, 1 - np.cos(angle), np.sin(angle) ** np.where(before == 0, 1, 2))
    joined: Floats = before + done * (after - before)
    return joined


def reversing(rates: Floats, flood: complex, ebb: complex) -> Complexes:
    """Rates are positive on the flood. The two directions need not be opposite."""
    velocities: Complexes = np.abs(rates) * np.where(rates > 0, flood, ebb)
    return velocities


def almanac(place: Position, events: Floats, rates: Floats, flood: complex, ebb: complex) -> Stream:
    def at(times: Floats) -> Complexes:
        return reversing(through_events(events, rates, times), flood, ebb)

    known = Period(float(events[0]), float(events[-1]))
    return Stream("the almanac", place, at, np.abs(rates).max() * flood, known)


def diamond(
    place: Position,
    high_waters: Floats,
    springs: Floats,
    at_springs: Complexes,
    at_neaps: Complexes,
) -> Stream:
    """`springs` is 1 at springs and 0 at neaps, for each high water. The diamond's rows are for
    `DIAMOND_HOURS`, and each moment belongs to the nearest high water."""
    velocities = at_neaps + springs[:, None] * (at_springs - at_neaps)
    moments = high_waters[:, None] + HOUR * DIAMOND_HOURS
    nearest = np.abs(moments[:, :, None] - high_waters).argmin(axis=2)
    is_own = nearest == np.arange(len(high_waters))[:, None]

    def at(times: Floats) -> Complexes:
        return np.asarray(np.interp(times, moments[is_own], velocities[is_own]))

    known = Period(high_waters[0] - HALF_A_TIDE, high_waters[-1] + HALF_A_TIDE)
    name = f"the diamond, {springs.mean():.0%} of the way from neaps to springs"
    return Stream(name, place, at, velocities.flat[np.abs(velocities).argmax()], known)
