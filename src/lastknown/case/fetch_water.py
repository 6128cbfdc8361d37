"""Download the water round a case from OpenStreetMap, into a file beside it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lastknown.earth.geodesy import Window
from lastknown.earth.units import format_length
from lastknown.earth.waters import Waters
from lastknown.errors import InputError
from lastknown.forcing import overpass
from lastknown.formats import osm
from lastknown.formats.water_files import write_water
from lastknown.formats.yaml_document import Document, Location, read_document
from lastknown.search.case.build import CaseFile
from lastknown.search.case.edit import edit
from lastknown.search.case.inshore import with_more_water

USUAL_REACH, WIDEST = 15_000.0, 100_000.0  # metres round the scenarios, and across the whole


@dataclass(frozen=True)
class FetchedWater:
    case: str
    file: str
    window: Window
    is_whole: bool

    def to_dict(self) -> dict[str, Any]:
        files = [{"file": self.file, "holds": "water", "area": self.window._asdict()}]
        return {"files": files, "replaces_chart": self.is_whole, "credits": [osm.CREDIT]}

    def __str__(self) -> str:
        role = "takes the place of the chart there"
        role = role if self.is_whole else "is added to the chart's, since its coastline has a gap"
        return f"Fetched the water in {self.window}. {self.file} {role}.\n{osm.CREDIT}"


def fetch_water(
    path: Path,
    *,
    reach: float = USUAL_REACH,
    server: str | None = None,
    say: Callable[[str], object] = print,
) -> FetchedWater:
    """`say` is told what will be sent, before it is. A failed download changes no file."""
    window = water_window(CaseFile(read_document(path), path.parent), reach)
    say(f"Asking {overpass.address(server)} for the water in {window}. Only that box is sent.")
    with TemporaryDirectory() as scratch:
        file = Path(scratch, f"{path.stem}-water.geojson")
        waters = download_water(window, server, file)

        def changes(document: Document) -> list[tuple[Location, Any]]:
            return [(("environment", "water"), with_more_water(document.data, file))]

        case = edit(path, changes, lambda case: case.prior.shore)
    kept = case.entry.environment.water[-1]
    return FetchedWater(path.name, kept.name, window, not waters.surveyed.is_empty)


def water_window(case: CaseFile, reach: float) -> Window:
    if (places := case.prior.places) is None:
        raise InputError("no scenario gives a position or an area to fetch the water round")
    if max((window := places.padded(reach)).size) > WIDEST:
        raise InputError(
            f"that is {format_length(max(window.size))} across, and the public server is not asked "
            f"for more than {format_length(WIDEST)}. Give a smaller reach, or use an .osm.pbf."
        )
    return window


def download_water(window: Window, server: str | None, file: Path) -> Waters:
    """Into a GeoJSON file, in a scratch folder."""
    reply = file.with_name("OpenStreetMap.osm")
    reply.write_bytes(overpass.download(osm.WATER + osm.COASTLINE, window, server))
    waters = osm.read_osm_water(reply, window, is_whole=True)
    write_water(file, waters)
    return waters
