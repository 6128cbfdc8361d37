"""The pattern of a tidal stream over the water round its station.

Far away the tide is taken to be a uniform flow, and the water may also rise or fall everywhere at
once, which is what fills a harbour. Those are three potential flows. Of their mixtures that give
the station's stream, the one with the least kinetic energy is used. In open water that is the same
stream everywhere; in a strait it follows the shores, and quickens between them.
"""

from collections.abc import Sequence

import numpy as np
import shapely

from lastknown.arrays import Complexes, Floats
from lastknown.earth.coast import CHART_ERROR
from lastknown.earth.geodesy import bearing_of
from lastknown.earth.units import format_bearing
from lastknown.earth.waters import OnLand
from lastknown.forcing.field import Field
from lastknown.forcing.inshore.potential import WetCells, middles
from lastknown.forcing.inshore.river import SKEW
from lastknown.forcing.inshore.site import REACH, Site

# The cells are 22 m wide at the centre and grow with the distance, to 270 m at 10 km.
LINES, FINE_WITHIN = 321, 800.0
NESTS, NEST_RATIO, NODES = 3, 4, 256  # the regular grids that the kernel reads
STATION_RADIUS = 150.0  # metres; a station stands for the mean of so much water
CONFINED = 0.3  # where a cross flow is this much harder than a flow along, the banks forbid it
STILL = 0.15  # of the flow round about; a station with less is shut off on the chart
FASTEST = 2.5  # times the station's flow; sharp headlands would otherwise have no limit


def cells_of(water: shapely.Geometry) -> WetCells:
    lines = FINE_WITHIN * np.sinh(np.linspace(-1, 1, LINES) * np.arcsinh(REACH / FINE_WITHIN))
    return WetCells.of(water, lines, lines, 0j)


def ways_by_water(cells: WetCells, points: Sequence[complex]) -> Floats:
    """Metres from the centre to each. Any part that is over land counts many times."""
    nearest = [cells.nearest(point) for point in points]
    overland = np.maximum(
        np.abs(cells.centres[nearest] - points) - np.sqrt(cells.areas[nearest]), 0
    )
    ways: Floats = cells.distances(cells.nearest(0j))[nearest] + 5 * overland
    return np.where(overland > CHART_ERROR, np.inf, ways)


def patterns(site: Site, cells: WetCells, station: complex, flood: complex) -> list[Field]:
    """Grids that are to be added together, the widest first. Each has the flow for 1 m/s eastward
    at the station, and for 1 m/s northward."""
    place, nothing = site.unproject(station), np.zeros(len(cells))
    held = np.array([-cells.centres.real, -cells.centres.imag, nothing])
    potentials = cells.potentials(
        cells.at_the_edge, held, np.array([nothing, nothing, cells.areas])
    )
    flows = np.array([cells.velocities(potential) for potential in potentials])

    # Make them orthonormal, so that the least energy is the shortest vector of amounts.
    energies, mixtures = np.linalg.eigh(((flows * cells.areas) @ flows.conj().T).real)
    is_real = energies > 1e-14 * energies.max()
    flows = (mixtures[:, is_real] * np.sqrt(cells.areas.sum() / energies[is_real])).T @ flows
    off_the_water = abs(cells.centres[cells.nearest(station)] - station)
    there = cells.mean_near(flows, station, STATION_RADIUS + 2 * off_the_water)
    response = np.array([there.real, there.imag])
    directions, sizes, _ = np.linalg.svd(response)
    along = complex(*directions[:, 0])
    if sizes[0] < STILL:
        raise OnLand(f"on the chart no tide can run at {place}")
    is_confined = len(sizes) < 2 or sizes[1] < CONFINED * sizes[0]
    if is_confined and abs((flood / along).real) < np.cos(SKEW) * abs(flood):
        raise OnLand(
            f"the flood at {place} sets toward {format_bearing(bearing_of(flood))}, across the "
            "channel that the chart shows"
        )
    flows = np.linalg.pinv(response, CONFINED).T @ flows
    flows *= np.minimum(FASTEST / (np.linalg.norm(flows, axis=0) + 1e-9), 1)
    return _nested(
        site, cells, np.array([cells.gridded(each, LINES)[1:-1, 1:-1] for each in flows])
    )


def _nested(site: Site, cells: WetCells, grids: Complexes) -> list[Field]:
    """Each holds what the coarser ones miss."""
    fields, coarser = [], list[tuple[Floats, Complexes]]()
    for nest in range(NESTS):
        axis = np.linspace(-1, 1, NODES) * REACH / NEST_RATIO**nest
        values = _resampled(grids, middles(cells.xs), axis)
        values -= sum(_resampled(its_values, its_axis, axis) for its_axis, its_values in coarser)
        coarser.append((axis, values.copy()))
        values[:, [0, -1]] = values[:, :, [0, -1]] = complex(np.nan, np.nan)
        fields.append(site.field(axis, axis, values))
    return fields


def _resampled(grids: Complexes, old: Floats, new: Floats) -> Complexes:
    """Linearly, from one square grid to another."""
    place = np.interp(new, old, np.arange(len(old)))
    weights = np.maximum(1 - np.abs(place[:, None] - np.arange(len(old))), 0).astype(np.float32)
    resampled: Complexes = weights @ grids @ weights.T
    return resampled
