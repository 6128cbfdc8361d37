"""The tide from its harmonic constants, in NOAA's conventions (Schureman 1958).

    value = Σ f A cos(V + u − phase)

V is a constituent's astronomical argument at Greenwich. f and u follow the moon's node round its
18.6 years, and are taken at the middle of each year, as NOAA takes them.
"""

from collections.abc import Mapping

import numpy as np

from lastknown.arrays import Complexes, Floats
from lastknown.earth.units import DAY

J2000, YEAR = 946_728_000.0, 365.2425 * DAY
OBLIQUITY, INCLINATION = np.radians([23.452, 5.145])  # of the ecliptic, and of the moon's orbit
AGE_OF_THE_TIDE = 1.5 * DAY  # from a new or full moon to springs, on most coasts

# V as multiples of the mean sun's hour angle; of the longitudes of the moon, the sun and their
# perigees; and of 90°. Then the constituents whose f and u it takes; a minus sign reverses a u.
CONSTITUENTS: dict[str, tuple[tuple[int, ...], str]] = {
    "SA": ((0, 0, 1, 0, 0, 0), ""),
    "SSA": ((0, 0, 2, 0, 0, 0), ""),
    "MM": ((0, 1, 0, -1, 0, 0), "MM"),
    "MSF": ((0, 2, -2, 0, 0, 0), "-M2"),
    "MF": ((0, 2, 0, 0, 0, 0), "MF"),
    "2Q1": ((1, -4, 1, 2, 0, 1), "O1"),
    "Q1": ((1, -3, 1, 1, 0, 1), "O1"),
    "RHO": ((1, -3, 3, -1, 0, 1), "O1"),
    "O1": ((1, -2, 1, 0, 0, 1), "O1"),
    "M1": ((1, -1, 1, 1, 0, -1), "M1"),
    "P1": ((1, 0, -1, 0, 0, 1), ""),
    "S1": ((1, 0, 0, 0, 0, 0), ""),
    "K1": ((1, 0, 1, 0, 0, -1), "K1"),
    "J1": ((1, 1, 1, -1, 0, -1), "J1"),
    "OO1": ((1, 2, 1, 0, 0, -1), "OO1"),
    "2N2": ((2, -4, 2, 2, 0, 0), "M2"),
    "MU2": ((2, -4, 4, 0, 0, 0), "M2"),
    "N2": ((2, -3, 2, 1, 0, 0), "M2"),
    "NU2": ((2, -3, 4, -1, 0, 0), "M2"),
    "M2": ((2, -2, 2, 0, 0, 0), "M2"),
    "LAM2": ((2, -1, 0, 1, 0, 2), "M2"),
    "L2": ((2, -1, 2, -1, 0, 2), "L2"),
    "T2": ((2, 0, -1, 0, 1, 0), ""),
    "S2": ((2, 0, 0, 0, 0, 0), ""),
    "R2": ((2, 0, 1, 0, -1, 2), ""),
    "K2": ((2, 0, 2, 0, 0, 0), "K2"),
    "2SM2": ((2, 2, -2, 0, 0, 0), "-M2"),
    "2MK3": ((3, -4, 3, 0, 0, 1), "M2 M2 -K1"),
    "M3": ((3, -3, 3, 0, 0, 0), "M3"),
    "MK3": ((3, -2, 3, 0, 0, -1), "M2 K1"),
    "MN4": ((4, -5, 4, 1, 0, 0), "M2 M2"),
    "M4": ((4, -4, 4, 0, 0, 0), "M2 M2"),
    "MS4": ((4, -2, 2, 0, 0, 0), "M2"),
    "S4": ((4, 0, 0, 0, 0, 0), ""),
    "M6": ((6, -6, 6, 0, 0, 0), "M2 M2 M2"),
    "S6": ((6, 0, 0, 0, 0, 0), ""),
    "M8": ((8, -8, 8, 0, 0, 0), "M2 M2 M2 M2"),
}


def predict(constants: Mapping[str, tuple[float, float]], times: Floats) -> Floats:
    """`constants` gives each constituent's amplitude, and its Greenwich phase in degrees."""
    years, year = np.unique(times // YEAR, return_inverse=True)
    nodal, angles = _nodal_factors((years + 0.5) * YEAR), _angles(times)
    total = np.zeros(len(times))
    for name, (amplitude, phase) in constants.items():
        multiples, parents = CONSTITUENTS[name]
        factor = np.ones(len(years), complex)
        for parent in parents.split():
            factor *= nodal[parent[1:]].conj() if parent[0] == "-" else nodal[parent]
        argument = np.dot(multiples, angles) - np.radians(phase)
        total += amplitude * (factor[year] * np.exp(1j * argument)).real
    return total


def springs_share(times: Floats) -> Floats:
    """1 at springs and 0 at neaps, from the moon's phase alone."""
    _, moon, sun, *_ = _angles(times - AGE_OF_THE_TIDE)
    share: Floats = np.cos(moon - sun) ** 2
    return share


def _angles(times: Floats) -> Floats:
    """Those of `CONSTITUENTS`, in radians (Meeus 1998)."""
    days = (times - J2000) / DAY
    at_j2000 = np.array([0.0, 218.3164, 280.4665, 83.3532, 282.9373, 90.0])
    each_day = np.array([360.0, 13.17639648, 0.98564736, 0.11140353, 0.00004708, 0.0])
    angles: Floats = np.radians(at_j2000[:, None] + each_day[:, None] * days)
    return angles


def _nodal_factors(times: Floats) -> dict[str, Complexes]:
    """f exp(iu). I, ν and ξ place the moon's orbit on the equator."""
    node = np.radians(125.0445 - 0.05295377 * (times - J2000) / DAY)
    tilt = np.arccos(
        np.cos(INCLINATION) * np.cos(OBLIQUITY)
        - np.sin(INCLINATION) * np.sin(OBLIQUITY) * np.cos(node)
    )
    nu = np.arcsin(np.sin(INCLINATION) * np.sin(node) / np.sin(tilt))
    xi = node - 2 * np.arctan(0.64412 * np.tan(node / 2)) - nu
    perigee = _angles(times)[3] - xi
    m2 = np.cos(tilt / 2) ** 4 / 0.9154 * np.exp(2j * (xi - nu))
    o1_size = np.sin(tilt) * np.cos(tilt / 2) ** 2 / 0.38
    return {
        "M2": m2,
        "M3": np.abs(m2) ** 1.5 * np.exp(3j * (xi - nu)),
        "L2": m2 * (1 - 6 * np.tan(tilt / 2) ** 2 * np.exp(2j * perigee)),
        "K2": 4.364 * (np.sin(tilt) ** 2 * np.exp(-2j * nu) + 0.0727),
        "K1": 0.9468 * (np.sin(2 * tilt) * np.exp(-1j * nu) + 0.3347),
        "O1": o1_size * np.exp(1j * (2 * xi - nu)),
        "M1": o1_size * np.exp(-1j * nu) * (1.435 + 0.5 * np.exp(-2j * perigee)),
        "J1": np.sin(2 * tilt) / 0.7214 * np.exp(-1j * nu),
        "OO1": np.sin(tilt) * np.sin(tilt / 2) ** 2 / 0.0164 * np.exp(-1j * (2 * xi + nu)),
        "MM": (2 / 3 - np.sin(tilt) ** 2) / 0.5021 + 0j,
        "MF": np.sin(tilt) ** 2 / 0.1578 * np.exp(-2j * xi),
    }
