"""The keys under `environment` for narrow waters: `water`, `river` and `tide`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from pydantic import PlainValidator, ValidationInfo

from lastknown.earth import units
from lastknown.earth.geodesy import heading
from lastknown.earth.positions import Position
from lastknown.earth.shorelines import Shorelines
from lastknown.earth.times import format_time
from lastknown.earth.units import HOUR, KNOT
from lastknown.errors import InputError
from lastknown.forcing.inshore import streams
from lastknown.forcing.inshore.harmonics import springs_share
from lastknown.forcing.inshore.streams import Stream
from lastknown.formats.validation import Entry
from lastknown.search.case.keys import Spelling, key
from lastknown.search.case.text_edit import value_at
from lastknown.search.case.values import (
    Bearing,
    Length,
    Place,
    Text,
    Time,
    amount,
    file_of,
    from_text,
    read_corners,
    reader_of,
    text_of,
)

if TYPE_CHECKING:
    from lastknown.forcing.inshore.flow import InshoreFlow

FASTEST_STREAM = 12.0  # m/s; the strongest tidal races reach about 10
LONGEST_GAP = 8 * HOUR  # between an almanac's events, of which there are four or more in a tide
TIDES_APART = 10 * HOUR, 15 * HOUR  # high waters that follow each other


def _is_file(value: Any) -> bool:
    return isinstance(value, str) and bool(re.search(r"\.[A-Za-z]{3,}$|\.gz$", value.strip()))


def _items(value: Any) -> list[Any]:
    """One file, one list of corners, or a list of either."""
    is_one = not isinstance(value, list) or not any(
        isinstance(item, list) or _is_file(item) for item in value
    )
    return ([value] if is_one else value) if value else []


def _water(value: Any, info: ValidationInfo) -> list[Any]:
    return [
        read_corners(item) if isinstance(item, list) else file_of(item, info)
        for item in _items(value)
    ]


WaterAreas = Annotated[list[Any], PlainValidator(_water)]  # each a Path or a shape


def water_items(data: Any) -> list[Any]:
    """As a case's text gives them."""
    return _items(value_at(data, ("environment", "water")))


def with_more_water(data: Any, item: Path | list[str]) -> Any:
    """What `water` is to become."""
    items = [each for each in water_items(data) if each != getattr(item, "name", None)]
    return [*items, item] if items else item


class RiverEntry(Entry):
    at: Place = key("At", "A place in the main stream, near the search.")
    toward: Bearing = key("Flows toward", "Roughly the way that it flows there.")
    speed: Annotated[float | None, amount("speed", FASTEST_STREAM), Spelling("1.5 kt")] = key(
        "Speed", "At the surface there.", None
    )
    discharge: Annotated[float | None, amount("discharge", 3e5), Spelling("300 m3/s")] = key(
        "Discharge", "From a gauge, in place of the speed.", None
    )
    depth: Length | None = key(
        "Mean depth", "To go with a discharge; guessed from that unless stated.", None
    )
    upstream: Place | None = key("Comes from", "A place upstream, if the river forks.", None)
    downstream: Place | None = key("Goes to", "A place downstream, if the river forks.", None)

    def flow(self, shorelines: Shorelines, centre: Position) -> "InshoreFlow":
        from lastknown.forcing.inshore.flow import river  # SciPy is slow to load

        self.require_one("speed", "discharge")
        place, toward, ends = self.at, heading(self.toward), (self.upstream, self.downstream)
        return river(shorelines, place, toward, ends, self.speed, self.discharge or 0, self.depth)


def _rate(text: str) -> float:
    """Positive on the flood."""
    if text.lower() in ("slack", "slack water"):
        return 0.0
    ways = re.findall(r"(?i)\b(flood|ebb)\b", text)
    if len(ways) != 1:
        raise InputError(
            f"write '{text}' as slack, or as a rate such as 2.1 kt flood or 2.1 kt ebb"
        )
    rate = re.sub(r"(?i)\b(flood|ebb|max(imum)?)\b", "", text).strip(" -")
    return reader_of("speed", FASTEST_STREAM)(rate) * (1 if ways[0].lower() == "flood" else -1)


def _hour(text: str) -> int:
    words = re.sub(r"(?i)^hw|h(ours?|rs?)?$", "", units.tidy(text)).replace(" ", "")
    if not re.fullmatch(r"([-+]?[0-6])?", words):
        raise InputError(f"'{text}' is not an hour from high water; write -6 to +6")
    return int(words or 0)


