"""What an entry needs to know of the rest of the case."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import tzinfo

from lastknown.arrays import Floats
from lastknown.earth.coast import Shore
from lastknown.earth.positions import Position
from lastknown.errors import InputError, suggestion
from lastknown.forcing.field import Forcing
from lastknown.search.detection.sensor import Effectiveness
from lastknown.search.domain import Domain
from lastknown.search.doubts import Doubt
from lastknown.search.motion.objects import SUNKEN, LostObject
from lastknown.search.planning.segments.assignments import Segment


@dataclass(frozen=True)
class Setting:
    domain: Domain | None  # None for a thing that lies still, whether on land or under water
    objects: list[LostObject]
    centre: Position
    starts: tuple[Floats, Floats]  # a sample of where it may begin
    first_start: float
    last_start: float
    shore: Callable[[], Shore]
    zone: tzinfo | None
    doubts: list[Doubt]
    segments: list[Segment]
    wind: Callable[[], Forcing | None]
    rasters: dict[str, Effectiveness] = field(default_factory=dict)  # each is read once

    @property
    def walks(self) -> bool:
        return any(thing.walks for thing in self.objects)

    @property
    def may_sink(self) -> bool:
        return SUNKEN in self.objects

    def doubts_called(self, names: list[str]) -> tuple[Doubt, ...]:
        known = {doubt.name: doubt for doubt in self.doubts}
        for name in names:
            if name not in known:
                hint = suggestion(name, known) if known else "Describe it under `doubts`."
                raise InputError(f"there is no doubt called '{name}'. {hint}")
        return tuple(known[name] for name in dict.fromkeys(names))
