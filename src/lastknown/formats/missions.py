"""Drone missions: QGroundControl's .plan, and the plain text that Mission Planner writes."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely

from lastknown.arrays import Floats
from lastknown.earth.positions import wrap
from lastknown.earth.track import Track
from lastknown.errors import InputError
from lastknown.formats.files import read_json, read_text, write_text

# MAVLink's commands and frames.
WAYPOINT, RETURN_TO_LAUNCH, LAND, TAKEOFF, JUMP, CHANGE_SPEED = 16, 20, 21, 22, 177, 178
GOES_THERE = (WAYPOINT, LAND, TAKEOFF, 17, 18, 19, 31, 82, 84, 85)  # and loiters, splines, VTOL
ABOVE_SEA, NO_PLACE, ABOVE_LAUNCH, ABOVE_GROUND = 0, 2, 3, 10
IN_DEGREES = (ABOVE_SEA, ABOVE_LAUNCH, ABOVE_GROUND, 5, 6, 11)
OTHER_ITEMS = 3  # in a mission besides its waypoints: the take-off, the speed and the landing

Step = tuple[int, int, Any, Any]  # command, frame, latitude, longitude


class Mission(NamedTuple):
    """One flight, which takes off at its track's first point."""

    track: Track
    heights: Floats  # above the launch point
    speeds: Floats  # over the ground, on the way to each point
    lands_at_end: bool  # or else returns to where it was launched
    fences: list[shapely.Polygon]  # to keep out of
    highest: float  # above the ground where that is known, or else the launch point

    @property
    def items(self) -> int:
        return len(self.heights) + int(np.count_nonzero(np.diff(self.speeds))) + OTHER_ITEMS


def read_plan(path: Path) -> list[Track]:
    document = read_json(path)
    try:
        return _route(path, list(_steps(path, document["mission"]["items"])))
    except (LookupError, TypeError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{path.name} is not a QGroundControl plan") from None


def _steps(path: Path, items: list[dict[str, Any]]) -> Iterator[Step]:
    for item in items:
        if item["type"] == "SimpleItem":
            lat, lon = (item.get("coordinate") or item["params"][4:])[:2]
            yield item["command"], item["frame"], lat, lon
        elif survey := item.get("TransectStyleComplexItem"):
            yield from _steps(path, survey["Items"])
        elif "Landing" not in (kind := item["complexItemType"]):
            raise InputError(f"{path.name} does not list the waypoints of its {kind}")


def read_waypoints(path: Path) -> list[Track]:
    heading, *lines = read_text(path).strip().splitlines() or [""]
    rows = [line.split() for line in lines if line.strip() and not line.startswith("#")]
    try:
        if not heading.startswith("QGC WPL"):
            raise ValueError
        # Item 0 is the home position, which is not flown to.
        steps = [(int(r[3]), int(r[2]), float(r[8]), float(r[9])) for r in rows if r[0] != "0"]
    except (ValueError, IndexError):
        raise InputError(f"{path.name} is not a list of waypoints in the QGC WPL format") from None
    return _route(path, steps)


def _route(path: Path, steps: list[Step]) -> list[Track]:
    places = []
    for command, frame, lat, lon in steps:
        if command == JUMP:
            raise InputError(f"{path.name} jumps between its waypoints; use the flight's own log")
        if command == RETURN_TO_LAUNCH:
            break
        # No position means "where the drone already is".
        if command in GOES_THERE and frame in IN_DEGREES and (lat or lon):
            places.append((lat, lon))
    lat, lon = np.array(places, float).reshape(-1, 2).T
    return [Track.of_fixes("", lat, lon, np.full(len(lat), np.nan))]


def write_plan(path: Path, mission: Mission) -> None:
    """For a multirotor with any autopilot. The launch point's own height is left to the drone."""
    places = [_place(*each) for each in zip(mission.track.lat, mission.track.lon, strict=True)]
    heights = mission.heights.round(1).tolist()
    landing = (LAND, [0, 0, 0, None, *places[-1], round(heights[-1] - heights[0], 1)])
    steps, speed = [(TAKEOFF, [0, 0, 0, None, *places[0], heights[0]])], None
    for place, height, own in zip(places, heights, mission.speeds.tolist(), strict=True):
        steps += [(CHANGE_SPEED, [1, own, -1, 0, 0, 0, 0])] * (own != speed)  # 1 is over the ground
        steps.append((WAYPOINT, [0, 0, 0, None, *place, height]))
        speed = own
    steps.append(landing if mission.lands_at_end else (RETURN_TO_LAUNCH, [0] * 7))
    fences = [
        {"inclusion": False, "version": 1, "polygon": [_place(y, x) for x, y in ring.coords[:-1]]}
        for ring in (part.exterior for fence in mission.fences for part in _without_holes(fence))
    ]
    document = {
        "fileType": "Plan",
        "version": 1,
        "groundStation": "lastknown",
        "heightReference": "metres above the launch point, not above the ground or the sea",
        "mission": {
            "version": 2,
            "firmwareType": 0,
            "vehicleType": 2,
            "cruiseSpeed": float(mission.speeds.max()),
            "hoverSpeed": float(mission.speeds.max()),
            "globalPlanAltitudeMode": 1,
            "plannedHomePosition": [*places[0], 0],
            "items": [_item(number, *step) for number, step in enumerate(steps, 1)],
        },
        "geoFence": {"version": 2, "circles": [], "polygons": fences},
        "rallyPoints": {"version": 2, "points": []},
    }
    write_text(path, json.dumps(document, indent=2) + "\n")


def _without_holes(area: shapely.Polygon) -> list[shapely.Polygon]:
    """A fence is one ring, so an area is cut from north to south through each of its holes."""
    if not area.interiors:
        return [area]
    west, south, east, north = area.bounds
    middle = sum(area.interiors[0].bounds[::2]) / 2
    halves = (
        area & shapely.box(left, south, right, north)
        for left, right in ((west, middle), (middle, east))
    )
    parts = (part for half in halves for part in shapely.get_parts(half) if part.area)
    return [piece for part in parts for piece in _without_holes(part)]


def _place(lat: float, lon: float) -> list[float]:
    return [round(float(lat), 7), round(float(wrap(lon)), 7)]


def _item(number: int, command: int, params: Any) -> dict[str, Any]:
    item = {"type": "SimpleItem", "doJumpId": number, "command": command, "params": params}
    if command not in GOES_THERE:
        return item | {"autoContinue": True, "frame": NO_PLACE}
    height = {"Altitude": params[6], "AltitudeMode": 1, "AMSLAltAboveTerrain": None}
    return item | {"autoContinue": True, "frame": ABOVE_LAUNCH} | height
