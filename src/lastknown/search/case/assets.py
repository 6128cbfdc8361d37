"""The entries under `assets`, and the survival curve that plans may aim at."""

from typing import Annotated, Any

import numpy as np
import shapely
from pydantic import PlainValidator, TypeAdapter

from lastknown.earth.times import Period
from lastknown.earth.units import FOOT, MINUTE
from lastknown.errors import InputError
from lastknown.formats.missions import OTHER_ITEMS
from lastknown.search.case.instruments import AnySensor
from lastknown.search.case.keys import (
    key,
)
from lastknown.search.case.sensors import SensorEntry
from lastknown.search.case.setting import Setting
from lastknown.search.case.values import (
    Area,
    Duration,
    DurationOrZero,
    Length,
    LengthOrZero,
    Place,
    Probability,
    Speed,
    Text,
    Time,
    Zoned,
    choice,
    whole,
)
from lastknown.search.planning.belief import Survival
from lastknown.search.planning.patterns.blocks import MOST_BLOCKS
from lastknown.search.planning.unit import INSHORE_PATTERNS, KINDS, PATTERNS, Unit

MOST_FLIGHTS = 24


class AssetEntry(Zoned):
    name: Text = key("Name", "What to call it.")
    kind: Annotated[str, choice(*KINDS)] = key("Kind", "What kind of unit it is.")
    speed: Speed = key("Speed", "Over the ground, while it searches.")
    start: Time = key("On scene at", "When it is on scene.")
    duration: Duration = key("Time on scene", "Time on scene.")
    sensor: AnySensor = key("Sensor", "What it searches with.")
    reserve: Probability = key("Reserve", "The share of the time kept back.", 0.15)
    reliability: Probability = key(
        "Reliability", "The chance that the sensor works at all on this sortie.", 1.0
    )
    pattern: Annotated[str | None, choice(*PATTERNS, *INSHORE_PATTERNS)] = key(
        "Pattern", "The only pattern to use.", None
    )
    start_at: Place | None = key("Starts at", "Where it begins.", None)
    end_at: Place | None = key(
        "Ends at",
        "Where it must finish. With a battery or a mission, start_at unless stated.",
        None,
    )
    least_spacing: Length | None = key(
        "Least track spacing", "The least track spacing; by the kind unless stated.", None
    )
    separation: LengthOrZero | None = key(
        "Separation", "From other units in the same element; by the kind unless stated.", None
    )
    turn_time: DurationOrZero | None = key("Lost in a turn", "Lost in each 180° of turning.", None)
    altitude: Length | None = key(
        "Altitude",
        "Height of an aircraft and its sensor, or of a drone above its launch point.",
        None,
    )
    most_blocks: Annotated[int, whole(1, MOST_BLOCKS)] = key(
        "Most patterns", "Patterns in one sortie, or segments for one team; up to 8.", 4
    )
    most_waypoints: Annotated[int, whole(4, 8000)] = key(
        "Most waypoints", "In one flight; for a drone's mission, all its items.", 2000
    )
    battery: Duration | None = key("One battery lasts", "The length of one flight.", None)
    swap_time: DurationOrZero = key("Between flights", "On the ground between flights.", 300.0)
    keep_out: list[Area] = key("Keep out", "Areas that no track may enter.", [])

    @property
    def period(self) -> Period:
        return Period(self.start, self.start + self.duration)

    @property
    def _usual_turn(self) -> float:
        """A towed sensor must be led round and settle on the new line."""
        if not self.sensor.surveys or KINDS[self.kind].element == "air":
            return 0.0
        towed = 15 * MINUTE + 2 * self.sensor.layback / self.speed
        return 2 * MINUTE if self.kind == "submersible" else towed

    def _one_altitude(self) -> tuple[float | None, SensorEntry]:
        """An aircraft and its sensor fly at the same height, whichever of them states it."""
        if KINDS[self.kind].element != "air" or not hasattr(self.sensor, "altitude"):
            return self.altitude, self.sensor
        own, sensors = self.altitude, self.sensor.altitude
        if own and sensors and abs(own - sensors) > 0.02 * own:
            both = (f"{each / FOOT:,.0f} ft ({each:,.0f} m)" for each in (own, sensors))
            raise InputError(
                "{} has an `altitude` of {}, but its sensor one of {}. Give it once.".format(
                    self.name, *both
                )
            )
        if own and not sensors:
            return own, self.sensor.model_copy(update={"altitude": own})
        return own or sensors or None, self.sensor

    def unit(self, setting: Setting, keep_out: list[shapely.Geometry]) -> Unit:
        if self.reserve == 1:
            raise InputError("a reserve of 100% leaves no time to search")
        if self.battery and not self.start_at:
            raise InputError("a unit with a `battery` needs `start_at`, where it comes back to")
        if self.battery and self.duration > MOST_FLIGHTS * (self.battery + self.swap_time):
            raise InputError(f"that is more than {MOST_FLIGHTS} flights; plan a shorter `duration`")
        kind, period = KINDS[self.kind], self.period
        surveys, (altitude, sensor) = self.sensor.surveys, self._one_altitude()
        # A drone with a height can be given a mission, and a mission flies home.
        has_mission = self.kind == "drone" and altitude is not None
        closed = [*keep_out, *self.keep_out]
        return Unit(
            name=self.name,
            kind=self.kind,
            element=kind.element,
            altitude=altitude,
            by_segment=self.pattern is None and (kind.element == "land" or self.kind == "drone"),
            speed=self.speed,
            period=period,
            sensor=sensor.sensor(setting, setting.centre, period, self.speed),
            reserve=self.reserve,
            reliability=self.reliability,
            pattern=self.pattern or ("parallel" if surveys else None),
            least_spacing=self.least_spacing or (1.0 if surveys else kind.least_spacing),
            least_spacing_inshore=self.least_spacing
            or (1.0 if surveys else kind.least_spacing / 5),
            separation=kind.separation if self.separation is None else self.separation,
            turn_time=self._usual_turn if self.turn_time is None else self.turn_time,
            start_at=self.start_at,
            end_at=self.end_at or (self.start_at if has_mission or self.battery else None),
            most_blocks=self.most_blocks,
            most_waypoints=self.most_waypoints,
            spare_waypoints=OTHER_ITEMS if has_mission else 0,
            battery=self.battery,
            swap_time=self.swap_time,
            keep_out=shapely.union_all(closed) if closed else None,
        )


