"""A plan in a few lines for a tired reader, and as data for a program."""

from typing import Any

from lastknown.earth.geodesy import bearing_of
from lastknown.earth.times import format_clock
from lastknown.earth.units import (
    KNOT,
    format_bearing,
    format_chance,
    format_duration,
    format_length,
)
from lastknown.plotting.text import Rows, columns, paragraphs
from lastknown.search.case.build import CaseFile
from lastknown.search.case.present import Roster
from lastknown.search.planning.planner import Tasking
from lastknown.search.planning.segments.assignments import Assignment
from lastknown.search.planning.sorties import Pattern
from lastknown.search.report.belief_summary import assumption_rows, note_lines, notes
from lastknown.search.results import Outcome, ScoredPlan

LEAST_DRIFT = 0.05  # knots; less is not worth a crew's attention
TASKS = {
    "shoreline": "follow the shore",
    "drift line": "run along the drift",
    "barrier": "patrol to and fro across the stream, holding the line over the ground",
    "crossings": "cross and recross the water",
    "lanes": "run straight lanes",
}
OFF_CHART = "it crosses charted water, taken for ground that the chart omits. Check that first."


def plan_facts(plan: ScoredPlan) -> Rows:
    outcome, before = plan.outcome, plan.snapshot.posterior.pos
    limit = f"{format_chance(plan.limit)} if the effort could be spread freely"
    reached = f"; the plan reaches {plan.share_of_ideal:.0%} of that"
    facts: Rows = [
        ("POS", f"{format_chance(outcome.pos)}: the chance that this plan finds it"),
        ("Limit", limit + reached),
    ]
    if outcome.alive is not None:
        facts.insert(1, ("Found alive", format_chance(outcome.alive)))
    if before:
        facts.append(("With past searches", format_chance(before + (1 - before) * outcome.pos)))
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
    parts += [f"{name} is not planned: {reason}." for name, reason in roster.past.items()]
    return paragraphs([*parts, columns(assumption_rows(case)), note_lines(case, plan.snapshot)])


def _tasking(tasking: Tasking, pos: float) -> str:
    unit, track = tasking.unit, tasking.track
    if tasking.why_idle:
        return f"{unit.name} cannot help: {tasking.why_idle}."
    rows = [("Sensor", unit.sensor.description)]
    if track:
        effort = f"{format_length(track.length)} at {unit.speed / KNOT:.3g} kt"
        rows.insert(
            0, ("Searches", f"{track.period} ({format_duration(track.period.duration)}): {effort}")
        )
    rows += [(f"Pattern {n}", describe_pattern(each)) for n, each in enumerate(tasking.patterns, 1)]
    rows += [(f"Segment {visit.name}", describe_visit(visit)) for visit in tasking.assignments]
    rows += [("Caution", OFF_CHART)] * tasking.off_chart
    rows += [("Caution", caution) for caution in tasking.cautions]
    more = f"one more hour would add {format_chance(tasking.extra_hour)}"
    more = "its route is your own, from `own_plan`" if tasking.by_hand else more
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
    first = f"{format_length(pattern.leg_length)} on {format_bearing(pattern.course)}"
    first += " over the ground" * (abs(pattern.drift) / KNOT >= LEAST_DRIFT)
    if task := TASKS.get(pattern.name):
        course = format_bearing(pattern.course)
        return f"{begin}: set out on {course} and {task}, by {pattern.legs + 1} waypoints"
    turn = f"then turn {'right' if pattern.turns_right else 'left'}"
    legs = f"{pattern.legs} legs, the first {first} {turn}" if pattern.legs > 1 else first
    if pattern.legs > 1 and pattern.name not in ("sector", "free"):
        legs += f", spacing {format_length(pattern.spacing)}"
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
    def scores(outcome: Outcome) -> dict[str, float]:
        return {"pos": outcome.pos} | ({} if outcome.alive is None else {"alive": outcome.alive})

    assets = {
        each.unit.name: {
            "pos": plan.added[each.unit.name],
            "extra_hour": each.extra_hour,
            "track_m": each.track.length if each.track else 0.0,
            "patterns": [describe_pattern(pattern) for pattern in each.patterns],
            "segments": _by_segment(each.assignments),
            "caution": OFF_CHART if each.off_chart else " ".join(each.cautions) or None,
            "cannot_help": each.why_idle or None,
        }
        for each in plan.proposal.taskings
    }
    limit = {"ideal_pos": plan.limit, "share_of_ideal": plan.share_of_ideal}
    own = {"own_plan": scores(plan.own)} if plan.own else {}
    units = {"assets": assets, "not_planned": roster.past}
    remarks = {"notes": notes(case, plan.snapshot), "credits": case.forcings.credits}
    return scores(plan.outcome) | limit | own | units | remarks
