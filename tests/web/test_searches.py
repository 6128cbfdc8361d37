"""Whole searches in Chromium. What the page says is checked against the library, from the file."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from scenes import datum, write_gpx

import lastknown
from lastknown.earth.units import format_chance
from lastknown.formats.tracks import read_track

PLAN_POS = ".summary .figure"


def add_unit_and_plan(user, kind, **values):
    user.tab("Plan")
    user.menu("Add unit", kind)
    user.fill(values)
    user.submit("Add")
    user.press("Plan")
    expect(user.find(PLAN_POS)).to_be_visible()


def test_a_search_at_sea_from_the_empty_page(visit, root, tmp_path):
    user, path = visit(), root / "skiff/case.yaml"
    user.fill({"Name of the case": "Skiff", "Last known position": "47 75N 125W"})
    user.sees("75 minutes is 60 or more")
    user.fill({"Last known position": "N47°54' W125°", "At what time": "091400Z JUN 26"})
    user.sees("47°54.00'N 125°00.00'W")
    user.fill({"Current speed": "0.5 kt", "Current toward": "340"})
    user.fill({"Wind speed": "14 kt", "Wind from": "220"})
    user.press("Show the map")
    user.sees_map("2026-06-09 14:00Z")
    user.find(".pin.scenario").hover()
    user.sees(re.compile(r"47°5(3\.9|4\.0)\d'N 12(4°59\.9|5°00\.0)\d'W"), ".cursor")
    user.sees("NM", ".scale")
    user.sees("% per square NM", ".key")

    user.menu("Add scenario", "Area")
    user.click_map((-150, 0), (-60, 60), (-150, 120))
    user.press("Finish")
    user.sees("3 points")
    user.submit("Add")
    user.page.get_by_role("slider", name="Weight of Area 1").click()
    user.sees("83.3%", ".sidebar")
    user.drag(user.find(".pin.scenario").first, 0, -80)
    expect(user.find(".card").first).not_to_contain_text("47°54.00'N")
    fix = lastknown.load(path).file.entry.scenarios[0].position
    assert (fix.lat > 47.91, fix.lon) == (True, pytest.approx(-125, abs=0.002))

    user.press("Play")
    user.sees_map(re.compile("15:"))
    user.press("Pause")
    expect(user.page.get_by_role("button", name="Play")).to_be_visible()
    user.fill({"Map at": "2026-06-09 17:40Z"})
    user.field("Map at").press("Enter")
    user.sees_map("2026-06-09 17:40Z")
    peak = lastknown.load(path).belief("2026-06-09 17:40Z").snapshot.map.peak
    expect(user.fact("Likeliest place")).to_have_text(str(peak))

    add_unit_and_plan(user, "Helicopter", **{"Time available": "1 h"})
    planned = user.find(PLAN_POS).inner_text()
    assert user.download("Briefing").startswith(b"%PDF")
    flown = user.download("Files for crews", "GPX routes and tracks")

    user.drag(user.find(".pin.plan"), 70, 0)
    user.sees(f"The planner's own gave {planned}")
    case = lastknown.load(path)
    own = case.plan().pos  # the route drawn by hand is flown at every door
    expect(user.find(PLAN_POS)).to_have_text(format_chance(own))
    assert own < float(planned[:-1]) / 100 - 0.01
    (tmp_path / "moved.gpx").write_bytes(user.download("Files for crews", "GPX routes and tracks"))
    moved = read_track(tmp_path / "moved.gpx")
    assert np.allclose(moved.lon, case.plan().tracks["Helicopter 1"].lon, rtol=0, atol=1e-6)
    assert case.file.entry.assets[0].own_search[0].legs  # it is still a pattern
    user.press("Redraw")
    user.click_map((-50, 0), (50, 0), (50, 50))
    user.press("Finish")
    user.sees("by 3 waypoints")
    assert user.download("Briefing").startswith(b"%PDF")
    user.press("Back to the planner's")
    expect(user.find(PLAN_POS)).to_have_text(planned)

    user.drop("flown.gpx", flown)
    user.drag(user.find(".trim .q-slider__thumb").first, 100, 0)
    expect(user.field("Search began")).not_to_have_value("2026-06-09 17:45:00Z")
    user.submit("Log it")
    pos = lastknown.load(path).belief().pos
    assert 0 < pos < float(planned[:-1]) / 100 - 0.01
    expect(user.fact("POS so far")).to_have_text(format_chance(pos))
    user.sees(format_chance(pos), ".pos-chart")
    user.press("Retract")
    user.fill({"Why": "the wrong day"})
    user.submit("Retract")
    expect(user.fact("POS so far")).to_have_count(0)
    user.press("Restore")
    expect(user.fact("POS so far")).to_have_text(format_chance(pos))
    assert (path.parent / "flown.gpx").read_bytes() == flown


def test_a_search_on_land_from_the_empty_page_on_a_tablet(visit, root):
    user, path = visit(width=820, height=1180, has_touch=True), root / "hiker/case.yaml"
    user.press("On land")
    user.choose("Who, and in what terrain", "hiker-temperate-mountain")
    user.fill({"Name of the case": "Hiker", "Time zone (optional)": "America/Denver"})
    user.fill({"Last known position": "12T VL 33000 15000", "At what time": "2026-06-09 09:00"})
    user.sees("2026-06-09 15:00Z")
    user.press("Show the map")
    user.sees_map()
    for corners in ([(0, 0), (40, 0), (40, 40)], [(-5, 0), (-45, 0), (-45, -40)]):
        user.press("Draw")
        user.click_map(*corners)  # and Add finishes the drawing
        user.submit("Add")
    add_unit_and_plan(user, "Team")
    expect(user.find(PLAN_POS)).to_have_text(format_chance(lastknown.load(path).plan().pos))
    user.sees("Segment S ")
    assert user.download("Briefing").startswith(b"%PDF")

    user.tab("Evidence")
    user.menu("Add evidence", "Segment searched")
    user.fill({"Segment": "S 1", "Probability of detection": "60%", "Time": "2026-06-09 14:00"})
    user.submit("Add")
    expect(user.fact("POS so far")).to_have_text(format_chance(lastknown.load(path).belief().pos))


def test_a_search_on_the_seabed_from_the_empty_page(visit, root):
    user = visit()
    user.press("On the seabed")
    expect(user.field("Position error")).to_have_value("500 m")
    user.fill({"Name of the case": "Wreck", "Last known position": "40N 179 59.9E"})
    user.press("Show the map")
    user.sees_map()
    user.menu("Add scenario", "Route")
    user.click_map((-100, 0), (100, 0), (150, 80))
    user.press("Finish")
    user.sees("3 points")
    user.fill({"Position error": "100 m", "Speed": "fast"})
    user.press("Add")
    user.sees("fast", ".form .complaint")
    user.fill({"Speed": "8 kt"})
    user.submit("Add")
    route = lastknown.load(root / "wreck/case.yaml").file.entry.scenarios[1].voyage
    assert [round(waypoint.at.lon) for waypoint in route] == [180, -180, -180]
    add_unit_and_plan(user, "Submersible", **{"Time available": "2 h"})
    assert b"Submersible 1" in user.download("Files for crews", "KML, for Google Earth")


def test_a_flare_and_a_fall_overboard_from_the_menus(visit, root, tmp_path):
    path = root / "ferry/case.yaml"
    path.parent.mkdir()
    path.write_text("format: 1\n" + datum("drifter", sea="current: {speed: 0 kt}", particles=5000))
    write_gpx(tmp_path / "ship.gpx", ([0, 9000], [-1, 1]))
    user = visit(path)
    user.sees_map()
    user.menu("Add scenario", "Flare")
    user.fill({"Seen from": "40N 40W", "Mean": "045", "From": "2 NM", "To": "5 NM"})
    user.submit("Add")
    with user.page.expect_file_chooser() as chooser:
        user.menu("Add scenario", "Overboard, from a ship's log…")
    chooser.value.set_files(tmp_path / "ship.gpx")
    user.sees("New scenario: overboard")
    user.submit("Add")
    assert list(lastknown.load(path).belief().scenarios) == ["Datum", "Flare 1", "Overboard 1"]
