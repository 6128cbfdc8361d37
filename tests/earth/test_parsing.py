from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod, Proj

from lastknown import InputError
from lastknown.earth.grids import format_usng
from lastknown.earth.positions import Position, parse_position
from lastknown.earth.times import format_group, format_iso, parse_stamp, parse_time
from lastknown.earth.units import format_chance, parse_bearing, parse_probability, parse_quantity

NOON = 1677758400.0  # 2023-03-02 12:00Z


@pytest.mark.parametrize(
    "text",
    [
        "47.9, -125.5",
        "47.9 -125.5",
        "47.9,-125.5",
        "47,9; -125,5",
        "47,9 -125,5",
        "47,9, −125,5",
        "(47.9, 234.5)",
        "47.9N 125.5W",
        "47.9° N, 125.5° W",
        "N47 54.0 W125 30.0",
        "47 54,0N 125 30,0W",
        "47°54'N 125°30'W",
        "47º54′00″N 125º30′00″W",
        "47-54.0N/125-30.0W",
        "4754.0N 12530.0W",
        "47 54 00 -125 30 00",
        "125 30W 47 54N",
        "47 54 north 125 30 west",
        "475400N 1253000W",
        "47 deg 54 min N 125 deg 30 min W",
        "Lat: 47.9, Lon: -125.5",
        "Longitude 125 30W Latitude 47 54N",
        "geo:47.9,-125.5",
    ],
)
def test_spellings_of_one_position(text):
    assert parse_position(text) == pytest.approx((47.9, -125.5))


def test_zero_degrees_keeps_its_sign():
    assert parse_position("-0 30, -0 15") == (-0.5, -0.25)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("33 75.0N 033 20.0W", "75.0 minutes"),
        ("33 10 61N 33 20 00W", "61 seconds"),
        ("-125.5, 47.9", "latitude comes first"),
        ("47.9N -125.5W", "minus sign"),
        ("47.9N 125.5", "both hemisphere"),
        ("47.9N 12.5S", "not a position"),
        ("5430N 0130W", "three digits"),
        ("54 30N 0130W", "three digits"),
        ("5430N 130W", "three digits"),
        ("47 54.0", "not a position"),
        ("47.5 30N 125 30W", "not a position"),
    ],
)
def test_doubtful_positions_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_position(text)


@given(st.floats(-90, 90), st.floats(-179.99, 179.99))
def test_a_printed_position_reads_back(lat, lon):
    assert parse_position(str(Position(lat, lon))) == pytest.approx((lat, lon), abs=1e-4)


@given(
    st.integers(-90 * 3600, 90 * 3600),
    st.integers(-180 * 3600, 180 * 3600),
    st.sampled_from(
        [
            "{d}°{m}′{s}″{h}",
            "{h} {d} {m} {s}",
            "{d}-{minutes:.5f}{h}",
            "{sign}{d} {minutes:.5f}",
            "{sign}{degrees:.7f}",
            "{degrees:.7f}° {h}",
        ]
    ),
    st.sampled_from([(", ", "."), ("; ", ","), (" / ", ".")]),
)
def test_any_position_in_any_spelling(lat, lon, form, marks):
    def spelt(seconds, letters):
        size, sign, h = abs(seconds), "−" * (seconds < 0), letters[seconds < 0]
        parts = {"d": size // 3600, "m": size // 60 % 60, "s": size % 60, "sign": sign, "h": h}
        text = form.format(degrees=size / 3600, minutes=size % 3600 / 60, **parts)
        return text.replace(".", marks[1])

    text = spelt(lat, "NS") + marks[0] + spelt(lon, "EW")
    assert parse_position(text) == pytest.approx((lat / 3600, lon / 3600), abs=1e-6)


# The Washington Monument, the worked example of the USNG standard.
@pytest.mark.parametrize(
    "text",
    [
        "18S UJ 23480 06470",
        "18suj2348006470",
        "USNG 18 S UJ 2348 0647",
        "18 north 323480 4306470",
        "UTM zone 18N 0323480mE 4306470mN",
        "18N, E 323480.0, N 4306470.0",
    ],
)
def test_spellings_of_one_grid_position(text):
    assert parse_position(text) == pytest.approx((38.8894, -77.0353), abs=1e-4)


@pytest.mark.parametrize("zone", ["56H", "56S", "56 south"])
def test_utm_south_of_the_equator(zone):
    assert parse_position(f"{zone} 334900 6252290") == pytest.approx((-33.857, 151.215), abs=1e-3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("18S 323480 4306470", "band from 32°N to 40°N, or mean south"),
        ("18 323480 4306470", "band letter"),
        ("18U 323480 4306470", "not in band U"),
        ("18N 4306470 323480", "easting of six digits"),
        ("18T UC 2348 0647", "no square UC"),
        ("18S AJ 2348 0647", "no square AJ"),
        ("18S UJ 2348 064", "as many of northing"),
        ("18S UJ 234 06470", "as many of northing"),
        ("UJ 2348 0647", "not a position"),
    ],
)
def test_doubtful_grid_positions_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_position(text)


