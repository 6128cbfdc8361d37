"""The entries under `evidence` that point somewhere, and marker buoys."""

from abc import abstractmethod
from typing import Annotated, Any, Self, get_args

import numpy as np
from pydantic import PlainValidator

from lastknown.earth.cleaning import BUOY, adrift, clean
from lastknown.earth.geodesy import displace, heading, offset_between, unwrap
from lastknown.earth.positions import Position
from lastknown.earth.times import Period
from lastknown.earth.track import Track
from lastknown.earth.units import format_duration, format_length, parse_probability
from lastknown.errors import InputError
from lastknown.search.case.evidence import EvidenceEntry
from lastknown.search.case.geometry import Drawn
from lastknown.search.case.keys import (
    EVIDENCE,
    LATER,
    key,
)
from lastknown.search.case.objects import Thing
from lastknown.search.case.scenarios import describe_error
from lastknown.search.case.setting import Setting
from lastknown.search.case.stories import STATIONS, BearingEntry, WithHearing
from lastknown.search.case.track_files import WithTrackFile, wild_words
from lastknown.search.case.values import (
    NO,
    YES,
    File,
    Place,
    Probability,
    When,
    WithError,
    choice,
    text_of,
    whole,
)
from lastknown.search.domain import EVERYWHERE, WATER, Domain
from lastknown.search.evidence.find import Find
from lastknown.search.evidence.sighting import WINDOW_SPEED, Heard, SeenOnBearing, Sighting, State
from lastknown.search.motion.floats import Buoy, Debris
from lastknown.search.motion.objects import DRIFTER, LostObject
from lastknown.search.scenarios.fix import Ellipse

FASTEST_USUAL_DRIFT = 1.0  # m/s
SAME_STATION = 200.0  # metres


class OfThing(EvidenceEntry):
    of: Thing | None = key("Of", "Which of the things under `lost`, if there are several.", None)


class ClueEntry(EvidenceEntry):
    credibility: Probability = key("Credibility", "The chance that the clue is genuine.")
    time: When = key("Time", "A time, or a period with from and to.")

    def told(self, what: str) -> str:
        return f"{what}, credibility {self.credibility:.0%}, {self.time}"


class GlimpseEntry(ClueEntry, OfThing):
    """A clue to where the object itself was."""

    state: Annotated[State, choice(*get_args(State))] = key(
        "Its state", "Whether it was seen under way and well, or adrift.", "either"
    )

    def told(self, what: str) -> str:
        states = {"either": "", "under-way": ", under way and well", "adrift": ", adrift"}
        return super().told(what + states[self.state])


class PlacedClueEntry(ClueEntry, WithError):
    @property
    @abstractmethod
    def place(self) -> Position: ...

    def repeats(self, other: Self) -> bool:
        """Two doubtful reports of one place and time are of one thing, and are right or wrong
        together. Sure ones, such as a beacon's, are fresh measurements."""
        if self.credibility == other.credibility == 1:
            return super().repeats(other)
        drift = FASTEST_USUAL_DRIFT * abs(self.time.middle - other.time.middle)
        error = max(*self.error[:2], *other.error[:2])
        return bool(abs(offset_between(*self.place, *other.place)) <= error + min(drift, error))


@EVIDENCE.kind(
    "sighting",
    "Sighting or clue",
    EVERYWHERE,
    example={"sighting": "40 00N 039 59W", "sigma": "0.5 NM", "credibility": "30%", "time": LATER},
)
class SightingEntry(PlacedClueEntry, GlimpseEntry):
    sighting: Place = key("Seen at", "Where something was seen.")

    @property
    def place(self) -> Position:
        return self.sighting

    def evidence(self, setting: Setting) -> tuple[Sighting, str]:
        clue = Sighting(
            self.name or "Sighting",
            self.time,
            self.credibility,
            self.sighting,
            self.error,
            state=self.state,
        )
        return clue, self.told(f"{self.sighting}, {describe_error(self.error)}")


def _cleared(value: Any) -> float:
    word = text_of(value).lower()
    return 1.0 if word in YES else 0.0 if word in NO else parse_probability(word)


@EVIDENCE.kind(
    "contact",
    "Sonar contact",
    WATER,
    example={"contact": "40 00N 039 59W", "sigma": "0.5 NM", "credibility": "30%", "time": LATER},
)
class ContactEntry(PlacedClueEntry, OfThing):
    contact: Place = key("Contact at", "Where a search raised a contact.")
    cleared: Annotated[float, PlainValidator(_cleared)] = key(
        "Cleared", "Yes, or the chance that the look at it would have known the object.", 0.0
    )

    @property
    def place(self) -> Position:
        return self.contact

    def evidence(self, setting: Setting) -> tuple[Sighting, str]:
        if self.credibility == self.cleared == 1:
            raise InputError("a contact that was cleared cannot have had a credibility of 100%")
        facts = self.name or "Contact", self.time, self.credibility, self.contact, self.error
        state = f"; cleared by a look with POD {self.cleared:.0%}" if self.cleared else ""
        reading = self.told(f"{self.contact}, {describe_error(self.error)}") + state
        return Sighting(*facts, is_contact=True, cleared=self.cleared), reading


