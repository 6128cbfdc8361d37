"""A belief in a few lines for a tired reader, and as data for a program."""

from collections import Counter
from typing import Any

import numpy as np

from lastknown.earth.geodesy import bearing_of
from lastknown.earth.grids import format_usng
from lastknown.earth.positions import wrap
from lastknown.earth.sun import describe_daylight
from lastknown.earth.times import format_iso, format_time
from lastknown.earth.units import (
    format_area,
    format_bearing,
    format_chance,
    format_duration,
    format_length,
)
from lastknown.plotting.text import Rows, columns, paragraphs
from lastknown.search.case.build import CaseFile
from lastknown.search.case.clues import FoundEntry
from lastknown.search.case.environment import EnvironmentEntry
from lastknown.search.domain import Domain
from lastknown.search.plausibility import surprises, why_thin
from lastknown.search.pockets import stretches_ashore
from lastknown.search.results import Snapshot
from lastknown.search.sampling import FEW_PARTICLES

UTM_SOUTH, UTM_NORTH = -80, 84  # degrees; the grid goes no nearer the poles


FAR_MOVE = 100.0  # metres


def heading(case: CaseFile, snapshot: Snapshot) -> str:
    if snapshot.is_origin:
        return "where the trouble began"
    return f"where it may be at {format_time(snapshot.time, case.entry.timezone)}"


def headline(case: CaseFile, snapshot: Snapshot) -> dict[str, str]:
    """The facts that the terminal, the page and the briefing all begin with."""
    chart, on_land = snapshot.map, case.domain is Domain.LAND
    facts = {"Likeliest place": str(chart.peak)}
    if on_land and UTM_SOUTH <= chart.peak.lat <= UTM_NORTH:
        facts["USNG"] = format_usng(*chart.peak)
    for share in (0.5, 0.9):
        facts[f"{share:.0%} region"] = format_area(chart.area(share), on_land)
    if snapshot.is_origin:
        facts["When (90%)"] = str(snapshot.posterior.start_period(0.9))
    if snapshot.stranded_share > 0:
        facts["Stranded"] = format_chance(snapshot.stranded_share)
    for name, level in snapshot.levels.items() if snapshot.only is None else []:
        facts[name] = format_chance(float(level.weights.sum()) * snapshot.posterior.located)
    return facts


def people_words(case: CaseFile) -> list[str]:
    return [
        f"{thing.name} ({people} {'people' if people > 1 else 'person'})"
        for thing, people in case.still_lost.items()
    ]


def _by_thing(snapshot: Snapshot) -> dict[str, dict[str, float]]:
    posterior = snapshot.posterior
    each = zip(snapshot.things, posterior.problem.things, posterior.pos_by_thing, strict=True)
    return {name: {"people": thing.people, "pos": pos} for name, thing, pos in each}


def thing_rows(snapshot: Snapshot) -> Rows:
    rows: Rows = []
    for name, told in _by_thing(snapshot).items():
        own = snapshot.things[name].map
        where = f"likeliest at {own.peak}; 90% in {format_area(own.area(0.9))}"
        rows.append((name, str(told["people"]), format_chance(told["pos"]), where))
    return [("Still lost", "People", "POS so far", "Where"), *rows] if rows else []


def whereabouts_rows(snapshot: Snapshot) -> Rows:
    """The parts of the probability that need searches of their own."""
    located, rows = snapshot.posterior.located, list[tuple[str, ...]]()
    for name, level in snapshot.levels.items() if len(snapshot.levels) > 1 else []:
        where = f"likeliest at {level.map.peak}; 90% of it in {format_area(level.map.area(0.9))}"
        rows.append((name, format_chance(located * float(level.weights.sum())), where))
    for stretch in stretches_ashore(snapshot.map):
        where = f"along {format_length(max(stretch.window.size))} of shore at {stretch.place}"
        rows.append(("Ashore", format_chance(located * stretch.share), where))
    return rows


def belief_summary(case: CaseFile, snapshot: Snapshot) -> str:
    posterior, chart = snapshot.posterior, snapshot.map
    facts: Rows = list(headline(case, snapshot).items())
    if posterior.problem.searches:
        meaning = "the chance that the searches would have found it"
        meaning += ", weighted by the people with each thing" * bool(snapshot.things)
        facts.append(("POS so far", f"{format_chance(posterior.pos)}: {meaning}"))
    facts.append(("Daylight", describe_daylight(chart.peak, snapshot.time)))
    tables = [
        facts,
        thing_rows(snapshot),
        whereabouts_rows(snapshot),
        scenario_rows(case, snapshot),
        segment_rows(case, snapshot),
        doubt_rows(snapshot),
    ]
    tables += [evidence_rows(case, snapshot), assumption_rows(case)]
    title = f"{case.name}: {heading(case, snapshot)}"
    return paragraphs([title, *map(columns, tables), note_lines(case, snapshot)])