def test_a_grid_reference_is_cut_off_and_not_rounded():
    lon, lat = Proj("EPSG:32618")(323480.9, 4399999.9, inverse=True)
    assert format_usng(lat, lon) == "18S UJ 23480 99999"


@given(st.floats(-89.9, 89.9), st.floats(-180, 360))
def test_a_grid_reference_reads_back_within_a_metre(lat, lon):
    back = parse_position(format_usng(lat, lon))
    assert Geod(ellps="WGS84").inv(lon, lat, back.lon, back.lat)[2] < 0.75


def test_sixty_minutes_is_never_printed():
    assert str(Position(47.999999, -0.999999)) == "48°00.00'N 001°00.00'W"


@pytest.mark.parametrize(
    "text",
    [
        "2023-03-02 12:00Z",
        "2023-03-02T12:00:00.000Z",
        "2023-03-02 1200Z",
        "2023-03-02 04:00 -08:00",
        "2023/3/2 13:00 UTC+1",
        "2 March 2023 12:00 UTC",
        "Mar 2, 2023 12:00 PM GMT",
        "02.03.2023 12:00z",
        "“2023-03-02 12:00Z”",
        "2023-03-02T04:00-08:00",
        "2023-03-02 04:00:00-08:00",
        "2023-03-02 09:00-03:00",
        "2023-03-02 01:00 UTC-11",
        "021200Z MAR 23",
        "020400UMAR2023",
        "02 1300 A Mar 23",
        "20230302T120000Z",
        "Thu, 02 Mar 2023 12:00:00 GMT",
        "2nd of March 2023 at 12.00 (UTC)",
        "March 2nd, 2023 4 a.m. -0800",
        "12:00Z 2 March 2023",
        "1200Z 02-Mar-23",
        "02.03.23 13h00 +01",
        "2023-03-02 12:00Z (Thu 04:00 PST)",
    ],
)
def test_spellings_of_one_time(text):
    assert parse_time(text) == NOON


@pytest.mark.parametrize(
    "text", ["2023-03-02 04:00", "020400J MAR 23", "2023-03-02 04:00 PST", "2023-03-02 04:00-08:00"]
)
def test_a_local_time_uses_the_given_zone(text):
    assert parse_time(text, ZoneInfo("America/Los_Angeles")) == NOON


def test_the_zones_own_letters_settle_the_hour_that_comes_twice():
    zone = ZoneInfo("America/Los_Angeles")
    summer, winter = (parse_time(f"2023-11-05 01:30 {name}", zone) for name in ("PDT", "PST"))
    assert (summer, winter) == (parse_time("2023-11-05 08:30Z"), parse_time("2023-11-05 09:30Z"))


def test_a_date_time_group_of_the_last_century():
    assert parse_time("221844Z MAY 68") == parse_time("1968-05-22 18:44Z")


@pytest.mark.parametrize("stamp", [NOON, "1677758400", "1677758400000", 1677758400e6])
def test_counts_since_1970(stamp):
    assert parse_stamp(stamp) == NOON


