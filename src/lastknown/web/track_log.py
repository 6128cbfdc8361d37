"""Log a crew's GPS file: choose the track, trim the transit, say what searched it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from math import ceil, floor
from pathlib import Path
from typing import Any

from nicegui import ui

from lastknown.earth.cleaning import searched_path
from lastknown.earth.geodesy import Window
from lastknown.earth.times import Period, as_datetime, parse_time
from lastknown.earth.track import Track
from lastknown.earth.units import format_duration
from lastknown.errors import InputError
from lastknown.formats.tracks import may_lack_zone, simultaneous
from lastknown.search.case.keys import EVIDENCE
from lastknown.search.case.record import time_on_scene
from lastknown.web.fields import moment
from lastknown.web.form import Form, Reader
from lastknown.web.shapes import shape_of
from lastknown.web.sidebar import Sidebar, Submit
from lastknown.web.widgets import box, select, text

ALL = ""


def log_track(side: Sidebar, path: Path, tracks: list[Track], columns: dict[str, str]) -> None:
    def build(form: Form) -> Submit:
        names = list(dict.fromkeys(track.name for track in tracks))
        options = {name: name for name in names} | {ALL: "All, one after another"}
        assets = {str(entry.get("name")): entry for entry in side.session.view.entries("assets")}
        in_turn = all(track.timed for track in tracks) and not simultaneous(tracks)
        one_unit = names[1:] and in_turn and not assets.keys() & names
        which = select(options, "Track", ALL if one_unit else names[0], with_input=True)
        which.visible = len(names) > 1

        def trimming() -> Reader:
            chosen = [track for track in tracks if which.value in (ALL, None, track.name)]
            return _trimming(side, form, searched_path(Track.chain(path.stem, chosen)).track)

        when = _rebuilt(which, trimming)
        # Only a name in the file can say whose track it is; a guess would credit the wrong sensor.
        guess = next((name for name in assets if name in names[:1]), None)
        unit = select({name: name for name in assets} | {ALL: "Another unit"}, "Searched by", guess)
        unit.value, unit.visible = unit.value if assets else ALL, bool(assets)

        def details() -> Reader:
            if unit.value is None:
                return dict
            case = side.session.view.case
            stated = case.searcher(unit.value) if case and unit.value else {}
            known = {key: stated.pop(key) for key in ("asset", "kind") if key in stated}
            blank = {
                "name": unit.value or path.stem,
                "sensor": {"sweep_width": ""},
                "reliability": "",
                "done": "",
            }
            if side.session.view.zone and may_lack_zone(path):
                blank["timezone"] = ""
            read = form.group(blank | stated, EVIDENCE["track"].keys)
            return lambda: known | read()

        who = _rebuilt(unit, details)
        again = ui.checkbox("Logged again, for a second sensor").props("dense")

        async def submit() -> None:
            if unit.value is None:
                raise InputError("say which unit searched this track")
            chosen = {"unit": which.value if names[1:] else None, "columns": columns}
            chosen["again"] = "yes" if again.value else None
            times, case = when(), side.session.view.case
            if case and not any(track.timed for track in tracks) and not times.get("time"):
                times |= time_on_scene(case, unit.value)
            await side.session.add("evidence", {"name": "", "track": path} | who() | chosen | times)
            side.tabs.value = "Evidence"

        return submit

    side.open(f"Log {path.name}", "Log it", build)


def _rebuilt(choice: ui.select, build: Callable[[], Reader]) -> Reader:
    """Inputs that are made afresh whenever the choice changes."""
    holder, readers = box("stack"), list[Reader]()

    def rebuild() -> None:
        with holder.clear():
            readers[:] = [build()]

    choice.on_value_change(rebuild)
    rebuild()
    return lambda: readers[0]()


def _trimming(side: Sidebar, form: Form, track: Track) -> Reader:
    if not track.joined.any():
        text("This track has no two fixes in a row with rising times.", "caution")
        return dict
    side.chart.fit(Window.around(track.lat, track.near(side.session.view.near).lon).padded(50))
    summary = text("", "pattern")
    if not track.timed:
        _preview(side, track, track)
        summary.set_text(f"{side.session.view.length(track.length)}, with no times.")
        if not side.map.time.bar.visible:  # nothing moves, so when does not matter
            return dict
        start, speed = (
            form.text(moment("Began at"), ""),
            form.text(EVIDENCE["track"].keys["speed"], ""),
        )
        return lambda: {"time": start.value, "speed": speed.value}
    first, last = floor(track.period.start), ceil(track.period.end)
    text("Drag the ends in to leave out the transit.", "caption")
    ends = ui.range(min=0, max=last - first, value={"min": 0, "max": last - first}).classes("trim")
    start, end = (
        form.text(moment(label), _clock(time))
        for label, time in (("Search began", first), ("Search ended", last))
    )

    def dragged(event: Any) -> None:
        for key, field in (("min", start), ("max", end)):
            if event.value[key] != event.previous_value[key]:  # the other may have been typed
                field.value = _clock(first + event.value[key])

    def show() -> None:
        with suppress(InputError):
            period = Period(*(parse_time(each.value, form.zone()) for each in (start, end)))
            kept = track.during(period) if period.duration > 0 else None
            _preview(side, track, kept)
            gaps, length = len(track.pieces()) - 1, side.session.view.length
            summary.set_text(
                f"{length(kept.length if kept else 0)} of {length(track.length)} counts as "
                f"searched, in {format_duration(max(period.duration, 0))}."
                + f" {gaps} gap{'s' * (gaps > 1)} in the log will not count."
                * (gaps > 0)
            )

    ends.on_value_change(dragged)
    start.on_value_change(show)
    end.on_value_change(show)
    show()
    return lambda: {"time": {"from": start.value, "to": end.value}}


def _clock(time: float) -> str:
    return f"{as_datetime(time):%Y-%m-%d %H:%M:%S}Z"


def _preview(side: Sidebar, whole: Track, kept: Track | None) -> None:
    shapes = (
        shape_of(whole, "trimmed", side.session.view.near),
        shape_of(kept, "draft", side.session.view.near),
    )
    side.chart.show("draft", [replace(shape, anchor=None) for shape in shapes if shape])
