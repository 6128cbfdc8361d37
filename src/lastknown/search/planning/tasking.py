"""What one unit is given to do."""

from dataclasses import dataclass, field
from functools import cached_property

from lastknown.earth.times import Period
from lastknown.earth.track import Track
from lastknown.search.evidence.searched_area import SearchedArea
from lastknown.search.evidence.searched_track import SearchedTrack
from lastknown.search.planning.flights import Flight
from lastknown.search.planning.segments.assignments import Assignment
from lastknown.search.planning.sorties import Pattern
from lastknown.search.planning.unit import Unit


@dataclass(frozen=True)
class Tasking:
    unit: Unit
    flights: list[Flight] = field(default_factory=list)
    patterns: list[Pattern] = field(default_factory=list)
    extra_hour: float = 0.0  # the POS that one more hour on scene would add
    why_idle: str = ""
    assignments: list[Assignment] = field(default_factory=list)  # in place of flights, on land
    by_hand: bool = False  # a person moved or drew the search
    cautions: list[str] = field(default_factory=list)
    breaches: list[str] = field(default_factory=list)  # the safety rules that it breaks

    @property
    def flown(self) -> list[Track]:
        return [flight.track for flight in self.flights]

    @cached_property
    def track(self) -> Track | None:
        """With a gap between flights."""
        return Track.chain(self.unit.name, self.flown) if self.flights else None

    @property
    def searched(self) -> list[Track]:
        """Without the transits."""
        return [part for each in self.flights for part in each.track.during(each.on_scene).pieces()]

    @property
    def on_scene(self) -> Period:
        if not self.flights:
            return self.unit.period
        return Period(self.flights[0].on_scene.start, self.flights[-1].on_scene.end)

    @property
    def searches(self) -> list[SearchedTrack | SearchedArea]:
        flown = [self.unit.searching(self.track)] if self.track else []
        return [*flown, *(assignment.search(self.unit) for assignment in self.assignments)]
