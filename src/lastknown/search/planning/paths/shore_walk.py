"""A search along the shore, for what has stranded: the best stretch, once or to and fro."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from lastknown.arrays import Bools, Complexes, Floats
from lastknown.belief.weights import quantiles
from lastknown.earth.coast import Shore
from lastknown.earth.geodesy import Plane, Window
from lastknown.earth.shorelines import waterlines
from lastknown.search.detection.curves import pass_pods
from lastknown.search.planning.belief import PlanningBelief, UnitView
from lastknown.search.planning.limits import Limits, Route
from lastknown.search.planning.patterns.blocks import follow
from lastknown.search.planning.rules.obstacles import (
    NO_OBSTACLES,
    Obstacles,
    clearance_at,
    distance_from,
    way_round,
)
from lastknown.search.planning.rules.scoring import clearance_from
from lastknown.search.planning.unit import Unit

LEAST_STRANDED = 0.005
PASSES = (1, 2, 3, 4)
MOST_RUNS = 6  # unbroken lengths of shore that are tried, richest first
MARGIN = 4  # cells from the shore at which the raster of obstacles is surely open


class _Run(NamedTuple):
    """Points in order along the shore."""

    points: Complexes
    gates: Complexes  # (start or end, point): where the way from a base joins the raster's ground
    ways: Floats  # (start or end, point): metres from the base; infinite if there is no way
    prize: Floats

    def subset(self, chosen: np.ndarray) -> "_Run":
        points, gates, ways, prize = self
        return _Run(points[chosen], gates[:, chosen], ways[:, chosen], prize[chosen])


@dataclass(frozen=True)
class Beach:
    """The shore as one flight may follow it: just inland on foot, and just off it afloat."""

    unit: Unit
    view: UnitView
    limits: Limits
    obstacles: Obstacles
    plane: Plane
    land: Shore
    window: Window

    @classmethod
    def of(
        cls, belief: PlanningBelief, index: int, limits: Limits, obstacles: Obstacles, land: Shore
    ) -> "Beach | None":
        """None if the unit is held to a pattern, or next to nothing has stranded in its reach."""
        unit, view = belief.units[index], belief.views[index]
        points, reach = view.points(1), limits.speed * limits.time
        weights = belief.weights * _stranded(view) * ~(np.abs(points - limits.start_at) > reach)
        if unit.pattern not in (None, "free", "shoreline") or weights.sum() < LEAST_STRANDED:
            return None
        x, y = (quantiles(axis, weights, [0.002, 0.998]) for axis in (points.real, points.imag))
        window = Window.around(*belief.plane.unproject(np.add.outer(x, 1j * y).ravel()))
        room = min(reach / 2, 5000) + 2 * MARGIN * obstacles.cell
        return cls(unit, view, limits, obstacles, belief.plane, land, window.padded(room))

    def walks(self, gains: Floats, others: Floats, time: float) -> Iterator[Route]:
        """The best for each direction and number of passes, clear of the footprints `others`."""
        runs = self._runs(gains, others)
        for way in (1, -1) if runs else ():
            turned = [(run.subset(np.arange(len(run.prize))[::way]), lap) for run, lap in runs]
            for passes in PASSES:
                if route := self._walk(turned, passes, time):
                    yield route

    def worth(self, gains: Floats) -> Floats:
        """Of finding each particle that has stranded."""
        worth: Floats = (gains * self.view.findable).mean(axis=0)[_stranded(self.view)]
        return worth

    def shares_along(self, weights: Floats) -> Floats:
        """For each particle, the share of the stranded weight that lies before it on the shore's
        long axis."""
        points, ashore = self.view.points(1), weights * _stranded(self.view)
        offsets = points - np.average(points, weights=ashore)
        axis = np.exp(0.5j * np.angle(ashore @ offsets**2))
        order = np.argsort((offsets / axis).real)
        shares = np.empty(len(points))
        shares[order] = np.cumsum(ashore[order], dtype=float)
        shares /= shares.max()
        return shares

    @property
    def _on_foot(self) -> bool:
        return self.unit.element == "land"

    @cached_property
    def _keep_out(self) -> shapely.Geometry:
        closed = self.unit.keep_out
        return self.plane.project_shape(closed.segmentize(0.02)) if closed else shapely.Polygon()

    @cached_property
    def _outlines(self) -> list[Complexes]:
        """Closed lines that run at a set distance on both sides of the shore, with it on the left.
        They are smoothed by less than that distance, so they never cross it."""
        lines = shapely.MultiLineString(waterlines(self.land.shorelines(self.window)))
        shore = self.plane.project_shape(shapely.clip_by_rect(lines, *self.window))
        off = max(float(np.median(self.view.width[_stranded(self.view)])) / 12, 0.5)
        if self.unit.is_afloat:
            off = 0.75 * MARGIN * self.obstacles.cell
        elif self._on_foot:
            off = min(off, 10.0)
        band = shore.simplify(off / 8).buffer(off, quad_segs=2)
        band = band.simplify(off * (0.1 if self.unit.is_afloat else 0.7))
        step = max(self.limits.speed * self.limits.time / 500, band.length / 100_000)
        step = min(step, max(self.obstacles.cell, step / 8)) if self.obstacles.cell else step
        rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(band)))
        return [shapely.get_coordinates(ring.segmentize(step))[:-1] @ [1, 1j] for ring in rings]

    @cached_property
    def _open(self) -> list[Bools]:
        """Which points of the outlines the unit may use."""
        points = np.concatenate(self._outlines)
        onward = np.concatenate([np.roll(ring, -1) for ring in self._outlines])
        if self._on_foot:  # the raster's margin closes the shore, so the shapes themselves decide
            free = self.land.on_land(*self.plane.unproject(points))
        else:
            free = clearance_at(self.obstacles, points) > -self.obstacles.cell
        free &= ~self._is_barred(points, onward)
        return np.split(free, np.cumsum([len(ring) for ring in self._outlines])[:-1])

    def _is_barred(self, starts: Complexes, ends: Complexes) -> Bools:
        if self._keep_out.is_empty:
            return np.zeros(len(starts), bool)
        legs = shapely.linestrings(np.c_[starts, ends].view(float).reshape(-1, 2, 2))
        shapely.prepare(closed := self._keep_out.buffer(1))
        barred: Bools = shapely.intersects(closed, legs)
        return barred

    def _runs(self, gains: Floats, others: Floats) -> list[tuple[_Run, int]]:
        """The richest, each with its count of points. A run round an island holds two laps."""
        from scipy.spatial import KDTree

        pieces = []
        for ring, free in zip(self._outlines, self._open if self._outlines else [], strict=True):
            free = free & (clearance_from(others, ring) > np.abs(np.roll(ring, -1) - ring))
            order = np.roll(np.arange(len(ring)), -int(free.argmin()))
            for part in np.split(order, np.flatnonzero(np.diff(free[order])) + 1):
                pieces += [(ring[part], free.all())] if free[part[0]] and len(part) > 1 else []
        if not pieces:
            return []
        points, ashore = np.concatenate([each for each, _ in pieces]), _stranded(self.view)
        places = self.view.points(1)[ashore]
        gap, nearest = KDTree(np.c_[points.real, points.imag]).query(
            np.c_[places.real, places.imag]
        )
        worth = self.worth(gains) * pass_pods(self.view.curve, gap / self.view.width[ashore])
        ends = np.cumsum([len(each) for each, _ in pieces])[:-1]
        prizes = np.split(np.bincount(nearest, worth, len(points)), ends)
        runs = []
        for k in np.argsort([-prize.sum() for prize in prizes])[:MOST_RUNS]:
            (line, is_loop), count = pieces[k], len(prizes[k])
            run = _Run(line, *self._approaches(line), prizes[k])
            runs.append((run.subset(np.arange(count * (1 + is_loop)) % count), count))
        return runs

    def _approaches(self, points: Complexes) -> tuple[Complexes, Floats]:
        """A team comes down to the shore from a gate inland, unless its base is on the shore."""
        gates, ways = np.array([points, points]), np.zeros((2, len(points)))
        across = MARGIN * self.obstacles.cell * self._on_foot
        inland = points - 1j * across * np.exp(1j * np.angle(np.gradient(points)))
        for which, base in enumerate((self.limits.start_at, self.limits.end_at)):
            if np.isnan(base):
                continue
            way = distance_from(self.obstacles, which, base, inland) + across
            usable = ~self._is_barred(points, inland)
            for share in (0.25, 0.5, 0.75) if across else ():
                usable &= self.land.on_land(
                    *self.plane.unproject(points + share * (inland - points))
                )
            gates[which], ways[which] = inland, np.where(usable, way, np.inf)
            if (straight := np.abs(points - base)).min() < across:
                nearest = straight.argmin()
                gates[which, nearest], ways[which, nearest] = base, straight[nearest]
        return gates, ways

    def _walk(self, runs: list[tuple[_Run, int]], passes: int, time: float) -> Route | None:
        """The stretch is shortened until its turns, detours and waypoints fit too."""
        budget = 0.9999 * self.limits.speed * time
        for _ in range(6):
            stretches = (_best_stretch(run, lap, passes, budget) for run, lap in runs)
            stretch = max(stretches, key=lambda each: each.prize.sum())
            if len(stretch.points) < 2 or not stretch.prize.sum() > 0:
                break
            route = self._route(stretch, passes)
            over = max(route.times[-1] / time, len(route.points) / self.limits.most_waypoints)
            if over <= 1:
                line = shapely.linestrings(route.points.real, route.points.imag)
                return None if line.intersects(self._keep_out) else route
            budget = 0.995 * min(budget, np.abs(np.diff(route.points)).sum()) / over
        return None

    def _route(self, stretch: _Run, passes: int) -> Route:
        line = shapely.linestrings(stretch.points.real, stretch.points.imag).simplify(0.01)
        once = shapely.get_coordinates(line) @ [1, 1j]
        walk = np.concatenate([once[:1], *(once[:: (-1) ** k][1:] for k in range(passes))])
        there = self._way(0, self.limits.start_at, stretch.gates[0, 0], walk[0])[::-1]
        back = self._way(1, self.limits.end_at, stretch.gates[1, -(passes % 2)], walk[-1])
        nowhere = complex(np.nan)
        unbound = self.limits._replace(time=np.inf, start_at=nowhere, end_at=nowhere)
        route = follow(np.r_[there, walk, back], 0j, unbound, NO_OBSTACLES)
        route.first[:2] = len(there), len(there) + len(walk)
        return route

    def _way(self, which: int, base: complex, gate: complex, shore: complex) -> Complexes:
        """The waypoints from the shore to a base."""
        if np.isnan(base):
            return np.empty(0, complex)
        turns = [] if gate == base else way_round(self.obstacles, which, base, gate)
        points = np.array([shore, gate, *turns, base])
        way: Complexes = points[1:][np.abs(np.diff(points)) > 0]
        return way


def _stranded(view: UnitView) -> Bools:
    """At rest by the end of the search, and there to be found."""
    still = (view.x[-1] == view.x[-2]) & (view.y[-1] == view.y[-2])
    stranded: Bools = still & (view.widths[-1] > 0)
    return stranded


def _best_stretch(run: _Run, lap: int, passes: int, budget: float) -> _Run:
    """The richest that fits in `budget` metres, with the ways there and back."""
    along = passes * np.r_[0, np.abs(np.diff(run.points)).cumsum()]
    spare, cost = budget - run.ways[0], along
    if passes % 2:
        cost = np.minimum.accumulate((along + run.ways[1])[::-1])[::-1]
    else:
        spare = spare - run.ways[1]
    first = np.arange(len(along))
    after = np.clip(np.searchsorted(cost, along + spare), first, first + lap)
    total = np.r_[0, run.prize.cumsum()]
    prizes = total[after] - total[first]
    # Of stretches that are as good, the last wastes least time before it comes to the prize.
    best = np.flatnonzero(prizes >= prizes.max() - 1e-3 * abs(prizes.max()))[-1]
    chosen = np.arange(best, after[best])
    if passes % 2:  # a whole lap may end where there is no way home
        homeward = np.flatnonzero(along[chosen] + run.ways[1, chosen] <= along[best] + spare[best])
        chosen = chosen[: homeward.max(initial=-1) + 1]
    return run.subset(chosen)
