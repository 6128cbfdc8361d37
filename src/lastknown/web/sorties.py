"""A search that the user moves or redraws is kept in the case, as its unit's `own_search`."""

from typing import Any

from lastknown.earth.positions import Position
from lastknown.earth.times import Period
from lastknown.errors import InputError
from lastknown.search.case.own_routes import adopted
from lastknown.search.case.patterns import as_entry
from lastknown.search.planning import by_hand
from lastknown.search.planning.sorties import Pattern
from lastknown.web.session import Session
from lastknown.web.store import Edit


async def move(session: Session, name: str, start: Position, end: Position) -> None:
    """What was laid out is moved, and not only the part of it that fits the unit's time."""
    view = session.view
    taskings = view.plan.proposal.taskings if view.plan else []
    if not (view.case and (tasking := next((t for t in taskings if t.unit.name == name), None))):
        raise InputError("the case has changed since this was planned; press Plan again")
    own = view.case.entry.assets[_index(session, name)].own_search
    patterns = [each.laid(tasking.unit.speed) for each in own] or tasking.patterns
    await _keep(session, name, by_hand.moved(patterns, start, end))


async def redraw(session: Session, name: str, points: list[Position]) -> None:
    if len(set(points)) < 2:
        raise InputError("a route needs two points or more")
    await _keep(session, name, [Pattern("free", points, Period(0, 0))])


async def restore(session: Session, name: str) -> None:
    await _keep(session, name, [])


def _index(session: Session, name: str) -> int:
    return [unit.name for unit in session.view.units].index(name)


async def _keep(session: Session, name: str, patterns: list[Pattern]) -> None:
    view, index = session.view, _index(session, name)
    values: dict[Any, Any] = {}
    if patterns or "own_search" in view.entries("assets")[index]:
        values["assets", index, "own_search"] = list(map(as_entry, patterns)) or None
    if view.case and name in (tracks := adopted(view.case)):
        values["own_plan", tracks[name]] = None
    await session.change(Edit(view.data, values), may_break=not patterns)
