"""The charts of a belief and of a plan."""

import textwrap
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Colormap, Normalize, PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from lastknown.earth.geodesy import Window, unwrap
from lastknown.earth.positions import Position, wrap
from lastknown.earth.times import format_time
from lastknown.earth.track import Track
from lastknown.earth.units import NM, format_chance
from lastknown.plotting.chart import HALO, Chart, fitted
from lastknown.plotting.style import BLUE, FAINT, GREEN, INK, SERIES, house_style
from lastknown.search.case.build import CaseFile
from lastknown.search.case.land import LostPersonEntry
from lastknown.search.case.log import Logged
from lastknown.search.detection.curves import sweep_pods
from lastknown.search.detection.sensor import Sensor
from lastknown.search.domain import Domain
from lastknown.search.evidence.evidence import Search
from lastknown.search.evidence.searched_track import SearchedTrack
from lastknown.search.planning.tasking import Tasking
from lastknown.search.pockets import pockets
from lastknown.search.probability_map import CELLS, ProbabilityMap
from lastknown.search.report.belief_summary import heading, people_words
from lastknown.search.report.heat import COVER, GAMMA, HEAT, densest_shown, draw_probability
from lastknown.search.results import BOTTOM, SURFACE, ScoredPlan, Snapshot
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
INSET_SHARE, INSET_SIDE = 0.25, 0.36  # of the probability that earns one, and of the chart
INSET_TITLE: dict[str, Any] = {"size": 9, "weight": "bold", "path_effects": HALO, "zorder": 9}


@house_style()
def belief_figure(case: CaseFile, snapshot: Snapshot, panels: bool = True) -> Figure:
    """With `panels`, the map before the searches and what they covered stand beside it; and, if a
    sensor's reach depends on the place, where a search would succeed."""
    posterior, now = snapshot.posterior, snapshot.map
    searched = panels and bool(posterior.problem.searches)
    uneven = _uneven_sensor(case) if panels else None
    words = heading(case, snapshot)
    subtitle = words[0].upper() + words[1:]
    if posterior.problem.searches:
        subtitle += f". Searches so far: POS {format_chance(posterior.pos)}"
    if snapshot.levels or len(snapshot.things) > 1:
        return _parts_figure(case, snapshot, subtitle)
    window = _with_context(case, _first_view(case, snapshot, TAIL))
    figure, charts = _sheet(case, subtitle, [window] * (1 + 2 * searched + bool(uneven)))
    shown = [(charts[2 * searched], now, "After finding nothing" if searched else "Where it lies")]
    if searched:
        before = replace(now, weights=posterior.weights_before_searches)
        shown.append((charts[0], before, "Before the searches"))
        near = before.close_up(charts[1].window)
        covered = near.mean_of(1 - posterior.misses.prod(axis=0))
        _coverage(charts[1], near, covered, "Chance of detection, had it been there (%)")
        charts[1].axes.set_title(
            "What the sensors covered" + ", carried with the drift" * (case.domain is Domain.SEA)
        )
    if uneven and uneven.effectiveness:
        pod = sweep_pods(uneven.curve, uneven.effectiveness(posterior.lat[0], posterior.lon[0]))
        findable = replace(now, weights=posterior.weights * pod)
        shown.append((charts[-1], findable, "Where one sweep would find it"))
    _probability([chart for chart, _, _ in shown], [each for _, each, _ in shown])
    for chart, _, title in shown if charts[1:] else []:
        chart.axes.set_title(title)
    for chart in charts:
        _past(chart, case, searches=not searched or chart is charts[1])
    _close_up(charts[2 * searched], case, now)
    _legend(figure, charts)
    return figure


def _parts_figure(case: CaseFile, snapshot: Snapshot, subtitle: str) -> Figure:
    """Each of several things, or the bottom and the surface, at its own scale."""
    levels = {
        f"{name}: {format_chance(float(level.weights.sum()))}": level
        for name, level in snapshot.levels.items()
    }
    if len(snapshot.things) > 1:
        levels = dict(zip(people_words(case), snapshot.things.values(), strict=True))
    windows = [_with_context(case, level.window(TAIL)) for level in levels.values()]
    figure, charts = _sheet(case, subtitle, windows)
    for chart, (name, level) in zip(charts, levels.items(), strict=True):
        _probability([chart], [level.map])
        _past(chart, case, searches=True)
        _close_up(chart, case, level.map)
        chart.axes.set_title(name)
    _legend(figure, charts)
    return figure


