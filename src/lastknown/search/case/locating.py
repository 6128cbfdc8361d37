"""The entries under `evidence` that come from beacons, phones, masts and satellites."""

from collections.abc import Callable
from typing import Self

import numpy as np
import shapely

from lastknown.earth.geodesy import Plane, displace, heading
from lastknown.earth.positions import Position
from lastknown.earth.times import Period
from lastknown.earth.track import Track
from lastknown.earth.units import MINUTE, format_bearing, format_length
from lastknown.errors import InputError
from lastknown.search.case.clues import GlimpseEntry, OfThing
from lastknown.search.case.geometry import Drawn
from lastknown.search.case.keys import EVIDENCE, LATER, SQUARE, key
from lastknown.search.case.scenarios import describe_error
from lastknown.search.case.setting import Setting
from lastknown.search.case.track_files import WithTrackFile
from lastknown.search.case.values import (
    Area,
    File,
    Length,
    Line,
    Place,
    Probability,
    RoughBearing,
    RoughLength,
    When,
    WithError,
)
from lastknown.search.domain import EVERYWHERE
from lastknown.search.evidence.sighting import SOFT_EDGE, AtRange, Fixes, NearShape, Sighting
from lastknown.search.scenarios.uncertain import ANY_DIRECTION, Uncertain

# A receiver's error lasts for minutes, so fixes that are closer in time are not fresh measurements.
CLOSEST_FIXES = 5 * MINUTE
MOST_FIXES = 150


