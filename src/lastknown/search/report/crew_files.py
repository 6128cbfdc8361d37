"""A plan in the shapes that crews' receivers, map programs and ground stations load."""

from pathlib import Path
from string import ascii_lowercase

import numpy as np
import shapely

from lastknown.earth.geodesy import bearing_of
from lastknown.earth.grids import format_usng
from lastknown.earth.positions import Position, wrap
from lastknown.earth.times import format_iso, format_time
from lastknown.earth.track import Track
from lastknown.formats.features import Feature, line_of, parts_of
from lastknown.formats.gpx import Route, write_gpx
from lastknown.plotting.style import SERIES
from lastknown.search.report.orders import Orders
from lastknown.search.report.plan_summary import describe_pattern, describe_visit


def write_routes(path: Path, everyone: list[Orders]) -> None:
    """GPX has no areas, so a segment is the track round its edge, and a keep-out area is a
    route."""
    edges = [
        Track.chain(f"{orders.name}: {name}", _edges(visits[0].shape))
        for orders in everyone
        for name, visits in orders.segments.items()
    ]
    flying = [orders for orders in everyone if orders.tasking.flights]
    routes = [_route(orders) for orders in flying]
    routes += [Route.numbered(edge, f"S{number}") for number, edge in enumerate(edges, 1)]
    for number, (name, area) in enumerate(_keep_outs(everyone), 1):
        routes.append(Route.numbered(Track.chain(name, _edges(area)), f"K{number}"))
    scenes = {orders.name: orders.tasking.on_scene for orders in flying}
    tracks = filter(None, (orders.tasking.track for orders in flying))
    write_gpx(path, [*tracks, *edges], routes, scenes)


def _route(orders: Orders) -> Route:
    """Waypoints have the numbers of the unit's sheet. Those of a loop add a letter."""
    flights, names, number, loop = orders.tasking.flights, [], 0, 0
    for is_briefed in np.concatenate([each.is_briefed for each in flights]).tolist():
        number, loop = (number + 1, 0) if is_briefed else (number, loop + 1)
        names.append(f"U{orders.number}-{number}{ascii_lowercase[loop - 1] * (loop > 0)}")
    return Route(Track.chain(orders.name, [each.route for each in flights]), names)


def _keep_outs(everyone: list[Orders]) -> list[tuple[str, shapely.Geometry]]:
    """Each area once. Its name says whom it binds, if that is not everyone."""
    bound: dict[shapely.Geometry, list[str]] = {}
    for orders in everyone:
        for part in parts_of(area) if (area := orders.tasking.unit.keep_out) else []:
            bound.setdefault(part.normalize(), []).append(orders.name)
    return [
        (f"KEEP OUT {number}" + f" ({', '.join(names)})" * (len(names) < len(everyone)), part)
        for number, (part, names) in enumerate(bound.items(), 1)
    ]


def _edges(shape: shapely.Geometry) -> list[Track]:
    lines = parts_of(shape.boundary)
    return [Track.through("", *shapely.get_coordinates(line).T[::-1]) for line in lines]


def features(everyone: list[Orders]) -> list[Feature]:
    found: list[Feature] = []
    for number, orders in enumerate(everyone):
        style = {"unit": orders.name, "stroke": SERIES[number % len(SERIES)]}
        if track := orders.tasking.track:
            start, end = map(format_iso, track.period)
            told = "\n".join(map(describe_pattern, orders.patterns))
            about = {"name": orders.name, "description": told, "start": start, "end": end}
            found.append((line_of(track), about | style))
        for count, pattern in enumerate(orders.patterns, 1):
            name = f"{orders.name} start" + f" {count}" * (len(orders.patterns) > 1)
            about = {"name": name, "description": format_time(pattern.time)}
            found.append((shapely.Point(pattern.start[::-1]), about | style))
        for name, visits in orders.segments.items():
            told = "\n".join(f"Search for {describe_visit(visit)}" for visit in visits)
            about = {"name": f"{orders.name}: {name}", "description": told}
            found.append((visits[0].shape, about | style))
    closed = {"description": "No route may enter this area.", "stroke": "#c00000"}
    return found + [(area, {"name": name} | closed) for name, area in _keep_outs(everyone)]


def table(everyone: list[Orders]) -> dict[str, list[object]]:
    """A row for each waypoint, and one for the middle of each segment."""
    rows: list[dict[str, object]] = []
    for orders in everyone:
        for point in orders.waypoints:
            row = {"unit": orders.name, "flight": point.flight, "waypoint": point.number}
            row |= {"time": format_iso(round(point.time))} | _place(orders, point.place)
            if point.leg is not None:
                row["course (deg true)"] = round(float(bearing_of(point.leg)), 1) % 360
                row["distance (m)"] = round(float(abs(point.leg)), 1)
            rows.append(row)
        for each in orders.tasking.assignments:
            middle = Position(*each.shape.point_on_surface().coords[0][::-1])
            worth = {"hours": each.hours, "pod": each.pod}
            rows.append(
                {"unit": orders.name, "segment": each.name}
                | ({"flight": each.flight} if each.flight else {})
                | {key: round(float(value), 4) for key, value in worth.items()}
                | _place(orders, middle)
            )
    titles = dict.fromkeys(title for row in rows for title in row) or ["unit"]
    return {title: [row.get(title, "") for row in rows] for title in titles}


def _place(orders: Orders, place: Position) -> dict[str, object]:
    # Plain ASCII, because spreadsheets guess at a CSV file's encoding.
    written = orders.position(place).replace("°", " ").replace("'", "")
    columns = {"lat": round(place.lat, 7), "lon": round(wrap(place.lon), 7), "position": written}
    return columns | ({"usng": format_usng(*place)} if orders.on_land else {})
