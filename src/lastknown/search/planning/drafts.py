"""What the planners that draw tracks have in common.

Each takes a draft of the whole plan and hands back one that is at least as good.
"""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from lastknown.arrays import Floats
from lastknown.search.planning.belief import PlanningBelief
from lastknown.search.planning.limits import MOST_BLOCKS, Limits
from lastknown.search.planning.rules.airspace import (
    NO_TRAFFIC,
    margin_between,
    near_misses,
    traffic_of,
)
from lastknown.search.planning.rules.obstacles import Obstacles
from lastknown.search.planning.rules.scoring import FOOTPRINT_COLUMNS, breach, trace
from lastknown.search.planning.sorties import Sortie

WORTHLESS = 1e-5  # a sortie that finds less than this is not flown


class Draft(NamedTuple):
    """For each flight, its sortie and that sortie's (time slices, particles) chances of a miss."""

    sorties: list[Sortie]
    misses: list[Floats]

    def having(self, flight: int, sortie: Sortie, misses: Floats) -> "Draft":
        changed = Draft(list(self.sorties), list(self.misses))
        changed.sorties[flight] = sortie
        changed.misses[flight] = misses
        return changed


@dataclass(frozen=True)
class TrackProblem:
    """The lists have an item for each flight."""

    belief: PlanningBelief
    limits: list[Limits]
    obstacles: list[Obstacles]
    seed: int

    def misses(self, flight: int, sortie: Sortie, belief: PlanningBelief | None = None) -> Floats:
        view = (belief or self.belief).views[flight]
        misses = np.ones_like(view.worth)
        if route := sortie.route:
            trace(route.points, route.times, view, misses)
        return misses

    def draft(self, sorties: list[Sortie], belief: PlanningBelief | None = None) -> Draft:
        return Draft(sorties, [self.misses(k, sortie, belief) for k, sortie in enumerate(sorties)])

    def to_avoid(self, flight: int, sorties: list[Sortie]) -> Floats:
        """The footprints of the other flights that it must keep clear of."""
        unit = self.belief.units[flight]
        footprints = [
            sortie.footprints(margin_between(unit, other))
            for other, sortie in zip(self.belief.units, sorties, strict=True)
            if unit.must_avoid(other)
        ]
        return np.vstack([np.empty((0, FOOTPRINT_COLUMNS)), *footprints])

    def traffic(self, flight: int, sorties: list[Sortie]) -> Floats:
        """The legs of the other aircraft at its height."""
        unit, rows = self.belief.units[flight], [NO_TRAFFIC]
        for other, sortie in zip(self.belief.units, sorties, strict=True):
            if sortie.route and unit.is_level_with(other):
                delay, gap = other.period.start - unit.period.start, margin_between(unit, other)
                rows.append(traffic_of(sortie.route, sortie.searching, delay, gap))
        return np.vstack(rows)

    def rules(self, flight: int, sorties: list[Sortie]) -> tuple[Limits, Obstacles, Floats, Floats]:
        others = self.to_avoid(flight, sorties), self.traffic(flight, sorties)
        return self.limits[flight], self.obstacles[flight], *others

    def has_near_miss(self, sorties: list[Sortie]) -> bool:
        for flight, sortie in enumerate(sorties):
            if (route := sortie.route) and len(traffic := self.traffic(flight, sorties)):
                first, last = sortie.searching.start, sortie.searching.stop - 1
                if near_misses(route.points, route.times, first, last, traffic):
                    return True
        return False

    def breach(self, flight: int, sorties: list[Sortie]) -> float:
        """How far a chain of patterns breaks the rules, in metres; zero if it keeps them."""
        blocks, route, *_ = sorties[flight]
        assert route
        rules = self.rules(flight, sorties)
        own = np.empty((2 * MOST_BLOCKS, FOOTPRINT_COLUMNS))
        return breach(blocks, len(blocks), len(route.points), route, *rules, own)


class TrackPlanner(Protocol):
    def improved(self, draft: Draft) -> Draft:
        """With this planner's own kind of sortie wherever that gains."""

    def drew(self, sortie: Sortie) -> bool: ...

    def extended(self, draft: Draft, flight: int, seconds: float) -> Sortie:
        """What it would make of one of its sorties, given that much more time."""
