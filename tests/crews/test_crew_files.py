"""What crews take with them, from plans that are laid out here rather than searched for."""

import csv
import json
import re
import zipfile
from dataclasses import replace

import gpxpy
import numpy as np
import pypdfium2
import pytest
import rasterio
import shapely
from pyproj import Geod

from lastknown import InputError
from lastknown.earth.geodesy import Plane
from lastknown.earth.grids import format_usng
from lastknown.earth.positions import Position, parse_position
from lastknown.earth.times import Period
from lastknown.formats.shapes import read_shapes
from lastknown.formats.tracks import read_track
from lastknown.search.planning.belief import survey
from lastknown.search.planning.by_hand import tasking_for
from lastknown.search.planning.ideal import ideal_allocation
from lastknown.search.planning.patterns.blocks import Shape
from lastknown.search.planning.planner import Proposal
from lastknown.search.planning.rules.safety import breaches
from lastknown.search.planning.segments.assignments import Assignment
from lastknown.search.planning.sorties import Pattern
from lastknown.search.planning.tasking import Tasking
from lastknown.search.report.exports import save_plan
from lastknown.search.report.radio import spoken, spoken_grid
from lastknown.search.results import ScoredPlan

SEA, LAND = Position(33, 179.99), Position(40, -105)
NAME = "=Łoś #panic() *И* <b>$x$"
LADDER = np.array([0, 2000j, 500 + 2000j, 500, 1000, 1000 + 2000j])
ON_THE_WAY_HOME = "[33.004N 179.991E, 33.004N 179.994E, 33.006N 179.9925E]"


@pytest.fixture
def planned(load, tmp_path):
    """Save the plan in which one unit flies `LADDER` from the datum, or does as `task` says."""

    def save(name, place=SEA, asset="kind: helicopter", more="", task=ladder):
        case = load(
            f"name: '{NAME}'\nparticles: 2000\nobject: stationary\n{more}\nscenarios:\n"
            f"  - {{position: '{place.lat}, {place.lon}', sigma: 1 km, time: 2026-03-01 06:00Z}}\n"
            f"assets:\n  - {{name: '{NAME}', speed: 10 m/s, start: 2026-03-01 18:00Z, "
            f"duration: 1 h, sensor: {{sweep_width: 300 m}}, {asset}}}\n"
        ).file
        prospect = survey(case.problem, case.units, None)
        tasking = task(case.units[0], place)
        tasking = replace(tasking, breaches=breaches(tasking, [], case.prior.shore))
        proposal = Proposal([tasking], ideal_allocation(prospect), prospect)
        save_plan(case, ScoredPlan.score(case.problem, proposal, [], None), tmp_path / name)
        return tmp_path / name

    return save


def ladder(unit, place, is_shaped=True):
    """With no transits, no time to take off, and turns on the spot."""
    shape = Shape(0, 3, 2000j, 500.0, True) if is_shaped else None
    corners = list(map(Position, *Plane(place).unproject(LADDER)))
    pattern = Pattern("parallel" if is_shaped else "free", corners, unit.period, shape)
    plain = replace(unit, turn_time=0, radius=0, climb=np.inf, descent=np.inf, ground=None)
    plain = replace(plain, start_at=None, end_at=None, keep_out=None, reserve=0)
    return replace(tasking_for(plain, [pattern], None), unit=unit)


def two_flights(unit, place):
    first, second = (ladder(each, place, False) for each in (unit, unit.later(1800)))
    return Tasking(unit, first.flights + second.flights, first.patterns + second.patterns)


def late(unit, place):
    """It ends a minute before its time is up, far from where it began."""
    return replace(ladder(unit.later(2840), place), unit=unit)


def segment(unit, place):
    shape = shapely.box(place.lon, place.lat, place.lon + 0.01, place.lat + 0.01)
    period = Period(unit.period.start, unit.period.start + 1800)
    return Tasking(unit, assignments=[Assignment("Ridge", 0.5, 0.6, 0.6, shape, period)])


def pages(path):
    texts = (page.get_textpage().get_text_bounded() for page in pypdfium2.PdfDocument(path))
    return [" ".join(text.split()) for text in texts]


