"""The panel for units, their plan, and the papers and files that crews take."""

from functools import partial
from typing import Any

from nicegui import ui

from lastknown.api import Case
from lastknown.earth.positions import Position
from lastknown.earth.times import format_time
from lastknown.earth.units import format_chance
from lastknown.search.case.keys import SCENARIOS, keys_of
from lastknown.search.case.schema import CaseEntry
from lastknown.search.planning.tasking import Tasking
from lastknown.search.report.plan_summary import (
    alive_words,
    approach_rows,
    describe_pattern,
    describe_visit,
    height_words,
    pos_meaning,
)
from lastknown.search.results import ScoredPlan
from lastknown.web import downloads, sorties
from lastknown.web.fields import moment, optional_blanks
from lastknown.web.form import Form
from lastknown.web.session import in_plain_words
from lastknown.web.shapes import unit_colour
from lastknown.web.sidebar import Sidebar, Submit
from lastknown.web.usual_units import UNITS
from lastknown.web.widgets import attempt, box, button, heading, icon_button, main_button, text

ROUND = 900  # seconds; the start offered is the next quarter hour after the time on the slider


def plan_panel(side: Sidebar) -> None:
    view = side.session.view
    if view.plan:
        _summary(side, view.plan)
    if view.units:
        _plan_from(side)
    if view.plan:
        button("Plan again", lambda: _plan(side), icon="route")
    else:
        plan = main_button("Plan", lambda: _plan(side), icon="route").classes("wide")
        plan.enabled = bool(view.series and view.units)
        if not view.to_plan and "units" not in view.problems:
            text("Add the units that will search next, then press Plan.", "caption")
    for part in ("units", "plan"):
        if part in view.problems:
            text(in_plain_words(view.problems[part]), "complaint")
    with heading("Units"), button("Add unit", icon="add"), ui.menu().props("auto-close"):
        for kind in (offered := UNITS[view.domain]):
            ui.menu_item(kind, partial(_add_unit, side, kind, offered[kind]))
    names, next_ = [e.get("name") for e in view.entries("assets")], [u.name for u in view.to_plan]
    for index in sorted(range(len(names)), key=lambda index: names[index] not in next_):
        _unit(side, index)
    with heading("Papers"):
        button("Incident", lambda: _edit_group(side, "incident"), icon="edit")
        button("Survival", lambda: _edit_group(side, "survival"), icon="edit")
        button("Review", lambda: attempt(_review(side))).enabled = bool(view.series)
    with heading("Keep-out areas"):
        button("Add area", lambda: _add_keep_out(side), icon="add")
    side.removable("keep_out", "Area")
    if len(view.entries("own_plan")) > len(view.adopted):
        heading("Your own patterns")
        text("These belong to no unit, and are only scored beside the plan.", "caption")
        side.removable("own_plan", "Pattern", but=view.adopted.values())


def _edit_group(side: Sidebar, name: str) -> None:
    seen, key = side.session.view.data, keys_of(CaseEntry)[name]
    blank, given = optional_blanks(key.parts), seen.get(name) or {}

    def build(form: Form) -> Submit:
        is_usual = isinstance(given, dict) and given.keys() <= blank.keys()
        read = form.group(blank | given, key.parts) if is_usual else form.ask(given, key)
        return lambda: side.session.set({(name,): read()}, seen)

    def remove() -> Any:
        return side.session.set({(name,): None}, seen)

    side.open(key.label, "Save", build, remove if given else None)


async def _review(side: Sidebar) -> None:
    await side.session.follow_file()
    if case := side.session.view.case:
        words = await side.session.work("Reviewing", lambda: str(Case(case).review()))
        with side.home, ui.dialog(value=True) as dialog, ui.card().classes("review"):
            text(words)
            button("Close", dialog.delete)


def _plan_from(side: Sidebar) -> None:
    view = side.session.view
    usual = "the clock, since the case is live" if view.clock else "the end of the latest evidence"
    field = moment("Not before (optional)", f"If blank, {usual}.")
    Form(lambda: view.zone).text(field, side.session.plan_from).bind_value_to(
        side.session, "plan_from"
    )


async def _plan(side: Sidebar) -> None:
    planned = await attempt(side.session.plan(side.session.plan_from.strip()))
    if planned and (view := side.session.view).plan and view.series:
        await side.map.time.go(view.series.stop_nearest(view.plan.snapshot.time))
        side.map.fit()


