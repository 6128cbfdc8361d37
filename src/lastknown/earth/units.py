"""Numbers and quantities as people type them, to SI units; and back for display."""

import math
import re
import unicodedata
from functools import lru_cache

from lastknown.errors import InputError

NM = 1852.0
FOOT = 0.3048
MINUTE, HOUR, DAY = 60.0, 3600.0, 86400.0
KNOT = NM / HOUR


def _table(spellings: dict[float, str]) -> dict[str, float]:
    return {word: size for size, words in spellings.items() for word in words.split(", ")}


# A bare "mile" is left out on purpose: at sea it is nautical, on land it is not.
UNITS = {
    "length": _table(
        {
            NM: "nm, nmi, nauticalmile, nauticalmiles",
            1000.0: "km, kilometre, kilometres, kilometer, kilometers",
            1.0: "m, metre, metres, meter, meters",
            0.01: "cm",
            FOOT: "ft, foot, feet",
            0.9144: "yd, yds, yard, yards",
            1609.344: "sm, statutemile, statutemiles",
        }
    ),
    "speed": _table(
        {
            KNOT: "kt, kts, kn, knot, knots",
            1.0: "m/s, mps",
            0.01: "cm/s",
            0.001: "mm/s",
            FOOT: "ft/s",
            1 / 3.6: "km/h, kmh, kph",
            0.44704: "mph",
        }
    ),
    "duration": _table(
        {
            HOUR: "h, hr, hrs, hour, hours",
            MINUTE: "min, mins, minute, minutes",
            1.0: "s, sec, secs, second, seconds",
            DAY: "d, day, days",
        }
    ),
    "discharge": _table({1.0: "m3/s, cumec, cumecs, cms", FOOT**3: "ft3/s, cfs, cusec, cusecs"}),
}
_EXAMPLES = {
    "length": "NM, km, m, ft, yd or sm (statute miles)",
    "speed": "kt, m/s, km/h or mph",
    "duration": "h, min, s or d",
    "discharge": "m3/s or cfs",
}
_COMPASS = "N NNE NE ENE E ESE SE SSE S SSW SW WSW W WNW NW NNW"
_NUMBER = r"[-+]?(?:\d[\d.,' ]*\d|\d\.?|[.,]\d+)(?:[eE][-+]?\d+)?"
_DASHES = dict.fromkeys(map(ord, "−‐‑‒–—"), "-")


def tidy(text: str) -> str:
    """Plain spaces, digits and minus signs in place of what word processors substitute."""
    plain = unicodedata.normalize("NFKC", text).translate(_DASHES).strip()
    quoted = plain.startswith(("“", "‘", "„")) and plain.endswith(("”", "’", "“"))
    return plain[1:-1].strip() if quoted else plain


class NotANumber(InputError):
    """The text may be something else, which the caller can say better."""


def parse_number(text: str, decimal_mark: str | None = None) -> float:
    """A finite number. Unless the decimal mark is known, `1,500` is refused as ambiguous."""
    digits = re.sub(r"(?<=\d)[ '](?=\d{3}(?!\d))", "", tidy(text))
    if decimal_mark is None:
        if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", digits):
            raise InputError(
                f"'{text}' could be {digits.replace(',', '')} or {digits.replace(',', '.')}; "
                "write one of those"
            )
        decimal_mark = "," if re.fullmatch(r"[^,]*,[^,.]*", digits) else "."
    grouping = "." if decimal_mark == "," else ","
    if re.match(rf"[-+]?[1-9]\d{{0,2}}(\{grouping}\d{{3}})+(\{decimal_mark}|$)", digits):
        digits = digits.replace(grouping, "")
    elif grouping in digits:
        digits = ""
    digits = digits.replace(",", ".")
    plain = re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", digits)
    if plain and math.isfinite(float(digits)):
        return float(digits)
    raise NotANumber(f"'{text}' is not a number")


@lru_cache(256)
def short_unit(unit: str) -> str:
    """As `UNITS` spells it: `centimetres per second` and `cm s**-1` are both `cm/s`."""
    word = re.sub(r"[\s_]", "", tidy(unit).lower())
    over = r"(s|sec|seconds?|h|hr|hours?)"
    rate = re.fullmatch(rf"(.+?)(?:(?:/|per){over}|[.*·]?{over}(?:\^|\*\*)?-1)", word)
    if not rate:
        return word
    length = re.sub(r"^(?:([cmk])(?:enti|illi|ilo))?met(?:er|re)s?$", r"\1m", rate[1])
    return f"{length}/{(rate[2] or rate[3])[0]}"


def unit_size(unit: str, kind: str) -> float:
    """How many SI units make one `unit` of length, speed or duration."""
    if size := UNITS[kind].get(short_unit(unit)):
        return size
    raise InputError(f"'{unit}' is not a unit of {kind}; use {_EXAMPLES[kind]}")


