"""From a case file to the problem that the engine solves, with a record of how it was read."""

from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from lastknown.arrays import Floats
from lastknown.earth.geodesy import Plane
from lastknown.earth.positions import Position
from lastknown.earth.times import format_time
from lastknown.earth.units import DAY, FOOT
from lastknown.errors import InputError
from lastknown.formats.yaml_document import Document
from lastknown.search.case.clues import BuoyEntry, FoundEntry
from lastknown.search.case.evidence import Evidence, SearchEntry
from lastknown.search.case.forcings import Forcings
from lastknown.search.case.format_1 import asset_in_name
from lastknown.search.case.heights import assigned_heights
from lastknown.search.case.log import Logged, counted_once, in_time_order
from lastknown.search.case.lost import clues_for, still_lost, subject_of
from lastknown.search.case.parsed import ParsedCase
from lastknown.search.case.present import Roster, present_of, roster_of
from lastknown.search.case.prior import CasePrior
from lastknown.search.case.schema import Retracted
from lastknown.search.case.setting import Setting
from lastknown.search.case.starts import Starts
from lastknown.search.domain import Domain
from lastknown.search.evidence.evidence import Clue, Search
from lastknown.search.evidence.find import Find
from lastknown.search.evidence.searched_area import SearchedArea
from lastknown.search.evidence.searched_track import SearchedTrack
from lastknown.search.evidence.sighting import Fixes, Glimpse, own_track, step_for
from lastknown.search.histories import Frame
from lastknown.search.motion.basin import Basin, Environment
from lastknown.search.motion.drift import Drift
from lastknown.search.motion.floats import Buoy
from lastknown.search.motion.motion import Motion, Still
from lastknown.search.motion.objects import LostObject
from lastknown.search.motion.walk import STEP, Walk, Walker
from lastknown.search.motion.water import Water
from lastknown.search.planning.unit import Unit
from lastknown.search.problem import Problem, Thing
from lastknown.search.scenarios.scenario import Scenario
from lastknown.search.survival import Survival

STILL_LIVE = 3 * DAY  # after the last thing in a case, it is taken to be running


def _heights(elevation: Path, plane: Plane, cell: float, cells: int) -> Floats:
    from lastknown.formats.geotiff import read_around  # GDAL is slow to load

    return read_around(elevation, plane, cell, cells)


