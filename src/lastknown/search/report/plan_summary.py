"""A plan in a few lines for a tired reader, and as data for a program."""

from itertools import combinations
from typing import Any

import numpy as np

from lastknown.earth.geodesy import bearing_of
from lastknown.earth.times import format_clock, format_iso
from lastknown.earth.units import (
    FOOT,
    KNOT,
    format_bearing,
    format_chance,
    format_duration,
    format_length,
)
from lastknown.plotting.text import Rows, columns, paragraphs
from lastknown.search.case.build import CaseFile
from lastknown.search.case.present import Roster
from lastknown.search.planning.rules.airspace import Approach, closest_approach
from lastknown.search.planning.segments.assignments import Assignment
from lastknown.search.planning.sorties import Pattern
from lastknown.search.planning.tasking import Tasking
from lastknown.search.planning.unit import Unit
from lastknown.search.report.belief_summary import assumption_rows, note_lines, notes
from lastknown.search.results import Outcome, ScoredPlan

MOST_PAIRS = 15  # in the terminal, which are the closest; the briefing has them all
LEAST_DRIFT = 0.05  # knots; less is not worth a crew's attention
TASKS = {
    "shoreline": "follow the shore",
    "drift line": "run along the drift",
    "barrier": "patrol to and fro across the stream, holding the line over the ground",
    "crossings": "cross and recross the water",
    "lanes": "run straight lanes",
}


def pos_meaning(plan: ScoredPlan) -> str:
    if plan.by_thing:
        return "the share of the people that this plan can be expected to find"
    return "the chance that this plan finds it"


def alive_words(outcome: Outcome) -> str:
    words = format_chance(outcome.alive or 0)
    if not outcome.alive_range or np.ptp(outcome.alive_range) < 0.0005:
        return words
    return f"{' to '.join(map(format_chance, outcome.alive_range))}, by different models"


def height_words(unit: Unit, before: str = "") -> str:
    if not unit.altitude or unit.element != "air":
        return ""
    is_drone = unit.kind == "drone"
    return before + (f"{unit.altitude:.0f} m" if is_drone else f"{unit.altitude / FOOT:,.0f} ft")


def approaches(plan: ScoredPlan) -> list[tuple[Unit, Unit, Approach]]:
    """For each pair that is in the air or on the water together."""
    pairs = [(a, b) for a, b in combinations(plan.flown, 2) if a.unit.must_avoid(b.unit)]
    found = [
        (a.unit, b.unit, closest_approach(a.flown, b.flown))
        for a, b in pairs
        if a.unit.element != "land"
    ]
    return [(one, other, nearest) for one, other, nearest in found if nearest]


def approach_rows(plan: ScoredPlan) -> Rows:
    rows: Rows = []
    for *pair, (metres, time) in sorted(approaches(plan), key=lambda each: each[2])[:MOST_PAIRS]:
        names = " and ".join(unit.name + height_words(unit, " at ") for unit in pair)
        rows.append(("Closest", f"{names}: {format_length(metres)} at {format_clock(time)}"))
    return rows


def plan_facts(plan: ScoredPlan) -> Rows:
    outcome, before = plan.outcome, plan.snapshot.posterior.pos
    limit = f"{format_chance(plan.limit)} if the effort could be spread freely"
    reached = f"; the plan reaches {plan.share_of_ideal:.0%} of that"
    facts: Rows = [
        ("POS", f"{format_chance(outcome.pos)}: {pos_meaning(plan)}"),
        *[("Found alive", alive_words(outcome))] * (outcome.alive is not None),
    ]
    for name, own in plan.by_thing.items():
        alive = "" if own.alive is None else f"; found alive {alive_words(own)}"
        facts.append((name, f"POS {format_chance(own.pos)}{alive}"))
    facts.append(("Limit", limit + reached))
    if before:
        facts.append(("With past searches", format_chance(plan.cumulative_pos)))
    if plan.planners:
        facts.append(("The planner's own", f"POS {format_chance(plan.planners.pos)}"))
    if plan.own:
        alive = "" if plan.own.alive is None else f", found alive {format_chance(plan.own.alive)}"
        facts.append(("Your own plan", f"POS {format_chance(plan.own.pos)}{alive}"))
    return facts


def plan_summary(case: CaseFile, plan: ScoredPlan, roster: Roster) -> str:
    facts = plan_facts(plan)
    if any(unit.period.start == roster.present.time for unit in roster.units):
        facts.append(("Planned from", str(roster.present)))
    parts = [f"{case.name}: plan", columns(facts)]
    parts += [_tasking(each, plan.added[each.unit.name]) for each in plan.proposal.taskings]
    parts.append(columns(approach_rows(plan)))
    parts += [f"{name} is not planned: {reason}." for name, reason in roster.past.items()]
    return paragraphs([*parts, columns(assumption_rows(case)), note_lines(case, plan.snapshot)])


