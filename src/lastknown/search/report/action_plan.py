"""The search action plan, in the order of the US Coast Guard's (Addendum M16130.2C, appendix C)."""

import re
import textwrap
import unicodedata
from itertools import combinations
from typing import NamedTuple

import numpy as np

from lastknown.earth.geodesy import Plane, bearing_of, offset_between
from lastknown.earth.positions import Position
from lastknown.earth.times import Period, format_group, format_time
from lastknown.earth.units import format_area, format_bearing, format_chance
from lastknown.search.case.build import CaseFile
from lastknown.search.detection.curves import sweep_pods
from lastknown.search.planning.patterns.blocks import LADDER
from lastknown.search.planning.sorties import Pattern
from lastknown.search.report import belief_summary, plan_summary
from lastknown.search.report.briefing_sheet import (
    approach_words,
    corners_of,
    keep_out_words,
    pattern_task,
    sought,
    task_in_brief,
    times_of,
    title_of,
)
from lastknown.search.report.orders import Orders
from lastknown.search.results import ScoredPlan

NOT_GIVEN = "not given"
LINE = 69  # characters, as in a teleprinted message
PLAIN_SIGNS = {
    r"°(?=\d)": "-",  # 40°05.20'N is sent as 40-05.20N
    r"(?<=\d)'(?=[NSEW]\b)": "",
    r"°(?=T\b)": "",
    r" ?°(?=[CF]\b)": " ",
    r"°": " deg",
}
USUAL_REPORTS = [
    ("On arrival", "the weather on scene: visibility, wind and seas"),
    ("At once", "any sighting, and any delay of over 30 minutes in setting out"),
    ("At the end", "hours searched, spacing, altitude, the share done, and the actual weather"),
]

Facts = list[tuple[str, str]]


class Section(NamedTuple):
    title: str
    facts: Facts


def subject(case: CaseFile, plan: ScoredPlan) -> str:
    periods = [each.unit.period for each in plan.proposal.taskings]
    period = Period(min(each.start for each in periods), max(each.end for each in periods))
    words = (
        case.entry.incident.phase.capitalize(),
        case.name,
        str(plan.snapshot.map.peak),
        str(period),
    )
    return "; ".join(filter(None, words))


def sections(case: CaseFile, plan: ScoredPlan, everyone: list[Orders]) -> list[Section]:
    incident = case.entry.incident
    radio = [("Control", incident.control_frequency), ("On scene", incident.on_scene_frequency)]
    reports = USUAL_REPORTS + [("Also", incident.reports)] * bool(incident.reports)
    titled = {
        "Situation": _situation(case, plan),
        "Action": _action(plan, everyone),
        "Search areas": [row for orders in everyone for row in _areas(orders)],
        "Execution": [row for orders in everyone for row in _execution(case, plan, orders)],
        "Coordination": _coordination(case, everyone),
        "Communications": radio,
        "Reports": reports,
    }
    return [
        Section(f"{number}. {title}", [(label, words or NOT_GIVEN) for label, words in facts])
        for number, (title, facts) in enumerate(titled.items(), 1)
    ]


def _situation(case: CaseFile, plan: ScoredPlan) -> Facts:
    incident, snapshot = case.entry.incident, plan.snapshot
    primary, *secondary = sought(case) or [""]
    headline = belief_summary.headline(case, snapshot)
    where = "; ".join(f"{name[0].lower()}{name[1:]} {value}" for name, value in headline.items())
    assumed = belief_summary.assumption_rows(case)
    searched = format_chance(snapshot.posterior.pos) if snapshot.posterior.problem.searches else ""
    return [
        ("Description", incident.description),
        (
            "People aboard",
            incident.people_aboard or str(sum((case.entry.lost or {}).values()) or ""),
        ),
        ("Primary object", primary),
        *[("Secondary", ", ".join(secondary))] * bool(secondary),
        ("Where", f"at {format_time(snapshot.time, case.entry.timezone)}: {where}"),
        ("Searched", f"POS so far {searched}" if searched else "nothing yet"),
        *(
            (row[0], row[1])
            for row in assumed
            if row[0] in ("Current", "Wind", "Survival", "Credit")
        ),
    ]


def _action(plan: ScoredPlan, everyone: list[Orders]) -> Facts:
    facts = []
    for orders in everyone:
        times = ", ".join(f"{label.lower()} {format_group(t)}" for label, t in times_of(orders))
        facts.append((orders.name, f"{task_in_brief(orders)}; {times}"))
        facts += [("Caution", f"{orders.name}: {each}") for each in orders.tasking.cautions]
    idle = (each for each in plan.proposal.taskings if each.why_idle)
    facts += [(each.unit.name, f"no task: {each.why_idle}") for each in idle]
    return facts + [(row[0], row[1]) for row in plan_summary.plan_facts(plan)]


def _areas(orders: Orders) -> Facts:
    facts = []
    for index, pattern in enumerate(orders.patterns):
        corners, size = orders.area_of(pattern)
        words = f"{orders.length(size.real)} by {orders.length(size.imag)}"
        facts.append(
            (orders.area_name(index), f"{words}: {'; '.join(map(orders.position, corners))}")
        )
    for index, (first, *_) in enumerate(orders.segments.values()):
        inside = Position(*first.shape.point_on_surface().coords[0][::-1])
        size_words = format_area(Plane(inside).project_shape(first.shape).area, orders.is_metric)
        listed = "; ".join(map(orders.position, corners_of(first.shape)))
        where = listed or f"round {orders.position(inside)}"
        facts.append((orders.area_name(index), f"{first.name}, {size_words}: {where}"))
    return facts


