"""Briefings, maps and exports, written by the library and handed to the browser."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from nicegui import ui

from lastknown.api import Belief, Plan
from lastknown.errors import InputError
from lastknown.web.session import Session
from lastknown.web.store import file_stem
from lastknown.web.widgets import attempt, button, main_button

PLAN_FILES = {
    ".gpx": "GPX routes and tracks",
    ".txt": "The action plan, as a message",
    ".kml": "KML, for Google Earth",
    ".json": "CalTopo",
    ".plan": "QGroundControl plan",
    ".csv": "Waypoints as CSV",
    ".geojson": "GeoJSON",
    ".png": "Chart as a picture",
    ".zip": "Everything, with a file for each flight",
}
MAP_FILES = {
    ".png": "Chart as a picture",
    ".pdf": "Chart as PDF",
    ".kml": "Regions as KML",
    ".geojson": "Regions as GeoJSON",
    ".tif": "Probability as GeoTIFF",
    ".csv": "Particles as CSV",
}


def plan_buttons(session: Session) -> None:
    def plan() -> Plan:
        if not (session.view.case and session.view.plan):
            raise InputError("the case has changed since this was planned; press Plan again")
        return Plan(
            session.view.case, session.view.plan, session.view.roster, session.view.plan.proposal
        )

    main_button(
        "Briefing", lambda: _download(session, plan, "briefing", ".pdf"), icon="description"
    )
    with button("Files for crews", icon="download"):
        _menu(PLAN_FILES, Plan.FORMATS, partial(_download, session, plan, "plan"))


def map_menu(session: Session, stop: Callable[[], int]) -> None:
    def belief() -> Belief:
        if not (session.view.case and session.view.series):
            raise InputError("there is no map to save")
        return Belief(session.view.case, session.view.series.snapshot(stop()))

    _menu(MAP_FILES, Belief.FORMATS, partial(_download, session, belief, "map"))


def _menu(names: dict[str, str], formats: Iterable[str], save: Callable[[str], object]) -> None:
    with ui.menu().props("auto-close"):
        for suffix in (suffix for suffix in names if suffix in formats):
            ui.menu_item(names[suffix], partial(save, suffix))


async def _download(
    session: Session, result: Callable[[], Belief | Plan], what: str, suffix: str
) -> None:
    page, stem = ui.context.client, f"{file_stem(session.view.name)}-{what}"

    def write() -> tuple[bytes, str]:
        with TemporaryDirectory(dir=session.scratch.name) as folder:
            result().save(path := Path(folder, stem + suffix))
            return path.read_bytes(), path.name

    async def send() -> None:
        await session.follow_file()
        page.download(*await session.work(f"Writing the {what}", write))

    await attempt(send())
