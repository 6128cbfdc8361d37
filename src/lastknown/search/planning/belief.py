"""The belief as the planner sees it: particles in a plane, over each unit's time on scene."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lastknown.arrays import Bools, Complexes, Floats, Ints
from lastknown.belief.weights import resample
from lastknown.earth.geodesy import Plane
from lastknown.earth.positions import Position
from lastknown.earth.units import HOUR, MINUTE
from lastknown.jit import in_threads
from lastknown.search.detection.curves import Curve
from lastknown.search.detection.sensor import unreliable
from lastknown.search.inference import infer
from lastknown.search.motion.drift import Drift
from lastknown.search.planning.unit import Unit
from lastknown.search.problem import Problem
from lastknown.search.survival import RECOVERY, Survival

PLANNING_PARTICLES = 65_536
INSHORE_SLICE = 8 * MINUTE
HASTE = 0.025  # a find at the plan's end counts this much less, which puts the richest legs first


class UnitView(NamedTuple):
    """What one unit faces. Its time on scene is cut into equal time slices; all arrays are
    float32."""

    curve: Curve
    time_slice: float  # seconds
    x: Floats  # (time slices + 1, particles), metres
    y: Floats
    width: Floats  # the unit's mean sweep width for each particle
    widths: Floats  # (time slices, particles): the width then, or 0 before a history begins
    worth: Floats  # (time slices, particles): of a find then

    def subset(self, chosen: Ints) -> "UnitView":
        return UnitView(*self[:2], *(np.take(array, chosen, axis=-1) for array in self[2:]))

    def points(self, share_of_time: float = 0.5) -> Complexes:
        knot = round(share_of_time * (len(self.x) - 1))
        points: Complexes = self.x[knot].astype(float) + 1j * self.y[knot]
        return points

    @property
    def findable(self) -> Bools:
        return self.widths > 0

    @property
    def velocities(self) -> Complexes:
        return (self.points(1) - self.points(0)) / (self.time_slice * len(self.worth))


@dataclass(frozen=True)
class PlanningBelief:
    """Throughout, `misses` has for each flight a (time slices, particles) array: the chance of a
    miss if its sensor works. Whether it does is settled once for all the flights of a unit."""

    plane: Plane
    units: list[Unit]
    views: list[UnitView]
    weights: Floats
    located: float  # the chance that it is in any of the scenarios at all

    def thinned(self, count: int) -> "PlanningBelief":
        """Equally weighted particles, picked along a space-filling curve so that few will do."""
        order = np.argsort(z_order(self.views[0].points())[0])
        chosen = order[resample(self.weights[order], count, 0.5)]
        views = [view.subset(chosen) for view in self.views]
        return replace(self, views=views, weights=np.full(count, 1 / count, np.float32))

    def gains(self, index: int, misses: list[Floats]) -> Floats:
        """What a find by one unit adds in each of its time slices, given the others' misses by time
        slice.

        It is the worth of a find then, if nobody has found it yet, less what the others would
        have gone on to earn. This is the backward pass of Brown's algorithm.
        """
        unit, time_slices = self.units[index], self._time_slices
        misses = self._unreliable(misses, but=unit.name)  # it gains nothing unless it works
        gains, later = np.empty_like(self.views[index].worth), np.zeros_like(self.weights)
        for _, who, k in reversed(time_slices):
            worth = self.views[who].worth[k]
            if who == index:
                gains[k] = worth - later
            else:
                later = worth + misses[who][k] * (later - worth)
        unfound = self.weights * np.float32(unit.reliability)
        for _, who, k in time_slices:
            if who == index:
                gains[k] *= unfound
            else:
                unfound *= misses[who][k]
        return gains

    @cached_property
    def _time_slices(self) -> list[tuple[float, int, int]]:
        """Every unit's, in order of time."""
        return sorted(
            (unit.period.start + (k + 0.5) * view.time_slice, who, k)
            for who, (unit, view) in enumerate(zip(self.units, self.views, strict=True))
            for k in range(len(view.worth))
        )

    def _unreliable(self, misses: list[Floats], but: str | None = None) -> list[Floats]:
        """Each time slice's misses, allowing that the sensor may be dead, given the time slices
        before."""
        misses = list(misses)
        doubtful = {unit.name: unit.reliability for unit in self.units if unit.reliability < 1}
        for name in doubtful.keys() - {but}:
            flights = [k for k, unit in enumerate(self.units) if unit.name == name]
            in_turn = unreliable(np.vstack([misses[k] for k in flights]), doubtful[name])
            for k in flights:
                misses[k], in_turn = np.split(in_turn, [len(misses[k])])
        return misses

    def pos_alone(self, index: int, misses: Floats) -> float:
        """Of one flight, were there no other."""
        found = (self.weights * (1 - misses.prod(axis=0))).sum(dtype=float)
        return self.units[index].reliability * float(found)

    def pos(self, misses: list[Floats]) -> float:
        unfound = np.ones_like(self.weights)
        for own in self._unreliable(misses):
            unfound *= own.prod(axis=0)
        return float((self.weights * (1 - unfound)).sum(dtype=float))

    def nothing_searched(self) -> list[Floats]:
        return [np.ones_like(view.worth) for view in self.views]

    def value(self, misses: list[Floats]) -> float:
        """The expected worth of the first find."""
        misses = self._unreliable(misses)
        unfound, total = self.weights.astype(float), 0.0
        for _, who, k in self._time_slices:
            total += float(unfound @ ((1 - misses[who][k]) * self.views[who].worth[k]))
            unfound *= misses[who][k]
        return total


