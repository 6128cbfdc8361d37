"""Crews that know only the exported files, and cannot turn or climb faster than they can."""

import json

import gpxpy
import numpy as np
from scenes import offsets


def route_in(path, name):
    routes = [each for each in gpxpy.parse(path.read_text()).routes if each.name.startswith(name)]
    points = [point for route in routes for point in route.points]
    places = offsets(*np.array([(each.latitude, each.longitude) for each in points]).T)
    return places[np.abs(np.diff(places, prepend=np.inf)) > 0.1]


def fly_route(waypoints, speed, degrees_a_second, step=0.5):
    """As an autopilot: it holds each leg, and turns onto the next one early. Places, by `step`."""
    most = np.radians(degrees_a_second) * step
    radius, legs = speed * step / most, np.diff(waypoints)
    ways = legs / np.abs(legs)
    leads = np.r_[radius * np.tan(np.minimum(np.abs(np.angle(ways[1:] / ways[:-1])), 2.2) / 2), 0]
    place, heading, flown = waypoints[0], ways[0], []
    for end, way, lead in zip(waypoints[1:], ways, leads, strict=True):
        while (to_go := (end - place) / way).real > lead + speed * step / 2:
            # The course on which a turn at the full rate would just meet the leg.
            intercept = np.arccos(max(1 - abs(to_go.imag) / radius, 0)) * np.sign(to_go.imag)
            turn = np.clip(np.angle(way * np.exp(1j * intercept) / heading), -most, most)
            flown.append(place)
            place += speed * step * heading * np.exp(0.5j * turn)
            heading *= np.exp(1j * turn)
    return np.array([*flown, place])


def fly_mission(path, climb=2.5, descent=1.5, acceleration=3.0):
    """Its places, the seconds to each, and the fastest climb and descent that it asks for. The
    drone slows for a corner as much as its sharpness needs."""
    items = json.loads(path.read_text())["mission"]["items"]
    points, speeds, speed = [], [], 1.0
    for item in items:
        if item["command"] == 178:
            speed = item["params"][1]
        elif item["command"] == 16:
            points.append(item["params"][4:])
            speeds.append(speed)
    lat, lon, heights = np.array(points).T
    places, speeds, rises = offsets(lat, lon), np.array(speeds[1:]), np.diff(heights)
    legs = np.diff(places)
    level = np.abs(legs) / speeds
    seconds = np.maximum(level, np.maximum(rises / climb, -rises / descent))
    turns = np.abs(np.angle(legs[1:] / legs[:-1]))
    seconds[1:] += (
        np.minimum(speeds[1:], speeds[:-1])
        / acceleration
        * np.sin(np.minimum(turns, np.pi / 2)) ** 2
    )
    seconds[0] += heights[0] / climb
    seconds[-1] += heights[-1] / descent
    return places, np.r_[0, seconds.cumsum()], (rises / level).max(), -(rises / level).min()
