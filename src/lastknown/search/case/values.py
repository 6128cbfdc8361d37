"""The kinds of value in a case file. Each is read from text, to SI units and UTC."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, timezone, tzinfo
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import shapely
from pydantic import AfterValidator, PlainValidator, ValidationInfo

from lastknown.earth import units
from lastknown.earth.positions import Position, parse_position
from lastknown.earth.times import NoZone, Period, RangeOrOffset, parse_time, parse_zone
from lastknown.errors import InputError, suggestion
from lastknown.formats.features import area_of, parts_of
from lastknown.formats.shapes import read_area, read_shapes
from lastknown.formats.validation import Entry, refuse_unknown
from lastknown.search.case import spellings
from lastknown.search.case.keys import (
    Family,
    Spelling,
    key,
)
from lastknown.search.scenarios.fix import PROBABLE_ERROR, Ellipse
from lastknown.search.scenarios.uncertain import ANY_DIRECTION, Uncertain, exactly

YES, NO = ("yes", "true", "y", "on"), ("no", "false", "n", "off", "none", "null", "~", "0")


@dataclass(frozen=True)
class Context:
    folder: Path
    zone: tzinfo | None
    offsets: frozenset[float] = frozenset()  # from UTC, in hours, that the case is known to use

    def time(self, text: str | datetime) -> float:
        try:
            return parse_time(text, self.zone)
        except RangeOrOffset as ambiguity:
            if ambiguity.hours not in self.offsets:
                raise
            return parse_time(text, timezone(timedelta(hours=ambiguity.hours)))

    def of_entry(self, entry: Any) -> "Context":
        """An entry's own `timezone` comes before the case's."""
        own = isinstance(entry, dict) and entry.get("timezone")
        return replace(self, zone=parse_zone(text_of(own))) if own else self


def text_of(value: Any) -> str:
    if not isinstance(value, str):
        raise InputError("expected one value here, not a list or keys")
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", value).split())


def from_text(read: Callable[[str], Any]) -> PlainValidator:
    return PlainValidator(lambda value: read(text_of(value)))


def amount(kind: str, most: float, zero: bool = False) -> PlainValidator:
    return from_text(reader_of(kind, most, zero))


def reader_of(kind: str, most: float, zero: bool = False) -> Callable[[str], float]:
    def read(text: str) -> float:
        value = units.parse_quantity(text, kind)
        if value < 0 or (value == 0 and not zero):
            raise InputError(f"'{text}' must be {'zero or more' if zero else 'more than zero'}")
        if value > most:
            raise InputError(f"'{text}' is too large to be right")
        return value

    return read


class _Choice(Spelling):
    """It is its own validator, so that the options are listed once."""

    def read(self, text: str) -> str:
        if (word := re.sub(r"[\s_]+", "-", text.lower())) not in self.options:
            raise InputError(f"'{text}' is not known. {suggestion(word, self.options)}")
        return word

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        return from_text(self.read).__get_pydantic_core_schema__(source, handler)


def choice(*options: str) -> Spelling:
    return _Choice(options=options)


def whole(least: int, most: int) -> PlainValidator:
    def read(text: str) -> int:
        value = units.parse_number(re.sub(r"(?<=\d)[_,.](?=\d{3}\b)", "", text))
        if value % 1 or not least <= value <= most:
            raise InputError(f"'{text}' must be a whole number from {least:,} to {most:,}")
        return int(value)

    return from_text(read)


def read_one_of(kinds: Family, value: Any, info: ValidationInfo) -> Entry:
    """An entry whose kind is told by which of the family's keys it has."""
    found = [kind for kind in kinds.values() if isinstance(value, dict) and kind.key in value]
    if not found and isinstance(value, dict):
        refuse_unknown(value, [name for kind in kinds.values() for name in kind.entry.known_keys()])
    if len(found) != 1:
        raise InputError(f"each entry needs exactly one of: {', '.join(sorted(kinds))}")
    return _in_own_zone(found[0].entry, value, info)


def one_of(kinds: Family) -> PlainValidator:
    return PlainValidator(lambda value, info: read_one_of(kinds, value, info))


def in_own_zone(kind: type[Entry]) -> PlainValidator:
    return PlainValidator(lambda value, info: _in_own_zone(kind, value, info))


def _in_own_zone(kind: type[Entry], value: Any, info: ValidationInfo) -> Entry:
    return kind.model_validate(value, context=info.context and info.context.of_entry(value))


class Percentage(float):
    """A weight that was typed with a % sign, as a share of one."""


def read_weight(text: str) -> float:
    number = units.tidy(text)
    if not 0 <= (weight := units.parse_number(number.removesuffix("%"))) < 1e100:
        raise InputError(f"'{text}' cannot be a weight, which is zero or more")
    return Percentage(weight / 100) if number.endswith("%") else weight


