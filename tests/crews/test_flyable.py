"""Plans, flown by simulated crews from the exported files and the printed words."""

import json
import re
from itertools import cycle

import numpy as np
import pytest
import shapely
from crews.pilot import fly_mission, fly_route, route_in
from pyproj import Geod
from scenes import HOUR, KNOT, NM, T0, at, datum, offsets, place, square, write_gpx, write_raster

from lastknown.earth.positions import parse_position
from lastknown.search.planning.flights import steered
from lastknown.search.planning.limits import Limits
from lastknown.search.planning.rules.obstacles import NO_OBSTACLES
from lastknown.search.planning.turns import rounded
from lastknown.search.report.briefing_sheet import pattern_task
from lastknown.search.report.orders import orders_of

WEATHER = "current: {speed: 0.5 kt, toward: 090}, wind: {speed: 12 kt, from: 270}, coast: none"
RADIUS = 1000.0
AIRCRAFT = Limits(
    RADIUS * np.pi / 60, 1e9, 0.0, 60.0, RADIUS, True, 5.0, 5.0, 1.0, *[np.nan + 0j] * 2, 0, 4, 99
)


def unit(kind="helicopter", knots=90, width="0.1 NM", more="", name="A", hours=1.5):
    when = f"start: {at(2)}, duration: {hours} h, speed: {knots} kt"
    return f"{{name: {name}, kind: {kind}, {when}, sensor: {{sweep_width: {width}}}, {more}}}"


def adrift(*units, sigma="2 NM", more=""):
    return datum("person-in-water", sigma, WEATHER) + f"assets: [{', '.join(units)}]\n{more}"


def bases(offset):
    return f"start_at: {place(offset)}, end_at: {place(offset)}"


@pytest.mark.parametrize("spacing", [0, 0.3, 1, 1.9, 2, 5])
def test_a_reversal_takes_the_time_of_the_shortest_way_round(spacing):
    corners = RADIUS * np.array([0, 10, 10 + 1j * spacing, 1j * spacing])
    radii = steered(corners, AIRCRAFT, NO_OBSTACLES).times[-1] * AIRCRAFT.speed / RADIUS
    bulb = 20 + np.pi + 4 * np.arccos(min((2 + spacing) / 4, 1))
    assert radii == pytest.approx(bulb if spacing < 2 else 18 + np.pi + spacing - 2, abs=0.002)


@pytest.mark.parametrize("seed", range(20))
def test_any_corners_are_flown_at_one_speed_and_within_the_turn_rate(seed):
    rng = np.random.default_rng(seed)
    corners = np.cumsum(RADIUS * rng.lognormal(0.5, 1, 30) * np.exp(7j * rng.random(30)))
    way = steered(corners, AIRCRAFT, NO_OBSTACLES)
    points, times = rounded(way.points, way.times, way.leads, 60.0)
    legs, steps = np.diff(points), np.diff(times)
    assert np.abs(legs) / steps == pytest.approx(AIRCRAFT.speed, rel=0.04)
    turns = np.degrees(np.abs(np.angle(legs[1:] / legs[:-1])))
    assert ((turns[1:] + turns[:-1]) / 2 / steps[1:-1]).max() < 3.001
    assert way.points[way.places] == pytest.approx(corners)


CREWS = {
    "helicopter": (3, 90, "0.1 NM", "2 NM", ""),
    "helicopter, small datum": (3, 90, "0.1 NM", "0.3 NM", bases(-9 * NM)),
    "helicopter, keep-out": (
        3,
        90,
        "0.3 NM",
        "3 NM",
        f"{bases(-12 * NM)}, keep_out: [{square(NM, -5 * NM)}]",
    ),
    "fixed-wing": (3, 160, "0.5 NM", "5 NM", bases(25 * NM)),
    "vessel": (3, 18, "0.4 NM", "1 NM", ""),
    "small-boat": (11, 15, "0.1 NM", "0.4 NM", bases(-2 * NM)),
}


@pytest.mark.parametrize("crew", CREWS)
def test_a_crew_that_steers_by_the_gpx_route_keeps_the_promise(load, tmp_path, crew):
    rate, knots, width, sigma, more = CREWS[crew]
    kind = crew.split(",")[0]
    plan = load(adrift(unit(kind, knots, width, more), sigma=sigma)).plan()
    plan.save(tmp_path / "plan.gpx")
    flown = fly_route(route_in(tmp_path / "plan.gpx", "A"), knots * KNOT, rate)[::4]
    hours = 2 + 2 * np.arange(len(flown)) / HOUR
    write_gpx(tmp_path / "flown.gpx", (flown, hours))
    logged = f"evidence: [{{track: flown.gpx, kind: {kind}, sensor: {{sweep_width: {width}}}}}]"
    pos = load(datum("person-in-water", sigma, WEATHER) + logged).belief().pos
    time = (hours[-1] - 2) * HOUR / plan.tracks["A"].duration
    print(f"{crew}: {time:.1%} of the time, {pos / plan.pos:.1%} of the POS")
    assert (time, pos / plan.pos) == pytest.approx((1, 1), abs=0.05)
    if "keep_out" in more:
        closed = shapely.box(-6 * NM, -NM, -4 * NM, NM)
        assert not shapely.linestrings(flown.real, flown.imag).intersects(closed)


