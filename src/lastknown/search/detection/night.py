"""Sweep widths in the dark, by radio and by radar, and for a survivor's signals.

The goggles are from a US Coast Guard worksheet of 2002, homing from the US National SAR Manual of
1991, and the rest from the US National SAR Supplement of 2000. Today's sensors may do better.
Tables are in NM, feet and knots, and functions in SI units.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lastknown.earth.units import FOOT, KNOT, NM
from lastknown.errors import InputError
from lastknown.search.detection.visual import PERSON, require_target


class Target(NamedTuple):
    kind: str  # person, raft or boat
    size: float  # a raft's places, or a boat's feet
    has_flotation: bool = False

    @classmethod
    def like(cls, row: str, has_flotation: bool) -> "Target":
        """From its row in the daylight tables."""
        require_target(row)
        if row == PERSON:
            return cls("person", 0, has_flotation)
        return cls("raft" if row.startswith("raft") else "boat", float(row.split()[-2]))


def _band(value: float, tops: Sequence[float]) -> int:
    """The first band whose top it does not pass."""
    return int(np.searchsorted(tops, round(value, 6)))


# With landing lights, and without. Rafts have reflective tape, and boats no lights.
GOGGLES_PERSON = {False: (0.05, 0.01), True: (0.6, 0.1)}
GOGGLES = {
    "raft": {2: (0.7, 0.6), 4: (0.9, 0.8), 6: (1.0, 0.9), 8: (1.1, 1.0), 10: (1.2, 1.1)}
    | {15: (1.4, 1.3), 20: (1.6, 1.4), 25: (1.7, 1.5)},
    "boat": {12: (0.4, 0.4), 19: (0.8, 0.8), 25: (1.2, 1.1), 35: (1.8, 1.6), 45: (2.2, 2.1)}
    | {55: (2.5, 2.3)},
}
# The factors in good and in poor conditions: for the moon, cloud, waves and whitecaps; and then in
# middling and in poor visibility. By whether it is a person, and whether the lights are on.
GOGGLE_FACTORS = {
    (True, True): ((1.1, 0.9), (1.1, 0.9), (1.2, 0.8), (1.1, 0.9), (0.8, 0.6)),
    (True, False): ((1.4, 0.7), (1.1, 0.9), (1.7, 0.5), (1.3, 0.8), (0.7, 0.3)),
    (False, True): ((1.15, 0.88), (1.27, 0.82), (1.28, 0.74), (1.13, 0.87), (0.83, 0.57)),
    (False, False): ((1.32, 0.76), (1.27, 0.82), (1.28, 0.74), (1.13, 0.87), (0.83, 0.57)),
}
WHITECAPS = 7, 16  # knots: Beaufort's force 3 has a few, and force 5 many


class Goggles(NamedTuple):
    """Four lookouts in a helicopter."""

    is_lit: bool
    visibility: float
    seas: float
    cloud: float  # the share of the sky
    is_fatigued: bool

    def sweep_width(self, target: Target, wind: float, moon: float) -> float:
        """base × moon × cloud × visibility × (waves + whitecaps) ÷ 2 × fatigue. `moon` is the share
        of it that is lit, or 0 if it is down."""
        if self.seas > 6.01 * FOOT:
            raise InputError("the tables for goggles end at seas of 6 ft. State a sweep_width.")
        widths = GOGGLES_PERSON[target.has_flotation]
        if by_size := GOGGLES.get(target.kind):
            widths = [*by_size.values()][_band(target.size, [*by_size][:-1])]
        *pairs, haze = GOGGLE_FACTORS[target.kind == "person", self.is_lit]
        bands = (
            2 if self.cloud > 0.75 else _band(1 - moon, (0.2499, 0.75)),
            _band(self.cloud, (0.2499, 0.75)),
            _band(self.seas / FOOT, (2.9, 3.1)),
            _band(wind / KNOT, WHITECAPS),
        )
        by_moon, by_cloud, waves, whitecaps = (
            (good, 1.0, poor)[band] for (good, poor), band in zip(pairs, bands, strict=True)
        )
        by_haze = (haze[1], haze[0], 1.0)[_band(self.visibility / NM, (0.5, 1.999))]
        factor = by_moon * by_cloud * by_haze * (waves + whitecaps) / 2
        factor *= 0.9 if self.is_fatigued else 1.0
        return min(widths[not self.is_lit] * NM * factor, 2 * self.visibility)


def infrared_width(target: Target, seas: float) -> float:
    """In seas of up to 1 ft, of up to 3 ft, and higher."""
    widths = (0.3, 0, 0) if target.kind == "person" else (1.5, 0.5, 0)
    return widths[_band(seas / FOOT, (1, 3))] * NM


# In seas of up to 1, 3 and 5 ft: a boat under 40 ft, the same with a reflector, and a metal vessel.
RADARS = {
    "ship": ("AN/SPS-64", (1.4, 1.1, 1.1), (5, 1.6, 1.6), (13, 13, 0)),
    "boat": ("AN/SPS-66", (0.8, 0, 0), (2, 0.4, 0.4), (9.5, 9.5, 0)),
    "weather": ("AN/APN-215", (4, 2, 0), (6, 3, 0), (40, 4, 4)),
}
# An aircraft's search radar, the AN/APS-137 on its 16 NM scale, by the wind; and by a boat's feet.
SEARCH_RADAR_WINDS = 5, 10, 15, 20, 25, 35, 45, 55
SEARCH_RADAR_RAFT = 12.1, 8.6, 3.1, 0, 0, 0, 0, 0, 0
SEARCH_RADAR = {
    16: SEARCH_RADAR_RAFT,
    25: (13.6, 11.9, 8.2, 2.8, 0, 0, 0, 0, 0),
    35: (16.6, 16.3, 15.4, 14.2, 12.6, 9.5, 3.9, 0, 0),
    50: (21.0, 20.7, 19.9, 18.9, 17.5, 14.7, 9.8, 3.5, 0),
}


def radar_width(radar: str, target: Target, seas: float, wind: float, reflector: bool) -> float:
    """Where the tables have no figure, there is no width."""
    if target.kind == "person" or (target.kind == "raft" and target.size < 4):
        return 0.0
    if radar == "aircraft":
        size = target.size * (target.kind == "boat")
        by_wind = [*SEARCH_RADAR.values()][_band(size, [*SEARCH_RADAR][:-1])]
        return by_wind[_band(wind / KNOT, SEARCH_RADAR_WINDS)] * NM
    _, plain, reflecting, metal = RADARS[radar]
    by_seas = reflecting if reflector else plain if target.kind == "boat" else (0, 0, 0)
    by_seas = metal if target.kind == "boat" and target.size >= 40 and reflector else by_seas
    return (*by_seas, 0)[_band(seas / FOOT, (1, 3, 5))] * NM


HOMING = {"least": 1.7, "mean": 1.5, "greatest": 1.0}  # times that range of detection


def horizon(height: float) -> float:
    return float(1.144 * np.sqrt(height / FOOT) * NM)


class Signal(NamedTuple):
    """By day and by night. Each is one width, or those from a small boat, a vessel and the air."""

    day: float | tuple[float, float, float]
    night: float | tuple[float, float, float]
    is_fired: bool = False  # it is used only when the survivor notices the searcher
    tired: tuple[float, float, float] = (1, 1, 1)  # factors, after some hours on task


SIGNALS = {
    "strobe": Signal(0, (3.9, 3.9, 4.4), tired=(0.54, 0.54, 0.89)),
    "weak-strobe": Signal(0, 0.5),
    "light-stick": Signal(0, 1),
    "torch": Signal(0, 3, True),
    "hand-flare": Signal(0.5, (10.7, 13.0, 15.4), True, (0.95, 0.97, 1)),
    "parachute-flare": Signal(6, 10, True),
    "smoke": Signal((4.6, 6.9, 7.7), 0, True, (0.61, 0.72, 1)),
    "mirror": Signal(5, 0, True),
    "dye": Signal((0, 0, 2), 0),
}
SMOKE_IN_WIND = 1 * NM  # over 10 kt the table says only "under 2 NM"


def signal_width(name: str, platform: str, is_day: bool, wind: float, is_fatigued: bool) -> float:
    signal, column = SIGNALS[name], {"small-boat": 0, "vessel": 1}.get(platform, 2)
    width = float(np.broadcast_to(signal.day if is_day else signal.night, 3)[column]) * NM
    width *= signal.tired[column] if is_fatigued else 1
    if name == "strobe" and column < 2:
        calm_to_rough = (1, 1.1 / 2.1, 0.5 / 2.1) if is_fatigued else (1, 2 / 3, 1 / 3)
        width *= calm_to_rough[_band(wind / KNOT, (9.999, 15))]
    return min(width, SMOKE_IN_WIND) if name == "smoke" and wind > 10 * KNOT else width
