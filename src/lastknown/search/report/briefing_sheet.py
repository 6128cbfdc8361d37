"""The words and figures on one unit's page of the briefing."""

import re
from typing import Any

import shapely

from lastknown.earth.geodesy import Plane, bearing_of
from lastknown.earth.grids import format_usng
from lastknown.earth.positions import Position
from lastknown.earth.sun import describe_daylight, describe_moon, is_daylight
from lastknown.earth.times import format_group, format_local
from lastknown.earth.units import (
    HOUR,
    KNOT,
    format_bearing,
    format_chance,
    format_duration,
    parse_quantity,
)
from lastknown.errors import InputError
from lastknown.formats.features import parts_of
from lastknown.search.case.build import CaseFile
from lastknown.search.case.missions import elevation_of, missions
from lastknown.search.domain import Domain
from lastknown.search.planning.flight_profile import TOLERANCE, way_home
from lastknown.search.planning.rules.airspace import closest_approach
from lastknown.search.planning.segments.assignments import Assignment
from lastknown.search.planning.sorties import Pattern
from lastknown.search.report.belief_summary import people_words
from lastknown.search.report.orders import Orders, Waypoint
from lastknown.search.report.plan_summary import LEAST_DRIFT, TASKS, closed_part, height_words
from lastknown.search.report.radio import spoken, spoken_grid
from lastknown.search.report.steering_words import steering_words

MOST_CORNERS = 8  # of an area, beyond which nobody would copy them down
DRONE_WAYPOINTS = 99  # some controllers fail with more
# How each layer of the terrain is told from the others without colour.
LAYERS: dict[str, tuple[str, dict[str, Any]]] = {
    "trails": ("dashed", {"color": "0.3", "lw": 0.7, "ls": "--"}),
    "roads": ("broad grey", {"color": "0.6", "lw": 2.2}),
    "streams": ("dash-dot", {"color": "0.4", "lw": 0.6, "ls": "-."}),
    "water": ("thin grey", {"color": "0.4", "lw": 0.8}),
    "barriers": ("heavy dots", {"color": "0.2", "lw": 1.6, "ls": ":"}),
}

Rows = list[list[str]]


def sheet(case: CaseFile, orders: Orders, others: list[Orders]) -> dict[str, Any]:
    """`others` are the units that it must keep clear of."""
    tasks = [pattern_task(orders, *each) for each in enumerate(orders.patterns)]
    tasks += [_assignment(orders, *each) for each in enumerate(orders.segments.values())]
    return {
        "name": orders.name,
        "cautions": orders.tasking.cautions,
        "facts": _facts(case, orders, others),
        "key": _key(case, orders, others),
        "tasks": tasks,
        "waypoints": _waypoints(orders) if orders.waypoints else [],
        "route": f"In the GPX file they are U{orders.number}-1, U{orders.number}-2 and so on.",
        "debrief": _debrief(orders),
    }


def task_in_brief(orders: Orders) -> str:
    if orders.segments:
        return ", ".join(orders.segments)
    flights = orders.tasking.flown
    names = ", ".join(dict.fromkeys(title_of(pattern).lower() for pattern in orders.patterns))
    length = orders.length(sum(flight.length for flight in flights))
    return f"{names.capitalize()}: {length}" + f" in {len(flights)} flights" * (len(flights) > 1)


def times_of(orders: Orders) -> list[tuple[str, float]]:
    tasking, (there, back) = orders.tasking, orders.transits()
    whole = tasking.track.period if tasking.track else tasking.unit.period
    times = [("Sets out", whole.start)] * there
    times += [("On scene", tasking.on_scene.start), ("Off scene", tasking.on_scene.end)]
    times += [("Back", whole.end)] * back
    return times + [("Time is up", tasking.unit.period.end)] * bool(tasking.track)


def sought(case: CaseFile) -> list[str]:
    if case.still_lost:
        return people_words(case)
    return [each.name for each in case.prior.objects if each.name != "stationary"]


