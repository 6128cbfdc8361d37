"""The random changes that annealing tries on a chain of ladders."""

from dataclasses import dataclass
from functools import cached_property
from random import Random

import numpy as np

from lastknown.arrays import Floats
from lastknown.search.planning.belief import UnitView
from lastknown.search.planning.inshore.ladders import (
    ACROSS,
    END,
    FAR,
    LEGS,
    NEAR,
    SPINE,
    START,
)
from lastknown.search.planning.inshore.waterway import Along, Chart

Ladder = list[float]  # as `ladders.py` lays out its rows
Chain = list[Ladder]

BARRIER, CROSSINGS = "barrier", "crossings"
MOST_LEGS = 200
RESHAPING = 0.3  # the share of changes that do more than nudge one ladder


def name_of(ladder: Ladder, chart: Chart) -> str:
    kind = chart.kinds[int(ladder[SPINE])]
    if ladder[ACROSS]:
        return BARRIER if ladder[START] == ladder[END] and kind is Along.DRIFT else CROSSINGS
    return kind.value


def spacing_of(ladder: Ladder) -> float:
    first, last = (START, END) if ladder[ACROSS] else (NEAR, FAR)
    return abs(ladder[last] - ladder[first]) / max(ladder[LEGS] - 1, 1) * (ladder[LEGS] > 1)


