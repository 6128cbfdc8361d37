"""A search that a person has laid out for a unit takes the place of the planner's, at every
door."""

from dataclasses import replace

import numpy as np

from lastknown.earth.geodesy import offset_between
from lastknown.earth.positions import Position
from lastknown.search.case.build import CaseFile
from lastknown.search.case.present import Roster
from lastknown.search.evidence.searched_area import SearchedArea
from lastknown.search.evidence.searched_track import SearchedTrack
from lastknown.search.planning.by_hand import tasking_for
from lastknown.search.planning.planner import Proposal
from lastknown.search.planning.rules.safety import breaches
from lastknown.search.planning.sorties import Pattern
from lastknown.search.planning.unit import Unit
from lastknown.search.results import ScoredPlan


def with_own_routes(case: CaseFile, proposal: Proposal, roster: Roster) -> ScoredPlan:
    """Every route is then judged by the safety rules, whoever made it."""
    taskings, land = list(proposal.taskings), case.prior.shore
    for k, unit in enumerate(each.unit for each in proposal.taskings):
        index = [asset.name for asset in case.entry.assets].index(unit.name)
        with case.document.at("assets", index):
            patterns = [each.laid(unit.speed) for each in case.entry.assets[index].own_search]
            if patterns := patterns or _from_own_plan(case, unit):
                taskings[k] = tasking_for(unit, patterns, land)
    judged = [replace(each, breaches=breaches(each, taskings, land)) for each in taskings]
    planners = proposal.searches if any(each.by_hand for each in judged) else []
    changed, others = replace(proposal, taskings=judged), own_searches(case, roster)
    return ScoredPlan.score(case.problem, changed, others, case.survival, planners)


def adopted(case: CaseFile) -> dict[str, int]:
    """Each unit for which `own_plan` has a track, to that entry."""
    names = {asset.name for asset in case.entry.assets}
    entries = enumerate(zip(case.entry.own_plan, case.own_plan, strict=True))
    return {
        name: index
        for index, (entry, search) in entries
        if (name := entry.asset or entry.name) in names and isinstance(search, SearchedTrack)
    }


def own_searches(case: CaseFile, roster: Roster) -> list[SearchedTrack | SearchedArea]:
    """What is left of the rest of `own_plan`: without the hours that are gone, and without the
    units that are."""
    able = {None, *(unit.name for unit in roster.units)}
    entries = enumerate(zip(case.entry.own_plan, case.own_plan, strict=True))
    left = (
        search.from_time(roster.present.time)
        for index, (entry, search) in entries
        if index not in adopted(case).values() and entry.asset in able
    )
    return [each for each in left if each]


def _from_own_plan(case: CaseFile, unit: Unit) -> list[Pattern]:
    """A path for each unbroken piece of the track, less its bases."""
    if (index := adopted(case).get(unit.name)) is None:
        return []
    search, paths = case.own_plan[index], []
    assert isinstance(search, SearchedTrack)
    for piece in search.track.pieces():
        kept = np.ones(len(piece.lat), bool)
        for base in filter(None, (unit.start_at, unit.end_at)):
            kept[[0, -1]] &= np.abs(offset_between(piece.lat, piece.lon, *base))[[0, -1]] > 1
        kept |= kept.sum() < 2
        corners = map(Position, piece.lat[kept].tolist(), piece.lon[kept].tolist())
        paths.append(Pattern("free", list(corners), piece.period))
    return paths