def scenario_rows(case: CaseFile, snapshot: Snapshot) -> Rows:
    first = [
        (scenario.name, scenario.probability, f"{entry.full_reading()}, {scenario.story.period}")
        for scenario, entry in zip(case.prior.scenarios, case.prior.stories.values(), strict=True)
    ]
    first += [(*case.prior.elsewhere, "no search reduces it")] if case.prior.elsewhere[1] else []
    now = snapshot.posterior.scenarios
    rows = [(name, format_chance(was), format_chance(now[name]), read) for name, was, read in first]
    return [("Scenario", "At first", "Now", "Read as"), *rows]


def segment_chances(case: CaseFile, snapshot: Snapshot) -> dict[str, float]:
    posterior = snapshot.posterior
    inside = {
        each.name: each.holds(posterior.lat[0], posterior.lon[0]) for each in case.prior.segments
    }
    return {
        name: posterior.located * float(posterior.weights @ own) for name, own in inside.items()
    }


def segment_rows(case: CaseFile, snapshot: Snapshot) -> Rows:
    chances = segment_chances(case, snapshot)
    ranked = sorted(case.prior.segments, key=lambda each: -chances[each.name] / each.area)
    rows = [(s.name, format_chance(chances[s.name]), f"{s.area / 1e4:,.1f} ha") for s in ranked]
    return [("Segment, densest first", "Now", "Size"), *rows] if rows else []


def doubt_rows(snapshot: Snapshot) -> Rows:
    rows: Rows = []
    for doubt in snapshot.posterior.problem.doubts:
        for factor, was in zip(doubt.factors, doubt.chances, strict=True):
            state = {0.0: "finds nothing", 1.0: "works as stated"}.get(
                factor, f"has {factor:.0%} of its width"
            )
            now = snapshot.posterior.doubts[doubt.name][factor]
            rows.append((f"{doubt.name} {state}", format_chance(was), format_chance(now)))
    return [("Doubt", "At first", "Now"), *rows] if rows else []


def evidence_rows(case: CaseFile, snapshot: Snapshot | None) -> Rows:
    so_far = {}
    if snapshot:
        posterior, problem = snapshot.posterior, snapshot.posterior.problem
        so_far = dict(zip(map(id, problem.searches), posterior.cumulative_pos, strict=True))
    rows: Rows = []
    for logged in case.log:
        number, name, reading, evidence, *_ = logged
        pos = so_far.get(id(evidence))
        chance = logged.genuine(snapshot.posterior) if snapshot else None
        now = "" if chance is None else f"; now {format_chance(chance)} likely to be genuine"
        rows.append((f"{number} {name}", "" if pos is None else format_chance(pos), reading + now))
    return [("Evidence", "POS by then" if so_far else "", "Read as"), *rows] if rows else []


def evidence_summary(case: CaseFile, snapshot: Snapshot | None) -> str:
    return columns(evidence_rows(case, snapshot))


def change_summary(case: CaseFile, before: Snapshot | None, after: Snapshot) -> str:
    """What an edit to the evidence did."""
    old, new = (before or after).posterior, after.posterior
    rows: Rows = [("", "Before" if before else "", "Now")]
    for name, was, now in [
        ("POS so far", old.pos, new.pos),
        *((n, old.scenarios[n], p) for n, p in new.scenarios.items()),
    ]:
        rows.append((name, format_chance(was) if before else "", format_chance(now)))
    tables = evidence_rows(case, after), rows, doubt_rows(after)
    return paragraphs([*map(columns, tables), note_lines(case, after)])


def assumption_rows(case: CaseFile) -> Rows:
    mix = np.zeros(len(case.prior.objects))
    for (_, thing), chance in case.problem.strata.items():
        mix[thing] += chance
    shares = [
        (thing.name, share / mix.sum())
        for thing, share in zip(case.prior.objects, mix, strict=True)
    ]
    names = [name if share == 1 else f"{name} {share:.0%}" for name, share in shares if share]
    rows: Rows = [("Object", ", ".join(names))]
    if case.still_lost:
        rows = [("Lost", " and ".join(people_words(case)))]
    rows += [("Survival", words) for words in (case.survival.readings if case.survival else ())]
    if sea := case.environment:
        rows.append(("Current", f"{sea.current.name}; error {sea.current_error}"))
        rows += [("Wind", f"{sea.wind.name}; error {sea.wind_error}")] if sea.wind else []
        rows.append(("Coast", _coast(case.entry.environment)))
    rows += [("Credit", credit) for credit in case.forcings.credits]
    if terrain := case.entry.terrain:
        rows.append(
            (
                "Terrain",
                ", ".join(f"{layer} from {path.name}" for layer, path in terrain.files.items()),
            )
        )
    return rows


