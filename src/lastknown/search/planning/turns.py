"""How a unit that turns at a limited rate gets round a list of corners, and how long it takes.

It flies by each waypoint, as an autopilot does: for a corner of θ and a radius r, it begins to turn
r tan(θ/2) before it. That distance is the lead. Where the legs are too short for it, a boat slows
and turns tighter. An aircraft cannot, so it flies on and takes the shortest way back to its next
leg (Dubins 1957), which is a loop of further waypoints.
"""

import numpy as np

from lastknown.arrays import Complexes, Floats, Ints
from lastknown.jit import helper, kernel
from lastknown.search.planning.limits import Limits
from lastknown.search.planning.rules.obstacles import Obstacles, climbing, room_at, trespass

LONGEST_LEAD = 1.92  # radii, for a corner of 125°; a sharper one would cut off too much
DEEPEST_CUT = 0.55  # radii; the most by which a turn of up to that much strays from its two legs
# A lead may be this much too long and make no loop. The planner uses all that it is allowed,
# so it has less: a pattern that is rounded for the case file must not gain a loop.
SLACK, PLANNING_SLACK = 1.02, 1.015
LOOP_ROOM, LOOP_WAYPOINTS = 6.0, 13  # the most that a loop needs: radii, and waypoints
LOOP_CORNER = np.radians(100)  # a loop's arcs are cut into corners no sharper than this
ARC_STEP = np.radians(20)  # between the fixes of a track in a turn


@kernel
def with_loops(
    corners: Complexes,
    searching: tuple[int, int],
    limits: Limits,
    obstacles: Obstacles,
    slack: float,
    points: Complexes,
    places: Ints,
) -> int:
    """Fill `points` with the corners and any loops, and `places` with where each corner went.
    Returns the number of points. The search runs between two of the corners. In a transit, and at
    its ends, a loop that would meet an obstacle is not made."""
    count, radius = len(corners), limits.radius
    size, k = 0, 0
    room = 0.0  # what the last turn left of the leg that leads to corner k
    while k < count:
        points[size], places[k] = corners[k], size
        size += 1
        leg = _leg(corners, k)
        lead = radius * _sharpness(corners, k)
        next_lead = radius * min(_sharpness(corners, k + 1), LONGEST_LEAD)
        is_long = slack * leg >= 2 * radius
        fits = lead <= slack * min(room, leg, LONGEST_LEAD * radius)
        fits = fits and (is_long or lead + next_lead <= slack * leg)
        is_full = size + LOOP_WAYPOINTS + count - k > len(points)
        # A short cross leg is not flown at all: the loop takes its place.
        joins = k + 1 if not is_long and leg < _leg(corners, k + 1) else k
        looped = size
        if limits.holds_speed and not (fits or is_full):
            looped = _loop(corners, k, joins, radius, points, size)
            points[looped] = corners[joins]
            is_transit = k <= searching[0] or joins >= searching[1]
            if is_transit and _is_blocked(obstacles, points[size - 1 : looped + 1]):
                looped = size
        if looped == size:
            room = max(leg - lead, 0.0)
            k += 1
            continue
        size, room = looped, _leg(corners, joins)
        if joins > k:
            places[joins] = size
            size += 1
        k = joins + 1
    return size


@helper
def length_of(vector: complex) -> float:
    length: float = np.sqrt(vector.real * vector.real + vector.imag * vector.imag)
    return length


@helper
def _leg(points: Complexes, k: int) -> float:
    return length_of(points[k + 1] - points[k]) if k + 1 < len(points) else 0.0


@helper
def _sharpness(points: Complexes, k: int) -> float:
    """tan(θ/2) of the corner at point k, which is zero at either end."""
    if not 0 < k < len(points) - 1:
        return 0.0
    turn = (points[k + 1] - points[k]) * (points[k] - points[k - 1]).conjugate()
    size = length_of(turn)
    sharpness: float = np.sqrt(max(size - turn.real, 0.0) / (abs(size + turn.real) + 1e-12))
    return sharpness


@helper
def _is_blocked(obstacles: Obstacles, points: Complexes) -> bool:
    blocked = 0.0
    for k in range(len(points) - 1):
        blocked += trespass(obstacles, points[k], points[k + 1])
    return blocked > 0


@helper
def _turn(side: float, before: complex, after: complex) -> float:
    """Radians from one heading to another, by the left (1) or by the right (−1)."""
    change = after * before.conjugate()
    angle: float = side * np.arctan2(change.imag, change.real)
    return angle + 2 * np.pi if angle < -1e-6 else max(angle, 0.0)