@dataclass(frozen=True)
class Changes:
    chart: Chart
    view: UnitView  # of particles that are all worth about as much
    track: float  # metres that the unit can search
    most: int  # ladders in a chain
    least_spacing: float
    names: frozenset[str]  # of the ladders that it may use
    rng: Random

    @cached_property
    def width(self) -> float:
        return float(np.median(self.view.width))

    def changed(self, chain: Chain, step: float) -> Chain | None:
        """`step` is the largest nudge, as a share of a ladder's size. None if it is not allowed."""
        chain, k = [list(ladder) for ladder in chain], self.rng.randrange(len(chain))
        if self.rng.random() > RESHAPING:
            self._nudge(chain[k], step * self.rng.uniform(-1, 1) * 0.1 ** self.rng.random())
        else:
            self._reshape(chain, k)
        return chain if 0 < len(chain) <= self.most and all(map(self.allows, chain)) else None

    def allows(self, ladder: Ladder) -> bool:
        name = name_of(ladder, self.chart)
        is_spaced = name == BARRIER or ladder[LEGS] == 1 or spacing_of(ladder) >= self.least_spacing
        return name in self.names and is_spaced and 1 + ladder[ACROSS] <= ladder[LEGS] <= MOST_LEGS

    def _nudge(self, ladder: Ladder, step: float) -> None:
        is_barrier, spacing = ladder[START] == ladder[END], spacing_of(ladder)
        length = max(abs(ladder[END] - ladder[START]), 6 * self.width)
        breadth = max(abs(ladder[FAR] - ladder[NEAR]), 3 * self.width)
        choice = self.rng.randrange(8)
        if choice < 6:
            columns = [[START], [END], [START, END], [NEAR], [FAR], [NEAR, FAR]][choice]
            for column in [START, END] if is_barrier and choice < 2 else columns:
                ladder[column] += step * (length if choice < 3 else breadth)
            return
        more = np.sign(step) * (1 + int(abs(step) * ladder[LEGS]))
        ladder[LEGS] += more
        if choice == 7 and not is_barrier:  # at the same spacing, and so over more water
            first, last = self.rng.sample([START, END] if ladder[ACROSS] else [NEAR, FAR], 2)
            outward = 1 if ladder[last] > ladder[first] else -1
            ladder[last] = ladder[first] + outward * (spacing or self.width) * (ladder[LEGS] - 1)

    def _reshape(self, chain: Chain, k: int) -> None:
        ladder, choice = chain[k], self.rng.randrange(10)
        if choice == 0:
            ladder[START], ladder[END] = ladder[END], ladder[START]
        elif choice == 1:
            ladder[NEAR], ladder[FAR] = ladder[FAR], ladder[NEAR]
        elif choice == 2:
            chain.insert(self.rng.randrange(len(chain)), chain.pop(k))
        elif choice == 3:
            del chain[k]
        elif choice == 4:
            self._split(chain, k)
        elif choice == 5:
            self._respine(ladder)
        elif choice == 6:
            chain[k] = self.fresh((k + self.rng.random()) / len(chain), self._length(ladder))
        else:
            place = self.rng.randint(0, len(chain))
            share = (place + self.rng.random()) / (len(chain) + 1)
            chain.insert(place, self.fresh(share, self.track * 0.5 * 0.1 ** self.rng.random()))

    def _split(self, chain: Chain, k: int) -> None:
        """Into two that search the same water, and can then be changed apart."""
        one, other = chain[k], list(chain[k])
        if one[LEGS] < 2:
            one[END] = other[START] = (one[START] + one[END]) / 2
        else:
            creep, leg = ((START, END), (NEAR, FAR))[:: 1 if one[ACROSS] else -1]
            spacing = (one[creep[1]] - one[creep[0]]) / (one[LEGS] - 1)
            legs = self.rng.randint(1, int(one[LEGS]) - 1)
            one[LEGS], other[LEGS] = legs, one[LEGS] - legs
            one[creep[1]] = one[creep[0]] + (legs - 1) * spacing
            other[creep[0]] = one[creep[1]] + spacing
            if legs % 2:
                other[leg[0]], other[leg[1]] = other[leg[1]], other[leg[0]]
        chain.insert(k + 1, other)

    def _respine(self, ladder: Ladder) -> None:
        """Much the same ladder, bent along another line."""
        spines, middle = self.chart.waterway.spines, (ladder[START] + ladder[END]) / 2
        first, last = spines.first[int(ladder[SPINE]) : int(ladder[SPINE]) + 2]
        old = first + np.abs(spines.along[first:last] - middle).argmin()
        beside = (ladder[NEAR] + ladder[FAR]) / 2
        ladder[SPINE], along, offset, left = self._anchor(
            spines.points[old] + beside * spines.left[old]
        )
        way = 1 if (left / spines.left[old]).real > 0 else -1
        ladder[START : END + 1] = (along + way * (ladder[c] - middle) for c in (START, END))
        ladder[NEAR : FAR + 1] = (offset + way * (ladder[c] - beside) for c in (NEAR, FAR))

    def fresh(self, share_of_time: float, track: float) -> Ladder:
        """A ladder of about that many metres, round a particle at that time."""
        rng, knot = self.rng, round(share_of_time * (len(self.view.x) - 1))
        particle = rng.randrange(len(self.view.width))
        point = complex(self.view.x[knot, particle], self.view.y[knot, particle])
        spine, along, offset, _ = self._anchor(point)
        spacing = max(self.width * rng.uniform(0.7, 2.2), self.least_spacing)
        most_legs = max(np.sqrt(track / spacing), 1)
        if not (across := rng.random() < 0.4):
            legs = round(most_legs ** rng.random())
            length, breadth = track / legs, spacing * (legs - 1)
        else:
            legs = max(round(most_legs * 3 ** rng.uniform(-0.5, 1)), 2)
            length, breadth = spacing * (legs - 1) * (rng.random() < 0.7), track / legs
        length, breadth = (rng.choice([-0.5, 0.5]) * side for side in (length, breadth))
        offset *= rng.random() < 0.6  # or it lies on the spine itself
        return [
            spine,
            across,
            legs,
            along - length,
            along + length,
            offset - breadth,
            offset + breadth,
        ]

    def _anchor(self, point: complex) -> tuple[int, float, float, complex]:
        """One of the spines that pass near a point; how far along it and to its left the point is;
        and which way left is."""
        spines = self.chart.waterway.spines
        apart = np.abs(spines.points - point)
        nearest: Floats = np.minimum.reduceat(apart, spines.first[:-1])
        spine = int(np.argsort(nearest)[int(len(nearest) * self.rng.random() ** 2.5 / 2)])
        k = spines.first[spine] + apart[spines.first[spine] : spines.first[spine + 1]].argmin()
        local = (point - spines.points[k]) / spines.left[k]
        return spine, float(spines.along[k] - local.imag), float(local.real), spines.left[k]

    def _length(self, ladder: Ladder) -> float:
        leg = ladder[FAR] - ladder[NEAR] if ladder[ACROSS] else ladder[END] - ladder[START]
        return min(max(abs(leg) * ladder[LEGS], self.track / 20), self.track)
