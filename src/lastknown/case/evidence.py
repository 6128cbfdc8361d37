"""The entries under `evidence`: what all have in common, and searches that found nothing."""

from abc import abstractmethod

import numpy as np

from lastknown.case.instruments import AnySensor
from lastknown.case.setting import Setting
from lastknown.case.values import (
    Area,
    File,
    Flag,
    Names,
    Probability,
    Speed,
    Text,
    When,
)
from lastknown.earth.positions import Position
from lastknown.earth.track import Track
from lastknown.earth.units import format_length
from lastknown.errors import InputError, suggestion
from lastknown.formats.tracks import read_track
from lastknown.formats.validation import Entry
from lastknown.search.evidence.evidence import Clue, Search
from lastknown.search.evidence.searched_area import SearchedArea
from lastknown.search.evidence.searched_track import SearchedTrack
from lastknown.search.motion.buoys import Buoy


class EvidenceEntry(Entry):
    name: Text = ""
    note: Text = ""
    retracted: Text = "no"

    @abstractmethod
    def evidence(self, setting: Setting) -> tuple[Search | Clue | Buoy, str]:
        """What the engine weighs, and how the entry was understood."""


class TrackEntry(EvidenceEntry):
    track: File
    sensor: AnySensor
    unit: Text | None = None
    reliability: Probability = 1.0
    time: When | None = None
    speed: Speed | None = None
    again: Flag = False

    def evidence(self, setting: Setting) -> tuple[SearchedTrack, str]:
        logged = read_track(self.track, setting.zone, self.unit)
        track = self._searched(logged.without_gaps().steadied(), setting)
        middle = len(track.lat) // 2
        place = Position(float(track.lat[middle]), float(track.lon[middle]))
        period = track.period if logged.timed or self.time else None
        sensor = self.sensor.sensor(setting, place, period, self.speed or track.speed)
        gaps = len(track.pieces()) - 1
        reading = f"{format_length(track.length)} of track, {period or 'with no times'}"
        reading += f", {gaps} gap{'s' * (gaps > 1)} not counted" if gaps else ""
        reading += f"; {sensor.description}"
        reading += f"; reliability {self.reliability:.0%}" if self.reliability < 1 else ""
        name = self.name or self.unit or self.track.name
        return SearchedTrack(name, track, sensor, self.reliability), reading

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
            if setting.drifts or setting.walks:
                raise InputError(
                    f"{self.track.name} has no times, and the object moves. Add the `time` at "
                    "which it began and the `speed`."
                )
            track = track.flown_from(self.time.start if self.time else setting.last_start + 1, 10.0)
        if not track.length > 0:
            raise InputError(f"{self.track.name} never moves")
        return track


class AreaEntry(EvidenceEntry):
    area: Area
    pod: Probability
    time: When
    doubt: Names = []

    def evidence(self, setting: Setting) -> tuple[SearchedArea, str]:
        doubts = setting.doubts_called(self.doubt)
        search = SearchedArea(self.name or "Area", self.area, self.pod, self.time, doubts)
        centre = Position(self.area.centroid.y, self.area.centroid.x)
        return search, f"area round {centre} searched with POD {self.pod:.0%}, {self.time}"


class SegmentSearchEntry(EvidenceEntry):
    segment: Text
    pod: Probability
    time: When
    doubt: Names = []

    def evidence(self, setting: Setting) -> tuple[SearchedArea, str]:
        shapes = {segment.name: segment.shape for segment in setting.segments}
        if self.segment not in shapes:
            raise InputError(
                f"there is no segment '{self.segment}'. {suggestion(self.segment, shapes)}"
            )
        name, doubts = self.name or f"Segment {self.segment}", setting.doubts_called(self.doubt)
        search = SearchedArea(name, shapes[self.segment], self.pod, self.time, doubts)
        return search, f"segment {self.segment} searched with POD {self.pod:.0%}, {self.time}"


def same_track(one: Track, other: Track) -> bool:
    """Whether two tracks are in the same places at the same times for more than a moment."""
    start, end = max(one.period.start, other.period.start), min(one.period.end, other.period.end)
    if end - start < 0.1 * min(one.period.duration, other.period.duration):
        return False
    times = np.linspace(start, end, 50)
    here, there = (
        np.interp(
            times, track.time[order := np.argsort(track.time)], (track.lat + 1j * track.lon)[order]
        )
        for track in (one, other.near(float(one.lon[0])))
    )
    return bool(np.median(np.abs(here - there)) < 2e-5)  # about two metres
