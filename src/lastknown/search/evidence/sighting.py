"""Clues to where the object was: a place, a bearing, a range, a line or an area."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np
import shapely

from lastknown.arrays import Complexes, Floats
from lastknown.earth.cleaning import BUOY, clean
from lastknown.earth.geodesy import Plane, bearing_of, degree_lengths, offset_between, unwrap
from lastknown.earth.positions import Position, wrap
from lastknown.earth.times import Period
from lastknown.earth.track import Track
from lastknown.earth.units import MINUTE
from lastknown.search.evidence.evidence import Clue
from lastknown.search.histories import Paths
from lastknown.search.motion.floats import Buoy
from lastknown.search.motion.objects import LostObject
from lastknown.search.scenarios.bearings import LineOfBearing
from lastknown.search.scenarios.fix import Ellipse
from lastknown.search.scenarios.sound import Hearing
from lastknown.search.scenarios.uncertain import Uncertain

State = Literal["either", "under-way", "adrift"]

PRECISE = 300.0  # metres
FIRM, FEWEST_HITS = 0.5, 2  # of credibility, and of fixes, for an object's own track
THICK_AND_FAST, SHORT_STEP = 30 * MINUTE, 5 * MINUTE
LOOK_EVERY = 120.0  # seconds, through a period
MOST_LOOKS = 60
WINDOW_SPEED = 0.5  # m/s; how far from a clue the object may be in the middle of its period
STAND_IN_CREDIBILITY = 0.9  # at most, so that a rough stand-in cannot rule anything out
SOFT_EDGE = 0.02  # of a range, a sector or an area: limits are estimates
# A plane is slow to project on, and a clue this small and this far from a pole does not need one.
FLAT_SIZE, FLAT_LATITUDE = 2000.0, 80.0


@dataclass(frozen=True)
class Glimpse(Clue):
    """A clue to where it was at some moment of the period."""

    _: KW_ONLY
    state: State = "either"

    @abstractmethod
    def log_fit_at(self, lat: Floats, lon: Floats) -> Floats: ...

    def log_fit(self, paths: Paths) -> Floats:
        edges = self._edges(paths)
        total: Floats = np.full(len(paths.histories), -np.inf)
        for early, late in pairwise(edges):
            can_be_seen = self._can_be_seen(paths, (early + late) / 2)
            fit = np.where(can_be_seen, self._log_fit_during(paths, early, late), -np.inf)
            total = np.logaddexp(total, fit) if len(edges) > 2 else fit
        return total - float(np.log(len(edges) - 1))

    def _edges(self, paths: Paths) -> Floats:
        moves = np.isfinite(paths.frame.step) or paths.passage
        looks = min(int(self.period.duration // LOOK_EVERY) + 1, MOST_LOOKS) if moves else 1
        return np.linspace(*self.period, looks + 1)

    def _log_fit_during(self, paths: Paths, early: float, late: float) -> Floats:
        return self.log_fit_at(*paths.at((early + late) / 2))

    def _can_be_seen(self, paths: Paths, time: float) -> np.ndarray:
        """Of a person who may have drowned, only a sonar contact is of the bottom."""
        may_sink = paths.histories.is_sunk.any(axis=0)
        on_bottom = paths.histories.on_bottom(time - paths.frame.epoch)
        adrift = paths.begun(time) & (self.state != "under-way")
        adrift &= ~may_sink | (on_bottom == self.is_contact)
        return adrift if self.state == "adrift" else adrift | paths.under_way(time)

    def _standing_in(self, position: Position, sigma: float) -> "Sighting":
        sigma = float(np.hypot(sigma, WINDOW_SPEED * self.period.duration / 2))
        moment = Period(self.period.middle, self.period.middle)
        credibility = min(self.credibility, STAND_IN_CREDIBILITY)
        return Sighting(self.name, moment, credibility, position, Ellipse(sigma, sigma))


@dataclass(frozen=True)
class Sighting(Glimpse):
    position: Position
    error: Ellipse

    @cached_property
    def stand_in(self) -> "Sighting | None":
        if self.is_contact:
            return None
        return (
            self._standing_in(self.position, max(self.error[:2])) if self.period.duration else self
        )

    def log_fit_at(self, lat: Floats, lon: Floats) -> Floats:
        sigmas = self._sigmas(lat, lon)
        return -(sigmas.real**2 + sigmas.imag**2) / 2

    def _sigmas(self, lat: Floats, lon: Floats) -> Complexes:
        own_lat, own_lon = self.position
        if max(self.error[:2]) > FLAT_SIZE or abs(own_lat) > FLAT_LATITUDE:
            return self.error.whitened(Plane(self.position).project(lat, lon))
        east, north = degree_lengths(own_lat)
        return self.error.whitened(unwrap(lon - own_lon, 0) * east + 1j * north * (lat - own_lat))

    def _log_fit_during(self, paths: Paths, early: float, late: float) -> Floats:
        """The mean along a straight line, so that nothing can slip past between two looks."""
        if early == late or not (np.isfinite(paths.frame.step) or paths.passage):
            return super()._log_fit_during(paths, early, late)
        from scipy.special import log_ndtr

        start, end = (self._sigmas(*paths.at(time)) for time in (early, late))
        length = np.maximum(np.abs(end - start), 1e-3)
        middle = (start + end) / 2 * np.exp(-1j * np.angle(end - start))
        near, far = (log_ndtr(side * length / 2 - np.abs(middle.real)) for side in (1, -1))
        along = near + np.log(
            -np.expm1(np.minimum(far - near, -1e-12)) * np.sqrt(2 * np.pi) / length
        )
        fit: Floats = along - middle.imag**2 / 2
        return fit


@dataclass(frozen=True)
class Fixes:
    """The track of a beacon or a phone that is with the object. Each fix is a clue."""

    name: str
    fixes: list[Sighting]

    @property
    def period(self) -> Period:
        return Period(self.fixes[0].period.start, self.fixes[-1].period.end)


def own_track(clues: Sequence[Clue], thing: LostObject, adrift_from: float) -> Buoy | None:
    """The object as a float, if enough firm and precise fixes of it are known."""
    hits = [
        clue
        for clue in clues
        if isinstance(clue, Sighting) and clue.stand_in is clue and clue.state != "under-way"
        if max(clue.error[:2]) < PRECISE and clue.credibility >= FIRM
        if clue.state == "adrift" or clue.period.start > adrift_from
    ]
    if len({hit.period for hit in hits}) < FEWEST_HITS:
        return None
    lat, lon, times = np.array([(*hit.position, hit.period.start) for hit in hits]).T
    track = clean(Track.through("", lat, lon, times).in_time_order(), BUOY).track
    sigma = max(max(hit.error[:2]) for hit in hits)
    return Buoy("", track, track, thing, sigma) if track.joined.any() else None


def step_for(clues: Sequence[Clue]) -> float:
    """Paths are straight within a step, so precise clues that come thick and fast need short
    ones."""
    precise = (c for c in clues if isinstance(c, Sighting) and max(c.error[:2]) < PRECISE)
    gaps = np.diff(sorted(clue.period.middle for clue in precise))
    return SHORT_STEP if (gaps < THICK_AND_FAST).any() else np.inf


@dataclass(frozen=True)
class SeenOnBearing(Glimpse):
    line: LineOfBearing

    def log_fit_at(self, lat: Floats, lon: Floats) -> Floats:
        return self.line.log_fit(lat, lon)


@dataclass(frozen=True)
class AtRange(Glimpse):
    """On a ring round a mast, or in one sector of it."""

    mast: Position
    distance: Uncertain
    bearing: Uncertain

    def log_fit_at(self, lat: Floats, lon: Floats) -> Floats:
        offset = offset_between(*self.mast, lat, lon)
        fit = _log_fit_of(np.abs(offset) - self.distance.middle, self.distance)
        if self.bearing.high - self.bearing.low < 360:
            fit += _log_fit_of(wrap(bearing_of(offset) - self.bearing.middle), self.bearing)
        return fit


def _log_fit_of(from_middle: Floats, value: Uncertain) -> Floats:
    breadth = value.high - value.low
    beyond = np.maximum(np.abs(from_middle) - breadth / 2, 0)
    return -((beyond / (value.sigma + SOFT_EDGE * breadth)) ** 2) / 2


@dataclass(frozen=True)
class NearShape(Glimpse):
    """Inside an area, or on a line such as a satellite's arc."""

    shape: shapely.Geometry
    sigma: float  # metres, outside the area or to either side of the line

    @cached_property
    def _plane(self) -> Plane:
        return Plane(Position(self.shape.centroid.y, self.shape.centroid.x))

    @cached_property
    def stand_in(self) -> Sighting | None:
        if not self.shape.area:
            return None
        corners = shapely.get_coordinates(self._plane.project_shape(self.shape))
        return self._standing_in(self._plane.centre, self.sigma + np.hypot(*corners.T).max() / 1.5)

    def log_fit_at(self, lat: Floats, lon: Floats) -> Floats:
        # The plane touches the Earth among the particles, since an arc may be thousands of km long.
        plane = Plane(Position(float(np.nanmedian(lat)), float(np.nanmedian(lon))))
        shape = plane.project_shape(self.shape.segmentize(0.2)).simplify(self.sigma / 20)
        points = plane.project(lat, lon)
        distances: Floats = shapely.distance(shape, shapely.points(points.real, points.imag))
        return -((distances / self.sigma) ** 2) / 2


@dataclass(frozen=True)
class Heard(Clue):
    """The sound was made where the history begins."""

    hearing: Hearing

    def log_fit(self, paths: Paths) -> Floats:
        return self.hearing.log_fit(*paths.starts)
