"""Current and wind: steady values, forecast files, or a download."""

from functools import partial
from pathlib import Path
from typing import Any

from nicegui import ui

from lastknown.errors import InputError
from lastknown.search.case.environment import Steady
from lastknown.search.case.keys import keys_of
from lastknown.search.case.text_edit import as_typed, value_at
from lastknown.web.fields import moment
from lastknown.web.form import Form
from lastknown.web.sidebar import Sidebar, Submit
from lastknown.web.widgets import box, button, heading, icon_button, select, tell, text

STEADY = {"current": {"speed": "", "toward": ""}, "wind": {"speed": "", "from": ""}}


def section(side: Sidebar) -> None:
    view = side.session.view
    with heading("Current and wind"):
        side.chart.asks_for_file(button("Files", icon="upload"), "forecast")
        button("Fetch", lambda: _fetch(side), icon="cloud_download")
    with box("card"):
        for what in STEADY:
            given = value_at(view.data, ("environment", what))
            with box("line"):
                text(what.capitalize(), "name")
                icon_button("edit", f"Edit the {what}", partial(_steady, side, what))
            text(view.forcing.get(what) or as_typed(given or "Not given"), "caption")


def _steady(side: Sidebar, what: str) -> None:
    seen, location = side.session.view.data, ("environment", what)
    given = value_at(seen, location)
    steady = isinstance(given, dict) and "speed" in given

    def build(form: Form) -> Submit:
        if given and not steady:
            text(f"A steady {what} will take the place of {as_typed(given)}.", "caption")
        read = form.group(given if steady else STEADY[what], keys_of(Steady))
        return lambda: side.session.set({location: read()}, seen)

    side.open(f"Steady {what}", "Save", build)


def add_files(side: Sidebar, paths: list[Path]) -> None:
    seen = side.session.view.data

    def build(form: Form) -> Submit:
        text(", ".join(path.name for path in paths), "caption")
        uses = {"current": "Current", "wind": "Wind", "current wind": "Both"}
        use = select(uses, "Use for", None)
        joins = ui.checkbox("Keep the earlier forecast files too")

        def files(what: str) -> Any:
            given = value_at(seen, ("environment", what)) if joins.value else None
            options = given if isinstance(given, dict) and "file" in given else {}
            old = given.get("file") if isinstance(given, dict) else given
            listed = [*([old] if isinstance(old, str) else old or []), *paths]
            named = listed if listed[1:] else listed[0]
            return options | {"file": named} if options else named

        async def submit() -> None:
            if not use.value:
                raise InputError("say whether this is the current or the wind")
            values: dict[Any, Any] = {("environment", w): files(w) for w in use.value.split()}
            await side.session.set(values, seen)

        return submit

    side.open("Forecast files", "Add", build)


def _fetch(side: Sidebar) -> None:
    session = side.session

    def build(form: Form) -> Submit:
        text(
            "This needs the internet. It sends Open-Meteo a grid of positions round the search, "
            "and the dates; nothing else. Its current and wind take the place of the case's."
        )
        text("Data by Open-Meteo.com (CC BY 4.0), free for non-commercial use.", "caption")
        until = form.text(moment("Until (optional)"), "")

        async def submit() -> None:
            from lastknown.case.fetch import fetch_forcing

            await session.latest_case()  # it may name a file outside its folder
            end = until.value.strip() or None
            fetch = partial(fetch_forcing, session.path, until=end, say=lambda words: None)
            fetched = await session.work("Fetching", fetch)
            with side.body:
                tell(" ".join([f"Fetched {fetched.period}.", *fetched.notes]))
            await session.reload()

        return submit

    side.open("Fetch a forecast", "Fetch", build)