def refuse_mixed(weights: Iterable[float], whose: str = "the weights") -> None:
    """Beside 20%, a plain 3 could be 3%, 300% or three parts of the rest."""
    if len({isinstance(weight, Percentage) for weight in weights if weight}) > 1:
        raise InputError(f"{whose} mix percentages and plain numbers; put % on all or on none")


def _flag(text: str) -> bool:
    if text.lower() not in YES + NO:
        raise InputError(f"'{text}' is neither yes nor no")
    return text.lower() in YES


def _position(value: Any) -> Position:
    return parse_position(
        "; ".join(map(text_of, value)) if isinstance(value, list) else text_of(value)
    )


def _time(value: Any, info: ValidationInfo) -> float:
    assert isinstance(info.context, Context)
    try:
        return info.context.time(text_of(value))
    except NoZone as error:
        raise error.reworded(f"{error}, or set `timezone:` at the top of the case") from None


def file_of(value: Any, info: ValidationInfo) -> Path:
    assert info.context
    text_of(value)
    path: Path = info.context.folder / value.replace("\\", "/")
    return path


Text = Annotated[str, PlainValidator(text_of)]
Length = Annotated[float, amount("length", 5e6), spellings.LENGTH]
LengthOrZero = Annotated[float, amount("length", 5e6, zero=True), spellings.LENGTH]
Speed = Annotated[float, amount("speed", 350), spellings.SPEED]
SpeedOrZero = Annotated[float, amount("speed", 350, zero=True), spellings.SPEED]
Duration = Annotated[float, amount("duration", 3650 * units.DAY), spellings.DURATION]
DurationOrZero = Annotated[
    float, amount("duration", 3650 * units.DAY, zero=True), spellings.DURATION
]
Probability = Annotated[float, from_text(units.parse_probability), spellings.CHANCE]
Bearing = Annotated[float, from_text(units.parse_bearing), spellings.BEARING]
Weight = Annotated[float, from_text(read_weight), spellings.NUMBER]
Flag = Annotated[bool, from_text(_flag), spellings.FLAG]
Place = Annotated[Position, PlainValidator(_position), spellings.POSITION]
Time = Annotated[float, PlainValidator(_time), spellings.TIME]
File = Annotated[Path, PlainValidator(file_of), spellings.FILE]


Zone = Annotated[tzinfo | None, from_text(parse_zone), spellings.ZONE]


class Zoned(Entry):
    """An entry whose times, or whose files' times, may be in a zone of its own."""

    timezone: Zone = key(
        "Time zone (optional)",
        "For times that give none. An entry's own comes before the case's.",
        None,
    )


class _Window(Entry):
    start: Time = key("From", "The start.", alias="from")
    to: Time = key("To", "The end.")


def _period(value: Any, info: ValidationInfo) -> Period:
    if not isinstance(value, dict):
        return Period(*[_time(value, info)] * 2)
    window = _Window.model_validate(value, context=info.context)
    if window.to < window.start:
        raise InputError("`to` is before `from`")
    return Period(window.start, window.to)


class _Axes(Entry):
    along: Length = key("Along", "One standard deviation on the bearing.")
    across: Length = key("Across", "And at right angles to it.")
    bearing: Bearing = key("Bearing", "Of the long axis.")


def _ellipse(value: Any) -> Ellipse:
    if isinstance(value, dict):
        axes = _Axes.model_validate(value)
        return Ellipse(axes.along, axes.across, axes.bearing)
    radius = reader_of("length", 5e6)(text_of(value))
    return Ellipse(radius, radius)


def _area(value: Any, info: ValidationInfo) -> shapely.Geometry:
    return read_corners(value) if isinstance(value, list) else read_area(file_of(value, info))


def read_corners(value: list[Any]) -> shapely.Geometry:
    if any(isinstance(corner, str) and re.fullmatch(r"[-+\d.]+", corner) for corner in value):
        raise InputError("inside [...] a comma ends a corner; put quotes round each position")
    if len(value) < 3:
        raise InputError("an area needs three corners or more")
    lat, lon = np.array([_position(corner) for corner in value]).T
    polygon = shapely.Polygon(np.column_stack([np.unwrap(lon, period=360), lat]))
    if not polygon.is_valid:
        raise InputError("its sides cross, or it is flat; list the corners in order round the edge")
    return area_of([polygon])