@EVIDENCE.kind(
    "bearing",
    "Bearing",
    WATER,
    example={
        "bearing": "005",
        "from": "39 50N 040 00W",
        "within": "25 NM",
        "credibility": "30%",
        "time": LATER,
    },
)
class SeenOnBearingEntry(GlimpseEntry, BearingEntry):
    legend = "Bearing"

    def geometry(self, evidence: SeenOnBearing) -> list[Drawn]:
        ray = np.linspace(0, self.within, 50) * heading(self.bearing)
        return [Track.through("", *displace(*self.line.observer, ray))]

    def evidence(self, setting: Setting) -> tuple[SeenOnBearing, str]:
        clue = SeenOnBearing(
            self.name or "Bearing", self.time, self.credibility, self.line, state=self.state
        )
        return clue, self.told(self.describe())

    def repeats(self, other: Self) -> bool:
        if self.credibility == other.credibility == 1:
            return super().repeats(other)
        turn = abs(unwrap(self.bearing - other.bearing, 0))
        one_observer = abs(offset_between(*self.from_, *other.from_)) < SAME_STATION
        return bool(one_observer and turn <= max(self.sigma, other.sigma))


@EVIDENCE.kind(
    "heard",
    "A sound heard at stations",
    (Domain.SEABED,),
    example={"heard": STATIONS, "credibility": "50%"},
)
class HeardEntry(EvidenceEntry, WithHearing):
    credibility: Probability = key("Credibility", "The chance that the clue is genuine.")

    def evidence(self, setting: Setting) -> tuple[Heard, str]:
        period = Period(*[max(each.time for each in self.heard)] * 2)
        clue = Heard(self.name or "Sound", period, self.credibility, self.hearing)
        return clue, f"{self.describe()}, credibility {self.credibility:.0%}"


@EVIDENCE.kind(
    "found",
    "Debris or a shipmate found",
    WATER,
    example={
        "found": "40 00N 039 58W",
        "object": "debris",
        "sigma": "0.5 NM",
        "credibility": "30%",
        "time": LATER,
    },
)
class FoundEntry(PlacedClueEntry):
    found: Place = key("Found at", "Where debris, a body or a shipmate was found.")
    object: Thing = key(
        "Object", "What it drifts as: a name from `lastknown objects`, or exact leeway."
    )
    people: Annotated[int | None, whole(0, 10_000)] = key(
        "People found", "With a thing that is under `lost`. They leave the search.", None
    )

    @property
    def place(self) -> Position:
        return self.found

    def repeats(self, other: Self) -> bool:
        is_alike = self.object == other.object and self.people == other.people
        return is_alike and super().repeats(other)

    def evidence(self, setting: Setting) -> tuple[Find, str]:
        debris = debris_of(self.object, self.found, self.error, self.time)
        clue = Find(self.name or self.object.name.capitalize(), self.time, self.credibility, debris)
        people = "" if self.people is None else f", with {self.people} of the people"
        return clue, self.told(f"{self.object.name} found at {self.found}{people}")


def debris_of(thing: LostObject, place: Position, error: Ellipse, period: Period) -> Debris:
    sigma = np.hypot(max(error[:2]), WINDOW_SPEED * period.duration / 12**0.5)
    return Debris(thing, place, period.middle, float(sigma))


@EVIDENCE.kind(
    "buoy",
    "Marker buoy, from a table",
    (Domain.SEA,),
    example={"buoy": "marker.csv"},
    usual={"object": "drifter"},
)
class BuoyEntry(EvidenceEntry, WithTrackFile):
    buoy: File = key("Buoy", "The file of a marker buoy's fixes.")
    object: Thing = key(
        "Object", "What it drifts as: a name from `lastknown objects`, or exact leeway.", DRIFTER
    )
    time: When | None = key("Time", "The part in which it drifted.", None)

    legend = "Marker buoy"

    def geometry(self, evidence: Buoy) -> list[Drawn]:
        return [evidence.track]

    def evidence(self, setting: Setting) -> tuple[Buoy, str]:
        log, mends = self.read_log(self.buoy, setting.zone, setting.first_start)
        if len(np.unique(log.time[np.isfinite(log.time)])) < 2:
            raise InputError("a buoy needs two fixes with different times")
        cleaned = clean(log.in_time_order(), BUOY)
        if not cleaned.track.joined.any():
            raise InputError("it moves too fast to be adrift; check its times and positions")
        track = cleaned.track.during(self.time) if self.time else cleaned.track
        if not track.joined.any():
            raise InputError(f"`time` leaves none of {self.buoy.name}")

        free = adrift(track, setting.shore())
        words = [f"{self.object.name}, {format_length(free.length)} of drift, {track.period}"]
        if aground := track.duration - free.duration:
            words.append(f"{format_duration(aground)} aground or aboard not counted")
        buoy = Buoy(self.name or self.unit or self.buoy.name, track, free, self.object)
        return buoy, "; ".join([*words, *wild_words(cleaned), *mends])
