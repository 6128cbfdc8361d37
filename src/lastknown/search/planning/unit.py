"""A search unit, and what limits it."""

from dataclasses import dataclass
from typing import NamedTuple

import shapely

from lastknown.earth.cleaning import AIRCRAFT, BOAT, DOG, DRONE, ON_FOOT, Platform
from lastknown.earth.positions import Position
from lastknown.earth.times import Period
from lastknown.earth.track import Track
from lastknown.earth.units import NM
from lastknown.search.detection.sensor import Sensor
from lastknown.search.evidence.searched_track import SearchedTrack


class Kind(NamedTuple):
    element: str  # units in one element keep apart
    platform: Platform  # by which its log is judged
    least_spacing: float
    separation: float = 0.1 * NM


# The least track spacings are those of the Coast Guard's SAROPS.
KINDS = {
    "aircraft": Kind("air", AIRCRAFT, 0.1 * NM),
    "helicopter": Kind("air", AIRCRAFT, 0.1 * NM),
    "fixed-wing": Kind("air", AIRCRAFT, 1.0 * NM),
    "drone": Kind("air", DRONE, 1.0, 30.0),
    "vessel": Kind("surface", BOAT, 0.5 * NM),
    "small-boat": Kind("surface", BOAT, 0.1 * NM),
    "ground-team": Kind("land", ON_FOOT, 1.0, 0.0),
    "dog": Kind("land", DOG, 1.0, 0.0),
    "submersible": Kind("underwater", BOAT, 1.0, 30.0),
    "divers": Kind("underwater", ON_FOOT, 1.0, 30.0),
}
PATTERNS = ("parallel", "creeping-line", "expanding-square", "sector", "track-line", "free")
INSHORE_PATTERNS = ("barrier", "drift-line", "shoreline")


@dataclass(frozen=True)
class Unit:
    name: str
    element: str
    speed: float  # over the ground
    period: Period  # on scene
    sensor: Sensor
    kind: str = ""
    altitude: float | None = None
    reserve: float = 0.15
    pattern: str | None = None
    least_spacing: float = 0.1 * NM
    least_spacing_inshore: float = 0.02 * NM  # where there are banks to steer by
    separation: float = 0.1 * NM
    turn_time: float = 0.0  # lost in turning through 180°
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

    def searching(self, track: Track) -> SearchedTrack:
        return SearchedTrack(self.name, track, self.sensor, self.reliability)

    def must_avoid(self, other: "Unit") -> bool:
        together = self.period.start < other.period.end and other.period.start < self.period.end
        return together and self.element == other.element and self is not other
