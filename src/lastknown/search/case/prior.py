"""What a case file says before any evidence: what is lost, and the stories of where."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import shapely

from lastknown.belief.consensus import consensus
from lastknown.earth.coast import Shore
from lastknown.earth.geodesy import Window, unwrap
from lastknown.earth.waters import Waters
from lastknown.errors import InputError
from lastknown.search.case.geometry import places_in
from lastknown.search.case.parsed import ParsedCase
from lastknown.search.case.scenarios import ElsewhereEntry, Ground, ScenarioEntry
from lastknown.search.case.terrain import segments_of
from lastknown.search.motion.objects import SUNKEN, LostObject
from lastknown.search.planning.segments.assignments import Segment
from lastknown.search.scenarios.afloat import UnderWater, afloat
from lastknown.search.scenarios.scenario import Change, Scenario
from lastknown.search.scenarios.sequel import Sequel

EXTRACT_REACH = 30_000.0  # metres round the scenarios that are read from an OpenStreetMap extract


class CasePrior:
    def __init__(self, case: ParsedCase) -> None:
        self.document = case.document
        self.entry = case.entry

    @cached_property
    def stories(self) -> dict[int, ScenarioEntry]:
        """The entries behind `scenarios`, by their place in the file: all but "somewhere else"."""
        entries = enumerate(self.entry.scenarios)
        return {index: entry for index, entry in entries if isinstance(entry, ScenarioEntry)}

    @cached_property
    def elsewhere(self) -> tuple[str, float]:
        entries = [each for each in self.entry.scenarios if isinstance(each, ElsewhereEntry)]
        with self.document.at("scenarios"):
            if entries[1:] or not self.stories or any(each.elsewhere == 1 for each in entries):
                raise InputError(
                    "give `elsewhere` once, below 100%, beside at least one other scenario"
                )
        return (entries[0].name or "Somewhere else", entries[0].elsewhere) if entries else ("", 0.0)

    def _mix(self, entry: ScenarioEntry) -> dict[LostObject, float]:
        if lost := self.entry.lost:
            if entry.object or self.entry.object:
                raise InputError(f"{self.document.name}: give `lost` or `object`, not both")
            return {thing: people / sum(lost.values()) for thing, people in lost.items()}
        if mix := entry.object or self.entry.object:
            return mix
        if entry.usual_object is None:
            raise InputError(
                f"{self.document.name}: say what is lost with `object:`; "
                "`lastknown objects` lists the choices"
            )
        return {entry.usual_object: 1.0}

    @cached_property
    def objects(self) -> list[LostObject]:
        things = [thing for entry in self.stories.values() for thing in self._mix(entry)]
        things += [entry.becomes.object for entry in self.stories.values() if entry.becomes]
        things += [SUNKEN] * any(entry.drowning for entry in self.stories.values())
        if any(thing.walks for thing in things) and any(thing.moves for thing in things):
            raise InputError(
                f"{self.document.name}: a person on land and a drifting object need a case each"
            )
        return list(dict.fromkeys(things))

    @cached_property
    def segments(self) -> list[Segment]:
        with self.document.at("segments"):
            return segments_of(self.entry.segments)

    @cached_property
    def places(self) -> Window | None:
        """Round those that the scenarios name, which is known before anything is drawn from
        them."""
        points = []
        for _, place in places_in(self.entry.scenarios):
            is_shape = isinstance(place, shapely.Geometry)
            points.append(
                shapely.get_coordinates(place) if is_shape else np.c_[place.lon, place.lat]
            )
        if not points:
            return None
        lon, lat = np.vstack(points).T
        return Window.around(lat, unwrap(lon, lon[0]))

    @cached_property
    def waters(self) -> list[Waters]:
        with self.document.at("environment", "water"):
            if not self.entry.environment.water:
                return []
            return self.entry.environment.waters(self.places and self.places.padded(EXTRACT_REACH))

    @cached_property
    def shore(self) -> Shore:
        waters = self.waters
        with self.document.at("environment", "coast"):
            return self.entry.environment.shore(waters)

    @cached_property
    def ground(self) -> Ground:
        entry, bets = self.entry, {each.name: each.bets for each in self.entry.segments}
        return Ground(entry.timezone, entry.terrain, self.segments, bets, lambda: self.shore, [])

    @cached_property
    def scenarios(self) -> list[Scenario]:
        names = [entry.name or f"Scenario {index + 1}" for index, entry in self.stories.items()]
        elsewhere, share = self.elsewhere
        with self.document.at("scenarios"):
            if twice := [name for name in names if [*names, elsewhere].count(name) > 1]:
                raise InputError(f"two scenarios are called '{twice[0]}'")
            chances = _chances(dict(zip(names, self.stories.values(), strict=True)))
        ground, scenarios = self.ground, []
        for name, (index, entry) in zip(names, self.stories.items(), strict=True):
            mix = self._mix(entry)
            shore = self.shore if chances[name] and any(thing.is_wet for thing in mix) else None
            with self.document.at("scenarios", index):
                if entry.still_moving and not any(thing.walks for thing in mix):
                    raise InputError("`still_moving` needs `object: lost-person`")
                shares = {self.objects.index(thing): part for thing, part in mix.items()}
                chance, story = chances[name] * (1 - share), entry.story(ground)
                sinking = story.under_water if isinstance(story, Sequel) and story.sinks else None
                scenario = Scenario(name, chance, story, shares, self._changes(entry), sinking)
                scenario = afloat(scenario, shore) if shore else scenario
                if shore and not any(thing.moves for thing in mix):
                    scenario = replace(scenario, story=UnderWater(scenario.story, shore))
                scenarios.append(scenario)
        return scenarios

    def scenarios_of(self, thing: LostObject) -> list[Scenario]:
        """For one of several things. A craft may become something else, and a person may drown."""
        alone = []
        for scenario, entry in zip(self.scenarios, self.stories.values(), strict=True):
            changes = list(scenario.changes)
            if thing.is_person_afloat and entry.becomes:
                changes[0] = Change(self.objects.index(thing), 1.0, np.zeros(2))
            elif not (thing.is_person_afloat or entry.becomes):
                changes = [each._replace(chance=0.0) for each in changes]
            alone.append(
                replace(scenario, objects={self.objects.index(thing): 1.0}, changes=changes)
            )
        return alone

    def _changes(self, entry: ScenarioEntry) -> list[Change]:
        changes, things = [], list(self._mix(entry))
        if change := entry.becomes:
            if change.after.sigma:
                raise InputError("give `after` as one duration, or as {from: ..., to: ...}")
            into, things = self.objects.index(change.object), [change.object]
            changes.append(Change(into, change.chance, np.array(change.after[:2])))
        if entry.drowning:
            if self.entry.lost and not change:  # it befalls only those who are in the water
                things = [each for each in things if each.is_person_afloat] or things
            if other := next((each for each in things if not each.is_person_afloat), None):
                raise InputError(
                    f"`drowning` is for a person in the water, and this is {other.name}. Give the "
                    "scenario such an `object`, or say that it `becomes` one."
                )
            changes += entry.drowning.changes(self.objects.index(SUNKEN))
        return changes


def _chances(entries: dict[str, ScenarioEntry]) -> dict[str, float]:
    """By weight or, if anyone has bet on the scenarios, by consensus."""
    if any(entry.bets for entry in entries.values()):
        if any("weight" in entry.model_fields_set for entry in entries.values()):
            raise InputError("weigh the scenarios by `weight` or by `bets`, not both")
        return consensus({name: entry.bets or {} for name, entry in entries.items()})
    if (total := sum(entry.weight for entry in entries.values())) == 0:
        raise InputError("every scenario has a weight of zero")
    return {name: entry.weight / total for name, entry in entries.items()}
