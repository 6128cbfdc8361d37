"""The water round a place, in metres from it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from lastknown.arrays import Complexes, Floats
from lastknown.earth.coast import CHART_ERROR
from lastknown.earth.geodesy import Window, degree_lengths, unwrap
from lastknown.earth.positions import Position
from lastknown.earth.shorelines import Shorelines
from lastknown.earth.waters import OnLand, land_in
from lastknown.forcing.field import Field

REACH = 30_000.0  # metres each way, over which a flow is worked out


@dataclass(frozen=True)
class Site:
    """Its metres are a plain multiple of degrees, so a grid in the one is a grid in the other."""

    centre: Position

    def project(self, lat: Any, lon: Any) -> Any:
        east, north = degree_lengths(self.centre.lat)
        return east * unwrap(lon - self.centre.lon, 0) + 1j * north * (lat - self.centre.lat)

    def unproject(self, point: complex) -> Position:
        east, north = degree_lengths(self.centre.lat)
        return Position(self.centre.lat + point.imag / north, self.centre.lon + point.real / east)

    def window(self, south_west: complex, north_east: complex) -> Window:
        return Window(*self.unproject(south_west)[::-1], *self.unproject(north_east)[::-1])

    def water(self, shorelines: Shorelines) -> shapely.Geometry:
        """All that is joined to the water at the centre, within `REACH`."""
        window = self.window(-REACH * (1 + 1j), REACH * (1 + 1j))
        wet = shapely.box(*window) - land_in(shorelines(window), window)
        lengths = np.array(degree_lengths(self.centre.lat))
        waters = shapely.get_parts(
            shapely.transform(wet, lambda at: (at - self.centre[::-1]) * lengths)
        )
        distances = np.nan_to_num(shapely.distance(waters, shapely.Point(0, 0)), nan=np.inf)
        if distances.min(initial=np.inf) > CHART_ERROR:
            raise OnLand(f"{self.centre} is on land")
        return waters[distances.argmin()]

    def field(self, xs: Floats, ys: Floats, grids: Complexes) -> Field:
        """From (slice, row, column) values at evenly spaced points, of which the outer are NaN."""
        corner = complex(xs[0], ys[0])
        west, south, east, north = self.window(corner, complex(xs[1], ys[1]))
        values = np.ascontiguousarray(grids, np.complex64).view(np.float32).reshape(*grids.shape, 2)
        return Field(np.zeros(1), west, south, east - west, north - south, values)