def _row(text: str) -> tuple[complex, complex]:
    """At springs and at neaps. Rates are knots, as on a chart."""
    words = re.sub(r"(?i)(?<=[\d ])(kts?|kn|knots)\b|[,;](?!\d)", " ", text).split()
    if len(words) != 3:
        raise InputError(
            f"'{text}' must be a set, a spring rate and a neap rate, as in 045 2.1 1.0"
        )
    springs, neaps = (KNOT * units.parse_number(word) for word in words[1:])
    if not 0 <= neaps <= springs <= FASTEST_STREAM:
        raise InputError(f"in '{text}' the spring rate comes first, then the lesser neap rate")
    way = heading(units.parse_bearing(words[0]))
    return springs * way, neaps * way


def _times(value: Any, info: ValidationInfo) -> list[float]:
    assert info.context
    return sorted(
        info.context.time(text_of(v)) for v in (value if isinstance(value, list) else [value])
    )


def _share_of_springs(text: str) -> float:
    words = {"springs": 1.0, "neaps": 0.0}
    share = words.get(text.lower())
    if share is None and text.endswith("%"):
        share = units.parse_number(text[:-1]) / 100
    if share is None or not -0.5 <= share <= 1.5:
        raise InputError(f"write '{text}' as springs, neaps, or the way between them, such as 70%")
    return share


class TideEntry(Entry):
    station: Text | None = key("NOAA station", "nearest, or a station's number or name.", None)
    at: Place | None = key("At", "The place that an almanac's figures are for.", None)
    flood: Bearing | None = key("Flood sets toward", "The flood's direction.", None)
    ebb: Bearing | None = key("Ebb sets toward", "Opposite to the flood unless stated.", None)
    streams: dict[Time, Annotated[float, from_text(_rate)]] | None = key(
        "Slacks and maxima", "Times, to slack or a rate such as 2.1 kt flood.", None
    )
    diamond: (
        dict[Annotated[int, from_text(_hour)], Annotated[tuple[complex, complex], from_text(_row)]]
        | None
    ) = key(
        "Tidal diamond",
        "Each hour from -6 to +6, to the set and the spring and neap rates in knots: 045 2.1 1.0.",
        None,
    )
    high_water: Annotated[list[float] | None, PlainValidator(_times)] = key(
        "High water", "Each time of it at the diamond's standard port.", None
    )
    range: Annotated[float | None, from_text(_share_of_springs)] = key(
        "Range", "From neaps at 0% to springs at 100%; by the moon unless stated.", None
    )

    def flow(self, shorelines: Shorelines, centre: Position) -> "InshoreFlow":
        from lastknown.forcing.inshore import noaa
        from lastknown.forcing.inshore.flow import tide  # SciPy is slow to load

        self.require_one("station", "streams", "diamond")
        if not self.station:
            return tide(shorelines, centre, self._almanac() if self.streams else self._diamond())
        if self.station.lower() == "nearest":
            return tide(shorelines, centre, None)
        return tide(shorelines, centre, noaa.stream_of(noaa.station_called(self.station)))

    def _almanac(self) -> Stream:
        if self.at is None or self.flood is None or len(self.streams or {}) < 2:
            raise InputError(
                "`streams` needs two times or more, `at` and the direction of the `flood`"
            )
        events, rates = np.array(sorted((self.streams or {}).items())).T
        is_hole = (np.diff(events) > LONGEST_GAP) | ((rates[1:] == 0) & (rates[:-1] == 0))
        if is_hole.any():
            after = format_time(events[is_hole.argmax()])
            raise InputError(f"a slack or a maximum is missing after {after}")
        ebb = self.flood + 180 if self.ebb is None else self.ebb
        return streams.almanac(self.at, events, rates, heading(self.flood), heading(ebb))

    def _diamond(self) -> Stream:
        if self.at is None or not self.high_water:
            raise InputError("a `diamond` needs `at`, and the times of `high_water`")
        rows = self.diamond or {}
        if missing := [hour for hour in streams.DIAMOND_HOURS.tolist() if hour not in rows]:
            raise InputError(f"the `diamond` has no row for hour {missing[0]:+d}")
        times = np.array(self.high_water)
        if (is_odd := np.diff(times) != np.diff(times).clip(*TIDES_APART)).any():
            after = format_time(times[is_odd.argmax()])
            raise InputError(f"the high water after {after} should be about 12 h 25 min later")
        springs = springs_share(times) if self.range is None else np.full(len(times), self.range)
        velocities = np.array([rows[hour] for hour in sorted(rows)])
        return streams.diamond(self.at, times, springs, *velocities.T)


def _tide(value: Any, info: ValidationInfo) -> TideEntry:
    given = value if isinstance(value, dict) else {"station": value}
    return TideEntry.model_validate(given, context=info.context)


Tide = Annotated[TideEntry | None, PlainValidator(_tide), Spelling("nearest", parts=TideEntry)]
