"""A search pattern in a crew's words: as a unit's `own_search`, or as a report of what was
flown."""

from typing import Annotated, Any

import numpy as np

from lastknown.earth.geodesy import bearing_of, heading, offset_between
from lastknown.earth.positions import Position, wrap
from lastknown.earth.times import Period
from lastknown.earth.units import KNOT
from lastknown.errors import InputError
from lastknown.formats.validation import Entry
from lastknown.search.case import spellings
from lastknown.search.case.keys import key
from lastknown.search.case.values import Bearing, Length, Place, SpeedOrZero, choice, whole
from lastknown.search.planning.limits import MOST_LEGS
from lastknown.search.planning.patterns.blocks import LADDER, SECTOR, SQUARE, Shape
from lastknown.search.planning.sorties import Pattern
from lastknown.search.planning.unit import INSHORE_PATTERNS, PATTERNS

SHAPES = {
    "parallel": LADDER,
    "creeping-line": LADDER,
    "track-line": LADDER,
    "expanding-square": SQUARE,
    "sector": SECTOR,
}
NAMES = (*PATTERNS, *INSHORE_PATTERNS, "crossings", "lanes")


class DriftEntry(Entry):
    speed: SpeedOrZero = key("Speed", "Its speed.")
    toward: Bearing = key("Toward", "The direction that it moves in.")


class WithPattern(Entry):
    pattern: Annotated[str, choice(*NAMES)] = key("Pattern", "The pattern that was searched.")
    start_point: Place | None = key("Start point", "Where its first leg begins.", None)
    heading: Bearing | None = key("First heading", "Of its first leg.", None)
    legs: Annotated[int | None, whole(1, MOST_LEGS)] = key(
        "Legs", "How many, without a ladder's cross legs.", None
    )
    leg_length: Length | None = key(
        "Leg length", "Of the first leg. A square's is its spacing unless stated.", None
    )
    track_spacing: Length | None = key("Track spacing", "Between its legs.", None)
    first_turn: Annotated[str | None, choice("left", "right")] = key(
        "First turn", "Which way. A square or a sector turns right unless stated.", None
    )
    drift: DriftEntry | None = key(
        "Drift", "If the pattern moved with the water, and was not held over the ground.", None
    )
    waypoints: Annotated[list[Place], spellings.LINE] = key(
        "Waypoints", "In place of a start point and legs.", [], offered=False, max_length=8000
    )

    def laid(self, speed: float) -> Pattern:
        name, timeless = self.pattern.replace("-", " "), Period(0, 0)
        if self.waypoints or self.pattern not in SHAPES:
            lat, lon = np.array(self.waypoints).reshape(-1, 2).T
            if not (np.abs(offset_between(lat[:1], lon[:1], lat, lon)) > 0.1).any():
                raise InputError("a route needs two points or more, as its `waypoints`")
            return Pattern(name, self.waypoints, timeless)
        shape = self._shape()
        if abs(shape.drift) > 0.55 * speed:
            raise InputError("a pattern cannot follow a drift of more than half the unit's speed")
        assert self.start_point
        return Pattern(name, [self.start_point], timeless, shape)

    def _shape(self) -> Shape:
        kind = SHAPES[self.pattern]
        length = self.leg_length or (self.track_spacing if kind == SQUARE else None)
        needed = {"start_point": self.start_point, "heading": self.heading, "legs": self.legs}
        needed |= {"track_spacing": self.track_spacing} if kind != SECTOR and self.legs != 1 else {}
        needed |= {"leg_length": length}
        if missing := [name for name, value in needed.items() if value is None]:
            raise InputError(f"a {self.pattern} search needs its `{missing[0]}`")
        if kind == LADDER and self.legs != 1 and not self.first_turn:
            raise InputError("say whether the `first_turn` was left or right")
        first_leg = complex((length or 0) * heading(self.heading))
        drift = complex(self.drift.speed * heading(self.drift.toward)) if self.drift else 0j
        size = self.legs or 1, first_leg, self.track_spacing or 0.0
        return Shape(kind, *size, self.first_turn != "left", drift)


def as_entry(pattern: Pattern) -> dict[str, Any]:
    """As a case file holds it."""

    def place(at: Position) -> str:
        return f"{at.lat:.6f}, {wrap(at.lon):.6f}"

    def bearing(vector: complex) -> str:
        return f"{round(float(bearing_of(vector)), 2) % 360:06.2f}"

    entry: dict[str, Any] = {"pattern": pattern.name.replace(" ", "-")}
    if not (shape := pattern.shape):
        return entry | {"waypoints": list(map(place, pattern.corners))}
    entry |= {
        "start_point": place(pattern.start),
        "heading": bearing(shape.first_leg),
        "legs": str(shape.legs),
        "leg_length": f"{abs(shape.first_leg):.1f} m",
        "track_spacing": f"{shape.spacing or 1:.2f} m",  # a sector or a lone leg may have none
        "first_turn": "right" if shape.turns_right else "left",
    }
    drift = {"speed": f"{abs(shape.drift) / KNOT:.4f} kt", "toward": bearing(shape.drift)}
    return entry | ({"drift": drift} if shape.drift else {})
