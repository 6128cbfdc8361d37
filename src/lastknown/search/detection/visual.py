"""Sweep widths for lookouts by day: the US Coast Guard's at sea, and Australia's over land."""

import csv
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from lastknown.earth.units import FOOT, KNOT, NM
from lastknown.errors import InputError, suggestion

AIRCRAFT = ("helicopter", "fixed-wing")
PLATFORMS = (*AIRCRAFT, "vessel", "small-boat")
PERSON = "person in water"
# Factors on a width over land, from table I-10 of the Australian National SAR Manual.
COVERS = "open", "hilly", "mountainous", "dense"
COVER = {
    "person": (0.8, 0.5, 0.3, 0.1),
    "vehicle": (1.0, 0.7, 0.4, 0.1),
    "light-aircraft": (1.0, 0.7, 0.4, 0.1),
    "large-aircraft": (1.0, 0.8, 0.4, 0.1),
}


@dataclass(frozen=True)
class Lookout:
    platform: str
    visibility: float
    wind: float
    speed: float
    altitude: float | None = None
    seas: float = 0.0
    fatigued: bool = False
    flotation: bool = False

    def sweep_width(self, target: str) -> float:
        """The table's width, times its corrections for weather, speed, fatigue and flotation."""
        require_target(target)
        by_altitude = _table("visual_widths.csv")[self.platform, target]
        width = _looked_up(by_altitude, self.platform in AIRCRAFT, self._feet, self.visibility)
        width *= self._weather(target) * (0.9 if self.fatigued else 1)
        if self.platform in AIRCRAFT:
            speeds, factors = _table("visual_speed.csv")[self.platform, target][0].T
            width *= float(np.interp(self.speed / KNOT, speeds, factors))
            if self.flotation and target == PERSON and self._feet <= 500.5:
                width *= 4
        return width

    @property
    def _feet(self) -> float:
        return (self.altitude or 0.0) / FOOT

    def _weather(self, target: str) -> float:
        wind, seas = round(self.wind / KNOT, 6), round(self.seas / FOOT, 6)
        roughness = max((wind > 15) + (wind > 25), (seas > 3) + (seas > 5))
        small = not target.endswith(" ft") or int(target.split()[-2]) < 30
        return (1.0, 0.5, 0.25)[roughness] if small else (1.0, 0.9, 0.9)[roughness]


def over_land_width(target: str, cover: str, altitude: float, visibility: float) -> float:
    by_altitude = _table("over_land.csv")["aircraft", target]
    width = _looked_up(by_altitude, True, altitude / FOOT, visibility)
    return width * COVER[target][COVERS.index(cover)]


def _looked_up(
    by_altitude: dict[float, np.ndarray], is_aloft: bool, feet: float, visibility: float
) -> float:
    if is_aloft and not 0 < feet <= max(by_altitude) + 0.5:
        raise InputError(
            f"the tables need an aircraft's altitude, of up to {max(by_altitude):.0f} ft"
        )
    # Below the table's least visibility, the width shrinks in proportion.
    widths = [
        np.interp(visibility / NM, np.r_[0, row[:, 0]], np.r_[0, row[:, 1]])
        for row in by_altitude.values()
    ]
    return float(np.interp(feet, list(by_altitude), widths)) * NM


def require_target(target: str) -> None:
    if target not in targets():
        raise InputError(f"'{target}' is not in the tables. {suggestion(target, targets())}")


def targets() -> list[str]:
    return list(dict.fromkeys(target for _, target in _table("visual_widths.csv")))


@cache
def _table(name: str) -> dict[tuple[str, str], dict[float, np.ndarray]]:
    """By platform and target, then by altitude: pairs of a column's heading and its value."""
    lines = files(__package__).joinpath(name).read_text("utf-8").splitlines()
    header, *rows = csv.reader(line for line in lines if not line.startswith("#"))
    table: dict[tuple[str, str], dict[float, np.ndarray]] = {}
    for platform, target, altitude, *values in rows:
        pairs = [pair for pair in zip(header[3:], values, strict=True) if pair[1]]
        table.setdefault((platform, target), {})[float(altitude or 0)] = np.array(pairs, float)
    return table
