"""The water that one flight has to search, and the spines along which ladders may lie in it."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import shapely

from lastknown.arrays import Complexes, Floats
from lastknown.belief.weights import resample
from lastknown.earth.coast import Shore
from lastknown.earth.geodesy import Plane, Window
from lastknown.earth.times import Period
from lastknown.earth.units import HOUR, MINUTE
from lastknown.earth.waters import land_in
from lastknown.search.motion.courses import Flows
from lastknown.search.motion.drift import Drift
from lastknown.search.planning.belief import UnitView
from lastknown.search.planning.inshore.fairway import Fairway, edge_of
from lastknown.search.planning.inshore.ladders import Spines, Waterway
from lastknown.search.planning.limits import Limits
from lastknown.search.planning.unit import Unit

NEAREST, FARTHEST = 3.0, 40.0  # metres that a boat keeps off the charted shore
DRIFT_LINES, STRAIGHT_LINES = 24, 48
DOCK = 0.02  # of the largest water; a base in a smaller one is taken to open into it


class Along(StrEnum):
    SHORE = "shoreline"
    DRIFT = "drift line"
    STRAIGHT = "lanes"


class Chart(NamedTuple):
    waterway: Waterway
    kinds: list[Along]  # of its spines


def chart_of(
    unit: Unit,
    view: UnitView,
    limits: Limits,
    effort: Floats,
    plane: Plane,
    land: Shore,
    drift: Drift | None,
) -> Chart | None:
    """`effort` is the ideal's, by particle. None if there is no water to search."""
    rng = np.random.default_rng(0)
    chosen = resample(effort / effort.sum(), 512, 0.5)
    knots = rng.integers(len(view.x), size=len(chosen))
    wanted = view.x[knots, chosen] + 1j * view.y[knots, chosen].astype(float)
    width = float(np.median(view.width[chosen]))
    bases = np.array([base for base in (limits.start_at, limits.end_at) if np.isfinite(base)])
    box = shapely.multipoints(_pairs(np.r_[wanted, bases])).envelope
    box = box.buffer(0.1 * box.length + 5 * width + 200, join_style="mitre")

    wet = box - _land(land, plane, box)
    # A fifth of a sweep width off loses little of what is stranded, but a creek must stay open.
    off = float(np.clip(min(width / 5, 0.2 * wet.area / (wet.length + 1)), NEAREST, FARTHEST))
    offshore = (
        wet.simplify(off / 4).buffer(-off, join_style="mitre", mitre_limit=1.5).simplify(off / 4)
    )
    closed = (
        plane.project_shape(unit.keep_out.segmentize(0.02)) if unit.keep_out else shapely.Polygon()
    )
    closed = closed.buffer(off, join_style="mitre")
    water = offshore - closed
    if not (passable := _reached(water if unit.is_afloat else box - closed, wanted, bases)):
        return None
    water = passable if unit.is_afloat else water & passable

    lines = [(Along.SHORE, line) for line in _shorelines(offshore, box, water, off)]
    moments = unit.period.start + view.time_slice * knots
    some = rng.permutation(len(wanted))
    if drift:
        courses = _drift_lines(
            drift, plane, wanted[some[:DRIFT_LINES]], moments[some[:DRIFT_LINES]]
        )
        lines += [(Along.DRIFT, part) for each in courses for part in _through(*each, water, width)]
    for point in wanted[some[-STRAIGHT_LINES:]]:
        way = _local_axis(wanted, point) * np.exp(1j * rng.normal(0, 0.3)) * box.length
        straight = point + way * np.array([-1, 1])
        lines += [(Along.STRAIGHT, part) for part in _through(point, straight, water, width)]
    if not lines:
        return None
    gates = _gate(passable, limits.start_at), _gate(passable, limits.end_at)
    spines = _spines([line for _, line in lines], max(2 * width, box.length / 300))
    waterway = Waterway(
        spines, edge_of(water, off / 8), Fairway.of(passable, off / 4), gates, width / 8
    )
    return Chart(waterway, [kind for kind, _ in lines])


def _pairs(points: Complexes) -> Floats:
    return np.column_stack([points.real, points.imag])


