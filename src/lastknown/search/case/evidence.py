"""The entries under `evidence`: what all have in common, and searches that found nothing."""

from abc import abstractmethod
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import shapely

from lastknown.earth.cleaning import UNKNOWN, searched_path
from lastknown.earth.positions import Position
from lastknown.earth.times import Period
from lastknown.earth.track import Track
from lastknown.earth.units import DAY, MINUTE, format_length
from lastknown.errors import InputError, suggestion
from lastknown.formats.gpx import read_time_on_scene
from lastknown.formats.shapes import read_area, read_shapes
from lastknown.search.case.geometry import Drawn, places_in
from lastknown.search.case.instruments import AnySensor
from lastknown.search.case.keys import (
    EVIDENCE,
    LATER,
    SQUARE,
    key,
)
from lastknown.search.case.patterns import WithPattern
from lastknown.search.case.sensors import WHICH_LEVEL, Looks
from lastknown.search.case.setting import Setting
from lastknown.search.case.track_files import WithTrackFile, wild_words
from lastknown.search.case.values import (
    Area,
    File,
    Flag,
    Names,
    Probability,
    Speed,
    Text,
    When,
    Zoned,
    choice,
)
from lastknown.search.detection.sensor import Sensor
from lastknown.search.domain import EVERYWHERE, Domain
from lastknown.search.evidence.evidence import Clue, Search
from lastknown.search.evidence.searched_area import SearchedArea
from lastknown.search.evidence.searched_track import Clock, SearchedTrack
from lastknown.search.evidence.sighting import Fixes
from lastknown.search.motion.floats import Buoy
from lastknown.search.planning.by_hand import tasking_for
from lastknown.search.planning.unit import KINDS, Unit

Evidence = Search | Clue | Fixes | Buoy

SAME_MOMENT = 15 * MINUTE  # two accounts of one event may give times this far apart
LONGEST_PATTERN = 10 * DAY
SAME_GROUND = 0.05  # the share by which two outlines of one area may differ


class EvidenceEntry(Zoned):
    name: Text = key("Name", "What to call it.", "")
    note: Text = key("Note", "Anything worth remembering.", "")
    retracted: Text = key("Retracted", "Why the entry counts for nothing.", "no", offered=False)

    legend: ClassVar[str] = "Clue"  # what its geometry is called on a chart

    def geometry(self, evidence: Any) -> list[Drawn]:
        """What charts and the page draw, given what `evidence` returned."""
        return [place for _, place in places_in(self)]

    @abstractmethod
    def evidence(self, setting: Setting) -> tuple[Evidence, str]:
        """What the engine weighs, and how the entry was understood."""

    def repeats(self, other: Self) -> bool:
        """Whether it tells of the same event as another entry, which is of about the same time."""
        remarks = dict.fromkeys(("name", "note", "timezone"))
        return vars(self) | remarks == vars(other) | remarks


class SearchEntry(EvidenceEntry):
    asset: Text | None = key(
        "Searched by",
        "The unit that searched. Its sortie is then over, and is not planned again.",
        None,
    )


class FlownEntry(SearchEntry):
    """A sensor was carried along a line."""

    sensor: AnySensor = key("Sensor", "What it searches with.")
    kind: Annotated[str | None, choice(*KINDS)] = key("Kind", "What kind of unit it is.", None)
    reliability: Probability = key(
        "Reliability", "The chance that the sensor works at all on this sortie.", 1.0
    )
    done: Probability = key("Share done", "Of a planned search that was broken off.", 1.0)
    again: Flag = key(
        "Logged again", "Count a track a second time, for a second sensor on the same unit.", False
    )

    legend = "Track searched, over the ground"

    def geometry(self, evidence: SearchedTrack) -> list[Drawn]:
        return [evidence.track]

    def part_done(self, track: Track, searching: Period) -> Track:
        if not self.done:
            raise InputError("with none of it `done` there is nothing to log")
        end = searching.start + self.done * searching.duration
        return track.during(Period(-np.inf, end)) if self.done < 1 else track

    def searched(
        self,
        setting: Setting,
        name: str,
        track: Track,
        clock: Clock,
        speed: float,
        remarks: list[str],
    ) -> tuple[SearchedTrack, str]:
        middle = len(track.lat) // 2
        place = Position(float(track.lat[middle]), float(track.lon[middle]))
        period = None if clock == "none" else track.period
        sensor = self.sensor.sensor(setting, place, period, speed)

        extent = f"{format_length(track.length)} of track, {period or 'with no times'}"
        if gaps := len(track.pieces()) - 1:
            extent += f", {gaps} gap{'s' * (gaps > 1)} not counted"
        words = [extent, *remarks, sensor.description]
        words += [f"{self.done:.0%} done"] * (self.done < 1)
        words += [f"reliability {self.reliability:.0%}"] * (self.reliability < 1)
        name = self.name or self.asset or name
        return SearchedTrack(name, track, sensor, self.reliability, clock), "; ".join(words)


