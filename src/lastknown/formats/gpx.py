"""GPX tracks, routes and waypoints."""

from collections.abc import Sequence
from datetime import UTC
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

import numpy as np
import shapely

from lastknown.arrays import Floats
from lastknown.earth.positions import wrap
from lastknown.earth.times import Period, format_iso, parse_stamp
from lastknown.earth.track import Track
from lastknown.errors import InputError, within
from lastknown.formats.features import Feature, line_of
from lastknown.formats.markup import name_of, namespace_of, read_xml, write_xml

ROUTE_POINTS = 250  # as many as older handheld receivers hold in one route
SCENE = "on scene", "off scene"


def read_gpx(path: Path) -> list[Track]:
    """Its tracks or, if it has none, its routes."""
    root = read_xml(path)
    with within(path.name):
        return _tracks(root) or _routes(root)


def read_gpx_features(path: Path) -> list[Feature]:
    root = read_xml(path)
    with within(path.name):
        lines = [track for track in _tracks(root) + _routes(root) if track.joined.any()]
        return [(line_of(track), {"name": track.name}) for track in lines] + [
            (shapely.Point(_places([point])[::-1, 0]), {"name": name_of(point)})
            for point in root.iterfind("{*}wpt")
        ]


def _tracks(root: Element) -> list[Track]:
    tracks = []
    for element in root.iterfind("{*}trk"):
        segments = [segment.findall("{*}trkpt") for segment in element.iterfind("{*}trkseg")]
        if pieces := [_segment(points) for points in segments if points]:
            tracks.append(Track.chain(name_of(element), pieces))
    return tracks


def _segment(points: list[Element]) -> Track:
    lat, lon = _places(points)
    clock, fix = (namespace_of(points[0]) + tag for tag in ("time", "fix"))
    # GPX defines its times as UTC.
    time = np.array([parse_stamp(point.findtext(clock), UTC) for point in points])
    lost = np.array([point.findtext(fix) == "none" for point in points])
    return Track.of_fixes("", np.where(lost, np.nan, lat), lon, time)


def _routes(root: Element) -> list[Track]:
    # A route's times say when each waypoint was saved, not when it was passed.
    routes = []
    for route in root.iterfind("{*}rte"):
        lat, lon = _places(route.findall("{*}rtept"))
        routes.append(Track.of_fixes(name_of(route), lat, lon, np.full(len(lat), np.nan)))
    return routes


def _places(points: list[Element]) -> Floats:
    """A row of latitudes and one of longitudes."""
    try:
        return np.array(
            [[float(p.attrib[axis] or "nan") for p in points] for axis in ("lat", "lon")]
        )
    except (KeyError, ValueError):
        raise InputError("a point lacks a readable lat or lon") from None


def read_time_on_scene(path: Path, name: str | None) -> Period | None:
    """Of a plan's track with that name, or else of its first, if the file marks it."""
    root = read_xml(path)
    name = name or next(map(name_of, root.iterfind("{*}trk")), "")
    marks = {name_of(each): each.findtext("{*}time") for each in root.iterfind("{*}wpt")}
    if not all(stamps := [marks.get(f"{name} {end}") for end in SCENE]):
        return None
    with within(path.name):
        return Period(*(parse_stamp(stamp, UTC) for stamp in stamps))


class Route(NamedTuple):
    track: Track
    names: list[str]  # of its points. Garmin's format needs each to be unique in the file.

    @classmethod
    def numbered(cls, track: Track, prefix: str) -> "Route":
        return cls(track, [f"{prefix}-{k + 1}" for k in range(len(track.lat))])


def write_gpx(
    path: Path,
    tracks: list[Track],
    routes: Sequence[Route] = (),
    scenes: dict[str, Period] | None = None,
) -> None:
    """Timed tracks, and routes to steer by. `scenes` says when each track is on scene."""
    root = Element("gpx", version="1.1", creator="lastknown")
    root.set("xmlns", "http://www.topografix.com/GPX/1/1")
    for track in (each for each in tracks if each.name in (scenes or {})):
        for end, time in zip(SCENE, (scenes or {})[track.name], strict=True):
            mark = _point(root, "wpt", track, int(np.abs(track.time - time).argmin()))
            SubElement(mark, "time").text = format_iso(time)
            SubElement(mark, "name").text = f"{track.name} {end}"
    for route in routes:
        _add_routes(root, *route)
    for track in tracks:
        element = SubElement(root, "trk")
        SubElement(element, "name").text = track.name
        for piece in track.pieces():
            segment = SubElement(element, "trkseg")
            for index, time in enumerate(piece.time):
                point = _point(segment, "trkpt", piece, index)
                if np.isfinite(time):
                    SubElement(point, "time").text = format_iso(time)
    write_xml(path, root)


def _add_routes(root: Element, track: Track, names: list[str]) -> None:
    breaks = np.flatnonzero(~track.joined) + 1
    parts = [
        run[first : first + ROUTE_POINTS]
        for run in np.split(np.arange(len(track.lat)), breaks)
        for first in range(0, len(run) - 1, ROUTE_POINTS - 1)
    ]
    for number, part in enumerate(parts, 1):
        route = SubElement(root, "rte")
        SubElement(route, "name").text = track.name + (f" {number}" if parts[1:] else "")
        for index in part:
            SubElement(_point(route, "rtept", track, index), "name").text = names[index]


def _point(parent: Element, tag: str, track: Track, index: int) -> Element:
    return SubElement(
        parent, tag, lat=f"{track.lat[index]:.7f}", lon=f"{wrap(track.lon[index]):.7f}"
    )