class CaseFile(ParsedCase):
    """Each part is built when first asked for, so a mistake in an asset does not stop a map."""

    def __init__(self, document: Document, folder: Path) -> None:
        super().__init__(document, folder)
        self.prior = CasePrior(self)
        self.forcings = Forcings(self, self.prior)
        self._basins: dict[Frame, Basin] = {}  # so that several things read the forecasts once

    @cached_property
    def starts(self) -> Starts:
        return Starts(self.prior)

    @property
    def domain(self) -> Domain:
        return self.starts.domain

    @cached_property
    def environment(self) -> Environment | None:
        """If the object drifts, or anything that came from it."""
        live = [each for each in self.entry.evidence if not isinstance(each, Retracted)]
        finds = [each.object for each in live if isinstance(each, FoundEntry) and each.credibility]
        if not (self._drifts or finds):
            return None
        buoys = [each.object for each in live if isinstance(each, BuoyEntry)]
        return self.forcings.environment(
            [*self.prior.objects, *finds, *buoys], self.starts.likeliest
        )

    @property
    def _drifts(self) -> bool:
        return self.starts.stated_domain is Domain.SEA

    @property
    def forecast_end(self) -> float:
        sea = self.environment if self._drifts else None
        forcings = filter(None, (sea.current, sea.wind) if sea else ())
        return min((each.times[-1] for each in forcings if each.times is not None), default=np.inf)

    @cached_property
    def setting(self) -> Setting:
        with self.document.at("doubts"):
            doubts = [entry.doubt(row) for row, entry in enumerate(self.entry.doubts)]
            if len({doubt.name for doubt in doubts}) < len(doubts):
                raise InputError("two doubts have the same name")
        return Setting(
            objects=self.prior.objects,
            centre=self.starts.window.centre,
            domain=self.starts.stated_domain,
            starts=(self.starts.lat, self.starts.lon),
            shore=lambda: self.prior.shore,
            first_start=self.starts.first,
            last_start=self.starts.last,
            zone=self.entry.timezone,
            doubts=doubts,
            segments=self.prior.segments,
            wind=lambda: self.forcings.get("wind"),
        )

    @property
    def default_time(self) -> float:
        return max(self.setting.last_start, min(self.wanted_time, self.forecast_end))

    @cached_property
    def wanted_time(self) -> float:
        """The end of the evidence or, before there is any, when the first asset arrives."""
        latest = self.setting.last_start
        ends = [each.evidence.period.end for each in self.log if each.evidence]
        if not ends and self.entry.assets:
            ends = [min(asset.start for asset in self.entry.assets)]
        if not ends and self.setting.walks:
            ends = [latest + DAY]
        return max(ends, default=latest)

    @cached_property
    def log(self) -> list[Logged]:
        log: list[Logged] = []
        assets = [asset.name for asset in self.entry.assets]
        for index, entry in enumerate(self.entry.evidence):
            if isinstance(entry, Retracted):
                log.append(Logged(index + 1, entry.name, f"retracted: {entry.reason}"))
                continue
            setting = self.setting
            with self.document.at("evidence", index):
                evidence, reading = entry.evidence(setting)
                if evidence.period.end < self.starts.first and not self._tells_early(evidence):
                    raise InputError(
                        f"{evidence.name} ({evidence.period}) is over before any scenario begins "
                        f"({format_time(self.starts.first)}). Check the date and the time zone."
                    )
            asset = None
            if isinstance(entry, SearchEntry):
                asset = entry.asset or asset_in_name(evidence.name, assets)
            log.append(Logged(index + 1, evidence.name, reading, evidence, entry, asset))
            with self.document.at("evidence", index):
                subject_of(log[-1], list(self.entry.lost or ()))
        return counted_once(log)

    def _tells_early(self, evidence: Evidence) -> bool:
        """Whether it can tell of the time before any trouble: of the water, or of the way there."""
        is_glimpse = isinstance(evidence, Glimpse | Fixes)
        return isinstance(evidence, Buoy) or (
            is_glimpse and self.starts.is_under_way(evidence.period.end)
        )

    @cached_property
    def problem(self) -> Problem:
        log = in_time_order(self.log)
        clues = [clue for each in log for clue in each.clues if clue.credibility]
        whole = self._problem(self.prior.scenarios, clues)
        things = [self._thing(thing, people, clues) for thing, people in self.still_lost.items()]
        told = {id(clue) for thing in things for clue in thing.logged}
        kept = [clue for clue in clues if id(clue) in told]
        return replace(whole, things=things, clues=kept) if things else whole

    @cached_property
    def still_lost(self) -> dict[LostObject, int]:
        """The people with each thing, if the case lists what is `lost`."""
        if not self.entry.lost:
            return {}
        log = self.log
        with self.document.at("lost"):
            return still_lost(self.entry.lost, log)

    @cached_property
    def survival(self) -> Survival | None:
        objects = self.prior.objects
        with self.document.at("survival"):
            return self.entry.survival.survival(objects) if self.entry.survival else None

    def _thing(self, thing: LostObject, people: int, all_clues: list[Clue]) -> Thing:
        pairs = clues_for(thing, list(self.entry.lost or ()), in_time_order(self.log))
        scenarios, clues = self.prior.scenarios_of(thing), [clue for _, clue in pairs]
        own = self._problem(scenarios, clues, thing, step_for(all_clues))
        logged, index = [clue for clue, _ in pairs], self.prior.objects.index(thing)
        return Thing(index, people, scenarios, own.motion, own.water, clues, logged)

    def _problem(
        self,
        scenarios: list[Scenario],
        clues: list[Clue],
        thing: LostObject | None = None,
        step: float = np.inf,
    ) -> Problem:
        evidence = [each.evidence for each in in_time_order(self.log) if each.evidence]
        searches = [each for each in evidence if isinstance(each, Search)]
        buoys = [each for each in evidence if isinstance(each, Buoy)]
        debris = [clue.debris for clue in clues if isinstance(clue, Find)]
        motion, water = self._motion_on_land(), None
        if sea := self.environment:
            step = min(step, sea.step, step_for(clues))
            frame = Frame(*self.starts.window.centre, self.starts.first, step)
            basin = self._basins.setdefault(frame, Basin(frame, sea, self.starts.window))
            if buoys or debris:
                first_row, own = motion.dimensions, None
                if self._drifts:
                    thing = thing or next(each for each in self.prior.objects if each.moves)
                    first_row, own = Drift.dimensions, own_track(clues, thing, self.starts.last)
                water = Water(basin, buoys, debris, scenarios, first_row, own)
            motion = Drift(basin, self.prior.objects, water) if self._drifts else motion
        problem = Problem(
            scenarios,
            self.prior.objects,
            motion,
            searches,
            clues,
            self.entry.particles,
            self.entry.seed,
            self.setting.doubts,
            self.prior.elsewhere,
            water,
        )
        return problem.guided()

    def _motion_on_land(self) -> Motion:
        """Or on the seabed."""
        frame = Frame(*self.setting.centre, self.starts.first, np.inf)
        if not self.setting.walks:
            return Still(frame)
        walkers = [
            Walker(getattr(entry, "last_seen", Position(np.nan, np.nan)), entry.still_moving)
            for entry in self.prior.stories.values()
        ]
        return Walk(
            frame._replace(step=STEP),
            walkers,
            np.array([thing.walks for thing in self.prior.objects]),
        )

    @cached_property
    def units(self) -> list[Unit]:
        units, setting = list[Unit](), self.setting
        elevation = self.entry.terrain and self.entry.terrain.elevation
        ground = partial(_heights, elevation) if elevation else None
        for index, asset in enumerate(self.entry.assets):
            with self.document.at("assets", index):
                if asset.name in (unit.name for unit in units):
                    raise InputError(f"two assets are called '{asset.name}'")
                height = self.heights.get(asset.name)
                units.append(asset.unit(setting, self.entry.keep_out, height, ground))
        return units

    @cached_property
    def heights(self) -> dict[str, float]:
        """Those that are assigned, by asset."""
        return assigned_heights(self.entry.assets)

    def searcher(self, name: str) -> dict[str, Any]:
        """What an entry for a track takes over from the asset that follows it, as it is written.
        A sensor whose reach depends on the height keeps the asset's."""
        index = [asset.name for asset in self.entry.assets].index(name)
        asset = self.document.data["assets"][index]
        sensor, assigned = asset["sensor"], self.heights.get(name)
        height = asset.get("altitude") or (assigned and f"{assigned / FOOT:.0f} ft")
        entry = self.entry.assets[index].sensor
        if height and entry.at_night and entry.at_night.needs_altitude:
            sensor = sensor | {"at_night": {"altitude": height} | sensor["at_night"]}
        if height and entry.needs_altitude and not sensor.get("altitude"):
            sensor = sensor | {"altitude": height}
        own = {key: asset[key] for key in ("kind", "reliability") if key in asset}
        return {"asset": name, **own, "sensor": sensor}

    def roster(self, start: float | None = None) -> Roster:
        """The units that can still search, after the evidence and after `start`."""
        return roster_of(self.units, self.log, present_of(self.log, start))

    def is_live(self, now: float) -> bool:
        ends = [each.period.end for each in self.log if each.period]
        ends += [asset.period.end for asset in self.entry.assets]
        return self.starts.first < now < max([self.setting.last_start, *ends]) + STILL_LIVE

    @cached_property
    def own_plan(self) -> list[SearchedTrack | SearchedArea]:
        searches, setting = list[SearchedTrack | SearchedArea](), self.setting
        for index, entry in enumerate(self.entry.own_plan):
            with self.document.at("own_plan", index):
                search, _ = entry.evidence(setting)
                assert isinstance(search, SearchedTrack | SearchedArea)
                searches.append(search)
        return searches
