"""A drowning in a river that the chart lacks, from the page."""

import numpy as np
from scenes import at, lat_lon, place

import lastknown

INLAND = 46.0, 2.0
BANKS = np.array([-2000 - 80j, 9000 - 80j, 9000 + 80j, -2000 + 80j])


def test_water_is_drawn_and_given_a_flow(visit, write_case):
    drowning = "drowning: {water_temperature: 15 C, depth: 4 m, chance: 60%}"
    case = write_case(
        "particles: 5000\nobject: drifter\n"
        f"scenarios: [{{position: {place(0j, INLAND)}, sigma: 20 m, time: {at(0)}, {drowning}}}]\n"
    )
    user = visit(case)
    user.sees("on land")
    user.menu("Water", "Draw it")
    corners = (f"{lat:.6f}, {lon:.6f}" for lat, lon in zip(*lat_lon(BANKS, INLAND), strict=True))
    user.fill({"Corners": "\n".join(corners)})
    user.submit("Add")
    user.menu("Flow", "River")
    user.fill({"At": "46, 2", "Flows toward": "090", "Speed": "1 kt"})
    user.submit("Save")
    user.sees_map()
    user.field("Map at").fill(at(1))
    user.field("Map at").press("Enter")
    user.sees("On the bottom", ".facts")
    assert 0.55 < lastknown.load(case).belief(at(1)).on_bottom < 0.65
