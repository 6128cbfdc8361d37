"""Points, lines and areas, from whichever format the file's name says."""

from collections.abc import Callable
from pathlib import Path

import shapely

from lastknown.errors import InputError, within
from lastknown.formats.features import Feature, area_of, check_degrees, name_in, parts_of
from lastknown.formats.files import in_bulk, kind_of
from lastknown.formats.geojson import read_features
from lastknown.formats.gpx import read_gpx_features
from lastknown.formats.kml import read_kml_features
from lastknown.formats.layers import read_layers, read_zipped_layers

READERS: dict[str, Callable[[Path], list[Feature]]] = {
    ".geojson": read_features,
    ".json": read_features,
    ".kml": read_kml_features,
    ".kmz": read_kml_features,
    ".gpx": read_gpx_features,
    ".gpkg": read_layers,
    ".shp": read_layers,
    ".zip": read_zipped_layers,
}


@in_bulk()
def read_shapes(path: Path) -> list[Feature]:
    """In longitude and latitude. The properties have a `name` where the file gives one."""
    if (reader := READERS.get(kind_of(path))) is None:
        raise InputError(f"{path.name} is not a file of shapes: use {', '.join(READERS)}")
    features = [(shape, properties) for shape, properties in reader(path) if not shape.is_empty]
    if not features:
        raise InputError(f"{path.name} holds no point, line or area")
    with within(path.name):
        check_degrees(shapely.get_coordinates([shape for shape, _ in features]))
    for _, properties in features:
        name = name_in(properties)
        properties.pop("name", None)
        properties.update({"name": name} if name else {})
    return features


def read_area(path: Path) -> shapely.Geometry:
    return area_in(read_shapes(path), path.name)


def area_in(features: list[Feature], file: str) -> shapely.Geometry:
    """All a file's polygons as one shape or, if it has none, what its closed lines enclose."""
    parts = [part for shape, _ in features for part in parts_of(shape)]
    polygons = [part for part in parts if isinstance(part, shapely.Polygon)]
    # GPX has no polygons, so programs write an area as a line that ends where it began.
    rings = (part for part in parts if part.is_closed and shapely.get_num_points(part) > 3)
    with within(file):
        return area_of(polygons or [shapely.Polygon(ring.coords) for ring in rings])
