from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import shapely
from scenes import (
    EXACT,
    HOUR,
    KNOT,
    NM,
    T0,
    at,
    brute_hazard,
    corners,
    datum,
    flown,
    ladder,
    offsets,
    place,
    square,
    write_gpx,
    write_polygon,
    write_raster,
)
from scipy.optimize import brentq
from scipy.special import erf

from lastknown.search.inference import infer
from lastknown.search.planning.planner import plan as plan_for


def asset(name="A", hours=2, start=1, width="0.6 NM", more="", kind="aircraft", speed="90 kt"):
    times = f"start: {at(start)}, duration: {hours} h"
    sensor = f"sensor: {{sweep_width: {width}}}"
    return f"  - {{name: {name}, kind: {kind}, speed: {speed}, {times}, {sensor}, {more}}}\n"


def planned(load, *assets, case=None):
    return load((case or datum(sigma="4 NM")) + "assets:\n" + "".join(assets)).plan()


def path_of(track):
    return offsets(track.lat, track.lon)


def line_of(points):
    return shapely.LineString(np.column_stack([points.real, points.imag]))


def ideal_on_a_normal(effort):
    """For the inverse-cube law, with effort in squared sigmas: density × b'(C) is level."""
    radius = np.linspace(0, 6, 6001)

    def coverage(edge):
        return np.sqrt(np.maximum(edge**2 - radius**2, 0) * 2 / np.pi)

    edge = brentq(lambda e: np.trapezoid(2 * np.pi * radius * coverage(e), radius) - effort, 0, 6)
    pod = erf(np.sqrt(np.pi) / 2 * coverage(edge))
    return np.trapezoid(radius * np.exp(-(radius**2) / 2) * pod, radius)


def test_the_limit_the_claim_and_the_extra_hour_on_a_round_normal(load):
    plan = planned(load, asset(more="reserve: 0%"))
    assert plan.ideal_pos == pytest.approx(ideal_on_a_normal(108 / 16), rel=0.006)
    assert plan.pos > 0.96 * plan.ideal_pos
    targets = np.random.default_rng(0).normal(0, 4 * NM, (60_000, 2)) @ [1, 1j]
    hazard = brute_hazard(targets, path_of(plan.tracks["A"]), 0.6 * NM)
    assert plan.pos == pytest.approx(1 - np.exp(-hazard).mean(), abs=0.006)
    more = ideal_on_a_normal(162 / 16) - ideal_on_a_normal(108 / 16)
    assert plan.to_dict()["assets"]["A"]["extra_hour"] == pytest.approx(more, rel=0.2)


def test_the_limit_for_a_definite_range_is_the_densest_disc(load):
    plan = planned(load, asset(width="0.6 NM, curve: definite-range", more="reserve: 0%"))
    assert plan.ideal_pos == pytest.approx(1 - np.exp(-108 / 16 / (2 * np.pi)), rel=0.006)


def test_a_rigid_drift_costs_nothing_and_the_plan_is_the_same_every_time(load):
    drifting = datum("drifter", "4 NM", f"{EXACT}, current: {{speed: 3 kt, toward: 045}}")
    one, again = (planned(load, asset(), case=drifting) for _ in range(2))
    assert one.ideal_pos == pytest.approx(ideal_on_a_normal(0.85 * 108 / 16), rel=0.008)
    assert one.pos > 0.955 * one.ideal_pos
    assert (one.tracks["A"].lat == again.tracks["A"].lat).all()


@pytest.mark.parametrize(
    ("pattern", "turns"),
    [
        ("parallel", {90}),
        ("creeping-line", {90}),
        ("expanding-square", {90}),
        ("sector", {0, 120}),
        ("track-line", {90}),
    ],
)
def test_each_pattern_has_its_shape(load, pattern, turns):
    plan = planned(load, asset(hours=0.6, more=f"pattern: {pattern}, most_blocks: 1"), case=datum())
    (told,) = plan.scored.flown[0].patterns
    legs = np.diff(offsets(*np.array(told.corners).T))
    angles = np.round(np.angle(legs[1:] / legs[:-1], deg=True))
    assert set(np.abs(angles[:8])) <= turns
    assert plan.to_dict()["assets"]["A"]["patterns"][0].startswith(pattern.replace("-", " "))
    breadth = (told.legs - 1) * told.shape.spacing
    if pattern == "expanding-square":
        assert len(set(angles)) == 1
        assert (np.abs(legs[2:]) > np.abs(legs[:-2])).all()
    elif pattern != "sector":
        assert (breadth > abs(legs[0])) == (pattern == "creeping-line")


