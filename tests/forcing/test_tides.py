"""Tides with no forecast: NOAA's own predictions, almanacs, and the field round a station."""

import json

import numpy as np
import pytest
import shapely
from scenes import HOUR, KNOT, T0, at, current_at, inshore, offsets, place

from lastknown import InputError
from lastknown.earth.times import parse_time
from lastknown.forcing.inshore import noaa
from lastknown.forcing.inshore.harmonics import springs_share

OPEN = shapely.box(-5.9e4, -5.9e4, 5.9e4, 5.9e4)
WALLS = shapely.box(-3000, 400, 3000, 6e4) | shapely.box(-3000, -6e4, 3000, -400)
EVENTS = {-3: "2 kt ebb", 0: "slack", 3: "3 kt flood", 6: "slack", 9: "ebb 2 kt", 12: "slack"}


def almanac(flood="090", events=EVENTS, where=0j):
    rows = ", ".join(f"'{at(hours)}': {rate}" for hours, rate in events.items())
    return f"tide: {{at: {place(where)}, flood: {flood}, streams: {{{rows}}}}}"


def diamond(more="range: springs", waters=(0, 12.4), hours=range(-6, 7)):
    rows = ", ".join(f"{hour:+d}: {(90 + 29 * hour) % 360:03d} 2.0 1.0" for hour in hours)
    times = ", ".join(f"'{at(each)}'" for each in waters)
    return f"tide: {{at: {place()}, high_water: [{times}], diamond: {{{rows}}}, {more}}}"


@pytest.mark.parametrize(("kind", "minutes"), [("harmonic", 10), ("subordinate", 10)])
def test_noaas_own_slacks_and_maxima_are_matched(data, kind, minutes):
    golden = json.loads((data / f"tides/noaa_golden_{kind}.json").read_text())
    station = noaa.station_called(golden.get("station") or golden["sub"])
    theirs = np.array([(parse_time(each["time"]), each["speed"]) for each in golden["events"]])
    times, rates = noaa.events(station, theirs[0, 0] - 6 * HOUR, theirs[-1, 0] + 6 * HOUR)
    nearest = np.abs(times - theirs[:, :1]).argmin(axis=1)
    late, fast = (times[nearest] - theirs[:, 0]) / 60, rates[nearest] / KNOT - theirs[:, 1]
    print(f"{kind}: {len(late)} events, {np.abs(late).max():.1f} min, {np.abs(fast).max():.3f} kt")
    assert np.abs(late).max() <= minutes
    assert np.abs(fast).max() <= 0.1
    assert noaa.rates(station, theirs[:, 0]) / KNOT == pytest.approx(theirs[:, 1], abs=0.15)


def test_every_station_can_be_predicted():
    times = T0 + np.arange(0, 25) * HOUR
    for _, station in noaa.stations_near((40, -100))[::25]:
        assert np.abs(noaa.rates(station, times)).max() < 12 * KNOT


def test_springs_follow_the_full_moon():
    full, quarter = parse_time("2026-03-03 11:38Z"), parse_time("2026-03-11 09:38Z")
    assert springs_share(np.array([full, quarter]) + 36 * HOUR) == pytest.approx([1, 0], abs=0.03)


def test_in_open_water_an_almanacs_tide_is_the_same_everywhere(load, tmp_path):
    case = load(inshore(tmp_path, OPEN, almanac()))
    for hours, knots in ((0, 0), (1, 1.5), (3, 3), (7.5, -2 / 2**0.5)):
        flow = current_at(case, [0j, 1500 + 200j, -9000j, 20_000], hours)
        assert flow / KNOT == pytest.approx(knots, abs=0.02)


def test_the_drift_of_one_flood_is_its_closed_form(load, tmp_path):
    belief = load(inshore(tmp_path, OPEN, almanac() + ", current_error: none")).belief(at=at(6))
    excursion = 3 * KNOT * 6 * HOUR * 2 / np.pi
    assert offsets(belief.lat, belief.lon).mean() == pytest.approx(excursion, rel=0.005)


