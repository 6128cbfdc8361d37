"""For deciding whether to go on: what has been done, what is left, and what more would add."""

from typing import Any

import numpy as np

from lastknown.earth.times import format_time
from lastknown.earth.units import HOUR, format_chance, format_duration, format_length
from lastknown.plotting.text import Rows, columns, paragraphs
from lastknown.search.case.build import CaseFile
from lastknown.search.evidence.evidence import Search
from lastknown.search.evidence.searched_track import SearchedTrack
from lastknown.search.report import belief_summary, plan_summary
from lastknown.search.results import ScoredPlan, Snapshot

ADVICE = (
    "These figures are only as good as the stories, forecasts and sweep widths behind them. A high "
    "POS with no find is a reason to doubt the stories. None of them is a time to stop."
)


def review_data(case: CaseFile, now: Snapshot, more: ScoredPlan | str) -> dict[str, Any]:
    """`more` is the plan of a further day, or why there is none."""
    posterior, histories = now.posterior, now.posterior.histories
    things = {each.name: histories.object == k for k, each in enumerate(case.prior.objects)}
    stories = {each.name: histories.scenario == k for k, each in enumerate(case.prior.scenarios)}

    def by(groups: dict[str, Any]) -> dict[str, dict[str, float]]:
        return {
            name: {"pos": posterior.pos_among(own), "now": now.share_of(own)}
            for name, own in groups.items()
            if own.any()
        }

    further = None
    if isinstance(more, ScoredPlan):
        total = more.cumulative_pos
        further = {"pos": more.outcome.pos, "cumulative_pos": total, "alive": more.outcome.alive}
    return {
        "pos": posterior.pos,
        "effort": _effort(case),
        "objects": by(things),
        "scenarios": by(stories),
        "elsewhere": 1 - posterior.located,
        "region_areas_m2": {"50%": now.map.area(0.5), "90%": now.map.area(0.9)},
        "alive": _alive(case, now),
        "another_day": further,
    }


def _effort(case: CaseFile) -> dict[str, dict[str, float]]:
    """By unit or, where an entry names none, by entry."""
    totals: dict[str, dict[str, float]] = {}
    for logged in (each for each in case.log if isinstance(each.evidence, Search)):
        own = totals.setdefault(
            logged.asset or logged.name, dict.fromkeys(("searches", "hours", "track_m"), 0)
        )
        track = logged.evidence.track if isinstance(logged.evidence, SearchedTrack) else None
        own["searches"] += 1
        own["track_m"] += track.length if track else 0
        if logged.period:
            own["hours"] += (track or logged.period).duration / HOUR
    return totals


def _alive(case: CaseFile, now: Snapshot) -> list[float] | None:
    """The least and the most that the models give."""
    if not (survival := case.survival):
        return None
    elapsed = np.array([now.time - now.posterior.problem.motion.frame.epoch])
    models = survival.bounds or (survival, survival)
    return [float(each.alive(now.posterior.histories, elapsed)[0] @ now.weights) for each in models]


def review_summary(case: CaseFile, now: Snapshot, more: ScoredPlan | str) -> str:
    data = review_data(case, now, more)
    effort: Rows = [
        (
            name,
            str(own["searches"]),
            format_duration(own["hours"] * HOUR),
            format_length(own["track_m"]) * bool(own["track_m"]),
        )
        for name, own in data["effort"].items()
    ]
    done = columns([("Unit", "Searches", "Time", "Track"), *effort]) if effort else "  Nothing yet."

    def table(title: str, groups: dict[str, dict[str, float]], share: str) -> str:
        rows = [(name, *map(format_chance, own.values())) for name, own in groups.items()]
        return columns([(title, "POS so far", share), *rows])

    share = "Share of the lives" if case.still_lost else "Chance now"
    tables = (
        table("Object", data["objects"], share),
        table("Story", data["scenarios"], "Chance now"),
    )
    left: Rows = list(belief_summary.headline(case, now).items())
    left += [("In no story", format_chance(data["elsewhere"]))] * (data["elsewhere"] > 0)
    if alive := data["alive"]:
        left.append(("Alive now", " to ".join(dict.fromkeys(map(format_chance, alive)))))
    left += [row for row in belief_summary.assumption_rows(case) if row[0] == "Survival"]
    if isinstance(more, str):
        further = f"What another day would add\n{columns([('Not known', more)])}"
    else:
        units = [(each.unit.name, str(each.unit.period)) for each in more.proposal.taskings]
        further = f"What another day would add\n{columns([*units, *plan_summary.plan_facts(more)])}"
    return paragraphs(
        [
            f"{case.name}: review at {format_time(now.time, case.entry.timezone)}",
            f"Effort so far\n{done}",
            f"Cumulative POS: {format_chance(data['pos'])}\n{paragraphs(tables)}",
            f"What is left\n{columns(left)}",
            further,
            columns([("Note", note) for note in [*belief_summary.notes(case, now), ADVICE]]),
        ]
    )
