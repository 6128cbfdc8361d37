"""A search unit, and what limits it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf, pi, radians
from typing import NamedTuple

import shapely

from lastknown.arrays import Floats
from lastknown.earth.cleaning import AIRCRAFT, BOAT, DOG, DRONE, ON_FOOT, Platform
from lastknown.earth.geodesy import Plane
from lastknown.earth.positions import Position
from lastknown.earth.times import Period
from lastknown.earth.track import Track
from lastknown.earth.units import FOOT, NM
from lastknown.search.detection.sensor import Sensor
from lastknown.search.evidence.searched_track import SearchedTrack

# The heights of the ground, on a grid round a plane's centre: of that cell, and that many a side.
Ground = Callable[[Plane, float, int], Floats]

LEVELS_APART, APART_AT_ONE_LEVEL = 500 * FOOT, 1 * NM
DRONE_CEILING = 120.0  # metres above the ground: the usual legal limit
HARDEST_TURN = 0.76  # of the platform's acceleration, which for an aircraft is 25° of bank


class Kind(NamedTuple):
    element: str  # units in one element keep apart
    platform: Platform  # by which its log is judged
    least_spacing: float
    separation: float = 0.1 * NM
    turn_rate: float = inf  # degrees a second
    climb: float = inf  # m/s
    descent: float = inf

    def turn_time(self, speed: float, rate: float | None) -> float:
        """Seconds to turn through 180°, at a stated rate or else at its own."""
        hardest = HARDEST_TURN * self.platform.acceleration / speed
        return pi / (radians(rate) if rate else min(radians(self.turn_rate), hardest))


# The least track spacings are those of the Coast Guard's SAROPS. Aircraft turn at the standard
# rate, and drones climb and descend at their autopilots' defaults. The other rates are judgements.
KINDS = {
    "aircraft": Kind("air", AIRCRAFT, 0.1 * NM, 0.1 * NM, 3.0, 5.0, 5.0),
    "helicopter": Kind("air", AIRCRAFT, 0.1 * NM, 0.1 * NM, 3.0, 5.0, 5.0),
    "fixed-wing": Kind("air", AIRCRAFT, 1.0 * NM, 0.1 * NM, 3.0, 4.0, 5.0),
    "drone": Kind("air", DRONE, 1.0, 30.0, 30.0, 2.5, 1.5),
    "vessel": Kind("surface", BOAT, 0.5 * NM, 0.1 * NM, 3.0),
    "small-boat": Kind("surface", BOAT, 0.1 * NM, 0.1 * NM, 12.0),
    "ground-team": Kind("land", ON_FOOT, 1.0, 0.0),
    "dog": Kind("land", DOG, 1.0, 0.0),
    "submersible": Kind("underwater", BOAT, 1.0, 30.0, 6.0),
    "divers": Kind("underwater", ON_FOOT, 1.0, 30.0),
}
CREWED_AIRCRAFT = ("aircraft", "helicopter", "fixed-wing")
PATTERNS = ("parallel", "creeping-line", "expanding-square", "sector", "track-line", "free")
INSHORE_PATTERNS = ("barrier", "drift-line", "shoreline")


@dataclass(frozen=True)
class Unit:
    name: str
    element: str
    speed: float  # over the ground
    period: Period  # from setting out until it is back
    sensor: Sensor
    kind: str = ""
    altitude: float | None = None
    reserve: float = 0.15
    pattern: str | None = None
    least_spacing: float = 0.1 * NM
    least_spacing_inshore: float = 0.02 * NM  # where there are banks to steer by
    separation: float = 0.1 * NM
    level_separation: float = APART_AT_ONE_LEVEL  # from an aircraft at its own height
    turn_time: float = 0.0  # seconds to turn through 180°
    radius: float = 0.0  # of a turn at full speed; 0 if it turns on the spot
    climb: float = inf  # m/s
    descent: float = inf
    ground: Ground | None = None  # if it keeps its height above known terrain
    start_at: Position | None = None
    end_at: Position | None = None
    most_blocks: int = 4
    most_waypoints: int = 2000
    spare_waypoints: int = 0  # of those, kept back for what is added to the planned track
    keep_out: shapely.Geometry | None = None
    reliability: float = 1.0
    by_segment: bool = False  # sent to the case's segments, if it has any, and not along a track
    battery: float | None = None  # seconds in one flight
    swap_time: float = 0.0  # on the ground between flights

    @property
    def search_period(self) -> Period:
        return Period(self.period.start, self.period.start + self.search_time)

    @property
    def search_time(self) -> float:
        return self.period.duration * (1 - self.reserve)

    @property
    def is_afloat(self) -> bool:
        return self.element in ("surface", "underwater")

    @property
    def is_crewed_aircraft(self) -> bool:
        return self.kind in CREWED_AIRCRAFT

    @property
    def can_slow(self) -> bool:
        """For the corners of a shore or of a free path."""
        return self.kind != "fixed-wing" or not self.radius

    @property
    def take_off(self) -> float:
        """The seconds in which a drone's mission climbs to its height."""
        return (self.altitude or 0) / self.climb * (self.kind == "drone")

    @property
    def landing(self) -> float:
        return (self.altitude or 0) / self.descent * (self.kind == "drone")

    def later(self, seconds: float) -> "Unit":
        return replace(self, period=Period(*(time + seconds for time in self.period)))

    def is_level_with(self, other: "Unit") -> bool:
        """In the air together, less than 500 ft apart, and with a crew in either."""
        if not (self.must_avoid(other) and (self.is_crewed_aircraft or other.is_crewed_aircraft)):
            return False
        return are_level(self.altitude or DRONE_CEILING, other.altitude or DRONE_CEILING)

    def separation_from(self, other: "Unit") -> float:
        if self.is_level_with(other):
            return max(self.level_separation, other.level_separation)
        return max(self.separation, other.separation)

    def searching(self, track: Track) -> SearchedTrack:
        return SearchedTrack(self.name, track, self.sensor, self.reliability)

    def must_avoid(self, other: "Unit") -> bool:
        together = self.period.overlaps(other.period)
        return together and self.element == other.element and self.name != other.name


def are_level(one: float, other: float) -> bool:
    return abs(one - other) < 0.98 * LEVELS_APART
