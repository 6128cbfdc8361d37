"""The `environment` key: current, wind, their errors and the coast."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import PlainValidator, ValidationInfo

from lastknown.earth.coast import Shore
from lastknown.earth.geodesy import Window, heading
from lastknown.earth.shorelines import Shorelines, built_in_shorelines, no_shorelines, shorelines_of
from lastknown.earth.units import DAY, KNOT, format_bearing, format_duration
from lastknown.earth.waters import Waters, with_waters
from lastknown.errors import InputError
from lastknown.forcing.field import Forcing, steady
from lastknown.forcing.layers import Held, layered
from lastknown.formats.shapes import read_area
from lastknown.formats.validation import Entry
from lastknown.formats.water_files import read_water
from lastknown.search.case.inshore import RiverEntry, Tide, WaterAreas
from lastknown.search.case.keys import (
    Spelling,
    key,
)
from lastknown.search.case.values import (
    Bearing,
    Duration,
    SpeedOrZero,
    Text,
    Zoned,
    amount,
    choice,
    file_of,
    from_text,
    reader_of,
    text_of,
    whole,
)
from lastknown.search.motion.basin import REFLOAT_HALF_LIFE
from lastknown.search.motion.forcing_error import (
    NO_ERROR,
    STATED_CURRENT_HALF_LIFE,
    WIND_ERROR,
    ForcingError,
)


class Steady(Entry):
    speed: SpeedOrZero = key("Speed", "Its speed.")
    toward: Bearing | None = key("Toward", "The direction that a flow goes to.", None)
    from_: Bearing | None = key("From", "The direction that it comes from.", None, alias="from")

    def forcing(self, what: str, zone: tzinfo | None, waves: bool = False) -> Forcing:
        if self.speed:
            self.require_one("toward", "from_")
        toward = self.toward if self.toward is not None else (self.from_ or 0) + 180
        # Echoed as seafarers say it: a wind by where it comes from, a current by where it goes.
        way = (
            f"from {format_bearing(toward + 180)}"
            if what == "wind"
            else f"toward {format_bearing(toward)}"
        )
        name = f"steady {self.speed / KNOT:.3g} kt {way}" if self.speed else "none"
        return steady(self.speed * heading(toward), name)


def _files(value: Any, info: ValidationInfo) -> list[Path]:
    paths = []
    for item in value if isinstance(value, list) else [value]:
        pattern = file_of(item, info)
        found = [] if pattern.exists() else _matches(pattern)
        paths += found or [pattern]
    if not paths:
        raise InputError("name a file")
    return list(dict.fromkeys(paths))


def _matches(pattern: Path) -> list[Path]:
    """The files that a name with * or ? in it stands for, less hidden ones and GRIB's indexes."""
    found = pattern.parent.glob(pattern.name) if re.search(r"[*?]", pattern.name) else []
    return sorted(p for p in found if not p.name.startswith(".") and p.suffix != ".idx")


class Files(Entry):
    file: Annotated[list[Path], PlainValidator(_files)] = key(
        "File", "A file, a list of files, or a name with * in it."
    )
    east: Text | None = key("East", "The variable that holds the east component.", None)
    north: Text | None = key("North", "The variable that holds the north component.", None)
    units: Text | None = key("Units", "Of a file that does not say.", None)
    axes: Annotated[str | None, choice("true", "grid")] = key(
        "Axes", "Which way a file's components point.", None
    )
    level: Annotated[int | None, whole(1, 10_000)] = key(
        "Level", "Which level of a file to read, from 1.", None
    )
    placed_by: Annotated[str | None, choice("projection", "lat-lon")] = key(
        "Placed by", "Where a file's two accounts of its grid disagree.", None
    )
    hold: Annotated[float | None, amount("duration", 10 * DAY)] = key(
        "Hold", "How long a file's values may stand beyond its own times.", None
    )

    def forcing(self, what: str, zone: tzinfo | None, waves: bool = False) -> Forcing:
        """With `waves`, a current keeps any wave drift that its files give."""
        from lastknown.forcing.cf.names import Reading
        from lastknown.forcing.reading import read_forcing

        if (self.east is None) != (self.north is None):
            raise InputError("give both `east` and `north`")
        reading = Reading(
            self.east, self.north, self.units, self.axes, self.level, self.placed_by, waves
        )
        sources = read_forcing(self.file, what, reading, zone)
        return layered([Held(each, self.hold) if self.hold else each for each in sources])


