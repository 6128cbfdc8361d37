"""Particles as a map: probability by cell, and the smallest regions that hold given shares."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely

from lastknown.arrays import Bools, Floats, Ints
from lastknown.belief.density import BLOCK, bandwidth_shares, blurred, smooth
from lastknown.belief.weights import credible_level, quantiles
from lastknown.earth.coast import Shore
from lastknown.earth.geodesy import Window, degree_lengths
from lastknown.earth.positions import Position

CELLS, MOST_CELLS = 384, 1024
TIE = 0.2  # densities within this share of each other may differ by chance alone


def window_holding(lat: Floats, lon: Floats, weights: Floats, tail: float) -> Window:
    """Leaves out about `tail` of the weight on each side."""
    some = slice(None, None, max(len(lat) // 30_000, 1) | 1)
    some = some if weights[some].sum() > 0 else slice(None)
    (south, north), (west, east) = (
        quantiles(a[some], weights[some], [tail, 1 - tail]) for a in (lat, lon)
    )
    window = Window(float(west), float(south), float(east), float(north))
    return window.padded(0.08 * max(window.size) + 5)


@dataclass(frozen=True)
class ProbabilityMap:
    """Grids run from the window's south-west corner."""

    window: Window
    lat: Floats
    lon: Floats
    weights: Floats
    stranded: Bools
    cells: int = CELLS  # along the longer side
    neighbours: int = 160  # each cell is smoothed over this many effective particles
    shore: Shore | None = None  # over whose land nothing is smoothed

    @cached_property
    def shape(self) -> tuple[int, int]:
        width, height = self.window.size
        rows, columns = (
            max(round(self.cells * side / max(width, height) / BLOCK), 1)
            for side in (height, width)
        )
        return rows * BLOCK, columns * BLOCK

    @cached_property
    def centres(self) -> tuple[Floats, Floats]:
        """The latitudes of the rows, and the longitudes of the columns."""
        west, south, east, north = self.window
        up, across = ((np.arange(count) + 0.5) / count for count in self.shape)
        return south + up * (north - south), west + across * (east - west)

    @cached_property
    def cell_areas(self) -> Floats:
        west, south, east, north = self.window
        degrees = (east - west) * (north - south) / np.prod(self.shape)
        return np.broadcast_to(
            degrees * np.prod(degree_lengths(self.centres[0]), axis=0)[:, None], self.shape
        )

    @cached_property
    def _cells(self) -> tuple[Ints, Bools]:
        """Each particle's cell, and whether it is in the window at all."""
        (west, south, east, north), (rows, columns) = self.window, self.shape
        row = np.floor((self.lat - south) * (rows / (north - south))).astype(int)
        column = np.floor((self.lon - west) * (columns / (east - west))).astype(int)
        inside = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
        return np.where(inside, row * columns + column, 0), inside

    def _binned(self, weights: Floats) -> Floats:
        cell, inside = self._cells
        sums = np.bincount(cell, weights * inside, np.prod(self.shape))
        return np.asarray(sums, float).reshape(self.shape)

    def close_up(self, window: Window) -> "ProbabilityMap":
        """A finer map of part of this one, if that part is small."""
        is_small = max(window.size) < 0.6 * max(self.window.size) * CELLS / self.cells
        return replace(self, window=window, cells=CELLS) if is_small else self

    def _shares(self, weights: Floats) -> Floats:
        return bandwidth_shares(self._binned(weights), self._binned(weights**2), self.neighbours)

    @cached_property
    def afloat(self) -> Floats:
        weights = self.weights * ~self.stranded
        return smooth(self._binned(weights), self._shares(weights), self._is_water)

    @cached_property
    def _is_water(self) -> Bools | None:
        """None if all of it is. A creek that is narrower than a cell is known by its particles."""
        if not (self.shore and self.shore.has_land(self.window)):
            return None
        lat, lon = (axis.ravel() for axis in np.meshgrid(*self.centres, indexing="ij"))
        is_water: Bools = ~self.shore.on_land(lat, lon).reshape(self.shape)
        return is_water | (self._binned(np.ones(len(self.lat))) > 0)

    @cached_property
    def ashore(self) -> Floats:
        """Stranded probability stays in its own cell, on the shoreline."""
        return self._binned(self.weights * self.stranded)

    @cached_property
    def probability(self) -> Floats:
        return self.afloat + self.ashore

    @cached_property
    def density(self) -> Floats:
        """Probability per square metre."""
        return self.probability / self.cell_areas

    def mean_of(self, values: Floats) -> Floats:
        """In each cell, the weighted mean of a value that each particle has. It fades to zero
        beyond the last 1% of the probability, where too few particles could say."""
        shares = self._shares(self.weights)
        total, part = (smooth(self._binned(self.weights * each), shares) for each in (1, values))
        mean: Floats = part / np.maximum(total, credible_level(total, total, 0.99))
        return mean if self._is_water is None else mean * self._is_water

    @cached_property
    def rank(self) -> Floats:
        """The density, with near ties broken in favour of cells in a likely neighbourhood.

        On even ground, a region's edge would otherwise follow the sampling noise.
        """
        cells = self.probability
        core = np.sqrt((cells >= credible_level(cells, cells, 0.5)).sum())  # its width, in cells
        near, broad = blurred(cells, max(core / 18, 2), 2), blurred(cells, max(core / 2, 4), 4)
        even = cells + (near - cells) * np.exp(
            -np.square(2 * (near - cells) / (TIE * near + 1e-30))
        )
        rank: Floats = even / self.cell_areas * (1 + TIE * broad / broad.max())
        return rank

    def level(self, share: float) -> float:
        """The rank at the edge of the smallest region that holds `share` of the particles."""
        mass = self._binned(self.weights)
        return credible_level(self.rank, mass, min(share * self.weights.sum() / mass.sum(), 1))

    def area(self, share: float) -> float:
        return float(self.cell_areas[self.rank >= self.level(share)].sum())

    def region(self, share: float) -> shapely.Geometry:
        import contourpy

        lat, lon = (np.pad(axis, 1, "reflect", reflect_type="odd") for axis in self.centres)
        # A stranded cell stands far above its neighbours; capping it keeps its outline tight.
        level = self.level(share) * (1 - 1e-6)
        heights = np.pad(np.minimum(self.rank, 2 * level), 1)
        contours = contourpy.contour_generator(lon, lat, heights, fill_type="OuterOffset")
        polygons = []
        for points, offsets in zip(*contours.filled(level, np.inf), strict=True):
            shell, *holes = np.split(points, offsets[1:-1])
            polygons.append(shapely.Polygon(shell, holes))
        return shapely.MultiPolygon(polygons)

    @cached_property
    def peak(self) -> Position:
        """The likeliest place afloat, or ashore if more lies near one place there."""
        grid = self.afloat
        if self.ashore.any():
            near = (blurred(each, self.cells / 40, 4).max() for each in (self.afloat, self.ashore))
            grid = self.afloat if next(near) > next(near) else self.ashore
        lat, lon = np.meshgrid(*self.centres, indexing="ij")
        top = divmod(int(np.argmax(grid)), self.shape[1])
        # The middle of the summit is steadier than its highest cell, unless it is a ring.
        summit = grid >= 0.7 * grid[top]
        row, column = (
            round(float(np.average(index[summit], weights=grid[summit])))
            for index in np.indices(self.shape)
        )
        top = (row, column) if summit[row, column] else top
        return Position(float(lat[top]), float(lon[top]))
