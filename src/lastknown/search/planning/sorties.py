"""From a unit to the numbers that kernels need, and from their waypoints to what a crew is told."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lastknown.arrays import Complexes, Floats
from lastknown.earth.geodesy import Plane, bearing_of, offset_between
from lastknown.earth.positions import Position
from lastknown.earth.times import Period
from lastknown.search.planning.flights import (
    Flight,
    cut_to_time,
    flight_of,
    steered,
    transit_corners,
)
from lastknown.search.planning.limits import Limits, Route
from lastknown.search.planning.patterns import blocks as p
from lastknown.search.planning.rules.obstacles import NO_OBSTACLES, Obstacles
from lastknown.search.planning.rules.scoring import MARGIN, footprints, leg_footprints
from lastknown.search.planning.unit import PATTERNS, Unit

FEWEST_WAYPOINTS = 4  # one leg, and a base at each end
NOWHERE = complex(np.nan)


class Part(NamedTuple):
    """A named stretch of a search, from one of its corners to another."""

    name: str
    first: int
    last: int
    shape: p.Shape | None = None  # if it is a pattern, and not only a path


class Sortie(NamedTuple):
    """A chain of blocks; a path has a route and no blocks, and an idle unit has neither."""

    blocks: Floats = np.empty((0, p.COLUMNS))
    route: Route | None = None
    parts: tuple[Part, ...] = ()  # a path that has any holds its own ways round obstacles
    ladders: tuple[list[float], ...] = ()  # from which the inshore planner made them

    @property
    def searching(self) -> slice:
        """The route's waypoints, without the transits."""
        assert self.route
        return slice(self.route.first[0], self.route.first[max(len(self.blocks), 1)])

    def footprints(self, margin: float) -> Floats:
        if not self.route:
            return np.empty((0, MARGIN + 1))
        if not len(self.blocks):
            return leg_footprints(self.route.points[self.searching], margin)
        shapes = np.full((2 * len(self.blocks) - 1, MARGIN + 1), margin)
        footprints(self.blocks, len(self.blocks), self.route, shapes)
        return shapes


@dataclass(frozen=True)
class Pattern:
    """One part of a sortie, as a crew would be briefed on it. Its corners are over the ground."""

    name: str
    corners: list[Position]
    period: Period
    shape: p.Shape | None = None  # in the water; a path has only its corners
    skips: bool = False  # its lanes are taken out of order, to make room for the turns

    @property
    def start(self) -> Position:
        return self.corners[0]

    @property
    def time(self) -> float:
        return self.period.start

    @property
    def legs(self) -> int:
        return self.shape.legs if self.shape else len(self.corners) - 1

    @property
    def spacing(self) -> float | None:
        """Between its legs. A path, a sector and a lone leg have none."""
        shape = self.shape
        return shape.spacing if shape and shape.legs > 1 and shape.kind != p.SECTOR else None

    @property
    def first_leg(self) -> complex:
        return complex(offset_between(*self.corners[0], *self.corners[1]))

    @property
    def course(self) -> float:
        return float(bearing_of(self.first_leg))

    @property
    def drift(self) -> complex:
        return self.shape.drift if self.shape else 0j


def all_flights(units: list[Unit]) -> list[Unit]:
    return [flight for unit in units for flight in flights_of(unit)]


def flights_of(unit: Unit) -> list[Unit]:
    """A unit with a battery comes back to its start after each flight."""
    if unit.battery is None:
        return [unit]
    starts = np.arange(*unit.period, unit.battery + unit.swap_time)
    periods = [Period(float(start), min(start + unit.battery, unit.period.end)) for start in starts]
    periods = periods[:1] + [each for each in periods[1:] if each.duration > unit.battery / 5]
    flights = [replace(unit, period=period, end_at=unit.start_at) for period in periods]
    return [*flights[:-1], replace(flights[-1], end_at=unit.end_at or unit.start_at)]


