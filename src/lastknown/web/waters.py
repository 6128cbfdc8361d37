"""Narrow waters: the water that the chart lacks, a river's flow and the tide."""

from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from nicegui import ui

from lastknown.earth.units import format_duration
from lastknown.errors import InputError
from lastknown.search.case.environment import EnvironmentEntry
from lastknown.search.case.inshore import RiverEntry, TideEntry, water_items, with_more_water
from lastknown.search.case.keys import Key, keys_of
from lastknown.search.case.spellings import AREA, LENGTH
from lastknown.search.case.text_edit import as_typed, value_at
from lastknown.search.case.values import reader_of
from lastknown.search.domain import Domain
from lastknown.search.motion.basin import REFLOAT_HALF_LIFE
from lastknown.web.form import Form
from lastknown.web.sidebar import Sidebar, Submit
from lastknown.web.store import Edit
from lastknown.web.widgets import attempt, box, button, heading, icon_button, tell, text

WATER = "environment", "water"
# What a new one asks for, by the name of its menu item.
FLOWS: dict[str, tuple[str, dict[str, Any]]] = {
    "River": ("river", dict.fromkeys(RiverEntry.known_keys(), "")),
    "Tide at a NOAA station": ("tide", {"station": "nearest"}),
    "Tide from an almanac": ("tide", {"at": "", "flood": "", "ebb": "", "streams": {}}),
    "Tidal diamond": ("tide", {"at": "", "high_water": [], "range": "", "diamond": {}}),
}
KEYS = {"river": keys_of(RiverEntry), "tide": keys_of(TideEntry)}


def section(side: Sidebar) -> None:
    data = side.session.view.data
    with heading("Inshore"):
        with button("Water", icon="add"), ui.menu().props("auto-close"):
            ui.menu_item("From OpenStreetMap", partial(_fetch, side))
            ui.menu_item("Draw it", partial(_draw, side))
            side.chart.asks_for_file(ui.menu_item("From a file…"), "water")
        with button("Flow", icon="add") as flow, ui.menu().props("auto-close"):
            flow.visible = side.session.view.domain is Domain.SEA
            for title, (what, blank) in FLOWS.items():
                ui.menu_item(title, partial(_flow, side, title, what, blank))
    for index, item in enumerate(water_items(data)):
        name = item if isinstance(item, str) else f"Drawn water {index + 1}"
        with box("card line"):
            text(name, "name")
            icon_button("delete", f"Remove {name}", partial(_remove_water, side, index))
    for what in KEYS:
        if given := value_at(data, ("environment", what)):
            entry = given if isinstance(given, dict) else {"station": given}
            with box("card line"):
                text(what.capitalize(), "name")
                icon_button(
                    "edit", f"Edit the {what}", partial(_flow, side, what.capitalize(), what, entry)
                )
    with box("card line"):
        stated = value_at(data, ("environment", "refloat")) or format_duration(REFLOAT_HALF_LIFE)
        text(f"Half of what strands floats off in: {as_typed(stated)}", "caption")
        icon_button("edit", "Edit how soon it floats off", partial(_refloat, side))


async def add_water(side: Sidebar, item: Path | list[str]) -> None:
    seen = side.session.view.data
    await side.session.set({WATER: with_more_water(seen, item)}, seen)


async def _remove_water(side: Sidebar, index: int) -> None:
    seen = side.session.view.data
    rest = [item for k, item in enumerate(water_items(seen)) if k != index]
    await attempt(side.session.change(Edit(seen, {WATER: rest or None}), may_break=True))


def _draw(side: Sidebar) -> None:
    def build(form: Form) -> Submit:
        read = form.ask([], Key("Corners", "Along one bank, and back along the other.", AREA))

        async def submit() -> None:
            if len(corners := [line for line in read() if line.strip()]) < 3:
                raise InputError("water needs three corners or more")
            await add_water(side, corners)

        return submit

    side.open("Water that the chart lacks", "Add", build)


def _fetch(side: Sidebar) -> None:
    session = side.session

    def build(form: Form) -> Submit:
        text(
            "This needs the internet. It sends OpenStreetMap's Overpass service one box round the "
            "scenarios; nothing else. Inside it, the water fetched takes the place of the chart."
        )
        reach = form.text(Key("Reach", "Round the scenarios.", LENGTH), "15 km")

        async def submit() -> None:
            from lastknown.case.fetch_water import WIDEST, download_water, water_window

            case = await session.latest_case()
            window = water_window(case, reader_of("length", WIDEST)(reach.value))
            file = Path(mkdtemp(dir=session.scratch.name), f"{session.path.stem}-water.geojson")
            await session.work("Fetching", partial(download_water, window, None, file))
            await add_water(side, file)
            with side.body:
                tell(f"Fetched the water in {window}.")

        return submit

    side.open("Fetch the water", "Fetch", build)


def _flow(side: Sidebar, title: str, what: str, entry: dict[str, Any]) -> None:
    """A case has a river or a tide, so the one takes the place of the other."""
    seen = side.session.view.data
    none: dict[Any, Any] = {
        ("environment", k): None for k in KEYS if value_at(seen, ("environment", k))
    }

    def build(form: Form) -> Submit:
        more = FLOWS["River"][1] if what == "river" else {}
        # Only the first place is prompted for on the map; the others may stay blank.
        first, *rest = (more | entry).items()
        readers = form.group(dict([first]), KEYS[what]), form.group(dict(rest), KEYS[what], True)
        return lambda: side.session.set(
            none | {("environment", what): readers[0]() | readers[1]()}, seen
        )

    def remove() -> Any:
        return side.session.change(Edit(seen, none), may_break=True)

    side.open(title, "Save", build, remove if none else None)


def _refloat(side: Sidebar) -> None:
    seen, location = side.session.view.data, ("environment", "refloat")

    def build(form: Form) -> Submit:
        key = keys_of(EnvironmentEntry)["refloat"]
        read = form.ask(value_at(seen, location) or "", key)
        return lambda: side.session.set({location: read()}, seen)

    side.open("Floating off", "Save", build)
