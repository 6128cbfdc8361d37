"""The command that adds and retracts evidence."""

import contextlib
from json import dumps
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from lastknown.api import Belief, Case, load
from lastknown.cli.entry_options import EntryOptions, entry_and_sensor
from lastknown.cli.terminal import Columns, Json, named_columns
from lastknown.earth.track import Track
from lastknown.errors import InputError, suggestion
from lastknown.formats.tables.fixes import Hints
from lastknown.formats.tracks import read_tracks
from lastknown.search.case.edit import add_evidence, set_retraction, set_value
from lastknown.search.case.keys import EVIDENCE, SENSORS
from lastknown.search.case.record import time_on_scene
from lastknown.search.case.sensors import SensorEntry
from lastknown.search.case.values import NO
from lastknown.search.report.belief_summary import change_summary, evidence_summary

FLOWN = {"track", "pattern"}  # the kinds of entry that have a sensor


def log(
    case: Path,
    /,
    *,
    entry: Annotated[EntryOptions | None, Parameter(name="*")] = None,
    asset: str | None = None,
    column: Columns = None,
    start: Annotated[str | None, Parameter(name="--from")] = None,
    to: str | None = None,
    retract: int | None = None,
    reason: str | None = None,
    restore: int | None = None,
    clear: int | None = None,
    json: Json = False,
) -> None:
    """Add, retract or list evidence, and show what it does to the odds.

    The options are the keys of the case file. A value with keys of its own is typed as it is
    there, such as --lateral-range "{0 m: 80%, 150 m: 20%}". Corners have semicolons between. Files
    are copied beside the case.

    Args:
        case: The case file.
        asset: The asset that searched. Its sortie is then over, and is not planned again. A track
            takes its sensor, and a search that gives no time takes its time on scene.
        start: With --to, a period. For a track it leaves out the transit. Alone, where a
            bearing was taken.
        to: The end of that period.
        retract: The number of an entry that is to count for nothing. It stays in the file.
        reason: Why it is retracted.
        restore: The number of a retracted entry that is to count again.
        clear: The number of a contact that was looked at and is not the object.
    """
    loaded = load(case)
    new, sensor = entry_and_sensor(entry or EntryOptions())
    kind = EVIDENCE.kind_of(new)
    if kind and "from" in kind.keys and start and to is None:
        new["from"], start = start, None
    if (start is None) != (to is None) or (start and "time" in new):
        raise InputError("give either --time, or both --from and --to")
    new |= {"time": {"from": start, "to": to}} if start else {}
    new |= {"columns": named_columns(column)} if column else {}
    new = _with_sensor(new, sensor, asset, loaded)
    if sum(map(bool, (new, retract is not None, restore is not None, clear is not None))) > 1:
        raise InputError("add, retract, restore or clear one entry at a time")
    if retract is not None and (reason or "no").strip().lower() in ("", *NO):
        raise InputError("say why it is retracted, with --reason")

    before, beliefs = None, list[Belief]()
    # A case that the evidence has made impossible must still be open to a retraction.
    with contextlib.suppress(InputError):
        before = loaded.belief()
    if new:
        changed = add_evidence(case, new, lambda file: beliefs.append(Case(file).belief()))
    elif clear is not None:
        if ("evidence", clear - 1, "contact") not in loaded.file.document.nodes:
            raise InputError(f"entry {clear} is not a contact; `lastknown log {case}` lists them")
        location = "evidence", clear - 1, "cleared"
        changed = set_value(case, location, "yes", lambda file: beliefs.append(Case(file).belief()))
    elif (number := retract if restore is None else restore) is not None:
        check = (lambda file: None) if restore is None else (lambda file: Case(file).belief())
        changed = set_retraction(case, number, reason if restore is None else None, check)
        with contextlib.suppress(InputError):
            beliefs.append(Case(changed).belief())
    else:
        changed, beliefs, before = loaded.file, [before] if before else [], None
    if json:
        print(dumps((beliefs or [Case(changed).belief()])[0].to_dict(), indent=2))
    elif beliefs:
        print(change_summary(changed, before.snapshot if before else None, beliefs[0].snapshot))
    else:
        print(evidence_summary(changed, None) or "There is no evidence yet.")


def _with_sensor(
    entry: dict[str, Any], sensor: dict[str, Any], asset: str | None, case: Case
) -> dict[str, Any]:
    if asset is not None:
        names = [each.name for each in case.file.entry.assets]
        if asset not in names:
            raise InputError(f"the case has no asset '{asset}'. {suggestion(asset, names)}")
        entry = _by_asset(entry, names.index(asset), case)
        if entry.keys() & FLOWN:
            stated = case.file.searcher(asset)
            if "pattern" in entry and "speed" not in entry:
                stated["speed"] = case.file.document.data["assets"][names.index(asset)]["speed"]
            planned = stated.pop("sensor")
            entry |= stated | entry
            if (sensor.keys() & SENSORS.keys()) - planned.keys():
                # Another kind of sensor still has the same layback, searchers and doubts.
                planned = {key: planned[key] for key in SensorEntry.model_fields if key in planned}
            sensor = planned | sensor
    if entry.keys() & FLOWN and not sensor:
        raise InputError("say what searched the track: --asset, --sweep-width or --visual")
    return entry | ({"sensor": sensor} if sensor else {})


def _by_asset(entry: dict[str, Any], index: int, case: Case) -> dict[str, Any]:
    file = case.file
    asset = file.entry.assets[index].name
    kind = EVIDENCE.kind_of(entry)
    if not (kind and "asset" in kind.keys):  # a clue only bears the name of the unit that saw it
        return entry | {"name": f"{asset}: {entry['name']}" if "name" in entry else asset}
    entry, is_timed = entry | {"asset": asset}, False
    if "track" in entry:
        hints = Hints(entry.get("columns", {}), file.starts.first)
        tracks = read_tracks(entry["track"], file.context.of_entry(entry).zone, hints)
        assets = [each.name for each in file.entry.assets]
        entry = (
            entry if "unit" in entry else entry | _own_track(entry["track"], tracks, asset, assets)
        )
        is_timed = any(t.timed for t in tracks if entry.get("unit") in (None, t.name))
    return entry if is_timed or "time" in entry else entry | time_on_scene(file, asset)


def _own_track(path: Path, tracks: list[Track], asset: str, assets: list[str]) -> dict[str, str]:
    """A plan's file holds every unit's track, and one unit must not be credited with them all."""
    names = {track.name for track in tracks}
    if asset in names:
        return {"unit": asset} if len(names) > 1 else {}
    if any(name.partition(": ")[0] in assets for name in names.difference(assets)):
        raise InputError(
            f"{path.name} holds the outlines of segments, which are not tracks. Log the unit's own "
            "GPS file, or each segment with --segment and --pod."
        )
    if others := sorted(names.intersection(assets)):
        raise InputError(
            f"{path.name} has a track called '{others[0]}' and none called '{asset}'. "
            f"Say which {asset} searched, with --unit."
        )
    return {}
