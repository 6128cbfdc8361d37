"""Sensors with a lateral range table: those that search the seabed, and a user's own."""

from abc import abstractmethod
from typing import Annotated, ClassVar

import numpy as np

from lastknown.earth.positions import Position
from lastknown.earth.times import Period
from lastknown.errors import InputError
from lastknown.search.case.keys import (
    SENSORS,
    Spelling,
    key,
)
from lastknown.search.case.sensors import SensorEntry
from lastknown.search.case.setting import Setting
from lastknown.search.case.values import Length, LengthOrZero, Probability, one_of
from lastknown.search.detection.curves import tabled
from lastknown.search.detection.sensor import Sensor
from lastknown.search.domain import EVERYWHERE, WATER, Domain


class Tabled(SensorEntry):
    @abstractmethod
    def table(self) -> tuple[str, dict[float, float]]:
        """Its name, and the chance of a find on one pass by metres abeam."""

    def alone(
        self, setting: Setting, place: Position, period: Period | None, speed: float
    ) -> Sensor:
        name, table = self.table()
        distances, pods = np.array(sorted(table.items()) or [(0, 0)], float).T
        if not (pods.any() and distances.any()):
            raise InputError(
                "this sensor can find nothing: it needs a range and a chance above zero"
            )
        curve, width = tabled(distances, pods)
        return Sensor(curve, np.full(len(setting.objects), width), name)


@SENSORS.kind(
    "lateral_range",
    "Your own lateral range table",
    EVERYWHERE,
    example={"lateral_range": {"0 m": "80%", "150 m": "20%"}},
)
class OwnTable(Tabled):
    lateral_range: dict[LengthOrZero, Probability] = key(
        "Lateral range table", "Distances abeam, to the chance of a find on one pass."
    )

    def table(self) -> tuple[str, dict[float, float]]:
        return "by your lateral range table", self.lateral_range


class Instrument(Tabled):
    pod: Probability = key(
        "Probability of detection", "The chance of a find on one pass within its range.", 0.9
    )
    altitude: LengthOrZero = key("Altitude", "Above the seabed.", 0.0)
    surveys: ClassVar[bool] = True

    def over_the_ground(self, slant: float) -> float:
        if slant <= self.altitude:
            raise InputError("the sensor's `altitude` is beyond its range")
        return float(np.sqrt(slant**2 - self.altitude**2))

    def fading(self, slant: float) -> dict[float, float]:
        """A signal that sinks into the noise is sure at 80% of its range and lost at 120%."""
        reach = self.over_the_ground(slant)
        return {0.0: self.pod, 0.8 * reach: self.pod, 1.2 * reach: 0.0}


@SENSORS.kind("side_scan", "Side-scan sonar", WATER, example={"side_scan": "200 m"})
class SideScan(Instrument):
    side_scan: Length = key("Range to each side", "The slant range to each side.")
    blind: LengthOrZero | None = key(
        "Blind", "The unseen strip to each side; a tenth of the range unless stated.", None
    )
    usually_looks = "bottom"

    def table(self) -> tuple[str, dict[float, float]]:
        reach = self.over_the_ground(self.side_scan)
        blind = reach / 10 if self.blind is None else self.blind
        if blind >= 0.9 * reach:
            raise InputError("the `blind` strip leaves nothing of the range")
        strip = {0.0: 0.0, 0.99 * blind: 0.0, 1.01 * blind: self.pod}
        return "side-scan", strip | {reach: self.pod}


@SENSORS.kind("magnetometer", "Magnetometer", (Domain.SEABED,), example={"magnetometer": "100 m"})
class Magnetometer(Instrument):
    magnetometer: Length = key("Range", "The range at which the object is sensed.")

    def table(self) -> tuple[str, dict[float, float]]:
        return "magnetometer", self.fading(self.magnetometer)


@SENSORS.kind("beacon", "Listening for a beacon", WATER, example={"beacon": "500 m"})
class Beacon(Instrument):
    beacon: Length = key("Range", "The range at which a beacon is heard.")

    def table(self) -> tuple[str, dict[float, float]]:
        return "listening for a beacon", self.fading(self.beacon)


@SENSORS.kind("camera", "Camera", (Domain.SEABED, Domain.LAND), example={"camera": "60 m"})
class Camera(Instrument):
    camera: Length = key("Width of its swath", "The width of the swath.")

    def table(self) -> tuple[str, dict[float, float]]:
        return "camera", {0.0: self.pod, self.camera / 2: self.pod}


@SENSORS.kind("divers", "Divers", WATER, example={"divers": "2 m"})
class Divers(Tabled):
    divers: Length = key("Reach", "How far to each side a diver sees or feels.")
    pod: Probability = key(
        "Probability of detection", "The chance of a find on one pass within that reach.", 0.8
    )
    usually_looks = "bottom"

    def table(self) -> tuple[str, dict[float, float]]:
        return "divers", {0.0: self.pod, self.divers: self.pod}


AnySensor = Annotated[SensorEntry, one_of(SENSORS), Spelling(family=SENSORS)]