def _coast(stated: EnvironmentEntry) -> str:
    words = stated.coast if isinstance(stated.coast, str) else stated.coast.name
    if waters := [getattr(each, "name", "an area drawn") for each in stated.water]:
        words += f", with the water of {', '.join(dict.fromkeys(waters))}"
    if stated.coast == "none":
        return words
    if np.isinf(stated.refloat):
        return f"{words}; what strands stays"
    return f"{words}; half of what strands floats off in {format_duration(stated.refloat)}"


def notes(case: CaseFile, snapshot: Snapshot) -> list[str]:
    found = [*surprises(snapshot.posterior), *snapshot.notes, *case.prior.ground.notes]
    for each in (each for each in case.log if each.repeats):
        outcome = (
            "is taken for a second search of that ground."
            if each.evidence
            else "counts once. A second unit needs its own `asset`, and a second witness a `name`."
        )
        found.append(f"Entry {each.number} repeats entry {each.repeats}, and {outcome}")
    if snapshot.time == case.forecast_end < case.wanted_time:
        wanted = format_time(case.wanted_time, case.entry.timezone)
        found.append(f"The forecast ends at this time, so there is no map for {wanted}.")
    if snapshot.time < case.starts.first and not case.starts.is_under_way(snapshot.time):
        found.append("This time is before any scenario begins, so the map shows where it began.")
    if 0.02 <= case.starts.dry_share <= 0.5:
        found.append(
            f"{format_chance(case.starts.dry_share)} of the scenarios lies on charted land. "
            "If it is under water, write `object: wreck`."
        )
    for scenario in case.prior.scenarios:
        name, moved, share = scenario.name, scenario.moved, scenario.on_land
        if moved:
            way = f"{format_length(abs(moved))} toward {format_bearing(bearing_of(moved))}"
            mend = " If that is other water, add the `water` that the chart lacks."
            found.append(
                f"'{name}' is on charted land; it was moved {way}." + mend * (abs(moved) > FAR_MOVE)
            )
        if share >= 0.0005:
            found.append(f"{format_chance(share)} of '{name}' lay on land and was removed.")
    for entry in (each.entry for each in case.log if each.evidence):
        if isinstance(entry, FoundEntry) and entry.people is not None:
            left = [
                t for t in case.still_lost if t.is_same_as(entry.object) and not t.is_person_afloat
            ]
            found += [
                f"The rest of those with {thing.name} are still sought in another. If they are in "
                "the water, move them under `lost`."
                for thing in left
                if entry.credibility == 1
            ]
    if case.setting.may_sink:
        found.append(
            "When a body rises is known only from divers' rules of thumb, so the spread is wide."
        )
    if (lost := 1 - snapshot.posterior.located) > 0:
        advice = " The scenarios are nearly exhausted: think of others." if lost > 0.5 else ""
        found.append(
            f"The map shows the {format_chance(1 - lost)} that the scenarios cover.{advice}"
        )
    if (effective := snapshot.posterior.effective_particles) < FEW_PARTICLES:
        found.append(
            f"The map rests on {effective:.0f} effective particles; {why_thin(snapshot.posterior)}."
        )
    return found


def note_lines(case: CaseFile, snapshot: Snapshot) -> str:
    return columns([("Note", note) for note in notes(case, snapshot)])


def clue_chances(case: CaseFile, snapshot: Snapshot) -> dict[str, float]:
    """By name, with the entry's number after any name that several share."""
    chances = ((each, each.genuine(snapshot.posterior)) for each in case.log)
    clues = [(each, chance) for each, chance in chances if chance is not None]
    uses = Counter(each.name for each, _ in clues)
    return {
        each.name + f" (entry {each.number})" * (uses[each.name] > 1): chance
        for each, chance in clues
    }


def belief_data(case: CaseFile, snapshot: Snapshot) -> dict[str, Any]:
    posterior, chart = snapshot.posterior, snapshot.map
    return {
        "at": format_iso(snapshot.time),
        "pos": posterior.pos,
        "scenarios": posterior.scenarios,
        "objects": posterior.objects,
        "lost": _by_thing(snapshot),
        "segments": segment_chances(case, snapshot),
        "doubts": {
            name: {f"{f:g}": p for f, p in own.items()} for name, own in posterior.doubts.items()
        },
        "clues": clue_chances(case, snapshot),
        "stranded": snapshot.stranded_share,
        "on_bottom": snapshot.share_of(snapshot.on_bottom),
        "stretches_ashore": [
            {"share": posterior.located * s.share, "lat": s.place.lat, "lon": wrap(s.place.lon)}
            for s in stretches_ashore(chart)
        ],
        "on_land": {scenario.name: scenario.on_land for scenario in case.prior.scenarios},
        "peak": {"lat": chart.peak.lat, "lon": wrap(chart.peak.lon)},
        "region_areas_m2": {"50%": chart.area(0.5), "90%": chart.area(0.9)},
        "effective_particles": posterior.effective_particles,
        "notes": notes(case, snapshot),
        "credits": case.forcings.credits,
    }
