"""An area was searched, with a stated probability of detection, and nothing was found."""

import itertools
from dataclasses import dataclass, replace

import numpy as np
import shapely

from lastknown.arrays import Floats
from lastknown.earth.geodesy import unwrap
from lastknown.earth.times import Period
from lastknown.search.doubts import Doubt
from lastknown.search.histories import Paths


@dataclass(frozen=True)
class SearchedArea:
    """Each place is passed once, at an unknown moment of the period. So an object that is inside
    for half of the period is found with half of `pod`."""

    name: str
    area: shapely.Geometry
    pod: float
    period: Period
    doubts: tuple[Doubt, ...] = ()
    of_bottom: bool = False  # it finds a person who has sunk, and not one who is afloat

    def from_time(self, time: float) -> "SearchedArea | None":
        start, end = self.period
        if time <= start:
            return self
        if time >= end:
            return None
        return replace(self, pod=self.pod * (end - time) / (end - start), period=Period(time, end))

    def miss(self, paths: Paths) -> Floats:
        frame, (start, end) = paths.frame, self.period
        looks = int(np.ceil(2 * (end - start) / frame.step)) or 1
        edges = np.linspace(start, end, looks + 1) - frame.epoch
        area = shapely.from_wkb(self.area.wkb)  # a prepared shape cannot be shared among threads
        shapely.prepare(area)
        west, south, east, north = area.bounds
        exposed = np.zeros(len(paths.histories))
        for early, late in itertools.pairwise(edges):
            lat, lon = paths.at(frame.epoch + (early + late) / 2)
            lon = unwrap(lon, (west + east) / 2)
            near = np.flatnonzero((lat >= south) & (lat <= north) & (lon >= west) & (lon <= east))
            near = near[paths.histories.on_bottom((early + late) / 2)[near] == self.of_bottom]
            inside = near[shapely.contains_xy(area, lon[near], lat[near])]
            waited = np.float32(late) - paths.histories.appears[inside]
            exposed[inside] += (
                np.clip(waited / (late - early), 0, 1) if end > start else waited >= 0
            )
        factor = np.prod([doubt.factor(paths.histories) for doubt in self.doubts], axis=0)
        miss: Floats = 1 - (1 - (1 - self.pod) ** factor) * np.minimum(exposed / looks, 1)
        return miss
