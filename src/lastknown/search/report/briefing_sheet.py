"""The words and figures on one unit's sheet of the briefing."""

from typing import Any

import shapely

from lastknown.earth.geodesy import Plane, bearing_of
from lastknown.earth.grids import format_usng
from lastknown.earth.positions import Position
from lastknown.earth.sun import describe_daylight
from lastknown.earth.times import format_group, format_local
from lastknown.earth.units import FOOT, HOUR, KNOT, format_bearing, format_chance, format_duration
from lastknown.errors import InputError
from lastknown.formats.features import parts_of
from lastknown.formats.missions import OTHER_ITEMS
from lastknown.search.case.build import CaseFile
from lastknown.search.case.missions import elevation_of, missions
from lastknown.search.domain import Domain
from lastknown.search.planning.flight_profile import TOLERANCE, way_home
from lastknown.search.planning.segments.assignments import Assignment
from lastknown.search.planning.sorties import Pattern
from lastknown.search.report.orders import LADDERS, Orders, Waypoint
from lastknown.search.report.plan_summary import LEAST_DRIFT, OFF_CHART, TASKS, closed_part
from lastknown.search.report.radio import spoken, spoken_grid

MOST_CORNERS = 8  # of a segment, beyond which nobody would copy them down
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
    tasks = [_pattern(orders, *each) for each in enumerate(orders.patterns, 1)]
    tasks += [_assignment(orders, *each) for each in enumerate(orders.segments.values(), 1)]
    return {
        "name": orders.name,
        "cautions": [f"This track was changed by hand. {each}" for each in orders.cautions],
        "facts": _facts(case, orders, others),
        "key": _key(case, orders, others),
        "tasks": tasks,
        "waypoints": _waypoints(orders) if orders.waypoints else [],
        "debrief": _debrief(orders),
    }


def task_in_brief(orders: Orders) -> str:
    if orders.segments:
        return ", ".join(orders.segments)
    names = ", ".join(dict.fromkeys(_title(pattern).lower() for pattern in orders.patterns))
    length = orders.length(sum(flight.length for flight in orders.flights))
    flights = f" in {len(orders.flights)} flights" if orders.flights[1:] else ""
    return f"{names.capitalize()}: {length}{flights}"


def _facts(case: CaseFile, orders: Orders, others: list[Orders]) -> Rows:
    def when(time: float) -> str:
        return "\n".join(
            filter(None, (format_group(time), format_local(time, case.entry.timezone)))
        )

    unit = orders.tasking.unit
    place = orders.patterns[0].start if orders.patterns else case.setting.centre
    daylight = describe_daylight(place, unit.period.middle)
    in_units = {"air": f"{unit.speed:.3g} m/s", "land": f"{3.6 * unit.speed:.3g} km/h"}
    slow = unit.kind == "drone" or unit.element == "land"
    speed = in_units[unit.element] if slow else f"{unit.speed / KNOT:.3g} kt"
    rows = [
        [
            "Look for",
            ", ".join(each.name for each in case.prior.objects if each.name != "stationary"),
        ],
        ["On scene", when(unit.period.start)],
        ["Off scene", when(unit.period.end)],
        ["Daylight", "" if unit.sensor.by_daylight else daylight],
        ["Speed", speed + " over the ground" * (case.domain is Domain.SEA)],
        ["Height", _height(case, orders)],
        ["Sensor", unit.sensor.description],
        ["Clear of", ", ".join(other.name for other in others)],
        ["Keep out", "of the closed areas, hatched on the chart" if unit.keep_out else ""],
        ["Caution", OFF_CHART if orders.tasking.off_chart else ""],
        ["Adds", f"{format_chance(orders.pos)} to the chance of a find"],
        ["Mission", _mission_warning(case, orders)],
    ]
    return [row for row in rows if row[1]]


def _key(case: CaseFile, orders: Orders, others: list[Orders]) -> str:
    dots = "Dots number the segments" if orders.tasking.assignments else "Begin at the black dot"
    dots = "Begin each pattern at its numbered dot" if orders.patterns[1:] else dots
    key = f"North is up. {dots}." + " Dotted tracks are other units'." * bool(others)
    if terrain := case.entry.terrain:
        key += "".join(f" {layer.capitalize()}: {LAYERS[layer][0]}." for layer in terrain.shapes)
    return key


def _height(case: CaseFile, orders: Orders) -> str:
    unit = orders.tasking.unit
    if not unit.altitude:
        return ""
    if unit.kind != "drone":
        return f"{unit.altitude / FOOT:,.0f} ft above the surface"
    if (elevation := elevation_of(case)) or not orders.flights:
        follows = f". A mission file follows {elevation and elevation.name}: launch at waypoint 1"
        return f"{unit.altitude:.0f} m above the ground" + follows * bool(orders.flights)
    return f"{unit.altitude:.0f} m above the launch point, not the ground: check the terrain"


