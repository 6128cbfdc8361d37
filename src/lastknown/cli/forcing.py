"""The commands for forecasts of current and wind."""

import sys
from functools import partial
from pathlib import Path

from lastknown.cli.terminal import Json, deliver
from lastknown.errors import InputError


def inspect(*files: Path, timezone: str | None = None, json: Json = False) -> None:
    """Say what forecast files hold: fields, grid, area and times, as a case would read them.

    Args:
        files: NetCDF, GRIB or tables. Several are read together, as a list in a case is.
        timezone: For a table whose times have no zone, such as America/Los_Angeles.
    """
    from lastknown.earth.times import parse_zone
    from lastknown.forcing.summary import inspect_files

    if not files:
        raise InputError("name a forecast file: lastknown inspect currents.nc")
    deliver(inspect_files(files, parse_zone(timezone) if timezone else None), [], json)


def fetch(
    case: Path,
    /,
    *,
    until: str | None = None,
    calls: int = 600,
    water: bool = False,
    reach: str = "15 km",
    server: str | None = None,
    json: Json = False,
) -> None:
    """Download currents and wind, or the water that the chart lacks, into files beside the case.

    This is the only command that uses the network. It sends the times and a grid of positions
    round the case to Open-Meteo, whose free service is for non-commercial use; or, with --water,
    one box to OpenStreetMap's Overpass service. It sends nothing else.

    Args:
        case: The case file.
        until: The last time needed, such as "2027-03-04 12:00Z". The default is two days after the
            last thing in the case or, if that was in the last ten days, after now.
        calls: How many places to ask for. More give a finer grid over a long drift, and each
            further 600 take a minute.
        water: Get rivers, lakes, harbours and the coastline from OpenStreetMap, and no forecast.
        reach: How far round the scenarios to get the water.
        server: Your own server, such as http://127.0.0.1:8080. The default is the variable
            LASTKNOWN_OPEN_METEO or LASTKNOWN_OVERPASS or, without it, the public service.
    """
    from lastknown.case.fetch import fetch_forcing
    from lastknown.case.fetch_water import WIDEST, fetch_water
    from lastknown.search.case.values import reader_of

    say = partial(print, file=sys.stderr)
    if water:
        metres = reader_of("length", WIDEST)(reach)
        deliver(fetch_water(case, reach=metres, server=server, say=say), [], json)
    else:
        deliver(fetch_forcing(case, until=until, calls=calls, server=server, say=say), [], json)
