"""From a problem and the units at hand to a search for each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from itertools import product

import numpy as np
import shapely

from lastknown.arrays import Floats
from lastknown.earth.coast import Shore
from lastknown.earth.geodesy import Plane
from lastknown.earth.positions import Position
from lastknown.earth.times import Period
from lastknown.earth.units import HOUR, MINUTE
from lastknown.jit import in_threads, one_blas_thread
from lastknown.search.evidence.searched_area import SearchedArea
from lastknown.search.evidence.searched_track import SearchedTrack
from lastknown.search.motion.drift import Drift
from lastknown.search.planning.belief import PlanningBelief, is_inshore, survey
from lastknown.search.planning.drafts import WORTHLESS, Draft, TrackPlanner, TrackProblem
from lastknown.search.planning.flights import Flight
from lastknown.search.planning.ideal import Ideal, ideal_allocation
from lastknown.search.planning.inshore.planner import NAMES, InshorePlanner
from lastknown.search.planning.inshore.waterway import Chart, chart_of
from lastknown.search.planning.paths.planners import FreePathPlanner, ShorePlanner
from lastknown.search.planning.paths.shore_walk import Beach
from lastknown.search.planning.patterns.optimiser import PatternPlanner
from lastknown.search.planning.patterns.rounds import QUICK_ROUNDS, ROUNDS, Round, firmer
from lastknown.search.planning.rules.airspace import are_apart, staggered
from lastknown.search.planning.rules.grounds import (
    check_keep_out,
    crosses_water,
    obstacles_for,
    on_one_side,
)
from lastknown.search.planning.rules.obstacles import clearance_at
from lastknown.search.planning.segments.assignments import Segment, assign
from lastknown.search.planning.sorties import (
    Pattern,
    Sortie,
    all_flights,
    finished,
    limits_of,
)
from lastknown.search.planning.tasking import Tasking
from lastknown.search.planning.unit import INSHORE_PATTERNS, Unit
from lastknown.search.problem import Problem
from lastknown.search.survival import Survival

GOOD_ENOUGH = 0.93  # of the limit
HOLDS = sorted(product(MINUTE * np.array([0, 1, 2, 4, 8, 16]), repeat=2), key=sum)
OFF_CHART = "It crosses charted water, taken for ground that the chart omits. Check that first."


class Idle(Enum):
    """Why a unit is given nothing to do."""

    BLIND = "its sensor cannot find what is lost"
    TOO_EARLY = "it is on scene before any scenario begins"
    TOO_FAR = "it cannot reach the probability in its time on scene"
    HEMMED_IN = "the coast, keep-out areas or other units leave it no useful pattern"
    HOPELESS = "its chance of a find would be under 1 in 100,000"
    UNSUITED = "there is no stream or shore that it could follow for the pattern that it was given"
    CRAMPED = "no useful pattern fits its time and spacing, clear of the other units"


@dataclass(frozen=True)
class Proposal:
    taskings: list[Tasking]
    ideal: Ideal
    belief: PlanningBelief

    @property
    def searches(self) -> list[SearchedTrack | SearchedArea]:
        return [search for tasking in self.taskings for search in tasking.searches]

    @property
    def searched_tracks(self) -> list[SearchedTrack]:
        return [each.unit.searching(each.track) for each in self.taskings if each.track]


@one_blas_thread()
def plan(
    problem: Problem,
    units: list[Unit],
    land: Shore | None,
    survival: Survival | None = None,
    extra_hours: bool = True,
    segments: Sequence[Segment] = (),
    quick: bool = False,
) -> Proposal:
    """Teams go to segments first; the other units then search what they will leave.

    A `quick` plan is a little poorer, for playing out a hundred days.
    """
    rounds = QUICK_ROUNDS if quick else ROUNDS
    extra_hours = extra_hours and not quick
    for unit in units:
        check_keep_out(unit)
    units = staggered(units)
    teams = [unit for unit in units if segments and unit.by_segment]
    others = [unit for unit in units if not (segments and unit.by_segment)]
    if not teams:
        return _with_tracks(problem, others, land, survival, extra_hours, rounds)
    duties = assign(teams, list(segments), problem, survival)
    taskings = [
        Tasking(team, [], [], duty.extra_hour, duty.why_idle, duty.visits)
        for team, duty in zip(teams, duties, strict=True)
    ]
    if others:
        searches = [*problem.searches, *(search for each in taskings for search in each.searches)]
        others = [_clear_of_drones(unit, taskings) for unit in others]
        rest = _with_tracks(
            replace(problem, searches=searches), others, land, survival, extra_hours, rounds
        )
        taskings += rest.taskings
    belief = survey(problem, all_flights(units), survival)
    return Proposal(taskings, ideal_allocation(belief), belief)


def _clear_of_drones(unit: Unit, teams: list[Tasking]) -> Unit:
    """A drone may be anywhere in its segments, so an aircraft at its height keeps away from
    them."""
    closed = [unit.keep_out] if unit.keep_out else []
    for drone in (each for each in teams if unit.is_level_with(each.unit)):
        for area in (visit.shape for visit in drone.assignments):
            plane = Plane(Position(area.centroid.y, area.centroid.x))
            wider = plane.project_shape(area).buffer(unit.separation_from(drone.unit))
            closed.append(plane.unproject_shape(wider))
    return replace(unit, keep_out=shapely.union_all(closed)) if closed else unit


def _with_tracks(
    problem: Problem,
    units: list[Unit],
    land: Shore | None,
    survival: Survival | None,
    extra_hours: bool,
    rounds: list[Round],
) -> Proposal:
    """Each flight of a unit with a battery is planned as a unit of its own."""
    flights = all_flights(units)
    belief = survey(problem, flights, survival)
    ideal = ideal_allocation(belief)
    limits = [limits_of(flight, belief.plane) for flight in flights]
    own = [[k for k, flight in enumerate(flights) if flight.name == unit.name] for unit in units]
    drifts = isinstance(problem.motion, Drift)
    obstacles = [
        each for ks in own for each in obstacles_for(belief, ks, ideal.effort, land, drifts)
    ]
    tracks = TrackProblem(belief, limits, obstacles, problem.seed)
    patterns = PatternPlanner(tracks, ideal.effort, rounds)
    free_paths = FreePathPlanner(tracks)
    shore_searches = ShorePlanner(tracks, _beaches(tracks, land) if land and drifts else {})

    draft, reasons = _lawful_patterns(patterns)

    def improved(draft: Draft, planner: TrackPlanner) -> Draft:
        better = planner.improved(draft)
        return draft if tracks.has_near_miss(better.sorties) else better

    draft = improved(draft, free_paths)
    draft = improved(draft, shore_searches)
    charts = _charts(problem, tracks, ideal, land, belief.pos(draft.misses)) if land else {}
    ladders = InshorePlanner(tracks, charts, rounds is QUICK_ROUNDS)
    draft = improved(draft, ladders)

    done = _finished_apart(tracks, draft)

    def tasking(index: int) -> Tasking:
        unit = units[index]
        flown = {k: done[k][0] for k in own[index] if k in done}
        described = [pattern for k in flown for pattern in done[k][1]]
        if not flown:
            return Tasking(unit, why_idle=reasons.get(own[index][0], Idle.CRAMPED).value)
        planners: list[TrackPlanner] = [patterns, free_paths, shore_searches, ladders]
        extra = _extra_hour(tracks, planners, draft, list(flown)) if extra_hours else 0.0
        tasking = Tasking(unit, list(flown.values()), described, extra)
        is_wet = land and tasking.track and not drifts and crosses_water(unit, tasking.track, land)
        return replace(tasking, cautions=[OFF_CHART] * bool(is_wet))

    return Proposal(in_threads("Planning", tasking, range(len(units))), ideal, belief)


def _finished_apart(problem: TrackProblem, draft: Draft) -> dict[int, tuple[Flight, list[Pattern]]]:
    """By flight. The planners take a transit to be straight. Where the real one, round a keep-out
    area, comes too near another aircraft, it sets out a little later or turns for home sooner."""
    units, done = problem.belief.units, dict[int, tuple[Flight, list[Pattern]]]()

    for k, (unit, sortie) in enumerate(zip(units, draft.sorties, strict=True)):
        for later, sooner in HOLDS if sortie.route else ():
            held = replace(unit, period=Period(unit.period.start + later, unit.period.end - sooner))
            flown = finished(held, sortie, problem.belief.plane, problem.obstacles[k])
            rivals = ((units[j], other.track) for j, (other, _) in done.items())
            if flown and all(are_apart(unit, flown[0].track, *each) for each in rivals):
                done[k] = flown
            if not flown or k in done:
                break
    return done


def _beaches(problem: TrackProblem, land: Shore) -> dict[int, Beach]:
    everyone = enumerate(zip(problem.limits, problem.obstacles, strict=True))
    rules = ((k, own) for k, own in everyone if problem.belief.units[k].can_slow)
    return {k: beach for k, own in rules if (beach := Beach.of(problem.belief, k, *own, land))}


def _charts(
    problem: Problem, tracks: TrackProblem, ideal: Ideal, land: Shore, pos: float
) -> dict[int, Chart]:
    """For the units that asked for an inshore pattern and, if the plan so far has that POS and
    falls short, for those that are in narrow water."""
    belief, charts = tracks.belief, {}
    drift = problem.motion if isinstance(problem.motion, Drift) else None
    for k, unit in enumerate(belief.units):
        is_narrow = is_inshore(problem) or _is_hemmed_in(tracks, k, ideal.effort[k])
        is_wanted = is_narrow and pos * belief.located < GOOD_ENOUGH * ideal.pos
        is_able = unit.pattern in NAMES and unit.element != "land" and ideal.effort[k].any()
        if is_able and unit.can_slow and (is_wanted or unit.pattern in INSHORE_PATTERNS):
            view, limits = belief.views[k], tracks.limits[k]
            if chart := chart_of(unit, view, limits, ideal.effort[k], belief.plane, land, drift):
                charts[k] = chart
    return charts


def _is_hemmed_in(tracks: TrackProblem, flight: int, effort: Floats) -> bool:
    """Whether a boat has land within the breadth of its search."""
    view, limits = tracks.belief.views[flight], tracks.limits[flight]
    half_side = np.sqrt(limits.speed * limits.time * float(view.width.max())) / 2
    is_near = clearance_at(tracks.obstacles[flight], view.points()) < half_side / 2
    return tracks.belief.units[flight].is_afloat and bool(effort @ is_near > 0.1 * effort.sum())


def _extra_hour(
    problem: TrackProblem, planners: list[TrackPlanner], draft: Draft, flown: list[int]
) -> float:
    """The POS that one unit would add with another hour on scene."""
    belief, first = problem.belief, flown[0]
    unit = belief.units[first]
    pos = belief.pos(draft.misses)
    if unit.battery:  # more flights, each worth about as much as the least of these
        without = (draft.having(k, Sortie(), np.ones_like(draft.misses[k])) for k in flown)
        least = pos - max(belief.pos(each.misses) for each in without)
        extra = least * HOUR / (unit.battery + unit.swap_time)
    else:
        planner = next(each for each in planners if each.drew(draft.sorties[first]))
        sortie = planner.extended(draft, first, HOUR * (1 - unit.reserve))
        longer = draft.having(first, sortie, problem.misses(first, sortie))
        # Hemmed in, the planner may find no more room; but it can always search the same again.
        repeats = np.float32(1 + min(HOUR / unit.period.duration, 1))
        again = draft.having(first, sortie, draft.misses[first] ** repeats)
        extra = max(belief.pos(longer.misses), belief.pos(again.misses)) - pos
    return float(np.clip(extra, 0, 1 - pos)) * belief.located


def _lawful_patterns(planner: PatternPlanner) -> tuple[Draft, dict[int, Idle]]:
    """Candidates that straddle a spit or a river can all be stuck there. Then the search begins
    again from one side, and is stricter from the start."""
    problem = planner.problem
    nothing = problem.draft([Sortie()] * len(problem.limits))
    first = _without_the_useless(problem, planner.improved(nothing))
    stuck = [k for k, reason in first[1].items() if reason is Idle.HEMMED_IN]
    if not stuck:
        return first
    effort = planner.effort.copy()
    for k in stuck:
        effort[k] = on_one_side(problem.obstacles[k], problem.belief.views[k].points(), effort[k])
    one_sided = replace(planner, effort=effort, rounds=list(map(firmer, planner.rounds)))
    second = _without_the_useless(problem, one_sided.improved(nothing))
    return max(first, second, key=lambda each: problem.belief.value(each[0].misses))


def _without_the_useless(problem: TrackProblem, draft: Draft) -> tuple[Draft, dict[int, Idle]]:
    """Take out each sortie that breaks a rule or finds nothing, and say why."""
    reasons = {}
    for flight in reversed(range(len(draft.sorties))):
        found = problem.belief.pos_alone(flight, draft.misses[flight])
        lawful = problem.breach(flight, draft.sorties) == 0
        is_other_kind = problem.belief.units[flight].pattern in INSHORE_PATTERNS
        if found < WORTHLESS or not lawful or is_other_kind:
            reasons[flight] = _why_idle(problem, flight, lawful)
            draft = draft.having(flight, Sortie(), np.ones_like(draft.misses[flight]))
    return draft, reasons


def _why_idle(problem: TrackProblem, flight: int, lawful: bool) -> Idle:
    belief, limits = problem.belief, problem.limits[flight]
    view = belief.views[flight]
    ways = [np.abs(view.points() - base) for base in (limits.start_at, limits.end_at)]
    reachable = np.nan_to_num(ways).sum(axis=0) < limits.speed * limits.time
    if not (view.width.any() and belief.units[flight].reliability):
        return Idle.BLIND
    if not view.findable.any():
        return Idle.TOO_EARLY
    if belief.weights @ reachable < 100 * WORTHLESS:
        return Idle.TOO_FAR
    if belief.units[flight].pattern in INSHORE_PATTERNS:
        return Idle.UNSUITED
    if problem.obstacles[flight].cell > 0:
        return Idle.HEMMED_IN
    return Idle.HOPELESS if lawful else Idle.CRAMPED
