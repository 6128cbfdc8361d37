"""A particle is a whole possible history: a scenario, an object, a start and a path."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from lastknown.arrays import Bools, Complexes, Floats, Ints
from lastknown.earth.times import Period


class Frame(NamedTuple):
    """Kernels work in single precision, in degrees and seconds from this place and time.

    Paths are straight between knots, which lie `step` seconds apart from the epoch on.
    """

    lat: float
    lon: float
    epoch: float
    step: float

    def knots(self, periods: list[Period]) -> Ints:
        """The numbers of the knots that span the periods."""
        spans = np.maximum((np.array(periods) - self.epoch) / self.step, 0)
        ranges = [np.arange(np.floor(start), np.ceil(end) + 1) for start, end in spans]
        return np.unique(np.concatenate(ranges)).astype(np.int64)


@dataclass(frozen=True)
class Histories:
    """All that is drawn for each particle. Its path follows from these."""

    key: Ints  # seeds the noise along the path
    scenario: Ints
    object: Ints
    later_objects: Ints  # (change, history): what it becomes, in turn
    changes: Floats  # and when it does; infinite if never
    is_sunk: Bools  # and whether that is a person on the bottom
    doubts: Ints  # a row for each shared doubt: this history's answer to it
    x: Floats  # where and when it begins, in the frame
    y: Floats
    begins: Floats
    draws: Floats  # standard normals, a column each: laid out by the problem
    log_prior: Floats
    appears: Floats  # from when a search could meet it, which may be while it is still under way
    # If it was steered, its key in each stage and after the last, and its aim in each.
    lineage: Ints
    aimed: Ints
    # A row for each find, from `finds.judge`.
    is_found: Bools  # whether this history takes it for genuine
    find_misses: Complexes  # metres from where its debris drifted
    find_fits: Floats
    find_pulls: Complexes
    find_unforced: Floats  # (find, current or wind, history), as in `Paths`

    def __len__(self) -> int:
        return len(self.key)

    def objects_at(self, elapsed: float) -> Ints:
        objects = self.object
        for later, since in zip(self.later_objects, self.changes, strict=True):
            objects = np.where(since <= elapsed, later, objects)
        return objects

    def on_bottom(self, elapsed: float) -> Bools:
        sunk = np.zeros(len(self), bool)
        for later, since in zip(self.is_sunk, self.changes, strict=True):
            sunk = np.where(since <= elapsed, later, sunk)
        return sunk

    def phases(self) -> Iterator[tuple[Ints, Floats, Floats]]:
        """Each object that the histories are in turn, and from when until when it can be met."""
        never = np.full(len(self), np.inf, np.float32)
        objects = self.object, *self.later_objects
        return zip(objects, [self.appears, *self.changes], [*self.changes, never], strict=True)

    def __getitem__(self, chosen: slice | Ints | Bools) -> "Histories":
        return Histories(*(getattr(self, field.name)[..., chosen] for field in fields(self)))

    @staticmethod
    def join(parts: "list[Histories]") -> "Histories":
        columns = ([getattr(part, field.name) for part in parts] for field in fields(Histories))
        return (
            parts[0]
            if len(parts) == 1
            else Histories(*(np.concatenate(each, axis=-1) for each in columns))
        )


class Paths(NamedTuple):
    """Where some histories are at some knots."""

    frame: Frame
    histories: Histories
    knots: Ints
    x: Floats  # (knot, history)
    y: Floats
    unforced: Floats  # (current or wind, history): when each first has none; infinite if never
    # (knot, history): since when each has lain on the shore; infinite while it is afloat.
    strands: Floats | None = None
    # From a time to (lat or lon, history) before the trouble; NaN where a story does not say.
    passage: Callable[[float], Floats] | None = None

    def rows(self, time: Floats | float) -> tuple[Ints, Ints]:
        """The rows of the knots on either side of a time."""
        place = (np.asarray(time) - self.frame.epoch) / self.frame.step
        early = np.maximum(np.searchsorted(self.knots, place, side="right") - 1, 0)
        return early, np.minimum(early + 1, len(self.knots) - 1)

    def at(self, time: float) -> tuple[Floats, Floats]:
        """Latitude and longitude. A history that has not begun is under way or, if its story does
        not say where, at its start."""
        early, late = self.rows(time)
        y, x = self.y[early].astype(float), self.x[early].astype(float)
        if late > early:
            leaves = np.maximum(self.knots[early] * self.frame.step, self.histories.begins)
            arrives = self.knots[late] * self.frame.step
            arrives = arrives if self.strands is None else np.minimum(arrives, self.strands[late])
            share = (time - self.frame.epoch - leaves) / np.maximum(arrives - leaves, 1e-6)
            share = np.clip(share, 0, 1)
            y += share * (self.y[late] - y)
            x += share * (self.x[late] - x)
        lat, lon = self.frame.lat + y, self.frame.lon + x
        if self.passage and (under_way := self.under_way(time)).any():
            lat[under_way], lon[under_way] = self.passage(time)[:, under_way]
        return lat, lon

    def stranded(self, time: float) -> Bools:
        if self.strands is None:
            return np.zeros(len(self.histories), bool)
        elapsed = time - self.frame.epoch
        row = np.searchsorted(self.knots[:-1], elapsed / self.frame.step)
        stranded: Bools = self.strands[row] <= elapsed
        return stranded

    @property
    def starts(self) -> tuple[Floats, Floats]:
        return self.frame.lat + self.histories.y.astype(
            float
        ), self.frame.lon + self.histories.x.astype(float)

    def under_way(self, time: float) -> Bools:
        """Before the trouble, at a place that its story gives."""
        waiting = ~self.begun(time)
        if not (self.passage and waiting.any()):
            return np.zeros_like(waiting)
        under_way: Bools = waiting & np.isfinite(self.passage(time)[0])
        return under_way

    def with_passage(self, rows: Ints) -> tuple[Floats, Floats]:
        """x and y, with those rows showing the histories that are under way where they then are."""
        if not self.passage:
            return self.x, self.y
        x, y = self.x.copy(), self.y.copy()
        for row in np.unique(rows):
            time = self.frame.epoch + float(self.knots[row]) * self.frame.step
            if (under_way := self.under_way(time)).any():
                lat, lon = self.passage(time)[:, under_way]
                x[row, under_way], y[row, under_way] = lon - self.frame.lon, lat - self.frame.lat
        return x, y

    def begun(self, time: float) -> Bools:
        return self.histories.begins <= np.float32(time - self.frame.epoch)
