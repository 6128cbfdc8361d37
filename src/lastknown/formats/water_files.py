"""Areas of water from any file of shapes or from OpenStreetMap's, and the file that `fetch`
keeps."""

from pathlib import Path

import shapely

from lastknown.earth.geodesy import Window
from lastknown.earth.waters import Waters
from lastknown.formats import osm
from lastknown.formats.features import area_of, parts_of
from lastknown.formats.geojson import write_features
from lastknown.formats.shapes import area_in, read_shapes

SURVEYED = "The edge of the survey"  # the name of a closed line, inside which nothing is left out


def read_water(path: Path, near: Window | None) -> Waters:
    """Of an OpenStreetMap extract, which may be of a whole country, only what is `near`."""
    if path.suffix.lower() in osm.SUFFIXES:
        return osm.read_osm_water(path, near)
    features = read_shapes(path)
    edges = [
        part
        for shape, about in features
        if about.get("name") == SURVEYED
        for part in parts_of(shape)
    ]
    boxes = [shapely.box(*edge.bounds) for edge in edges]
    is_from_osm = any(about.get("credit") == osm.CREDIT for _, about in features)
    surveyed = area_of(boxes) if boxes else shapely.Polygon()
    return Waters(area_in(features, path.name), surveyed, frozenset([osm.CREDIT] * is_from_osm))


def write_water(path: Path, waters: Waters) -> None:
    """As GeoJSON. The water must be from OpenStreetMap."""
    edge = [] if waters.surveyed.is_empty else [(waters.surveyed.boundary, {"name": SURVEYED})]
    write_features(path, [(waters.area, {"name": "Water", "credit": osm.CREDIT}), *edge])