@EVIDENCE.kind(
    "pattern",
    "Pattern searched, from a radio report",
    EVERYWHERE,
    example={
        "pattern": "parallel",
        "start_point": "39 59N 040 01W",
        "heading": "090",
        "legs": "4",
        "leg_length": "2 NM",
        "track_spacing": "0.5 NM",
        "first_turn": "left",
        "speed": "15 kt",
        "time": LATER,
        "sensor": {"sweep_width": "0.2 NM"},
    },
    usual={"asset": ""},
)
class PatternEntry(FlownEntry, WithPattern):
    speed: Speed = key("Speed", "Over the ground.")
    time: When = key("Time", "When it began at the start point, or from then until it stopped.")

    def evidence(self, setting: Setting) -> tuple[SearchedTrack, str]:
        """Its lanes were taken in order, and its turns took their time but searched nothing."""
        kind = self.kind or getattr(self.sensor, "visual", None)
        turn_time = KINDS[kind].turn_time(self.speed, None) if kind else 0.0
        period, sensor = Period(self.time.start, self.time.start + LONGEST_PATTERN), Sensor.blind()
        unit = Unit("", "", self.speed, period, sensor, reserve=0, turn_time=turn_time)
        tasking = tasking_for(unit, [self.laid(self.speed)], None)
        if not tasking.track or tasking.cautions:
            raise InputError("it would take more than ten days; check its legs and speed")
        track = self.part_done(tasking.track, tasking.on_scene)
        track = track.during(self.time) if self.time.duration else track
        name = tasking.patterns[0].name
        what = f"{name} from {tasking.patterns[0].start}"
        return self.searched(setting, name.capitalize(), track, "stated", self.speed, [what])


@EVIDENCE.kind(
    "track",
    "Track searched, from a GPS file",
    EVERYWHERE,
    example={"track": "searched.gpx", "sensor": {"sweep_width": "0.2 NM"}},
)
class TrackEntry(FlownEntry, WithTrackFile):
    track: File = key("Track", "The file of a track that was searched.")
    time: When | None = key(
        "Time", "The part that was searched or, for a track with no times, when it began.", None
    )
    speed: Speed | None = key("Speed", "For a track with no times.", None)

    def evidence(self, setting: Setting) -> tuple[SearchedTrack, str]:
        log, mends = self.read_log(self.track, setting.zone, setting.first_start)
        kind = self.kind or getattr(self.sensor, "visual", None)
        cleaned = searched_path(log, KINDS[kind].platform if kind else UNKNOWN)
        track = self._searched(cleaned.track, setting)
        if self.done < 1:
            is_gpx = self.track.suffix.lower() == ".gpx"
            on_scene = is_gpx and not self.time and read_time_on_scene(self.track, self.unit)
            track = self.part_done(track, on_scene or track.period)
        clock: Clock = "own" if log.timed else "stated" if self.time else "none"
        name, remarks = self.unit or self.track.name, [*wild_words(cleaned), *mends]
        return self.searched(setting, name, track, clock, self.speed or track.speed, remarks)

    def _searched(self, track: Track, setting: Setting) -> Track:
        if not track.joined.any():
            raise InputError(f"{self.track.name} has no two fixes in a row with rising times")
        if track.timed and self.time:
            whole, track = track.period, track.during(self.time)
            if not track.joined.any():
                raise InputError(f"{self.track.name} runs from {whole}; `time` leaves none of it")
        elif not track.timed and self.time and self.speed:
            track = track.flown_from(self.time.start, self.speed)
            track = track.during(self.time) if self.time.duration else track
        elif not track.timed and self.time and self.time.duration:
            track = track.flown_from(
                self.time.start, float(np.abs(track.legs).sum()) / self.time.duration
            )
        elif not track.timed:
            if setting.domain is Domain.SEA or setting.walks:
                raise InputError(
                    f"{self.track.name} has no times, and the object moves. Add the `time` at "
                    "which it began and the `speed`."
                )
            # Nothing moves, so the track may as well be searched in a moment.
            start = self.time.start if self.time else setting.last_start + 1
            track = track.flown_from(start, max(track.length, 1.0) / 10)
        if not track.length > 0:
            raise InputError(f"{self.track.name} never moves")
        return track


