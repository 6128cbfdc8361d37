"""Searches that a person has moved or drawn. Only the patterns are theirs: the transits, the turns,
the flights and the times are worked out afresh for the unit as it now is."""

from dataclasses import replace

import numpy as np

from lastknown.arrays import Complexes
from lastknown.earth.coast import Shore
from lastknown.earth.geodesy import Plane, displace, offset_between
from lastknown.earth.positions import Position
from lastknown.earth.shorelines import no_shorelines
from lastknown.earth.units import format_length
from lastknown.search.planning.flights import steered
from lastknown.search.planning.limits import Limits
from lastknown.search.planning.rules.grounds import check_keep_out, crosses_water, obstacles_round
from lastknown.search.planning.rules.obstacles import (
    NO_OBSTACLES,
    UNREACHED,
    Obstacles,
    distance_from,
)
from lastknown.search.planning.sorties import Part, Pattern, flights_of, flown, limits_of
from lastknown.search.planning.tasking import Tasking
from lastknown.search.planning.unit import Unit

DRIFT_ROUNDS = 12  # each halves the error or better, since a unit is twice as fast as its drift
WORTH_A_CAUTION = 0.01  # of the search, left unflown
ROOMS = 0.3, 1.5, 6.0  # times the size of it all, in which a way round is sought
TOO_FAR = "its own search is too far off for its time"


def moved(patterns: list[Pattern], start: Position, end: Position) -> list[Pattern]:
    """Shifted as from `start` to `end`."""

    def shifted(corners: list[Position]) -> list[Position]:
        lat, lon = np.array(corners).T
        shift = np.full(len(lat), offset_between(*start, *end))
        return list(map(Position, *(axis.tolist() for axis in displace(lat, lon, shift))))

    return [replace(each, corners=shifted(each.corners)) for each in patterns]


def tasking_for(unit: Unit, patterns: list[Pattern], land: Shore | None) -> Tasking:
    """A pattern that has a shape needs only its first corner."""
    check_keep_out(unit)
    plane, flights = Plane(patterns[0].start), flights_of(unit)
    has_shapes = any(each.shape for each in patterns)

    def limits(flight: Unit) -> Limits:
        own = limits_of(flight, plane)
        return own._replace(holds_speed=own.holds_speed and (has_shapes or not unit.can_slow))

    search, parts = _laid(patterns, plane, limits(flights[0]))
    whole, obstacles = _length(search), _obstacles(flights, plane, search, land)
    tasking = Tasking(unit, by_hand=True)
    for flight, own in zip(flights, obstacles, strict=True):
        done, rest = flown(flight, search, parts, plane, limits(flight), own)
        if done:
            tasking.flights.append(done[0])
            tasking.patterns.extend(done[1])
        search, parts = _left(rest, parts, len(search) - len(rest))
        if not parts:
            break
    if not tasking.flights:
        return replace(tasking, why_idle=TOO_FAR)
    if (left := _length(search)) > WORTH_A_CAUTION * whole:
        tasking.cautions.append(
            f"The last {format_length(left)} does not fit its time, and is left out."
        )
    if land and tasking.track and crosses_water(unit, tasking.track, land):
        tasking.cautions.append("It crosses charted water.")
    return tasking


def _obstacles(
    flights: list[Unit], plane: Plane, search: Complexes, land: Shore | None
) -> list[Obstacles]:
    """Over enough ground to hold a way from each base, if there is one."""
    unit, limits = flights[-1], limits_of(flights[-1], plane)
    coast = land if unit.is_afloat and land and land.shorelines is not no_shorelines else None
    bases = limits.start_at, limits.end_at
    points = np.r_[search, [base for base in bases if np.isfinite(base)]]
    size = float(np.abs(points - points.mean()).max()) + 300
    for room in ROOMS:
        found = obstacles_round(unit, len(flights), plane, points, room * size, coast)
        ways = [distance_from(found[-1], k, base, search).min() for k, base in enumerate(bases)]
        if not found[-1].cell or max(ways) < UNREACHED * found[-1].cell:
            break
    return found


def _length(points: Complexes) -> float:
    return float(np.abs(np.diff(points)).sum())


def _laid(patterns: list[Pattern], plane: Plane, limits: Limits) -> tuple[Complexes, list[Part]]:
    """Each pattern begins at its start, and from then on moves with its drift."""
    pieces, parts, size = [], [], 0
    for pattern in patterns:
        lat, lon = np.array(pattern.corners).T
        if pattern.shape:
            offsets = pattern.shape.corners(limits.radius * limits.holds_speed)
            lat, lon = Plane(pattern.start).unproject(offsets)
        pieces.append(plane.project(lat, lon))
        shape = pattern.shape and pattern.shape._replace(first_leg=complex(np.diff(pieces[-1])[0]))
        parts.append(Part(pattern.name, size, size + len(lat) - 1, shape))
        size += len(lat)
    counts = [len(piece) for piece in pieces]
    drifts = np.repeat([each.drift for each in patterns], counts)
    firsts = np.repeat([each.first for each in parts], counts)
    search = in_the_water = np.concatenate(pieces)
    if not drifts.any():
        return search, parts
    tried = []
    for _ in range(DRIFT_ROUNDS):
        way = steered(search, limits, NO_OBSTACLES)
        times = way.times[way.places]
        tried.append((times[-1], search))
        search = in_the_water + drifts * (times - times[firsts])
    # A turn that only just fits may have a loop in every other round; the quicker has none.
    _, search = min(tried[-2:], key=lambda each: each[0])
    return search, parts


def _left(rest: Complexes, parts: list[Part], gone: int) -> tuple[Complexes, list[Part]]:
    """For the next flight, which takes up a pattern that was broken off as a path."""
    if not (parts := [each for each in parts if each.last > gone and len(rest)]):
        return rest[:0], []
    if gone and parts[0].first <= gone:
        parts[0] = parts[0]._replace(first=gone, shape=None)
    start = parts[0].first
    renumbered = [each._replace(first=each.first - start, last=each.last - start) for each in parts]
    return rest[start - gone :], renumbered
