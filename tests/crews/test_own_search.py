"""A search laid out by hand keeps its shape, and all else follows the unit as it now is."""

import json
from pathlib import Path

import numpy as np
import pytest
import shapely
from scenes import (
    HOUR,
    KNOT,
    NM,
    T0,
    at,
    datum,
    flown,
    ladder,
    lat_lon,
    offsets,
    place,
    square,
    write_gpx,
    write_shape,
)

import lastknown
from lastknown.earth.positions import Position
from lastknown.search.case.patterns import as_entry
from lastknown.search.planning.by_hand import moved

SEA = "current: {speed: 1 kt, toward: 090}, current_error: none, coast: none"
WORDS = "heading: 090, legs: 4, leg_length: 2 NM, track_spacing: 0.5 NM, first_turn: left"
LADDER = f"own_search: [{{pattern: parallel, start_point: {place(-NM - 0.75j * NM)}, {WORDS}}}]"


def unit(more, kind="vessel", speed="12 kt", hours=(1, 3), name="A"):
    when = f"start: {at(hours[0])}, duration: {hours[1] - hours[0]} h, speed: {speed}"
    return f"{{name: {name}, kind: {kind}, {when}, sensor: {{sweep_width: 0.3 NM}}, {more}}}"


def case(*units, more="", thing="stationary", sea="coast: none"):
    return datum(thing, "1 NM", sea, particles=20_000) + f"assets: [{', '.join(units)}]\n{more}"


def path_of(plan):
    return offsets(plan.tracks["A"].lat, plan.tracks["A"].lon)


def line_of(plan):
    return shapely.linestrings(path_of(plan).real, path_of(plan).imag)


@pytest.mark.parametrize(("kind", "speed"), [("helicopter", "90 kt"), ("small-boat", "8 kt")])
def test_the_planners_patterns_come_back_from_the_case_file_as_they_were(load, kind, speed):
    base = f"start_at: {place(-3 * NM)}"
    ours = load(case(unit(base, kind, speed, (1, 2)), thing="drifter", sea=SEA)).plan()
    patterns = ours.proposal.taskings[0].patterns
    here = Position(*lat_lon(0j))
    own = f"{base}, own_search: {json.dumps(list(map(as_entry, moved(patterns, here, here))))}"
    theirs = load(case(unit(own, kind, speed, (1, 2)), thing="drifter", sea=SEA)).plan()
    (tasking,) = theirs.scored.proposal.taskings
    assert tasking.by_hand
    assert [each.name for each in tasking.patterns] == [each.name for each in patterns]
    assert line_of(theirs).hausdorff_distance(line_of(ours)) < 30
    assert theirs.pos == pytest.approx(ours.pos, abs=0.005)


@pytest.mark.parametrize(("base", "hours"), [(-3 * NM, (1, 3)), (4j * NM, (2, 6))])
def test_it_follows_the_base_and_the_shift(load, base, hours):
    plan = load(
        case(unit(f"{LADDER}, start_at: {place(base)}, end_at: {place(base)}", hours=hours))
    ).plan()
    assert path_of(plan)[[0, -1]] == pytest.approx([base, base], abs=1)
    assert plan.tracks["A"].time[0] == T0 + hours[0] * HOUR
    (pattern,) = plan.scored.proposal.taskings[0].patterns
    assert pattern.name == "parallel"
    assert offsets(*np.array(pattern.corners).T) == pytest.approx(ladder(2 * NM, NM / 2, 4), abs=2)


def test_what_a_shorter_shift_leaves_out_is_told(load):
    plan = load(case(unit(f"{LADDER}, end_at: {place(3 * NM)}", hours=(1, 1.75)))).plan()
    assert plan.tracks["A"].duration == pytest.approx(0.75 * 0.85 * HOUR, abs=2)
    assert path_of(plan)[-1] == pytest.approx(3 * NM, abs=1)
    assert "does not fit its time" in str(plan)


def test_a_transit_goes_round_a_later_keep_out_but_a_search_in_one_is_not_exported(load, tmp_path):
    boat = unit(f"{LADDER}, start_at: {place(-5 * NM - 0.75j * NM)}")
    plan = load(case(boat, more=f"keep_out: [{square(900, -3 * NM - 0.75j * NM)}]")).plan()
    assert not line_of(plan).intersects(shapely.Point(-3 * NM, -0.75 * NM).buffer(900))
    plan.save(tmp_path / "a.gpx")
    plan = load(case(boat, more=f"keep_out: [{square(900)}]")).plan()
    assert not plan.to_dict()["assets"]["A"]["is_safe"]
    plan.save(tmp_path / "a.png")
    with pytest.raises(lastknown.InputError, match="enters a keep-out area"):
        plan.save(tmp_path / "b.gpx")


