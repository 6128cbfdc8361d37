"""Where a file goes once it has been dropped on the map or chosen with a button."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from lastknown.earth.cleaning import without_rollover
from lastknown.earth.geodesy import Window
from lastknown.earth.times import NoZone
from lastknown.earth.track import Track
from lastknown.errors import InputError
from lastknown.formats import osm
from lastknown.formats.shapes import read_area
from lastknown.formats.tables.fixes import Hints
from lastknown.formats.tables.table import UnknownColumns
from lastknown.formats.tracks import read_tracks
from lastknown.search.case.keys import EVIDENCE, SCENARIOS
from lastknown.search.report.exports import RASTERS
from lastknown.web import ground, waters
from lastknown.web.forecasts import add_files
from lastknown.web.form import Form
from lastknown.web.session import in_plain_words
from lastknown.web.shapes import shape_of
from lastknown.web.sidebar import Sidebar, Submit
from lastknown.web.situation import add_scenario
from lastknown.web.timeline import add_evidence
from lastknown.web.track_log import log_track
from lastknown.web.uploads import is_grid
from lastknown.web.widgets import select, text

COLUMNS = {
    "lat": "Latitude",
    "lon": "Longitude",
    "time (UTC)": "Time, in UTC",
    "time (local)": "Or time, in the case's zone",
    "date": "Date, if it is apart from the time",
    "unit": "Unit, if there are several",
}


async def take_files(side: Sidebar, paths: list[Path], purpose: str) -> None:
    """`purpose` is that of the button, and blank for a drop."""
    session, path = side.session, paths[0]
    section, _, kind = purpose.partition(" ")
    is_raster = path.suffix.lower() in RASTERS
    if purpose == "forecast" or (not purpose and is_grid(path)):
        add_files(side, paths)
    elif paths[1:]:
        raise InputError("give one file at a time, unless they are forecasts")
    elif purpose == "water" or (not purpose and path.suffix.lower() in osm.SUFFIXES):
        await waters.add_water(side, path)
    elif purpose == "scenario" and is_raster:
        add_scenario(side, SCENARIOS["map"], path.stem, map=path)
    elif purpose == "scenario":
        await _area(side, path, partial(add_scenario, side, SCENARIOS["area"], path.stem))
    elif section == "scenarios":
        add_scenario(side, SCENARIOS[kind], "", **{kind: path})
    elif purpose == "ground":
        ground.add_file(side, path)
    elif section == "evidence" and kind != "track":
        add_evidence(side, EVIDENCE[kind], **{kind: path})
    elif purpose == "base" or is_raster:
        await session.work(f"Reading {path.name}", partial(_require_base_map, path))
        await session.set({("base_map",): path})
    else:
        await _track_or_area(side, path)


def _require_base_map(path: Path) -> None:
    from lastknown.formats.base_map import read_base_map  # GDAL is slow to load

    read_base_map(path, Window(0, 0, 1, 1), (8, 8))


async def _track_or_area(side: Sidebar, path: Path) -> None:
    try:
        await _track(side, path, {})
    except UnknownColumns as error:
        _name_columns(side, path, error)
    except NoZone as error:
        raise error.reworded(f"{error}. Or give the case a time zone, under Situation.") from None
    except InputError as error:
        try:
            await _area(side, path, partial(add_evidence, side, EVIDENCE["area"]))
        except InputError:
            raise error from None


async def _track(side: Sidebar, path: Path, columns: dict[str, str]) -> None:
    view = side.session.view
    near = view.case.starts.first if view.case and view.series else None

    def read() -> list[Track]:
        tracks = read_tracks(path, view.zone, Hints(columns, near))
        return [without_rollover(track, near) for track in tracks] if near else tracks

    log_track(side, path, await side.session.work(f"Reading {path.name}", read), columns)


def _name_columns(side: Sidebar, path: Path, error: UnknownColumns) -> None:
    def build(form: Form) -> Submit:
        text(in_plain_words(error), "caption")
        choices = {
            role: select(error.titles, label, None, clearable=True)
            for role, label in COLUMNS.items()
        }
        return lambda: _track(
            side, path, {role: box.value for role, box in choices.items() if box.value}
        )

    side.open(f"The columns of {path.name}", "Read it", build)


async def _area(side: Sidebar, path: Path, ask: Callable[..., None]) -> None:
    """Every area in the file counts, so they are shown before anything is saved."""
    area = await side.session.work(f"Reading {path.name}", partial(read_area, path))
    ask(area=path)
    if shape := shape_of(area, "draft", side.session.view.near):
        side.chart.show("draft", [replace(shape, anchor=None)])
