"""Everything that a belief depends on, and how histories are drawn from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from lastknown.arrays import Floats, Ints
from lastknown.belief.importance import ImportanceDensity
from lastknown.belief.random import even_normals, normals, particle_keys
from lastknown.belief.weights import log_total
from lastknown.earth.geodesy import degree_lengths, unwrap
from lastknown.earth.times import Period
from lastknown.errors import InputError
from lastknown.search.doubts import Doubt
from lastknown.search.evidence.evidence import Clue, Reach, Search
from lastknown.search.evidence.find import Find
from lastknown.search.evidence.sighting import Sighting
from lastknown.search.histories import Histories, Paths
from lastknown.search.motion.aims import Aim
from lastknown.search.motion.drift import Drift
from lastknown.search.motion.motion import Motion
from lastknown.search.motion.objects import SUNKEN, LostObject
from lastknown.search.motion.water import Water
from lastknown.search.scenarios.scenario import Change, Passage, Scenario, preview

_PRIMES = 2, 3, 5, 7, 11, 13, 17, 19
MOST_DOUBTS = len(_PRIMES)
BLOCK = 12_500  # histories followed at once, unless their paths would exceed
BLOCK_POSITIONS = 8_000_000

Stratum = tuple[int, int]  # a scenario and an object


class Source(NamedTuple):
    """A share of the particles, drawn for one stratum: from the prior, or from a proposal."""

    stratum: Stratum
    share: float
    proposal: ImportanceDensity | None = None


class Thing(NamedTuple):
    """One of several that are all lost, with all that is different in its own problem."""

    object: int
    people: int
    scenarios: list[Scenario]
    motion: Motion
    water: Water | None
    clues: list[Clue]
    logged: list[Clue]  # the whole problem's clue that each of those stands for


@dataclass(frozen=True)
class Problem:
    """A history's draws are, in order: the motion's, the water's, and the scenario's."""

    scenarios: list[Scenario]
    objects: list[LostObject]
    motion: Motion
    searches: list[Search] = field(default_factory=list)
    clues: list[Clue] = field(default_factory=list)
    particles: int = 100_000
    seed: int = 0
    doubts: list[Doubt] = field(default_factory=list)
    elsewhere: tuple[str, float] = ("", 0.0)  # a name, and the probability that no scenario has
    water: Water | None = None  # if there are buoys or finds
    reaches: Sequence[Reach] = ()  # for each clue, if histories are guided
    known_reaches: dict[tuple[int, ...], list[Reach]] = field(default_factory=dict, repr=False)
    things: Sequence[Thing] = ()  # if several are lost at once

    @property
    def shares(self) -> list[float]:
        """Of the lives at stake, for each of `apart`."""
        people = [thing.people for thing in self.things] or [1]
        return [count / sum(people) for count in people]

    def apart(self) -> "list[Problem]":
        """One for each thing."""
        return [
            replace(
                self,
                scenarios=thing.scenarios,
                motion=thing.motion,
                water=thing.water,
                clues=thing.clues,
                particles=self.particles // len(self.things),
                things=(),
            )
            for thing in self.things
        ] or [self]

    @property
    def strata(self) -> dict[Stratum, float]:
        return {
            (index, thing): scenario.probability * share
            for index, scenario in enumerate(self.scenarios)
            for thing, share in scenario.objects.items()
            if scenario.probability * share > 0
        }

    @property
    def aims(self) -> Sequence[Aim]:
        return self.motion.aims if isinstance(self.motion, Drift) else ()

    @cached_property
    def finds(self) -> dict[int, Find]:
        return {k: clue for k, clue in enumerate(self.clues) if isinstance(clue, Find)}

    @property
    def is_guided(self) -> bool:
        """Whether the clues have a say in how the histories are drawn, and not only in their
        weights."""
        return bool(self.aims or self.finds)

    @cached_property
    def log_marginals(self) -> list[float]:
        return [reach.log_marginal for reach in self.reaches]

    def guided(self) -> "Problem":
        """With a drift that aims at every clue that can be aimed at."""
        # The guides take it to drift all the while, which what lies on the bottom for days does
        # not.
        if not isinstance(self.motion, Drift) or SUNKEN in self.objects:
            return self
        aims = [
            Aim(k, like.position, like.period.start, max(like.error[:2]))
            for k, clue in enumerate(self.clues)
            if isinstance(like := clue.stand_in, Sighting)
            and like.credibility
            and like.period.start > self.motion.frame.epoch
        ]
        return replace(
            self, motion=replace(self.motion, aims=sorted(aims, key=lambda aim: aim.time))
        )

    def without_own_track(self) -> "Problem":
        """Whose water knows nothing of the clues."""
        if not (self.water and isinstance(self.motion, Drift)):
            return self
        return replace(
            self, water=self.water.plain, motion=replace(self.motion, water=self.water.plain)
        )

    def blind(self) -> "Problem":
        """In which every clue is measured, and none counts."""
        clues = [replace(clue, credibility=0.0) for clue in self.clues]
        return replace(self, clues=clues, reaches=[Reach(0.0, 1.0)] * len(clues)).guided()

    def only(self, clue: int) -> "Problem":
        """With one clue, which is certain, so that the weights sum to its mean fit."""
        certain = replace(self.clues[clue], credibility=1.0)
        return replace(self, searches=[], clues=[certain], reaches=[Reach(0.0, 1.0)]).guided()

    def until(self, time: float) -> "Problem":
        """With the finds, and the other evidence up to that time."""
        kept = [
            k for k, clue in enumerate(self.clues) if k in self.finds or clue.period.middle <= time
        ]
        searches = [search for search in self.searches if search.period.end <= time]
        clues, reaches = [self.clues[k] for k in kept], [self.reaches[k] for k in kept]
        return replace(self, searches=searches, clues=clues, reaches=reaches).guided()

    def block_size(self, knots: int) -> int:
        positions = knots + (4 * self.water.last_knot if self.water else 1)
        return min(BLOCK, max(BLOCK_POSITIONS // positions, 500))

    @property
    def _first_story_row(self) -> int:
        return self.motion.dimensions + (self.water.dimensions if self.water else 0)

    def paths(self, histories: Histories, periods: list[Period]) -> Paths:
        return self.with_passage(self.motion.paths(histories, periods))

    @cached_property
    def _on_passage(self) -> list[int]:
        """The scenarios that say where it was before the trouble."""
        return [
            k
            for k, each in enumerate(self.scenarios)
            if each.probability and preview(each.story, 64).passage
        ]

    def with_passage(self, paths: Paths) -> Paths:
        histories = paths.histories
        passages: list[tuple[Ints, Passage]] = []

        @cache
        def passage(time: float) -> Floats:
            if not passages:
                passages.extend(self._passages(histories))
            places = np.full((2, len(histories)), np.nan)
            for own, each in passages:
                places[:, own] = each.at(time)
            places[1] = unwrap(places[1], paths.frame.lon)
            return places

        has_any = np.isin(histories.scenario, self._on_passage).any() if self._on_passage else False
        return paths._replace(passage=passage) if has_any else paths

    def _passages(self, histories: Histories) -> Iterator[tuple[Ints, Passage]]:
        for index in self._on_passage:
            if len(own := np.flatnonzero(histories.scenario == index)):
                starts = self.scenarios[index].story.starts(
                    histories.draws[self._first_story_row :, own]
                )
                assert starts.passage
                yield own, starts.passage

    def at_the_surface(self, histories: Histories) -> Histories:
        """Starting from where each sank, if it did, since that is where its debris begins."""
        x, y = histories.x.copy(), histories.y.copy()
        for index, scenario in enumerate(self.scenarios):
            if scenario.sinking and (own := histories.scenario == index).any():
                way = scenario.sinking(histories.draws[self._first_story_row :, own])
                east, north = degree_lengths(self.motion.frame.lat + y[own])
                x[own], y[own] = x[own] - way.real / east, y[own] - way.imag / north
        return replace(histories, x=x, y=y)

    def prior_sources(self, share: float = 1.0) -> list[Source]:
        """Unlikely strata get more than their due, since failed searches will make them likely."""
        strata = self.strata
        total = sum(strata.values())
        return [
            Source(stratum, share * (0.8 * chance / total + 0.2 / len(strata)))
            for stratum, chance in strata.items()
        ]

    def draw(self, sources: list[Source], count: int, seed: int) -> Histories:
        parts, first = [], 0
        for stratum, chance in self.strata.items():
            scenario = self.scenarios[stratum[0]]
            own, afloat = (
                [each for each in sources if each.stratum == stratum],
                1 - scenario.on_land,
            )
            counts = [max(round(count * source.share / afloat), 1) for source in own]
            counts[0] = max(counts[0], round(20 / afloat))
            histories = self._histories(own, counts, seed, first)
            if not (possible := self.motion.can_start(histories)).all():
                histories = histories[possible]
            if self.water and len(histories):  # it tells of the water, and of no scenario
                fit = self.water.log_fit_of_buoys(histories)
                histories = replace(histories, log_prior=histories.log_prior + fit)
            if not np.isfinite(histories.log_prior).any():
                raise InputError(f"scenario '{scenario.name}' leaves nowhere to start")
            log_prior = histories.log_prior + (np.log(chance) - log_total(histories.log_prior))
            parts.append(replace(histories, log_prior=log_prior))
            first += sum(counts)
        return Histories.join(parts)

    def _histories(
        self, sources: list[Source], counts: list[int], seed: int, first: int
    ) -> Histories:
        (index, thing), total, frame = sources[0].stratum, sum(counts), self.motion.frame
        scenario, keys, own = (
            self.scenarios[index],
            particle_keys(seed, first, total),
            self._first_story_row,
        )
        rows = max(each.story.dimensions + len(each.changes) for each in self.scenarios)
        draws = normals(keys, 0, own + rows)
        draws[own : own + 2] = even_normals(seed, first, total)
        log_prior = _propose(draws, sources, counts)
        lat, lon, time, log_weight, passage = scenario.story.starts(draws[own:])
        answers = np.empty((len(self.doubts), total), np.int8)
        for doubt in self.doubts:
            answers[doubt.row], log_share = doubt.deal(_evenly(first, total, doubt.row, keys))
            log_prior += log_share
        begins = (time - frame.epoch).astype(np.float32)
        appears = begins
        if passage and np.isfinite(frame.step):  # a search of the seabed meets nothing under way
            appears = np.clip(passage.sets_out - frame.epoch, 0, begins)
        finds = len(self.water.debris) if self.water else 0
        most_changes = max(len(each.changes) for each in self.scenarios)
        later_objects, delays = _changes(thing, scenario.changes, draws, most_changes)
        return Histories(
            key=keys,
            scenario=np.full(total, index, np.int16),
            object=np.full(total, thing, np.int16),
            later_objects=later_objects,
            changes=begins + delays,
            is_sunk=np.array([each is SUNKEN for each in self.objects])[later_objects],
            doubts=answers,
            x=(unwrap(lon, frame.lon) - frame.lon).astype(np.float32),
            y=(lat - frame.lat).astype(np.float32),
            begins=begins,
            draws=draws,
            log_prior=log_prior + log_weight,
            appears=appears.astype(np.float32),
            lineage=np.zeros((0, total), np.uint32),
            aimed=np.zeros((0, total), np.int8),
            is_found=np.zeros((finds, total), bool),
            find_misses=np.zeros((finds, total), np.complex64),
            find_fits=np.zeros((finds, total)),
            find_pulls=np.zeros((finds, total), np.complex64),
            find_unforced=np.full((finds, 2, total), np.inf, np.float32),
        )


def _propose(draws: Floats, sources: list[Source], counts: list[int]) -> Floats:
    """Move each source's draws to its proposal. Returns the log of prior over mixture."""
    flat = np.zeros(draws.shape[1])
    if len(sources) == 1:
        return flat
    for source, end, count in zip(sources, accumulate(counts), counts, strict=True):
        if source.proposal:
            draws[:, end - count : end] = source.proposal.transform(draws[:, end - count : end])
    # Each draw is weighed against the whole mixture, whichever part it came from.
    ratios = [each.proposal.log_ratio(draws) if each.proposal else flat for each in sources]
    mixture: Floats = np.logaddexp.reduce(ratios + np.log(counts)[:, None])
    return -mixture


def _evenly(first: int, count: int, row: int, keys: Ints) -> Floats:
    """Uniform draws that are spread evenly against the starts: multiples of an irrational."""
    shares: Floats = (np.arange(first, first + count) * np.sqrt(_PRIMES[row]) + keys[0] / 2**32) % 1
    return shares


def _changes(
    thing: int, changes: Sequence[Change], draws: Floats, rows: int
) -> tuple[Ints, Floats]:
    """(row, history): what each becomes, and how long after its start. They use the last draws."""
    objects, delays = [thing], np.full((rows, draws.shape[1]), np.inf, np.float32)
    for row, change in enumerate(changes):
        objects.append(objects[-2] if change.into is None else change.into)
        delays[row] = change.delays(draws[-1 - row])
    later = np.pad(np.array(objects, np.int16), (0, rows - len(changes)), "edge")[1:]
    return np.repeat(later[:, None], draws.shape[1], axis=1), delays.cumsum(axis=0)
