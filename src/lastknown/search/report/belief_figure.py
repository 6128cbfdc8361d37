"""The charts of a belief."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from lastknown.earth.geodesy import Window
from lastknown.earth.units import format_chance
from lastknown.plotting.chart import HALO, Chart, fitted
from lastknown.plotting.style import INK, house_style
from lastknown.search.case.build import CaseFile
from lastknown.search.detection.curves import sweep_pods
from lastknown.search.detection.sensor import Sensor
from lastknown.search.domain import Domain
from lastknown.search.evidence.searched_track import SearchedTrack
from lastknown.search.pockets import pockets
from lastknown.search.probability_map import CELLS, ProbabilityMap
from lastknown.search.report.belief_summary import heading, people_words
from lastknown.search.report.chart_sheet import (
    TAIL,
    add_legend,
    chart_of,
    draw_past,
    first_view,
    shade_coverage,
    shade_probability,
    sheet,
    start_of,
)
from lastknown.search.report.heat import GAMMA, densest_shown, draw_probability
from lastknown.search.results import Snapshot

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
    window = _with_context(case, first_view(case, snapshot, TAIL))
    figure, charts = sheet(case, subtitle, [window] * (1 + 2 * searched + bool(uneven)))
    shown = [(charts[2 * searched], now, "After finding nothing" if searched else "Where it lies")]
    if searched:
        before = replace(now, weights=posterior.weights_before_searches)
        shown.append((charts[0], before, "Before the searches"))
        near = before.close_up(charts[1].window)
        covered = near.mean_of(1 - posterior.misses.prod(axis=0))
        shade_coverage(charts[1], near, covered, "Chance of detection, had it been there (%)")
        charts[1].axes.set_title(
            "What the sensors covered" + ", carried with the drift" * (case.domain is Domain.SEA)
        )
    if uneven and uneven.effectiveness:
        pod = sweep_pods(uneven.curve, uneven.effectiveness(posterior.lat[0], posterior.lon[0]))
        findable = replace(now, weights=posterior.weights * pod)
        shown.append((charts[-1], findable, "Where one sweep would find it"))
    shade_probability([chart for chart, _, _ in shown], [each for _, each, _ in shown])
    for chart, _, title in shown if charts[1:] else []:
        chart.axes.set_title(title)
    for chart in charts:
        draw_past(chart, case, searches=not searched or chart is charts[1])
    _close_up(charts[2 * searched], case, now)
    add_legend(figure, charts)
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
    figure, charts = sheet(case, subtitle, windows)
    for chart, (name, level) in zip(charts, levels.items(), strict=True):
        shade_probability([chart], [level.map])
        draw_past(chart, case, searches=True)
        _close_up(chart, case, level.map)
        chart.axes.set_title(name)
    add_legend(figure, charts)
    return figure


def _close_up(chart: Chart, case: CaseFile, chance: ProbabilityMap) -> None:
    """An inset of the richest pocket, if it holds much and is too small to read."""
    least = INSET_SHARE * float(chance.weights.sum())
    for pocket in pockets(chance, chance.weights, chart.window, least, most=1):
        if max(pocket.window.size) > max(chart.window.size) / 14:
            continue
        window = fitted(pocket.window.padded(0.6 * max(pocket.window.size) + 50), 1.0)
        axes = chart.axes.inset_axes(_emptiest_corner(chart, chance), zorder=10)
        inset = chart_of(axes, case, window)
        near = replace(chance, window=window, cells=CELLS // 2)
        scale = PowerNorm(GAMMA, 0, 100 * densest_shown(near) or 1)
        draw_probability(inset, near, scale, 1.0, outlined=False)
        draw_past(inset, case, searches=False)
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


def _with_context(case: CaseFile, window: Window) -> Window:
    """Take in the starts and the searches, unless that would shrink the map to a spot."""
    starts = [start_of(case, index) for index in range(len(case.prior.scenarios))]
    extras = [Window(lon, lat, lon, lat) for lat, lon in starts]
    for search in case.problem.searches:
        if isinstance(search, SearchedTrack):
            extras.append(Window.around(search.track.lat, search.track.near(window.centre.lon).lon))
    limit = 2.2 * max(window.size)
    for extra in extras:
        wider = window.joined(extra.padded(0.05 * limit))
        window = wider if max(wider.size) <= limit else window
    return window
