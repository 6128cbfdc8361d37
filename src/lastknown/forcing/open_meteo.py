"""Hourly current and wind from Open-Meteo."""

import json
import re
import time
from collections import deque
from dataclasses import dataclass, field
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.parse import urlencode

import numpy as np

from lastknown import progress
from lastknown.arrays import Complexes, Floats
from lastknown.earth.geodesy import heading, unwrap
from lastknown.earth.times import Period, as_datetime
from lastknown.earth.units import DAY, HOUR, MINUTE, unit_size
from lastknown.errors import InputError
from lastknown.forcing import service
from lastknown.forcing.cf.fetched import LABEL_SHIFT
from lastknown.forcing.grids.model_grid import MISSING, Lattice

CALLS_A_MINUTE, CALLS_AN_HOUR = 600, 5000  # the free service's limits; each place is one call
PLACES_A_REQUEST = 100  # which keeps the address under 2,500 characters
RECENT = 30 * DAY  # older winds are asked of the archive of past forecasts
FIRST_CURRENTS = 1640995200.0  # 1 January 2022
TIMEOUT = 60.0


class _Quantity(NamedTuple):
    path: str
    speed: str
    direction: str
    sign: int  # a current is named by where it goes, a wind by where it comes from
    cell: str  # land has no current, so its cells are told apart; wind is wanted over the sea


_QUANTITIES = {
    "current": _Quantity(
        "/v1/marine", "ocean_current_velocity", "ocean_current_direction", 1, "nearest"
    ),
    "wind": _Quantity("/v1/forecast", "wind_speed_10m", "wind_direction_10m", -1, "sea"),
}


class _NoData(InputError):
    """A request is refused whole if one of its places lies outside the model."""


def calls_a_place(period: Period) -> float:
    return max(period.duration / (14 * DAY), 1.0)


@dataclass
class OpenMeteo:
    """The service, for one period of whole hours. `server` stands in for all its hosts."""

    period: Period
    server: str | None = None
    calls: float = 0.0
    _recent: deque[tuple[float, float]] = field(default_factory=deque)

    def __post_init__(self) -> None:
        service.check_server(self.server)

    @property
    def times(self) -> Floats:
        return np.arange(self.period.start, self.period.end + 1, HOUR)

    def address(self, what: str) -> str:
        old = self.period.start < time.time() - RECENT
        host = "marine-api" if what == "current" else "historical-forecast-api" if old else "api"
        base = self.server or f"https://{host}.open-meteo.com"
        return base.rstrip("/") + _QUANTITIES[what].path

    def download(self, what: str, lattice: Lattice) -> Complexes:
        """(time, lat, lon) in m/s, toward where it goes; NaN on land and beyond the forecast."""
        shift = LABEL_SHIFT if what == "current" else 0.0
        lat, lon = (each.ravel() + shift for each in np.meshgrid(*lattice, indexing="ij"))
        firsts = range(0, len(lat), PLACES_A_REQUEST)
        parts = [
            self._places(what, lat[k : k + PLACES_A_REQUEST], lon[k : k + PLACES_A_REQUEST])
            for k in progress.steps(f"Fetching the {what}", firsts, len(firsts))
        ]
        return np.hstack(parts).reshape(len(self.times), *map(len, lattice))

    def _places(self, what: str, lat: Floats, lon: Floats) -> Complexes:
        quantity = _QUANTITIES[what]
        query = {
            "latitude": ",".join(f"{each:.4f}" for each in lat),
            "longitude": ",".join(f"{each:.4f}" for each in unwrap(lon, 0)),
            "hourly": f"{quantity.speed},{quantity.direction}",
            "start_hour": f"{as_datetime(self.period.start):%Y-%m-%dT%H:%M}",
            "end_hour": f"{as_datetime(self.period.end):%Y-%m-%dT%H:%M}",
            "timeformat": "unixtime",
            "cell_selection": quantity.cell,
        }
        # Speeds are left in the default km/h: they come with one decimal, so m/s would be coarser.
        try:
            reply = self._get(f"{self.address(what)}?{urlencode(query, safe=',:')}", len(lat))
        except _NoData:
            if len(lat) == 1:
                return np.full((len(self.times), 1), MISSING)
            halves = slice(len(lat) // 2), slice(len(lat) // 2, None)
            return np.hstack([self._places(what, lat[half], lon[half]) for half in halves])
        try:
            places = zip(reply if isinstance(reply, list) else [reply], lat, lon, strict=True)
            return np.column_stack([self._series(quantity, *place) for place in places])
        except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
            raise InputError(
                f"Open-Meteo's reply for the {what} is not in its documented form ({error!r})"
            ) from None

    def _series(self, quantity: _Quantity, place: Any, lat: float, lon: float) -> Complexes:
        series = np.full(len(self.times), MISSING)
        hourly = place.get("hourly") or {quantity.speed: [], quantity.direction: []}
        speed, direction = (
            np.array(hourly[n], float) for n in (quantity.speed, quantity.direction)
        )
        if np.isnan(speed).all():  # then its unit is "undefined"
            return series
        if max(abs(place["latitude"] - lat), abs(unwrap(place["longitude"] - lon, 0))) > 1:
            raise ValueError(f"it is for another place than {lat:.2f}, {lon:.2f}")
        speed *= unit_size(place["hourly_units"][quantity.speed], "speed")
        velocity = np.where(speed == 0, 0, quantity.sign * speed * heading(direction))
        _, wanted, given = np.intersect1d(
            self.times, np.array(hourly["time"], float), return_indices=True
        )
        series[wanted] = velocity[given]
        return series

    def _get(self, url: str, places: int) -> Any:
        def read(reply: bytes) -> Any:
            # It writes nan, which JSON lacks, for the position of a place without data.
            return json.loads(re.sub(rb"\bnan\b", b"null", reply))

        calls = places * calls_a_place(self.period)
        return service.ask(url, read, _refusal, TIMEOUT, lambda: self._keep_to_limit(calls))

    def _keep_to_limit(self, calls: float) -> None:
        while self._recent and sum(count for _, count in self._recent) + calls > CALLS_A_MINUTE:
            since = time.monotonic() - self._recent.popleft()[0]
            service.wait(MINUTE + 1 - since, f"Keeping to {CALLS_A_MINUTE} calls a minute")
        self._recent.append((time.monotonic(), calls))
        self.calls += calls


def _refusal(refusal: HTTPError, host: str) -> tuple[str, float]:
    """The problem and the seconds to wait, if it is one that passes; else it is raised."""
    try:
        with refusal:
            reason = str(json.loads(refusal.read(10_000))["reason"])
    except (OSError, HTTPException, ValueError, KeyError, TypeError):
        reason = f"{refusal.code} {refusal.reason}"
    reason = service.printable(reason)
    problem, stated = f"{host} says: {reason}", refusal.headers.get("Retry-After", "")
    if refusal.code == 400 and "no data is available" in reason.lower():
        raise _NoData(problem)
    asked = float(stated) if stated.isdecimal() else MINUTE * ("minute" in reason.lower())
    passes = refusal.code >= 500 or (refusal.code == 429 and not re.search("Hourly|Daily", reason))
    if not passes or asked > 2 * MINUTE:
        hint = " Check the case's dates, or give --until." if "range" in reason else ""
        raise InputError(f"{problem}.{hint}")
    return problem, asked