def _facts(case: CaseFile, orders: Orders, others: list[Orders]) -> Rows:
    def when(time: float) -> str:
        return f"{format_group(time)} {format_local(time, case.entry.timezone)}".strip()

    unit, incident = orders.tasking.unit, case.entry.incident
    place = orders.patterns[0].start if orders.patterns else case.setting.centre
    light = describe_daylight(place, unit.period.middle)
    if not is_daylight(place, unit.period):
        light += f"; {describe_moon(place, unit.period.middle)}"
    rows = [
        ["Look for", ", ".join(sought(case))],
        *([label, when(time)] for label, time in times_of(orders)),
        ["Light", light],
        ["Speed", orders.speed + " over the ground" * (case.domain is Domain.SEA)],
        ["Turns", _turns(orders)],
        ["Height", _height(case, orders)],
        [
            "Sensor",
            _in_own_units(
                orders, re.sub(r"; (sunrise|the sun|the moon)[^;]*", "", unit.sensor.description)
            ),
        ],
        *(["Passes", approach_words(orders, other)] for other in others),
        *(["Keep out", words] for words in keep_out_words(orders)),
        [
            "Radio",
            ", ".join(filter(None, (incident.on_scene_frequency, incident.control_frequency))),
        ],
        ["Adds", f"{format_chance(orders.pos)} to the chance of a find"],
        ["Mission", _mission_warning(case, orders)],
    ]
    return [row for row in rows if row[1]]


def _in_own_units(orders: Orders, words: str) -> str:
    def length(found: re.Match[str]) -> str:
        return orders.length(parse_quantity(found[0].replace(",", ""), "length"))

    return re.sub(r"\d[\d,.]* " + ("NM" if orders.is_metric else "m") + r"\b(?!/)", length, words)


def approach_words(orders: Orders, other: Orders) -> str:
    """The closest that two units come, transits included."""
    height = height_words(other.tasking.unit, " at ")
    if not (nearest := closest_approach(orders.tasking.flown, other.tasking.flown)):
        return f"{other.name}{height}: never under way together"
    return f"{other.name}{height}: {orders.length(nearest.metres)} at {orders.clock(nearest.time)}"


def keep_out_words(orders: Orders) -> list[str]:
    """Each area by its corners or, if it has many, by a box round it."""
    words, keep_out = [], orders.tasking.unit.keep_out
    for part in parts_of(keep_out) if keep_out else []:
        corners = corners_of(part)
        listed = "; ".join(map(orders.position, corners or corners_of(part.envelope)))
        words.append(listed if corners else f"the hatched area within {listed}")
    return words


def _turns(orders: Orders) -> str:
    unit, flights = orders.tasking.unit, orders.tasking.flights
    if not (flights and unit.turn_time):
        return ""
    if not any(len(each.track.lat) > len(each.route.lat) for each in flights):
        return f"slow for each: {unit.turn_time:.0f} s are allowed for 180°"
    words = f"{180 / unit.turn_time:.2g}° a second, begun before each waypoint"
    if all(each.is_briefed.all() for each in flights):
        return words
    return f"{words}; where that is too tight, fly on and loop back outside, as on the chart"


def _key(case: CaseFile, orders: Orders, others: list[Orders]) -> str:
    dots = "Dots number the segments" if orders.segments else "Begin each area at its numbered dot"
    key = f"North is up. {dots}." + " Dotted tracks are other units'." * bool(others)
    if terrain := case.entry.terrain:
        key += "".join(f" {layer.capitalize()}: {LAYERS[layer][0]}." for layer in terrain.shapes)
    return key


def _height(case: CaseFile, orders: Orders) -> str:
    unit, flights = orders.tasking.unit, orders.tasking.flights
    if not (height := height_words(unit)):
        return ""
    if unit.kind != "drone":
        return f"{height} above the surface" + ", as assigned" * (unit.name in case.heights)
    if (elevation := elevation_of(case)) or not flights:
        follows = f". A mission file follows {elevation and elevation.name}: launch at waypoint 1"
        return f"{height} above the ground" + follows * bool(flights)
    return f"{height} above the launch point, not the ground: check the terrain"


def _mission_warning(case: CaseFile, orders: Orders) -> str:
    if orders.tasking.unit.kind != "drone" or not orders.tasking.flights:
        return ""
    unit = orders.tasking.unit
    try:
        found = missions(case, orders.tasking)
    except InputError as error:
        return f"no file, because {error}"
    most, highest = max(each.items for each in found), max(each.highest for each in found)
    words = []
    if way := max(map(way_home, orders.tasking.flown)) * (unit.end_at is None):
        words.append(f"launch at waypoint 1; the {orders.length(way)} back is not in the times")
    if most > DRONE_WAYPOINTS:
        words.append(f"{most} items in a flight; some controllers take fewer")
    if unit.altitude and highest > (1 + TOLERANCE) * unit.altitude + 0.5:
        words.append(f"up to {highest:.0f} m above the ground, to keep to its most_waypoints")
    return "; ".join(words)


def title_of(pattern: Pattern) -> str:
    if pattern.legs == 1 and pattern.name not in TASKS:
        return "Single leg"
    return "Free path" if pattern.name == "free" else f"{pattern.name.capitalize()} search"


