"""UTM, and the grid references of MGRS and USNG, which are the same thing on WGS 84."""

import re
from math import remainder

from lastknown.errors import InputError

_BANDS = "CDEFGHJKLMNPQRSTUVWX"  # 8° each from 80°S; X is 12°
_REFERENCE = re.compile(r"(\d\d? ?[C-X]|[ABYZ]) ?([A-Z]{2}) ?(\d+) ?(\d*)")
_UTM = re.compile(
    r"(?:ZONE )?(?P<zone>\d\d?) ?(?P<letter>NORTH|SOUTH|[C-X]?) (?:E ?)?(?P<east>\d{6,7}(\.\d+)?)"
    r" ?M? ?E? (?:N ?)?(?P<north>\d+(\.\d+)?) ?M? ?[NS]?"
)


def parse_grid(text: str) -> tuple[float, float] | None:
    """Latitude and longitude, or None if the text is in neither form."""
    words = " ".join(re.sub(r"^(UTM|MGRS|USNG):?|[,;/]", " ", text.upper()).split())
    if found := _REFERENCE.fullmatch(words):
        return _from_reference(*found.groups())
    if found := _UTM.fullmatch(words):
        east, north = float(found["east"]), float(found["north"])
        return _from_utm(int(found["zone"]), found["letter"], east, north)
    return None


def format_usng(lat: float, lon: float) -> str:
    """To the metre. A reference names the square that holds the place, so digits are cut off."""
    from pygeodesy import toUtmUps8

    return str(toUtmUps8(float(lat), remainder(lon, 360)).toMgrs().toStr(sep=" "))


def _from_reference(zone: str, square: str, east: str, north: str) -> tuple[float, float]:
    """The middle of the square."""
    from pygeodesy import parseMGRS

    digits = east + north
    if len(digits) not in (4, 6, 8, 10) or len(north) not in (0, len(east)):
        raise InputError("a grid reference needs 2 to 5 digits of easting, and as many of northing")
    zone = zone.replace(" ", "")
    try:
        lat, lon = parseMGRS(zone + square + digits).toLatLon(center=True)[:2]
    except (ValueError, KeyError):
        raise InputError(f"grid zone {zone} has no square {square}") from None
    if zone[-1] in _BANDS and not _in_band(lat, zone[-1]):
        raise InputError(f"grid zone {zone} has no square {square}")
    return float(lat), float(lon)


def _from_utm(zone: int, letter: str, east: float, north: float) -> tuple[float, float]:
    from pyproj import Proj

    if not (1 <= zone <= 60 and 1e5 <= east <= 9e5 and north <= 1e7):
        raise InputError("UTM is a zone from 1 to 60, an easting of six digits, then a northing")
    mend = f"write '{zone} north' or '{zone} south'"
    if not letter:
        raise InputError(f"the zone needs its band letter; or {mend}")
    northern, southern = (
        Proj(proj="utm", zone=zone, south=south, ellps="WGS84")(east, north, inverse=True)[::-1]
        for south in (False, True)
    )
    if letter == "S" and _in_band(northern[0], "S"):
        raise InputError(f"S could be the band from 32°N to 40°N, or mean south; {mend}")
    lat, lon = southern if letter in ("S", "SOUTH") or letter < "N" else northern
    if letter not in ("N", "S", "NORTH", "SOUTH") and not _in_band(lat, letter):
        raise InputError(f"a northing of {north:.0f} is not in band {letter}")
    if not -80.5 <= lat <= 84.5:
        raise InputError(f"a northing of {north:.0f} is beyond the end of the UTM grid")
    return lat, lon


def _in_band(lat: float, band: str) -> bool:
    """Give or take half a degree, as a map near the edge of a band is labelled with one letter."""
    south = -80 + 8 * _BANDS.find(band)
    return band in _BANDS and south - 0.5 <= lat <= south + (12.5 if band == "X" else 8.5)
