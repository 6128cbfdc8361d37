"""Positions as people type them: in degrees, with minutes and seconds or not, or on a grid."""

import re
from typing import Any, NamedTuple

from lastknown.earth.grids import parse_grid
from lastknown.earth.units import tidy
from lastknown.errors import InputError


class Position(NamedTuple):
    lat: float
    lon: float

    def __str__(self) -> str:
        return format_position(self.lat, self.lon)


_FORMS = (
    "write 47 54.0N 125 00.0W, latitude and longitude such as 47.9, -125.0, or a whole grid "
    "reference such as 10T CU 5052 0713"
)
_THREE_DIGITS = (
    "where degrees and minutes run together, a longitude needs three digits of degrees and two "
    "of minutes: 00130W is 1°30'W, and 13000W is 130°W"
)
_WORDS = {"NORTH": "N", "SOUTH": "S", "EAST": "E", "WEST": "W"}
_LABELLED = (
    r"(?=.*LAT)(?=.*L[ON])L[A-Z]+[.:= ]*(?P<one>.+?)[,;/ ]+L[A-Z]+[.:= ]*(?P<other>.+)"  # Lat: 47.9
)
_MARKS = r"DEGREES|DEG|MINUTES|MIN|SECONDS|SEC|[°'\"′″’”‘“:*]|(?<=\d)-(?=\d)"


def wrap(degrees: Any) -> Any:
    """The same angles, from -180° up to 180°."""
    return (degrees + 180) % 360 - 180


def parse_position(text: str) -> Position:
    """Latitude comes first unless hemisphere letters say otherwise."""
    cleaned = _clean(text)
    try:
        if on_grid := parse_grid(tidy(text)):
            return Position(*on_grid)
        first, second = _halves(cleaned)
        if re.search("[EW]", first) or re.search("[NS]", second):
            first, second = second, first
        position = Position(_angle(first, "NS"), _angle(second, "EW"))
        refuse_half_packed(first, second)
        return position
    except InputError as error:
        raise InputError(f"'{text}' is not a position: {error}") from None


def parse_angle(text: str, hemispheres: str) -> float:
    """A latitude ("NS") or longitude ("EW") on its own, as in a table's cell."""
    try:
        if text.lstrip().startswith("("):
            raise InputError("brackets could stand for a minus sign; write the sign or the letter")
        return _angle(_clean(text).replace(",", "."), hemispheres)
    except InputError as error:
        raise InputError(f"'{text}': {error}") from None


def refuse_half_packed(lat: str, lon: str) -> None:
    """Beside 5430N, the longitude 130W may be 1°30' that has lost its zeros."""
    if re.match(r"[NS ]*\d{4}", lat) and re.fullmatch(r"[EW ]*\d{1,4}([.,]\d*)?[EW ]*", lon):
        raise InputError(_THREE_DIGITS)


def _clean(text: str) -> str:
    cleaned = tidy(re.sub("[º˚´]", " ", text)).upper().strip("()[]").removeprefix("GEO:")
    if labelled := re.fullmatch(_LABELLED, cleaned):
        halves = labelled["one"], labelled["other"]
        cleaned = "; ".join(halves if cleaned.startswith("LAT") else halves[::-1])
    for word, letter in _WORDS.items():
        cleaned = cleaned.replace(word, letter)
    return re.sub(_MARKS, " ", cleaned).strip()


def _halves(text: str) -> tuple[str, str]:
    if len(re.findall("[NSEW]", text)) == 2:
        side = r"([NSEW][^NSEW]+?)" if text[0] in "NSEW" else r"([^NSEW]+[NSEW])"
        found = re.fullmatch(rf"{side}[\s,;/]*{side}", text)
        parts = list(found.groups()) if found else []
    elif re.search("[NSEW]", text):
        raise InputError("give both hemisphere letters or neither")
    elif len(parts := re.split(r"[;/]|,\s|\s,|,(?=[-+])", text)) != 2:
        words = text.split()
        if text.count(",") == 1:
            parts = text.split(",")
        elif len(words) == 2 and ("." in text or "," in text or "-" in words[1]):
            # "47 54.0" is more likely a latitude whose longitude was lost than a place.
            lone = "." not in words[0] and "," not in words[0] and "-" not in words[1]
            parts = [] if lone else words
        elif len(words) in (4, 6):
            parts = [" ".join(words[: len(words) // 2]), " ".join(words[len(words) // 2 :])]
    if len(parts) != 2:
        raise InputError(_FORMS)
    return parts[0].replace(",", "."), parts[1].replace(",", ".")


def _angle(text: str, hemispheres: str) -> float:
    name, limit = ("latitude", 90) if hemispheres == "NS" else ("longitude", 180)
    letter = "".join(re.findall("[NSEW]", text))
    found = re.fullmatch(r"([-+]?)\s*((?:\d+\s+){0,2}\d+(?:\.\d*)?)", text.strip(" NSEW"))
    if not found or letter not in ("", *hemispheres):
        example = "47 54.0N or 47.9" if limit == 90 else "125 00.0W or -125.0"
        raise InputError(f"write a {name} like {example}")
    if letter and found[1] == "-":
        raise InputError("it has both a minus sign and a hemisphere letter; keep one")
    words = found[2].split()
    # Radio logs run degrees and minutes together: 4754.0N 12500.0W, or 475400N 1250000W.
    digits = 2 if limit == 90 else 3
    packed = re.fullmatch(rf"(\d{{{digits}}})(\d\d)?(\d\d(?:\.\d*)?)", found[2])
    if letter and limit == 180 and re.fullmatch(r"(\d{4}|\d{6})(\.\d*)?", found[2]):
        raise InputError(_THREE_DIGITS)
    words = list(filter(None, packed.groups())) if letter and packed else words
    for word, unit in zip(words[1:], ("minutes", "seconds"), strict=False):
        if float(word) >= 60:
            raise InputError(f"{word} {unit} is 60 or more")
    degrees = sum(float(word) / 60**place for place, word in enumerate(words))
    negative = found[1] == "-" or letter == hemispheres[1]
    if name == "longitude" and not letter and not negative and 180 < degrees <= 360:
        return degrees - 360
    if degrees > limit:
        swapped = "; latitude comes first, so the two may be swapped" if limit == 90 else ""
        raise InputError(f"a {name} of {degrees:g} is beyond {limit}{swapped}")
    return -degrees if negative else degrees


def format_angle(degrees: float, hemispheres: str, decimals: int = 2) -> str:
    """Degrees and decimal minutes. Rounding comes first, so 60.00 minutes never appears."""
    whole, minutes = divmod(round(abs(degrees) * 60, decimals), 60)
    digits = 2 if hemispheres == "NS" else 3
    width = decimals + 3 if decimals else 2
    return f"{whole:0{digits}.0f}°{minutes:0{width}.{decimals}f}'{hemispheres[int(degrees < 0)]}"


def format_position(lat: float, lon: float, decimals: int = 2) -> str:
    """Two decimals of a minute place it within 10 m, and three within 1 m."""
    return f"{format_angle(lat, 'NS', decimals)} {format_angle(wrap(lon), 'EW', decimals)}"
