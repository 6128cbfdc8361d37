"""A height for each aircraft that needs one and has none."""

from math import ceil

from lastknown.earth.units import FOOT
from lastknown.search.case.assets import AssetEntry
from lastknown.search.planning.unit import (
    CREWED_AIRCRAFT,
    DRONE_CEILING,
    KINDS,
    LEVELS_APART,
    are_level,
)

HIGHEST = 3000 * FOOT  # of the tables for lookouts


def assigned_heights(assets: list[AssetEntry]) -> dict[str, float]:
    """The slowest take the lowest free levels, of those 500 ft apart. Where none is free, the level
    with the fewest aircraft is shared. A drone that states no height may be at any legal one."""
    aloft = [each for each in assets if KINDS[each.kind].element == "air"]
    heights = {each.name: each.stated_altitude for each in aloft if each.stated_altitude}
    unstated = [each for each in aloft if each.kind in CREWED_AIRCRAFT and each.name not in heights]
    taken = {each.name: DRONE_CEILING for each in aloft if each.kind == "drone"} | heights
    levels = [LEVELS_APART * k for k in range(1, ceil(HIGHEST / LEVELS_APART - 0.01) + 1)]
    assigned = {}
    for asset in sorted(unstated, key=lambda each: (each.kind == "fixed-wing", each.speed)):
        company = [
            each for each in aloft if each is not asset and each.period.overlaps(asset.period)
        ]
        if company or asset.sensor.depends_on_height:
            theirs = [taken[each.name] for each in company if each.name in taken]
            sharing = [sum(are_level(level, each) for each in theirs) for level in levels]
            assigned[asset.name] = taken[asset.name] = levels[sharing.index(min(sharing))]
    return assigned