def test_separate_blobs_are_chained_and_the_richer_comes_first(load):
    far = f"  - {{position: {place(30 * NM)}, sigma: 2 NM, weight: 2, time: {at(0)}}}\n"
    plan = planned(load, asset(hours=3), case=datum() + far)
    path = path_of(plan.tracks["A"])
    assert path[0].real > 20 * NM > 10 * NM > path[-1].real
    assert plan.pos > 0.9 * plan.ideal_pos


@pytest.mark.parametrize("seed", range(6))
def test_no_plan_breaks_a_constraint(load, tmp_path, seed):
    rng = np.random.default_rng(seed)

    def somewhere(nearest, farthest):
        return rng.uniform(nearest, farthest) * np.exp(2j * np.pi * rng.random())

    island, closed = corners(1500, somewhere(3000, 6000)), somewhere(0, 5000)
    write_polygon(tmp_path / "land.geojson", island)
    sea = f"current: {{speed: {rng.uniform(0, 1.5):.2f} kt, toward: 70}}, coast: land.geojson"
    rules, text = {}, ""
    for name, kind in enumerate(rng.choice(["helicopter", "small-boat"], 3)):
        rule = rules[str(name)] = {
            "kind": kind,
            "speed": rng.integers(60, 100) if kind == "helicopter" else rng.integers(14, 25),
            "start": rng.integers(1, 3),
            "hours": rng.integers(2, 4),
            "reserve": rng.choice([0, 0.15, 0.3]),
            "turn": rng.choice([0, 60, -1]),
            "spacing": rng.choice([200, 900]),
            "base": somewhere(11_000, 14_000) if rng.random() < 0.5 else None,
        }
        more = "reserve: {reserve}, least_spacing: {spacing} m".format(**rule)
        more += f", turn_time: {rule['turn']} s" * bool(rule["turn"] >= 0)  # or its own rate
        more += f", pattern: {rng.choice(['parallel', 'free', 'expanding-square'])}" * (seed % 2)
        if rule["base"]:
            more += f", start_at: {place(rule['base'])}, end_at: {place(rule['base'])}"
        text += asset(
            name, rule["hours"], rule["start"], "0.3 NM", more, kind, f"{rule['speed']} kt"
        )
    plan = planned(
        load,
        text,
        case=datum("drifter", sea=sea, particles=5000) + f"keep_out: [{square(900, closed)}]\n",
    )
    assert len(plan.tracks) == 3
    searching = {}
    for tasking in plan.scored.flown:
        rule, track = rules[tasking.unit.name], tasking.track
        path = path_of(track)
        legs, begins = np.diff(path), T0 + rule["start"] * HOUR
        allowed = rule["hours"] * HOUR * (1 - rule["reserve"])
        assert begins <= track.time[0] <= track.time[-1] <= begins + allowed + 0.01
        assert (np.abs(legs) <= 1.011 * rule["speed"] * KNOT * np.diff(track.time) + 0.1).all()
        turning = max(rule["turn"], 0) * np.abs(np.angle(legs[1:] / legs[:-1])).sum() / np.pi
        assert track.length / (rule["speed"] * KNOT) + turning <= 1.01 * allowed
        assert all(
            each.shape.spacing >= rule["spacing"]
            for each in tasking.patterns
            if each.legs > 1 and each.name not in ("sector", "free")
        )
        assert not line_of(path).intersects(line_of(np.array(corners(900, closed))).convex_hull)
        if rule["kind"] == "small-boat":
            assert not line_of(path).intersects(line_of(np.array(island)).convex_hull)
        if rule["base"]:
            assert np.abs(path[[0, -1]] - rule["base"]).max() < 1
        assert not tasking.breaches
        searching[tasking.unit.name] = line_of(path_of(tasking.searched[0]))
    for one, other in combinations(plan.scored.flown, 2):
        if one.unit.must_avoid(other.unit):
            assert searching[one.unit.name].distance(searching[other.unit.name]) >= 0.1 * NM


def test_an_asset_that_cannot_help_says_why(load):
    plan = planned(
        load,
        asset("Far", 1, more=f"start_at: {place(300 * NM)}"),
        asset("Early", 1, -5),
        asset("Shut out", 1, 9, more=f"keep_out: [{square(200 * NM)}]"),
        asset("Fine", 1, 5),
    )
    assert list(plan.tracks) == ["Fine"]
    for reason in ("Far cannot help: it cannot reach", "before any scenario", "keep-out"):
        assert reason in str(plan)


