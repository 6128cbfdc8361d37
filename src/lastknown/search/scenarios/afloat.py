"""What drifts or has sunk starts in the water: measure, and if need be mend, a start on land."""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from lastknown.arrays import Floats
from lastknown.earth.coast import CHART_ERROR, Shore
from lastknown.earth.geodesy import Plane, Window, offset_between, scatter, unwrap
from lastknown.earth.positions import Position
from lastknown.earth.waters import OnLand
from lastknown.search.scenarios.scenario import Amended, Scenario, Starts, preview

LEAST_AFLOAT = 0.03


@dataclass(frozen=True)
class Shifted(Amended):
    offset: complex

    def starts(self, draws: Floats) -> Starts:
        starts = self.story.starts(draws)
        lat, lon = scatter(starts.lat, starts.lon, np.array(self.offset))
        return starts._replace(lat=lat, lon=lon)


@dataclass(frozen=True)
class UnderWater(Amended):
    """For what does not drift; a drift itself leaves out the starts that are on land."""

    shore: Shore

    def starts(self, draws: Floats) -> Starts:
        starts = self.story.starts(draws)
        dry = self.shore.on_land(starts.lat, unwrap(starts.lon, starts.lon[0]))
        return starts._replace(log_weight=starts.log_weight + np.where(dry, -np.inf, 0))


def afloat(scenario: Scenario, shore: Shore) -> Scenario:
    lat, lon, *_ = preview(scenario.story)
    centre = Position(float(np.median(lat)), float(np.median(lon)))
    is_dry = shore.on_land(lat, lon)
    if is_dry.mean() > 1 - LEAST_AFLOAT:
        fault = (
            f"scenario '{scenario.name}', around {centre}, lies on land ({is_dry.mean():.0%} of it)"
        )
        if (offset := _way_to_water(centre, shore)) is None:
            raise OnLand(fault)
        scenario = replace(scenario, story=Shifted(scenario.story, offset))
        lat, lon, *_ = preview(scenario.story)
        if (is_dry := shore.on_land(lat, lon)).mean() > 1 - LEAST_AFLOAT:
            raise OnLand(fault)
    # Taking away the dry part can move a scenario as far as shifting it does.
    is_ashore = shore.on_land(np.array([centre.lat]), np.array([centre.lon]))[0]
    wet = np.median(lat[~is_dry]), np.median(lon[~is_dry])
    moved = complex(offset_between(*centre, *wet)) if is_ashore else 0j
    return replace(scenario, on_land=float(is_dry.mean()), moved=moved)


def _way_to_water(centre: Position, shore: Shore) -> complex | None:
    plane = Plane(centre)
    window = Window(centre.lon, centre.lat, centre.lon, centre.lat).padded(3 * CHART_ERROR)
    rings = [plane.project(ring[:, 1], ring[:, 0]) for ring in shore.shorelines(window)]
    lines = shapely.MultiLineString([np.column_stack([ring.real, ring.imag]) for ring in rings])
    offset = complex(*shapely.shortest_line(lines, shapely.Point(0, 0)).coords[0])
    # A little beyond the line, so that it starts in the water and not on the beach.
    return offset * (1 + 30 / abs(offset)) if 0 < abs(offset) <= CHART_ERROR else None
