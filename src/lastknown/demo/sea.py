"""Two days at sea: map, plan, a failed search, the new map, the next plan."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lastknown.api import load
from lastknown.demo.stage import fly_the_plan, lay_out, show_map, show_plan
from lastknown.earth.times import parse_time
from lastknown.earth.units import HOUR
from lastknown.forcing.netcdf import write_forcing
from lastknown.formats.files import read_text, write_text

SECOND_DAY = """\
  - name: Helo day 2
    kind: helicopter
    speed: 90 kt
    start: 2026-06-10 06:00
    duration: 3 h
    sensor: {visual: helicopter, altitude: 500 ft, visibility: 10 NM}
  - name: Cutter
    kind: vessel
    speed: 14 kt
    start: 2026-06-10 06:00
    duration: 6 h
    sensor: {visual: vessel, visibility: 10 NM}

evidence:"""


def play(folder: Path) -> Iterator[str]:
    path = lay_out("sea.yaml", folder / "case.yaml")
    _write_weather(folder)

    yield "== Day 1: a skiff is overdue. Where may it be when the helicopter arrives?\n"
    yield show_map(path, "2026-06-09 11:00", "1-map")
    yield "\n== Where should it look?\n"
    plan = load(path).plan()
    yield show_plan(plan, folder / "2-plan")
    yield "\n== It flies the plan and finds nothing. By dawn on day 2:\n"

    fly_the_plan(path, plan, reliability="90%")
    write_text(path, read_text(path).replace("\nevidence:", SECOND_DAY))
    yield show_map(path, "2026-06-10 06:00", "3-map")
    yield "\n== Day 2: the helicopter returns, with a cutter.\n"
    yield show_plan(load(path).plan(), folder / "4-plan")


def _write_weather(folder: Path) -> None:
    """A northward coastal current with an eddy and a tide, under a veering south-westerly."""
    times = parse_time("2026-06-09 06:00Z") + HOUR * np.arange(61)
    lat, lon = np.linspace(46.4, 49.6, 81), np.linspace(-127.6, -123.2, 89)
    hours = ((times - times[0]) / HOUR)[:, None, None]
    from_eddy = ((lon + 125.25) * 74 + 1j * (lat[:, None] - 48.3) * 111) / 18  # in its radii
    eddy = 0.25j * from_eddy * np.exp(-(np.abs(from_eddy) ** 2) / 2)
    coastal = (-0.04 + 0.14j) * np.exp(-(((lon + 124.9) / 0.6) ** 2))
    tide = 0.12 * np.exp(-2j * np.pi * hours / 12.42)
    write_forcing(folder / "current.nc", "current", times, lat, lon, eddy + coastal + tide)
    wind = (6.2 + np.sin(hours / 7)) * np.exp(1j * np.radians(55 - 0.8 * hours)) + 0 * eddy
    write_forcing(folder / "wind.nc", "wind", times[::3], lat[::8], lon[::8], wind[::3, ::8, ::8])
