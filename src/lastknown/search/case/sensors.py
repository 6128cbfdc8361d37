"""The `sensor` key: what all sensors have in common, and a stated sweep width."""

from abc import abstractmethod
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import PlainValidator, TypeAdapter, ValidationInfo

from lastknown.arrays import Floats
from lastknown.earth.geodesy import Window, unwrap
from lastknown.earth.positions import Position
from lastknown.earth.sun import describe_daylight, is_daylight
from lastknown.earth.times import Period
from lastknown.earth.units import format_length, parse_number
from lastknown.errors import InputError
from lastknown.formats.validation import Entry
from lastknown.search.case import spellings
from lastknown.search.case.keys import (
    SENSORS,
    Spelling,
    key,
)
from lastknown.search.case.setting import Setting
from lastknown.search.case.values import (
    File,
    Length,
    LengthOrZero,
    Names,
    Probability,
    choice,
    from_text,
    one_of,
    whole,
)
from lastknown.search.detection.curves import CURVES
from lastknown.search.detection.sensor import (
    DayAndNight,
    Effectiveness,
    Sensor,
    Weather,
    line_abreast,
)
from lastknown.search.domain import EVERYWHERE, Domain
from lastknown.search.motion.objects import SUNKEN, find_object

MOST_UNMAPPED = 0.1
FARTHEST_DRIFT = 500_000.0  # metres; a raster of effectiveness is read no farther from the start
WHICH_LEVEL = "the person may have sunk, so say whether this `looks` at the surface or the bottom"

Looks = Annotated[str, choice("surface", "bottom")]


class _ByPlace(Entry):
    map: File = key("Map", "A GeoTIFF.")
    factors: dict[Annotated[float, from_text(parse_number)], Probability] = key(
        "Factors", "The raster's values, to factors on the sweep width.", {}
    )

    def _is_upside_down(self, values: Floats) -> bool:
        """Depths are positive in some rasters, and negative in others."""
        low, high = min(self.factors), max(self.factors)
        agreeing = np.sign(values) * np.sign(low + high)
        return bool(low * high >= 0 and (agreeing < 0).sum() > 2 * (agreeing > 0).sum())

    def effectiveness(self, setting: Setting) -> Effectiveness:
        """Where the raster has no value, its mean stands in."""
        from lastknown.formats.geotiff import extent_of, read_window  # GDAL is slow to load

        lat, lon = setting.starts
        window = Window.around(lat, lon)
        window = window.padded(0.3 * max(window.size) + 100)
        if setting.domain is Domain.SEA:  # it may be sought anywhere on the raster
            mapped = extent_of(self.map, window.centre.lon)
            window = window.joined(mapped).within(window.padded(FARTHEST_DRIFT))
        values = read_window(self.map, window, 2048)
        if self.factors:
            if self._is_upside_down(values):
                raise InputError(
                    f"{self.map.name} holds values such as {np.nanmedian(values):g} here, but "
                    "those of `factors` have the other sign. Write them as the raster does."
                )
            values = np.interp(values, *np.array(sorted(self.factors.items())).T)
        if (values < 0).any() or (values > 1).any():
            raise InputError(
                f"{self.map.name} has values outside 0 to 1; say what they mean with `factors`"
            )
        grid = np.pad(values.astype(np.float32), 1, constant_values=np.nan)

        def look_up(lat: Floats, lon: Floats) -> Floats:
            up = (lat - window.south) / (window.north - window.south)
            across = (unwrap(lon, window.centre.lon) - window.west) / (window.east - window.west)
            row, column = (
                np.clip(share * len(values) + 1, 0, len(grid) - 1).astype(int)
                for share in (up, across)
            )
            factors: Floats = grid[row, column]
            return factors

        if (missed := np.isnan(look_up(lat, lon)).mean()) > MOST_UNMAPPED:
            raise InputError(
                f"{self.map.name} has no value for {missed:.0%} of where the object may be; "
                "use a raster that covers it"
            )
        np.nan_to_num(grid, copy=False, nan=float(np.nanmean(grid)))
        return look_up


def _by_place(value: Any, info: ValidationInfo) -> _ByPlace:
    return _ByPlace.model_validate(
        value if isinstance(value, dict) else {"map": value}, context=info.context
    )


