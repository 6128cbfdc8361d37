"""The usual units, as the page offers them. Blank text is asked for."""

from typing import Any

from lastknown.search.domain import Domain


def _unit(kind: str, speed: str, duration: str, **sensor: str) -> dict[str, Any]:
    return {"kind": kind, "speed": speed, "start": "", "duration": duration, "sensor": sensor}


def _lookouts(kind: str, speed: str, duration: str) -> dict[str, Any]:
    return _unit(kind, speed, duration, visual=kind, visibility="10 NM")


def _into_the_night(unit: dict[str, Any]) -> dict[str, Any]:
    goggles = {"goggles": "lit", "visibility": "10 NM", "seas": "3 ft", "cloud": "50%"}
    return unit | {"altitude": "", "sensor": unit["sensor"] | {"at_night": goggles}}


def _drone(speed: str, sweep_width: str) -> dict[str, Any]:
    unit = _unit("drone", speed, "30 min", sweep_width=sweep_width)
    return unit | {"altitude": "60 m", "battery": ""}


UNITS = {
    Domain.SEA: {
        "Helicopter": _lookouts("helicopter", "90 kt", "2 h") | {"altitude": ""},
        "Helicopter, into the night": _into_the_night(_lookouts("helicopter", "90 kt", "2 h")),
        "Aircraft": _lookouts("fixed-wing", "150 kt", "3 h") | {"altitude": ""},
        "Vessel": _lookouts("vessel", "12 kt", "4 h"),
        "Boat": _lookouts("small-boat", "15 kt", "3 h"),
        "Drone": _drone("12 m/s", "60 m"),
    },
    Domain.SEABED: {
        "Vessel": _unit("vessel", "4 kt", "8 h", side_scan="200 m"),
        "Submersible": _unit("submersible", "3 kt", "12 h", side_scan="200 m"),
    },
    Domain.LAND: {
        "Team": _unit("ground-team", "2 km/h", "4 h", sweep_width="60 m"),
        "Dog": _unit("dog", "2.5 km/h", "3 h", sweep_width="90 m"),
        "Drone": _drone("8 m/s", "40 m"),
        "Helicopter": _unit("helicopter", "50 kt", "1 h", sweep_width="200 m"),
    },
}