@helper
def _loop(corners: Complexes, k: int, joins: int, r: float, points: Complexes, size: int) -> int:
    """From corner k on its old heading, to corner `joins` on its new one: two arcs, with a straight
    or an arc the other way between them."""
    start, end = corners[k], corners[joins]
    old = (start - corners[k - 1]) * (1 / _leg(corners, k - 1))
    new = (corners[joins + 1] - end) * (1 / _leg(corners, joins))
    least = np.inf
    first = straight = middle = last = 0.0  # the best way's arcs, to the left, and its straight
    for word in range(6):
        side, has_three = 1.0 - 2 * (word % 2), word >= 4
        end_side = -side if word // 2 == 1 else side
        apart = end + 1j * end_side * r * new - start - 1j * side * r * old  # the circles' centres
        distance, offset = length_of(apart) + 1e-9, (end_side - side) * r
        if distance < abs(offset) or (has_three and distance > 4 * r):
            continue
        run, bend = 0.0, 0.0
        if has_three:  # the middle circle touches both
            cos = distance / (4 * r)
            outward = apart * complex(cos, side * np.sqrt(1 - cos * cos)) * (1 / distance)
            leaves, arrives = 1j * side * outward, 1j * side * (2 * r * outward - apart)
            bend = _turn(-side, leaves, arrives)
        else:
            run = np.sqrt(distance * distance - offset * offset)
            leaves = arrives = apart * complex(run, -offset)
        out, back = _turn(side, old, leaves), _turn(end_side, arrives, new)
        length = run + r * (out + bend + back)
        if length < least:
            least, straight = length, run
            first, middle, last = side * out, -side * bend, end_side * back
    place, heading = start, old
    for number, arc in enumerate((first, middle, last)):
        pieces = int(np.ceil(abs(arc) / LOOP_CORNER - 1e-4))
        for _ in range(pieces):
            lead = r * np.tan(abs(arc) / pieces / 2)
            points[size] = place + lead * heading
            heading *= complex(np.cos(arc / pieces), np.sin(arc / pieces))
            place = points[size] + lead * heading
            size += 1
        place += straight * heading * (number == 0)
    return size


@kernel
def time_turns(points: Complexes, limits: Limits, obstacles: Obstacles, times: Floats) -> Floats:
    """Fill `times` with the middle of each turn, and return the leads."""
    leads = np.zeros(len(points))
    times[0] = 0.0
    before = turn_before = 0.0  # the last corner's lead at full speed, and half its time
    sharpness = _sharpness(points, 1)
    for k in range(1, len(points)):
        next_sharpness = _sharpness(points, k + 1)
        own = limits.radius * min(sharpness, LONGEST_LEAD)
        after = limits.radius * min(next_sharpness, LONGEST_LEAD)
        leg = _leg(points, k - 1)
        if own:  # two turns share a leg that is too short for both
            leads[k] = own * min(1.0, leg / (before + own), _leg(points, k) / (own + after))
            if not limits.holds_speed:
                leads[k] = min(leads[k], max(room_at(obstacles, points[k]), 0.0))
        half_turn = np.arctan(sharpness) * limits.turn_time / np.pi
        straight = (leg - leads[k - 1] - leads[k]) / limits.speed
        straight += climbing(obstacles.relief, limits, points[k - 1], points[k])
        times[k] = times[k - 1] + turn_before + straight + half_turn
        before, turn_before, sharpness = own, half_turn, next_sharpness
    return leads


def rounded(
    points: Complexes, times: Floats, leads: Floats, turn_time: float
) -> tuple[Complexes, Floats]:
    """The track that is really flown, and its times. Its straight parts lie on the legs."""
    fixes, moments = [points[:1]], [times[:1]]
    for k in range(1, len(points)):
        if leads[k] < 1:
            fixes.append(points[k : k + 1])
            moments.append(times[k : k + 1])
            continue
        heading = np.exp(1j * np.angle(points[k] - points[k - 1]))
        angle = np.angle((points[k + 1] - points[k]) / heading)
        count = int(np.ceil(abs(angle) / ARC_STEP))
        half_side = leads[k] * np.tan(angle / count / 2) / np.tan(angle / 2)
        sides = half_side * heading * np.exp(1j * angle * np.arange(count) / count)
        fixes.append(points[k] - leads[k] * heading + 2 * sides.cumsum() - sides[0])
        shares = (np.arange(count) + 0.5) / count - 0.5
        moments.append(times[k] + shares * abs(angle) / np.pi * turn_time)
    return np.concatenate(fixes), np.concatenate(moments)