@pytest.mark.parametrize("stamp", ["2023030212", "45000.5", "123825300", "20230302120000"])
def test_other_numbers_are_not_taken_for_counts_since_1970(stamp):
    with pytest.raises(InputError, match="not a date and time"):
        parse_stamp(stamp)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2023-11-05 01:30", "clocks change"),
        ("2023-03-12 02:30", "clocks change"),
        ("03/04/2023 12:00Z", "day/month"),
        ("2023-02-30 12:00Z", "not a real"),
        ("2023-03-02 12:75Z", "not a real"),
        ("2023-03-02 12:00 CST", "unknown time zone"),
        ("2023-03-02 12:00 PDT", "unknown time zone"),
        ("2023-03-02", "not a date and time"),
        ("2023-03-02 12", "not a date and time"),
        ("2023-03-02 10:00-13:00", "range"),
        ("2023-03-02 0900-1100", "range"),
        ("2 March 2023 9:00-11:00", "range"),
        ("2023-03-02 11:00-1:00", "range"),
        ("2023-03-02 09:00 – 11:00Z", "range"),
        ("2023-03-02 10:00 UTC-13", "unknown time zone"),
        ("2023-03-02 10:00+05:17", "unknown time zone"),
        ("021200Z", "month and year"),
        ("23/03/13 12:00Z", "begin or end with its year"),
    ],
)
def test_doubtful_times_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_time(text, ZoneInfo("America/Los_Angeles"))


@given(st.integers(-2 * 10**9, 4 * 10**9))
def test_a_printed_time_reads_back(seconds):
    assert parse_time(format_iso(seconds)) == seconds


@given(
    st.integers(0, 45 * 10**6),
    st.integers(-24, 28),
    st.sampled_from(
        [
            "%Y-%m-%d %H:%M%z",
            "%Y%m%dT%H%M%S%z",
            "%d.%m.%Y %H:%M:%S %z",
            "%A, %B %d, %Y %I:%M %p UTC%z",
            "%H:%M %z %d-%b-%y",
        ]
    ),
)
def test_any_time_in_any_spelling_and_zone(minutes, half_hours, form):
    moment = datetime.fromtimestamp(60 * minutes, timezone(timedelta(hours=half_hours / 2)))
    assert parse_time(moment.strftime(form)) == 60 * minutes
    assert parse_time(format_group(60 * minutes)) == 60 * minutes


@pytest.mark.parametrize(
    ("text", "kind", "value"),
    [
        ("2 nm", "length", 3704),
        ("1,5 km", "length", 1500),
        ("1 500 m", "length", 1500),
        ("500ft", "length", 152.4),
        ("36 km/h", "speed", 10),
        ("2h 30min", "duration", 9000),
    ],
)
def test_quantities(text, kind, value):
    assert parse_quantity(text, kind) == pytest.approx(value)


@given(
    st.integers(1, 10**8),
    st.sampled_from([("NM", 1852), ("Km", 1000), ("metres", 1), ("ft", 0.3048), ("yd", 0.9144)]),
    st.sampled_from([("", "."), ("", ","), (",", "."), (".", ","), ("\u202f", ","), ("'", ".")]),
    st.sampled_from(["", " ", "\u00a0"]),
)
def test_any_length_in_any_spelling(hundredths, unit, marks, space):
    number = f"{hundredths / 100:,.2f}".translate({ord(","): marks[0], ord("."): marks[1]})
    length = parse_quantity(number + space + unit[0], "length")
    assert length == pytest.approx(hundredths / 100 * unit[1])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2", "needs a unit"),
        ("2 miles", "not a unit"),
        ("2 kt", "not a unit"),
        ("1,500 m", "1500"),
        ("2 M", "metres or nautical miles"),
    ],
)
def test_doubtful_lengths_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_quantity(text, "length")


def test_probabilities_and_bearings():
    assert {parse_probability(text) for text in ("1%", "0.01", "1 in 100", "10/1,000")} == {0.01}
    assert [parse_bearing(text) for text in ("045", "NE", "45°T", "360")] == [45, 45, 45, 0]
    with pytest.raises(InputError, match="80%"):
        parse_probability("80")
    with pytest.raises(InputError, match="write 100000"):
        parse_probability("1 in 100.000")
    with pytest.raises(InputError, match="magnetic"):
        parse_bearing("045M")
    assert (format_chance(1e-6), format_chance(0.99999)) == ("<0.1%", ">99.9%")
