"""Sunrise, sunset and the moon."""

from datetime import timedelta, timezone

import numpy as np
from astral import Observer, moon, sun

from lastknown.earth.positions import Position, wrap
from lastknown.earth.times import Period, as_datetime, format_time

_HORIZON = -0.833  # degrees: the sun's upper edge, refracted


def is_daylight(place: Position, period: Period) -> bool:
    """Whether the sun is up for the whole period, looked at every five minutes or less."""
    looks = np.linspace(*period, int(period.duration // 300) + 2)
    return all(is_day(place, time) for time in looks.tolist())


def is_day(place: Position, time: float) -> bool:
    return sun.elevation(Observer(place.lat, wrap(place.lon)), as_datetime(time), False) > _HORIZON


def moon_lit(time: float) -> float:
    """The share of its disc, from its elongation (Meeus, Astronomical Algorithms, chapter 48)."""
    days = time / 86_400 - 10_957.5  # from noon on 1 January 2000
    mean, sun_anomaly, anomaly = np.radians(
        [297.850 + 12.190749 * days, 357.529 + 0.985600 * days, 134.963 + 13.064993 * days]
    )
    terms = 6.289 * np.sin(anomaly) - 2.100 * np.sin(sun_anomaly)
    terms += 1.274 * np.sin(2 * mean - anomaly) + 0.658 * np.sin(2 * mean)
    return float((1 - np.cos(mean + np.radians(terms))) / 2)


def moonlight(place: Position, time: float) -> float:
    """The share of the moon that is lit, or 0 while it is down."""
    is_up = moon.elevation(Observer(place.lat, wrap(place.lon)), as_datetime(time)) > 0
    return moon_lit(time) if is_up else 0.0


def describe_moon(place: Position, time: float) -> str:
    return f"the moon is {moon_lit(time):.0%} lit, and {'up' if moonlight(place, time) else 'down'}"


def describe_daylight(place: Position, time: float) -> str:
    """Sunrise and sunset on the local day that holds `time`."""
    observer = Observer(place.lat, wrap(place.lon))
    solar_zone = timezone(timedelta(minutes=round(4 * observer.longitude)))
    day = as_datetime(time).astimezone(solar_zone).date()
    try:
        rise, fall = (event(observer, day, solar_zone) for event in (sun.sunrise, sun.sunset))
    except ValueError:
        return f"the sun stays {'up' if is_day(place, time) else 'down'} all day"
    return f"sunrise {format_time(rise.timestamp())}, sunset {format_time(fall.timestamp())}"