def _line(value: Any, info: ValidationInfo) -> shapely.Geometry:
    if isinstance(value, list) and len(value) > 1:
        lat, lon = np.array([_position(point) for point in value]).T
        return shapely.linestrings(np.unwrap(lon, period=360), lat)
    path = file_of(value, info)
    parts = [part for shape, _ in read_shapes(path) for part in parts_of(shape)]
    if not (lines := [part for part in parts if isinstance(part, shapely.LineString)]):
        raise InputError(f"{path.name} holds no line")
    return shapely.MultiLineString(lines)


def read_angle(text: str) -> float:
    degrees = units.parse_number(re.sub(r"(?i)\s*([°º]|deg(rees)?)$", "", text))
    if not 0 < degrees <= 180:
        raise InputError(f"'{text}' must be more than 0° and at most 180°")
    return degrees


def roughly(
    read: Callable[[Any], float], spread: Callable[[Any], float] | None = None
) -> PlainValidator:
    """A value, a range {from, to}, or a normal {mean, sigma}. Only directions have a `spread`."""

    def uncertain(value: Any) -> Uncertain:
        if not isinstance(value, dict):
            return ANY_DIRECTION if spread and value == "any" else exactly(read(text_of(value)))
        texts = {key: text_of(text) for key, text in value.items()}
        if texts.keys() == {"mean", "sigma"}:
            mean = read(texts["mean"])
            return Uncertain(mean, mean, (spread or read)(texts["sigma"]))
        if texts.keys() != {"from", "to"}:
            raise InputError("give one value, {from: ..., to: ...} or {mean: ..., sigma: ...}")
        low, high = read(texts["from"]), read(texts["to"])
        if spread:  # clockwise
            return Uncertain(low, low + ((high - low) % 360 or 360))
        if high < low:
            raise InputError("`to` is less than `from`")
        return Uncertain(low, high)

    return PlainValidator(uncertain)


def _above_zero(value: Uncertain) -> Uncertain:
    if value.least <= 0:
        raise InputError("it must be more than zero")
    return value


def _names(value: Any) -> list[str]:
    return [text_of(name) for name in (value if isinstance(value, list) else [value])]


Angle = Annotated[float, from_text(read_angle), spellings.ANGLE]
Names = Annotated[list[str], PlainValidator(_names)]
Line = Annotated[shapely.Geometry, PlainValidator(_line), spellings.LINE]
RoughLength = Annotated[Uncertain, roughly(reader_of("length", 5e6, zero=True)), spellings.LENGTH]
RoughSpeed = Annotated[Uncertain, roughly(reader_of("speed", 2000, zero=True)), spellings.SPEED]
RoughPace = Annotated[RoughSpeed, AfterValidator(_above_zero)]
RoughDuration = Annotated[
    Uncertain, roughly(reader_of("duration", 3650 * units.DAY, zero=True)), spellings.DURATION
]
RoughTemperature = Annotated[
    Uncertain, roughly(units.parse_water_temperature), Spelling("12 C or 54 F")
]
RoughNumber = Annotated[Uncertain, roughly(read_weight)]
RoughAngle = Annotated[Uncertain, roughly(read_angle)]
RoughBearing = Annotated[Uncertain, roughly(units.parse_bearing, read_angle), spellings.BEARING]
When = Annotated[Period, PlainValidator(_period), spellings.PERIOD]
Spread = Annotated[Ellipse, PlainValidator(_ellipse), replace(spellings.LENGTH, parts=_Axes)]
Area = Annotated[shapely.Geometry, PlainValidator(_area), spellings.AREA]


class WithError(Entry):
    """An entry with a position error, given either way."""

    sigma: Spread | None = key(
        "Position error", "One standard deviation: a length, or along, across and bearing.", None
    )
    probable_error: Length | None = key(
        "Probable error", "The radius that holds half, in place of sigma.", None
    )

    accuracy: Spread | None = key(
        "Accuracy",
        (
            "A radius, or an ellipse's along, across and bearing, in place of "
            "sigma. It needs a confidence."
        ),
        None,
    )
    confidence: Probability | None = key(
        "Confidence", "The share that the accuracy holds, such as 68% or 95%.", None
    )

    @property
    def error(self) -> Ellipse:
        if (self.accuracy is None) != (self.confidence is None) or self.confidence in (0, 1):
            raise InputError("give `accuracy` with its `confidence`, between 0% and 100%")
        self.require_one("sigma", "probable_error", "accuracy")
        if self.accuracy and self.confidence:
            # A normal error has 1 − exp(−k²/2) of its probability within k standard deviations.
            sigmas = float(np.sqrt(-2 * np.log1p(-self.confidence)))
            along, across, bearing = self.accuracy
            return Ellipse(along / sigmas, across / sigmas, bearing)
        radius = (self.probable_error or 0) / PROBABLE_ERROR
        return self.sigma or Ellipse(radius, radius)