def _tasking(tasking: Tasking, pos: float) -> str:
    unit, track = tasking.unit, tasking.track
    if tasking.why_idle:
        return f"{unit.name} cannot help: {tasking.why_idle}."
    rows = [("Sensor", unit.sensor.description)]
    if track:
        effort = f"{format_length(track.length)} at {unit.speed / KNOT:.3g} kt"
        effort += height_words(unit, " and ")
        on_scene = f"{tasking.on_scene} ({format_duration(tasking.on_scene.duration)})"
        whole = f"{format_clock(track.period.start)} to {format_clock(track.period.end)}: {effort}"
        rows = [("On scene", on_scene), ("Under way", whole), *rows]
    rows += [(f"Pattern {n}", describe_pattern(each)) for n, each in enumerate(tasking.patterns, 1)]
    rows += [(f"Segment {visit.name}", describe_visit(visit)) for visit in tasking.assignments]
    rows += [("Caution", caution) for caution in tasking.cautions]
    rows += [("UNSAFE", f"{breach} No orders can be written.") for breach in tasking.breaches]
    more = f"one more hour would add {format_chance(tasking.extra_hour)}"
    more = "its search is your own" if tasking.by_hand else more
    return f"{unit.name} adds {format_chance(pos)}; {more}\n{columns(rows)}"


def describe_visit(visit: Assignment) -> str:
    time = f"{format_duration(visit.period.duration)} from {format_clock(visit.period.start)}"
    flight = f" in flight {visit.flight}" if visit.flight else ""
    closed = f"; {closed_part(visit)}" if visit.closed else ""
    return f"{time}{flight}, POD {visit.pod:.0%}{closed}"


def closed_part(visit: Assignment) -> str:
    share = f"{visit.closed:.0%}" if visit.closed >= 0.01 else "under 1%"
    return f"{share} of the segment is in a keep-out area or cut off by one, and is left out"


def describe_pattern(pattern: Pattern) -> str:
    begin = f"{pattern.name} from {pattern.start} at {format_clock(pattern.time)}"
    course, shape = format_bearing(pattern.course), pattern.shape
    if not shape:
        task = f" and {TASKS[pattern.name]}" if pattern.name in TASKS else ""
        return f"{begin}: set out on {course}{task}, by {pattern.legs + 1} waypoints"
    first = f"{format_length(abs(pattern.first_leg))} on {course}"
    first += " over the ground" * (abs(pattern.drift) / KNOT >= LEAST_DRIFT)
    turn = f"then turn {'right' if shape.turns_right else 'left'}"
    legs = f"{pattern.legs} legs, the first {first} {turn}" if pattern.legs > 1 else first
    if pattern.legs > 1 and pattern.name != "sector":
        legs += f", spacing {format_length(shape.spacing)}" + ", skipping lanes" * pattern.skips
    if (drift := abs(pattern.drift) / KNOT) >= LEAST_DRIFT:
        toward = format_bearing(bearing_of(pattern.drift))
        legs += f"; moves with the drift, {drift:.1f} kt toward {toward}"
        legs += ", so follow the waypoints" * (pattern.legs > 1)
    return f"{begin}: {legs}"


def _by_segment(visits: list[Assignment]) -> dict[str, dict[str, float]]:
    """A drone may go to one segment in several flights."""
    totals: dict[str, dict[str, float]] = {}
    for visit in visits:
        total = totals.setdefault(visit.name, {"hours": 0.0, "pod": 0.0, "closed": visit.closed})
        total["hours"] += visit.hours
        total["pod"] += (1 - total["pod"]) * visit.pod
    return totals


def plan_data(case: CaseFile, plan: ScoredPlan, roster: Roster) -> dict[str, Any]:
    def scores(outcome: Outcome) -> dict[str, Any]:
        given = {"pos": outcome.pos, "alive": outcome.alive, "alive_range": outcome.alive_range}
        return {name: value for name, value in given.items() if value is not None}

    assets = {
        each.unit.name: {
            "pos": plan.added[each.unit.name],
            "extra_hour": each.extra_hour,
            "track_m": each.track.length if each.track else 0.0,
            "patterns": [describe_pattern(pattern) for pattern in each.patterns],
            "segments": _by_segment(each.assignments),
            "on_scene": [format_iso(time) for time in each.on_scene],
            "altitude_m": each.unit.altitude,
            "caution": " ".join(each.breaches + each.cautions) or None,
            "is_safe": not each.breaches,
            "cannot_help": each.why_idle or None,
        }
        for each in plan.proposal.taskings
    }
    limit = {"ideal_pos": plan.limit, "share_of_ideal": plan.share_of_ideal}
    own = {"own_plan": scores(plan.own)} if plan.own else {}
    closest = [
        {"units": [one.name, other.name], "metres": metres, "time": format_iso(time)}
        for one, other, (metres, time) in approaches(plan)
    ]
    things = {name: scores(outcome) for name, outcome in plan.by_thing.items()}
    units = {"assets": assets, "not_planned": roster.past, "closest": closest, "lost": things}
    remarks = {"notes": notes(case, plan.snapshot), "credits": case.forcings.credits}
    return scores(plan.outcome) | limit | own | units | remarks