def _mission_warning(case: CaseFile, orders: Orders) -> str:
    if orders.tasking.unit.kind != "drone" or not orders.flights:
        return ""
    unit = orders.tasking.unit
    try:
        found = missions(case, orders.tasking)
    except InputError as error:
        return f"no file, because {error}"
    most, highest = max(len(each.track.lat) for each in found), max(each.highest for each in found)
    words = []
    if way := max(map(way_home, orders.flights)) * (unit.end_at is None):
        words.append(f"launch at waypoint 1; the {orders.length(way)} back is not in the times")
    if most + OTHER_ITEMS > DRONE_WAYPOINTS:
        words.append(f"{most + OTHER_ITEMS} items in a flight; some controllers take fewer")
    if unit.altitude and highest > (1 + TOLERANCE) * unit.altitude + 0.5:
        words.append(f"up to {highest:.0f} m above the ground, to keep to its most_waypoints")
    return "; ".join(words)


def _title(pattern: Pattern) -> str:
    if pattern.legs == 1 and pattern.name not in TASKS:
        return "Single leg"
    return "Free path" if pattern.name == "free" else f"{pattern.name.capitalize()} search"


def _pattern(orders: Orders, number: int, pattern: Pattern) -> dict[str, Any]:
    waypoints, free = orders.waypoints_of(pattern), pattern.is_path
    drifts = abs(pattern.drift) / KNOT >= LEAST_DRIFT
    rows = [
        _place(orders, "Start point", pattern.start),
        _said("Begin at", orders.clock(pattern.time)),
        *(_drifting_legs(orders, pattern) if drifts else _still_legs(orders, pattern)),
    ]
    if pattern.legs > 1 and not free:
        corners = zip("ABCD", orders.corners(pattern), strict=False)
        rows += [_place(orders, f"Corner {letter}", place) for letter, place in corners]
    note = f"Waypoints {waypoints[0].number} to {waypoints[-1].number}"
    note += f", in flight {waypoints[0].flight}." if orders.flights[1:] else "."
    if task := TASKS.get(pattern.name):
        note += f" {task.capitalize()}. Where the real shore is not as charted, go by the real one."
        note += " Depths are not known to the plan." * orders.tasking.unit.is_afloat
    if drifts:
        note += (
            " The pattern moves with the drift. Its courses, distances, corners and waypoints are "
            "over the ground and include that: make them good by GPS, and add no drift of your own."
        )
    counted = f"{number}. " * (len(orders.patterns) > 1)
    return {"title": counted + _title(pattern), "note": note, "rows": rows}


def _said(label: str, text: str) -> list[str]:
    return [label, text, spoken(text)]


def _still_legs(orders: Orders, pattern: Pattern) -> Rows:
    length = "Leg length" if pattern.name in LADDERS else "First leg"
    rows = [
        _said("First heading", format_bearing(pattern.course)),
        _said(length, orders.length(pattern.leg_length)),
    ]
    rows += [_said("Legs", str(pattern.legs))] * (pattern.legs > 1)
    if pattern.legs > 1 and not pattern.is_path:
        side = "right" if pattern.turns_right else "left"
        rows.append(["First turn", side, side])
        if pattern.name != "sector":
            rows.append(_said("Track spacing", orders.length(pattern.spacing)))
    return rows


def _drifting_legs(orders: Orders, pattern: Pattern) -> Rows:
    """Drift shears a pattern, so a first leg and a spacing would not rebuild it. A ladder's legs
    still repeat; any other pattern must be passed by its waypoints."""
    legs = [each.leg for each in orders.waypoints_of(pattern)[:-1] if each.leg is not None]
    repeats = pattern.name in LADDERS and pattern.legs > 1
    labels = ("Odd legs", "Then cross", "Even legs", "Then cross") if repeats else ("First leg",)
    rows = [_said("Legs", str(pattern.legs))] * (pattern.legs > 1)
    for label, leg in zip(labels, legs, strict=False):
        course = format_bearing(bearing_of(leg))
        rows.append(_said(label, f"{course} for {orders.length(abs(leg))} over the ground"))
    if pattern.legs > 1 and not repeats:
        rows.append(_said("Later legs", "by the waypoints"))
    if pattern.legs > 1 and pattern.name != "sector":
        spacing = orders.length(pattern.spacing)
        rows.append(_said("Track spacing", f"{spacing} in the water (not to steer by)"))
    drift = f"{abs(pattern.drift) / KNOT:.1f} kt toward {format_bearing(bearing_of(pattern.drift))}"
    return [*rows, _said("Drift", f"{drift} (already allowed for)")]


def _assignment(orders: Orders, number: int, visits: list[Assignment]) -> dict[str, Any]:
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
    corners = zip("ABCDEFGH", corners_of(first), strict=False)
    rows += [_place(orders, f"Corner {letter}", place) for letter, place in corners]
    note += "" if rows[1:] else " Its edge is on the chart, and in the GPX, KML and CalTopo files."
    return {"title": f"{number}. {first.name}", "note": note, "rows": rows}


def corners_of(assignment: Assignment) -> list[Position]:
    """Clockwise, if it is one polygon with few enough."""
    shape, *more = parts_of(assignment.shape)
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
        conditions = ["Searchers and spacing", "Vegetation and light", "Weather"]
    elif orders.on_land:
        conditions = ["Speed and height", "Vegetation and light", "Weather"]
    else:
        conditions = ["Speed and height", "Visibility", "Wind and seas"]
    return [
        *("Began searching (Z)", "Stopped searching (Z)", "Track file"),
        *conditions,
        *("Parts not searched", "Sensor faults, fatigue", "Debriefed by"),
    ]