def test_the_sheet_gives_the_pattern_as_it_is_flown(planned):
    path = planned("a.pdf")
    front, _, sheet, basis, _ = pages(path)
    assert NAME in front
    order = "Situation", "Action", "Search areas", "Execution", "Coordination", "Comm", "Reports"
    assert re.search(".*".join(f"{k}. {title}" for k, title in enumerate(order, 1)), front)
    assert "coverage 0.60, POD 55%" in front  # erf(√π × 0.6 ÷ 2)
    assert "Assumptions" in basis
    for words in (
        NAME,
        "On scene 011800Z MAR 26",
        "Start point 33°00.00'N 179°59.40'E three three degrees zero zero decimal zero zero north",
        "First heading 000°T zero zero zero true",
        "Leg length 1.08 NM",
        "First turn right",
        "Track spacing 0.27 NM",
        "Debrief",
    ):
        assert words in sheet
    corners = map(parse_position, re.search(r"0.81 NM: (.*) 4\. Exec", front)[1].split(";"))
    clockwise = Plane(SEA).project(*np.array(list(corners)).T)
    assert clockwise == pytest.approx(
        [-250 - 250j, -250 + 2250j, 1250 + 2250j, 1250 - 250j], abs=15
    )
    assert "USNG" not in sheet
    for page in list(pypdfium2.PdfDocument(path))[2:]:
        assert not np.ptp(page.render(0.7).to_numpy()[..., :3], axis=-1).any(), "it has colour"


def test_a_team_on_land_gets_the_grid_beside_degrees(planned):
    sheet = " ".join(pages(planned("a.pdf", LAND, "kind: ground-team", task=segment))[2:])
    assert re.search("Ridge.*30 min from 18:00Z.*detection of 60%", sheet)
    assert "13T EE 00000 27757" in sheet
    assert "40°00.000'N 105°00.000'W" in sheet


def test_a_track_drawn_by_hand_is_briefed_by_its_waypoints(planned):
    sheet = " ".join(pages(planned("a.pdf", task=two_flights))[2:])
    assert "Free path From 18:30Z: waypoints 7 to 12, in flight 2." in sheet
    assert "8 18:33:20 33°01.082'N 179°59.400'E 090°T 0.27 NM" in sheet


@pytest.mark.parametrize("suffix", [".pdf", ".txt", ".gpx", ".kml", ".csv", ".plan", ".zip"])
def test_nothing_to_steer_by_is_written_for_an_unsafe_route(planned, tmp_path, suffix):
    closed = "keep_out: [[40.005N 105.1W, 40.005N 104.9W, 40.01N 104.9W]]"
    with pytest.raises(InputError, match="It enters a keep-out area"):
        planned(f"a{suffix}", LAND, "kind: drone, altitude: 50 m", closed)
    assert not (tmp_path / f"a{suffix}").exists()


def test_a_survey_of_many_days_gives_the_day_with_each_time(planned):
    def survey_line(unit, place):
        start = unit.period.start + 86400
        return ladder(replace(unit, period=Period(start, start + 3 * 86400)), place)

    sheet = " ".join(pages(planned("a.pdf", asset="kind: submersible", task=survey_line))[2:])
    assert "From 021800Z" in sheet
    assert "2 021803Z 33°01.082'N 179°59.400'E 090°T 500 m" in sheet


def test_a_plan_with_nothing_to_do(planned):
    path = planned("a.zip", task=lambda unit, _: Tasking(unit, why_idle="it is too far"))
    assert "no task: it is too far" in pages(zipfile.ZipFile(path).read("briefing.pdf"))[0]


def test_the_radio_words():
    assert spoken("09°05.50'S 001°00.00'E") == (
        "zero niner degrees zero five decimal five zero south, "
        "zero zero one degrees zero zero decimal zero zero east"
    )
    assert [spoken("1,200 m"), spoken("06:30Z")] == [
        "one two zero zero metres",
        "zero six three zero Zulu",
    ]
    assert spoken_grid("4Q FJ 12 67") == "four Quebec, Foxtrot Juliett, one two, six seven"


@pytest.mark.parametrize("suffix", [".gpx", ".kml", ".geojson", ".json", ".csv"])
def test_each_file_holds_both_flights_and_no_leg_between_them(planned, suffix):
    track = read_track(planned(f"a{suffix}", task=two_flights))
    assert track.length == pytest.approx(2 * 7000, abs=1)


def test_gpx_has_a_route_and_a_timed_track(planned):
    gpx = gpxpy.parse(planned("a.gpx").read_text("utf-8"))
    assert [each.name for each in (*gpx.routes, *gpx.tracks)] == [NAME, NAME]
    assert (gpx.routes[0].get_points_no(), gpx.get_duration()) == (6, pytest.approx(700, abs=0.01))


def test_csv_gives_each_leg_and_the_grid_on_land(planned):
    rows = list(csv.DictReader(planned("a.csv", LAND).open(encoding="utf-8")))
    assert rows[0]["unit"] == f"'{NAME}"
    assert [row["distance (m)"] for row in rows] == ["2000.0", "500.0"] * 2 + ["2000.0", ""]
    assert [round(float(row["course (deg true)"])) for row in rows[:5]] == [0, 90, 180, 90, 0]
    assert rows[2]["usng"] == format_usng(float(rows[2]["lat"]), float(rows[2]["lon"]))


