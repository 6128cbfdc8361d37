"""Times as people type them, to seconds since 1970 in UTC; and back for display."""

import math
import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from lastknown.earth.units import tidy
from lastknown.errors import InputError


class Period(NamedTuple):
    """From `start` to `end`, which are equal for an instant."""

    start: float
    end: float

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    def overlaps(self, other: "Period") -> bool:
        return self.start < other.end and other.start < self.end

    def __str__(self) -> str:
        start, end = map(_minute, self)
        if start == end:
            return format_time(self.start)
        until = format_clock if start.date() == end.date() else format_time
        return f"{format_time(self.start)} to {until(self.end)}"


class NoZone(InputError):
    """A time gives no zone, and nothing else gives one for it."""


class RangeOrOffset(InputError):
    """A time such as 22:00-02:00."""

    def __init__(self, text: str, hours: float) -> None:
        super().__init__(
            f"'{text}' could be a range of times. Where one is allowed, write {{from: ..., to: "
            "...}, each with its date; for an offset from UTC, write it like UTC-11"
        )
        self.hours = hours  # the offset, if it is one


LONGEST_NIGHT = 14  # hours; 18:00-08:00 may be a night, but 12:00-08:00 is an offset

_MONTHS = "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER"
_CLOCK = (
    r"(?P<hour>\d\d?)(?:(?:[:.H]|(?=\d\d(?:\d\d)?(?!\d)))(?P<minute>\d\d)"
    r"(?:[:.]?(?P<second>\d\d(?:[.,]\d+)?))?|(?= ?[AP]M))\s*(?P<half>[AP]M)?\s*(?P<zone>.*?)"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DATES = [
    r"(?P<year>\d{4})[-/.:](?P<month>\d\d?|[A-Z]{3,})[-/.:](?P<day>\d\d?)",
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
    r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?" + _YEAR,
    r"(?P<day>\d\d?)\.?[-/ ]?(?P<month>[A-Z]{3,})\.?,?[-/ ]?" + _YEAR,
    r"(?P<month>[A-Z]{3,})\.?[- ](?P<day>\d\d?),?[- ](?P<year>\d{4})",
    r"(?P<first>\d\d?)[-/](?P<next>\d\d?)[-/]" + _YEAR,
]
_SPELLINGS = [
    *(rf"{date}(?:T|_|,? ){_CLOCK}" for date in _DATES),
    *(rf"(?=\d\d?:|\d{{4}}Z){_CLOCK},? {date}" for date in _DATES),
    # A date-time group: 021200Z MAR 23.
    r"(?P<day>\d\d) ?(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)? ?(?P<letter>[A-Z]) ?"
    r"(?P<month>[A-Z]{3}) ?(?P<zone>)" + _YEAR,
]
# Weekdays, ordinals and small words, and the local clock that `format_time` adds.
_FILLER = (
    r"^(MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*\.?,? |(?<=\d)(ST|ND|RD|TH)\b| (AT|ON|OF|HRS)\b"
    r"|(?<=Z) \(.*\)$|(?<=\d[AP])\.(?=M)|(?<=\d [AP])\.(?=M)|(?<=[AP]\.M)\.|[()]"
)
# The military zones, by hours east of Greenwich. J is the observer's own.
_ZONE_LETTERS = dict(zip("YXWVUTSRQPONZABCDEFGHIKLM", range(-12, 13), strict=True))


def parse_zone(name: str) -> tzinfo:
    if fixed := _fixed_zone(tidy(name).upper()):
        return fixed
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        city = name.rsplit("/")[-1].lower().replace(" ", "_")
        alike = sorted(zone for zone in available_timezones() if zone.lower().endswith(f"/{city}"))
        example = alike[0] if alike else "America/Los_Angeles"
        raise InputError(f"'{name}' is not a time zone; use a name such as {example}") from None


def parse_time(
    text: str | datetime, zone: tzinfo | None = None, day_first: bool | None = None
) -> float:
    """`zone` applies to a time that gives none; `day_first` settles dates such as 03/04/2023."""
    moment = text if isinstance(text, datetime) else _read(text, zone, day_first)
    if moment.tzinfo is None:
        if zone is None:
            raise NoZone(f"'{text}' has no time zone; add Z for UTC, or an offset like -08:00")
        moment = moment.replace(tzinfo=zone)
        if moment.utcoffset() != moment.replace(fold=1).utcoffset():
            raise InputError(f"'{text}' falls where the clocks change in {zone}; add its offset")
    return moment.timestamp()


def parse_stamp(
    stamp: str | float | None, zone: tzinfo | None = None, day_first: bool | None = None
) -> float:
    """A time that a logger wrote, which may be a count since 1970. NaN if there is none."""
    if isinstance(stamp, int | float):
        return _since_1970(stamp)
    if not stamp or not (stamp := stamp.strip()):
        return math.nan
    if stamp[13:14] == ":" and stamp[16:17] != "-":  # 10:00-11:00 may be a range
        try:
            return parse_time(datetime.fromisoformat(stamp), zone)  # ten times quicker
        except ValueError:
            pass  # the careful reader copes, or says what is wrong
    if re.fullmatch(r"\d+([.,]\d*)?", stamp):
        return _since_1970(float(stamp.replace(",", ".")))
    return parse_time(stamp, zone, day_first)


def _since_1970(count: float) -> float:
    """Seconds, or their thousandths, millionths or billionths: the size tells which."""
    # 2023030212 is more likely a date and an hour than a second of 2034.
    dated = re.fullmatch(
        r"(19|20)\d\d(0[1-9]|1[0-2])([0-2]\d|3[01])([01]\d|2[0-3])", f"{count:.0f}"
    )
    for per_second in (1, 1e3, 1e6, 1e9):
        if 3e8 <= count / per_second < 4e9 and not dated:
            return count / per_second
    serial = "; in a spreadsheet, format the column as dates" if 2e4 < count < 8e4 else ""
    raise InputError(
        f"'{count:.15g}' is not a date and time; write it like 2023-03-02 12:00Z{serial}"
    )


def _read(text: str, local: tzinfo | None, day_first: bool | None) -> datetime:
    cleaned = re.sub(_FILLER, "", " ".join(tidy(text).upper().split()))
    found = next(filter(None, (re.fullmatch(form, cleaned) for form in _SPELLINGS)), None)
    if not found and re.fullmatch(r"\d{6}[A-Z]( ?[A-Z]{3})?", cleaned):
        raise InputError(f"'{text}' needs its month and year, as in 021200Z MAR 23")
    if not found:
        raise InputError(f"'{text}' is not a date and time; write it like 2023-03-02 12:00Z")
    parts = found.groupdict()
    if "first" in parts:
        parts["day"], parts["month"] = _day_and_month(text, parts, day_first)
    try:
        moment = _assemble(parts)
    except (ValueError, OverflowError):
        raise InputError(f"'{text}' is not a real date and time") from None
    if parts.get("letter", "J") != "J":
        return moment.replace(tzinfo=timezone(timedelta(hours=_ZONE_LETTERS[parts["letter"]])))
    if parts["zone"] in ("", "LOCAL", "LT"):
        return moment
    if _may_be_range(found, moment.replace(tzinfo=local)):
        offset = (_fixed_zone(parts["zone"]) or UTC).utcoffset(None)
        raise RangeOrOffset(text, offset.total_seconds() / 3600 if offset else math.nan)
    if zone := _fixed_zone(parts["zone"]):
        return moment.replace(tzinfo=zone)
    usual = moment.replace(tzinfo=local).tzname() or ""
    if re.sub(r"^([ECMP])[SD]T$", r"\1T", usual) == parts["zone"] != usual:  # PT is PST or PDT
        return moment
    # CST is three different zones, so such letters count only where the case's own zone has them.
    for fold in (0, 1):
        if (there := moment.replace(tzinfo=local, fold=fold)).tzname() == parts["zone"]:
            return there.astimezone(UTC)
    raise InputError(f"'{text}' has an unknown time zone; use Z or an offset like -08:00")


def _may_be_range(found: re.Match[str], local: datetime) -> bool:
    """Whether what follows the clock, as in 09:00-11:00, could be a second clock."""
    end = re.fullmatch(r"(-|- |TO |/ ?)(\d\d?)([:.H]?)(\d\d)?(.*)", found["zone"])
    if not end:
        return False
    if not (zone := _fixed_zone(found["zone"])):
        return True
    before = found.string[: found.start("zone")]
    stamped = found["second"] or re.search(r"\dT\d|\d $|M $", before)
    unlike = ":" in before[-3:] and end[4] and not end[3]  # 04:00-0800
    if stamped or unlike or zone.utcoffset(None) == local.utcoffset():
        return False
    hours = int(end[2]) - local.hour + (int(end[4] or 0) - local.minute) / 60
    # No stamp has an offset of one digit, as 11:00-1:00 does.
    return len(end[2]) == 1 or hours > 0 or hours + 24 <= LONGEST_NIGHT


def _day_and_month(text: str, parts: dict[str, str], day_first: bool | None) -> tuple[str, str]:
    first, second = parts["first"], parts["next"]
    if len(parts["year"]) == len(first) == 2 and int(second) <= 12 and int(parts["year"]) <= 31:
        raise InputError(f"'{text}' could begin or end with its year; write all four digits")
    if day_first is None and int(first) != int(second) and max(int(first), int(second)) <= 12:
        raise InputError(f"'{text}' could be day/month or month/day; write year-month-day")
    day_first = int(first) > 12 if day_first is None else day_first
    return (first, second) if day_first else (second, first)


def _assemble(parts: dict[str, str]) -> datetime:
    names = [name.startswith(parts["month"]) for name in _MONTHS.split()]
    month = int(parts["month"]) if parts["month"].isdigit() else names.index(True) + 1
    year = int(parts["year"])
    year += 0 if len(parts["year"]) == 4 else 2000 if year < 60 else 1900
    hour, minute = int(parts["hour"]), int(parts["minute"] or 0)
    second = float((parts.get("second") or "0").replace(",", "."))
    if (hour, minute, second) > (12 if parts.get("half") else 24, 59, 61) or second >= 61:
        raise ValueError
    if minute > 59 or (hour == 24 and minute + second):
        raise ValueError
    if parts.get("half"):
        hour = hour % 12 + (12 if parts["half"] == "PM" else 0)
    day = datetime(year, month, int(parts["day"]))
    return day + timedelta(hours=hour, minutes=minute, seconds=second)


def _fixed_zone(text: str) -> tzinfo | None:
    if text in ("Z", "UT", "UTC", "GMT", "ZULU"):
        return UTC
    found = re.fullmatch(r"(?:(?:UTC?|GMT)\s*|(?=.\d))([-+])\s*(\d\d?)(?::?(00|30|45))?", text)
    if not found:
        return None
    hours = (int(found[2]) + int(found[3] or 0) / 60) * (-1 if found[1] == "-" else 1)
    return timezone(timedelta(hours=hours)) if -12 <= hours <= 14 else None


def as_datetime(time: float) -> datetime:
    # Adding to the epoch works before 1970 on every platform; fromtimestamp does not.
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=float(time))


def format_time(time: float, zone: tzinfo | None = None) -> str:
    """In UTC to the minute, with the local clock after it if a zone is given."""
    return f"{_minute(time):%Y-%m-%d} {format_clock(time)} {format_local(time, zone)}".rstrip()


def format_clock(time: float) -> str:
    return f"{_minute(time):%H:%M}Z"


def format_local(time: float, zone: tzinfo | None) -> str:
    """In brackets; blank if it would only repeat UTC."""
    return "" if zone in (None, UTC) else f"({_minute(time).astimezone(zone):%a %H:%M %Z})"


def _minute(time: float) -> datetime:
    return as_datetime(round(time / 60) * 60)


def format_iso(time: float) -> str:
    return as_datetime(time).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def format_group(time: float) -> str:
    """A date-time group, as it is said over the radio: 021200Z MAR 23."""
    moment = _minute(time)
    return f"{moment:%d%H%M}Z {_MONTHS.split()[moment.month - 1][:3]} {moment:%y}"
