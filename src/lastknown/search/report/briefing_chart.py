"""One unit's own chart, for printing in black and white."""

from typing import Any

import numpy as np
import shapely
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from lastknown.earth.geodesy import Window, unwrap
from lastknown.earth.positions import Position
from lastknown.formats.features import parts_of
from lastknown.plotting.chart import HALO, Chart, fitted
from lastknown.plotting.style import house_style
from lastknown.search.case.build import CaseFile
from lastknown.search.case.missions import elevation_of
from lastknown.search.report.briefing_sheet import LAYERS, corners_of
from lastknown.search.report.orders import Orders

SIZE = (4.3, 3.9)  # inches, as it is printed
MOST_ARROWS = 14  # on each pattern


@house_style()
def unit_figure(case: CaseFile, orders: Orders, others: list[Orders]) -> Figure:
    figure = Figure(SIZE)
    axes = figure.add_axes((0.055, 0.06, 0.93, 0.93))
    window = fitted(_window(orders), SIZE[0] / SIZE[1])
    chart = Chart(
        axes, window, (lambda _: []) if orders.on_land else case.prior.shore.shorelines, False
    )
    axes.set_facecolor("white")
    axes.tick_params(labelsize=6.5, labelcolor="black")
    _ground(chart, case)
    if keep_out := orders.tasking.unit.keep_out:
        _fill(chart, keep_out, hatch="////", fc="none", ec="0.35", lw=0.8)
    for track in filter(None, (other.tasking.track for other in others)):
        chart.track(track, "", color="0.45", lw=0.8, ls=":")
    _patterns(chart, orders)
    for number, (assignment, *_) in enumerate(orders.segments.values(), orders.first_area):
        _fill(chart, assignment.shape, fc=(0, 0, 0, 0.07), ec="black", lw=1.4, zorder=4)
        lon, lat = assignment.shape.point_on_surface().coords[0]
        _badge(chart, Position(lat, lon), str(number))
        _letters(chart, corners_of(assignment.shape), str(number))
    return figure


def _window(orders: Orders) -> Window:
    """Round the search. The transit is left out where it would shrink that to a spot."""
    searched = [
        at for each in orders.tasking.searched for at in zip(each.lon, each.lat, strict=True)
    ]
    searched += [corner[::-1] for each in orders.patterns for corner in each.corners]
    shapes = shapely.get_coordinates([each.shape for each in orders.tasking.assignments])
    lon, lat = np.array([*searched, *shapes]).T
    window = Window.around(lat, unwrap(lon, lon[0]))
    if track := orders.tasking.track:
        whole = window.joined(Window.around(track.lat, unwrap(track.lon, lon[0])))
        window = whole if max(whole.size) < 1.5 * max(window.size) else window
    return window.padded(0.12 * max(window.size) + 5)


def _ground(chart: Chart, case: CaseFile) -> None:
    for layer, shapes in case.entry.terrain.shapes.items() if case.entry.terrain else []:
        chart.lines(shapes, "", zorder=3, **LAYERS[layer][1])
    for segment in case.prior.segments:
        chart.outline(segment.shape, "", color="0.3", lw=0.4)
    if elevation := elevation_of(case):
        from scipy.ndimage import gaussian_filter  # slow to load, as is GDAL

        from lastknown.formats.geotiff import read_window

        west, south, east, north = chart.window
        heights = gaussian_filter(read_window(elevation, chart.window, 150), 1.5)
        if np.isfinite(heights).any():
            style: dict[str, Any] = {"colors": "0.7", "linewidths": 0.35, "linestyles": "-"}
            extent = west, east, south, north
            lines = chart.axes.contour(heights, 10, extent=extent, origin="lower", **style)
            chart.axes.clabel(lines, list(lines.levels)[::2], fmt="%g m", fontsize=5, colors="0.4")


def _patterns(chart: Chart, orders: Orders) -> None:
    if not (track := orders.tasking.track):
        return
    chart.track(track, "", color="black", lw=1.0 if len(orders.waypoints) < 50 else 0.5, zorder=4)
    most = max(MOST_ARROWS // len(orders.patterns), 2)
    for number, pattern in enumerate(orders.patterns, orders.first_area):
        lat, lon = np.array(pattern.corners).T
        points = np.c_[unwrap(lon, chart.window.centre.lon), lat]
        lengths = np.hypot(*np.diff(points, axis=0).T)
        long = np.flatnonzero(lengths >= lengths.mean())
        for leg in long[:: len(long) // most | 1]:  # an odd step shows both directions
            start, step = points[leg], points[leg + 1] - points[leg]
            style = {"arrowstyle": "-|>", "color": "black", "lw": 0, "shrinkA": 0, "shrinkB": 0}
            chart.axes.annotate("", start + 0.55 * step, start + 0.45 * step, arrowprops=style)
        _badge(chart, pattern.start, str(number))


def _badge(chart: Chart, place: Position, text: str) -> None:
    circle = {"boxstyle": "circle,pad=0.2", "fc": "black", "ec": "white", "lw": 0.6}
    lon = unwrap(place.lon, chart.window.centre.lon)
    chart.axes.text(
        lon, place.lat, text, c="white", size=7, ha="center", va="center", bbox=circle, zorder=8
    )


def _letters(chart: Chart, corners: list[Position], prefix: str) -> None:
    """Each just outside its corner."""
    points = np.array([(unwrap(lon, chart.window.centre.lon), lat) for lat, lon in corners])
    for letter, point in zip("ABCDEFGH", points, strict=False):
        outward = (point - points.mean(axis=0)) * [1, chart.axes.get_aspect()]
        chart.axes.plot(*point, "s", color="black", ms=2.5, zorder=6)
        chart.axes.annotate(
            prefix + letter,
            point,
            tuple(12 * outward / np.hypot(*outward)),
            textcoords="offset points",
            ha="center",
            va="center",
            size=8,
            weight="bold",
            color="black",
            path_effects=HALO,
            zorder=7,
        )


def _fill(chart: Chart, shape: shapely.Geometry, **style: Any) -> None:
    paths = []
    for part in parts_of(shapely.orient_polygons(shape)):
        for ring in shapely.get_rings(part):
            points = shapely.get_coordinates(ring)
            points[:, 0] += unwrap(points[0, 0], chart.window.centre.lon) - points[0, 0]
            paths.append(Path(points, closed=True))
    chart.axes.add_artist(PathPatch(Path.make_compound_path(*paths), **style))
