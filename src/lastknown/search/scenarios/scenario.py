"""A story of what happened, with its weight."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from lastknown.arrays import Complexes, Floats
from lastknown.belief.random import even_normals, normals, particle_keys, to_uniform
from lastknown.belief.weights import normalise, quantiles, resample
from lastknown.earth.geodesy import unwrap
from lastknown.earth.times import Period


class Passage(NamedTuple):
    """The histories before their trouble."""

    at: Callable[[float], tuple[Floats, Floats]]  # latitude and longitude; NaN if it is not known
    sets_out: Floats  # from when a search could meet each


class Starts(NamedTuple):
    lat: Floats
    lon: Floats
    time: Floats
    log_weight: Floats | float = 0.0  # where some starts are likelier than they are drawn
    passage: Passage | None = None


class Story(Protocol):
    """Turns standard normal draws into starts. Nearby draws should give nearby starts, so that
    importance sampling can home in on those that the evidence favours."""

    @property
    def dimensions(self) -> int:
        """How many rows of draws it uses. The first two are spread most evenly."""

    @property
    def period(self) -> Period:
        """No start lies outside this."""

    def starts(self, draws: Floats) -> Starts: ...


@dataclass(frozen=True)
class Amended:
    """A story that alters the starts of another."""

    story: Story

    @property
    def dimensions(self) -> int:
        return self.story.dimensions

    @property
    def period(self) -> Period:
        return self.story.period


class Change(NamedTuple):
    """The object may become another, some time after the start or after its last change: a boat
    capsizes or anchors, or a person sinks."""

    into: int | None  # None for what it was before its last change
    chance: float
    quantiles: Floats  # of the seconds that it takes, evenly from the least to the most

    @classmethod
    def of_sample(
        cls, into: int | None, chance: float, seconds: Floats, weights: Floats
    ) -> "Change":
        return cls(into, chance, quantiles(seconds, weights, np.linspace(0.001, 0.999, 500)))

    def delays(self, draws: Floats) -> Floats:
        """Infinite where it never happens."""
        share = to_uniform(draws) / max(self.chance, 1e-30)
        delays = np.interp(share, np.linspace(0, 1, len(self.quantiles)), self.quantiles)
        return np.where(share < 1, delays, np.inf)


@dataclass(frozen=True)
class Scenario:
    name: str
    probability: float
    story: Story
    objects: dict[int, float] = field(default_factory=lambda: {0: 1.0})  # index to probability
    changes: Sequence[Change] = ()
    sinking: Callable[[Floats], Complexes] | None = None  # from draws to the way that it sank
    on_land: float = 0.0  # the share that was removed for that reason
    moved: complex = 0j  # metres from its middle, if that is on land, to its middle in the water


def time_within(period: Period, draws: Floats) -> Floats:
    if period.duration == 0:
        return np.full(len(draws), period.start)
    return period.start + period.duration * to_uniform(draws)


def preview(story: Story, count: int = 4096) -> Starts:
    """A fixed sample, for learning where a story lies. Its passage is of the sample before
    weighing."""
    rest = normals(particle_keys(0, 0, count), 0, story.dimensions - 2)
    lat, lon, time, log_weight, passage = story.starts(np.vstack([even_normals(0, 0, count), rest]))
    chosen = resample(normalise(log_weight + np.zeros(count)), count, 0.5)
    return Starts(lat[chosen], unwrap(lon, lon[0])[chosen], time[chosen], passage=passage)
