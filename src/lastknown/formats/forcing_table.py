"""Current or wind as a table over time: one series that holds everywhere, or several stations."""

import re
from collections.abc import Sequence
from datetime import tzinfo
from pathlib import Path

import numpy as np

from lastknown.arrays import Complexes, Floats
from lastknown.earth.field import Forcing, Uniform
from lastknown.earth.forecast import FASTEST
from lastknown.earth.geodesy import heading
from lastknown.earth.units import KNOT, parse_bearing
from lastknown.errors import InputError
from lastknown.formats.table import LAT_NAMES, LON_NAMES, Table, read_table


def read_forcing_table(
    paths: Path | Sequence[Path], zone: tzinfo | None, what: str = "current"
) -> Forcing:
    """Several tables are read as one: a file a day, or a file a station."""
    tables = [read_table(path) for path in ([paths] if isinstance(paths, Path) else paths)]
    name = tables[0].name + (f" and {len(tables) - 1} more" if tables[1:] else "")
    placed = all(t.find(*LAT_NAMES) is not None and t.find(*LON_NAMES) is not None for t in tables)
    columns = zip(*(_rows(table, zone, what, placed) for table in tables), strict=True)
    times, velocity, lat, lon = map(np.concatenate, columns)
    known = np.isfinite(times + velocity + lat + lon)
    if not known.any():
        raise InputError(f"{name} has no complete row")
    times, velocity = times[known], velocity[known]
    spots, which = np.unique((lat + 1j * (lon % 360))[known].round(6), return_inverse=True)
    # A place that is new in nearly every row, one at a time, is a ship's log.
    if len(spots) == 1 or len(times) == len(np.unique(times)) < 2 * len(spots):
        times, velocity = _series(name, times, velocity)
        return Uniform(name, velocity, times)
    from lastknown.earth.stations import stations  # SciPy is slow to load

    rows = np.split(np.argsort(which), np.cumsum(np.bincount(which))[:-1])
    readings = [_series(name, times[own], velocity[own]) for own in rows]
    return stations(name, what, spots.real, spots.imag, readings)


def _rows(
    table: Table, zone: tzinfo | None, what: str, placed: bool
) -> tuple[Floats, Complexes, Floats, Floats]:
    times, velocity = table.times(zone), velocities(table, what)
    if (wild := np.abs(velocity) > FASTEST[what]).any():
        raise InputError(
            f"{table.name}, line {table.lines[np.argmax(wild)]}: a {what} of "
            f"{abs(velocity[wild][0]) / KNOT:.0f} kt cannot be. Check the unit; if it marks a "
            "missing reading, leave the cell empty."
        )
    lat, lon = table.positions() if placed else (np.zeros(len(times)), np.zeros(len(times)))
    if (unplaced := np.isnan(lat + lon) & np.isfinite(times + velocity)).any():
        raise InputError(
            f"{table.name}, line {table.lines[np.argmax(unplaced)]}: a reading has no position"
        )
    return times, velocity, lat, lon


def _series(name: str, times: Floats, velocity: Complexes) -> tuple[Floats, Complexes]:
    unique, first, which = np.unique(times, return_index=True, return_inverse=True)
    if not np.allclose(velocity, velocity[first][which]):
        raise InputError(
            f"{name} gives different values for one time and place. If they are from several "
            "stations, give each row its station's lat and lon; if from several depths, keep "
            "the shallowest."
        )
    return unique, velocity[first]


def velocities(table: Table, what: str) -> Complexes:
    """A title may begin with `what`, so that one table can hold both current and wind."""

    def titles(*names: str) -> list[str]:
        return [*(f"{what} {name}" for name in names), *names]

    speeds = titles("speed") + ["drift", "rate"] * (what == "current")
    easts, norths = titles("east", "u", "eastward"), titles("north", "v", "northward")
    if table.find(*easts) is not None or table.find(*speeds) is None:
        if table.find(*easts) is None:
            raise InputError(
                f"{table.name} has no {what}: it needs columns such as 'east (m/s)' and "
                f"'north (m/s)', or 'speed (kt)' with 'toward' or 'from'. Its columns are: "
                f"{', '.join(table.header)}"
            )
        east, north = (table.require(*names) for names in (easts, norths))
        return table.quantities(east, "speed") + 1j * table.quantities(north, "speed")
    speed = table.quantities(table.require(*speeds), "speed")
    if (speed < 0).any():
        raise InputError(
            f"{table.name}, line {table.lines[np.argmax(speed < 0)]}: a negative speed"
        )
    ways = {1: ["toward", "towards", "to"] + ["set"] * (what == "current"), -1: ["from"]}
    for prefix in (f"{what} ", ""):
        for sign, names in ways.items():
            column = table.find(*(f"{prefix}{w}{n}" for n in names for w in ("", "direction ")))
            if column is None and (plain := table.find(f"{prefix}direction")) is not None:
                column = plain if set(table.unit(plain).lower().split()) & set(names) else None
            if column is not None:
                return np.where(speed == 0, 0, sign * speed * heading(_bearings(table, column)))
    raise InputError(
        f"{table.name}: call the direction's column 'from' or 'toward', as it is meant"
    )


def _bearings(table: Table, column: int) -> Floats:
    if re.search(r"(?i)\b(m|mag|magn|magnetic|degm|rad|radians)\b", table.unit(column)):
        raise InputError(f"{table.name}: give '{table.header[column]}' in degrees true")
    return np.array(table.parse(column, parse_bearing, np.nan))
