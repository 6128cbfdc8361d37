"""Download current and wind for a case into files beside it, so that it then runs offline."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lastknown.arrays import Bools, Complexes, Floats
from lastknown.case.fetch_area import (
    in_full_detail,
    lattice_over,
    path_areas,
    period_for,
    starts,
    wide_area,
)
from lastknown.earth.geodesy import Window, degree_lengths
from lastknown.earth.times import Period, format_iso, format_time
from lastknown.earth.units import format_length
from lastknown.errors import InputError
from lastknown.forcing.cf.fetched import CREDIT, SOURCE
from lastknown.forcing.cf.names import TOTAL, WAVES
from lastknown.forcing.field import Field, blank_field, overlaid, velocity_at
from lastknown.forcing.grids.model_grid import Lattice, extend_to_shore
from lastknown.forcing.netcdf import source_of, write_vectors
from lastknown.forcing.open_meteo import (
    CALLS_A_MINUTE,
    CALLS_AN_HOUR,
    FIRST_CURRENTS,
    OpenMeteo,
    calls_a_place,
)
from lastknown.formats.yaml_document import read_document
from lastknown.search.case.build import CaseFile
from lastknown.search.case.edit import edit
from lastknown.search.case.text_edit import as_typed, value_at

SERVER_VARIABLE = "LASTKNOWN_OPEN_METEO"
# Surface wave drift as a share of the wind: 0.6 to 1.3% in Ardhuin and others (2009).
WAVE_DRIFT = 0.01
INSHORE_REACH, INSHORE_PLACES = 40_000.0, 100  # metres round the scenarios, for the wind alone
# Three grids, the finest first, each with its share of the calls for current and for wind.
SHARES = {"near": (0.38, 0.06), "mid": (0.24, 0.1), "wide": (0.14, 0.08)}


class _Download(NamedTuple):
    lattice: Lattice
    velocity: Complexes

    @property
    def known(self) -> Bools:
        """At which hours it has anything."""
        return np.isfinite(self.velocity).any(axis=(1, 2))  # type: ignore[return-value]

    @property
    def spacing(self) -> float:
        lat, lon = self.lattice
        steps = lon[1] - lon[0], lat[1] - lat[0]
        return float(np.multiply(steps, degree_lengths(lat.mean())).max())

    def field(self, times: Floats) -> Field:
        field, values = blank_field(times, *self.lattice)
        values[:] = extend_to_shore(self.velocity, self.spacing)
        return field


_Area = dict[str, _Download]  # the current, if it was asked for, and the wind


@dataclass(frozen=True)
class Fetched:
    case: str
    files: list[dict[str, Any]]
    period: Period
    calls: int
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        times = {"from": format_iso(self.period.start), "to": format_iso(self.period.end)}
        remarks = {"notes": self.notes, "credits": [CREDIT]}
        return {"files": self.files, "times": times, "calls": self.calls} | remarks

    def __str__(self) -> str:
        files = [
            f"  {each['file']}: every {format_length(each['spacing_m'])}, {Window(**each['area'])}"
            for each in self.files
        ]
        head = f"Fetched {self.period} in {self.calls} calls. {self.case} now runs offline on:"
        return "\n".join([head, *files, *self.notes, CREDIT])


def fetch_forcing(
    path: Path,
    *,
    until: str | None = None,
    calls: int = CALLS_A_MINUTE,
    server: str | None = None,
    say: Callable[[str], object] = print,
) -> Fetched:
    """`say` is told what will be sent, before it is. A failed download changes no file."""
    case = CaseFile(read_document(path), path.parent)
    if not any(thing.moves for thing in case.prior.objects):
        raise InputError(f"nothing in {path.name} drifts, so it needs no forecast")
    if not 100 <= calls <= CALLS_AN_HOUR:
        raise InputError(f"give from 100 to {CALLS_AN_HOUR:,} calls, the service's limit an hour")
    period = period_for(case, case.context.time(until) if until else None)
    if period.start < FIRST_CURRENTS:
        raise InputError("Open-Meteo's currents begin in 2022; use a file from a reanalysis")
    service = OpenMeteo(period, server or os.environ.get(SERVER_VARIABLE))
    stated = case.entry.environment
    if (stated.river or stated.tide) and not stated.current:
        areas = {"near": _wind_alone(case, service, say)}
    else:
        areas = _download(case, service, calls / calls_a_place(period), say)
    kept = _hours_known(case, service.times, areas)
    files = _save(path, service.times, kept, areas)
    got = Period(*map(float, service.times[kept][[0, -1]]))
    notes = [f"The forecast ends at {format_time(got.end)}."] * (got.end < period.end)
    return Fetched(path.name, files, got, round(service.calls), notes + _name_in_case(path, files))


def _download(
    case: CaseFile, service: OpenMeteo, places: float, say: Callable[[str], object]
) -> dict[str, _Area]:
    """A coarse look at all the water in reach shows where to spend the rest of the calls."""

    def over(area: Window, shares: tuple[float, float]) -> _Area:
        water = lattice_over(area, shares[0] * places)
        air = lattice_over(Window.around(*water).padded(1000), shares[1] * places)
        asked = sum(len(lat) * len(lon) for lat, lon in (water, air))
        say(f"  {asked} places in {Window.around(*air)}")
        return {
            "current": _Download(water, service.download("current", water)),
            "wind": _Download(air, service.download("wind", air)),
        }

    _say_asking(service, ["current", "wind"], say)
    reach = wide_area(case, service.period)
    wide = over(reach, SHARES["wide"])
    _hours_known(case, service.times, {"wide": wide})
    current, wind = (each.field(service.times) for each in wide.values())
    paths = path_areas(case, current, wind, service.period)
    if not reach.holds(paths[-1]):  # a fast current, or a gale
        wide = over(reach.joined(paths[-1].padded(max(reach.size) / 4)), SHARES["wide"])
    mid = over(paths[-1], SHARES["mid"])
    near = over(in_full_detail(paths, SHARES["near"][0] * places), SHARES["near"])
    at_start = velocity_at(near["current"].field(service.times), case.starts.first, *starts(case))
    if np.isnan(at_start).all():
        raise _no_data("current")
    return {"near": near, "mid": mid, "wide": wide}


def _wind_alone(case: CaseFile, service: OpenMeteo, say: Callable[[str], object]) -> _Area:
    """A river or a tide is the current, and the service has none in such waters."""
    air = lattice_over(case.starts.window.padded(INSHORE_REACH), INSHORE_PLACES)
    _say_asking(service, ["wind"], say)
    say(f"  {len(air.lat) * len(air.lon)} places in {Window.around(*air)}")
    return {"wind": _Download(air, service.download("wind", air))}


def _say_asking(service: OpenMeteo, wanted: list[str], say: Callable[[str], object]) -> None:
    say(
        f"Asking {' and '.join(map(service.address, wanted))}, whose free service is for "
        f"non-commercial use. Only these are sent: the times {service.period}, and"
    )


def _no_data(what: str) -> InputError:
    return InputError(
        f"Open-Meteo has no {what} where and when the drift begins. Check the position and the "
        "date. Its currents leave out lakes, rivers and narrow waters: there, give a `river` "
        "or a `tide`, and fetch again for the wind alone."
    )


def _hours_known(case: CaseFile, times: Floats, areas: dict[str, _Area]) -> Bools:
    kept = np.ones(len(times), bool)
    for area in areas.values():
        for what, download in area.items():
            kept &= download.known
            if not kept[times <= case.starts.first].any() or kept.sum() < 2:
                raise _no_data(what)
    return kept


def _save(path: Path, times: Floats, kept: Bools, areas: dict[str, _Area]) -> list[dict[str, Any]]:
    """The current is stored as it came, with an estimate of the wave drift in it."""
    always, files = Period(-np.inf, np.inf), []
    wind = overlaid([(areas[size]["wind"].field(times), always) for size in reversed(areas)])
    for what in areas["near"]:
        for size, area in areas.items():
            lattice, velocity = download = area[what]
            vectors = {("eastward_wind", "northward_wind"): velocity[kept]}
            if what == "current":
                lat, lon = (each.ravel() for each in np.meshgrid(*lattice, indexing="ij"))
                blowing = np.array([velocity_at(wind, time, lat, lon) for time in times[kept]])
                waves = WAVE_DRIFT * blowing.reshape(-1, *velocity.shape[1:])
                vectors = {TOTAL: velocity[kept], WAVES: waves}
            target = _free_name(path, f"{what}-{size}")
            write_vectors(target, times[kept], lattice.lat, lattice.lon, vectors, SOURCE)
            extent = Window.around(*lattice)._asdict()
            spacing = round(download.spacing)
            files.append({"file": target.name, "holds": what, "area": extent, "spacing_m": spacing})
    return files


def _free_name(case: Path, ending: str) -> Path:
    """A name that is unused, or that of an earlier download."""
    names = (f"{case.stem}-{ending}{f'-{k}' * (k > 1)}.nc" for k in count(1))
    paths = (case.with_name(name) for name in names)
    return next(p for p in paths if not os.path.lexists(p) or source_of(p) == SOURCE)


def _name_in_case(path: Path, files: list[dict[str, Any]]) -> list[str]:
    """Set each source that does not name the files yet, and say what it replaces."""
    document, changes, notes = read_document(path), [], []
    for what in dict.fromkeys(each["holds"] for each in files):
        names = [each["file"] for each in files if each["holds"] == what]
        stated = value_at(document.data, ("environment", what))
        if not set(names) <= {
            file.name for file in _named_files(CaseFile(document, path.parent), what)
        }:
            changes.append((("environment", what), names))
            if stated:
                notes.append(f"The case's {what} was: {as_typed(stated)}")
    if changes:
        edit(path, lambda _: changes, lambda case: case.environment)
    return notes


def _named_files(case: CaseFile, what: str) -> list[Path]:
    source = getattr(case.entry.environment, what)
    return [f for each in getattr(source, "sources", [source]) for f in getattr(each, "file", [])]