def searcher(asset: dict[str, Any]) -> dict[str, Any]:
    """What an entry for a track takes over from the unit that follows it."""
    entry: dict[str, Any] = {"asset": asset["name"]} if "name" in asset else {}
    entry |= {key: asset[key] for key in ("kind", "reliability") if key in asset}
    return entry | ({"sensor": stated_sensor(asset)} if "sensor" in asset else {})


def stated_sensor(asset: dict[str, Any]) -> Any:
    """An asset's sensor as it is written, for a track's entry. Lookouts keep the asset's height."""
    sensor, altitude = asset["sensor"], asset.get("altitude")
    if altitude and isinstance(sensor, dict) and "visual" in sensor:
        return sensor | {"altitude": sensor.get("altitude") or altitude}
    return sensor


def _survival(value: Any) -> Survival:
    """A table of time to the chance of being alive, or the time by which half have died."""
    if not isinstance(value, dict):
        median = TypeAdapter(Duration).validate_python(value)
        # A Weibull curve of shape 3: few deaths early, and few survivors at twice the median.
        return lambda elapsed: 0.5 ** ((np.maximum(elapsed, 0) / median) ** 3)
    table = {0.0: 1.0} | TypeAdapter(dict[DurationOrZero, Probability]).validate_python(value)
    times, alive = np.array(sorted(table.items())).T
    if (np.diff(alive) > 0).any():
        raise InputError("the chance of being alive cannot rise with time")
    return lambda elapsed: np.interp(elapsed, times, alive)


SurvivalCurve = Annotated[Survival | None, PlainValidator(_survival)]
