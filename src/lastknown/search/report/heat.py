"""How probability is shaded, on paper and on the page."""

from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, Normalize

from lastknown.belief.weights import credible_level
from lastknown.earth.units import format_chance
from lastknown.plotting.chart import HALO, Chart
from lastknown.plotting.style import INK, SEA
from lastknown.search.pockets import Pocket, stretches_ashore
from lastknown.search.probability_map import ProbabilityMap

HEAT = LinearSegmentedColormap.from_list(
    "heat", [SEA, "#fdeeb0", "#fcc466", "#f28a3c", "#d1492e", "#8e1b3a"]
)
COVER = LinearSegmentedColormap.from_list(
    "cover", [SEA, "#c3dcec", "#7db3d6", "#3579b1", "#123f77"]
)
GAMMA = 0.75  # lifts the faint outskirts
STRANDED = "#a1178c"
LABEL: dict[str, Any] = {
    "textcoords": "offset points",
    "ha": "center",
    "weight": "bold",
    "color": STRANDED,
    "path_effects": HALO,
    "zorder": 8,
    "in_layout": False,
}
PALING = 1.5  # with half of it ashore, the densest water is orange; with a tenth afloat, pale


def densest_shown(chance: ProbabilityMap) -> float:
    """The top of the colour scale. A precise clue may pass it, so as not to wash out the rest. The
    more that is ashore, the paler the water, so that a remnant there does not draw the eye."""
    density = chance.afloat / chance.cell_areas
    if not density.any():
        return 0.0
    afloat = float(chance.afloat.sum() / chance.probability.sum())
    return float(min(density.max(), 8 * credible_level(density, density, 0.6)) / afloat**PALING)


def draw_probability(
    chart: Chart, chance: ProbabilityMap, scale: Normalize, per_area: float, outlined: bool = True
) -> None:
    near = chance.close_up(chart.window)
    chart.shade(100 * per_area * near.afloat / near.cell_areas, near.window, HEAT, scale)
    for share, dashes in ((0.5, "-"), (0.9, (0, (4, 2)))) if outlined else ():
        chart.outline(
            chance.region(share),
            f"{share:.0%} region",
            color=INK,
            ls=dashes,
            lw=1.0,
            zorder=1.8,
        )
    if (share := float(chance.weights[chance.stranded].sum())) >= 0.0005:
        row, column = np.nonzero(chance.ashore)
        size = np.clip(18 * np.sqrt(chance.ashore[row, column] / 0.004), 0.3, 40)
        place = chance.centres[1][column], chance.centres[0][row]
        label = f"Stranded ({format_chance(share)})"
        chart.axes.scatter(*place, size, STRANDED, lw=0, zorder=3, label=label, gid="stranded")
        _label(chart, stretches_ashore(chance) if outlined else [])


def _label(chart: Chart, stretches: list[Pocket]) -> None:
    """Each is a disc whose area is its share. Its words go wherever there is room."""
    west, south, east, north = chart.window
    taken: list[complex] = []  # in the widths and heights of a label
    for share, (lat, lon), _ in stretches:
        radius = radius_of(share)
        chart.axes.scatter(lon, lat, (2 * radius) ** 2, STRANDED, alpha=0.45, lw=0, zorder=3)
        centre = complex(7 * (lon - west) / (east - west), 22 * (lat - south) / (north - south))
        sides = (s for s in (-1, 1) if all(abs(centre + s * 1j - other) > 1.2 for other in taken))
        if side := next(sides, None):
            taken.append(centre + side * 1j)
            chart.axes.annotate(
                f"{share:.0%} ashore",
                (lon, lat),
                (0, side * (radius + 2)),
                va="top" if side < 0 else "bottom",
                size=8 + 6 * share,
                **LABEL,
            )


def radius_of(share: float) -> float:
    """In points."""
    return float(30 * np.sqrt(share))
