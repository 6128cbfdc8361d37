"""Teams sent to segments that the planner has drawn.

A team that spends t in a segment covers it by C = sweep width × speed × t ÷ area. It searches only
the part outside its keep-out areas, and pays for the way there, between segments and back.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely

from lastknown.arrays import Bools, Floats
from lastknown.earth.coast import Shore
from lastknown.earth.geodesy import WGS84, Plane, unwrap
from lastknown.earth.positions import Position
from lastknown.earth.shorelines import shorelines_of
from lastknown.earth.times import Period
from lastknown.earth.units import HOUR
from lastknown.search.evidence.searched_area import SearchedArea
from lastknown.search.planning.allotment import Allotment, best_times, improved
from lastknown.search.planning.obstacles import distance_from, map_obstacles
from lastknown.search.planning.prospect import Survival
from lastknown.search.planning.sorties import flights_of, limits_of
from lastknown.search.planning.unit import Unit
from lastknown.search.posterior import Posterior

RECOVERY = 1e-3  # the worth of a find when all hope is gone, so that teams still search


class Segment(NamedTuple):
    name: str
    shape: shapely.Geometry
    access: float  # seconds to get there and back
    going: float = 1.0  # a factor on the ground swept in an hour, for thick or steep country

    @property
    def area(self) -> float:
        return abs(float(WGS84.geometry_area_perimeter(shapely.orient_polygons(self.shape))[0]))

    def holds(self, lat: Floats, lon: Floats) -> Bools:
        if self.shape.is_empty:
            return np.zeros(len(lat), bool)
        inside: Bools = shapely.contains_xy(self.shape, unwrap(lon, self.shape.centroid.x), lat)
        return inside

    def outside(self, keep_out: shapely.Geometry | None) -> "Segment":
        if keep_out is None or not self.shape.intersection(keep_out).area:
            return self
        return self._replace(shape=self.shape.difference(keep_out))


@dataclass(frozen=True)
class Assignment:
    name: str
    hours: float  # of searching, after the walk in
    pod: float  # allowing for the unit's reliability, given that its earlier visits failed
    shape: shapely.Geometry  # the part that is open to the unit
    period: Period
    closed: float = 0.0  # the share of the segment's area that is left out, for a keep-out area
    flight: int = 0  # counted from 1, for a unit with a battery

    def search(self, unit: Unit) -> SearchedArea:
        return SearchedArea(unit.name, self.shape, self.pod, self.period, unit.sensor.doubts)


class Duty(NamedTuple):
    visits: list[Assignment]
    extra_hour: float
    why_idle: str


class _Outing(NamedTuple):
    owner: int
    number: int
    unit: Unit


def assign(
    teams: list[Unit], segments: list[Segment], posterior: Posterior, survival: Survival | None
) -> list[Duty]:
    outings = [
        _Outing(owner, number, flight)
        for owner, team in enumerate(teams)
        for number, flight in enumerate(flights_of(team), 1)
    ]
    outings.sort(key=lambda outing: outing.unit.period.middle)
    parts = [[segment.outside(team.keep_out) for segment in segments] for team in teams]
    allotment = _allotment(outings, parts, posterior, survival)
    times, duties = best_times(allotment), []
    for owner, team in enumerate(teams):
        visits = _visits(outings, owner, segments, parts[owner], allotment, times)
        extra = _extra_hour(team, allotment.owners == owner, allotment, times)
        duties.append(Duty(visits, extra, "" if visits else _why_idle(owner, allotment)))
    return duties


def _allotment(
    outings: list[_Outing],
    parts: list[list[Segment]],
    posterior: Posterior,
    survival: Survival | None,
) -> Allotment:
    """`parts` are, for each unit, the parts of the segments that are open to it."""
    lat, lon, weights = posterior.lat[0], posterior.lon[0], posterior.weights * posterior.located
    histories, epoch = posterior.histories, posterior.problem.motion.frame.epoch
    distinct = {part.shape: part for own in parts for part in own}
    held = {shape: part.holds(lat, lon) for shape, part in distinct.items()}
    # Ground that is closed to every unit is left out; the rest lowers a unit's reliability.
    reached = (
        np.any([held[part.shape] for part in own], axis=0) for own in zip(*parts, strict=True)
    )
    chances = np.array([inside @ weights for inside in reached])
    plane = Plane(Position(float(np.median(lat)), float(np.median(lon))))
    rates, ways, reliability, worth, known = [], [], [], [], {}
    for owner, _, unit in outings:
        shares = np.array([held[part.shape] for part in parts[owner]]) * weights
        open_chances = shares.sum(axis=1)
        shares /= open_chances[:, None] + 1e-300
        widths = shares @ unit.sensor.widths(histories, posterior.times[0] - epoch, lat, lon)
        rates.append(
            widths * unit.speed * [part.going / (part.area + 1e-9) for part in parts[owner]]
        )
        if (key := (owner, unit.end_at)) not in known:
            known[key] = _ways(unit, parts[owner], plane)
        ways.append(known[key])
        reliability.append(unit.reliability * np.minimum(open_chances / (chances + 1e-300), 1))
        moments = unit.period.start + unit.search_time * np.arange(1, 8, 2)[:, None] / 8
        elapsed = moments - epoch - histories.begins
        alive = shares @ survival(elapsed).mean(axis=0) if survival else np.ones(len(chances))
        worth.append(np.maximum(alive, RECOVERY))
    budgets = [float(outing.unit.search_time) for outing in outings]
    visits, owners = [each.unit.most_blocks for each in outings], [each.owner for each in outings]
    return Allotment(
        chances, *map(np.array, (rates, ways, budgets, visits, owners, reliability, worth))
    )


def _ways(unit: Unit, parts: list[Segment], plane: Plane) -> Floats:
    """Seconds from edge to edge, and from and to the unit's bases, which come last. On foot,
    leaving one segment and reaching the next each take half of its `access` at least."""
    shapes = np.array([plane.project_shape(part.shape) for part in parts])
    metres = np.zeros((len(parts) + 1, len(parts) + 1))
    metres[:-1, :-1] = shapely.distance(shapes[:, None], shapes)
    metres[-1, :-1], metres[:-1, -1] = _from_bases(unit, shapes, plane)
    access = np.array([*(part.access for part in parts), 0]) * (unit.element != "air")
    ways: Floats = np.maximum(np.nan_to_num(metres) / unit.speed, np.add.outer(access, access) / 2)
    return ways


def _from_bases(unit: Unit, shapes: np.ndarray, plane: Plane) -> Floats:
    """Metres to each shape from the start, and from the end, round any keep-out area."""
    limits = limits_of(unit, plane)
    bases, metres = [limits.start_at, limits.end_at], np.zeros((2, len(shapes)))
    given = {which: base for which, base in enumerate(bases) if np.isfinite(base)}
    for which, base in given.items():
        metres[which] = shapely.distance(shapely.Point(base.real, base.imag), shapes)
    if given and unit.keep_out:
        points = np.r_[shapely.get_coordinates(shapes) @ [1, 1j], list(given.values())]
        room = (max(np.ptp(points.real), np.ptp(points.imag)) + 100) * (1 + 1j)
        span = np.r_[points + room, points - room]
        obstacles = map_obstacles([Shore(shorelines_of(unit.keep_out))], plane, span, bases)
        # Just outside each shape, since the raster's margin may hide a narrow one.
        margin = 3 * obstacles.cell
        for k, shape in enumerate(shapes if margin else []):
            edge = shapely.get_coordinates(shape.buffer(margin).segmentize(margin)) @ [1, 1j]
            for which, base in given.items() if len(edge) else []:
                round_about = distance_from(obstacles, which, base, edge).min()
                metres[which, k] = metres[which, k] and max(metres[which, k], round_about)
    return metres


def _visits(
    outings: list[_Outing],
    owner: int,
    segments: list[Segment],
    parts: list[Segment],
    allotment: Allotment,
    times: Floats,
) -> list[Assignment]:
    visits, misses, so_far = [], allotment.misses(times), np.ones(len(parts))
    for row in np.flatnonzero(allotment.owners == owner).tolist():
        _, number, unit = outings[row]
        now, here, works = unit.period.start, -1, unit.reliability
        pods = works * so_far * (1 - misses[row]) / (1 - works + works * so_far + 1e-300)
        for k in allotment.order(row, times):
            now, spent, part = now + allotment.ways[row, here, k], float(times[row, k]), parts[k]
            period, closed = Period(now, now + spent), 1 - part.area / segments[k].area
            flight = number if unit.battery else 0
            visits.append(
                Assignment(
                    part.name, spent / HOUR, float(pods[k]), part.shape, period, closed, flight
                )
            )
            now, here = now + spent, k
        so_far = so_far * misses[row]
    return visits


def _extra_hour(team: Unit, own: Bools, allotment: Allotment, times: Floats) -> float:
    pos = allotment.pos(times)
    if team.battery:  # more flights, each worth about as much as the least of these
        flown = np.flatnonzero(own & times.any(axis=1))
        without = (times * (np.arange(len(times)) != row)[:, None] for row in flown)
        least = pos - max(map(allotment.pos, without), default=pos)
        extra = least * HOUR / (team.battery + team.swap_time)
    else:
        longer = allotment._replace(budgets=allotment.budgets + HOUR * (1 - team.reserve) * own)
        extra = longer.pos(improved(longer, times.copy())) - pos
    return float(np.clip(extra, 0, max(allotment.chances.sum() - pos, 0)))


def _why_idle(owner: int, allotment: Allotment) -> str:
    row = int(np.argmax(allotment.owners == owner))
    ways, useful = allotment.ways[row], allotment.rates[row] * allotment.reliability[row] > 0
    if not useful.any():
        return "no segment that is open to it holds anything that it could find"
    if (ways[-1, :-1] + ways[:-1, -1])[useful].min() > 0.9 * allotment.budgets[row]:
        return "the way to the nearest segment leaves it no time to search"
    return "no segment is worth the trip"
