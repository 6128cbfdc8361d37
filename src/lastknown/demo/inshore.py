"""Two searches within sight of land: a drowning in a river, and a kayaker in a tidal strait."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import shapely

from lastknown.api import load
from lastknown.demo.stage import fly_the_plan, lay_out, show_map, show_plan
from lastknown.earth.geodesy import Plane
from lastknown.earth.positions import Position
from lastknown.formats.geojson import write_features
from lastknown.search.case.edit import append

BRIDGE = Position(46.0, 2.0)
SECOND_BOAT = {
    "name": "Fireboat",
    "kind": "small-boat",
    "speed": "15 kt",
    "start": "2026-06-09 14:30",
    "duration": "2 h",
    "sensor": {"visual": "small-boat", "visibility": "5 NM"},
}


def river(folder: Path) -> Iterator[str]:
    path = lay_out("river.yaml", folder / "case.yaml")
    write_features(folder / "river.geojson", [(_river(), {"name": "The river"})])

    yield "== A swimmer is seen to go under. Where are they when the boats arrive?\n"
    yield show_map(path, "2026-07-11 15:10", "1-map")
    yield "\n== One boat looks along the surface, and one sweeps the bottom with sonar.\n"
    plan = load(path).plan()
    yield show_plan(plan, folder / "2-plan")
    fly_the_plan(path, plan)
    yield "\n== Neither finds anything. That evening:\n"
    yield show_map(path, "2026-07-11 19:00", "3-map")


def strait(folder: Path) -> Iterator[str]:
    path = lay_out("strait.yaml", folder / "case.yaml")

    yield "== A kayaker has capsized under the bridge. Where has the tide taken them?\n"
    yield show_map(path, "2026-06-09 13:45", "1-map")
    yield "\n== Where should the lifeboat look?\n"
    plan = load(path).plan()
    yield show_plan(plan, folder / "2-plan")
    fly_the_plan(path, plan)
    append(path, ("assets",), SECOND_BOAT, lambda case: case.units)
    yield "\n== It finds nothing. When a second boat arrives:\n"
    yield show_map(path, "2026-06-09 14:30", "3-map")
    yield "\n== Its search:\n"
    yield show_plan(load(path).plan(), folder / "4-plan")


def _river() -> shapely.Geometry:
    """Eighteen kilometres of meanders, with a pool, an island and a narrows."""
    x = np.linspace(-800, 14_000, 700)
    course = x + 420j * np.sin(x / 480) + 500j * np.sin(x / 2500)
    half_width = (
        60 + 45 * np.exp(-(((x - 1500) / 400) ** 2)) - 25 * np.exp(-(((x - 3200) / 300) ** 2))
    )
    leftward = 1j * np.exp(1j * np.angle(np.gradient(course)))
    banks = np.r_[course + half_width * leftward, (course - half_width * leftward)[::-1]]
    shoal = course[np.abs(x - 1500) < 130]
    island = shapely.LineString(np.c_[shoal.real, shoal.imag]).buffer(28)
    return Plane(BRIDGE).unproject_shape(shapely.Polygon(np.c_[banks.real, banks.imag]) - island)
