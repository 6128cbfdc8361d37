"""NOAA's tidal-current stations, predicted with no network.

The table is NOAA CO-OPS's (public domain), as gathered by sailingnaturali/current-stations. Its
speeds are knots, its phases Greenwich degrees and its offsets seconds.
"""

import gzip
import json
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from lastknown.arrays import Complexes, Floats
from lastknown.earth.geodesy import heading, offset_between
from lastknown.earth.positions import Position
from lastknown.earth.units import DAY, KNOT, MINUTE
from lastknown.errors import InputError, suggestion
from lastknown.forcing.inshore.harmonics import J2000, predict
from lastknown.forcing.inshore.streams import Stream, reversing, through_events

CREDIT = (
    "Tidal streams from NOAA's constants (unofficial; not for navigation), "
    "https://tidesandcurrents.noaa.gov/"
)

Station = dict[str, Any]


@cache
def _stations() -> dict[str, Station]:
    packed = files(__package__).joinpath("noaa_current_stations.json.gz").read_bytes()
    return {each["id"]: each for each in json.loads(gzip.decompress(packed))["stations"]}


def place_of(station: Station) -> Position:
    return Position(station["latitude"], station["longitude"])


def stations_near(place: Position) -> list[tuple[float, Station]]:
    """Each with its distance in metres, the nearest first. An @ marks another depth at a station,
    which is there only for its subordinates to refer to."""
    usable = [each for name, each in _stations().items() if "@" not in name]
    distances = np.abs(offset_between(*place, *np.array([place_of(each) for each in usable]).T))
    return [(float(distances[k]), usable[k]) for k in np.argsort(distances)]


def station_called(name: str) -> Station:
    """By its number or its name."""
    stations = {key.lower(): each for key, each in _stations().items()}
    named = [
        each
        for key, each in stations.items()
        if each["name"].lower() == name.lower() and "@" not in key
    ]
    if found := stations.get(name.lower()) or (named[0] if len(named) == 1 else None):
        return found
    if named:
        raise InputError(f"give the number of one '{name}': {', '.join(s['id'] for s in named)}")
    hint = suggestion(name, (each["name"] for each in stations.values()))
    hint = hint if hint.endswith("?") else "Give its number, such as PUG1741, or write `nearest`."
    raise InputError(f"NOAA has no current station '{name}'. {hint}")


def stream_of(station: Station) -> Stream:
    flood, ebb = (heading(station[f"{way}Direction"]) for way in ("flood", "ebb"))

    def at(times: Floats) -> Complexes:
        return reversing(rates(station, times), flood, ebb)

    fortnight = np.arange(J2000, J2000 + 15 * DAY, 30 * MINUTE)
    usual = np.quantile(np.abs(rates(station, fortnight)), 0.95)
    name = f"NOAA's {station['type']} station {station['id']}, {station['name']}"
    return Stream(name, place_of(station), at, usual * flood)


def rates(station: Station, times: Floats) -> Floats:
    """In m/s, positive on the flood."""
    if "reference" in station:
        return through_events(*events(station, times.min() - DAY, times.max() + DAY), times)
    constants = {c["name"]: (c["amplitude"], c["phase"]) for c in station["constituents"]}
    knots: Floats = station["offset"] + predict(constants, times)
    return KNOT * knots


def events(station: Station, start: float, end: float) -> tuple[Floats, Floats]:
    """The times of its slacks and its greatest and least flows, and the rate at each."""
    if "reference" in station:
        return _shifted(station, *events(_stations()[station["reference"]], start, end))
    times = np.arange(start // MINUTE, end // MINUTE) * MINUTE
    rate = rates(station, times)
    is_slack = np.r_[np.diff(np.sign(rate)) != 0, False]
    is_turn = np.r_[False, np.diff(np.sign(np.diff(rate))) != 0, False]
    chosen = is_slack | is_turn
    return times[chosen] + is_slack[chosen] * MINUTE / 2, np.where(is_slack, 0, rate)[chosen]


def _shifted(station: Station, times: Floats, rate: Floats) -> tuple[Floats, Floats]:
    """A subordinate station's events are its reference's, moved and scaled."""
    floods = np.where(rate == 0, np.r_[rate[1:], -rate[-2]], rate) > 0

    def either(on_flood: str, on_ebb: str) -> Floats:
        return np.where(floods, float(station[on_flood]), float(station[on_ebb]))

    at_slack = either("slackBeforeFloodOffset", "slackBeforeEbbOffset")
    moved = times + np.where(rate == 0, at_slack, either("floodTimeOffset", "ebbTimeOffset"))
    # Round a weak flow the offsets can put events out of order. Those that are overtaken are lost.
    in_order = moved > np.r_[-np.inf, np.maximum.accumulate(moved)[:-1]]
    return moved[in_order], (rate * either("floodSpeedRatio", "ebbSpeedRatio"))[in_order]
