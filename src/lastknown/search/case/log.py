"""The log of evidence, in which each sortie and each report counts once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from lastknown.earth.cleaning import UNKNOWN
from lastknown.earth.geodesy import Plane, offset_between
from lastknown.earth.positions import Position
from lastknown.earth.times import Period
from lastknown.earth.track import Track
from lastknown.earth.units import MINUTE, format_duration
from lastknown.search.case.evidence import (
    SAME_MOMENT,
    Evidence,
    EvidenceEntry,
    FlownEntry,
    PatternEntry,
    SweptEntry,
)
from lastknown.search.case.geometry import Drawn
from lastknown.search.evidence.evidence import Clue
from lastknown.search.evidence.find import Find
from lastknown.search.evidence.searched_track import SearchedTrack
from lastknown.search.evidence.sighting import Fixes
from lastknown.search.motion.floats import Buoy
from lastknown.search.posterior import Posterior

CLOCK_ERROR = 2.0  # seconds by which two receivers' stamps may differ
LEAST_NEW = 0.02  # a track with a smaller share of its time to itself is a repeat
LONGEST_PAUSE = 30 * MINUTE  # within one sortie, as to change a battery


class Logged(NamedTuple):
    """An entry of evidence. If it counts for nothing, `evidence` is None and `reading` says why."""

    number: int
    name: str
    reading: str
    evidence: Evidence | None = None
    entry: EvidenceEntry | None = None
    asset: str | None = None  # that searched
    repeats: int | None = None  # the number of another entry that says the same

    @property
    def period(self) -> Period | None:
        """None if it counts for nothing, or does not say when it was."""
        if isinstance(self.evidence, SearchedTrack) and self.evidence.clock == "none":
            return None
        return self.evidence.period if self.evidence else None

    @property
    def clues(self) -> Sequence[Clue]:
        if isinstance(self.evidence, Fixes):
            return self.evidence.fixes
        return [self.evidence] if isinstance(self.evidence, Clue) else []

    def genuine(self, posterior: Posterior) -> float | None:
        """The chance that its clue is genuine now, or the mean over its fixes."""
        chances = dict(zip(map(id, posterior.problem.clues), posterior.genuine, strict=True))
        own = [chances[id(clue)] for clue in self.clues if id(clue) in chances]
        return float(np.mean(own)) if own else None

    @property
    def geometry(self) -> list[Drawn]:
        return self.entry.geometry(self.evidence) if self.entry and self.evidence else []


def counted_once(log: list[Logged]) -> list[Logged]:
    """Of entries that tell of the same thing, the fullest counts, whatever their order."""
    result = {each.number: each for each in log}
    live = sorted((each for each in log if each.evidence), key=_fullest_first)
    periods = np.array([each.evidence.period for each in live if each.evidence]).reshape(-1, 2)
    for rank, logged in enumerate(live):
        start, end = periods[rank]
        starts, ends = periods[:rank].T
        for rival in np.flatnonzero((starts <= end + SAME_MOMENT) & (start <= ends + SAME_MOMENT)):
            logged = _without(logged, result[live[rival].number])
        result[logged.number] = logged
    return _with_finds_numbered(_in_sorties(list(result.values())))


def in_time_order(log: list[Logged]) -> list[Logged]:
    """With ties broken by what they say, so that the file's order cannot matter even to
    rounding."""
    return sorted(log, key=lambda e: (e.evidence.period if e.evidence else (), e.reading, e.name))


def _with_finds_numbered(log: list[Logged]) -> list[Logged]:
    result, row = {each.number: each for each in log}, 0
    for each in in_time_order(log):
        if isinstance(each.evidence, Find) and each.evidence.credibility:
            result[each.number] = each._replace(evidence=replace(each.evidence, row=row))
            row += 1
    return list(result.values())


def _fullest_first(logged: Logged) -> tuple[object, ...]:
    evidence = logged.evidence
    assert evidence
    fixes = len(evidence.track.lat) if isinstance(evidence, SearchedTrack | Buoy) else 0
    firmness = [getattr(evidence, name, 0.0) for name in ("cleared", "credibility", "pod")]
    return -fixes, *np.negative(firmness), evidence.period, logged.reading, logged.name


def _without(logged: Logged, rival: Logged) -> Logged:
    """What is left of an entry, once another has been counted."""
    entry, other = logged.entry, rival.entry
    are_tracks = isinstance(entry, FlownEntry) and isinstance(other, FlownEntry)
    is_alike = entry and (are_tracks or type(entry) is type(other))
    if not (logged.evidence and rival.evidence and entry and is_alike):
        return logged
    if logged.asset and rival.asset and logged.asset != rival.asset:
        return logged
    if isinstance(entry, FlownEntry) and isinstance(other, FlownEntry):
        return logged if entry.again or other.again else _untracked(logged, rival)
    assert other
    two_witnesses = entry.name != other.name
    two_things = getattr(entry, "of", None) != getattr(other, "of", None)
    if two_witnesses or two_things or not entry.repeats(other):
        return logged
    # The same ground can be searched twice over, so a file that says so twice is believed.
    return (
        logged._replace(repeats=rival.number)
        if isinstance(entry, SweptEntry)
        else _repeat(logged, rival)
    )


def _repeat(logged: Logged, rival: Logged) -> Logged:
    reading = f"repeats entry {rival.number}, so it is not counted again"
    return logged._replace(reading=reading, evidence=None, repeats=rival.number)


def _untracked(logged: Logged, rival: Logged) -> Logged:
    """A unit is in one place at a time, so of two receivers aboard only one counts."""
    search, other = logged.evidence, rival.evidence
    assert isinstance(search, SearchedTrack)
    assert isinstance(other, SearchedTrack)
    one_unit = logged.asset and logged.asset == rival.asset
    is_report = any(isinstance(each.entry, PatternEntry) for each in (logged, rival))
    clocks = {search.clock, other.clock}
    if not (clocks == {"own"} or (one_unit and is_report and "none" not in clocks)):
        return _repeat(logged, rival) if _same_line(search.track, other.track) else logged
    covered = [piece.period for piece in other.track.pieces()]
    rest = search.track.outside(covered)
    shared = search.track.duration - rest.duration
    if shared <= CLOCK_ERROR or not (one_unit or _together(search.track, other.track)):
        return logged
    if rest.duration < LEAST_NEW * search.track.duration + CLOCK_ERROR:
        return _repeat(logged, rival)
    reading = f"{logged.reading}; {format_duration(shared)} of it counts in entry {rival.number}"
    return logged._replace(reading=reading, evidence=replace(search, track=rest))


def _together(track: Track, fuller: Track) -> bool:
    """Whether they were in the same places at the same times, as nearly as receivers can tell."""
    fuller = fuller.near(float(track.lon[0])).in_time_order()
    shared = (track.time >= fuller.time[0]) & (track.time <= fuller.time[-1]) & track.on_a_leg
    if not shared.any():
        return False
    lat, lon = (np.interp(track.time[shared], fuller.time, a) for a in (fuller.lat, fuller.lon))
    apart = np.abs(offset_between(track.lat[shared], track.lon[shared], lat, lon))
    return bool(np.median(apart) < UNKNOWN.fix_error + CLOCK_ERROR * track.speed)


def _same_line(one: Track, other: Track) -> bool:
    """With no times to go by, whether each keeps to the other throughout."""
    if not 0.7 < one.length / other.length < 1.4:
        return False
    plane = Plane(Position(float(one.lat[0]), float(one.lon[0])))
    points = [plane.project(each.lat, each.lon) for each in (one, other)]
    lines = [shapely.linestrings(each.real, each.imag) for each in points]
    for line, rival in (lines, lines[::-1]):
        samples = shapely.line_interpolate_point(line, np.linspace(0, 1, 40), normalized=True)
        if np.quantile(shapely.distance(samples, rival), 0.9) > UNKNOWN.fix_error:
            return False
    return True


def _in_sorties(log: list[Logged]) -> list[Logged]:
    """A sensor that is dead is dead for a whole sortie, however many files that is logged in."""
    doubtful = [
        (each, each.evidence)
        for each in log
        if isinstance(each.evidence, SearchedTrack) and each.evidence.reliability < 1
    ]
    doubtful.sort(key=lambda pair: (pair[1].period, pair[0].reading))
    result = {each.number: each for each in log}
    latest: list[tuple[Logged, SearchedTrack]] = []  # the last part of each sortie so far
    for logged, search in doubtful:
        ongoing = (k for k, last in enumerate(latest) if _carries_on(*last, logged, search))
        sortie = next(ongoing, len(latest))
        latest[sortie : sortie + 1] = [(logged, search)]
        result[logged.number] = logged._replace(evidence=replace(search, sortie=sortie))
    return list(result.values())


def _carries_on(first: Logged, earlier: SearchedTrack, then: Logged, later: SearchedTrack) -> bool:
    pause = later.period.start - earlier.period.end
    sensors = [getattr(each.entry, "sensor", None) for each in (first, then)]
    if pause > LONGEST_PAUSE or sensors[0] != sensors[1] or not (first.period and then.period):
        return False
    if earlier.reliability != later.reliability or first.asset != then.asset:
        return False
    if first.asset:
        return True
    end, start = (each.track.in_time_order() for each in (earlier, later))
    apart = abs(offset_between(end.lat[-1], end.lon[-1], start.lat[0], start.lon[0]))
    return bool(
        abs(pause) <= MINUTE and apart <= UNKNOWN.fix_error + abs(pause) * earlier.track.speed
    )
