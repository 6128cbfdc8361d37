"""The log is a record: an edit to the segments or the time zone must not rewrite it.

So before an edit is saved, each entry that it would change is given its own copy of what it relied
on, and so is each new entry of evidence.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, tzinfo
from pathlib import Path
from typing import Any

import numpy as np

from lastknown.earth.times import NoZone, as_datetime, format_iso, parse_time
from lastknown.earth.track import Track
from lastknown.errors import InputError
from lastknown.formats.geojson import write_features
from lastknown.formats.tables.fixes import Hints
from lastknown.formats.tracks import may_lack_zone, read_tracks
from lastknown.formats.yaml_document import Document, Location, texts_in
from lastknown.search.case.build import CaseFile
from lastknown.search.case.text_edit import value_at
from lastknown.search.domain import Domain

TIMED_LISTS = ("scenarios", "assets", "own_plan", "evidence")
Pins = Iterator[tuple[Location, Any]]


def time_on_scene(case: CaseFile, asset: str) -> dict[str, Any]:
    """For a debrief that gives no time. At sea the hour matters too much to be assumed."""
    period = next((each.period for each in case.entry.assets if each.name == asset), None)
    if period is None or case.domain is Domain.SEA:
        return {}
    return {"time": {"from": format_iso(period.start), "to": format_iso(period.end)}}


def pins(before: Document, after: Document, folder: Path, scratch: Path) -> Pins:
    """The further changes that keep the record. Files that they name are written in `scratch`."""
    try:
        earlier = CaseFile(before, folder)
    except InputError:  # a case that could not be read had no meaning to keep
        return
    with suppress(InputError):  # nor had segments that could not
        yield from _grounds(earlier, after, scratch)
    yield from _zones(earlier, after)


def _entries(document: Document, key: str) -> list[dict[str, Any]]:
    items = value_at(document.data, (key,))
    return [e if isinstance(e, dict) else {} for e in items] if isinstance(items, list) else []


def _grounds(earlier: CaseFile, after: Document, scratch: Path) -> Pins:
    old = _entries(earlier.document, "evidence")
    redrawn = value_at(earlier.document.data, ("segments",)) != value_at(after.data, ("segments",))
    for index, entry in enumerate(_entries(after, "evidence")):
        name = entry.get("segment")
        is_new = index >= len(old) or old[index].get("segment") != name
        if not name or not (is_new or (redrawn and "ground" not in entry)):
            continue
        shape = next((each.shape for each in earlier.prior.segments if each.name == name), None)
        if shape is not None:
            path = (
                scratch
                / str(index)
                / f"searched-{re.sub(r'[^0-9A-Za-z]+', '-', name)[:40]}.geojson"
            )
            path.parent.mkdir()
            write_features(path, [(shape, {"name": name})])
            yield ("evidence", index, "ground"), path


def _zones(earlier: CaseFile, after: Document) -> Pins:
    if not (zone := earlier.entry.timezone):
        return
    name = value_at(earlier.document.data, ("timezone",))
    rezoned = value_at(after.data, ("timezone",)) != name
    logged = len(earlier.entry.evidence)
    for key in TIMED_LISTS:
        for index, entry in enumerate(_entries(after, key)):
            is_new = key == "evidence" and index >= logged
            if not (rezoned or is_new) or "timezone" in entry:
                continue
            if _has_local_time(entry, zone) or _has_local_log(entry, earlier, is_new):
                yield (key, index, "timezone"), name
    environment = value_at(after.data, ("environment",)) or {}
    has_table = any(may_lack_zone(Path(text)) for text in texts_in(environment))
    has_almanac = isinstance(value_at(environment, ("tide",)), dict)
    if rezoned and "timezone" not in environment and (has_table or has_almanac):
        yield ("environment", "timezone"), name


def _has_local_time(entry: dict[str, Any], zone: tzinfo) -> bool:
    return any(_is_time(text, zone) and not _is_time(text, None) for text in texts_in(entry))


def _has_local_log(entry: dict[str, Any], case: CaseFile, is_new: bool) -> bool:
    """Whether it names a log whose times give no zone."""
    name = next((entry[key] for key in ("track", "buoy", "overboard") if key in entry), None)
    if not isinstance(name, str) or not may_lack_zone(path := case.folder / name):
        return False
    columns = entry.get("columns")
    hints = Hints(columns if isinstance(columns, dict) else {}, case.starts.first)
    try:
        read_tracks(path, None, hints)
    except NoZone:
        if is_new:
            _refuse_if_utc(read_tracks(path, UTC, hints), path, entry, case)
        return True
    except InputError:
        pass  # it is refused later, with its line
    return False


def _refuse_if_utc(in_utc: list[Track], path: Path, entry: dict[str, Any], case: CaseFile) -> None:
    """Many loggers write UTC without saying so. The unit's time on scene can show it."""
    shift = next((a.period for a in case.entry.assets if a.name == entry.get("asset")), None)
    zone, times = case.entry.timezone, np.concatenate([track.time for track in in_utc])
    if not (
        shift and zone and (offset := zone.utcoffset(as_datetime(shift.start).astimezone(zone)))
    ):
        return
    readings = times, times - offset.total_seconds()
    if_utc, if_local = (np.mean((shift.start <= t) & (t <= shift.end)) for t in readings)
    if if_utc > if_local + 0.25:
        raise InputError(
            f"the times in {path.name} give no zone. They fit {entry['asset']}'s time on scene "
            f"better as UTC than as {zone}. Give the entry its `timezone`: UTC or {zone}."
        )


def _is_time(text: str, zone: tzinfo | None) -> bool:
    try:
        parse_time(text, zone)
    except InputError:
        return False
    return True