@pytest.mark.parametrize("suffix", [".gpx", ".kml", ".json"])
def test_a_segment_goes_into_each_map_file(planned, suffix):
    path = planned(f"a{suffix}", LAND, "kind: dog", task=segment)
    shape = next(shape for shape, about in read_shapes(path) if about["name"] == f"{NAME}: Ridge")
    assert shape.bounds == pytest.approx((-105, 40, -104.99, 40.01))


def test_caltopo_gets_titled_shapes_and_markers_of_one_part(planned):
    features = json.loads(planned("a.json").read_text())["features"]
    kinds = {(each["geometry"]["type"], each["properties"]["class"]) for each in features}
    assert kinds == {("Polygon", "Shape"), ("LineString", "Shape"), ("Point", "Marker")}
    assert features[-1]["properties"]["title"] == f"{NAME} start"


def test_a_mission_takes_off_flies_the_pattern_and_comes_back(planned):
    closed = "keep_out: [[41N 105W, 41N 104W, 42N 104W]]"
    plan = json.loads(planned("a.plan", LAND, "kind: drone, altitude: 200 ft", closed).read_text())
    items = plan["mission"]["items"]
    assert [item["command"] for item in items] == [22, 178, *[16] * 6, 20]
    assert {(item["frame"], item["params"][6]) for item in items[2:8]} == {(3, 61)}
    assert (items[1]["params"][1], items[2]["params"][4:6]) == (10, [40, -105])
    assert "above the launch point" in plan["heightReference"]
    (fence,) = plan["geoFence"]["polygons"]
    assert (fence["inclusion"], min(fence["polygon"])) == (False, [41, -105])


def ridge(lat):
    """It runs east and west, 300 m high, across the middle of the ladder."""
    return 1500 + 300 * np.exp(-(((lat - 40.009) / 0.003) ** 2))


def test_a_mission_follows_the_ground_there_and_back(planned, tmp_path):
    grid = rasterio.Affine(0.01, 0, -105.05, 0, -1e-4, 40.05)
    with rasterio.open(
        tmp_path / "z.tif", "w", "GTiff", 10, 1000, 1, "EPSG:4326", grid, "float32"
    ) as file:
        file.write(np.tile(ridge(40.05 - 1e-4 * (np.arange(1000) + 0.5))[:, None], 10), 1)
    asset, terrain = "kind: drone, altitude: 60 m", "terrain: {elevation: z.tif}"
    with pytest.raises(InputError, match="start_at"):
        planned("a.plan", LAND, asset, terrain)
    plan = json.loads(planned("a.plan", LAND, f"{asset}, start_at: 40N 105W", terrain).read_text())
    waypoints = [item for item in plan["mission"]["items"] if item["command"] == 16]
    lat, lon, up = np.array([item["params"][4:] for item in waypoints]).T
    between = [np.interp(np.arange(0, len(lat), 0.01), range(len(lat)), each) for each in (lat, up)]
    assert ridge(40) + between[1] - ridge(between[0]) == pytest.approx(60, abs=10)
    assert Geod(ellps="WGS84").line_length(lon, lat) == pytest.approx(7000 + 2236, abs=2)


@pytest.mark.parametrize(
    ("asset", "task", "cause"),
    [
        ("kind: helicopter", ladder, "no `drone`"),
        ("kind: drone", ladder, "`altitude`"),
        ("kind: drone, altitude: 60 m", late, "late.*`start_at`"),
        (f"kind: drone, altitude: 60 m, keep_out: [{ON_THE_WAY_HOME}]", ladder, "return.*keep-out"),
        ("kind: drone, altitude: 60 m", two_flights, r"has 2\. Write a\.zip"),
    ],
)
def test_a_mission_is_never_guessed(planned, tmp_path, asset, task, cause):
    with pytest.raises(InputError, match=cause):
        planned("a.plan", asset=asset, task=task)
    assert not (tmp_path / "a.plan").exists()


def test_the_command_writes_everything_for_a_plan_of_its_own(cli, tmp_path):
    (tmp_path / "case.yaml").write_text(
        "format: 1\nparticles: 2000\nobject: stationary\nscenarios:\n"
        "  - {position: 13T EE 0000 3000, sigma: 300 m, time: 011200Z MAR 26}\nassets:\n"
        "  - {name: ../Drone, kind: drone, speed: 10 m/s, altitude: 50 m, start: 011800Z MAR 26, "
        "duration: 25 min, battery: 10 min, start_at: 13T EE 0000 3000, "
        "sensor: {sweep_width: 30 m}}\n"
    )
    assert cli("plan", "case.yaml", "--out", "all.zip")[0] == 0
    assert zipfile.ZipFile(tmp_path / "all.zip").namelist() == [
        *("1-Drone-flight-1.plan", "1-Drone-flight-2.plan", "briefing.pdf", "caltopo.json"),
        *("message.txt", "plan.gpx", "plan.kml", "waypoints.csv"),
    ]