@pytest.mark.parametrize("more", ["pattern: parallel", "pattern: free"])
def test_a_drone_on_steep_ground_keeps_the_promise(load, tmp_path, more):
    north, east = np.mgrid[2000:-2000:200j, -2000:2000:200j]
    write_raster(tmp_path / "dem.tif", 0.5 * east + 40 * np.sin(north / 300), 20)
    drone = f"kind: drone, speed: 10 m/s, altitude: 60 m, battery: 25 min, start_at: {place(0j)}"
    drone += f", start: {at(2)}, duration: 25 min, sensor: {{sweep_width: 50 m}}, {more}"
    text = datum(sigma="400 m", sea="coast: none") + "terrain: {elevation: dem.tif}\n"
    plan = load(f"{text}assets: [{{name: A, {drone}}}]").plan()
    plan.save(tmp_path / "a.plan")
    flown, seconds, climb, descent = fly_mission(tmp_path / "a.plan")
    assert climb < 2.55
    assert descent < 1.55
    write_gpx(tmp_path / "flown.gpx", (flown, None))
    pos = (
        load(f"{text}evidence: [{{track: flown.gpx, sensor: {{sweep_width: 50 m}}}}]").belief().pos
    )
    time = seconds[-1] / plan.tracks["A"].duration
    print(f"drone, {more}: {time:.1%} of the time, {pos / plan.pos:.1%} of the POS")
    assert (time, pos / plan.pos) == pytest.approx((1, 1), abs=0.05)
    legs = np.diff(flown)
    assert np.abs(legs.imag).sum() > 3 * np.abs(legs.real).sum(), "it does not keep to the contours"


def test_a_helicopter_follows_the_contours_too(load, tmp_path):
    east = np.tile(np.linspace(-15_000, 15_000, 200), (200, 1))
    write_raster(tmp_path / "dem.tif", 0.6 * east, 150)
    text = datum(sigma="2 km", sea="coast: none") + "terrain: {elevation: dem.tif}\n"
    track = load(f"{text}assets: [{unit(knots=60, more='altitude: 300 ft')}]").plan().tracks["A"]
    steps = np.diff(offsets(track.lat, track.lon))
    assert 0.6 * np.abs(steps.real).sum() / track.duration < 5
    assert np.abs(steps.imag).sum() > 2 * np.abs(steps.real).sum()


def closest(plan):
    one, other = plan.tracks.values()
    both = np.linspace(max(one.time[0], other.time[0]), min(one.time[-1], other.time[-1]), 9000)
    here, there = (np.interp(both, t.time, offsets(t.lat, t.lon)) for t in (one, other))
    return np.abs(here - there).min()


@pytest.mark.parametrize("second_base", [-15 * NM, 20j * NM, -30 * NM])
def test_aircraft_at_one_height_keep_a_mile_apart_in_transit_too(load, second_base):
    helicopter = unit(more=f"altitude: 500 ft, {bases(-15 * NM)}")
    plane = unit("fixed-wing", 150, "0.3 NM", f"altitude: 700 ft, {bases(second_base)}", "B")
    plan = load(adrift(helicopter, plane, sigma="3 NM")).plan()
    assert closest(plan) > NM
    (told,) = plan.to_dict()["closest"]
    assert told["metres"] == pytest.approx(closest(plan), abs=30)


def test_heights_are_assigned_with_the_sweep_width_of_each(load):
    def lookouts(name, kind, more=""):
        when = f"start: {at(6)}, duration: 1 h, speed: 120 kt"
        sensor = f"sensor: {{visual: {kind}, visibility: 9 NM}}"
        return f"{{name: {name}, kind: {kind}, {when}, {sensor}, {more}}}"

    crews = (
        lookouts("A", "fixed-wing"),
        lookouts("B", "helicopter"),
        lookouts("C", "helicopter", "altitude: 1000 ft"),
    )
    case = load(adrift(*crews)).file
    assert [round(each.altitude / 0.3048) for each in case.units] == [1500, 500, 1000]
    assert case.searcher("A")["sensor"]["altitude"] == "1500 ft"
    (stated,) = load(adrift(lookouts("A", "fixed-wing", "altitude: 1500 ft"))).file.units
    assert case.units[0].sensor.sweep_widths == stated.sensor.sweep_widths


