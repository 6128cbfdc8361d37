"""The panel for what is lost, the stories of what happened, and the current and wind."""

from collections.abc import Callable
from functools import partial
from typing import Any

from nicegui import ui

from lastknown.earth.times import format_time
from lastknown.earth.units import format_chance
from lastknown.formats.yaml_document import Location
from lastknown.search.case.keys import SCENARIOS, Kind, keys_of
from lastknown.search.case.schema import CaseEntry
from lastknown.search.case.text_edit import value_at
from lastknown.search.case.values import Percentage, read_weight
from lastknown.search.domain import Domain
from lastknown.web import forecasts, ground, waters
from lastknown.web.fields import new_entry
from lastknown.web.form import Form, ask_objects, usual_weight
from lastknown.web.session import in_plain_words
from lastknown.web.sidebar import Sidebar, Submit
from lastknown.web.store import Edit
from lastknown.web.view import View
from lastknown.web.widgets import attempt, box, button, heading, icon_button, text


def situation_panel(side: Sidebar) -> None:
    view = side.session.view
    with heading("Scenarios"), button("Add scenario", icon="add"), ui.menu().props("auto-close"):
        side.offer("scenarios", SCENARIOS.offered(view.domain), partial(add_scenario, side))
        side.chart.asks_for_file(ui.menu_item("From a file…"), "scenario")
    for index in range(len(view.entries("scenarios"))):
        _scenario(side, index)
    _objects(side)
    if view.domain is Domain.SEA:
        forecasts.section(side)
    if view.domain is not Domain.LAND:
        waters.section(side)
    if view.domain is Domain.LAND:
        ground.section(side)
    with heading("Case"):
        icon_button("edit", "Edit the case's settings", lambda: _settings(side))
    text(f"Every change is saved at once, in {view.path.name}.", "caption")


def add_scenario(side: Sidebar, kind: Kind, stem: str = "", **files: Any) -> None:
    stem = stem or (kind.key.capitalize() if kind.is_file else kind.label)
    template = new_entry(kind)
    view = side.session.view
    start = format_time(view.case.starts.first) if view.case and view.series else ""
    entry = {"name": side.unused_name("scenarios", stem)} | template
    entry |= {key: start for key in ("time", "departed") if key in template}
    if "elsewhere" not in entry and not _by_bets(view):
        entry["weight"] = usual_weight(each.get("weight") for each in view.entries("scenarios"))
    side.add_entry("scenarios", f"New scenario: {stem.lower()}", entry, **files)


def _by_bets(view: View) -> bool:
    return any("bets" in entry for entry in view.entries("scenarios"))


def _scenario(side: Sidebar, index: int) -> None:
    view, location = side.session.view, ("scenarios", index)
    name = str(view.entries("scenarios")[index].get("name") or f"Scenario {index + 1}")
    stories = view.case.prior.stories if view.case else {}
    # Chances are listed in the order of the stories, with "somewhere else" last.
    place = [*stories, index].index(index)
    with box("card"):
        with box("line"):
            text(name, "name")
            if view.series:
                chances = [*view.series.posterior.scenarios.values(), 0]
                text(format_chance(chances[place]), "figure")
            several = len(view.entries("scenarios")) > 1
            icon_button("edit", f"Edit {name}", lambda: side.edit_entry(location, name, several))
        if view.case and index not in stories:
            text(in_plain_words(view.case.entry.scenarios[index].reading()), "caption")
        elif view.case and view.series:
            when = view.case.prior.scenarios[place].story.period
            text(in_plain_words(stories[index].full_reading()), "caption")
            text(str(when), "caption")
        if index in stories and len(stories) > 1 and not _by_bets(view):
            _weight(side, (*location, "weight"), name, [e.weight for e in stories.values()], place)


def _weight(side: Sidebar, location: Location, name: str, all_: list[float], own: int) -> None:
    sign = "%" * any(isinstance(weight, Percentage) for weight in all_)
    all_ = [round(100 * weight, 9) for weight in all_] if sign else all_
    most, seen = max(all_), side.session.view.data
    top, step = (1, 0.05) if 0 < most < 1 else (10, 0.5) if most <= 10 else (max(100, most), 1)
    top, step = (max(100, most), 1) if sign else (top, step)

    async def change(event: Any) -> None:
        value = Edit(seen, {location: f"{float(event.args):.6g}{sign}"}, insists=True)
        if not await attempt(side.session.change(value)):
            side.refresh()

    with box("line weight"):
        text("Weight", "caption")
        slider = ui.slider(min=0, max=top, step=step, value=all_[own]).props("dense")
        slider.props["aria-label"] = f"Weight of {name}"
        slider.on("change", change)
        ui.label().bind_text_from(slider, "value", lambda weight: f"{weight:g}{sign}")


def _objects(side: Sidebar) -> None:
    view = side.session.view
    mix, lost = view.data.get("object", {}), view.data.get("lost") or {}
    exact = isinstance(mix, dict) and "downwind" in mix

    def build(form: Form) -> Submit:
        read = (
            form.group(mix, keys_of(CaseEntry)["object"].parts)
            if exact
            else ask_objects(mix, view.domain is Domain.SEA)
        )
        return lambda: side.session.set({("object",): read(), ("lost",): None}, view.data)

    def several(form: Form) -> Submit:
        text("Each object, such as life-raft or person-in-lifejacket, and its number of people.")
        read = form.ask(lost, keys_of(CaseEntry)["lost"])
        return lambda: side.session.set({("lost",): read(), ("object",): None}, view.data)

    with heading("What is lost"):
        if view.domain is Domain.SEA:
            button("Several", lambda: side.open("Several things at once", "Save", several))
        icon_button("edit", "Edit what is lost", lambda: side.open("What is lost", "Save", build))
    if not view.case:
        return
    things = view.case.prior.objects if view.series else view.case.entry.object or {}
    with box("card"):
        for name, people in lost.items():
            text(f"{name.replace('-', ' ')}: {people}", "pattern")
        if lost:
            return
        if exact or isinstance(mix, str) or len(mix) < 2:
            text("; ".join(thing.description for thing in things))
            return
        weights = [read_weight(weight) for weight in mix.values()]
        for index, name in enumerate(mix):
            text(name.replace("-", " "), "pattern")
            _weight(side, ("object", name), name, weights, index)


def _settings(side: Sidebar) -> None:
    seen = side.session.view.data

    def build(form: Form) -> Submit:
        keys = ("name", "timezone", "particles")
        read: Callable[[], Any] = form.group(
            {key: value_at(seen, (key,)) or "" for key in keys}, keys_of(CaseEntry)
        )
        return lambda: side.session.revise((), read(), seen)

    side.open("Case", "Save", build)
