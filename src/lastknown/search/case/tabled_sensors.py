"""Sensors whose sweep widths come from the manuals' tables, by the object and the conditions."""

from abc import abstractmethod
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, PlainValidator

from lastknown.arrays import Floats
from lastknown.earth.geodesy import Window
from lastknown.earth.positions import Position
from lastknown.earth.sun import describe_daylight, describe_moon, is_day, moonlight
from lastknown.earth.times import Period
from lastknown.earth.units import KNOT, NM, format_length
from lastknown.errors import InputError
from lastknown.forcing.field import Forcing, require_times, velocity_at
from lastknown.search.case.keys import SENSORS, Spelling, key
from lastknown.search.case.objects import Thing
from lastknown.search.case.sensors import CurveName, SensorEntry
from lastknown.search.case.setting import Setting
from lastknown.search.case.values import (
    Flag,
    Length,
    LengthOrZero,
    Probability,
    SpeedOrZero,
    Text,
    choice,
    from_text,
    reader_of,
)
from lastknown.search.detection import night
from lastknown.search.detection.curves import CURVES
from lastknown.search.detection.night import Goggles, Target
from lastknown.search.detection.sensor import SPELL, Sensor, Weather
from lastknown.search.detection.visual import (
    AIRCRAFT,
    COVER,
    COVERS,
    PLATFORMS,
    Lookout,
    over_land_width,
)
from lastknown.search.domain import Domain
from lastknown.search.motion.objects import STATIONARY, WRECK, LostObject

AT_SEA, IN_THE_OPEN = (Domain.SEA,), (Domain.SEA, Domain.LAND)


def _word_or_length(*words: str) -> PlainValidator:
    def read(text: str) -> str | float:
        if any(map(str.isdigit, text)):
            return reader_of("length", 5e6)(text)
        if text.lower() not in words:
            raise InputError(f"'{text}' must be a length, or one of: {', '.join(words)}")
        return text.lower()

    return from_text(read)


