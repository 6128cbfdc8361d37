"""What a chain of ladders is worth to one flight."""

from functools import lru_cache

import numpy as np

from lastknown.arrays import Complexes, Floats
from lastknown.jit import kernel
from lastknown.search.planning.belief import UnitView
from lastknown.search.planning.inshore.changes import Chain, name_of
from lastknown.search.planning.inshore.fairway import sail_to
from lastknown.search.planning.inshore.ladders import Waterway, lay, sail
from lastknown.search.planning.inshore.waterway import Chart
from lastknown.search.planning.limits import Limits, Route
from lastknown.search.planning.patterns.annealing import BLOCK_PRICE
from lastknown.search.planning.rules.scoring import crowding, earnings, leg_footprints, trace
from lastknown.search.planning.sorties import Part, Sortie

WAYPOINT_PRICE = 0.0004  # of the value, since these are passed to a crew one by one
MOST_WAYPOINTS = 4000
# Particles are not known beyond the sortie, and in a channel they do not go straight on. So to
# judge a longer one, its extra time is squeezed by this factor, and they stay where they last were.
OVERTIME = 1e-3


class Judge:
    def __init__(
        self, chart: Chart, limits: Limits, others: Floats, view: UnitView, gains: Floats
    ) -> None:
        self.chart = chart
        self.limits = limits
        self.others = others
        self.view = view
        self.gains = gains
        self.route, self.misses = Route.empty(MOST_WAYPOINTS), np.empty_like(gains)
        # A change leaves most ladders, and most hops between them, as they were.
        self._laid, self._hop = lru_cache(64)(self._lay), lru_cache(64)(self._turns)

    def _lay(self, ladder: tuple[float, ...]) -> Complexes:
        room = np.empty(MOST_WAYPOINTS, complex)
        return room[: lay(np.array(ladder, float), self.chart.waterway, room)]

    def _turns(self, start: complex, end: complex) -> Complexes | None:
        room = np.full(MOST_WAYPOINTS // 4, start)
        size = sail_to(self.chart.waterway.fairway, end, room, 1)
        return room[1 : size - 1] if size else None

    def _joined(self, chain: Chain) -> list[range]:
        """Put its waypoints in the route, and give each ladder's. None are if it cannot be
        sailed."""
        base, gate = self.limits.start_at, self.chart.waterway.gates[0]
        pieces = [np.array([*dict.fromkeys([base, gate])] if base == base else [], complex)]
        spans, size = [], len(pieces[0])
        for ladder in chain:
            if not len(points := self._laid(tuple(ladder))):
                return []
            if (turns := self._hop(pieces[-1][-1], points[0]) if size else points[:0]) is None:
                return []
            pieces += [turns, points]
            size += len(turns) + len(points)
            spans.append(range(size - len(points), size))
        if size > MOST_WAYPOINTS // 2:
            return []
        np.concatenate(pieces, out=self.route.points[:size])
        return spans

    def _sailed(self, chain: Chain) -> tuple[float, list[range], int]:
        """What it earns; the waypoints of each ladder that is reached; and how many there are."""
        if not (spans := self._joined(chain)):
            return 0.0, [], 0
        sortie = spans[-1].stop, self.chart.waterway, self.limits, self.route
        searched, size, earned = _earned(*sortie, self.view, self.gains, self.misses)
        return earned, [range(span.start, min(span.stop, searched)) for span in spans], size

    def value(self, chain: Chain) -> float:
        """What it earns, less the price of being hard to follow. A breach makes it negative."""
        earned, spans, size = self._sailed(chain)
        if not (0 < size <= self.limits.most_waypoints and any(span[1:] for span in spans)):
            return -np.inf
        if len(self.others):
            searched = self.route.points[spans[0].start : spans[-1].stop]
            if crowded := crowding(leg_footprints(searched, 0.0), self.others):
                return -crowded
        return earned * (1 - BLOCK_PRICE * len(chain)) / (1 + WAYPOINT_PRICE * size)

    def sortie(self, chain: Chain) -> Sortie | None:
        if self.value(chain) <= 0:
            return None
        _, spans, size = self._sailed(chain)
        route = self.route.trimmed(size)
        parts = [
            Part(name_of(ladder, self.chart), span[0], span[-1])
            for ladder, span in zip(chain, spans, strict=True)
            if span[1:]
        ]
        route.first[:2] = parts[0].first, parts[-1].last + 1
        return Sortie(route=route, parts=tuple(parts), ladders=tuple(chain))


@kernel
def _earned(
    size: int,
    waterway: Waterway,
    limits: Limits,
    route: Route,
    view: UnitView,
    gains: Floats,
    misses: Floats,
) -> tuple[int, int, float]:
    searched, size = sail(size, waterway, limits, route)
    end = view.time_slice * len(gains)
    for k in range(size):
        route.times[k] = min(route.times[k], end + OVERTIME * (route.times[k] - end))
    trace(route.points[:size], route.times[:size], view, misses)
    return searched, size, earnings(misses, gains, np.empty(gains.shape[1], np.float32))