def test_two_aircraft_laid_over_each_other_need_two_heights(load, tmp_path):
    def plan(feet):
        pair = (
            unit(f"{LADDER}, altitude: {h} ft", "helicopter", "90 kt", name=n)
            for n, h in zip("AB", feet, strict=True)
        )
        return load(case(*pair)).plan()

    plan([500, 1000]).save(tmp_path / "a.gpx")
    with pytest.raises(lastknown.InputError, match=r"passes .* from B"):
        plan([500, 600]).save(tmp_path / "a.gpx")


def test_a_boat_finds_its_own_way_out_of_harbour(load, tmp_path):
    mole = shapely.box(-3 * NM, -2 * NM, -2.8 * NM, 9 * NM)
    write_shape(tmp_path / "land.geojson", mole)
    plan = load(
        case(unit(f"{LADDER}, start_at: {place(-4 * NM)}"), sea="coast: land.geojson")
    ).plan()
    assert not line_of(plan).intersects(mole)
    assert plan.to_dict()["assets"]["A"]["caution"] is None


def test_a_drawn_route_is_cut_into_flights_that_the_battery_can_fly(load):
    corners = ladder(1500, 100, 12)
    route = f"own_search: [{{pattern: free, waypoints: [{', '.join(map(place, corners))}]}}]"
    drone = unit(f"{route}, battery: 25 min, altitude: 60 m, start_at: {place()}", "drone", "6 m/s")
    plan = load(case(drone)).plan()
    flights = plan.tracks["A"].pieces()
    assert len(flights) >= 3
    for flight in flights:
        assert flight.duration <= 25 * 60 * 0.85 + 1
        assert offsets(flight.lat, flight.lon)[[0, -1]] == pytest.approx([0, 0], abs=1)
    assert line_of(plan).buffer(1).covers(shapely.linestrings(corners.real, corners.imag))


def test_a_track_stored_for_a_unit_follows_it_and_leaves_with_it(load, tmp_path):
    corners = ladder(2 * NM, NM / 2, 4)
    write_gpx(tmp_path / "a.gpx", (corners, flown(corners, 1, 12 * KNOT)))
    stored = "own_plan: [{track: a.gpx, asset: A, sensor: {sweep_width: 0.3 NM}}]"
    plan = load(case(unit(f"start_at: {place(-3 * NM)}", hours=(2, 5)), more=stored)).plan()
    assert plan.scored.proposal.taskings[0].by_hand
    assert (path_of(plan)[0], plan.tracks["A"].time[0]) == pytest.approx(
        (-3 * NM, T0 + 2 * HOUR), abs=1
    )
    assert "own_plan" not in load(case(unit("", name="B"), more=stored)).plan().to_dict()


def test_a_radio_report_of_a_pattern_counts_as_its_track_would(load, tmp_path):
    corners, sensor = ladder(2 * NM, NM / 2, 4), "sensor: {sweep_width: 0.3 NM}"
    write_gpx(tmp_path / "a.gpx", (corners, flown(corners, 1, 12 * KNOT)))
    report = (
        f"pattern: parallel, start_point: {place(corners[0])}, {WORDS}, speed: 12 kt, time: {at(1)}"
    )
    for done in ("100%", "60%"):
        logged, reported = (
            load(datum("drifter", "1 NM", SEA) + f"evidence: [{{{entry}, done: {done}, {sensor}}}]")
            .belief()
            .pos
            for entry in ("track: a.gpx", report)
        )
        assert 0.1 < reported == pytest.approx(logged, abs=0.002)


def test_flew_the_plan_part_done_in_poorer_visibility(cli):
    helo = f"name: Helo, kind: helicopter, speed: 90 kt, start: {at(5)}, duration: 2 h"
    helo += f", start_at: {place(-30 * NM)}, end_at: {place(-30 * NM)}"
    helo += ", sensor: {visual: helicopter, visibility: 20 NM, wind: 5 kt}"
    text = datum("life-raft", "9 NM", f"{SEA}, wind: {{speed: 0 kt}}", particles=5000)
    Path("case.yaml").write_text(f"format: 1\n{text}assets: [{{{helo}}}]\n")
    planned = lastknown.load("case.yaml").plan()
    planned.save("plan.gpx")
    report = "--track", "plan.gpx", "--asset", "Helo", "--done", "60%", "--visibility", "3 NM"
    assert cli("log", "case.yaml", *report)[0] == 0
    (search,) = lastknown.load("case.yaml").file.problem.searches
    start, end = planned.proposal.taskings[0].on_scene
    assert search.period.end == pytest.approx(start + 0.6 * (end - start), abs=1)
    assert search.sensor.widest < 0.8 * planned.proposal.taskings[0].unit.sensor.widest

    review = json.loads(cli("review", "case.yaml", "--json")[1])
    assert review["effort"]["Helo"]["hours"] == pytest.approx(search.period.duration / HOUR)
    assert review["pos"] == pytest.approx(review["objects"]["life-raft"]["pos"])
    more = review["another_day"]
    assert 1 - more["cumulative_pos"] == pytest.approx((1 - review["pos"]) * (1 - more["pos"]))
    assert more["pos"] > 0.05
