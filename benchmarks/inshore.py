"""The time of a river's map; the error of a tide's field; and plans in real straits, harbours and
rivers, as a share of the limit.

The waters were chosen before the inshore planner was written, and it was tuned on others. Each has
the built-in coast, a person in the water, and one lifeboat that starts where they fell in.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import shapely

import lastknown
from lastknown.earth.geodesy import Window
from lastknown.earth.positions import Position
from lastknown.earth.shorelines import built_in_shorelines
from lastknown.earth.times import Period, parse_time
from lastknown.forcing.field import velocity_at
from lastknown.forcing.inshore import noaa
from lastknown.forcing.inshore.flow import tide
from lastknown.forcing.inshore.site import Site

NOAA = "tide: nearest"
ISLAY = (
    "tide: {at: '55.85, -6.097', flood: 000, streams: {'2026-06-01 13:00Z': slack, "
    "'2026-06-01 16:05Z': 4.5 kt flood, '2026-06-01 19:10Z': slack, "
    "'2026-06-01 22:15Z': 4.5 kt ebb}}"
)
WATERS = {
    "Tacoma Narrows": ("47.2690, -122.5500", NOAA),
    "Golden Gate": ("37.8185, -122.4783", NOAA),
    "The Race": ("41.2350, -72.0600", NOAA),
    "Verrazzano Narrows": ("40.6060, -74.0420", NOAA),
    "Boston Harbor": ("42.3350, -70.9800", NOAA),
    "Sound of Islay": ("55.8500, -6.0970", ISLAY),
    "Detroit River": ("42.3220, -83.0400", "river: {at: 'PLACE', toward: 250, speed: 1.7 kt}"),
    "St Lawrence": ("46.3360, -72.5310", "river: {at: 'PLACE', toward: 040, speed: 2 kt}"),
}
CASE = """format: 1
object: person-in-water
scenarios: [{position: 'PLACE', sigma: 100 m, time: 2026-06-01 16:00Z}]
environment: {FLOW, wind: {speed: 10 kt, from: 250}}
assets:
  - name: Lifeboat
    kind: small-boat
    speed: 15 kt
    start: 2026-06-01 16:30Z
    duration: HOURS h
    start_at: 'PLACE'
    sensor: {sweep_width: 0.1 NM}
"""


def case_of(folder, place, flow, hours):
    text = CASE.replace("FLOW", flow).replace("PLACE", place).replace("HOURS", str(hours))
    (folder / "case.yaml").write_text(text)
    return lastknown.load(folder / "case.yaml")


def plans(folder, waters):
    print(f"{'water':20} hours    POS  of the limit  one more hour  seconds  patterns")
    for name, (place, flow) in waters.items():
        for hours in (1.5, 2.5):
            began = time.perf_counter()
            plan = case_of(folder, place, flow, hours).plan()
            seconds, (tasking,) = time.perf_counter() - began, plan.proposal.taskings
            print(
                f"{name:20} {hours:5} {plan.pos:6.1%} {plan.pos / plan.ideal_pos:13.0%} "
                f"{tasking.extra_hour:14.1%} {seconds:8.1f}  "
                + ", ".join(pattern.name for pattern in tasking.patterns),
                flush=True,
            )


def river_map(folder):
    """Ten kilometres of a river 200 m wide, with bends and an island, from the command line."""
    x = np.linspace(-500, 8200, 800)
    river = shapely.LineString(np.c_[x, 450 * np.sin(x / 550)]).buffer(100, cap_style="flat")
    river -= shapely.Point(1728, 0).buffer(40)
    site = Site(Position(45.0, 5.0))
    water = shapely.transform(river, lambda at: np.column_stack(site.unproject(at @ [1, 1j])[::-1]))
    (folder / "river.geojson").write_text(shapely.to_geojson(water))
    (folder / "river.yaml").write_text(
        "format: 1\nobject: person-in-water\n"
        "scenarios: [{position: '45, 5', sigma: 20 m, time: 2026-06-01 16:00Z}]\n"
        "environment: {water: river.geojson, wind: {speed: 3 kt, from: 250}, "
        "river: {at: '45, 5', toward: 050, speed: 1.5 kt}}\n"
    )
    command = [sys.executable, "-m", "lastknown", "map", folder / "river.yaml"]
    command += ["--at", "2026-06-01 18:00Z", "--out", folder / "river.png"]
    seconds = []
    for _ in range(4):
        began = time.perf_counter()
        said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        seconds.append(time.perf_counter() - began)
    cells = " ".join(said.split()).split("on cells of ")[1].split(";")[0]
    print(f"river of {river.area / 200_000:.0f} km on cells of {cells}: {min(seconds):.1f} s")


def tide_from_a_neighbour(pairs=80):
    """Each of some harmonic stations, predicted from the next nearest one over a day."""
    times = parse_time("2026-06-01 00:00Z") + np.arange(0, 25 * 3600, 1200.0)
    period, errors, refused = Period(times[0], times[-1]), [], 0
    harmonic = [s for _, s in noaa.stations_near(Position(40, -100)) if s["type"] == "harmonic"]
    for k in np.random.default_rng(0).permutation(len(harmonic)):
        place, truth = noaa.place_of(harmonic[k]), noaa.stream_of(harmonic[k]).at(times)
        others = (s for d, s in noaa.stations_near(place) if 500 < d < 5000 and s in harmonic)
        if np.abs(truth).max() < 0.5 or not (other := next(others, None)):
            continue
        lat, lon, stream = np.array([place.lat]), np.array([place.lon]), noaa.stream_of(other)
        try:
            field = tide(built_in_shorelines, place, stream).field(Window.around(lat, lon), period)
        except lastknown.InputError:
            refused += 1
            continue
        ours = np.array([velocity_at(field, time, lat, lon)[0] for time in times])
        errors.append(
            [
                np.linalg.norm(each - truth) / np.linalg.norm(truth)
                for each in (ours, stream.at(times))
            ]
        )
        if len(errors) == pairs:
            break
    print(f"tide at {len(errors)} stations from a neighbour ({refused} more were refused):")
    for name, own in zip(("by the field", "unchanged"), np.transpose(errors), strict=True):
        print(
            f"  {name:13} error, median and 90%: {np.median(own):.0%}, {np.quantile(own, 0.9):.0%}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        river_map(Path(scratch))
        tide_from_a_neighbour()
        plans(Path(scratch), WATERS)
