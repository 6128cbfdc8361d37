"""Plans in real straits, harbours and rivers, as a share of the limit; and the time of a river's
map.

The waters were chosen before the inshore planner was written, and it was tuned on others. Each has
the built-in coast, a person in the water, and one lifeboat that starts where they fell in.
"""

import sys
import tempfile
import time
from pathlib import Path

import lastknown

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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        plans(Path(scratch), {name: WATERS[name] for name in sys.argv[1:] or WATERS})