@EVIDENCE.kind(
    "fixes",
    "Beacon's or phone's fixes, from a file",
    EVERYWHERE,
    example={"fixes": "marker.csv", "sigma": "1 NM", "credibility": "95%"},
    usual={"credibility": "95%"},
)
class FixesEntry(OfThing, WithTrackFile, WithError):
    fixes: File = key(
        "Fixes", "The file of fixes from a beacon or a phone that is with the object."
    )
    credibility: Probability = key("Credibility", "The chance that each fix is genuine.")
    time: When | None = key("Time", "The part in which it was with the object.", None)

    legend = "Beacon or phone"

    def geometry(self, evidence: Fixes) -> list[Drawn]:
        places = [fix.position for fix in evidence.fixes]
        return [Track.through("", *np.array(places).T), places[-1]]

    def evidence(self, setting: Setting) -> tuple[Fixes, str]:
        log, mends = self.read_log(self.fixes, setting.zone, setting.first_start)
        start, end = self.time or (-np.inf, np.inf)
        usable = np.flatnonzero((log.time >= max(start, setting.first_start)) & (log.time <= end))
        if not len(usable):
            raise InputError(
                f"{self.fixes.name} has no timed fix{' in its `time`' * bool(self.time)} since the "
                "first scenario began. Check the date and the time zone."
            )
        # Counted back from the last, which tells most of where it is now.
        usable = usable[np.argsort(-log.time[usable], kind="stable")]
        ages = log.time[usable[0]] - log.time[usable]
        spacing = max(CLOSEST_FIXES, ages[-1] / (MOST_FIXES - 1))
        kept = usable[np.diff((ages + 1) // spacing, prepend=-1) > 0][::-1]
        name = self.name or self.unit or self.fixes.name
        fixes = [
            Sighting(
                f"A fix of {name}",
                Period(time, time),
                self.credibility,
                Position(lat, lon),
                self.error,
            )
            for time, lat, lon in np.column_stack([log.time, log.lat, log.lon])[kept].tolist()
        ]
        evidence = Fixes(name, fixes)
        count = f"{len(kept)} of {len(log.time)}" if len(kept) < len(log.time) else len(kept)
        words = (
            f"{count} fixes, {describe_error(self.error)}, each of credibility "
            f"{self.credibility:.0%}, {evidence.period}"
        )
        return evidence, "; ".join([words, *mends])

    def repeats(self, other: Self) -> bool:
        return self.unit == other.unit and self.fixes.read_bytes() == other.fixes.read_bytes()


@EVIDENCE.kind(
    "mast",
    "Range or sector from a mast",
    EVERYWHERE,
    example={
        "mast": "39 58N 040 00W",
        "distance": {"from": "1 NM", "to": "3 NM"},
        "credibility": "90%",
        "time": LATER,
    },
)
class RangeEntry(GlimpseEntry):
    mast: Place = key(
        "Mast at", "Where a range was measured from: a mast, a radar, or beneath a satellite."
    )
    distance: RoughLength = key("Distance", "Over the ground: from and to, or mean and sigma.")
    sector: RoughBearing = key(
        "Sector", "Degrees true from the mast: from and to, or mean and sigma.", ANY_DIRECTION
    )

    legend = "Range"

    def geometry(self, evidence: AtRange) -> list[Drawn]:
        near, far = (
            self.distance.low - self.distance.sigma,
            self.distance.high + self.distance.sigma,
        )
        low, high, sigma = self.sector
        arc = heading(np.linspace(low - sigma, high + sigma, 181))
        edge = np.r_[max(near, 0) * arc, far * arc[::-1], max(near, 0) * arc[0]]
        return [Track.through("", *displace(*evidence.mast, edge)), self.mast]

    def evidence(self, setting: Setting) -> tuple[AtRange, str]:
        for name, value in (("distance", self.distance), ("sector", self.sector)):
            if value.low == value.high and not value.sigma:
                raise InputError(
                    f"no `{name}` is exact; write {{from: ..., to: ...}} or "
                    f"{{mean: ..., sigma: ...}}"
                )
        facts = (
            self.name or "Range",
            self.time,
            self.credibility,
            self.mast,
            self.distance,
            self.sector,
        )
        words = f"{_spread(self.distance, format_length)} from {self.mast}"
        if self.sector != ANY_DIRECTION:
            words += f", bearing {_spread(self.sector, format_bearing)}"
        return AtRange(*facts, state=self.state), self.told(words)


def _spread(value: Uncertain, written: Callable[[float], str]) -> str:
    if value.sigma:
        return f"{written(value.middle)} ± {written(value.sigma)}"
    return f"{written(value.low)} to {written(value.high)}"


@EVIDENCE.kind(
    "arc",
    "On a line, such as a satellite's arc",
    EVERYWHERE,
    example={
        "arc": ["39 55N 040 05W", "40 05N 039 53W"],
        "sigma": "1 NM",
        "credibility": "90%",
        "time": LATER,
    },
)
class ArcEntry(GlimpseEntry):
    arc: Line = key("Line", "A line that it was on: positions, or a file of lines.")
    sigma: Length = key("Error", "One standard deviation, across the line.")

    legend = "Line of position"

    def evidence(self, setting: Setting) -> tuple[NearShape, str]:
        facts = self.name or "Arc", self.time, self.credibility, self.arc, self.sigma
        return NearShape(*facts, state=self.state), self.told(
            f"on a line, sigma {format_length(self.sigma)}"
        )


@EVIDENCE.kind(
    "inside",
    "Was inside an area",
    EVERYWHERE,
    example={"inside": SQUARE, "credibility": "90%", "time": LATER},
)
class InsideEntry(GlimpseEntry):
    inside: Area = key(
        "Corners", "An area that it was in: corners in order, or a file of polygons."
    )

    legend = "Was inside"

    def evidence(self, setting: Setting) -> tuple[NearShape, str]:
        centre = Position(self.inside.centroid.y, self.inside.centroid.x)
        shape = Plane(centre).project_shape(self.inside)
        edge = SOFT_EDGE * shape.area / shapely.length(shape)  # of half its breadth, if it is long
        facts = self.name or "Inside", self.time, self.credibility, self.inside, edge
        return NearShape(*facts, state=self.state), self.told(f"inside an area round {centre}")
