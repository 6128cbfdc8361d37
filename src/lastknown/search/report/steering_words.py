"""The fewest words that steer a crew through a pattern.

Printed figures are rounded, and a course that is held is a rhumb line, so errors add up from leg to
leg. Each wording is therefore flown here as it is printed, and is used only as far as it stays on
the plan. A ladder that strays is given a fresh start point.
"""

from collections.abc import Iterator
from itertools import cycle, pairwise
from typing import NamedTuple

import numpy as np
import shapely

from lastknown.earth.geodesy import Plane, bearing_of, degree_lengths, heading, unwrap
from lastknown.earth.positions import Position, parse_position
from lastknown.earth.units import NM, parse_quantity
from lastknown.search.planning.patterns.blocks import LADDER, SECTOR
from lastknown.search.planning.sorties import Pattern
from lastknown.search.report.orders import Orders

FARTHEST, SHARE_OF_SPACING = 0.05 * NM, 0.25  # by which the words may stray
MOST_STAGES = 4  # with more, the waypoints are as quick to pass
STEPS = "Odd legs", "Then cross", "Even legs", "Then cross"


class Row(NamedTuple):
    label: str
    value: str | Position


class Step(NamedTuple):
    course: str
    length: str

    @property
    def offset(self) -> complex:
        metres = parse_quantity(self.length.replace(",", ""), "length")
        return complex(metres * heading(float(self.course.removesuffix("°T"))))

    def __str__(self) -> str:
        return f"{self.course} for {self.length}"


def steering_words(orders: Orders, pattern: Pattern) -> list[Row]:
    tolerance = _tolerance(orders, pattern)
    if pattern.shape and not pattern.skips:
        for is_fine in (False, True):
            if rows := _usual_words(orders, pattern, tolerance, is_fine):
                return rows
    if pattern.shape and pattern.shape.kind == LADDER:
        wordings = [list(_stages(orders, pattern, tolerance, is_fine)) for is_fine in (False, True)]
        if len(stages := min(wordings, key=len)) <= MOST_STAGES:
            return [row for stage in stages for row in stage]
    first = _step(orders, _rhumb(*pattern.corners[:2]), False)
    rows = [Row("Start point", pattern.start), Row("First heading", first.course)]
    return [*rows, Row("Then", "by the waypoints")]


def _tolerance(orders: Orders, pattern: Pattern) -> float:
    """Never as far as a keep-out area."""
    spacing, keep_out = pattern.spacing, orders.tasking.unit.keep_out
    most = FARTHEST if spacing is None else min(FARTHEST, SHARE_OF_SPACING * spacing)
    if keep_out:
        plane = Plane(pattern.start)
        points = plane.project(*np.array(pattern.corners).T)
        line = shapely.linestrings(points.real, points.imag)
        most = min(most, line.distance(plane.project_shape(keep_out.segmentize(0.02))) / 2)
    return float(most)


def _rhumb(start: Position, end: Position) -> complex:
    east, north = degree_lengths((start.lat + end.lat) / 2)
    return complex(east * unwrap(end.lon - start.lon, 0), north * (end.lat - start.lat))


def _after(place: Position, offset: complex) -> Position:
    east, north = degree_lengths(place.lat + offset.imag / 2 / degree_lengths(place.lat)[1])
    return Position(place.lat + offset.imag / north, place.lon + offset.real / east)


def _step(orders: Orders, offset: complex, is_fine: bool) -> Step:
    degrees = round(float(bearing_of(offset)), int(is_fine)) % 360
    course = f"{degrees:05.1f}°T" if is_fine else f"{degrees:03.0f}°T"
    return Step(course, orders.length(abs(offset), is_fine))


def _kept_to(
    orders: Orders, corners: list[Position], offsets: Iterator[complex], tolerance: float
) -> int:
    """How many of the corners are passed closely enough, from the printed start."""
    place = parse_position(orders.position(corners[0]))
    for count, (corner, offset) in enumerate(zip(corners, offsets, strict=False)):
        if abs(_rhumb(place, corner)) > tolerance:
            return count
        place = _after(place, offset)
    return len(corners)


def _usual_words(orders: Orders, pattern: Pattern, tolerance: float, is_fine: bool) -> list[Row]:
    """The manual's: a heading, a leg, a spacing and a turn. None if they would stray."""
    shape = pattern.shape
    assert shape
    first = _step(orders, _rhumb(*pattern.corners[:2]), is_fine)
    spacing = orders.length(shape.spacing, is_fine)
    printed = shape._replace(first_leg=first.offset, spacing=abs(Step("0", spacing).offset))
    offsets = iter([*np.diff(printed.corners(0.0)), 0j])
    if not first.offset or _kept_to(orders, pattern.corners, offsets, tolerance) < len(
        pattern.corners
    ):
        return []
    rows = [Row("Start point", pattern.start), Row("First heading", first.course)]
    rows.append(Row("Leg length" if shape.kind == LADDER else "First leg", first.length))
    if shape.legs > 1:
        rows += [
            Row("Legs", str(shape.legs)),
            Row("First turn", "right" if shape.turns_right else "left"),
        ]
        rows += [Row("Track spacing", spacing)] * (shape.kind != SECTOR)
    return rows


def _stages(
    orders: Orders, pattern: Pattern, tolerance: float, is_fine: bool
) -> Iterator[list[Row]]:
    """Each repeats two legs and two crossings. The last crossing takes up the rounding."""
    corners = pattern.corners
    while corners:
        legs = [_rhumb(*pair) for pair in pairwise(corners[:5])]
        steps = [_step(orders, leg, is_fine) for leg in legs[:3]]
        if legs[3:]:
            steps.append(_step(orders, sum(legs) - sum(step.offset for step in steps), is_fine))
        count = _kept_to(orders, corners, cycle([step.offset for step in steps]), tolerance) // 2
        if not count:  # these words cannot steer even one leg
            yield from [[]] * (MOST_STAGES + 1)
            return
        start = "Start point" if corners is pattern.corners else "Then go to"
        told = zip(STEPS, map(str, steps[: 2 * count - 1]), strict=False)
        yield [Row(start, corners[0]), Row("Legs", str(count)), *(Row(*each) for each in told)]
        corners = corners[2 * count :]
