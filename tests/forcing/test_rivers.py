"""Flow from the shape of the banks, against the closed forms of potential flow."""

import numpy as np
import pytest
import shapely
from scenes import at, current_at, inshore, offsets, place

from lastknown import InputError

STRAIGHT = shapely.box(-5000, -100, 5000, 100)


def river(where=0j, toward="090", rate="speed: 1 m/s", more=""):
    return f"river: {{at: {place(where)}, toward: {toward}, {rate}, {more}}}"


def strip(points, width):
    line = shapely.LineString(np.c_[np.real(points), np.imag(points)])
    return line.buffer(width / 2, cap_style="flat", quad_segs=32)


@pytest.mark.parametrize("angle", [0, 20, 45, 200])
def test_a_straight_river_flows_evenly_at_any_angle_to_the_grid(load, tmp_path, angle):
    way = np.exp(1j * np.radians(angle))
    water = strip([-3000 * way, 3000 * way], 200)
    case = load(inshore(tmp_path, water, river(toward=(90 - angle + 25) % 360)))
    points = way * np.add.outer(np.linspace(-2000, 2000, 9), 1j * np.linspace(-99, 99, 9)).ravel()
    assert np.abs(current_at(case, points) - way).max() < 0.02


def test_flow_in_a_bend_is_a_free_vortex(load, tmp_path):
    arc = 500j - 500j * np.exp(1j * np.linspace(0, np.pi, 200))
    water = strip([-4000, *arc, -4000 + 1000j], 300)
    case = load(inshore(tmp_path, water, river(-2000), start=-2000))
    radii = np.linspace(355, 645, 12)
    exact = 1j * 300 / (radii * np.log(650 / 350))
    assert np.abs(current_at(case, 500j + radii) / exact - 1).max() < 0.02


def test_flow_parts_round_a_cylinder(load, tmp_path):
    water = shapely.box(-4000, -750, 4000, 750) - shapely.Point(0, 0).buffer(100, 64)
    case = load(inshore(tmp_path, water, river(-1500), start=-1500))
    points = np.outer([130, 200, 400], np.exp(1j * np.linspace(0, 6, 19))).ravel()
    exact = np.conj(1 - (100 / points) ** 2)
    errors = np.abs(current_at(case, points) - exact)
    assert errors.max() < 0.08
    assert errors.mean() < 0.03


def test_the_same_water_passes_every_section_so_narrows_are_quick(load, tmp_path):
    x = np.linspace(-4000, 4000, 400)
    half = 150 - 100 * np.exp(-((x / 600) ** 2))
    water = shapely.Polygon(np.r_[np.c_[x, half], np.c_[x, -half][::-1]])
    case = load(inshore(tmp_path, water, river(-2500), start=-2500))
    for k in (120, 180, 200, 230, 300):
        across = half[k] * np.linspace(-0.99, 0.99, 100)
        assert current_at(case, x[k] + 1j * across).real.mean() * 2 * half[k] == pytest.approx(
            300, 0.02
        )
    assert abs(current_at(case, 0j)[0]) == pytest.approx(3, 0.03)


@pytest.mark.parametrize("rate", ["600 m3/s", "600 m³/s", "21189 cfs"])
def test_a_discharge_gives_the_speed_at_the_surface(load, tmp_path, rate):
    case = load(inshore(tmp_path, STRAIGHT, river(rate=f"discharge: {rate}, depth: 3 m")))
    assert current_at(case, 1000)[0] == pytest.approx(600 / (200 * 3) / 0.85, abs=0.02)


def test_a_drift_goes_round_the_bends_and_nothing_strands(load, tmp_path):
    course = np.linspace(-1500, 9000, 600)
    line = course + 600j * np.sin(course / 500)
    case = load(inshore(tmp_path, strip(line, 120), river(toward="040"), sigma="20 m"))
    belief = case.belief(at=at(1.5))
    points = offsets(belief.lat, belief.lon)
    assert belief.stranded == 0
    assert shapely.contains_xy(strip(line, 121), points.real, points.imag).all()
    along = np.r_[0, np.abs(np.diff(line)).cumsum()]
    travelled = np.interp([np.median(points.real), 0], course, along) @ [1, -1]
    assert travelled == pytest.approx(5400, rel=0.06)


def test_a_float_keeps_to_its_own_bank_for_a_while(load, tmp_path):
    belief = load(inshore(tmp_path, STRAIGHT, river(), start=80j)).belief(at=at(0.25))
    assert belief.weight @ (offsets(belief.lat, belief.lon).imag > 0) > 0.75


def test_the_main_stem_is_preferred_to_a_longer_creek(load, tmp_path):
    water = STRAIGHT | strip([3000, 3000 + 9000j], 30)
    case = load(inshore(tmp_path, water, river()))
    assert current_at(case, [4000, 3000 + 2000j]) == pytest.approx([1, 0], abs=0.02)


def test_a_fork_is_not_guessed_at(load, tmp_path):
    water = shapely.box(-4000, -100, 2000, 100) | shapely.box(1900, -9000, 2200, 6000)
    with pytest.raises(InputError, match="which way it goes at the fork"):
        load(inshore(tmp_path, water, river())).belief(at=at(1.2))
    told = river(more=f"downstream: {place(2050 + 5900j)}")
    belief = load(inshore(tmp_path, water, told)).belief(at=at(1.2))
    assert np.median(offsets(belief.lat, belief.lon).imag) > 1000


def test_a_drift_past_the_end_of_the_water_is_refused_not_heaped_up(load, tmp_path):
    with pytest.raises(InputError, match="Add the `water` beyond"):
        load(inshore(tmp_path, STRAIGHT, river())).belief(at=at(3))


def test_beyond_the_mouth_the_sea_takes_over(load, tmp_path):
    water = STRAIGHT | shapely.box(3000, -5e4, 5e4, 5e4)
    case = load(inshore(tmp_path, water, river() + ", current: {speed: 0.3 m/s, toward: 0}"))
    assert current_at(case, [1500, 6000]) == pytest.approx([1, 0.3j], abs=0.02)


def test_a_start_where_the_drawn_water_begins_still_moves(load, tmp_path):
    case = load(inshore(tmp_path, shapely.box(-30, -100, 6000, 100), river()))
    belief = case.belief(at=at(0.5))
    assert np.median(offsets(belief.lat, belief.lon).real) == pytest.approx(1800, rel=0.15)


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        (river(toward="000"), "runs toward"),
        (river(5000j), "is on land"),
        (river(rate="depth: 2 m"), "one of speed or discharge"),
        (river() + ", tide: nearest", "give only one"),
    ],
)
def test_mistakes(load, tmp_path, entry, words):
    with pytest.raises(InputError, match=words):
        load(inshore(tmp_path, STRAIGHT, entry)).belief(at=at(0.1))