def for_planning(problem: Problem, detail: int = 1) -> Problem:
    """With particles of its own, so that the case's can judge the plan fairly."""
    return replace(problem, particles=detail * PLANNING_PARTICLES, seed=problem.seed + 1_000_003)


def survey(problem: Problem, units: list[Unit], survival: Survival | None) -> PlanningBelief:
    knots = [_knots(unit, is_inshore(problem)) for unit in units]
    times = sorted({time for own in knots for time in own})
    # A free path can use detail that a pattern cannot.
    detail = 4 if any(unit.pattern == "free" for unit in units) and len(times) < 30 else 1
    posterior = infer(for_planning(problem, detail), times)
    posterior.audit()
    histories, weights = posterior.histories, posterior.weights
    plane = Plane(Position(float(weights @ posterior.lat[0]), float(weights @ posterior.lon[0])))
    moves = np.isfinite(problem.motion.frame.step)
    rows = range(len(times) if moves else 1)
    points = in_threads(
        "Planning", lambda k: plane.project(posterior.lat[k], posterior.lon[k]), rows
    )
    epoch = problem.motion.frame.epoch
    appears = epoch + histories.appears.astype(float)

    def widths_between(unit: Unit, start: float, end: float) -> Floats:
        ends = [times.index(start), times.index(end)]
        places = (
            (posterior.lat, posterior.lon)
            if unit.sensor.effectiveness
            else np.empty((2, len(times), 0))
        )
        lat, lon = (axis[ends].mean(axis=0) for axis in places)
        middle = (start + end) / 2
        return unit.sensor.widths(histories, histories.objects_at(middle - epoch), middle, lat, lon)

    def view(unit: Unit, own: list[float]) -> UnitView:
        at = np.array([points[times.index(time) if moves else 0] for time in own], np.complex64)
        middles = np.convolve(own, [0.5, 0.5], "valid")[:, None]
        haste = 1 - HASTE * (middles - times[0]) / (times[-1] - times[0])
        alive = survival.alive(histories, middles - epoch) if survival else np.ones(len(weights))
        worth = haste * np.maximum(alive, RECOVERY)
        widths = np.array([widths_between(unit, *time_slice) for time_slice in pairwise(own)])
        arrays = at.real, at.imag, widths.mean(axis=0), widths * (middles >= appears), worth
        singles = (np.ascontiguousarray(array, np.float32) for array in arrays)
        return UnitView(unit.sensor.curve, own[1] - own[0], *singles)

    views = list(map(view, units, knots))
    return PlanningBelief(plane, units, views, weights.astype(np.float32), posterior.located)


def is_inshore(problem: Problem) -> bool:
    """Whether it drifts on a river or a tide that follows the banks."""
    return isinstance(problem.motion, Drift) and bool(problem.motion.basin.environment.inshore_mend)


def _knots(unit: Unit, inshore: bool) -> list[float]:
    """Particles go straight between them, which in a channel is true only for some minutes."""
    time_slices = 4 if unit.search_time <= 4 * HOUR else 8
    if inshore:
        time_slices = int(np.clip(2 * (unit.search_time // (2 * INSHORE_SLICE)), time_slices, 16))
    return [unit.period.start + unit.search_time * k / time_slices for k in range(time_slices + 1)]


Z_LEVELS = 20


def z_order(points: Complexes) -> tuple[Ints, float]:
    """Each point's place on a Z-order curve, and the side of the square that the curve fills.

    Two more bits of a place name a cell of half the side.
    """
    corner = complex(points.real.min(), points.imag.min())
    side = 1.001 * max(float(np.ptp(points.real)), float(np.ptp(points.imag)), 1.0)
    cells = (points - corner) * (2**Z_LEVELS / side)
    spread = np.array([cells.real, cells.imag]).astype(np.int64)
    for shift in (16, 8, 4, 2, 1):
        spread = (spread | spread << shift) & ((2**64 - 1) // (2**shift + 1))
    return spread[0] | spread[1] << 1, side