class SensorEntry(Entry):
    doubt: Names = key("Shared doubt", "The name of a shared doubt, or several.", [])
    effectiveness: Annotated[
        _ByPlace | None, PlainValidator(_by_place), Spelling(form="file", parts=_ByPlace)
    ] = key("Effectiveness", "A GeoTIFF of factors on the sweep width, or map and factors.", None)
    layback: LengthOrZero = key("Layback", "How far astern the sensor is towed.", 0.0)
    searchers: Annotated[int, whole(1, 200)] = key("Searchers", "How many search abreast.", 1)
    spacing: Length | None = key("Spacing", "Between searchers abreast.", None)
    looks: Looks | None = key(
        "Looks at",
        "After a drowning: where it can find a person. Lookouts, sonar and divers need not say.",
        None,
    )
    at_night: Annotated[Any, one_of(SENSORS), Spelling(family=SENSORS)] = key(
        "After dark", "The sensor that takes its place from sunset to sunrise.", None
    )
    usually_looks: ClassVar[str | None] = None
    needs_daylight: ClassVar[bool] = False
    surveys: ClassVar[bool] = False  # it maps the seabed in long lines

    @abstractmethod
    def alone(
        self, setting: Setting, place: Position, period: Period | None, speed: float
    ) -> Sensor:
        """Of one searcher. Its description says where its widths are from."""

    @property
    def needs_altitude(self) -> bool:
        return False

    @property
    def depends_on_height(self) -> bool:
        return self.needs_altitude or bool(self.at_night and self.at_night.needs_altitude)

    def at_height(self, altitude: float) -> Self:
        changes = {"at_night": self.at_night and self.at_night.at_height(altitude)}
        is_unset = not getattr(self, "altitude", True)
        return self.model_copy(update=changes | ({"altitude": altitude} if is_unset else {}))

    def sensor(
        self, setting: Setting, place: Position, period: Period | None, speed: float
    ) -> Sensor:
        """A sortie that runs through dusk or dawn changes sensor then."""
        if not (self.needs_daylight or self.at_night) or (period and is_daylight(place, period)):
            return self._at_its_level(setting, place, period, speed)
        if period is None:
            raise InputError("this sensor depends on the daylight, and the track has no times")
        if not self.at_night or self.at_night.needs_daylight or self.at_night.at_night:
            raise InputError(
                f"the tables for lookouts hold only by day, but {period} runs into the dark "
                f"({describe_daylight(place, period.middle)}). Give the sensor `at_night`, such as "
                "goggles or a sweep_width, or keep this entry to the daylight part."
            )
        day = self._at_its_level(setting, place, period, speed)
        night = self.at_night._at_its_level(setting, place, period, speed)
        if day.curve is not night.curve or day.layback != night.layback:
            raise InputError(
                "by day and `at_night` it needs the same `curve`, searchers and layback"
            )
        return DayAndNight.of(day, night, place)

    def _at_its_level(
        self, setting: Setting, place: Position, period: Period | None, speed: float
    ) -> Sensor:
        """A person on the bottom is found by other means than one afloat, and never by both."""
        if not setting.may_sink:
            return self._whole(setting, place, period, speed)
        if not (looks := self.looks or self.usually_looks):
            raise InputError(WHICH_LEVEL)
        afloat = replace(setting, objects=setting.objects[:-1])
        sensor = self._whole(afloat, place, period, speed)
        widths = np.r_[sensor.sweep_widths, sensor.sweep_widths.max()]
        is_sunk = np.array([thing is SUNKEN for thing in setting.objects])
        weather = sensor.weather and Weather(
            sensor.weather.times, np.pad(sensor.weather.factors, ((0, 0), (0, 1)), "edge")
        )
        return replace(
            sensor,
            sweep_widths=widths * (is_sunk == (looks == "bottom")),
            description=f"{sensor.description}; searches the {looks}",
            weather=weather,
        )

    def _whole(
        self, setting: Setting, place: Position, period: Period | None, speed: float
    ) -> Sensor:
        """With all its searchers, its doubts and its effectiveness."""
        alone = self.alone(setting, place, period, speed)
        curve, widths, how = alone.curve, alone.sweep_widths.tolist(), alone.description
        weather = alone.weather if self.searchers == 1 else None
        if self.searchers > 1:
            if not self.spacing or len(set(widths)) > 1:
                raise InputError("a line of `searchers` needs their `spacing`, and one sweep width")
            curve, width = line_abreast(curve, widths[0], self.searchers, self.spacing)
            widths, how = [width] * len(widths), f"{self.searchers} abreast, each {how}"
        if (by_place := self.effectiveness) and repr(by_place) not in setting.rasters:
            setting.rasters[repr(by_place)] = by_place.effectiveness(setting)
        named = [
            f"{format_length(w)} ({thing.name})"
            for w, thing in zip(widths, setting.objects, strict=True)
        ]
        sweep = format_length(widths[0]) if len(set(widths)) == 1 else ", ".join(named)
        words = [f"sweep width {sweep}, {how}"]
        words += [f"varying by {by_place.map.name}"] if by_place else []
        words += [f"{format_length(self.layback)} astern"] if self.layback else []
        words += [f"subject to {', '.join(self.doubt)}"] if self.doubt else []
        doubts, effectiveness = (
            setting.doubts_called(self.doubt),
            setting.rasters.get(repr(by_place)),
        )
        return Sensor(
            curve,
            np.array(widths),
            "; ".join(words),
            doubts,
            effectiveness,
            self.layback,
            weather,
            summary=f"sweep width {sweep}",
        )


CurveName = Annotated[str, choice(*CURVES)]


def _widths(value: Any) -> float | dict[str, float]:
    if isinstance(value, dict):
        by_name = TypeAdapter(dict[str, LengthOrZero]).validate_python(value)
        return {(thing := find_object(name)).key or thing.name: w for name, w in by_name.items()}
    return TypeAdapter(Length).validate_python(value)


@SENSORS.kind("sweep_width", "A stated sweep width", EVERYWHERE, example={"sweep_width": "0.1 NM"})
class StatedSensor(SensorEntry):
    sweep_width: Annotated[float | dict[str, float], PlainValidator(_widths), spellings.LENGTH] = (
        key("Sweep width", "A length, or one for each object.")
    )
    curve: CurveName = key("Detection curve", "How detection falls off abeam.", "inverse-cube")

    def alone(
        self, setting: Setting, place: Position, period: Period | None, speed: float
    ) -> Sensor:
        keys = [thing.key or thing.name for thing in setting.objects]
        stated = self.sweep_width
        stated = stated if isinstance(stated, dict) else dict.fromkeys(keys, stated)
        if missing := [
            thing.name
            for thing, key in zip(setting.objects, keys, strict=True)
            if key not in stated
        ]:
            raise InputError(f"sweep_width gives none for {missing[0]}")
        return Sensor(CURVES[self.curve], np.array([stated[key] for key in keys]), self.curve)