class ByConditions(SensorEntry):
    """Its widths are worked out for each quarter of an hour."""

    curve: CurveName = key("Detection curve", "How detection falls off abeam.", "inverse-cube")
    usually_looks = "surface"

    @abstractmethod
    def widths(
        self, setting: Setting, place: Position, time: float, wind: float, speed: float
    ) -> list[float]:
        """For each of the case's objects."""

    @abstractmethod
    def source(self, place: Position, time: float, wind: float, speed: float) -> str: ...

    def winds(self, setting: Setting, place: Position, times: Floats) -> Floats:
        return np.zeros(len(times))

    def alone(
        self, setting: Setting, place: Position, period: Period | None, speed: float
    ) -> Sensor:
        if period is None:
            raise InputError("the tables depend on the light, and the track has no times")
        quarters = np.arange(period.start // SPELL, period.end // SPELL + 2) * SPELL
        times = np.unique(quarters.clip(*period))
        winds = self.winds(setting, place, times)
        conditions = zip(times.tolist(), winds.tolist(), strict=True)
        table = np.array([self.widths(setting, place, *each, speed) for each in conditions])
        narrowest = np.nan_to_num(np.where(table > 0, table, np.inf).min(axis=0), posinf=0)
        varies = bool((table != narrowest).any())
        weather = Weather(times, table / np.maximum(narrowest, 1e-9)) if varies else None
        how = f"{self.curve}; {self.source(place, period.middle, float(winds.max()), speed)}"
        how += "; wider while conditions are better" * bool((table > narrowest).any())
        how += "; none for part of the time" * bool((table < narrowest).any())
        return Sensor(CURVES[self.curve], narrowest, how, weather=weather)


class InWind(ByConditions):
    wind: SpeedOrZero | None = key("Wind", "Its speed on scene; the case's unless stated.", None)

    def winds(self, setting: Setting, place: Position, times: Floats) -> Floats:
        if self.wind is not None:
            return np.full(len(times), self.wind)
        return _winds(setting.wind(), place, times)


def _winds(wind: Forcing | None, place: Position, times: Floats) -> Floats:
    lat, lon, speeds = np.array([place.lat]), np.array([place.lon]), [np.nan]
    if wind:
        require_times(wind, "wind", period := Period(times[0], times[-1]))
        field = wind.field(Window.around(lat, lon), period)
        speeds = [abs(velocity_at(field, time, lat, lon)[0]) for time in times]
    if np.isnan(speeds).any():
        raise InputError("the tables need the wind on scene; add `wind` to the sensor")
    rounded: Floats = np.round(np.array(speeds, float) / KNOT, 3) * KNOT
    return rounded


class ByObject(ByConditions):
    """Each object has the width of the row of the tables that it looks like."""

    flotation: Flag | None = key(
        "Flotation",
        "Whether a person in the water has a lifejacket; by the object unless stated.",
        None,
    )
    looks_like: Text | None = key(
        "Looks like", "A row of the visual tables, such as raft 4 person.", None
    )

    @abstractmethod
    def width(self, row: str, flotation: bool, moon: float, wind: float, speed: float) -> float: ...

    def moon(self, place: Position, time: float) -> float:
        return 0.0

    def widths(
        self, setting: Setting, place: Position, time: float, wind: float, speed: float
    ) -> list[float]:
        def width(thing: LostObject, row: str) -> float:
            flotation = thing.has_flotation if self.flotation is None else self.flotation
            return self.width(row.lower(), flotation, self.moon(place, time), wind, speed)

        targets = {thing: self.looks_like or thing.looks_like for thing in setting.objects}
        known = {thing: width(thing, row) for thing, row in targets.items() if row}
        if known and setting.domain is Domain.SEA:
            # What has anchored looks as it did, at the least; what has sunk cannot be seen.
            known = {STATIONARY: min(known.values()), **known, WRECK: 0.0}
        if unknown := [thing for thing in targets if thing not in known]:
            raise InputError(
                f"the tables have no row for {unknown[0].name}. State a sweep_width, or add "
                "`looks_like`, such as 'raft 4 person'."
            )
        return [known[thing] for thing in setting.objects]


@SENSORS.kind(
    "visual", "Lookouts, by day", AT_SEA, example={"visual": "small-boat", "visibility": "10 NM"}
)
class VisualSensor(InWind, ByObject):
    visual: Annotated[str, choice(*PLATFORMS)] = key(
        "Looking from", "What the lookouts are in. The width comes from the daylight tables."
    )
    visibility: Length = key("Visibility", "How far one can see.")
    altitude: Length | None = key("Altitude", "The height of an aircraft.", None)
    seas: LengthOrZero = key("Seas", "The height of the waves.", 0.0)
    fatigued: Flag = key("Fatigued", "Takes a tenth off the sweep width.", False)
    needs_daylight = True

    @property
    def needs_altitude(self) -> bool:
        return self.visual in AIRCRAFT

    def width(self, row: str, flotation: bool, moon: float, wind: float, speed: float) -> float:
        conditions = self.visibility, wind, speed, self.altitude, self.seas, self.fatigued
        return Lookout(self.visual, *conditions, flotation).sweep_width(row)

    def source(self, place: Position, time: float, wind: float, speed: float) -> str:
        conditions = f"{speed / KNOT:.0f} kt in a wind of {wind / KNOT:.0f} kt"
        return f"from the visual tables at {conditions}; {describe_daylight(place, time)}"


@SENSORS.kind(
    "goggles",
    "Night-vision goggles, in a helicopter",
    AT_SEA,
    example={"goggles": "lit", "visibility": "10 NM", "seas": "3 ft", "cloud": "50%"},
)
class GogglesSensor(InWind, ByObject):
    goggles: Annotated[str, choice("lit", "unlit")] = key(
        "Lights", "Whether the landing lights or an infrared lamp are on."
    )
    visibility: Length = key("Visibility", "How far one can see.")
    seas: LengthOrZero = key("Seas", "The height of the waves.")
    cloud: Probability = key("Cloud", "The share of the sky that it covers.")
    fatigued: Flag = key("Fatigued", "Takes a tenth off the sweep width.", False)

    def moon(self, place: Position, time: float) -> float:
        return moonlight(place, time)

    def width(self, row: str, flotation: bool, moon: float, wind: float, speed: float) -> float:
        goggles = Goggles(
            self.goggles == "lit", self.visibility, self.seas, self.cloud, self.fatigued
        )
        return goggles.sweep_width(Target.like(row, flotation), wind, moon)

    def source(self, place: Position, time: float, wind: float, speed: float) -> str:
        return f"goggles, {self.goggles}, by a table of 2002; {describe_moon(place, time)}"


@SENSORS.kind("infrared", "Infrared camera", AT_SEA, example={"infrared": "flir", "seas": "1 ft"})
class InfraredSensor(ByObject):
    infrared: Annotated[str, choice("flir")] = key(
        "Camera", "The table's is of 2000 or earlier; for a newer one, state a sweep width."
    )
    seas: LengthOrZero = key("Seas", "The height of the waves.")

    def width(self, row: str, flotation: bool, moon: float, wind: float, speed: float) -> float:
        return night.infrared_width(Target.like(row, flotation), self.seas)

    def source(self, place: Position, time: float, wind: float, speed: float) -> str:
        return "infrared, by a table of 2000"


@SENSORS.kind("radar", "Radar", AT_SEA, example={"radar": "ship", "seas": "1 ft"})
class RadarSensor(InWind, ByObject):
    radar: Annotated[str | float, _word_or_length("aircraft", *night.RADARS), Spelling("ship")] = (
        key("Radar", "ship, boat, aircraft or weather; or the range at which detection is certain.")
    )
    seas: LengthOrZero = key("Seas", "The height of the waves.")
    reflector: Flag = key(
        "Reflector", "Whether the object has a radar reflector or much metal.", False
    )

    def winds(self, setting: Setting, place: Position, times: Floats) -> Floats:
        return super().winds(setting, place, times) if self.radar == "aircraft" else 0 * times

    def width(self, row: str, flotation: bool, moon: float, wind: float, speed: float) -> float:
        target = Target.like(row, flotation)
        if not isinstance(self.radar, str):
            return 2 * self.radar * (target.kind != "person")
        return night.radar_width(self.radar, target, self.seas, wind, self.reflector)

    def source(self, place: Position, time: float, wind: float, speed: float) -> str:
        if not isinstance(self.radar, str):
            return "radar, at twice its range of certain detection"
        model = "AN/APS-137" if self.radar == "aircraft" else night.RADARS[self.radar][0]
        return f"radar, by a table of 2000 for the {model}"


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


class Carried(SensorEntry):
    """What it detects is the survivor's own equipment."""

    carried_by: Annotated[list[Thing], BeforeValidator(_listed)] = key(
        "Carried by", "The objects that have it. With several in the case, it must be given.", []
    )

    def of_carriers(self, setting: Setting, width: float) -> list[float]:
        if not self.carried_by and len(setting.objects) > 1:
            raise InputError("the case has several objects, so say which it is `carried_by`")
        for thing in self.carried_by:
            if not any(map(thing.is_same_as, setting.objects)):
                raise InputError(f"`carried_by` names {thing.name}, which is not in this case")
        carriers = self.carried_by or setting.objects
        return [width * any(map(thing.is_same_as, carriers)) for thing in setting.objects]


@SENSORS.kind(
    "signal",
    "Lookouts, for a survivor's signal",
    IN_THE_OPEN,
    example={"signal": "hand-flare", "seen_from": "helicopter", "visibility": "10 NM"},
)
class SignalSensor(InWind, Carried):
    signal: Annotated[str, choice(*night.SIGNALS)] = key("Signal", "What the survivor shows.")
    seen_from: Annotated[str, choice(*PLATFORMS)] = key("Looking from", "What the lookouts are in.")
    visibility: Length = key("Visibility", "How far one can see.")
    noticed_at: Length = key(
        "Noticed at",
        "How far off a survivor notices the searcher and signals; 2 NM unless stated.",
        2 * NM,
    )
    fatigued: Flag = key("Fatigued", "After three hours on task, or one in the air.", False)

    def winds(self, setting: Setting, place: Position, times: Floats) -> Floats:
        is_afloat = self.seen_from not in AIRCRAFT
        matters = self.signal == "smoke" or (self.signal == "strobe" and is_afloat)
        return super().winds(setting, place, times) if matters else 0 * times

    def widths(
        self, setting: Setting, place: Position, time: float, wind: float, speed: float
    ) -> list[float]:
        width = night.signal_width(
            self.signal, self.seen_from, is_day(place, time), wind, self.fatigued
        )
        reach = (
            min(self.visibility, self.noticed_at)
            if night.SIGNALS[self.signal].is_fired
            else self.visibility
        )
        return self.of_carriers(setting, min(width, 2 * reach))

    def source(self, place: Position, time: float, wind: float, speed: float) -> str:
        return f"the survivor's {self.signal.replace('-', ' ')}, if it is shown, by a table of 2000"


@SENSORS.kind("homing", "Homing on a radio beacon", IN_THE_OPEN, example={"homing": "2 NM"})
class HomingSensor(Carried):
    homing: Annotated[str | float, _word_or_length("horizon"), Spelling("20 NM")] = key(
        "Range", "At which the beacon is heard or, if that is not known, horizon."
    )
    range_is: Annotated[str, choice(*night.HOMING)] = key(
        "That range is the", "Which of the ranges that were measured it is.", "greatest"
    )
    altitude: Length | None = key("Altitude", "The height of the aerial, for the horizon.", None)
    usually_looks = "surface"

    @property
    def needs_altitude(self) -> bool:
        return self.homing == "horizon"

    def alone(
        self, setting: Setting, place: Position, period: Period | None, speed: float
    ) -> Sensor:
        if not isinstance(self.homing, str):
            width = night.HOMING[self.range_is] * self.homing
            basis = f"a {self.range_is} range of {format_length(self.homing)}"
        elif self.altitude:
            width, basis = night.horizon(self.altitude) / 2, "the horizon"
        else:
            raise InputError("the horizon needs the `altitude` of the aerial")
        widths = np.array(self.of_carriers(setting, width))
        how = f"homing, if the beacon works, from {basis} by a rule of 1991"
        return Sensor(CURVES["inverse-cube"], widths, how)


@SENSORS.kind(
    "over_land",
    "Lookouts in the air, over land",
    (Domain.LAND,),
    example={"over_land": "person", "cover": "hilly", "visibility": "10 km", "altitude": "500 ft"},
)
class OverLandSensor(ByConditions):
    over_land: Annotated[str, choice(*COVER)] = key("Looking for", "The row of the table.")
    cover: Annotated[str, choice(*COVERS)] = key(
        "Cover", "The ground, or the like share of vegetation: to 15%, 60%, 85% or more."
    )
    visibility: Length = key("Visibility", "How far one can see.")
    altitude: Length | None = key("Altitude", "The height of an aircraft.", None)
    needs_daylight = True

    @property
    def needs_altitude(self) -> bool:
        return True

    def widths(
        self, setting: Setting, place: Position, time: float, wind: float, speed: float
    ) -> list[float]:
        width = over_land_width(self.over_land, self.cover, self.altitude or 0, self.visibility)
        return [width] * len(setting.objects)

    def source(self, place: Position, time: float, wind: float, speed: float) -> str:
        return f"by the Australian table for {self.cover} ground; {describe_daylight(place, time)}"