def pattern_task(orders: Orders, index: int, pattern: Pattern) -> dict[str, Any]:
    """Each row is a label, what is written, and what is said."""
    waypoints = orders.waypoints_of(pattern)
    rows = [
        _place(orders, label, value)
        if isinstance(value, Position)
        else [label, value, spoken(value)]
        for label, value in steering_words(orders, pattern)
    ]
    note = f"From {orders.clock(pattern.time)}: "
    note += f"waypoints {waypoints[0].number} to {waypoints[-1].number}"
    note += f", in flight {waypoints[0].flight}." if orders.tasking.flights[1:] else "."
    if task := TASKS.get(pattern.name):
        note += f" {task.capitalize()}. Where the real shore is not as charted, go by the real one."
        note += " Depths are not known to the plan." * orders.tasking.unit.is_afloat
    if pattern.skips:
        note += " Lanes are skipped to make room for the turns, and filled in on later rounds."
    if (knots := abs(pattern.drift) / KNOT) >= LEAST_DRIFT:
        toward = format_bearing(bearing_of(pattern.drift))
        note += " The figures are over the ground. They allow for a drift of "
        note += f"{knots:.1f} kt toward {toward}, so add none."
    return {"title": f"{orders.area_name(index)}: {title_of(pattern)}", "note": note, "rows": rows}


def _assignment(orders: Orders, index: int, visits: list[Assignment]) -> dict[str, Any]:
    first = visits[0]
    lon, lat = first.shape.point_on_surface().coords[0]
    plane = Plane(Position(lat, lon))
    note = f"{plane.project_shape(first.shape).area / 1e4:,.1f} ha"
    note += f": {closed_part(first)}." if first.closed else "."
    for visit in visits:
        note += (
            f" {f'In flight {visit.flight}, search' if visit.flight else 'Search'} for "
            f"{format_duration(visit.hours * HOUR)} from {orders.clock(visit.period.start)}, "
            f"for a chance of detection of {visit.pod:.0%}."
        )
    rows = [_place(orders, "Within it", plane.centre)]
    corners = zip("ABCDEFGH", corners_of(first.shape), strict=False)
    rows += [_place(orders, f"Corner {letter}", place) for letter, place in corners]
    note += "" if rows[1:] else " Its edge is on the chart, and in the GPX, KML and CalTopo files."
    return {"title": f"{orders.area_name(index)}: {first.name}", "note": note, "rows": rows}


def corners_of(area: shapely.Geometry) -> list[Position]:
    """Clockwise, if it is one polygon with few enough."""
    shape, *more = parts_of(area)
    if more or not isinstance(shape, shapely.Polygon) or shape.interiors:
        return []
    ring = shapely.orient_polygons(shape.simplify(1e-5), exterior_cw=True).exterior.coords[:-1]
    return [Position(lat, lon) for lon, lat in ring] if len(ring) <= MOST_CORNERS else []


def _place(orders: Orders, label: str, place: Position) -> list[str]:
    """Teams on the ground use the grid, and aircraft use degrees and minutes."""
    written = orders.position(place)
    if not orders.on_land:
        return [label, written, spoken(written)]
    grid = format_usng(*place)
    return [label, f"{grid}\n{written}", f"{spoken_grid(grid)}\n{spoken(written)}"]


def _waypoints(orders: Orders) -> Rows:
    def row(point: Waypoint) -> list[str]:
        onward = ["end", ""]
        if point.leg is not None:
            onward = [format_bearing(bearing_of(point.leg)), orders.length(abs(point.leg))]
        grid = [format_usng(*point.place)] if orders.on_land else []
        clock = orders.clock(point.time, seconds=True)
        return [str(point.number), clock, *grid, orders.position(point.place), *onward]

    header = ["No.", "Time (Z)", *["USNG"] * orders.on_land, "Position", "Then", "For"]
    return [header, *map(row, orders.waypoints)]


def _debrief(orders: Orders) -> list[str]:
    """What the next map needs to know."""
    if orders.tasking.assignments:
        conditions = ["Searchers and spacing", "Vegetation and light"]
    elif orders.on_land:
        conditions = ["Speed and height", "Vegetation and light"]
    else:
        conditions = ["Speed and height", "Visibility, wind, seas"]
    return [
        *("Began searching (Z)", "Stopped searching (Z)", "Share done; parts left"),
        *conditions,
        *("Sensor faults, fatigue", "Track file", "Debriefed by"),
    ]