def test_a_diamond_turns_and_lies_between_springs_and_neaps(load, tmp_path):
    for more, knots in (("range: springs", 2), ("range: 50%", 1.5)):
        case = load(inshore(tmp_path, OPEN, diamond(more)))
        for hours, since in ((0, 0), (3, 3), (10.4, -2)):
            exact = knots * np.exp(-1j * np.radians(29 * since))
            assert current_at(case, 4000j, hours)[0] / KNOT == pytest.approx(exact, abs=0.03)


def test_a_strait_carries_the_stations_flow_and_it_slackens_outside(load, tmp_path):
    case = load(inshore(tmp_path, OPEN - WALLS, almanac(flood="080")))
    inside = current_at(case, [0j, 2000 + 300j, -1500 - 350j], 3) / KNOT
    assert inside == pytest.approx(3, abs=0.1)
    # Outside, the same flow spreads over a half circle, on top of a little from far away.
    for point in (3000 + 2000, 3000 + 1400 + 1400j):
        exact = 3 * 800 / (np.pi * np.conj(point - 3000))
        assert current_at(case, point, 3)[0] / KNOT == pytest.approx(exact, abs=0.07)


def test_a_harbour_fills_and_so_its_stream_fades_toward_the_head(load, tmp_path):
    water = shapely.box(-5.9e4, -5.9e4, -500, 5.9e4) | shapely.box(-600, -300, 10_000, 300)
    case = load(inshore(tmp_path, water, almanac()))
    assert current_at(case, [0j, 5000, 9000], 3) / KNOT == pytest.approx([3, 1.5, 0.3], abs=0.1)


def test_a_drawn_reach_of_tidal_river_flows_both_ways(load, tmp_path):
    case = load(inshore(tmp_path, shapely.box(-9000, -150, 9000, 150), almanac()))
    assert current_at(case, [-5000, 5000], 3) / KNOT == pytest.approx(3, abs=0.05)
    assert current_at(case, [-5000, 5000], 9) / KNOT == pytest.approx(-2, abs=0.05)


@pytest.mark.parametrize(("hours", "knots"), [(1, 3), (3, 3), (24, 4)])
def test_a_tide_is_added_only_to_a_current_that_cannot_hold_one(load, tmp_path, hours, knots):
    rows = "".join(f"{at(h)},1,0\n" for h in range(-48, 49, hours))
    (tmp_path / "current.csv").write_text(f"time,east (kt),north (kt)\n{rows}")
    case = load(inshore(tmp_path, OPEN, almanac() + ", current: current.csv"))
    assert current_at(case, [0j, 40_000], 3) / KNOT == pytest.approx([knots, 1], abs=0.02)


def test_the_nearest_station_needs_no_file(load):
    case = load(
        "object: drifter\nparticles: 2000\nenvironment: {tide: nearest, current_error: none}\n"
        "scenarios: [{position: '48.5928, -122.6577', sigma: 10 m, time: 2026-06-01 16:02Z}]"
    )
    belief = case.belief(at="2026-06-01 16:22Z")
    moved = offsets(belief.lat, belief.lon, (48.5928, -122.6577)).mean()
    assert "PUG1741" in str(belief)
    assert "NOAA" in belief.to_dict()["credits"][0]
    assert abs(moved) == pytest.approx(2.62 * KNOT * 1200, rel=0.2)
    assert (90 - np.degrees(np.angle(moved))) % 360 == pytest.approx(211, abs=30)


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("tide: nearest", "Give the tide from an almanac"),
        ("tide: PUG1741", "cannot tell the tide more than"),
        ("tide: Nowhere Sound", "has no current station"),
        (almanac(flood="000"), "across the channel"),
        (almanac(events={0: "slack", 6: "slack"}), "a maximum is missing"),
        (almanac(events={0: "slack", 3: "2 kt"}), "2.1 kt flood"),
        (almanac(events={0: "slack", 3: "2 kt flood"}), "Add the figures for that time"),
        (diamond(hours=range(-6, 6)), r"no row for hour \+6"),
        (diamond(waters=(0, 24.8)), "about 12 h 25 min later"),
    ],
)
def test_mistakes(load, tmp_path, entry, words):
    with pytest.raises(InputError, match=words):
        load(inshore(tmp_path, OPEN - WALLS, entry)).belief(at=at(4))
