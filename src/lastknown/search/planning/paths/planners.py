"""The two planners that offer a unit a path in place of its patterns."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from lastknown.arrays import Bools, Floats
from lastknown.jit import in_threads
from lastknown.progress import steps
from lastknown.search.planning.drafts import WORTHLESS, Draft, TrackProblem
from lastknown.search.planning.paths.free_path import free_path
from lastknown.search.planning.paths.shore_walk import Beach
from lastknown.search.planning.rules.obstacles import trespass
from lastknown.search.planning.rules.scoring import MARGIN, crowding, earnings
from lastknown.search.planning.sorties import Sortie, whole_of


def _earned(misses: Floats, gains: Floats) -> float:
    return earnings(misses, gains, np.empty_like(gains[0]))


@dataclass(frozen=True)
class FreePathPlanner:
    """For units whose `pattern` is free."""

    problem: TrackProblem

    def improved(self, draft: Draft) -> Draft:
        belief = self.problem.belief
        free = [k for k, unit in enumerate(belief.units) if unit.pattern == "free"]
        free = [k for k in free if draft.sorties[k].route and belief.units[k].can_slow]
        for flight in steps("Planning free paths", free, len(free)):
            gains = belief.gains(flight, draft.misses)
            if sortie := self._path(draft, flight, gains, 0.0):
                misses = self.problem.misses(flight, sortie)
                if _earned(misses, gains) > _earned(draft.misses[flight], gains):
                    draft = draft.having(flight, sortie, misses)
        return draft

    def drew(self, sortie: Sortie) -> bool:
        return not (len(sortie.blocks) or sortie.parts)

    def extended(self, draft: Draft, flight: int, seconds: float) -> Sortie:
        gains = self.problem.belief.gains(flight, draft.misses)
        return self._path(draft, flight, gains, seconds) or draft.sorties[flight]

    def _path(self, draft: Draft, flight: int, gains: Floats, more_time: float) -> Sortie | None:
        problem = self.problem
        limits = problem.limits[flight]._replace(time=problem.limits[flight].time + more_time)
        obstacles = problem.obstacles[flight]
        others = problem.to_avoid(flight, draft.sorties)
        view = problem.belief.views[flight]
        route = free_path(view, gains, limits, obstacles, others, problem.seed)
        if route is None or route.times[-1] > limits.time:
            return None
        sortie = Sortie(route=route)
        searched = route.points[slice(*route.first[:2])]
        blocked = any(trespass(obstacles, *leg) for leg in pairwise(searched))
        return None if blocked or crowding(sortie.footprints(0), others) else sortie


@dataclass(frozen=True)
class ShorePlanner:
    """For units that can reach what has stranded."""

    problem: TrackProblem
    beaches: dict[int, Beach]  # by flight

    def improved(self, draft: Draft) -> Draft:
        for flight in self.beaches:
            draft = self._by_shore(draft, flight)
        if len(self.beaches) < 2:
            return draft
        # The first to choose did so before the others had moved, so each chooses again.
        for flight in self.beaches:
            if any(map(self.drew, draft.sorties)):
                draft = self._by_shore(draft, flight)
        rivals = draft, self._shared_out(draft)
        return max(rivals, key=lambda each: self.problem.belief.value(each.misses))

    def drew(self, sortie: Sortie) -> bool:
        return bool(sortie.parts) and not sortie.ladders

    def extended(self, draft: Draft, flight: int, seconds: float) -> Sortie:
        return self._by_shore(draft, flight, seconds).sorties[flight]

    def _shared_out(self, draft: Draft) -> Draft:
        """Each unit searches its own part of the shore. Left to choose in turn, the first takes
        the middle, and leaves the second only one of the two ends."""
        for flight in self.beaches:
            draft = draft.having(flight, Sortie(), np.ones_like(draft.misses[flight]))
        reaches = np.array([each.limits.speed * each.limits.time for each in self.beaches.values()])
        edges = np.r_[0, np.cumsum(reaches)] / reaches.sum()
        for flight, (low, high) in zip(self.beaches, pairwise(edges), strict=True):
            along = self.beaches[flight].shares_along(self.problem.belief.weights)
            draft = self._by_shore(draft, flight, among=(along >= low) & (along <= high))
        return draft

    def _by_shore(
        self, draft: Draft, flight: int, more_time: float = 0.0, among: Bools | None = None
    ) -> Draft:
        """With the best of one flight's sortie and its walks along the shore."""
        problem, beach = self.problem, self.beaches[flight]
        gains = problem.belief.gains(flight, draft.misses)
        gains = gains if among is None else gains * among
        to_beat = _earned(draft.misses[flight], gains) + WORTHLESS
        if beach.worth(gains).sum() < to_beat / 2:  # what is afloat is for the patterns to find
            return draft
        others = problem.to_avoid(flight, draft.sorties)
        others = others[others[:, MARGIN] > 0]  # teams may walk one beach
        walks = beach.walks(gains, others, beach.limits.time + more_time)
        sorties = [Sortie(route=route, parts=(whole_of(route, "shoreline"),)) for route in walks]
        tried = in_threads("Planning", partial(problem.misses, flight), sorties)
        for sortie, misses in zip(sorties, tried, strict=True):
            earned = _earned(misses, gains)
            if earned > to_beat and not crowding(sortie.footprints(0), others):
                draft = draft.having(flight, sortie, misses)
                to_beat = earned + WORTHLESS
        return draft
