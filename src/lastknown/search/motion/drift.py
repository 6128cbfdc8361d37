"""Drift at sea: from a history's draws to its path, through any clues that it was guided to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, pairwise

import numpy as np

from lastknown.arrays import Bools, Floats
from lastknown.belief.random import bounded, mixed
from lastknown.earth.times import Period
from lastknown.search.histories import Frame, Histories, Paths
from lastknown.search.motion import guidance
from lastknown.search.motion import state as rows
from lastknown.search.motion.aims import Aim, Route, Stage
from lastknown.search.motion.basin import Basin, Stretch, at_rest
from lastknown.search.motion.company import Partners, choose_partners, company_of, first_errors
from lastknown.search.motion.forcing_error import REACH, STEADY_REACH, stationary
from lastknown.search.motion.guidance import Guides, no_guides
from lastknown.search.motion.objects import SHARED_LEEWAY, LostObject
from lastknown.search.motion.water import SCALE, STEADY, Water

# A history's rows of draws: three for leeway, s, γ, and the errors that it begins with.
OWN_SCALE, OWN_STEADY, FIRST_CURRENT, FIRST_WIND, DIMENSIONS = 3, 4, 5, 9, 11


@dataclass(frozen=True)
class Drift:
    basin: Basin
    objects: list[LostObject]
    water: Water | None = None
    aims: Sequence[Aim] = ()
    dimensions = DIMENSIONS

    @property
    def frame(self) -> Frame:
        return self.basin.frame

    @cached_property
    def mean_leeway(self) -> tuple[complex, complex]:
        slope, offset = np.mean([each.mean_leeway for each in self.objects if each.moves], axis=0)
        return complex(slope), complex(offset)

    @cached_property
    def route(self) -> Route:
        shared_until = self.water.last_knot if self.water and not self.water.own else 0
        return Route(self.basin, self.aims, self.mean_leeway, shared_until)

    def can_start(self, histories: Histories) -> Bools:
        lat = self.frame.lat + histories.y.astype(float)
        lon = self.frame.lon + histories.x.astype(float)
        moves: Bools = np.array([thing.moves for thing in self.objects])[histories.object]
        return ~(moves & self.basin.environment.shore.on_land(lat, lon))

    def paths(self, histories: Histories, periods: list[Period]) -> Paths:
        """Histories that were steered go by the same stages again, with the keys that they kept."""
        knots, horizon = self.frame.knots(periods), int(self.frame.knots(periods)[-1])
        self.basin.require_times(max(period.end for period in periods))
        partners = self.partners(histories)
        particles = self.particles(histories, partners)
        stages = self.route.stages if len(histories.lineage) else []
        keys = histories.lineage if stages else histories.key[None]
        record = np.empty((3, len(knots), len(histories)), np.float32)
        onward = Stage(stages[-1].last_knot if stages else 0, horizon, [], [], False)
        for number, stage in enumerate([*stages, onward]):
            last_knot = min(stage.last_knot, horizon)
            wanted = np.flatnonzero((knots >= stage.first_step) & (knots <= last_knot))
            company, guides = self.outlook(histories, partners, stage)
            if stage.targets:
                guides = guides._replace(aim=histories.aimed[number].astype(np.float32))
            own_knots = np.union1d(knots[wanted], [last_knot])
            stretch = Stretch(
                stage.first_step,
                own_knots,
                horizon,
                np.ascontiguousarray(keys[number]),
                company,
                guides,
            )
            particles, own_record, _ = self.basin.advance(particles, stretch)
            record[:, wanted] = own_record[:, : len(wanted)]
            if last_knot == horizon:
                break
        return self.basin.as_paths(histories, knots, record, particles)

    def partners(self, histories: Histories) -> Partners:
        if self.water:
            return choose_partners(self.water, histories, self.objects)
        return Partners(np.zeros(0, int), np.zeros(0), np.zeros(0))

    def outlook(
        self, histories: Histories, partners: Partners, stage: Stage
    ) -> tuple[Floats, Guides]:
        """The company that the histories keep in a stage, and the guides to its targets."""
        guides = no_guides(len(histories))
        company = np.zeros((0, rows.PARTNER_ROWS, len(histories)), np.float32)
        table = self.route.table(stage) if stage.targets else guides.table
        if self.water and not (self.water.own and stage.targets):
            last = max(stage.last_knot, stage.first_step + table.shape[1])
            company = company_of(self.water, histories, partners, stage.first_step, last)
        if stage.targets:
            gains = table[:, : len(company), guidance.GAIN]
            expected = np.tensordot(gains, company[:, rows.PARTNER_NOISE :], 1)
            guides = guides._replace(table=table, expected=expected)
        return company, guides

    def particles(self, histories: Histories, partners: Partners) -> Floats:
        """The kernel's state at the epoch."""
        particles = at_rest(histories.x, histories.y, histories.begins)
        self._set_errors(particles, histories, partners)
        # Histories of one scenario and object lie in runs.
        phases = np.vstack([histories.object, histories.later_objects])
        ends = [*np.flatnonzero(np.diff(phases).any(axis=0)) + 1, len(histories)]
        for run in map(slice, [0, *ends], ends):
            things = [self.objects[k] for k in phases[:, run.start]]
            self._set_phases(particles[:, run], things, histories[run])
        return particles

    def _set_phases(
        self, particles: Floats, things: list[LostObject], histories: Histories
    ) -> None:
        """The kernel allows for a late start, one change of leeway and one rest."""
        phases = list(zip(things, [histories.begins, *histories.changes], strict=True))
        phases = list(dropwhile(lambda phase: not phase[0].moves, phases))
        if not phases:
            particles[rows.BEGINS] = np.inf
            return
        first, particles[rows.BEGINS] = phases[0]
        particles[rows.DOWN_SLOPE : rows.LATER] = self._leeway(first, histories)
        for (before, _), (thing, since) in pairwise(phases):
            if thing.moves != before.moves:
                particles[rows.RESUMES if thing.moves else rows.RESTS] = since
            elif thing.moves and thing is not before:
                particles[rows.CHANGES] = since
                later = slice(rows.LATER, rows.LATER + rows.LEEWAY_ROWS)
                particles[later] = self._leeway(thing, histories)

    def _leeway(self, thing: LostObject, histories: Histories) -> Floats:
        draws = bounded(histories.draws[:3])
        if self.water and (shared := self.water.shared_leeway(histories, thing)) is not None:
            draws[:2] = mixed(shared, draws[:2], np.sqrt(SHARED_LEEWAY))
        return thing.leeway(draws, histories.key)

    def _set_errors(self, particles: Floats, histories: Histories, partners: Partners) -> None:
        error = self.basin.environment.current_error
        draws = bounded(histories.draws[:DIMENSIONS])
        lasting = draws[OWN_SCALE : OWN_STEADY + 1]
        matrix = np.kron(stationary(error.noise(self.frame.step)), np.eye(2)).astype(np.float32)
        first: Floats = matrix @ draws[FIRST_CURRENT:FIRST_WIND]  # fast, slow; east, north
        if self.water:
            if not self.water.own:
                fast, slow = first_errors(self.water, histories, partners)
                theirs = np.array([fast.real, fast.imag, slow.real, slow.imag])
                first = mixed(theirs, first, partners.likeness * np.exp(-partners.apart / REACH))
            shared = self.water.draws(histories)[[SCALE, STEADY]]
            lasting = mixed(shared, lasting, 1 / (1 + (partners.apart / STEADY_REACH) ** 2))
            particles[rows.LIKENESS] = partners.likeness
        particles[rows.ERROR_SCALE] = error.scales(lasting[0])
        particles[rows.STEADY_ERROR] = error.steady_errors(lasting[1])
        particles[rows.FAST_ERROR : rows.WIND_ERROR] = first
        particles[rows.WIND_ERROR : rows.KEPT] = draws[FIRST_WIND:]

    def audit(self, unforced: Floats, weights: Floats, until: float) -> list[str]:
        return self.basin.audit(unforced, weights, until)
