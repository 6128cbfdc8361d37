"""A sheet of a case's charts, and the layers that a belief's and a plan's have in common."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Colormap, Normalize, PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from lastknown.earth.geodesy import Window
from lastknown.earth.positions import Position, wrap
from lastknown.earth.track import Track
from lastknown.earth.units import NM
from lastknown.plotting.chart import HALO, Chart, fitted
from lastknown.plotting.style import BLUE, FAINT, GREEN, INK
from lastknown.search.case.build import CaseFile
from lastknown.search.case.land import LostPersonEntry
from lastknown.search.case.log import Logged
from lastknown.search.domain import Domain
from lastknown.search.evidence.evidence import Search
from lastknown.search.probability_map import ProbabilityMap
from lastknown.search.report.heat import COVER, GAMMA, HEAT, densest_shown, draw_probability
from lastknown.search.results import Snapshot
from lastknown.search.scenarios.region import Region
from lastknown.search.scenarios.scenario import preview

TAIL = 0.008  # of the probability may lie beyond each side of a chart
LAYER_COLOURS = {
    "trails": "#6b4a1f",
    "roads": FAINT,
    "streams": BLUE,
    "water": BLUE,
    "barriers": "#c00000",
}
PERCENT = Normalize(0, 100)


def first_view(case: CaseFile, snapshot: Snapshot, tail: float) -> Window:
    """A lost person's distances have so long a tail that the whole of it would hide the rest."""
    walkers = any(isinstance(entry, LostPersonEntry) for entry in case.prior.stories.values())
    return snapshot.window(0.04 if walkers else tail)


def sheet(case: CaseFile, subtitle: str, windows: list[Window]) -> tuple[Figure, list[Chart]]:
    (width, height), panels = windows[0].size, len(windows)
    aspect = float(
        np.clip(width / height, 1.0 if panels == 1 else 0.85, 1.45 if panels < 3 else 1.15)
    )
    aspect = 2.2 if panels == 1 and width > 3 * height else aspect  # a river
    across, down = (-(-panels // 2), 2) if panels > 3 else (panels, 1)
    inches = {1: 8.6, 2: 13.0, 3: 15.0}[across]
    tall = down * ((inches / across - 0.45) / aspect + 1.05) + 1.15
    figure = Figure((inches, tall), layout="constrained")
    figure.get_layout_engine().set(rect=(0, 0, 1, 1 - 0.74 / figure.get_figheight()))  # type: ignore[union-attr, call-arg]
    for drop, text, size, weight in (
        (0.1, textwrap.shorten(case.name, 70), 14, "bold"),
        (0.42, subtitle, 10, "normal"),
    ):
        figure.text(
            0.3 / inches,
            1 - drop / figure.get_figheight(),
            text,
            va="top",
            size=size,
            weight=weight,
        )
    if case.forcings.credits:
        corner = 1 - 0.15 / inches, 1 - 0.1 / figure.get_figheight()
        figure.text(
            *corner,
            "\n".join(case.forcings.credits).replace(", http", "\nhttp"),
            ha="right",
            va="top",
            size=7,
            color=FAINT,
        )
    row = [figure.add_subplot(down, across, k + 1) for k in range(panels)]
    pairs = zip(row, windows, strict=True)
    return figure, [chart_of(axes, case, fitted(window, aspect)) for axes, window in pairs]


def chart_of(axes: Axes, case: CaseFile, window: Window) -> Chart:
    at_sea, on_land = case.domain is Domain.SEA, case.domain is Domain.LAND
    return Chart(axes, window, case.prior.shore.shorelines, at_sea, on_land)


def start_of(case: CaseFile, index: int) -> Position:
    if isinstance(entry := list(case.prior.stories.values())[index], LostPersonEntry):
        return entry.last_seen
    lat, lon, *_ = preview(case.prior.scenarios[index].story, 1024)
    near = case.starts.window.centre.lon
    return Position(float(np.median(lat)), float(np.median(wrap(lon - near)) + near))


def shade_probability(charts: list[Chart], maps: list[ProbabilityMap]) -> None:
    per_area, unit = (NM**2, "square NM") if charts[0].in_miles else (1e4, "hectare")
    scale = PowerNorm(GAMMA, 0, 100 * per_area * max(map(densest_shown, maps)) or 1)
    for chart, each in zip(charts, maps, strict=True):
        draw_probability(chart, each, scale, per_area)
        _colour_bar(chart, HEAT, scale, f"Probability (% per {unit})")


def shade_coverage(chart: Chart, grid: ProbabilityMap, pod: np.ndarray, label: str) -> None:
    chart.shade(100 * pod, grid.window, COVER, PERCENT)
    _colour_bar(chart, COVER, PERCENT, label)


def _colour_bar(chart: Chart, colours: Colormap, scale: Normalize, label: str) -> None:
    figure = chart.axes.figure
    bar = figure.colorbar(
        ScalarMappable(scale, colours),
        ax=chart.axes,
        location="bottom",
        shrink=0.7,
        aspect=40,
        pad=0.02,
    )
    bar.locator = MaxNLocator(4)
    bar.set_label(label)
    bar.ax.tick_params(labelsize=8, length=2)


def draw_past(chart: Chart, case: CaseFile, searches: bool) -> None:
    for index, scenario in enumerate(case.prior.scenarios[:12]):
        if not isinstance(scenario.story, Region) or case.domain is Domain.SEA:
            chart.mark(start_of(case, index), scenario.name, "P", label="Where a scenario starts")
    for layer, shapes in case.entry.terrain.shapes.items() if case.entry.terrain else []:
        chart.lines(shapes, layer.capitalize(), color=LAYER_COLOURS[layer], lw=0.6, zorder=3)
    for segment in case.prior.segments:
        chart.outline(segment.shape, "Segment", color=INK, lw=0.6, zorder=4)
        inside = segment.shape.point_on_surface()
        chart.mark(Position(inside.y, inside.x), segment.name, "")
    for logged in case.log:
        if searches or not isinstance(logged.evidence, Search):
            _evidence(chart, logged)
    for area in case.entry.keep_out:
        chart.outline(area, "Keep out", color="#c00000", lw=1.2, ls="-.", zorder=4)


def _evidence(chart: Chart, logged: Logged) -> None:
    """Searches are grey and clues green."""
    is_search = isinstance(logged.evidence, Search)
    legend = logged.entry.legend if logged.entry else ""
    for shape in logged.geometry:
        if isinstance(shape, Position):
            chart.mark(shape, logged.name, "D", label="" if logged.geometry[1:] else legend)
        elif isinstance(shape, Track):
            colour, width = (FAINT, 0.6) if is_search else (GREEN, 1.2)
            chart.track(shape, legend, color=colour, lw=width, zorder=4)
        else:
            colour = INK if is_search else GREEN
            chart.outline(shape, legend, color=colour, lw=1.0, ls=":", zorder=4, path_effects=HALO)


def add_legend(figure: Figure, charts: list[Chart]) -> None:
    entries = {}
    for chart in charts:
        handles, labels = chart.axes.get_legend_handles_labels()
        for handle, label in zip(handles, labels, strict=True):
            entries[handle.get_gid() or label] = handle, label
    handles, labels = map(list, zip(*entries.values(), strict=True))
    figure.legend(handles, labels, loc="outside lower center", ncols=3 if len(charts) == 1 else 6)
