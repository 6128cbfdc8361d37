"""Small cases, and independent arithmetic to check them by. Offsets are complex metres."""

import itertools
import json
from datetime import UTC, datetime

import numpy as np
import shapely
from pyproj import Proj

from lastknown.earth.geodesy import Window
from lastknown.earth.times import Period
from lastknown.forcing.field import velocity_at

NM, KNOT, HOUR = 1852.0, 1852 / 3600, 3600.0
T0 = datetime(2026, 3, 1, 6, tzinfo=UTC).timestamp()
ORIGIN = 40.0, -40.0
EXACT = "current_error: none, wind_error: none, coast: none"


def at(hours):
    return datetime.fromtimestamp(T0 + hours * HOUR, UTC).isoformat()


def plane(origin=ORIGIN):
    return Proj(proj="aeqd", lat_0=origin[0], lon_0=origin[1], ellps="WGS84")


def lat_lon(offset, origin=ORIGIN):
    return plane(origin)(np.real(offset), np.imag(offset), inverse=True)[::-1]


def offsets(lat, lon, origin=ORIGIN):
    x, y = plane(origin)(lon, lat)
    return x + 1j * y


def place(offset=0j, origin=ORIGIN):
    return "'{:.7f}, {:.7f}'".format(*lat_lon(offset, origin))


def corners(half_side, centre=0j):
    return [centre + half_side * corner for corner in (1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j)]


def square(half_side, centre=0j):
    return f"[{', '.join(map(place, corners(half_side, centre)))}]"


def datum(thing="stationary", sigma="2 NM", sea=None, origin=ORIGIN, particles=50_000):
    environment = f"environment: {{{sea}}}\n" if sea else ""
    return (
        f"particles: {particles}\nobject: {thing}\n{environment}scenarios:\n"
        f"  - {{name: Datum, position: {place(0j, origin)}, sigma: {sigma}, time: {at(0)}}}\n"
    )


def moments(belief, origin=ORIGIN):
    """The mean offset, and the standard deviation on one axis."""
    points = offsets(belief.lat, belief.lon, origin)
    mean = belief.weight @ points
    return mean, np.sqrt(belief.weight @ np.abs(points - mean) ** 2 / 2)


def write_gpx(path, *segments, origin=ORIGIN):
    """Each segment is (offsets, hours or None)."""
    text = ""
    for points, hours in segments:
        stamps = (
            [f"<time>{at(h)}</time>" for h in hours] if hours is not None else [""] * len(points)
        )
        fixes = zip(*lat_lon(np.array(points, complex), origin), stamps, strict=True)
        text += "<trkseg>"
        text += "".join(f'<trkpt lat="{a:.8f}" lon="{o:.8f}">{t}</trkpt>' for a, o, t in fixes)
        text += "</trkseg>"
    path.write_text(f'<gpx xmlns="http://www.topografix.com/GPX/1/1"><trk>{text}</trk></gpx>')


def write_polygon(path, points):
    ring = np.column_stack(lat_lon(np.array([*points, points[0]], complex))[::-1])
    path.write_text(json.dumps({"type": "Polygon", "coordinates": [ring.tolist()]}))


def ladder(length, spacing, legs):
    ends = [(-1, 1) if leg % 2 == 0 else (1, -1) for leg in range(legs)]
    rows = (np.arange(legs) - (legs - 1) / 2) * spacing
    return np.array(
        [side * length / 2 + 1j * y for pair, y in zip(ends, rows, strict=True) for side in pair]
    )


def flown(points, start, speed):
    """The hour at each point."""
    return start + np.r_[0, np.cumsum(np.abs(np.diff(points)))] / speed / HOUR


def brute_hazard(targets, path, width):
    """The inverse-cube hazard of every leg, by the textbook's lateral and along-track terms."""
    total = np.zeros(len(targets))
    for start, end in itertools.pairwise(path):
        length = abs(end - start)
        local = (targets - start) * length / (end - start)
        side, behind, ahead = np.abs(local.imag) + 1e-6, -local.real, length - local.real
        seen = ahead / np.hypot(side, ahead) - behind / np.hypot(side, behind)
        total += width**2 / (8 * np.pi * side**2) * seen
    return total


def write_raster(path, values, cell, centre=0j, origin=ORIGIN):
    """With its first row to the north, in a projection of its own."""
    import rasterio

    rows, columns = values.shape
    west, north = centre.real - columns * cell / 2, centre.imag + rows * cell / 2
    layout = {
        "crs": plane(origin).srs,
        "transform": rasterio.Affine(cell, 0, west, 0, -cell, north),
    }
    with rasterio.open(path, "w", "GTiff", columns, rows, 1, dtype="float32", **layout) as out:
        out.write(values.astype("float32"), 1)


def write_shape(path, shape, origin=ORIGIN):
    """A shapely geometry in metres, as GeoJSON."""

    def to_degrees(points):
        return np.column_stack(lat_lon(points @ [1, 1j], origin)[::-1])

    path.write_text(shapely.to_geojson(shapely.transform(shape.segmentize(200), to_degrees)))


def inshore(folder, water, more, thing="drifter", start=0j, sigma="5 m", particles=4000, story=""):
    """A case in which all is land for 60 km but that water. `more` is the rest of its
    environment."""
    write_shape(folder / "land.geojson", shapely.box(-6e4, -6e4, 6e4, 6e4) - water)
    return (
        f"particles: {particles}\nobject: {thing}\nenvironment: {{coast: land.geojson, {more}}}\n"
        f"scenarios: [{{position: {place(start)}, sigma: {sigma}, time: {at(0)}, {story}}}]\n"
    )


def current_at(case, points, hours=0.0):
    """As the drift reads it, in m/s."""
    lat, lon = lat_lon(np.atleast_1d(np.array(points, complex)))
    time = T0 + hours * HOUR
    field = case.file.environment.current.field(Window.around(lat, lon), Period(time, time))
    return velocity_at(field, time, lat, lon)
