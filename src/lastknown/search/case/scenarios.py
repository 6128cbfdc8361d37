"""The entries under `scenarios`: what all have in common, and the plain kinds."""

from abc import abstractmethod
from collections.abc import Callable
from datetime import tzinfo
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
import shapely
from pydantic import Field

from lastknown.earth.coast import Shore
from lastknown.earth.geodesy import Plane
from lastknown.earth.units import DAY, MINUTE, format_bearing, format_length
from lastknown.errors import InputError
from lastknown.formats.validation import Entry
from lastknown.search.case.keys import (
    DATUM,
    SCENARIOS,
    SQUARE,
    START,
    key,
)
from lastknown.search.case.objects import Mix, Thing
from lastknown.search.case.sequels import AnyMove
from lastknown.search.case.terrain import TerrainEntry
from lastknown.search.case.values import (
    Area,
    File,
    Length,
    Place,
    Probability,
    RoughDuration,
    RoughLength,
    RoughTemperature,
    Text,
    Weight,
    When,
    WithError,
    Zoned,
)
from lastknown.search.domain import EVERYWHERE
from lastknown.search.motion.objects import LostObject
from lastknown.search.planning.segments.assignments import Segment
from lastknown.search.scenarios.drowning import rising, sinking
from lastknown.search.scenarios.fix import Ellipse, Fix
from lastknown.search.scenarios.region import Region
from lastknown.search.scenarios.scenario import Change, Story
from lastknown.search.scenarios.sequel import Sequel
from lastknown.search.scenarios.uncertain import Uncertain
from lastknown.search.scenarios.underway import Hazard, WithHazards


class Ground(NamedTuple):
    """What a scenario needs to know of the rest of the case."""

    zone: tzinfo | None
    terrain: TerrainEntry | None
    segments: list[Segment]
    segment_bets: dict[str, dict[str, float]]
    shore: Callable[[], Shore]
    notes: list[str]  # to which a scenario adds what the user should know


class HazardEntry(Entry):
    area: Area = key("Corners", "Corners in order, or a file of polygons.")
    factor: Annotated[Weight, Field(gt=0, le=1000)] = key(
        "Factor", "How many times as likely the trouble is to begin there."
    )
    time: When | None = key("Time", "A time, or a period with from and to.", None)


class ChangeEntry(Entry):
    object: Thing = key("Object", "What it becomes.")
    after: RoughDuration = key("After", "How long after the start: a duration or a range.")
    chance: Probability = key("Chance", "The chance that it happens.", 1.0)


class DrowningEntry(Entry):
    water_temperature: RoughTemperature = key(
        "Water temperature", "Near the bottom. It sets the days until a body rises."
    )
    depth: RoughLength = key("Depth", "Of the water. From deep water a body seldom rises.")
    after: RoughDuration = key(
        "Sinks after",
        "From the start, or from what it `becomes`; within 15 minutes unless stated.",
        Uncertain(0.0, 15 * MINUTE),
    )
    chance: Probability = key("Chance", "That the person sinks, and does not stay afloat.", 0.9)

    def changes(self, bottom: int) -> list[Change]:
        return [
            sinking(bottom, self.chance, self.after, self.depth),
            rising(self.water_temperature, self.depth),
        ]

    def reading(self) -> str:
        rise = rising(self.water_temperature, self.depth)
        early, late = np.quantile(rise.quantiles, [0.05, 0.95]) / DAY
        return (
            f"sinks ({self.chance:.0%}), and of those {rise.chance:.0%} rise, mostly after "
            f"{early:.{int(early < 3)}f} to {late:.0f} days"
        )


class Told(Entry):
    name: Text = key("Name", "What to call it.", "")

    @abstractmethod
    def reading(self) -> str:
        """How the entry was understood, to be echoed back."""


@SCENARIOS.kind("elsewhere", "Somewhere else", EVERYWHERE, example={"elsewhere": "10%"})
class ElsewhereEntry(Told):
    """Its share is fixed first, and the other scenarios divide the rest."""

    elsewhere: Probability = key("Chance", "That no scenario is right.")

    def reading(self) -> str:
        return "somewhere that no scenario covers, which no search reduces"


