"""The pattern of flow in a channel with two ends, from the shape of its banks alone."""

from typing import NamedTuple

import numpy as np
import shapely

from lastknown.arrays import Bools, Complexes, Ints
from lastknown.earth.geodesy import bearing_of
from lastknown.earth.positions import Position
from lastknown.earth.units import format_bearing
from lastknown.errors import InputError
from lastknown.forcing.field import Field
from lastknown.forcing.inshore.potential import WetCells, middles
from lastknown.forcing.inshore.site import Site

CELLS_ACROSS, MOST_WET_CELLS, MOST_CELLS_A_SIDE = 40, 150_000, 3000
MARGIN = 120.0  # metres of land that take the bank's flow
OPEN_WATER = 10  # times the river's width; anything wider is a lake or the sea, and ends it
END = 1.5  # widths at each end, where the flow is fed in or drawn off
STILL = 0.03  # of the river's flow; a branch with less carries none
FORK = 5  # widths; a still branch that is longer, and half as wide, may be the way that it goes
SKEW = np.radians(70)  # the most by which a stated direction may differ from the channel's


class Channel(NamedTuple):
    pattern: Field  # in m/s, for 1 m/s at the place of the observation
    way: complex  # in which it flows there
    section: float  # metres; the flow is that speed × this width × the depth
    cell: float
    ends: tuple[Position, Position]  # upstream and downstream
    forks: bool  # the downstream end is a fork, beyond which nothing is known


def channel(
    site: Site,
    water: shapely.Geometry,
    toward: complex,
    ends: tuple[Position | None, Position | None] = (None, None),
    reverses: bool = False,
) -> Channel:
    """The observation is at the site's centre. `ends`, if given, are upstream and downstream. A
    flow that `reverses` leaves by both."""
    width = _width(water)
    cells = _cells(_without_open_water(water, width), width)
    here = cells.nearest(0j)
    tips = _tips(cells, here, toward)
    inlet, outlet = (
        tip if given is None else cells.nearest(site.project(*given))
        for tip, given in zip(tips, ends, strict=True)
    )
    is_inlet, is_outlet = _end_zone(cells, inlet, outlet), _end_zone(cells, outlet, inlet)
    if (is_inlet & is_outlet).any() or is_outlet[here]:
        raise InputError(
            f"no channel runs toward {format_bearing(bearing_of(toward))} from {site.centre}. "
            "Check the direction or, if the water ends there, add more of it."
        )
    held = is_inlet[None].astype(float)  # 1 at the inlet and 0 at the outlet
    (potential,) = cells.potentials(is_inlet | is_outlet, held, np.zeros_like(held))
    velocity = _into_the_inlet(cells, cells.velocities(potential), is_inlet)
    discharge = cells.outflow(potential, is_inlet)

    observed = complex(cells.mean_near(velocity, 0j, width / 4))
    if abs(observed) * width < STILL * discharge:
        raise InputError(f"{site.centre} is in a backwater; give a place in the main stream")
    if abs(np.angle(observed / toward)) > SKEW:
        raise InputError(
            f"the channel at {site.centre} runs toward {format_bearing(bearing_of(observed))}, "
            f"not {format_bearing(bearing_of(toward))}. Check the direction and the place."
        )
    is_known = ~(is_outlet | (is_inlet & reverses))
    if ends[1] is None and (fork := _fork(cells, velocity, discharge, potential, here)) is not None:
        outlet, is_known = fork, is_known & (potential > potential[fork])

    cell = float(cells.xs[1] - cells.xs[0])
    grid = cells.gridded(velocity / abs(observed), int(MARGIN / cell) + 2, is_known)
    xs, ys = (middles(np.r_[a[0] - cell, a, a[-1] + cell]) for a in (cells.xs, cells.ys))
    places = site.unproject(cells.centres[inlet]), site.unproject(cells.centres[outlet])
    way, section = observed / abs(observed), discharge / abs(observed)
    return Channel(
        site.field(xs, ys, grid[None]), way, section, cell, places, not is_outlet[outlet]
    )