def _close_up(chart: Chart, case: CaseFile, chance: ProbabilityMap) -> None:
    """An inset of the richest pocket, if it holds much and is too small to read."""
    least = INSET_SHARE * float(chance.weights.sum())
    for pocket in pockets(chance, chance.weights, chart.window, least, most=1):
        if max(pocket.window.size) > max(chart.window.size) / 14:
            continue
        window = fitted(pocket.window.padded(0.6 * max(pocket.window.size) + 50), 1.0)
        axes = chart.axes.inset_axes(_emptiest_corner(chart, chance), zorder=10)
        inset = _chart(axes, case, window)
        near = replace(chance, window=window, cells=CELLS // 2)
        scale = PowerNorm(GAMMA, 0, 100 * densest_shown(near) or 1)
        draw_probability(inset, near, scale, 1.0, outlined=False)
        _past(inset, case, searches=False)
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set(visible=True, color=INK)
        words = f"Close up: {pocket.share:.0%} is here"
        axes.text(0.03, 0.97, words, transform=axes.transAxes, va="top", **INSET_TITLE)
        chart.axes.indicate_inset_zoom(axes, edgecolor=INK, alpha=0.7)


def _emptiest_corner(chart: Chart, chance: ProbabilityMap) -> tuple[float, float, float, float]:
    """In shares of the chart. The scale bar has the lower left."""
    west, south, east, north = chart.window
    x, y = (chance.lon - west) / (east - west), (chance.lat - south) / (north - south)
    near, far = 0.01, 0.99 - INSET_SIDE

    def hidden(corner: tuple[float, float]) -> float:
        beneath = np.maximum(
            *(abs(a - at - INSET_SIDE / 2) for a, at in zip((x, y), corner, strict=True))
        )
        return float(chance.weights @ (beneath < 0.6 * INSET_SIDE))

    return *min([(far, far), (near, far), (far, near)], key=hidden), INSET_SIDE, INSET_SIDE


def _uneven_sensor(case: CaseFile) -> Sensor | None:
    planned = any(asset.sensor.effectiveness for asset in case.entry.assets)
    sensors = [unit.sensor for unit in case.units] if planned else []
    sensors += [
        search.sensor for search in case.problem.searches if isinstance(search, SearchedTrack)
    ]
    return next((sensor for sensor in sensors if sensor.effectiveness), None)


def _first_view(case: CaseFile, snapshot: Snapshot, tail: float) -> Window:
    """A lost person's distances have so long a tail that the whole of it would hide the rest."""
    walkers = any(isinstance(entry, LostPersonEntry) for entry in case.prior.stories.values())
    return snapshot.window(0.04 if walkers else tail)


@house_style()
def plan_figure(case: CaseFile, plan: ScoredPlan, with_ideal: bool = True) -> Figure:
    snapshot = plan.snapshot
    busy = [tasking for tasking in plan.proposal.taskings if not tasking.why_idle]
    subtitle = (
        f"Plan: POS {format_chance(plan.outcome.pos)}, {plan.share_of_ideal:.0%} of the ideal. "
        f"Probability at {format_time(snapshot.time, case.entry.timezone)}"
    )
    if snapshot.levels and busy:
        return _levels_plan(case, plan, busy, subtitle)
    figure, charts = _sheet(case, subtitle, [_plan_view(case, snapshot, busy)] * (1 + with_ideal))
    _probability(charts[:1], [snapshot.map])
    _past(charts[0], case, searches=False)
    for number, tasking in enumerate(busy):
        _tasking(charts[0], tasking, number, plan.added[tasking.unit.name])
    if with_ideal:
        belief, ideal = plan.proposal.belief, plan.proposal.ideal
        first = min(range(len(belief.units)), key=lambda k: belief.units[k].period)
        lat, lon = belief.plane.unproject(belief.views[first].points())
        weights = belief.weights.astype(float)
        shore = snapshot.map.shore
        spread = ProbabilityMap(charts[1].window, lat, lon, weights, weights < 0, shore=shore)
        _coverage(
            charts[1],
            spread,
            spread.mean_of(ideal.pod),
            "Chance of detection with ideal effort (%)",
        )
        charts[0].axes.set_title(
            "The plan" + "; a dot marks where each unit begins" * bool(plan.flown)
        )
        charts[1].axes.set_title(
            f"The limit: the same effort spread freely, POS {format_chance(plan.limit)}"
        )
    _legend(figure, charts)
    return figure


def _levels_plan(case: CaseFile, plan: ScoredPlan, busy: list[Tasking], subtitle: str) -> Figure:
    """Each unit over the probability that it can find."""
    by_level: dict[str, list[Tasking]] = {}
    for tasking in busy:
        by_level.setdefault(BOTTOM if tasking.unit.sensor.sweep_widths[-1] else SURFACE, []).append(
            tasking
        )
    levels = {name: plan.snapshot.levels.get(name, plan.snapshot) for name in by_level}
    windows = [_plan_view(case, levels[name], own) for name, own in by_level.items()]
    figure, charts = _sheet(case, subtitle, windows)
    for chart, (name, level) in zip(charts, levels.items(), strict=True):
        _probability([chart], [level.map])
        _past(chart, case, searches=False)
        for tasking in by_level[name]:
            _tasking(chart, tasking, busy.index(tasking), plan.added[tasking.unit.name])
        chart.axes.set_title(name)
    _legend(figure, charts)
    return figure


def _plan_view(case: CaseFile, snapshot: Snapshot, busy: list[Tasking]) -> Window:
    """A small search in a wide belief is shown close up, so that its legs can be read."""
    window = _first_view(case, snapshot, 2.5 * TAIL)
    if not (searched := [extent for each in busy for extent in _extents(each, window.centre.lon)]):
        return window
    ground = reduce(Window.joined, searched)
    close = ground.padded(0.6 * max(ground.size))
    whole = window.joined(ground.padded(0.06 * max(ground.size)))
    return close if max(whole.size) > 1.5 * max(close.size) else whole


def _extents(tasking: Tasking, near: float) -> list[Window]:
    """Of the searching, without the way from base and back."""
    boxes = [np.array(visit.shape.bounds) for visit in tasking.assignments]
    extents = [Window.around(box[1::2], unwrap(box[::2], near)) for box in boxes]
    if track := tasking.track and tasking.track.near(near):
        searching = Track.chain("", tasking.searched).near(near) if tasking.searched else track
        extents.append(Window.around(searching.lat, searching.lon))
    return extents


def _tasking(chart: Chart, tasking: Tasking, number: int, pos: float) -> None:
    colour, name = SERIES[number % len(SERIES)], tasking.unit.name
    label = f"{name} (adds {format_chance(pos)})"
    if track := tasking.track:
        # A casing lifts a shore walk off the stranded dots, and would hide the map under a ladder.
        casing = HALO if any(each.name == "shoreline" for each in tasking.patterns) else []
        corners = sum(len(each.corners) for each in tasking.patterns)
        width = 1.3 if casing else float(np.interp(corners, [30, 200], [1.3, 0.7]))
        chart.track(track, label, color=colour, lw=width, path_effects=casing, zorder=5)
        chart.mark(tasking.patterns[0].start, name, "o", colour)
    for visit in tasking.assignments:
        # Each unit's outline lies inside the one before, so that all show on a shared segment.
        inset = 0.005 * (chart.window.north - chart.window.south) * (1 + 1.6 * number)
        inside = visit.shape.buffer(-inset, join_style="mitre")
        width = 2 if inside else max(4 - 1.5 * number, 0.8)  # a trail has no room inside
        chart.outline(inside or visit.shape, label, color=colour, lw=width, zorder=5 + number / 10)


def _sheet(case: CaseFile, subtitle: str, windows: list[Window]) -> tuple[Figure, list[Chart]]:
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
    return figure, [_chart(axes, case, fitted(window, aspect)) for axes, window in pairs]


def _chart(axes: Axes, case: CaseFile, window: Window) -> Chart:
    at_sea, on_land = case.domain is Domain.SEA, case.domain is Domain.LAND
    return Chart(axes, window, case.prior.shore.shorelines, at_sea, on_land)


def _with_context(case: CaseFile, window: Window) -> Window:
    """Take in the starts and the searches, unless that would shrink the map to a spot."""
    starts = [_start_of(case, index) for index in range(len(case.prior.scenarios))]
    extras = [Window(lon, lat, lon, lat) for lat, lon in starts]
    for search in case.problem.searches:
        if isinstance(search, SearchedTrack):
            extras.append(Window.around(search.track.lat, search.track.near(window.centre.lon).lon))
    limit = 2.2 * max(window.size)
    for extra in extras:
        wider = window.joined(extra.padded(0.05 * limit))
        window = wider if max(wider.size) <= limit else window
    return window


def _start_of(case: CaseFile, index: int) -> Position:
    if isinstance(entry := list(case.prior.stories.values())[index], LostPersonEntry):
        return entry.last_seen
    lat, lon, *_ = preview(case.prior.scenarios[index].story, 1024)
    near = case.starts.window.centre.lon
    return Position(float(np.median(lat)), float(np.median(wrap(lon - near)) + near))


def _probability(charts: list[Chart], maps: list[ProbabilityMap]) -> None:
    per_area, unit = (NM**2, "square NM") if charts[0].in_miles else (1e4, "hectare")
    scale = PowerNorm(GAMMA, 0, 100 * per_area * max(map(densest_shown, maps)) or 1)
    for chart, each in zip(charts, maps, strict=True):
        draw_probability(chart, each, scale, per_area)
        _colour_bar(chart, HEAT, scale, f"Probability (% per {unit})")


def _coverage(chart: Chart, grid: ProbabilityMap, pod: np.ndarray, label: str) -> None:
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


def _past(chart: Chart, case: CaseFile, searches: bool) -> None:
    for index, scenario in enumerate(case.prior.scenarios[:12]):
        if not isinstance(scenario.story, Region) or case.domain is Domain.SEA:
            chart.mark(_start_of(case, index), scenario.name, "P", label="Where a scenario starts")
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


def _legend(figure: Figure, charts: list[Chart]) -> None:
    entries = {}
    for chart in charts:
        handles, labels = chart.axes.get_legend_handles_labels()
        for handle, label in zip(handles, labels, strict=True):
            entries[handle.get_gid() or label] = handle, label
    handles, labels = map(list, zip(*entries.values(), strict=True))
    figure.legend(handles, labels, loc="outside lower center", ncols=3 if len(charts) == 1 else 6)