@dataclass(frozen=True)
class Layers:
    """Sources that are each read in their own way."""

    sources: list[Steady | Files]

    def forcing(self, what: str, zone: tzinfo | None, waves: bool = False) -> Forcing:
        return layered([source.forcing(what, zone, waves) for source in self.sources])


StatedFlow = Steady | Files | Layers


def _source(value: Any, info: ValidationInfo) -> StatedFlow:
    if not isinstance(value, list) or not any(isinstance(item, dict) for item in value):
        return _one_source(value, info)
    names = [item for item in value if not isinstance(item, dict)]
    items = [item for item in value if isinstance(item, dict)] + [names] * bool(names)
    return Layers([_one_source(item, info) for item in items])


def _one_source(value: Any, info: ValidationInfo) -> Steady | Files:
    value = value if isinstance(value, dict) else {"file": value}
    if str(value.get("file", "")).lower() == "none":
        raise InputError("if there is truly none, write {speed: 0 kt}")
    return (Files if "file" in value else Steady).model_validate(value, context=info.context)


class _Gaussian(Entry):
    sigma: SpeedOrZero = key("Error", "One standard deviation of each component.")
    half_life: Duration | None = key(
        "Half life", "The time in which it loses half its correlation.", None
    )


def _error(half_life: float) -> Callable[[Any], ForcingError]:
    def read(value: Any) -> ForcingError:
        if isinstance(value, str) and value.lower() == "none":
            return NO_ERROR
        stated = _Gaussian.model_validate(value)
        return ForcingError(stated.sigma, stated.half_life or half_life)

    return read


def _coast(value: Any, info: ValidationInfo) -> Path | str:
    return (
        word if (word := text_of(value).lower()) in ("none", "built-in") else file_of(value, info)
    )


def _half_life(text: str) -> float:
    return np.inf if text.lower() == "never" else reader_of("duration", 3650 * DAY)(text)


class EnvironmentEntry(Zoned):
    current: Annotated[StatedFlow | None, PlainValidator(_source)] = key(
        "Current", "Files, a table, or a speed and direction.", None
    )
    wind: Annotated[StatedFlow | None, PlainValidator(_source)] = key(
        "Wind", "Files, a table, or a speed and direction.", None
    )
    current_error: Annotated[
        ForcingError | None, PlainValidator(_error(STATED_CURRENT_HALF_LIFE))
    ] = key("Current error", "none, or sigma and half_life for a Gaussian error.", None)
    wind_error: Annotated[ForcingError, PlainValidator(_error(WIND_ERROR.half_life))] = key(
        "Wind error", "none, or sigma and half_life.", WIND_ERROR
    )
    coast: Annotated[Path | str, PlainValidator(_coast)] = key(
        "Coast", "built-in, none, or a file of land polygons.", "built-in"
    )

    water: WaterAreas = key(
        "Water",
        "What the coast lacks: a file of areas, an .osm.pbf or corners; or a list of those.",
        [],
    )
    river: RiverEntry | None = key("River", "One observation of a river's flow.", None)
    tide: Tide = key("Tide", "A NOAA station, or the figures from an almanac.", None)
    refloat: Annotated[float, from_text(_half_life), Spelling("6 h", written=format_duration)] = (
        key(
            "Floats off in",
            "The time in which half of what is stranded floats off, or never.",
            REFLOAT_HALF_LIFE,
        )
    )

    def waters(self, near: Window | None) -> list[Waters]:
        return [
            read_water(each, near) if isinstance(each, Path) else Waters(each)
            for each in self.water
        ]

    def shore(self, waters: list[Waters]) -> Shore:
        chart: Shorelines = no_shorelines if self.coast == "none" else built_in_shorelines
        chart = shorelines_of(read_area(self.coast)) if isinstance(self.coast, Path) else chart
        if waters and chart is no_shorelines:
            raise InputError("with `coast: none` there is no land for `water` to lie in; delete it")
        return Shore(with_waters(chart, waters) if waters else chart)
