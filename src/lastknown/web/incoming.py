"""Where a file goes once it has been dropped on the map or chosen with a button."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from lastknown.earth.geodesy import Window
from lastknown.errors import InputError
from lastknown.formats.shapes import read_area
from lastknown.formats.tracks import read_tracks
from lastknown.report.exports import RASTERS
from lastknown.web import ground
from lastknown.web.forecasts import add_files
from lastknown.web.shapes import shape_of
from lastknown.web.sidebar import Sidebar
from lastknown.web.situation import add_scenario
from lastknown.web.templates import AREA_SEARCHED, OVERBOARD
from lastknown.web.timeline import add_evidence
from lastknown.web.track_log import log_track
from lastknown.web.uploads import is_grid


async def take_files(side: Sidebar, paths: list[Path], purpose: str) -> None:
    """`purpose` is that of the button, and blank for a drop."""
    desk, path = side.desk, paths[0]
    is_raster = path.suffix.lower() in RASTERS
    if purpose == "forecast" or (not purpose and is_grid(path)):
        add_files(side, paths)
    elif paths[1:]:
        raise InputError("give one file at a time, unless they are forecasts")
    elif purpose == "scenario" and is_raster:
        add_scenario(side, path.stem, {"time": ""}, map=path)
    elif purpose == "scenario":
        await _area(side, path, partial(add_scenario, side, path.stem, {"time": ""}))
    elif purpose == "overboard":
        add_scenario(side, "Overboard", OVERBOARD, overboard=path)
    elif purpose == "ground":
        ground.add_file(side, path)
    elif purpose == "buoy":
        side.add_entry("evidence", f"Marker buoy: {path.name}", {"object": "drifter"}, buoy=path)
    elif purpose == "base" or is_raster:
        await desk.work(f"Reading {path.name}", partial(_require_base_map, path))
        await desk.set({("base_map",): path})
    else:
        await _track_or_area(side, path)


def _require_base_map(path: Path) -> None:
    from lastknown.formats.base_map import read_base_map  # GDAL is slow to load

    read_base_map(path, Window(0, 0, 1, 1), (8, 8))


async def _track_or_area(side: Sidebar, path: Path) -> None:
    try:
        read = partial(read_tracks, path, side.desk.view.zone)
        log_track(side, path, await side.desk.work(f"Reading {path.name}", read))
    except InputError as error:
        try:
            await _area(side, path, partial(add_evidence, side, "Area searched", AREA_SEARCHED))
        except InputError:
            mend = ". Or give the case a time zone, under Situation." * ("time zone" in str(error))
            raise InputError(f"{error}{mend}") from None


async def _area(side: Sidebar, path: Path, ask: Callable[..., None]) -> None:
    """Every area in the file counts, so they are shown before anything is saved."""
    area = await side.desk.work(f"Reading {path.name}", partial(read_area, path))
    ask(area=path)
    if shape := shape_of(area, "draft", side.desk.view.near):
        side.chart.show("draft", [replace(shape, anchor=None)])
