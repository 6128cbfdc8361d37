"""Where a unit may go, as exact shapes, and the ways round what it may not cross.

The patterns' raster is too coarse for a river. Points are east + i north in the planner's plane.
"""

import heapq
from typing import NamedTuple

import numpy as np
import shapely

from lastknown.arrays import Complexes, Floats, Ints
from lastknown.earth.coast import Coast, index_rings, landfall
from lastknown.earth.geodesy import Window
from lastknown.earth.shorelines import rings_of
from lastknown.jit import helper, kernel

MOST_LOOKS = 40  # at the nearest corners, for one that is in sight


class Fairway(NamedTuple):
    """Its corners are joined by the sides of a triangulation."""

    edge: Coast  # a little outside the corners, so that a leg may graze them
    corners: Complexes
    first_link: Ints  # where each corner's links begin
    links: Ints

    @classmethod
    def of(cls, area: shapely.Polygon, slack: float) -> "Fairway":
        triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(area))
        points = shapely.get_coordinates(triangles) @ [1, 1j]
        corners, numbers = np.unique(points, return_inverse=True)
        ones, others = numbers.reshape(-1, 4)[:, :3].ravel(), numbers.reshape(-1, 4)[:, 1:].ravel()
        starts, ends = np.unique(np.c_[[ones, others], [others, ones]], axis=1)
        first_link = np.searchsorted(starts, np.arange(len(corners) + 1))
        return cls(edge_of(area, slack), corners, first_link, np.ascontiguousarray(ends))


def edge_of(area: shapely.Geometry, slack: float) -> Coast:
    wider = area.buffer(slack, join_style="bevel")
    return index_rings([ring[::-1] for ring in rings_of(wider)], Window(*wider.bounds))


@helper
def is_clear(edge: Coast, start: complex, end: complex) -> bool:
    return landfall(edge, start, end)[0] > 1


@kernel
def sail_to(fairway: Fairway, target: complex, points: Complexes, size: int) -> int:
    """Add waypoints to the first `size`, as far as a target. Returns the new size, or 0 if there is
    no way or no room."""
    if size and not is_clear(fairway.edge, points[size - 1], target):
        first, last = _corner_in_sight(fairway, points[size - 1]), _corner_in_sight(fairway, target)
        if min(first, last) < 0:
            return 0
        onward, corner = _shortest_ways(fairway, last, first), first
        # Pull the way taut: turn only at the last corner from which the next is not in sight.
        while corner >= 0 and size < len(points):
            ahead = fairway.corners[onward[corner]] if corner != last else target
            if not is_clear(fairway.edge, points[size - 1], ahead):
                points[size], size = fairway.corners[corner], size + 1
            corner = onward[corner]
    if size == len(points):
        return 0
    points[size] = target
    return size + 1


@helper
def _corner_in_sight(fairway: Fairway, point: complex) -> int:
    apart = fairway.corners - point
    squares: Floats = apart.real**2 + apart.imag**2
    for _ in range(MOST_LOOKS):
        corner = int(squares.argmin())
        if is_clear(fairway.edge, point, fairway.corners[corner]):
            return corner
        squares[corner] = np.inf
    return -1


@helper
def _shortest_ways(fairway: Fairway, goal: int, wanted: int) -> Ints:
    """Each corner's next one toward the goal, by A*, for as long as it takes to reach `wanted`."""
    corners = fairway.corners
    onward, distance = np.full(len(corners), -1), np.full(len(corners), np.inf)
    distance[goal] = 0.0
    waiting = [(0.0, goal)]
    while waiting:
        _, corner = heapq.heappop(waiting)
        if corner == wanted:
            break
        for other in fairway.links[fairway.first_link[corner] : fairway.first_link[corner + 1]]:
            way = distance[corner] + abs(corners[other] - corners[corner])
            if way < distance[other]:
                distance[other], onward[other] = way, corner
                heapq.heappush(waiting, (way + abs(corners[wanted] - corners[other]), other))
    return onward