def limits_of(unit: Unit, plane: Plane) -> Limits:
    start, end = (
        complex(plane.project(*at) if at else np.nan) for at in (unit.start_at, unit.end_at)
    )
    return Limits(
        speed=float(unit.speed),
        time=float(max(unit.search_time - unit.take_off - unit.landing, 1)),
        middle=unit.search_time / 2,
        turn_time=float(unit.turn_time),
        radius=float(unit.radius),
        holds_speed=bool(unit.is_crewed_aircraft and unit.radius),
        climb=unit.climb,
        descent=unit.descent,
        least_spacing=float(unit.least_spacing),
        start_at=start,
        end_at=end,
        pattern=PATTERNS.index(unit.pattern) + 1 if unit.pattern in PATTERNS[:-1] else p.ANY,
        most_blocks=unit.most_blocks,
        most_waypoints=max(unit.most_waypoints - unit.spare_waypoints, FEWEST_WAYPOINTS),
    )


def whole_of(route: Route, name: str) -> Part:
    """Without the ways from base and back."""
    return Part(name, int(route.first[0]), int(route.first[1]) - 1)


def finished(
    unit: Unit, sortie: Sortie, plane: Plane, obstacles: Obstacles
) -> tuple[Flight, list[Pattern]] | None:
    """One of the planner's sorties, as it is flown and briefed."""
    limits, route = limits_of(unit, plane), sortie.route
    assert route
    if sortie.parts:
        unbound = limits.on_the_spot()._replace(start_at=NOWHERE, end_at=NOWHERE, time=np.inf)
        return flown(unit, route.points, list(sortie.parts), plane, unbound, NO_OBSTACLES)[0]
    if not len(sortie.blocks):
        search = route.points[sortie.searching]
        parts = [Part("free", 0, len(search) - 1)]
        return flown(unit, search, parts, plane, limits.on_the_spot(), obstacles)[0]
    search, parts = _corners_of(unit, sortie.blocks, limits, obstacles)
    return flown(unit, search, parts, plane, limits, obstacles)[0]


def _corners_of(
    unit: Unit, blocks: Floats, limits: Limits, obstacles: Obstacles
) -> tuple[Complexes, list[Part]]:
    route, parts = Route.empty(), []
    p.lay_out(blocks, len(blocks), limits, obstacles, route)
    first = route.first[: len(blocks) + 1].tolist()
    fixed = unit.pattern.replace("-", " ") if unit.pattern and unit.pattern != "free" else None
    for block, start, stop in zip(blocks, first, first[1:], strict=False):
        shape = p.shape_of(block, route.points[start:stop], route.times[start:stop])
        name = fixed or p.pattern_name(block)
        parts.append(Part(name, start - first[0], stop - 1 - first[0], shape))
    search = route.points[first[0] : first[-1]]
    # A block that has shrunk to nothing is only a turning point: the search is the way there.
    real = [each for each in parts if each.shape and abs(each.shape.first_leg) >= 1]
    if real and all(each in real or each.last - each.first == 1 for each in parts):
        return search, real
    search = np.r_[transit_corners(obstacles, 0, limits.start_at, search[0])[::-1], search]
    return search, [Part("free", 0, len(search) - 1)]


def flown(
    unit: Unit,
    search: Complexes,
    parts: list[Part],
    plane: Plane,
    limits: Limits,
    obstacles: Obstacles,
) -> tuple[tuple[Flight, list[Pattern]] | None, Complexes]:
    """As much of a search as one flight can do, if any; and the corners that are left."""
    search, rest = cut_to_time(search, limits, obstacles)
    if not (parts := [each for each in parts if each.first < len(search) - 1]):
        return None, rest
    way = steered(search, limits, obstacles)
    if len(way.points) < 2:
        return None, rest
    flight = flight_of(unit, way, plane, (parts[0].first, min(parts[-1].last, len(search) - 1)))
    patterns = []
    for name, first, last, shape in parts:
        places = way.places[first : last + 1]
        route, skips = flight.route, False
        corners = list(map(Position, route.lat[places].tolist(), route.lon[places].tolist()))
        if shape:
            skips = shape.skips(limits.radius * limits.holds_speed)
            shape = shape.seen_from(plane, search[first])
            # What is left of a pattern that skips lanes has no name of its own.
            shape = shape if last < len(search) or not skips else None
            shape = shape and shape.with_corners(len(places))
        period = Period(*route.time[places[[0, -1]]].tolist())
        patterns.append(Pattern(name, corners, period, shape, skips))
    return (flight, patterns), rest