def _land(land: Shore, plane: Plane, box: shapely.Polygon) -> shapely.Geometry:
    window = Window(*plane.unproject_shape(box.segmentize(box.length / 40)).bounds).padded(100)
    return shapely.make_valid(plane.project_shape(land_in(land.shorelines(window), window)))


def _reached(area: shapely.Geometry, wanted: Complexes, bases: Complexes) -> shapely.Polygon | None:
    """The part that the unit's base opens into or, with no base, the one that is most wanted."""
    parts = [part for part in shapely.get_parts(area) if part.area > DOCK * area.area]
    if len(bases):
        return min(parts, key=shapely.Point(*_pairs(bases)[0]).distance, default=None)
    return max(
        parts, key=lambda part: shapely.contains_xy(part, *_pairs(wanted).T).sum(), default=None
    )


def _gate(passable: shapely.Polygon, base: complex) -> complex:
    if np.isnan(base) or passable.contains(point := shapely.Point(base.real, base.imag)):
        return base
    return complex(*shapely.shortest_line(passable, point).coords[0])


def _shorelines(
    offshore: shapely.Geometry, box: shapely.Polygon, water: shapely.Geometry, off: float
) -> Iterator[shapely.LineString]:
    """One that goes round an island goes round twice, so that a search may begin anywhere."""
    beside = offshore.boundary & water.buffer(off / 16) & box.buffer(-2 * off)
    for line in shapely.get_parts(shapely.line_merge(beside)):
        if line.length > 4 * off:
            yield shapely.LineString([*line.coords, *line.coords[1:] * line.is_closed])


def _drift_lines(
    drift: Drift, plane: Plane, points: Complexes, moments: Floats
) -> Iterator[tuple[complex, Complexes]]:
    """The course through each point at its moment, until the stream turns. Every other one is of
    the water alone, since the wind soon puts a course ashore in a river."""
    frame, (lat, lon) = drift.frame, plane.unproject(points)
    places = lon - frame.lon + 1j * (lat - frame.lat)
    period = Period(max(moments.min() - 2 * HOUR, frame.epoch), moments.max())
    flows, steps = Flows.around(drift.basin, places, period), np.arange(0, 2 * HOUR, MINUTE)
    for k, (point, place, moment) in enumerate(zip(points, places, moments, strict=True)):
        halves = []
        for way in (-1, 1):
            course = flows.carried(
                place, moment + way * steps, drift.mean_leeway if k % 2 else (0j, 0j)
            )
            half = plane.project(frame.lat + course.imag, frame.lon + course.real)
            legs = np.diff(half)
            goes_on = np.logical_and.accumulate((legs[1:] * legs[:-1].conj()).real > 0)
            halves.append(half[: 2 + goes_on.sum()])
        yield point, np.r_[halves[0][:0:-1], halves[1]]


def _local_axis(wanted: Complexes, point: complex) -> complex:
    """The long axis of the effort round a point."""
    near = wanted[np.argsort(np.abs(wanted - point))[: len(wanted) // 3]]
    return complex(np.exp(0.5j * np.angle(np.square(near - near.mean()).sum())))


def _through(
    point: complex, line: Complexes, water: shapely.Geometry, width: float
) -> list[shapely.LineString]:
    """The part of a line that is in the water and nearest the point, if that is worth having."""
    inside = shapely.get_parts(shapely.LineString(_pairs(line)).simplify(width / 20) & water)
    long = [part for part in inside if part.length > 2 * width]
    return sorted(long, key=shapely.Point(point.real, point.imag).distance)[:1]


def _spines(lines: list[shapely.LineString], step: float) -> Spines:
    points, along, left = [], [], []
    for line in lines:
        own = shapely.get_coordinates(shapely.remove_repeated_points(line).segmentize(step)) @ [
            1,
            1j,
        ]
        metres = np.r_[0, np.abs(np.diff(own)).cumsum()]
        # The way of a chord round each point, which a jagged shore does not disturb.
        ahead, astern = (np.interp(metres + side * step, metres, own) for side in (1, -1))
        points.append(own)
        along.append(metres)
        left.append(1j * np.exp(1j * np.angle(ahead - astern)))
    first = np.cumsum([0, *map(len, points)])
    return Spines(np.concatenate(points), np.concatenate(along), np.concatenate(left), first)