def parse_quantity(text: str, kind: str) -> float:
    """A length, speed or duration with its unit. A duration may have parts: `2 h 30 min`."""
    cleaned = tidy(text)
    parts = re.split(r"(?<=[a-z])\s*(?=\d)", cleaned) if kind == "duration" else [cleaned]
    total = 0.0
    for part in parts:
        found = re.fullmatch(rf"({_NUMBER})\s*([^\d\s.,:].*)?", part)
        if not found:
            raise InputError(f"'{text}' is not a {kind}; write a number and {_EXAMPLES[kind]}")
        if not found[2]:
            raise InputError(f"'{text}' needs a unit: {_EXAMPLES[kind]}")
        if found[2] == "M" and kind == "length":
            raise InputError(f"in '{text}', M could be metres or nautical miles; write m or NM")
        total += parse_number(found[1]) * unit_size(found[2], kind)
    return total


def parse_water_temperature(text: str) -> float:
    """Degrees Celsius."""
    found = re.fullmatch(r"(?i)(.+?)\s*(?:°|deg(?:rees?)?)?\s*([CF])", tidy(text.replace("º", "°")))
    if not found:
        raise InputError(f"'{text}' is not a temperature; write a number and C or F")
    degrees = parse_number(found[1])
    celsius = degrees if found[2].upper() == "C" else (degrees - 32) / 1.8
    if not -2 <= celsius <= 40:
        raise InputError(f"'{text}' cannot be the temperature of open water; check C and F")
    return celsius


def parse_probability(text: str) -> float:
    """`1%`, `0.01`, `1/100` or `1 in 100`. A bare number above 1 is refused."""
    cleaned = tidy(text)
    if cleaned.endswith("%"):
        value = parse_number(cleaned[:-1]) / 100
    elif ratio := re.fullmatch(r"(.+?)\s*(?:/|\bin\b|\bout of\b|\bof\b)\s*(.+)", cleaned):
        if grouped := re.search(r"(?<![\d.,])[1-9]\d{0,2}\.\d{3}(?![\d.,])", cleaned):
            plain = grouped[0].replace(".", "")
            raise InputError(f"in '{text}', the point could group thousands; if so, write {plain}")
        # Counts are whole numbers, so a comma in one can only group thousands.
        some, total = (parse_number(count, ".") for count in ratio.groups())
        value = some / total if total > 0 else math.inf
    elif 1 < (value := parse_number(cleaned)) <= 100:
        raise InputError(f"'{text}' is more than 1; for a percentage write {cleaned}%")
    if not 0 <= value <= 1:
        raise InputError(f"'{text}' is not between 0% and 100%")
    return value


def parse_bearing(text: str) -> float:
    """Degrees true, from a number or a point of the compass."""
    cleaned, points = tidy(text.replace("º", "°")).upper(), _COMPASS.split()
    if cleaned in points:
        return 22.5 * points.index(cleaned)
    if re.search(r"M(AG|AGNETIC)?$", cleaned):
        raise InputError(f"'{text}' is magnetic; apply the variation and give degrees true")
    degrees = parse_number(re.sub(r"\s*(°|DEG|DEGREES)?\s*(T|TRUE)?$", "", cleaned))
    if not 0 <= degrees <= 360:
        raise InputError(f"'{text}' is not a direction between 000 and 360")
    return degrees % 360


def format_length(metres: float) -> str:
    if metres < 0.095 * NM:
        return f"{metres:.0f} m"
    miles = metres / NM
    return f"{miles:,.{2 if miles < 2 else 1 if miles < 100 else 0}f} NM"


def format_area(square_metres: float, on_land: bool = False) -> str:
    if on_land:
        return f"{square_metres / 1e6:,.{1 if square_metres > 1e6 else 3}f} km²"
    if square_metres < 0.1 * NM**2:
        return f"{square_metres / 1e4:.2g} ha"
    miles = square_metres / NM**2
    return f"{miles:,.{1 if miles < 10 else 0}f} sq NM"


def format_duration(seconds: float) -> str:
    hours, minutes = divmod(round(seconds / MINUTE), 60)
    parts = [f"{hours} h" if hours else "", f"{minutes} min" if minutes else ""]
    return " ".join(filter(None, parts)) or f"{seconds:.0f} s"


def format_bearing(degrees: float) -> str:
    return f"{round(degrees) % 360:03d}°T"


def format_chance(chance: float) -> str:
    """A percentage that never rounds a possibility to 0% or a likelihood to 100%."""
    if 0 < chance < 0.0005:
        return "<0.1%"
    if 0.9995 <= chance < 1 - 1e-9:
        return ">99.9%"
    return f"{chance:.1%}"
