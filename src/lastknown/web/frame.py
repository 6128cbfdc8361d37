"""What the page shows for one stop of the time slider."""

from typing import Any, NamedTuple

from lastknown.earth.geodesy import Window
from lastknown.earth.units import format_chance
from lastknown.earth.waters import OnLand
from lastknown.errors import InputError
from lastknown.search.case.forcings import NoForcing
from lastknown.search.domain import Domain
from lastknown.search.report.belief_summary import headline, notes
from lastknown.search.report.overlay import probability_layer
from lastknown.web.view import View

NO_FORCING = (
    "It drifts, so the map needs the current and the wind. Under Situation, fetch a forecast, "
    "add files, or type steady values. Inshore, add a river or a tide as the Flow."
)
NO_WATER = (
    "Check the position. If the chart lacks this water, add it under Situation, Inshore: from "
    "OpenStreetMap, from a file, or by drawing it."
)


class MapFrame(NamedTuple):
    layer: dict[str, Any] | None = None
    window: Window | None = None  # to keep in view
    facts: dict[str, str] = {}
    notes: list[str] = []
    problem: str = ""
    levels: dict[str, bool] = {}  # those that may be shown, to whether each is


def frame_of(view: View, stop: int, level: str = "") -> MapFrame:
    """`level` names the bottom, the surface or one of several things, to show that alone."""
    if not (view.series and view.case):
        problem = view.problems.get("map", "")
        if isinstance(problem, OnLand):
            return MapFrame(problem=f"{problem.fault}. {NO_WATER}")
        return MapFrame(problem=NO_FORCING if isinstance(problem, NoForcing) else str(problem))
    try:
        snapshot = view.series.snapshot(stop)
    except InputError as error:
        return MapFrame(problem=str(error))
    parts = snapshot.levels
    if len(snapshot.things) > 1:
        parts = {"All": snapshot} | snapshot.things | parts
    shown = parts.get(level) or next(iter(parts.values()), snapshot)
    chance, posterior, on_land = shown.map, snapshot.posterior, view.domain is Domain.LAND
    facts = headline(view.case, snapshot)
    if posterior.located < 1:
        facts["Off this map"] = format_chance(1 - posterior.located)
    if posterior.problem.searches:
        facts["POS so far"] = format_chance(posterior.pos)
    # A few lost people go very far; a view that held them would shrink the rest to a spot.
    window, layer = shown.window(0.07 if on_land else 0.015), probability_layer(chance, on_land)
    levels = {name: each is shown for name, each in parts.items()}
    return MapFrame(layer, window, facts, notes(view.case, snapshot), levels=levels)
