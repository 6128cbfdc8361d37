"""Water that the chart lacks: rivers, harbours and small lakes, cut out of its land."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely
from shapely.affinity import translate

from lastknown.arrays import Floats
from lastknown.earth.coast import index_rings, on_land
from lastknown.earth.geodesy import Window, unwrap
from lastknown.earth.shorelines import Shorelines, rings_of
from lastknown.errors import InputError

BESIDE = 1e-8  # degrees; a millimetre to one side of a line


class OnLand(InputError):
    """The chart has land where the case needs water."""

    def __init__(self, fault: str) -> None:
        super().__init__(
            f"{fault}. Check the position, its hemispheres, and that latitude comes first. If the "
            "chart lacks this water, get it from OpenStreetMap with "
            "`lastknown fetch CASE --water`; "
            "or give `water`, under `environment`, a file of areas or an .osm.pbf; or draw it on "
            "the page."
        )
        self.fault = fault


class Waters(NamedTuple):
    area: shapely.Geometry
    # Within this, the area is all the water that there is, and the chart's own is dropped.
    surveyed: shapely.Geometry = shapely.Polygon()
    credits: frozenset[str] = frozenset()


def with_waters(chart: Shorelines, waters: list[Waters]) -> Shorelines:
    @lru_cache(8)
    def within(window: Window) -> list[Floats]:
        rings, box = chart(window), window.padded(1000)
        area, surveyed = (_joined([each[k] for each in waters], box) for k in (0, 1))
        if area.is_empty and surveyed.is_empty:
            return rings
        # A ring's parents enclose it, so those that are far from the change can be left alone.
        west, south, east, north = shapely.total_bounds([area, surveyed])
        is_near = [
            (ring.min(axis=0) <= [east, north]).all() and (ring.max(axis=0) >= [west, south]).all()
            for ring in rings
        ]
        near = [ring for ring, flag in zip(rings, is_near, strict=True) if flag]
        far = [ring for ring, flag in zip(rings, is_near, strict=True) if not flag]
        return far + rings_of((land_in(near, box) | surveyed) - area)

    return within


def _joined(shapes: list[shapely.Geometry], window: Window) -> shapely.Geometry:
    """The parts that are in the window, on its side of 180°."""
    present = [each for each in shapes if not each.is_empty]
    turns = [unwrap(each.bounds[0], window.centre.lon) - each.bounds[0] for each in present]
    return shapely.union_all(list(map(translate, present, turns))) & shapely.box(*window)


def land_in(rings: list[Floats], window: Window) -> shapely.Geometry:
    """What the rings enclose within a window. They may touch and overlap themselves."""
    box = shapely.box(*window)
    faces = _faces([shapely.LineString(ring) for ring in rings], box)
    lon, lat = shapely.get_coordinates(shapely.point_on_surface(faces)).T.copy()
    return shapely.union_all(faces[on_land(index_rings(rings, window), lat, lon)])


def sea_by_coastline(coastline: list[shapely.Geometry], window: Window) -> shapely.Geometry | None:
    """From lines with the land on their left. None if they do not part the window in two kinds."""
    box = shapely.box(*window)
    lines = shapely.get_parts(shapely.line_merge(shapely.MultiLineString(coastline), directed=True))
    lines = shapely.segmentize(lines, box.length / 100)  # so that legs have middles in the window
    faces = _faces(list(lines), box)
    points, line = shapely.get_coordinates(lines, return_index=True)
    corners, is_leg = points @ [1, 1j], np.diff(line) == 0
    middles, legs = ((corners[1:] + corners[:-1]) / 2)[is_leg], np.diff(corners)[is_leg]
    leftward = 1j * BESIDE * np.exp(1j * np.angle(legs))
    dry, wet = (
        np.unique(shapely.STRtree(shapely.points(at.real, at.imag)).query(faces, "contains")[0])
        for at in (middles + leftward, middles - leftward)
    )
    return shapely.union_all(faces[wet]) if len(wet) and not np.isin(wet, dry).any() else None


def _faces(lines: list[shapely.Geometry], box: shapely.Polygon) -> np.ndarray:
    """The pieces into which the lines cut a box."""
    around = box.buffer(1e-3, join_style="mitre").bounds
    noded = shapely.union_all(
        [box.exterior, *shapely.clip_by_rect(np.array(lines, object), *around)]
    )
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(noded)))
    inside: np.ndarray = faces[shapely.within(shapely.point_on_surface(faces), box)]
    return inside