def _summary(side: Sidebar, plan: ScoredPlan) -> None:
    outcome = plan.outcome
    with box("card summary"):
        with box("line"):
            text(f"{pos_meaning(plan).removeprefix('the ').capitalize()} (POS)", "name")
            text(format_chance(outcome.pos), "figure large")
        lines = [f"The limit for this effort is {format_chance(plan.limit)}."]
        if plan.planners:
            lines.append(f"The planner's own gave {format_chance(plan.planners.pos)}.")
        if outcome.alive is not None:
            lines.append(f"Found alive: {alive_words(outcome)}.")
        lines += [f"{name}: {format_chance(own.pos)}." for name, own in plan.by_thing.items()]
        if plan.own:
            lines.append(f"Your own patterns alone: {format_chance(plan.own.pos)}.")
        text(" ".join(lines), "caption")
        for _, words in approach_rows(plan):
            text(f"Closest: {words}", "caption")
        if outcome.each:
            with box("line"):
                downloads.plan_buttons(side.session)


def _add_unit(side: Sidebar, kind: str, template: dict[str, Any]) -> None:
    entry = {"name": side.unused_name("assets", kind), **template}
    if side.shown_time is not None:
        earliest = max(side.shown_time, side.session.view.roster.present.time)
        entry["start"] = format_time((earliest // ROUND + 1) * ROUND)
    side.add_entry("assets", f"New unit: {kind.lower()}", entry)


def _unit(side: Sidebar, index: int) -> None:
    view = side.session.view
    name, plan = str(view.entries("assets")[index].get("name", "Unit")), view.plan
    tasking = (
        next((t for t in plan.proposal.taskings if t.unit.name == name), None) if plan else None
    )
    with box("card unit").style(f"border-left-color: {unit_colour(view, name)}"):
        with box("line"):
            text(name, "name")
            if plan and tasking and not tasking.why_idle:
                text(f"adds {format_chance(plan.added[name])}", "figure")
            icon_button("edit", f"Edit {name}", lambda: side.edit_entry(("assets", index), name))
        if view.units:
            unit = view.units[index]
            text(f"{unit.period}, at {view.entries('assets')[index]['speed']}", "caption")
            sweep = text(in_plain_words(unit.sensor.summary), "caption")
            sweep.props["title"] = unit.sensor.description
            if reason := view.roster.past.get(unit.name):
                text(f"It is not planned: {reason}.".replace("`", ""), "caption")
            elif unit.period.start < view.roster.present.time:
                text(f"It is planned from {view.roster.present}.", "caption")
        if tasking:
            _tasking(side, tasking)
        if view.has_own_search(index) and view.units:
            text("It keeps the search that you laid out.", "caption")
            button("Back to the planner's", lambda: attempt(sorties.restore(side.session, name)))


def _tasking(side: Sidebar, tasking: Tasking) -> None:
    view, unit = side.session.view, tasking.unit
    if tasking.why_idle:
        text(f"It cannot help: {tasking.why_idle}.", "caution")
    for visit in tasking.assignments:
        text(f"Segment {visit.name}: {describe_visit(visit)}", "pattern")
    several = tasking.patterns[1:]
    with ui.expansion(f"{len(tasking.patterns)} patterns") if several else box(""):
        for pattern in tasking.patterns:
            text(in_plain_words(describe_pattern(pattern)), "pattern")
    if tasking.flights:
        text(f"On scene {tasking.on_scene}{height_words(unit, ', at ')}", "caption")
    for caution in tasking.cautions:
        text(caution, "caution")
    for breach in tasking.breaches:
        text(f"{breach} No route or briefing is written until that is mended.", "caution")

    async def drawn(points: list[Position]) -> None:
        await attempt(sorties.redraw(side.session, unit.name, points))

    reach = f"{unit.name} can search {view.length(unit.speed * unit.search_time)}."
    with box("line"):
        button("Redraw", lambda: side.chart.draw("line", drawn, reach), icon="polyline")
        if tasking.track:
            text("or drag its handle on the map", "caption")


def _add_keep_out(side: Sidebar) -> None:
    def build(form: Form) -> Submit:
        corners = form.text(
            SCENARIOS["area"].keys["area"]._replace(meaning="One position to a line."),
            "",
            lines=True,
        )
        return lambda: side.session.add("keep_out", corners.value.splitlines())

    side.open("New keep-out area", "Add", build)