def _width(water: shapely.Geometry) -> float:
    """Near the origin: twice the area over the length of the banks, as for a long strip."""
    origin = shapely.Point(0, 0)
    near = origin.buffer(3 * water.boundary.distance(origin) + 1000)
    return float(2 * (water & near).area / (water.boundary & near).length)


def _without_open_water(water: shapely.Geometry, width: float) -> shapely.Geometry:
    half = OPEN_WATER * width / 2
    return water - water.simplify(width).buffer(-half).buffer(half + 2 * width)


def _cells(water: shapely.Geometry, width: float) -> WetCells:
    water = min(shapely.get_parts(water), key=shapely.Point(0, 0).distance)
    west, south, east, north = np.add(water.bounds, MARGIN * np.array([-1, -1, 1, 1]))
    cell = max(
        max(width / CELLS_ACROSS, 1.0),
        np.sqrt(water.area / MOST_WET_CELLS),
        max(east - west, north - south) / MOST_CELLS_A_SIDE,
    )
    xs, ys = np.arange(west, east + cell, cell), np.arange(south, north + cell, cell)
    return WetCells.of(water, xs, ys, 0j)


def _tips(cells: WetCells, here: int, toward: complex) -> tuple[int, int]:
    """The upstream and downstream ends. Each is the place with most water on the way to it, so that
    a wide main stem is preferred to a long side stream."""
    onward: Ints = cells.along_the_middle(here)
    steps = cells.centres - cells.centres[onward]
    water = np.abs(steps) * cells.from_bank
    # How far the first few widths of the way to each cell lead downstream.
    is_near = cells.distances(here) < 8 * _widest_near(cells, here)
    lead = (steps / toward).real * is_near
    while (onward != here).any():  # sums along every way at once, by doubling
        water, lead, onward = water + water[onward], lead + lead[onward], onward[onward]
    upstream, downstream = (np.where(side * lead >= 0, water, -1).argmax() for side in (-1, 1))
    return int(upstream), int(downstream)


def _widest_near(cells: WetCells, cell: int) -> float:
    """Half the channel's width there: the radius of the largest circle of water that is nearby."""
    return float(cells.from_bank[cells.distances(cell) <= 2.5 * cells.from_bank].max())


def _end_zone(cells: WetCells, end: int, other_end: int) -> Bools:
    """All of the channel that is near one end or, where that end was given, beyond it."""
    from_end, from_other = cells.distances(end), cells.distances(other_end)
    width, length = 2 * _widest_near(cells, end), from_other[end]
    is_beyond = from_other >= length + from_end - END * width
    zone: Bools = is_beyond & (from_other > length - END * width / 2)
    return zone | (from_end <= width)


def _into_the_inlet(cells: WetCells, velocity: Complexes, is_inlet: Bools) -> Complexes:
    """The potential is level there, so it is given the mean flow that leaves it."""
    beyond = cells.distances(np.flatnonzero(is_inlet))
    is_leaving = ~is_inlet & (
        beyond < 2 * cells.from_bank[is_inlet].max() + beyond[~is_inlet].min()
    )
    return np.where(is_inlet, velocity[is_leaving].mean(), velocity)


def _fork(
    cells: WetCells, velocity: Complexes, discharge: float, potential: np.ndarray, here: int
) -> int | None:
    """The first place downstream where a branch as large as a river leads off. From the shape alone
    there is no telling which way the water goes there."""
    half_width = _widest_near(cells, here)
    is_flowing = (np.abs(velocity) * 2 * cells.from_bank > STILL * discharge) | (potential <= 0)
    is_far = cells.distances(np.flatnonzero(is_flowing)) > 2 * FORK * half_width
    branches = is_far & (cells.from_bank > half_width / 2) & (potential < potential[here])
    if not branches.any():
        return None
    gaps = np.abs(potential - potential[branches].max())
    return int(np.argmin(np.where(is_flowing & (cells.from_bank > half_width / 4), gaps, np.inf)))
