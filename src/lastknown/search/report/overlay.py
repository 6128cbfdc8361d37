"""Probability, shapes and coast as a web map wants them: Mercator pictures and [lat, lon] lists."""

import base64
import io
from typing import Any

import numpy as np
import shapely
from matplotlib.colors import to_hex
from PIL import Image

from lastknown.arrays import Floats
from lastknown.earth.geodesy import Window, unwrap
from lastknown.earth.shorelines import Shorelines
from lastknown.earth.track import Track
from lastknown.earth.units import NM
from lastknown.search.pockets import stretches_ashore
from lastknown.search.probability_map import ProbabilityMap
from lastknown.search.report.heat import GAMMA, HEAT, densest_shown, radius_of

Line = list[list[float]]

FURTHEST = 85.05  # degrees of latitude; a web map ends here
MOST_STRANDED_DOTS = 600
RAMP = [to_hex(HEAT(share)) for share in np.linspace(0, 1, 6)]


def probability_layer(chance: ProbabilityMap, on_land: bool = False) -> dict[str, Any]:
    """The shading, its scale, the 50% and 90% regions, and dots for what is stranded."""
    west, south, east, north = chance.window
    wide = (1e6, "km²") if on_land else (NM**2, "square NM")
    area, unit = wide if max(chance.window.size) > 5 * NM else (1e4, "hectare")
    density = chance.afloat / chance.cell_areas
    top = densest_shown(chance)
    shades = 255 * np.clip(density / (top or 1), 0, 1) ** GAMMA
    bottom, upper = np.clip([south, north], -FURTHEST, FURTHEST).tolist()
    rows = (_mercator_latitudes(bottom, upper, len(shades)) - south) / (north - south) * len(shades)
    picture = Image.fromarray(shades[rows.astype(int).clip(0, len(shades) - 1)].astype(np.uint8))
    palette = HEAT(np.arange(256), bytes=True)
    palette[:, 3] = np.minimum(np.arange(256) * 12, 255)
    picture.putpalette(palette.tobytes(), "RGBA")
    cell = (east - west) / chance.shape[1]
    return {
        "image": data_url(picture),
        "bounds": [[bottom, west], [upper, east]],
        "regions": [outlines(chance.region(share).simplify(cell / 5)) for share in (0.5, 0.9)],
        "stranded": _stranded(chance),
        "stretches": [
            [*each.place, radius_of(each.share), f"{each.share:.0%} ashore"]
            for each in stretches_ashore(chance)
        ],
        "ticks": [float(100 * area * top * share ** (1 / GAMMA)) for share in (0, 0.5, 1)],
        "unit": f"% per {unit}",
    }


def _mercator_latitudes(south: float, north: float, rows: int) -> Floats:
    """Of each row of a picture, from the top."""
    low, high = np.arcsinh(np.tan(np.radians([south, north])))
    heights = high + (low - high) * (np.arange(rows) + 0.5) / rows
    latitudes: Floats = np.degrees(np.arctan(np.sinh(heights)))
    return latitudes


def _stranded(chance: ProbabilityMap) -> Line:
    """Latitude, longitude and a radius in pixels."""
    row, column = np.nonzero(chance.ashore)
    mass = chance.ashore[row, column]
    radius = np.clip(3 * (mass / 0.004) ** 0.25, 1, 5)
    dots = np.column_stack([chance.centres[0][row], chance.centres[1][column], radius])
    return list(dots[np.argsort(mass)[-MOST_STRANDED_DOTS:]].round(5).tolist())


def data_url(picture: Image.Image) -> str:
    picture.save(buffer := io.BytesIO(), "PNG", compress_level=1)
    return f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def line_of(lat: Any, lon: Any, near: float | None = None) -> Line:
    """Longitudes run on without a jump, on the side of the world that `near` is on."""
    lon = np.unwrap(lon, period=360)
    shift = 0 if near is None else unwrap(lon[0], near) - lon[0]
    return list(np.column_stack([lat, lon + shift]).round(6).tolist())


def outlines(area: shapely.Geometry, near: float | None = None) -> list[Line]:
    rings = map(shapely.get_coordinates, shapely.get_rings(shapely.get_parts(area)))
    return [line_of(ring[:, 1], ring[:, 0], near) for ring in rings]


def lines_of(shape: shapely.Geometry, near: float) -> list[Line]:
    """Its lines, or the edges of its areas."""
    parts = map(shapely.get_coordinates, shapely.get_parts(shape.boundary if shape.area else shape))
    return [line_of(part[:, 1], part[:, 0], near) for part in parts if len(part) > 1]


def track_lines(track: Track, near: float) -> list[Line]:
    """Its unbroken stretches, less the fixes that would not show."""
    tolerance = max(np.ptp(track.lat), np.ptp(track.lon)) / 5000
    lines = (shapely.linestrings(piece.lon, piece.lat) for piece in track.pieces())
    thinned = (shapely.simplify(line, tolerance, preserve_topology=False) for line in lines)
    points = (shapely.get_coordinates(line) for line in thinned if line.length)
    return [line_of(each[:, 1], each[:, 0], near) for each in points]


def coast_rings(shorelines: Shorelines, window: Window, pixels: int) -> list[Line]:
    """With no more detail than shows across that many pixels."""
    pixel, rings = (window.east - window.west) / pixels, []
    for ring in shorelines(window):
        if len(ring) > 3 and np.ptp(ring, axis=0).max() > pixel:
            moves = np.diff(np.floor(ring / pixel), axis=0, prepend=np.inf).any(axis=1)
            rings.append(ring[moves, ::-1].round(5).tolist())
    return rings
