"""From the corners of a search to a flight: with its transits, its turns and its climbs, and cut
short where the time runs out. The planner's searches and a person's both come this way."""

from typing import NamedTuple

import numpy as np

from lastknown.arrays import Bools, Complexes, Floats, Ints
from lastknown.earth.cleaning import SHORTEST_DROPOUT
from lastknown.earth.geodesy import Plane
from lastknown.earth.times import Period
from lastknown.earth.track import Track
from lastknown.search.planning.limits import Limits
from lastknown.search.planning.rules.obstacles import Obstacles, way_round
from lastknown.search.planning.turns import LOOP_WAYPOINTS, SLACK, rounded, time_turns, with_loops
from lastknown.search.planning.unit import Unit

SAME_PLACE = 0.01  # metres
HALVINGS = 18  # to find where the time runs out


class Flight(NamedTuple):
    track: Track  # as it is flown
    route: Track  # the waypoints to steer by
    is_briefed: Bools  # those of them that are not part of a loop
    on_scene: Period


class Steered(NamedTuple):
    """In the plane, and in seconds from setting out."""

    points: Complexes
    times: Floats
    leads: Floats
    is_briefed: Bools
    places: Ints  # of the search's corners among the points


def steered(search: Complexes, limits: Limits, obstacles: Obstacles) -> Steered:
    """From its base and back, by the shortest way round the obstacles."""
    there = transit_corners(obstacles, 0, limits.start_at, search[0])[::-1]
    back = transit_corners(obstacles, 1, limits.end_at, search[-1])
    corners = np.r_[there, search, back]
    is_new = np.abs(np.diff(corners, prepend=np.inf)) > SAME_PLACE
    own = (np.cumsum(is_new) - 1)[len(there) : len(there) + len(search)]

    points = np.empty(LOOP_WAYPOINTS * (len(corners) + 1), complex)
    places, searching = np.empty(is_new.sum(), np.int64), (int(own[0]), int(own[-1]))
    size = with_loops(corners[is_new], searching, limits, obstacles, SLACK, points, places)
    points = points[:size]
    is_briefed, places = np.isin(np.arange(len(points)), places), places[own]
    times = np.empty(len(points))
    return Steered(points, times, time_turns(points, limits, obstacles, times), is_briefed, places)


def transit_corners(obstacles: Obstacles, which: int, base: complex, point: complex) -> Complexes:
    """The corners from a point to a base, if the unit has that one."""
    return np.array(
        [*way_round(obstacles, which, base, point), base] if base == base else [], complex
    )


def cut_to_time(
    search: Complexes, limits: Limits, obstacles: Obstacles
) -> tuple[Complexes, Complexes]:
    """As much as leaves time to get home, and the rest."""

    def parted(legs: float) -> tuple[Complexes, Complexes]:
        place = np.interp(legs, np.arange(len(search)), search)
        return np.r_[search[: int(np.ceil(legs))], place], np.r_[place, search[int(legs) + 1 :]]

    def fits(part: Complexes) -> bool:
        return bool(steered(part, limits, obstacles).times[-1] <= limits.time + 0.01)

    if fits(search):
        return search, search[:0]
    low, high = 0.0, len(search) - 1.0
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if fits(parted(middle)[0]) else (low, middle)
    return parted(low) if low else (search[:0], search)


def flight_of(unit: Unit, way: Steered, plane: Plane, searching: tuple[int, int]) -> Flight:
    """It searches from one of the way's corners to another."""

    def over_the_ground(points: Complexes, times: Floats) -> Track:
        clock = unit.period.start + times
        clock[1:] += unit.take_off
        clock[-1] += unit.landing
        return Track.through(unit.name, *plane.unproject(points), clock)

    route = track = over_the_ground(way.points, way.times)
    if way.leads.any():
        # With no fixes between the turns, a reader would take the legs for gaps in a log.
        track = over_the_ground(*rounded(way.points, way.times, way.leads, unit.turn_time))
        track = track.densified(0.9 * SHORTEST_DROPOUT * unit.speed)
    begins, ends = route.time[way.places[list(searching)]].tolist()
    return Flight(track, route, way.is_briefed, Period(begins, ends))