def steer_by(rows):
    """The end of every leg, holding each true course as it is printed."""

    def go(place, course, metres):
        for _ in range(500):
            place = Geod(ellps="WGS84").fwd(place[1], place[0], course, metres / 500)[1::-1]
        return place

    def step(words):
        course, miles = re.fullmatch(r"([\d.]+)°T for ([\d.]+) NM", words).groups()
        return float(course), float(miles) * NM

    starts = [k for k, row in enumerate(rows) if row[0] in ("Start point", "Then go to")]
    for first, last in zip(starts, [*starts[1:], None], strict=True):
        said = {label: words for label, words, _ in rows[first:last]}
        if "First heading" in said:
            course, length = step(f"{said['First heading']} for {said['Leg length']}")
            cross = (
                course + (90 if said["First turn"] == "right" else -90),
                float(said["Track spacing"].split()[0]) * NM,
            )
            steps = [(course, length), cross, (course + 180, length), cross]
        else:
            steps = [step(words) for _, words, _ in rows[first + 2 : last]]
        here = parse_position(rows[first][1])
        yield here
        for _, (course, metres) in zip(range(2 * int(said["Legs"]) - 1), cycle(steps)):
            yield (here := go(here, course, metres))


@pytest.mark.parametrize(
    ("kind", "knots", "length", "spacing", "drift"),
    [
        ("vessel", 20, 2, 0.5, ""),
        ("helicopter", 90, 11.37, 1.234, ""),
        ("helicopter", 90, 7.77, 0.113, "drift: {speed: 1.3 kt, toward: 200}"),
        ("fixed-wing", 180, 31.3, 2.345, "drift: {speed: 0.7 kt, toward: 100}"),
    ],
)
def test_the_printed_words_keep_to_the_route(load, kind, knots, length, spacing, drift):
    ladder = (
        f"pattern: parallel, start_point: {place()}, heading: 033.4, legs: 14, first_turn: left"
    )
    ladder += f", leg_length: {length} NM, track_spacing: {spacing} NM, {drift}"
    plan = load(adrift(unit(kind, knots, more=f"own_search: [{{{ladder}}}]", hours=4))).plan()
    (orders,) = orders_of(plan.case, plan.scored)
    rows = pattern_task(orders, 0, orders.patterns[0])["rows"]
    assert "waypoints" not in json.dumps(rows)
    flown, planned = (
        offsets(*np.array(list(each)).T) for each in (steer_by(rows), orders.patterns[0].corners)
    )
    assert len(flown) == 28
    assert np.abs(flown - planned).max() < min(0.05, spacing / 4) * NM + 3


def test_both_the_setting_out_and_the_arrival_are_told(load, tmp_path):
    plan = load(adrift(unit(more=bases(-30 * NM), width="0.5 NM"))).plan()
    plan.save(tmp_path / "a.txt")
    message = " ".join((tmp_path / "a.txt").read_text().split())
    sets_out, arrives = re.search(r"sets out 01(\d+)Z MAR 26, on scene 01(\d+)Z", message).groups()
    assert sets_out == "0800"
    assert 15 <= int(arrives) - 800 <= 25
    assert plan.tracks["A"].time[0] == T0 + 2 * HOUR


def test_the_message_has_the_standard_order_and_keeps_the_watchs_words(load, tmp_path):
    told = "The O'Neill and D'Souza crew, last on 270° in water of 9°C"
    text = adrift(unit(width="0.5 NM")) + f'incident: {{description: "{told}"}}\n'
    load(text).plan().save(tmp_path / "a.txt")
    message = (tmp_path / "a.txt").read_text("ascii")
    titles = "SITUATION, ACTION, SEARCH AREAS, EXECUTION, COORDINATION, COMMUNICATIONS, REPORTS"
    assert re.findall(r"(?m)^\d\. (.+)", message) == titles.split(", ")
    words = " ".join(message.split())
    assert "The O'Neill and D'Souza crew, last on 270 deg in water of 9 C" in words
    assert re.search(r"start point \d\d-\d\d\.\d+N 0\d\d-\d\d\.\d+W; first leg \d{3}T", words)


def test_a_low_helicopter_keeps_away_from_a_drones_segment(load):
    drone = unit("drone", 16, "40 m", name="D")
    text = (
        datum(sigma="2 NM", sea="coast: none") + f"segments: [{{name: S, area: {square(400)}}}]\n"
    )
    plan = load(f"{text}assets: [{drone}, {unit(more='altitude: 500 ft')}]").plan()
    flown = offsets(plan.tracks["A"].lat, plan.tracks["A"].lon)
    assert plan.to_dict()["assets"]["D"]["segments"]
    assert (
        shapely.linestrings(flown.real, flown.imag).distance(shapely.box(-400, -400, 400, 400)) > NM
    )


@pytest.mark.parametrize("seed", [8, 12, 15])
def test_aircraft_that_share_a_base_a_height_and_a_detour_stay_safe(load, seed):
    rng = np.random.default_rng(seed)
    base = 18 * NM * np.exp(7j * rng.random())
    shared = f"altitude: 500 ft, {bases(base)}"
    closed = f"keep_out: [{square(1.5 * NM, rng.uniform(0.2, 0.5) * base)}]"
    crews = unit(more=shared, width="0.4 NM"), unit("fixed-wing", 130, "0.5 NM", shared, "B")
    plan = load(adrift(*crews, sigma="4 NM", more=closed)).plan()
    assert closest(plan) > NM
    for tasking in plan.scored.proposal.taskings:
        assert not tasking.breaches
        speeds = np.abs(tasking.track.legs) / np.diff(tasking.track.time)
        assert speeds.min() > 0.95 * tasking.unit.speed
