import json
import re
import time
from pathlib import Path

import netCDF4
import numpy as np
import pytest
from forcing.open_meteo_server import refusal, serving
from scenes import EXACT, HOUR, ORIGIN, T0, at, datum, moments

import lastknown
from lastknown.earth.times import Period
from lastknown.forcing import open_meteo
from lastknown.forcing.netcdf import write_forcing


@pytest.fixture(autouse=True)
def service(monkeypatch):
    """Every test here talks to this server alone, and no wait takes any time."""
    with serving() as running:
        monkeypatch.setenv("LASTKNOWN_OPEN_METEO", running.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        running.waits = []
        monkeypatch.setattr(
            "lastknown.forcing.service.wait", lambda seconds, _: running.waits.append(seconds)
        )
        yield running


@pytest.fixture
def fetch(cli):
    def run(*options, thing="drifter", origin=ORIGIN, sea=EXACT, more=""):
        text = datum(thing, "1 m", sea, origin, 500)
        Path("case.yaml").write_text(f"format: 1  # mine\nname: Secret\n{text}{more}")
        return cli("fetch", "case.yaml", *options)

    return run


def drift(hours, origin=ORIGIN):
    return moments(lastknown.load("case.yaml").belief(at(hours)), origin)[0] / (hours * HOUR)


def contents():
    return {path.name: path.read_bytes() for path in Path().glob("[!.]*")}


@pytest.mark.parametrize("unit", [("km/h", 3.6), ("m/s", 1)])
def test_a_case_runs_offline_with_units_and_directions_as_documented(fetch, service, unit):
    service.unit = unit
    status, out, _ = fetch("--json")
    assert status == 0
    assert json.loads(out)["times"]["to"] == "2026-03-03T06:00:00.000Z"
    assert json.loads(out)["calls"] == service.places <= 600
    assert service.waits == []
    service.requests.clear()
    assert drift(2) == pytest.approx(0.5, abs=1e-3)
    assert service.requests == []
    assert "# mine" in Path("case.yaml").read_text()


def test_wave_drift_is_counted_once(fetch, service):
    service.current = lambda times, *_: 0.5 + 0.1 * -1j + 0 * times  # the sea, and its waves
    fetch(thing="{downwind: 3%}")
    assert drift(2) == pytest.approx(0.5 + 0.03 * -10j, abs=0.015)
    fetch(thing="drifter")
    assert drift(2) == pytest.approx(0.5 - 0.1j, abs=0.015)


def test_it_says_what_it_sends_and_sends_nothing_else(fetch, service):
    _, _, said = fetch()
    assert f"{service.url}/v1/marine" in said
    assert "2026-03-01 06:00Z to 2026-03-03 06:00Z" in said
    assert sum(int(line.split()[0]) for line in said.splitlines()[1:]) == service.places
    sent = {"latitude", "longitude", "hourly", "start_hour", "end_hour"}
    for _, query in service.requests:
        assert set(query) == sent | {"timeformat", "cell_selection"}


def test_the_models_own_detail_is_fetched_along_the_path(fetch, service):
    service.wind = lambda times, *_: 0 * times
    service.current = lambda times, lat, lon: 0.5 + 0.3j * np.sin((lon + 40) * 8) + 0 * times
    _, out, _ = fetch("--json", "--until", at(24))
    assert json.loads(out)["files"][0]["spacing_m"] < 9500
    along = 0.5 * 24 * HOUR / 85_394 * 8  # radians of the meander
    assert drift(24) == pytest.approx(0.5 + 0.3j * (1 - np.cos(along)) / along, abs=0.012)


@pytest.mark.parametrize("origin", [(-17.0, 179.9), (78.0, -179.9)])
def test_a_fast_current_is_followed_across_the_date_line(fetch, service, origin):
    speed = 2.0 * np.sign(origin[1])
    service.current = lambda times, *_: speed + 0 * times
    assert fetch(origin=origin)[0] == 0
    assert abs(drift(48, origin)) == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize("refuses_land", [False, True])
def test_land_is_not_still_water(fetch, service, refuses_land):
    service.refuses_land = refuses_land
    service.current = lambda times, lat, lon: (0.5j if lon < -40 else np.nan) + 0 * times
    assert fetch("--calls", 200, "--until", at(6))[0] == 0
    assert drift(6) == pytest.approx(0.5j, abs=1e-3)


def test_hours_beyond_the_forecast_are_dropped_and_then_refused(fetch, service):
    service.current = lambda times, *_: np.where(times <= T0 + 30 * HOUR, 0.5, np.nan)
    assert "The forecast ends at 2026-03-02 12:00Z" in fetch()[1]
    with pytest.raises(lastknown.InputError, match="ends at 2026-03-02 12:00Z"):
        drift(31)


def test_the_period_takes_in_assets_evidence_and_the_present(fetch, monkeypatch):
    def end(more=""):
        return json.loads(fetch("--json", "--calls", 100, more=more)[1])["times"]["to"][:13]

    sighting = f"{{sighting: 40N 40W, sigma: 1 NM, credibility: 50%, time: {at(10)}}}"
    assert end(f"evidence: [{sighting}]") == "2026-03-03T16"
    unit = f"name: A, kind: vessel, speed: 9 kt, start: {at(20)}, duration: 4 h"
    assert end(f"assets: [{{{unit}, sensor: {{sweep_width: 1 NM}}}}]") == "2026-03-04T06"
    monkeypatch.setattr(time, "time", lambda: T0 + 30 * HOUR)
    assert end() == "2026-03-04T12"


def test_passing_faults_are_retried_after_the_wait_that_each_needs(fetch, service):
    minutely = refusal(429, "Minutely API request limit exceeded. Please try again in one minute.")
    service.faults = [(502, "<html>"), (200, '[{"latitude": 4'), minutely]
    assert fetch("--calls", 200)[0] == 0
    assert service.waits == [1, 4, 60]


def test_many_calls_keep_to_the_limit_a_minute(fetch, service):
    assert fetch("--calls", 2000, "--until", at(24))[0] == 0
    assert service.places > 600
    assert 55 < service.waits[0] <= 61


@pytest.mark.parametrize(
    ("faults", "cause", "requests"),
    [
        (
            [refusal(429, "Daily API request limit exceeded. Please try again tomorrow.")],
            "tomorrow",
            1,
        ),
        ([refusal(400, "Parameter 'end_hour' is out of allowed range")], "range.*--until", 1),
        ([None, None, (503, ""), (503, ""), (503, ""), (503, "")], "503.*4 times", 6),
        ([(200, "[]")], "not in its documented form", 1),
        ([(200, "<html>Sign in</html>")] * 4, "sign-in page", 4),
    ],
)
def test_a_failure_says_why_and_changes_nothing(fetch, cli, service, faults, cause, requests):
    fetch("--calls", 100)
    before, service.faults, service.requests = contents(), faults.copy(), []
    status, _, said = cli("fetch", "case.yaml", "--calls", 100)
    assert status == 1
    assert re.search(cause, said)
    assert len(service.requests) == requests
    assert contents() == before


@pytest.mark.parametrize("sea_from", [180, -38.8])
def test_water_that_the_model_lacks_is_refused(fetch, service, sea_from):
    service.current = lambda times, lat, lon: (0.1 if lon > sea_from else np.nan) + 0 * times
    status, _, said = fetch()
    assert (status, list(contents())) == (1, ["case.yaml"])
    assert "has no current where and when the drift begins" in said


def test_a_users_own_files_are_kept_and_ours_are_refreshed(fetch, cli, service):
    own = Path("case-current-near.nc")
    write_forcing(own, "current", np.array([T0]), [39, 41], [-41, -39], np.ones((1, 2, 2)))
    mine = own.read_bytes()
    assert f"The case's current was: {own}" in fetch(sea=f"{EXACT}, current: {own}")[1]
    assert own.read_bytes() == mine
    before, service.current = contents(), lambda times, *_: 1j + 0 * times
    assert cli("fetch", "case.yaml")[0] == 0
    assert contents().keys() == before.keys()
    assert contents()["case.yaml"] == before["case.yaml"]
    assert drift(2) == pytest.approx(1j, abs=1e-3)


@pytest.mark.parametrize(
    ("options", "thing", "cause"),
    [
        ([], "stationary", "needs no forecast"),
        (["--until", at(-5)], "drifter", "give --until"),
        (["--calls", 9000], "drifter", "5,000"),
        (["--server", "localhost"], "drifter", "not a server"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_sent(fetch, service, options, thing, cause):
    assert cause in fetch(*options, thing=thing)[2]
    assert service.requests == []


def test_old_winds_come_from_the_archive_of_forecasts():
    def address(what, days):
        start = time.time() - days * 24 * HOUR
        return open_meteo.OpenMeteo(Period(start, start + HOUR)).address(what)

    assert address("wind", 1) == "https://api.open-meteo.com/v1/forecast"
    assert address("wind", 99) == "https://historical-forecast-api.open-meteo.com/v1/forecast"
    assert address("current", 99) == "https://marine-api.open-meteo.com/v1/marine"


def test_currents_lie_where_the_model_has_them_and_not_at_their_labels(fetch, service):
    service.current = lambda times, lat, lon: 0.2 + (lat - 40) + 1j * (lon + 40) + 0 * times
    fetch("--until", at(6))
    assert drift(0.25) == pytest.approx(0.2, abs=0.015)

    for path in Path().glob("case-current-*.nc"):  # as version 0.1.0 stored them
        with netCDF4.Dataset(path, "a") as data:
            data["lat"][:] += 1 / 24
            data["lon"][:] += 1 / 24
    assert drift(0.25) == pytest.approx(0.2, abs=0.015)


def test_the_service_is_credited_wherever_its_data_are_shown(fetch, cli):
    assert "https://open-meteo.com/" in fetch("--until", at(6))[1]
    outputs = [f"--out=map.{kind}" for kind in ("svg", "kml", "geojson", "tif")]
    shown = [
        cli("map", "case.yaml", *outputs)[1],
        cli("map", "case.yaml", "--json")[1],
        cli("inspect", "case-current-near.nc")[1],
        *(path.read_text("latin-1") for path in Path().glob("map.*")),
    ]
    assert ["open-meteo.com/" in text for text in shown] == [True] * 7
