"""Where and when the scenarios begin, and so which domain a case is in."""

from functools import cached_property

import numpy as np

from lastknown.arrays import Floats
from lastknown.earth.geodesy import Window, unwrap
from lastknown.earth.positions import Position
from lastknown.search.case.land import LostPersonEntry
from lastknown.search.case.prior import CasePrior
from lastknown.search.domain import Domain
from lastknown.search.scenarios.scenario import preview

SAMPLE = 512  # starts for each scenario


class Starts:
    def __init__(self, prior: CasePrior) -> None:
        self._prior = prior
        self._live = [scenario for scenario in prior.scenarios if scenario.probability > 0]
        # A sample, from the scenarios that have any weight.
        self.lat, lon = np.hstack([preview(each.story, SAMPLE)[:2] for each in self._live])
        self.lon: Floats = unwrap(lon, lon[0])
        self.first = min(scenario.story.period.start for scenario in self._live)
        self.last = max(scenario.story.period.end for scenario in self._live)
        self.stated_domain = _stated_domain(prior)

    @property
    def domain(self) -> Domain:
        """The chart, which is slow to load, decides only if nothing in the case does."""
        return self.stated_domain or (Domain.LAND if self.dry_share > 0.5 else Domain.SEABED)

    @cached_property
    def dry_share(self) -> float:
        """The share on charted land, where the chart decides."""
        if self.stated_domain:
            return 0.0
        on_land = self._prior.shore.on_land(self.lat, self.lon).reshape(len(self._live), -1)
        return float(np.average(on_land.mean(axis=1), weights=[s.probability for s in self._live]))

    def is_under_way(self, time: float) -> bool:
        """Whether any scenario says where it was then, before its trouble."""
        passages = (preview(each.story, SAMPLE).passage for each in self._live)
        return any(each and np.isfinite(each.at(time)[0]).any() for each in passages)

    @property
    def likeliest(self) -> Position:
        """A start near the middle of the likeliest scenario, and in the water if that is."""
        chosen = int(np.argmax([scenario.probability for scenario in self._live]))
        lat, lon = (axis.reshape(-1, SAMPLE)[chosen] for axis in (self.lat, self.lon))
        apart = np.hypot(lat - np.median(lat), lon - np.median(lon))
        nearest = np.lexsort((apart, self._prior.shore.on_land(lat, lon)))[0]
        return Position(float(lat[nearest]), float(lon[nearest]))

    @cached_property
    def window(self) -> Window:
        return Window.around(self.lat, self.lon)


def _stated_domain(prior: CasePrior) -> Domain | None:
    if any(thing.moves for thing in prior.objects):
        return Domain.SEA
    if any(thing.is_wet for thing in prior.objects):
        return Domain.SEABED
    has_walker = any(isinstance(entry, LostPersonEntry) for entry in prior.stories.values())
    return Domain.LAND if has_walker or prior.segments else None
