"""Sensors for the dark, against the published tables and the almanac."""

from datetime import datetime

import numpy as np
import pytest
from scenes import NM, at, datum, write_gpx

from lastknown import InputError
from lastknown.earth.positions import Position
from lastknown.earth.sun import moon_lit, moonlight

CALM = "current: {speed: 0 kt}, wind: {speed: 10 kt, from: 0}, coast: none"
MOONLIT, MOONLESS, NOON = 19, 16 * 24 + 19, 8  # hours; the moon was full on 3 March 2026


def moment(text):
    return datetime.fromisoformat(text).timestamp()


def test_the_moon_at_two_eclipses_and_a_quarter():
    lunar, solar = moment("2026-03-03T11:34Z"), moment("2024-04-08T18:18Z")
    assert (moon_lit(lunar), moon_lit(solar)) == pytest.approx((1, 0), abs=0.001)
    assert moon_lit(moment("2024-04-15T19:13Z")) == pytest.approx(0.5, abs=0.01)
    assert moonlight(Position(21.3, -157.9), lunar) > 0.99  # it was seen in Hawaii
    assert moonlight(Position(51.5, 0), lunar) == 0


def width(load, thing, sensor, hour=MOONLIT):
    unit = f"name: A, kind: helicopter, speed: 90 kt, start: {at(hour)}, duration: 20 min"
    case = load(datum(thing, sea=CALM) + f"assets: [{{{unit}, sensor: {{{sensor}}}}}]")
    return case.file.units[0].sensor.widest / NM


GOGGLES = "visibility: 10 NM, cloud: 50%, goggles"
SIGNAL = "visibility: 20 NM, seen_from: helicopter, signal"
RAFT = "looks_like: raft 6 person"


@pytest.mark.parametrize(
    ("thing", "sensor", "hour", "expected"),
    [
        ("person-in-lifejacket", f"{GOGGLES}: lit, seas: 3 ft", MOONLIT, 0.6 * 1.1),
        ("person-in-water", f"{GOGGLES}: unlit, seas: 1 ft", MOONLESS, 0.01 * 0.7 * (1.7 + 1) / 2),
        (
            "life-raft",
            f"{GOGGLES}: unlit, seas: 5 ft, wind: 20 kt, {RAFT}",
            MOONLIT,
            0.9 * 1.32 * (0.74 + 0.87) / 2,
        ),
        ("person-in-water", "infrared: flir, seas: 1 ft", MOONLIT, 0.3),
        ("person-in-water", "infrared: flir, seas: 2 ft", MOONLIT, 0),
        ("life-raft", "infrared: flir, seas: 2 ft", MOONLIT, 0.5),
        ("skiff", "radar: ship, seas: 4 ft, reflector: yes", MOONLIT, 1.6),
        ("life-raft", f"radar: aircraft, seas: 2 ft, {RAFT}", MOONLIT, 8.6),
        ("skiff", "radar: 3 NM, seas: 2 ft", MOONLIT, 6),
        ("life-raft", "homing: 10 NM, range_is: least", NOON, 17),
        ("life-raft", "homing: horizon", NOON, 0.5 * 1.144 * 500**0.5),
        ("life-raft", f"{SIGNAL}: strobe", MOONLIT, 4.4),
        ("life-raft", f"{SIGNAL}: strobe", NOON, 0),
        ("life-raft", f"{SIGNAL}: dye", NOON, 2),
        ("life-raft", f"{SIGNAL}: mirror, noticed_at: 5 NM", NOON, 5),
        ("life-raft", f"{SIGNAL}: hand-flare, noticed_at: 3 NM", MOONLIT, 6),
        ("stationary", "over_land: person, cover: hilly, visibility: 30 km", NOON, 0.25),
        ("stationary", "over_land: light-aircraft, cover: open, visibility: 20 km", NOON, 1.4),
    ],
)
def test_the_tables(load, thing, sensor, hour, expected):
    assert width(load, thing, sensor, hour) == pytest.approx(expected, rel=1e-3)


def test_lookouts_in_the_dark_are_told_what_to_add(load):
    with pytest.raises(InputError, match="at_night"):
        width(load, "life-raft", "visual: helicopter, visibility: 5 NM")


@pytest.mark.parametrize("thing", ["stationary", "drifter"])
def test_a_sortie_through_dusk_changes_sensor_at_sunset(load, tmp_path, thing):
    """The sun sets at 20:32Z, hour 14.53, in the middle of a straight run of 20 NM."""
    write_gpx(tmp_path / "t.gpx", (np.linspace(-10 * NM, 10 * NM, 9), np.linspace(13.5, 15.5, 9)))
    stated = "curve: definite-range, sweep_width"
    sensor = f"{{{stated}: 2 NM, at_night: {{{stated}: 0.2 NM}}}}"

    def pos(evidence):
        text = datum(thing, "3 NM", f"{CALM}, current_error: none")
        return load(f"{text}evidence: [{evidence}]").belief().pos

    halves = (
        f"{{track: t.gpx, sensor: {{{stated}: {miles} NM}}, time: {{from: {at(a)}, to: {at(b)}}}}}"
        for miles, a, b in ((2, 13.5, 14.5), (0.2, 14.5, 15.5))
    )
    assert pos(f"{{track: t.gpx, sensor: {sensor}}}") == pytest.approx(
        pos(", ".join(halves)), abs=0.004
    )
