"""The entries under `assets`."""

import re
from typing import Annotated

import numpy as np
import shapely

from lastknown.earth.times import Period
from lastknown.earth.units import FOOT, MINUTE, parse_number
from lastknown.errors import InputError
from lastknown.formats.missions import OTHER_ITEMS
from lastknown.search.case.instruments import AnySensor
from lastknown.search.case.keys import (
    key,
)
from lastknown.search.case.patterns import WithPattern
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
    from_text,
    whole,
)
from lastknown.search.planning.limits import MOST_BLOCKS
from lastknown.search.planning.unit import (
    APART_AT_ONE_LEVEL,
    CREWED_AIRCRAFT,
    INSHORE_PATTERNS,
    KINDS,
    PATTERNS,
    Ground,
    Unit,
)

MOST_FLIGHTS = 24
FASTEST_TURN = 180.0  # degrees a second


def _turn_rate(text: str) -> float:
    rate = parse_number(re.sub(r"(?i)\s*([°º]|deg(rees)?)\s*(/|a|per)\s*s(ec(ond)?)?$", "", text))
    if not 0.01 <= rate <= FASTEST_TURN:
        raise InputError(f"'{text}' must be from 0.01 to {FASTEST_TURN:g} degrees a second")
    return rate


class AssetEntry(Zoned):
    name: Text = key("Name", "What to call it.")
    kind: Annotated[str, choice(*KINDS)] = key("Kind", "What kind of unit it is.")
    speed: Speed = key("Speed", "Over the ground, while it searches.")
    start: Time = key(
        "Sets out at", "When it leaves the place that it starts at or, with none, is on scene."
    )
    duration: Duration = key("Time available", "From then, with any transits that are planned.")
    sensor: AnySensor = key("Sensor", "What it searches with.")
    reserve: Probability = key("Reserve", "The share of the time kept back.", 0.15)
    reliability: Probability = key(
        "Reliability", "The chance that the sensor works at all on this sortie.", 1.0
    )
    pattern: Annotated[str | None, choice(*PATTERNS, *INSHORE_PATTERNS)] = key(
        "Pattern", "The only pattern to use.", None
    )
    start_at: Place | None = key("Starts at", "Its base, if the transit is to be planned.", None)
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
    turn_rate: Annotated[float | None, from_text(_turn_rate)] = key(
        "Turn rate", "Degrees a second; by the kind and the speed unless stated.", None
    )
    turn_time: DurationOrZero | None = key(
        "Lost in a turn", "In place of a turn rate: lost in each 180° of turning on the spot.", None
    )
    climb_rate: Speed | None = key("Climb rate", "By the kind unless stated.", None)
    descent_rate: Speed | None = key("Descent rate", "By the kind unless stated.", None)
    altitude: Length | None = key(
        "Altitude",
        "Of an aircraft and its sensor; assigned if none is stated. Of a drone, above its launch.",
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
    own_search: list[WithPattern] = key(
        "Own search", "Patterns to search in place of the planner's.", [], offered=False
    )

    @property
    def period(self) -> Period:
        return Period(self.start, self.start + self.duration)

    def _turns(self) -> tuple[float, float]:
        """The seconds to turn through 180°, and the radius: zero for a turn on the spot."""
        if self.turn_time is not None and self.turn_rate:
            raise InputError("give `turn_rate` or `turn_time`, not both")
        kind = KINDS[self.kind]
        if self.turn_time is not None:
            return self.turn_time, 0.0
        if self.sensor.surveys and kind.element != "air" and not self.turn_rate:
            # A towed sensor must be led round and settle on the new line.
            towed = 15 * MINUTE + 2 * self.sensor.layback / self.speed
            return 2 * MINUTE if self.kind == "submersible" else towed, 0.0
        time = kind.turn_time(self.speed, self.turn_rate)
        is_wide = self.kind in CREWED_AIRCRAFT or kind.element == "surface"
        return time, is_wide * self.speed * time / np.pi

    @property
    def stated_altitude(self) -> float | None:
        """An aircraft and its sensor fly at the same height, whichever of them states it."""
        own, sensors = self.altitude, getattr(self.sensor, "altitude", None)
        return own or (sensors or None if KINDS[self.kind].element == "air" else None)

    def _sensor_at(self, altitude: float | None) -> SensorEntry:
        if KINDS[self.kind].element != "air" or not altitude:
            return self.sensor
        if (own := getattr(self.sensor, "altitude", None)) and abs(altitude - own) > 0.02 * own:
            both = (f"{each / FOOT:,.0f} ft ({each:,.0f} m)" for each in (altitude, own))
            raise InputError(
                "{} has an `altitude` of {}, but its sensor one of {}. Give it once.".format(
                    self.name, *both
                )
            )
        return self.sensor.at_height(altitude)

    def unit(
        self,
        setting: Setting,
        keep_out: list[shapely.Geometry],
        assigned_altitude: float | None,
        ground: Ground | None,
    ) -> Unit:
        if self.reserve == 1:
            raise InputError("a reserve of 100% leaves no time to search")
        if self.battery and not self.start_at:
            raise InputError("a unit with a `battery` needs `start_at`, where it comes back to")
        if self.battery and self.duration > MOST_FLIGHTS * (self.battery + self.swap_time):
            raise InputError(f"that is more than {MOST_FLIGHTS} flights; plan a shorter `duration`")
        kind, period, surveys = KINDS[self.kind], self.period, self.sensor.surveys
        altitude = self.stated_altitude or assigned_altitude
        sensor = self._sensor_at(altitude)
        turn_time, radius = self._turns()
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
            level_separation=APART_AT_ONE_LEVEL if self.separation is None else self.separation,
            turn_time=turn_time,
            radius=radius,
            climb=self.climb_rate or kind.climb,
            descent=self.descent_rate or kind.descent,
            ground=ground if kind.element == "air" else None,
            start_at=self.start_at,
            end_at=self.end_at or (self.start_at if has_mission or self.battery else None),
            most_blocks=self.most_blocks,
            most_waypoints=self.most_waypoints,
            spare_waypoints=OTHER_ITEMS if has_mission else 0,
            battery=self.battery,
            swap_time=self.swap_time,
            keep_out=shapely.union_all(closed) if closed else None,
        )