def test_looking_ahead_beats_one_period_at_a_time(load):
    """The wreck is likelier, but it will keep; the swimmer will have scattered by tomorrow."""
    sea = "current: {speed: 0 kt}, coast: none, current_error: {sigma: 1 kt}"
    text = datum("stationary", "1.5 NM", sea).replace("name: Datum", "weight: 3")
    swimmer = f"position: {place(60 * NM)}, sigma: 1.5 NM, object: drifter, time: {at(0)}"
    text += f"  - {{{swimmer}, weight: 2}}\n"
    case = load(text + "assets:\n" + asset("Today", 0.5, 0) + asset("Tomorrow", 0.5, 24))
    problem, greedy = case.file.problem, []
    for unit in case.file.units:
        greedy += (
            plan_for(replace(problem, searches=list(greedy)), [unit], None).taskings[0].searches
        )
    one_at_a_time = infer(replace(problem, searches=greedy)).pos
    together = case.plan()
    assert path_of(together.tracks["Today"]).real.mean() > 50 * NM
    assert together.pos > one_at_a_time + 0.07


def test_with_a_survival_curve_the_aim_is_a_find_alive(load):
    old = f"  - {{position: {place(60 * NM)}, sigma: 2 NM, weight: 3, time: {at(-20)}}}\n"
    plain = planned(load, asset(hours=0.5), case=datum() + old)
    alive = planned(
        load, asset(hours=0.5), case=datum() + old + "survival: {12 h: 90%, 18 h: 0%}\n"
    )
    assert path_of(alive.tracks["A"]).real.mean() < 10 * NM < path_of(plain.tracks["A"]).real.mean()
    assert alive.alive == pytest.approx(0.99 * alive.pos, abs=0.002)


def test_flights_keep_to_their_battery_and_waypoints(load):
    ring = datum(sigma="25 m, then: [{run: 100 s, speed: 5 m/s}]")
    more = f"start_at: {place()}, battery: 15 min, swap_time: 5 min, most_waypoints: 60"
    more += ", turn_time: 0 s"  # free turns make a path want more waypoints than it may have
    drone = {
        "hours": 0.6,
        "width": "40 m, curve: definite-range",
        "kind": "drone",
        "speed": "6 m/s",
    }
    free = planned(load, asset(**drone, more=f"{more}, pattern: free"), case=ring)
    flights = free.tracks["A"].pieces()
    assert [round((flight.time[0] - T0) / 60) for flight in flights] == [60, 80]
    for flight in flights:
        assert len(flight.lat) <= 60
        assert flight.period.duration <= 0.85 * 900 + 0.01
        assert np.abs(path_of(flight)[[0, -1]]).max() < 1
    assert free.pos > 0.85


def test_a_free_path_beats_patterns_on_a_winding_band(load, tmp_path):
    y, x = np.indices((150, 150))
    write_raster(tmp_path / "band.tif", np.exp(-(((y - 75 - 50 * np.sin(x / 7)) / 14) ** 2)), 20)
    case = f"object: stationary\nscenarios: [{{map: band.tif, time: {at(0)}}}]\n"
    drone = {"hours": 1, "width": "40 m, curve: definite-range", "kind": "drone", "speed": "12 m/s"}
    free = planned(load, asset(**drone, more="pattern: free, turn_time: 0 s"), case=case)
    assert free.pos > 1.15 * planned(load, asset(**drone, more="turn_time: 0 s"), case=case).pos
    assert free.pos > 0.88 * free.ideal_pos


def test_a_users_own_plan_is_scored_beside_ours(load, tmp_path):
    points = ladder(12 * NM, 0.9 * NM, 12)
    write_gpx(tmp_path / "mine.gpx", (points, flown(points, 1, 90 * KNOT)))
    search = "[{track: mine.gpx, sensor: {sweep_width: 0.6 NM}}]\n"
    plan = planned(load, asset(), case=datum(sigma="4 NM") + "own_plan: " + search)
    as_flown = load(datum(sigma="4 NM") + "evidence: " + search).belief().pos
    assert plan.to_dict()["own_plan"]["pos"] == pytest.approx(as_flown)
    assert "Your own plan" in str(plan)


@pytest.mark.parametrize(
    "sensor", ["sweep_width: 1 NM", "sweep_width: 1 NM, curve: definite-range", "side_scan: 1 km"]
)
def test_a_rehearsal_finds_as_many_as_predicted_and_ours_finds_most(load, sensor):
    text = datum(
        "drifter",
        "{along: 9 NM, across: 2 NM, bearing: 60}",
        "current: {speed: 0.4 kt, toward: 0}, coast: none",
    )
    text += "  - {elsewhere: 10%}\nassets:\n" + asset(more="reliability: 80%").replace(
        "sweep_width: 0.6 NM", sensor
    )
    rehearsal = load(text).rehearse(days=2, runs=8000)
    for play in rehearsal.plays:
        assert play.found() == pytest.approx(play.predicted[-1], abs=3.3 * play.sampling_error)
    assert max(rehearsal.plays, key=lambda play: play.predicted[-1]).strategy == "lastknown"
    assert len(rehearsal.plot().axes[0].lines) > 6
