"""The coast, the way home, the count of waypoints and the height, from the case to the files."""

import json

import numpy as np
import pytest
import shapely
from scenes import HOUR, at, corners, datum, offsets, place, square, write_polygon, write_raster

from lastknown import InputError
from lastknown.earth.geodesy import Plane
from lastknown.search.planning.limits import Route
from lastknown.search.planning.patterns.blocks import LADDER
from lastknown.search.planning.rules.obstacles import NO_OBSTACLES
from lastknown.search.planning.sorties import Sortie, finished

COAST = "coast: land.geojson"


def unit(kind, speed, more="", hours=2, sensor="sweep_width: 50 m"):
    when = f"start: {at(6)}, duration: {hours} h, sensor: {{{sensor}}}"
    return f"assets: [{{name: A, kind: {kind}, speed: {speed}, {when}, {more}}}]\n"


def line_of(points):
    return shapely.LineString(np.column_stack([np.real(points), np.imag(points)]))


def path_of(plan):
    return offsets(plan.tracks["A"].lat, plan.tracks["A"].lon)


def mission_of(plan, folder):
    plan.save(folder / "a.plan")
    items = json.loads((folder / "a.plan").read_text())["mission"]["items"]
    lat, lon, up = np.array([item["params"][4:] for item in items if item["command"] == 16]).T
    return len(items), offsets(lat, lon), up


def test_a_ground_team_keeps_off_the_water_unless_there_is_no_coast(load, tmp_path):
    write_polygon(tmp_path / "land.geojson", corners(9000, 9000))
    team = unit("ground-team", "3 km/h")
    assert path_of(load(datum(sigma="300 m", sea=COAST) + team).plan()).real.min() > 0
    assert path_of(load(datum(sigma="300 m", sea="coast: none") + team).plan()).real.min() < -100


def test_a_team_searches_ground_that_the_built_in_coast_omits(load):
    marina_bay = (1.283, 103.86)
    case = datum(sigma="400 m", origin=marina_bay, particles=5000)
    plan = load(case + unit("ground-team", "3 km/h", f"start_at: {place(0j, marina_bay)}")).plan()
    assert plan.pos > 0.85 * plan.ideal_pos
    assert "crosses charted water" in str(plan)


def test_a_flight_that_only_goes_out_and_back_is_described_as_flown(load):
    (drone,) = load(datum() + unit("drone", "10 m/s", f"start_at: {place()}")).file.units
    sortie = Sortie(np.array([[LADDER, 900, 0, 0, 1, 50, 0, 0, 0]], float), Route.empty(4))
    _, (told,) = finished(drone, sortie, Plane(drone.start_at), NO_OBSTACLES)
    assert (told.name, abs(told.first_leg), told.course) == ("free", *map(pytest.approx, (900, 90)))


@pytest.mark.parametrize(("kind", "east"), [("small-boat", 1), ("ground-team", -1)])
def test_a_base_far_on_the_wrong_side_of_the_coast_is_refused(load, tmp_path, kind, east):
    write_polygon(tmp_path / "land.geojson", corners(9000, 9000))
    case = datum(sigma="1 km", sea=COAST, particles=2000)
    with pytest.raises(InputError, match=r"A's `start_at`.*more than 1 NM"):
        load(case + unit(kind, "5 kt", f"start_at: {place(2500 * east)}")).plan()
    assert load(case + unit(kind, "5 kt", f"start_at: {place(300 * east)}")).plan().tracks


def test_a_boat_searches_beside_a_spit_and_never_hops_over_it(load, tmp_path):
    spit = [-200 - 30_000j, 200 - 30_000j, 200 + 3000j, -200 + 3000j]
    write_polygon(tmp_path / "land.geojson", spit)
    sides = (f"{{position: {place(x)}, sigma: 400 m, time: {at(0)}}}" for x in (-1500, 1500))
    case = f"object: stationary\nenvironment: {{{COAST}}}\nscenarios: [{', '.join(sides)}]\n"
    plan = load(case + unit("small-boat", "15 kt", sensor="sweep_width: 200 m")).plan()
    assert not line_of(path_of(plan)).intersects(line_of(spit).convex_hull)
    assert plan.pos > 0.35


def test_each_flight_is_led_round_to_its_own_landing_place(load):
    bases = f"start_at: {place(-2500j)}, end_at: {place(2500j)}, battery: 20 min"
    closed = corners(400, -1500j)
    case = datum(sigma="200 m", particles=2000) + f"keep_out: [{square(400, -1500j)}]\n"
    plan = load(case + unit("drone", "10 m/s", bases, 0.75)).plan()
    flights = plan.tracks["A"].pieces()
    assert len(flights) == 2
    for flight in flights:
        assert flight.length < 10 * 0.85 * 1200 + 1
        assert not line_of(offsets(flight.lat, flight.lon)).intersects(line_of(closed).convex_hull)


def test_a_missions_way_home_is_planned_timed_and_counted(load, tmp_path):
    case = datum(sigma="300 m", particles=2000) + f"keep_out: [{square(400, -1500j)}]\n"
    more = f"start_at: {place(-2500j)}, altitude: 60 m, most_waypoints: 16"
    plan = load(case + unit("drone", "10 m/s", more, 0.4)).plan()
    items, path, _ = mission_of(plan, tmp_path)
    flown = line_of([*path, path[0]])
    assert flown.length == pytest.approx(plan.tracks["A"].length, abs=1)
    assert flown.length < 10 * 0.85 * 0.4 * HOUR + 1
    assert not flown.intersects(line_of(corners(400, -1500j)).convex_hull)
    assert items <= 16


def test_terrain_never_passes_the_limit_on_waypoints_nor_lowers_the_drone(load, tmp_path):
    def ground(points):
        return 1000 + 25 * np.sin(points.real / 70) + 25 * np.sin(points.imag / 70)

    cells = (np.arange(1000) - 499.5) * 10
    write_raster(tmp_path / "z.tif", ground(cells - 1j * cells[:, None]), 10)

    def plan(most):
        more = f"start_at: {place()}, altitude: 40 m, most_waypoints: {most}"
        case = datum(sigma="200 m", particles=2000) + "terrain: {elevation: z.tif}\n"
        return load(case + unit("drone", "10 m/s", more, 0.3)).plan()

    most = mission_of(plan(2000), tmp_path)[0] - 15
    items, path, up = mission_of(plan(most), tmp_path)
    path, up = (np.interp(np.arange(0, len(up), 0.02), range(len(up)), v) for v in (path, up))
    clearance = ground(0j) + up - ground(path)
    assert items <= most
    assert 0.85 * 40 - 0.5 < clearance.min() < clearance.max() < 1.5 * 40 + 0.5
    with pytest.raises(InputError, match=r"needs \d+ items to follow the ground"):
        mission_of(plan(10), tmp_path)


def test_an_aircraft_and_its_lookouts_have_one_altitude(load):
    def helicopter(own, sensors):
        sensor = f"visual: helicopter, visibility: 3 NM, wind: 5 kt, {sensors}"
        case = datum("life-raft") + unit("helicopter", "90 kt", own, sensor=sensor)
        (found,) = load(case).file.units
        return found.altitude, found.sensor.sweep_widths.tolist()

    high, low = "altitude: 3000 ft", "altitude: 500 ft"
    assert helicopter(high, "") == helicopter("", high) == helicopter(high, high)
    assert helicopter(high, "")[1] != helicopter(low, "")[1]
    with pytest.raises(InputError, match=r"3,000 ft.*500 ft"):
        helicopter(high, low)
