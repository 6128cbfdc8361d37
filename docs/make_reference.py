"""Write case-file.md from the entries' declarations: python docs/make_reference.py"""

from pathlib import Path

from lastknown.search.case import (
    assets,
    environment,
    evidence,
    inshore,
    scenarios,
    schema,
    sensors,
    sequels,
    stories,
    terrain,
)
from lastknown.search.case.keys import EVIDENCE, MOVES, SCENARIOS, SENSORS, keys_of
from lastknown.search.case.text_edit import as_typed

INTRODUCTION = """# The case file

`docs/make_reference.py` writes this page from the schema. [Sea](sea.md), [inshore](inshore.md),
[seabed](seabed.md), [land](land.md) and [planning](planning.md) have examples; [files](files.md)
has the spellings of positions and times.

- Units are NM, km, m, ft, yd and sm; kt, m/s, km/h and mph; and d, h, min and s.
- A probability is `30%`, `0.3` or `3 in 10`.
- What may be uncertain is one value, `{from: ..., to: ...}` or `{mean: ..., sigma: ...}`.
- An unknown key is an error. Inside `{...}` or `[...]`, put quotes round a value with a comma.
"""


def row(name, key):
    is_plain = type(key.default) in (int, float, str) and key.default not in (0, "", float("inf"))
    default = "required" if key.required else key.spelling.written(key.default) if is_plain else ""
    options = f" One of: {', '.join(key.spelling.options)}." * bool(key.spelling.options)
    return f"| `{name}` | {default} | {key.meaning}{options} |\n"


def table(title, entry, common=None):
    shared = keys_of(common) if common else {}
    rows = [row(name, key) for name, key in keys_of(entry).items() if name not in shared]
    return f"\n{title}\n\n| key | default | meaning |\n|---|---|---|\n" + "".join(rows)


def family(title, common, kinds):
    text = table(f"## {title}", common) if common.model_fields else f"\n## {title}\n"
    for key, kind in sorted(kinds.items()):
        example = f"{kind.label} ({', '.join(kind.domains)}): `{as_typed(kind.example)}`"
        text += table(f"### `{key}`\n\n{example}", kind.entry, common)
    return text


def reference():
    parts = {
        "Environment": environment.EnvironmentEntry,
        "A steady flow": environment.Steady,
        "Forecast files": environment.Files,
        "A river": inshore.RiverEntry,
        "A tide": inshore.TideEntry,
        "Assets": assets.AssetEntry,
        "Doubts": schema.DoubtEntry,
        "Terrain": terrain.TerrainEntry,
        "Segments": terrain.SegmentEntry,
        "Hazards": scenarios.HazardEntry,
        "A change of object": scenarios.ChangeEntry,
        "A drowning": scenarios.DrowningEntry,
        "Waypoints": stories.WaypointEntry,
        "Lines of bearing": stories.BearingEntry,
        "Listening stations": stories.ArrivalEntry,
    }
    return (
        INTRODUCTION
        + table("## The top", schema.CaseEntry)
        + family("Scenarios", scenarios.ScenarioEntry, SCENARIOS)
        + family("Steps under `then`", sequels.MoveEntry, MOVES)
        + family("Evidence", evidence.EvidenceEntry, EVIDENCE)
        + family("Sensors", sensors.SensorEntry, SENSORS)
        + "".join(table(f"## {title}", entry) for title, entry in parts.items())
    )


if __name__ == "__main__":
    Path(__file__).with_name("case-file.md").write_text(reference(), encoding="utf-8")
