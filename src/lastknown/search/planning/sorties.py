"""From a unit to the numbers that kernels need, and from their waypoints to what a crew is told."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lastknown.arrays import Floats
from lastknown.earth.geodesy import Plane, bearing_of, offset_between
from lastknown.earth.positions import Position
from lastknown.earth.times import Period
from lastknown.earth.track import Track
from lastknown.search.planning.patterns import blocks as p
from lastknown.search.planning.patterns.blocks import Limits, Route
from lastknown.search.planning.rules.obstacles import NO_OBSTACLES, Obstacles, way_round
from lastknown.search.planning.rules.scoring import MARGIN, footprints, leg_footprints
from lastknown.search.planning.unit import PATTERNS, Unit

FEWEST_WAYPOINTS = 4  # one leg, and a base at each end


class Part(NamedTuple):
    """A named stretch of a path, from one of its waypoints to another."""

    name: str
    first: int
    last: int


class Sortie(NamedTuple):
    """A chain of blocks; a path has a route and no blocks, and an idle unit has neither."""

    blocks: Floats = np.empty((0, p.COLUMNS))
    route: Route | None = None
    parts: tuple[Part, ...] = ()  # a path that has any holds its own ways round obstacles
    ladders: tuple[list[float], ...] = ()  # from which the inshore planner made them

    def footprints(self, margin: float) -> Floats:
        if not self.route:
            return np.empty((0, MARGIN + 1))
        if not len(self.blocks):
            return leg_footprints(self.route.points[slice(*self.route.first[:2])], margin)
        shapes = np.full((2 * len(self.blocks) - 1, MARGIN + 1), margin)
        footprints(self.blocks, len(self.blocks), self.route, shapes)
        return shapes


@dataclass(frozen=True)
class Pattern:
    """One block of a sortie, as a crew would be briefed on it."""

    name: str
    start: Position
    time: float
    course: float  # of the first leg
    turns_right: bool  # at the first turn
    legs: int
    leg_length: float  # of the first leg
    spacing: float
    drift: complex  # the pattern's own velocity
    is_path: bool = False  # only its waypoints describe it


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
        time=float(unit.search_time),
        middle=unit.search_time / 2,
        turn_time=float(unit.turn_time),
        least_spacing=float(unit.least_spacing),
        start_at=start,
        end_at=end,
        pattern=PATTERNS.index(unit.pattern) + 1 if unit.pattern in PATTERNS[:-1] else p.ANY,
        most_blocks=unit.most_blocks,
        most_waypoints=max(unit.most_waypoints - unit.spare_waypoints, FEWEST_WAYPOINTS),
    )


def track_of(unit: Unit, sortie: Sortie, plane: Plane, obstacles: Obstacles) -> Track:
    """The sortie over the ground, with its transits led round the obstacles."""
    route, obstacles = sortie.route, NO_OBSTACLES if sortie.parts else obstacles
    assert route
    points, times = list(route.points), list(route.times)

    def insert(leg: int, turns: list[complex]) -> None:
        flown = np.cumsum(np.abs(np.diff([points[leg], *turns, points[leg + 1]])))
        shares = flown[:-1] / (flown[-1] + 1e-9)
        times[leg + 1 : leg + 1] = times[leg] + (times[leg + 1] - times[leg]) * shares
        points[leg + 1 : leg + 1] = turns

    if unit.end_at:
        insert(len(points) - 2, way_round(obstacles, 1, points[-1], points[-2]))
    if unit.start_at:
        insert(0, way_round(obstacles, 0, points[0], points[1])[::-1])
    distinct = np.diff(times, prepend=-1) > 2e-3
    lat, lon = plane.unproject(np.array(points)[distinct])
    return Track.through(unit.name, lat, lon, unit.period.start + np.array(times)[distinct])


def whole_of(route: Route, name: str) -> Part:
    """Without the ways from base and back."""
    return Part(name, int(route.first[0]), int(route.first[1]) - 1)


def as_path(flight: Track) -> Pattern:
    start, first = Position(float(flight.lat[0]), float(flight.lon[0])), flight.legs[0]
    course, legs = float(bearing_of(first)), len(flight.legs)
    return Pattern(
        "free", start, float(flight.time[0]), course, True, legs, abs(first), 0.0, 0j, True
    )


def describe(unit: Unit, sortie: Sortie, plane: Plane, track: Track) -> list[Pattern]:
    blocks, route, parts, _ = sortie
    assert route

    def pattern(first: int, name: str, legs: int, spacing: float, drift: complex = 0j) -> Pattern:
        lat, lon = plane.unproject(route.points[first : first + 3])
        steps = offset_between(lat[:-1], lon[:-1], lat[1:], lon[1:])
        start, time = Position(float(lat[0]), float(lon[0])), unit.period.start + route.times[first]
        course, right = (
            float(bearing_of(steps[0])),
            bool((steps[-1] * steps[0].conjugate()).imag < 0),
        )
        return Pattern(
            name, start, float(time), course, right, legs, float(abs(steps[0])), spacing, drift
        )

    if not len(blocks):
        return [
            replace(pattern(first, name, last - first, 0.0), is_path=True)
            for name, first, last in parts or [whole_of(route, "free")]
        ]
    fixed = unit.pattern.replace("-", " ") if unit.pattern and unit.pattern != "free" else None
    found = [
        pattern(
            route.first[b],
            fixed or p.pattern_name(row),
            int(row[p.LEGS]),
            row[p.SPACING],
            complex(*row[p.U :]),
        )
        for b, row in enumerate(blocks)
    ]
    # A block that has shrunk to nothing is only a turning point: the search is the way there.
    real = [each for each in found if each.leg_length >= 1]
    is_told = real and all(each.legs == 1 or each in real for each in found)
    return real if is_told or not len(track.legs) else [as_path(track)]