class ScenarioEntry(Told, Zoned):
    weight: Weight = key("Weight", "Relative to the other scenarios. Put % on all or on none.", 1.0)
    bets: dict[Text, Weight] | None = key("Bets", "Each evaluator's points.", None, offered=False)
    object: Mix | None = key(
        "Object", "A name from `lastknown objects`, exact leeway or a weighted mix.", None
    )
    becomes: ChangeEntry | None = key("Becomes", "A change of object.", None)
    drowning: DrowningEntry | None = key(
        "Drowning", "The person may sink, lie on the bottom, and rise days later.", None
    )
    still_moving: Probability = key("Still moving", "The share who never stop walking.", 0.0)
    hazards: list[HazardEntry] = key("Hazards", "Areas where trouble is likelier to begin.", [])
    then: list[AnyMove] = key("Then", "What happened after the fix.", [], max_length=8)
    usual_object: ClassVar[LostObject | None] = None

    @abstractmethod
    def opening(self, ground: Ground) -> Story: ...

    def story(self, ground: Ground) -> Story:
        story = self.opening(ground)
        if self.hazards:
            always = Hazard._field_defaults["period"]
            story = WithHazards(
                story, [Hazard(h.area, h.factor, h.time or always) for h in self.hazards]
            )
        return Sequel(story, [each.move() for each in self.then]) if self.then else story

    def full_reading(self) -> str:
        words = [self.reading(), *(f"then {each.reading}" for each in self.then)]
        words += (
            [f"{len(self.hazards)} hazard{'s' * (len(self.hazards) > 1)}"] if self.hazards else []
        )
        words += [f"may become {self.becomes.object.name}"] if self.becomes else []
        words += [self.drowning.reading()] if self.drowning else []
        return ", ".join(
            words + ([f"{self.still_moving:.0%} still moving"] if self.still_moving else [])
        )


@SCENARIOS.kind(
    "position", "Position", EVERYWHERE, example={"position": DATUM, "sigma": "1 NM", "time": START}
)
class FixEntry(ScenarioEntry, WithError):
    position: Place = key("Position", "The last known position.")
    radius: Length | None = key("Radius", "Anywhere within this distance, in place of sigma.", None)
    time: When = key("Time", "A time, or a period with from and to.")

    def opening(self, ground: Ground) -> Story:
        if self.radius is None:
            return Fix(self.position, self.error, self.time)
        self.require_one("sigma", "probable_error", "accuracy", "radius")
        circle = Plane(self.position).unproject_shape(shapely.Point(0, 0).buffer(self.radius, 32))
        return Region.of_areas([circle], [1.0], self.time)

    def reading(self) -> str:
        if self.radius:
            return f"anywhere within {format_length(self.radius)} of {self.position}"
        return f"{self.position}, {describe_error(self.error)}"


@SCENARIOS.kind("area", "Area", EVERYWHERE, example={"area": SQUARE, "time": START})
class AreaEntry(ScenarioEntry):
    area: Area = key("Corners", "Corners in order, or a file of polygons.")
    time: When = key("Time", "A time, or a period with from and to.")

    def opening(self, ground: Ground) -> Story:
        return Region.of_areas([self.area], [1.0], self.time)

    def reading(self) -> str:
        return "anywhere in an area"


@SCENARIOS.kind(
    "map",
    "Probability map, from a GeoTIFF",
    EVERYWHERE,
    example={"map": "prior.tif", "time": START},
)
class MapEntry(ScenarioEntry):
    map: File = key("Map", "A GeoTIFF with the relative probability of each cell.")
    time: When = key("Time", "A time, or a period with from and to.")

    def opening(self, ground: Ground) -> Story:
        from lastknown.formats.geotiff import read_raster  # GDAL is slow to load

        values, to_position = read_raster(self.map)
        if (values < 0).any() or np.isinf(values).any():
            raise InputError(
                f"{self.map.name} has negative or infinite cells; mark them as no data"
            )
        if not (values > 0).any():
            raise InputError(f"{self.map.name} has no cell above zero")
        return Region.of_raster(values, to_position, self.time)

    def reading(self) -> str:
        return f"by the map in {self.map.name}"


def describe_error(error: Ellipse) -> str:
    if error.along == error.across:
        return f"sigma {format_length(error.along)}"
    along = f"{format_length(error.along)} along {format_bearing(error.bearing)}"
    return f"sigma {along} and {format_length(error.across)} across"