def _execution(case: CaseFile, plan: ScoredPlan, orders: Orders) -> Facts:
    unit, facts = orders.tasking.unit, []
    who = f"{orders.name}, {orders.speed}{plan_summary.height_words(unit, ' at ')}"
    for index, pattern in enumerate(orders.patterns):
        words = [who, title_of(pattern).lower(), f"start point {orders.position(pattern.start)}"]
        words += _lie(orders, pattern) + _coverage(case, plan, orders, pattern)
        facts.append((orders.area_name(index), "; ".join(words)))
    for index, visits in enumerate(orders.segments.values()):
        told = "; ".join(map(plan_summary.describe_visit, visits))
        facts.append((orders.area_name(index), f"{who}; {told}"))
    return facts


def _lie(orders: Orders, pattern: Pattern) -> list[str]:
    words = [f"first leg {format_bearing(pattern.course)}"]
    if (shape := pattern.shape) and pattern.spacing is not None:
        creep = pattern.course + (90 if shape.turns_right else -90)
        words += [f"creep {format_bearing(creep)}"] * (shape.kind == LADDER)
        words.append(f"spacing {orders.length(pattern.spacing)}")
    corners, _ = orders.area_of(pattern)
    axis = max((offset_between(*corners[1], *corners[k]) for k in (0, 2)), key=abs)
    return [*words, f"major axis {format_bearing(bearing_of(axis) % 180)}"]


def _coverage(case: CaseFile, plan: ScoredPlan, orders: Orders, pattern: Pattern) -> list[str]:
    """Sweep width ÷ spacing, and the POD within the area, for each object that may be out there."""
    sensor, posterior = orders.tasking.unit.sensor, plan.snapshot.posterior
    if pattern.spacing is None:
        return []
    time, some = pattern.period.middle, slice(None, None, len(posterior.weights) // 2000 + 1)
    histories, weights = posterior.histories[some], posterior.weights[some]
    objects = histories.objects_at(time - posterior.problem.motion.frame.epoch)
    widths = sensor.widths(histories, objects, time, posterior.lat[0, some], posterior.lon[0, some])
    coverages, words = widths / pattern.spacing, []
    for thing in np.unique(objects[weights > 0]):
        own = weights * (objects == thing)
        coverage, pod = (
            np.average(a, weights=own) for a in (coverages, sweep_pods(sensor.curve, coverages))
        )
        name = f" ({case.prior.objects[thing].name})" * (len(case.prior.objects) > 1)
        words.append(f"coverage {coverage:.2f}, POD {min(pod, 0.99):.0%}{name}")
    return words


def _coordination(case: CaseFile, everyone: list[Orders]) -> Facts:
    incident = case.entry.incident
    facts = [
        ("Mission coordinator", incident.mission_coordinator),
        ("On-scene coordinator", incident.on_scene_coordinator),
    ]
    pairs = [(one, other) for one, other in combinations(everyone, 2) if one.must_avoid(other)]
    for one, other in pairs:
        height = plan_summary.height_words(one.tasking.unit, " at ")
        facts.append(("Closest approach", f"{one.name}{height} and {approach_words(one, other)}"))
    if any(one.tasking.unit.is_crewed_aircraft for pair in pairs for one in pair):
        facts.append(("Altimeters", "all aircraft use one setting"))
    closed: dict[str, list[str]] = {}
    for orders in everyone:
        for words in keep_out_words(orders):
            closed.setdefault(words, []).append(orders.name)
    return facts + [("Keep out", f"{', '.join(names)}: {words}") for words, names in closed.items()]


def as_message(case: CaseFile, plan: ScoredPlan, everyone: list[Orders]) -> str:
    """Plain text in short lines, followed by the words that steer each unit."""
    parts = sections(case, plan, everyone)
    for orders in everyone:
        tasks = [pattern_task(orders, *each) for each in enumerate(orders.patterns)]
        facts = [(t["title"], f"{t['note']} {_in_a_line(t['rows'])}") for t in tasks]
        if any("by the waypoints" in words for _, words in facts):
            places = (f"{each.number} {orders.position(each.place)}" for each in orders.waypoints)
            facts.append(("Waypoints", "; ".join(places)))
        parts += [Section(f"Orders for {orders.name}", facts)] * bool(facts)
    lines = ["SEARCH ACTION PLAN", *_wrapped(f"SUBJ: {subject(case, plan)}", "")]
    for title, facts in parts:
        lines += ["", *_wrapped(title.upper(), "")]
        lines += [line for label, words in facts for line in _wrapped(f"{label}: {words}", "  ")]
    return "\n".join([*lines, ""])


def _in_a_line(rows: list[list[str]]) -> str:
    return "; ".join(f"{label} {' '.join(written.split())}" for label, written, _ in rows) + "."


def _wrapped(words: str, indent: str) -> list[str]:
    """Without the signs that messaging systems garble. Names keep their own letters."""
    for sign, plain in PLAIN_SIGNS.items():
        words = re.sub(sign, plain, words)
    words = unicodedata.normalize("NFKC", words.replace("`", ""))
    return textwrap.wrap(
        words, LINE, initial_indent=indent, subsequent_indent=indent + "  ", break_on_hyphens=False
    )
