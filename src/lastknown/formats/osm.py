"""OpenStreetMap's own files, .osm and .osm.pbf, read through GDAL."""

import re
import warnings
from pathlib import Path

import shapely

from lastknown.earth.geodesy import Window
from lastknown.earth.waters import Waters, sea_by_coastline
from lastknown.errors import InputError, within
from lastknown.formats.features import Feature, parts_of

SUFFIXES = (".pbf", ".osm")
CREDIT = "© OpenStreetMap contributors (ODbL), https://www.openstreetmap.org/copyright"

Tags = list[tuple[str, str]]
WATER: Tags = [("natural", "water"), ("waterway", "riverbank"), ("landuse", "reservoir")]
COASTLINE: Tags = [("natural", "coastline")]

# The tags that GDAL gives a column of their own, by layer. The rest are text in `other_tags`.
_COLUMNS = {"multipolygons": ("natural", "landuse"), "lines": ("waterway", "highway")}
# GDAL goes by content, and some of its other formats name further files and addresses to open.
_START = re.compile(rb"(?s)....\n\tOSMHeader|(\xef\xbb\xbf)?(<\?xml[^>]*>)?\s*<osm\b")


def read_osm_water(path: Path, window: Window | None, is_whole: bool = False) -> Waters:
    """The water in a window, with the sea if the coastline there is unbroken. A file that
    `is_whole` has all the water there, whereas an extract may stop at a border."""
    water, coastline = [], []
    for shape, tags in read_osm(path, WATER + COASTLINE, window):
        if tags.get("natural") != "coastline":
            water += (
                [shapely.Polygon(shape.coords)] if shape.is_ring else [shape] * (shape.area > 0)
            )
        elif shape.area:  # GDAL takes a closed coastline for an area, and forgets which way it ran
            islands = parts_of(shapely.orient_polygons(shape))
            coastline += [shapely.LineString(each.exterior) for each in islands]
        else:
            coastline.append(shape)
    sea = sea_by_coastline(coastline, window) if window and coastline else None
    water += [sea] if sea else []
    area = shapely.union_all(shapely.make_valid(water, method="structure", keep_collapsed=False))
    area = area & shapely.box(*window) if window else area
    if not area.area:
        raise InputError(f"{path.name} has no water" + f" in {window}" * bool(window))
    is_surveyed = sea or (is_whole and not coastline)
    surveyed = shapely.box(*window) if window and is_surveyed else shapely.Polygon()
    polygons = shapely.MultiPolygon([part for part in parts_of(area) if part.area])
    return Waters(polygons, surveyed, frozenset([CREDIT]))


def read_osm(path: Path, tags: Tags, window: Window | None) -> list[Feature]:
    """The lines and areas that reach into the window and have any of the tags."""
    from pyogrio.errors import DataLayerError, DataSourceError

    try:
        with path.open("rb") as file:
            is_osm = _START.match(file.read(1024))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if not is_osm:
        raise InputError(f"{path.name} is not an OpenStreetMap file")
    with within(path.name), warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # of areas that the extract's border cuts
        try:
            return [each for layer in _COLUMNS for each in _layer(path, layer, tags, window)]
        except (DataSourceError, DataLayerError) as error:
            raise InputError(f"it is damaged or cut short ({error})") from None


def _layer(path: Path, layer: str, tags: Tags, window: Window | None) -> list[Feature]:
    from pyogrio.raw import read

    tests = [
        f"\"{key}\" = '{value}'"
        if key in _COLUMNS[layer]
        else f'other_tags LIKE \'%"{key}"=>"{value}"%\''
        for key, value in tags
    ]
    box = window and tuple(window)
    about, _, shapes, columns = read(path.resolve(), layer, where=" OR ".join(tests), bbox=box)
    features = []
    for shape, *values in zip(shapely.from_wkb(shapes, on_invalid="ignore"), *columns, strict=True):
        own = {key: value for key, value in zip(about["fields"], values, strict=True) if value}
        others = re.findall(r'"([^"]*)"=>"([^"]*)"', own.pop("other_tags", ""))
        features += [(shape, own | dict(others))] if shape else []
    return features
