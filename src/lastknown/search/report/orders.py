"""What each unit is told, whether on paper or in a file."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from lastknown.earth.geodesy import Plane, offset_between
from lastknown.earth.positions import Position, format_position
from lastknown.earth.times import as_datetime, format_clock, format_group
from lastknown.earth.units import DAY, KNOT, NM
from lastknown.errors import InputError
from lastknown.search.case.build import CaseFile
from lastknown.search.domain import Domain
from lastknown.search.planning.segments.assignments import Assignment
from lastknown.search.planning.sorties import Pattern
from lastknown.search.planning.tasking import Tasking
from lastknown.search.results import ScoredPlan


class Waypoint(NamedTuple):
    number: int  # counted through all the unit's flights
    flight: int
    place: Position
    time: float
    leg: complex | None  # to the next, if the flight goes on


@dataclass(frozen=True)
class Orders:
    tasking: Tasking
    pos: float  # what it adds to the plan
    on_land: bool
    number: int  # of the unit, in the plan
    first_area: int  # the number of its first area, in the plan

    @property
    def name(self) -> str:
        return self.tasking.unit.name

    @property
    def patterns(self) -> list[Pattern]:
        return self.tasking.patterns

    @cached_property
    def waypoints(self) -> list[Waypoint]:
        """Without those of loops, which a pilot flies unbidden."""
        rows = []
        for number, flight in enumerate(self.tasking.flights, 1):
            route = flight.route.keeping(flight.is_briefed)
            fixes = zip(route.lat, route.lon, route.time, [*route.legs, None], strict=True)
            rows += [
                (number, Position(float(lat), float(lon)), float(time), leg)
                for lat, lon, time, leg in fixes
            ]
        return [Waypoint(number, *row) for number, row in enumerate(rows, 1)]

    @cached_property
    def segments(self) -> dict[str, list[Assignment]]:
        """The visits to each, in order of the first."""
        visits = self.tasking.assignments
        return {each.name: [v for v in visits if v.name == each.name] for each in visits}

    def area_name(self, index: int) -> str:
        """Of its pattern or segment with that index."""
        return f"A-{self.first_area + index}"

    def must_avoid(self, other: "Orders") -> bool:
        moving = bool(self.tasking.flights and other.tasking.flights)
        return moving and self.tasking.unit.must_avoid(other.tasking.unit)

    def waypoints_of(self, pattern: Pattern) -> list[Waypoint]:
        start, end = pattern.period
        return [each for each in self.waypoints if start <= each.time <= end]

    def area_of(self, pattern: Pattern) -> tuple[list[Position], complex]:
        """The corners of a rectangle that lies half a spacing outside the pattern, clockwise from
        nearest its start; and its length + i its width. A path has a sweep width for its
        spacing."""
        plane = Plane(pattern.start)
        points = plane.project(*np.array(pattern.corners).T)
        spacing = self.tasking.unit.sensor.widest if pattern.spacing is None else pattern.spacing
        box = shapely.oriented_envelope(shapely.multipoints(np.c_[points.real, points.imag]))
        box = box.buffer(max(spacing / 2, 0.5), cap_style="square", join_style="mitre")
        box = shapely.orient_polygons(shapely.oriented_envelope(box), exterior_cw=True)
        ring = shapely.get_coordinates(box)[:-1] @ [1, 1j]
        lat, lon = plane.unproject(np.roll(ring, -int(np.abs(ring).argmin())))
        width, length = np.sort(np.abs(np.diff(ring[:3])))
        return list(map(Position, lat, lon)), complex(length, width)

    @cached_property
    def is_metric(self) -> bool:
        """Crews afloat and aloft use miles and knots. Teams, divers and drone pilots use metres."""
        unit = self.tasking.unit
        return unit.element in ("land", "underwater") or unit.kind == "drone"

    @cached_property
    def is_close_work(self) -> bool:
        """Whether a hundredth of a minute is too coarse."""
        spacings = [each.shape.spacing if each.shape else 0 for each in self.patterns]
        return self.on_land or self.is_metric or min(spacings, default=0) < 0.09 * NM

    @property
    def decimals(self) -> int:
        return 3 if self.is_close_work else 2

    def position(self, place: Position) -> str:
        return format_position(*place, decimals=self.decimals)

    def length(self, metres: float, is_fine: bool = False) -> str:
        if self.is_metric:
            return f"{metres:,.{int(is_fine)}f} m"
        return f"{metres / NM:,.{3 if is_fine or metres < 0.1 * NM else 2}f} NM"

    @property
    def speed(self) -> str:
        unit = self.tasking.unit
        if not self.is_metric:
            return f"{unit.speed / KNOT:.3g} kt"
        return f"{3.6 * unit.speed:.3g} km/h" if unit.element == "land" else f"{unit.speed:.3g} m/s"

    def clock(self, time: float, seconds: bool = False) -> str:
        """In UTC. Where the unit stays longer than a day, the day of the month comes first."""
        if self.tasking.unit.period.duration > DAY:
            return format_group(time).split()[0]
        return f"{as_datetime(round(time)):%H:%M:%S}" if seconds else format_clock(time)

    def transits(self) -> tuple[bool, bool]:
        """Whether it sets out from somewhere else than its search, and ends somewhere else."""
        if not self.patterns:
            return False, False
        ends = self.patterns[0].start, self.patterns[-1].corners[-1]
        bases = self.waypoints[0].place, self.waypoints[-1].place
        there, back = (
            bool(abs(offset_between(*a, *b)) > 1) for a, b in zip(ends, bases, strict=True)
        )
        return there, back


def orders_of(case: CaseFile, plan: ScoredPlan) -> list[Orders]:
    """For each unit that has something to do. None are given while any route is unsafe."""
    everyone, areas = list[Orders](), 1
    for tasking in plan.proposal.taskings:
        if tasking.breaches:
            mend = (
                "Move its search or go back to the planner's"
                if tasking.by_hand
                else "Move the other"
            )
            raise InputError(
                f"{tasking.unit.name}'s route breaks a safety rule, so no orders are written. "
                f"{' '.join(tasking.breaches)} {mend}, or change a height, a base or a time."
            )
        if tasking.flights or tasking.assignments:
            pos, on_land = plan.added[tasking.unit.name], case.domain is Domain.LAND
            everyone.append(Orders(tasking, pos, on_land, len(everyone) + 1, areas))
            areas += len(tasking.patterns) + len(everyone[-1].segments)
    return everyone