class SweptEntry(SearchEntry):
    """Ground that was searched with a stated POD."""

    pod: Probability = key("Probability of detection", "The chance of a find, had it been there.")
    time: When = key("Time", "A time, or a period with from and to.")
    doubt: Names = key("Shared doubt", "The name of a shared doubt, or several.", [])

    legend = "Area searched"

    def geometry(self, evidence: SearchedArea) -> list[Drawn]:
        return [evidence.area]

    def at_the_time_of(self, other: "SweptEntry") -> bool:
        """Two periods that follow each other are two searches."""
        shorter = min(self.time.duration, other.time.duration)
        shared = min(self.time.end, other.time.end) - max(self.time.start, other.time.start)
        return self.doubt == other.doubt and (shared > shorter / 2 or not shorter)


@EVIDENCE.kind(
    "area",
    "Area searched",
    EVERYWHERE,
    example={"area": SQUARE, "pod": "60%", "time": LATER},
    usual={"asset": ""},
)
class AreaSearchEntry(SweptEntry):
    area: Area = key("Corners", "Corners in order, or a file of polygons.")
    looks: Looks | None = key(
        "Looks at", "After a drowning: where it searched. Then it must be given.", None
    )

    def evidence(self, setting: Setting) -> tuple[SearchedArea, str]:
        if setting.may_sink and not self.looks:
            raise InputError(WHICH_LEVEL)
        name, doubts = self.name or self.asset or "Area", setting.doubts_called(self.doubt)
        of_bottom = setting.may_sink and self.looks == "bottom"
        search = SearchedArea(name, self.area, self.pod, self.time, doubts, of_bottom)
        centre = Position(self.area.centroid.y, self.area.centroid.x)
        what = self.looks if setting.may_sink else "area"
        return search, f"{what} round {centre} searched with POD {self.pod:.0%}, {self.time}"

    def repeats(self, other: Self) -> bool:
        differs = self.area.symmetric_difference(other.area).area / self.area.area
        is_alike = self.looks == other.looks and self.at_the_time_of(other)
        return is_alike and bool(differs < SAME_GROUND)


@EVIDENCE.kind(
    "segment",
    "Segment searched",
    (Domain.LAND,),
    example={"segment": "Meadow", "pod": "60%", "time": LATER},
    usual={"asset": ""},
)
class SegmentSearchEntry(SweptEntry):
    segment: Text = key("Segment", "The name of a segment that was searched.")
    ground: File | None = key(
        "Its ground when it was logged",
        "The file of the segment's ground when it was searched. `log` and the page write it.",
        None,
        offered=False,
    )

    def evidence(self, setting: Setting) -> tuple[SearchedArea, str]:
        name = self.name or self.asset or f"Segment {self.segment}"
        doubts = setting.doubts_called(self.doubt)
        search = SearchedArea(name, self._shape(setting), self.pod, self.time, doubts)
        return search, f"segment {self.segment} searched with POD {self.pod:.0%}, {self.time}"

    def _shape(self, setting: Setting) -> shapely.Geometry:
        """As it was when it was logged, if that was kept."""
        if self.ground:
            kept = read_shapes(self.ground)[0][1].get("name", self.segment)
            if kept != self.segment:
                raise InputError(
                    f"{self.ground.name} is the ground of segment '{kept}', not of "
                    f"'{self.segment}'. Delete `ground` to use the segment as it is now."
                )
            return read_area(self.ground)
        shapes = {segment.name: segment.shape for segment in setting.segments}
        if self.segment not in shapes:
            raise InputError(
                f"there is no segment '{self.segment}'. {suggestion(self.segment, shapes)}"
            )
        return shapes[self.segment]

    def repeats(self, other: Self) -> bool:
        return self.segment == other.segment and self.at_the_time_of(other)
