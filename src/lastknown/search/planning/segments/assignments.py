"""Teams sent to segments that the planner has drawn.

A team that spends t in a segment covers it by C = sweep width × speed × t ÷ area. It searches only
the part outside its keep-out areas, and pays for the way there, between segments and back.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import shapely

from lastknown.arrays import Bools, Floats, Ints
from lastknown.belief.weights import resample
from lastknown.earth.geodesy import WGS84, Plane, unwrap
from lastknown.earth.positions import Position
from lastknown.earth.times import Period
from lastknown.earth.units import HOUR
from lastknown.search.evidence.searched_area import SearchedArea
from lastknown.search.planning.segments.allotment import Allotment, best_times, improved
from lastknown.search.planning.segments.presence import Presence
from lastknown.search.planning.segments.timetable import Itinerary, Timetable, Whereabouts
from lastknown.search.planning.segments.ways import NO_WAY, open_part, seconds_between
from lastknown.search.planning.sorties import flights_of
from lastknown.search.planning.unit import Unit
from lastknown.search.problem import Problem
from lastknown.search.survival import RECOVERY, Survival

TIMED_PARTICLES = 4096
RESTLESS = 0.1  # if more of what is in the segments comes or goes, the visits are timed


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


@dataclass(frozen=True)
class Assignment:
    name: str
    hours: float  # of searching, after the walk in
    pod: float  # allowing for reliability and doubts, given that the unit's earlier visits failed
    undoubted_pod: float  # the same, were the sensor's doubts to leave its sweep width as it is
    shape: shapely.Geometry  # the part that is open to the unit
    period: Period
    closed: float = 0.0  # the share of the segment's area that is left out, for a keep-out area
    flight: int = 0  # counted from 1, for a unit with a battery

    def search(self, unit: Unit) -> SearchedArea:
        doubts = unit.sensor.doubts
        return SearchedArea(unit.name, self.shape, self.undoubted_pod, self.period, doubts)


class Duty(NamedTuple):
    visits: list[Assignment]
    extra_hour: float
    why_idle: str


class _Outing(NamedTuple):
    """Arrays are by segment, unless it says otherwise."""

    owner: int
    number: int
    unit: Unit
    parts: list[Segment]  # what is open to it
    ways: Floats
    places: Ints  # (time, particle): the part that each is in, or -1
    chances: Floats  # over its time
    rates: Floats  # but for the sensor's doubts
    works: Floats  # the chance that those doubts leave it any sweep width
    factor: Floats  # their mean factor on it, if they do
    worth: Floats
    alive: Floats  # by particle


def assign(
    teams: list[Unit], segments: list[Segment], problem: Problem, survival: Survival | None
) -> list[Duty]:
    presence = Presence.during(problem, teams)
    outings = _outings(teams, segments, presence, survival)
    allotment, timetable = _allotment(outings), _timetable(outings, presence)
    times, rows = best_times(allotment), list(range(len(outings)))
    orders = [allotment.order(row, times) for row in rows]
    plan = [Itinerary(k.tolist(), own[k].tolist()) for k, own in zip(orders, times, strict=True)]
    plan, duties = timetable.improved(plan, rows) if timetable else plan, []
    for owner, team in enumerate(teams):
        own = [row for row in rows if outings[row].owner == owner]
        if visits := _visits([(outings[row], plan[row]) for row in own], segments):
            extra = _extra_hour(team, own, plan, allotment, timetable)
            duties.append(Duty(visits, extra, ""))
        else:
            duties.append(Duty([], 0.0, _why_idle(team, [outings[row] for row in own], presence)))
    return duties


def _outings(
    teams: list[Unit], segments: list[Segment], presence: Presence, survival: Survival | None
) -> list[_Outing]:
    plane = Plane(Position(float(np.median(presence.lat[0])), float(np.median(presence.lon[0]))))
    access, outings = np.array([segment.access for segment in segments]), []
    places: dict[tuple[shapely.Geometry, ...], Ints] = {}
    for owner, team in enumerate(teams):
        flights = flights_of(team)
        opened = [open_part(flights[0], segment.shape, plane) for segment in segments]
        shapes, crossings = zip(*opened, strict=True)
        parts = [each._replace(shape=shape) for each, shape in zip(segments, shapes, strict=True)]
        if shapes not in places:
            places[shapes] = presence.segments([part.holds for part in parts])
        ways = {}
        for number, unit in enumerate(flights, 1):
            if unit.end_at not in ways:
                between = seconds_between(unit, list(shapes), access, plane)
                ways[unit.end_at] = between + np.r_[crossings, 0] / unit.speed
            held = places[shapes][presence.rows(unit)]
            odds = _odds(unit, parts, held, presence, survival)
            outings.append(_Outing(owner, number, unit, parts, ways[unit.end_at], held, *odds))
    return sorted(outings, key=lambda outing: outing.unit.period.middle)


def _odds(
    unit: Unit, parts: list[Segment], places: Ints, presence: Presence, survival: Survival | None
) -> tuple[Floats, Floats, Floats, Floats, Floats, Floats]:
    """The fields of an outing from `chances` on."""

    def total(values: Floats) -> Floats:
        sums = [np.bincount(row + 1, presence.weights * values, len(parts) + 1) for row in places]
        mean: Floats = np.mean(sums, axis=0)[1:]
        return mean

    (widths, factor), ones = presence.widths(unit), np.ones(len(presence.weights))
    elapsed = unit.period.start - presence.epoch + unit.search_time * np.arange(1, 8, 2) / 8
    alive = survival.alive(presence.histories, elapsed).mean(axis=0) if survival else ones
    alive, chances, working = np.maximum(alive, RECOVERY), total(ones), total(ones * (factor > 0))
    swept = unit.speed * np.array([part.going / (part.area + 1e-9) for part in parts])
    width, works, worth = (
        each / (chances + 1e-300) for each in (total(widths), working, total(alive))
    )
    return chances, width * swept, works, total(factor) / (working + 1e-300), worth, alive


def _allotment(outings: list[_Outing]) -> Allotment:
    """What is closed to an outing, or is not there in its time, lowers its reliability."""
    chances = np.max([each.chances for each in outings], axis=0)
    return Allotment(
        chances,
        np.array([each.rates * each.factor for each in outings]),
        np.array([each.ways for each in outings]),
        np.array([float(each.unit.search_time) for each in outings]),
        np.array([each.unit.most_blocks for each in outings]),
        np.array([each.owner for each in outings]),
        np.array([each.unit.reliability * each.works * each.chances for each in outings])
        / (chances + 1e-300),
        np.array([each.worth for each in outings]),
    )


def _timetable(outings: list[_Outing], presence: Presence) -> Timetable | None:
    """None if the particles stay in their segments, so that the time of a visit hardly matters."""
    total = presence.weights.sum()
    chosen = resample(presence.weights / total, TIMED_PARTICLES, 0.5)
    places = np.vstack([each.places[:, chosen] for each in outings])
    if (places != places[0]).any(axis=0).sum() <= RESTLESS * (places >= 0).any(axis=0).sum():
        return None
    works = [
        each.unit.reliability * (presence.widths(each.unit)[1][chosen] > 0) for each in outings
    ]
    by_particle = _allotment(outings)._replace(
        chances=np.full(len(chosen), total / len(chosen)),
        reliability=np.array(works, float),
        worth=np.array([each.alive[chosen] for each in outings]),
    )
    times = [presence.times[presence.rows(each.unit)] - each.unit.period.start for each in outings]
    held = [each.places[:, chosen] for each in outings]
    return Timetable(by_particle, list(map(Whereabouts, times, held)))


def _visits(own: list[tuple[_Outing, Itinerary]], segments: list[Segment]) -> list[Assignment]:
    """Of one unit. Each pair of figures is with the sensor's doubts, and then without."""
    visits, so_far = [], np.ones((len(segments), 2))
    for outing, itinerary in own:
        unit, starts = outing.unit, outing.unit.period.start + itinerary.starts(outing.ways)
        for k, start, spent in zip(itinerary.order, starts, itinerary.seconds, strict=False):
            part, works = outing.parts[k], unit.reliability * np.array([outing.works[k], 1])
            misses = np.exp(-outing.rates[k] * spent * np.array([outing.factor[k], 1]))
            pods = works * so_far[k] * (1 - misses) / (1 - works + works * so_far[k] + 1e-300)
            so_far[k] *= misses
            period, closed = Period(start, start + spent), 1 - part.area / segments[k].area
            (pod, undoubted), flight = pods.tolist(), outing.number if unit.battery else 0
            visits.append(
                Assignment(
                    part.name, spent / HOUR, pod, undoubted, part.shape, period, closed, flight
                )
            )
    return visits


