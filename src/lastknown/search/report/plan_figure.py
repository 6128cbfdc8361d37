"""The charts of a plan."""

from functools import reduce

import numpy as np
from matplotlib.figure import Figure

from lastknown.earth.geodesy import Window, unwrap
from lastknown.earth.times import format_time
from lastknown.earth.track import Track
from lastknown.earth.units import format_chance
from lastknown.plotting.chart import HALO, Chart
from lastknown.plotting.style import SERIES, house_style
from lastknown.search.case.build import CaseFile
from lastknown.search.planning.tasking import Tasking
from lastknown.search.probability_map import ProbabilityMap
from lastknown.search.report.chart_sheet import (
    TAIL,
    add_legend,
    draw_past,
    first_view,
    shade_coverage,
    shade_probability,
    sheet,
)
from lastknown.search.results import BOTTOM, SURFACE, ScoredPlan, Snapshot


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
    figure, charts = sheet(case, subtitle, [_plan_view(case, snapshot, busy)] * (1 + with_ideal))
    shade_probability(charts[:1], [snapshot.map])
    draw_past(charts[0], case, searches=False)
    for number, tasking in enumerate(busy):
        _tasking(charts[0], tasking, number, plan.added[tasking.unit.name])
    if with_ideal:
        belief, ideal = plan.proposal.belief, plan.proposal.ideal
        first = min(range(len(belief.units)), key=lambda k: belief.units[k].period)
        lat, lon = belief.plane.unproject(belief.views[first].points())
        weights = belief.weights.astype(float)
        shore = snapshot.map.shore
        spread = ProbabilityMap(charts[1].window, lat, lon, weights, weights < 0, shore=shore)
        shade_coverage(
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
    add_legend(figure, charts)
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
    figure, charts = sheet(case, subtitle, windows)
    for chart, (name, level) in zip(charts, levels.items(), strict=True):
        shade_probability([chart], [level.map])
        draw_past(chart, case, searches=False)
        for tasking in by_level[name]:
            _tasking(chart, tasking, busy.index(tasking), plan.added[tasking.unit.name])
        chart.axes.set_title(name)
    add_legend(figure, charts)
    return figure


def _plan_view(case: CaseFile, snapshot: Snapshot, busy: list[Tasking]) -> Window:
    """A small search in a wide belief is shown close up, so that its legs can be read."""
    window = first_view(case, snapshot, 2.5 * TAIL)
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