def _extra_hour(
    team: Unit,
    own: list[int],
    plan: list[Itinerary],
    allotment: Allotment,
    timetable: Timetable | None,
) -> float:
    def times(plan: list[Itinerary]) -> Floats:
        count = len(allotment.chances)
        return np.array([np.bincount(each.order, each.seconds, count) for each in plan], float)

    def pos(plan: list[Itinerary]) -> float:
        return timetable.pos(plan) if timetable else allotment.pos(times(plan))

    budgets = allotment.budgets + HOUR * (1 - team.reserve) * np.isin(range(len(plan)), own)
    if team.battery:  # more flights, each worth about as much as the least of these
        flown = [row for row in own if plan[row].order]
        most = max(pos([*plan[:row], Itinerary([], []), *plan[row + 1 :]]) for row in flown)
        extra = (pos(plan) - most) * HOUR / (team.battery + team.swap_time)
    elif timetable:
        later = replace(timetable, allotment=timetable.allotment._replace(budgets=budgets))
        extra = later.pos(later.improved(plan, own)) - pos(plan)
    else:
        longer = allotment._replace(budgets=budgets)
        extra = longer.pos(improved(longer, times(plan))) - pos(plan)
    most = (timetable.allotment if timetable else allotment).chances.sum()
    return float(np.clip(extra, 0, max(most - pos(plan), 0)))


def _why_idle(team: Unit, own: list[_Outing], presence: Presence) -> str:
    if presence.begins.min() > team.search_period.end:
        return "it is on scene before any scenario begins"
    useful = np.any([each.rates * each.works * team.reliability > 0 for each in own], axis=0)
    if not useful.any():
        return "no segment that is open to it holds anything that it could find in its time"
    trip = (own[0].ways[-1, :-1] + own[0].ways[:-1, -1])[useful].min()
    if trip >= NO_WAY / team.speed:
        return "keep-out areas cut it off from every segment"
    if trip > 0.9 * own[0].unit.search_time:
        return "the way to the nearest segment leaves it no time to search"
    return "no segment is worth the trip"
