"""The one cleaner of logged tracks. It judges each leg by what the platform can do.

A log has four faults: wild fixes, jumps, dropouts and wander. A search must not be credited with
any of them, and a buoy must not be believed while it lies aground or rides on a deck.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lastknown.arrays import Bools, Floats
from lastknown.earth.coast import CHART_ERROR, Shore
from lastknown.earth.geodesy import heading, on_sphere, scatter
from lastknown.earth.track import Track
from lastknown.earth.units import DAY, HOUR
from lastknown.earth.wander import without_wander
from lastknown.jit import helper, kernel


class Platform(NamedTuple):
    """What carries a receiver. The figures are generous judgements, not measurements."""

    top_speed: float  # m/s
    acceleration: float  # m/s²
    spurt: float  # m/s by which a single leg may outrun those round it, and be ordinary
    fix_error: float = 15.0  # metres by which a sound fix may be out


ON_FOOT = Platform(4.0, 1.0, 1.0)
DOG = Platform(12.0, 3.0, 6.0)
BOAT = Platform(35.0, 2.0, 1.0)
DRONE = Platform(45.0, 6.0, 3.0)
AIRCRAFT = Platform(350.0, 6.0, 3.0)
BUOY = Platform(4.0, 5e-4, 0.4, 25.0)  # a tidal stream gains a few knots in an hour at most
UNKNOWN = Platform(45.0, 3.0, 1.0)  # a boat or a car, until its log shows it to be faster

NEIGHBOURS = 8  # legs on each side that set a leg's pace and beat
PACE_MARGIN = 1.5  # a leg may be this many times as fast as the pace, and be ordinary
MOST_JITTER = 30.0  # seconds by which a fix's stamp may be out
LONGEST_WILD_RUN = 5  # more fixes than this in a row are believed

# What it costs to believe a leg, and to disbelieve fixes. So one sudden leg is believed, as when a
# ship leaves its anchorage; two that go out and back are not, and nor is one that is impossible.
SUDDEN_LEG, IMPOSSIBLE_LEG = 1.0, 6.0
FIRST_WILD_FIX, FURTHER_WILD_FIX = 1.2, 0.3

DROPOUT_BEATS = 10  # a step this many times the usual one is a dropout
SHORTEST_DROPOUT = 20.0  # seconds

SLOWEST_RIDE = 1.0  # m/s
MOST_WAYPOINTS = 50_000  # in a route; more are a log

ROLLOVER = 1024 * 7 * DAY
LONGEST_CASE = 120 * DAY


class Cleaned(NamedTuple):
    track: Track  # broken wherever it jumps
    wild: int  # fixes left out


def searched_path(log: Track, platform: Platform = UNKNOWN) -> Cleaned:
    """Where a unit is known to have gone."""
    if _is_route(log):
        return Cleaned(log, 0)
    track, wild = clean(log, at_least_as_fast_as(log, platform))
    return Cleaned(without_wander(without_dropouts(track)), wild)


def clean(log: Track, platform: Platform) -> Cleaned:
    """Without its wild fixes and jumps. A track with no times cannot be judged by speed."""
    if not log.timed:
        return Cleaned(log, 0)
    is_new = np.isfinite(log.time) & (np.diff(log.time, prepend=np.nan) != 0)
    track = log.keeping(is_new)
    wild = wild_fixes(track, platform)
    track = track.keeping(~wild)
    joined = track.joined & (np.diff(track.time) > 0) & ~jumps(track, platform)
    return Cleaned(replace(track, joined=joined), int(wild.sum()))


def at_least_as_fast_as(log: Track, platform: Platform) -> Platform:
    """A team may ride, and a platform that is not known may fly. Its log shows if it does."""
    if not log.timed or len(log.time) < 2:
        return platform
    legs = _Legs.of(log)
    sustained = usual(np.nan_to_num(legs.speeds), 2)
    if platform == UNKNOWN:
        shown = sustained.max()
    else:  # a drive to the start is brief beside the search, and must not raise the limit
        moving = sustained[sustained > platform.spurt / 4]
        shown = np.median(moving) if len(moving) else 0.0
    return platform._replace(
        top_speed=float(np.clip(2.5 * shown, platform.top_speed, AIRCRAFT.top_speed))
    )


def usual(values: Floats, reach: int, share: float = 0.5) -> Floats:
    """A quantile of each value's neighbourhood."""
    windows = sliding_window_view(np.pad(values, reach, mode="symmetric"), 2 * reach + 1)
    rank = round(2 * reach * share)
    return np.partition(windows, rank, axis=1)[:, rank]


class _Legs(NamedTuple):
    points: Floats  # (fixes, 3), metres from the Earth's centre
    velocities: Floats  # (legs, 3)
    speeds: Floats
    beats: Floats  # the least seconds that a leg is taken to last, since stamps jitter
    paces: Floats  # the speed that the platform was keeping up
    carried_on: Bools  # the leg before or after goes the same way as fast, as wild ones never do

    @classmethod
    def of(cls, track: Track) -> "_Legs":
        points = on_sphere(track.lat, track.lon)
        steps = np.abs(np.diff(track.time))
        beats = usual(np.nan_to_num(steps), NEIGHBOURS).clip(1e-3, MOST_JITTER)
        velocities = np.diff(points, axis=0) / np.maximum(steps, 1e-3)[:, None]
        speeds = _lengths(velocities)

        change = _lengths(np.diff(velocities, axis=0))
        alike = change < np.minimum(speeds[:-1], speeds[1:]) / 2
        carried_on = np.r_[alike, False] | np.r_[False, alike]
        kept_up = usual(np.where(carried_on, speeds, 0), 1, 1.0)
        paces = np.maximum(usual(np.nan_to_num(speeds), NEIGHBOURS, 0.6), kept_up)
        return cls(points, velocities, speeds, beats, paces, carried_on)


def _lengths(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return lengths


def _reaches(platform: Platform, pace: Floats, seconds: Floats) -> tuple[Floats, Floats]:
    """The metres that a leg ordinarily covers at most, and the most that it can."""
    speed = PACE_MARGIN * pace + platform.spurt
    dash = speed + platform.acceleration * seconds / 4  # it speeds up and slows again
    slack = 2 * platform.fix_error
    ordinary = np.minimum(speed, platform.top_speed) * seconds + slack
    return ordinary, np.minimum(dash, platform.top_speed) * seconds + slack


_reaches_in_kernel = helper(_reaches)


def jumps(track: Track, platform: Platform) -> Bools:
    """The legs that the platform cannot have covered: a logger found itself, or got a lift."""
    return beyond_reach(track, platform)[1]


def beyond_reach(track: Track, platform: Platform) -> tuple[Bools, Bools]:
    """The legs that are longer than is ordinary, and those that are longer than is possible."""
    if len(track.time) < 2:
        return np.zeros(0, bool), np.zeros(0, bool)
    legs = _Legs.of(track)
    ordinary, possible = _reaches(platform, legs.paces, np.maximum(np.diff(track.time), legs.beats))
    metres = _lengths(np.diff(legs.points, axis=0))
    return metres > ordinary, metres > possible


def wild_fixes(track: Track, platform: Platform) -> Bools:
    """The fixes at which the platform was not. Every fix must have a time."""
    wild = _stray_stamps(track.time)
    for find in (_leaps, _kinks):
        kept = np.flatnonzero(~wild)
        if len(kept) >= 5:
            wild[kept] = find(track.keeping(~wild), platform)
    return wild


def _stray_stamps(times: Floats) -> Bools:
    """A few fixes dated a year or more from all the rest, as by a clock that was not yet set."""
    stretch = np.cumsum(np.abs(np.diff(times, prepend=times[:1])) > 365 * DAY)
    stray: Bools = np.bincount(stretch)[stretch] < len(times) / 10
    return stray


def _leaps(track: Track, platform: Platform) -> Bools:
    """Short runs of fixes that lie farther from the rest than the platform would have gone."""
    legs = _Legs.of(track)
    ordinary, _ = _reaches(platform, legs.paces, np.maximum(np.diff(track.time), legs.beats))
    # Nothing is known of the way across a break, so no leg there can condemn a fix.
    trusted = legs.carried_on | ~track.joined
    if (trusted | (_lengths(np.diff(legs.points, axis=0)) <= ordinary)).all():
        return np.zeros(len(track.time), bool)
    return _cheapest_story(legs.points, track.time, legs.beats, legs.paces, trusted, platform)


@kernel
def _cheapest_story(
    points: Floats, times: Floats, beats: Floats, paces: Floats, trusted: Bools, platform: Platform
) -> Bools:
    """The fixes to disbelieve, so that they and the legs that remain cost least (Viterbi).

    cost[j] is that of the best story up to fix j which believes it, and before[j] its last fix.
    """
    count = len(times)
    cost, before = np.full(count, np.inf), np.full(count, -1)
    for j in range(count):
        if j <= LONGEST_WILD_RUN:
            cost[j] = _cost_of_wild(j)
        for i in range(max(j - 1 - LONGEST_WILD_RUN, 0), j):
            metres = np.sqrt(
                (points[j, 0] - points[i, 0]) ** 2
                + (points[j, 1] - points[i, 1]) ** 2
                + (points[j, 2] - points[i, 2]) ** 2
            )
            seconds = max(abs(times[j] - times[i]), beats[i])
            ordinary, possible = _reaches_in_kernel(platform, max(paces[i], paces[j - 1]), seconds)
            leg = IMPOSSIBLE_LEG if metres > possible else SUDDEN_LEG
            if metres <= ordinary or (j == i + 1 and trusted[i]):
                leg = 0.0
            total = cost[i] + leg + _cost_of_wild(j - i - 1)
            if total < cost[j]:
                cost[j], before[j] = total, i

    last = count - 1
    for j in range(max(count - 1 - LONGEST_WILD_RUN, 0), count):
        if cost[j] + _cost_of_wild(count - 1 - j) < cost[last] + _cost_of_wild(count - 1 - last):
            last = j
    wild = np.ones(count, np.bool_)
    while last >= 0:
        wild[last] = False
        last = before[last]
    return wild


@helper
def _cost_of_wild(fixes: int) -> float:
    return FIRST_WILD_FIX + FURTHER_WILD_FIX * (fixes - 1) if fixes else 0.0


def _kinks(track: Track, platform: Platform) -> Bools:
    """Single fixes that stand off a course which is smooth without them. On a fast platform these
    add little speed, so they are no leaps. Leaving out a real corner does not smooth it away."""
    legs = _Legs.of(track)
    steps = np.maximum(np.diff(track.time), 1e-3)
    spans = steps[:-1] + steps[1:]
    shortcuts = (legs.points[2:] - legs.points[:-2]) / spans[:, None]  # velocities past each fix
    offsets = _lengths((legs.velocities[:-1] - shortcuts) * steps[:-1, None])
    stands_off = offsets > np.maximum(2 * platform.fix_error, 6 * usual(offsets, NEIGHBOURS))

    # How far off the shortcut the legs before and after it would lead, in half of its time.
    inner = slice(1, -1)
    bends = [
        _lengths(each - shortcuts[inner]) for each in (legs.velocities[:-3], legs.velocities[3:])
    ]
    is_smooth = np.maximum(*bends) * spans[inner] / 2 < offsets[inner] / 4
    unbroken = sliding_window_view(track.joined, 4).all(axis=1)
    return np.pad(stands_off[inner] & is_smooth & unbroken, 2)


def without_dropouts(track: Track) -> Track:
    """Broken at each step that is far longer than those round it, if a logger took them."""
    if track.joined.sum() < 3:
        return track
    steps = (np.diff(track.time) if track.timed else np.abs(track.legs))[track.joined]
    beat = usual(steps, NEIGHBOURS, 0.7)
    if track.timed:
        is_long = steps > np.maximum(DROPOUT_BEATS * beat, SHORTEST_DROPOUT)
    else:  # metres vary more than seconds do
        is_long = steps > np.maximum(2 * DROPOUT_BEATS * beat, 500)
    # A logger shows itself by many fixes, by quick ones, or by an even beat.
    is_quick = track.timed and np.quantile(steps, 0.75) <= 30
    if not (len(steps) >= 30 or is_quick or (track.timed and _is_even(steps))):
        return track
    joined = track.joined.copy()
    joined[track.joined] = ~is_long
    return replace(track, joined=joined)


def _is_even(steps: Floats) -> bool:
    return len(steps) >= 8 and bool(np.mean(np.abs(steps - np.median(steps)) < 0.1 * steps) > 0.8)


def _is_route(track: Track) -> bool:
    """A receiver records by the clock, wherever it is. A route has a waypoint only where it turns,
    and its times are worked out from its legs: seconds = metres ÷ speed + a cost for the turn."""
    if not 8 <= track.joined.sum() <= MOST_WAYPOINTS:
        return False
    legs, steps = track.legs[track.joined], np.diff(track.time)[track.joined]
    metres = np.abs(legs)
    turns = np.degrees(np.abs(np.angle(legs[1:] * legs[:-1].conjugate())))
    if not track.timed:
        return bool(np.median(turns) > 40 and np.median(metres) > 2 * UNKNOWN.fix_error)
    if not (steps > 0).all() or _is_even(steps) or np.mean(turns < 0.5) > 0.1:
        return False
    causes = np.column_stack([metres, np.r_[0, turns], np.r_[turns, 0]])
    costs = np.linalg.lstsq(causes, steps)[0]
    rounding = 0.0 if (steps % 1).any() else 1.0  # seconds
    explained = np.abs(causes @ costs - steps) < 0.03 * steps + rounding + 0.01
    return bool(explained.mean() > 0.85 and costs[0] * AIRCRAFT.top_speed > 1)


def adrift(track: Track, shore: Shore) -> Track:
    """A buoy's track, broken wherever it was aground or aboard, and so was not with the water."""
    aground = _aground(track, shore)
    # The legs on which it grounded and floated off are partly at rest too.
    return replace(track, joined=track.joined & ~aground[:-1] & ~aground[1:] & ~_aboard(track))


def _aboard(track: Track) -> Bools:
    """The legs of each fast stretch that begins or ends more abruptly than water can."""
    seconds = np.maximum(np.diff(track.time), MOST_JITTER)
    speeds, noise = np.abs(track.legs) / seconds, 2 * BUOY.fix_error / seconds
    allowed = BUOY.spurt + BUOY.acceleration * np.minimum(seconds[1:], seconds[:-1])
    rises = np.diff(speeds)
    abrupt = np.flatnonzero(np.abs(rises) > allowed + np.maximum(noise[1:], noise[:-1]))
    aboard = np.zeros(len(speeds), bool)
    for legs in np.split(np.arange(len(speeds)), abrupt + 1) if len(abrupt) else ():
        speeds_up = legs[0] > 0 and rises[legs[0] - 1] > 0
        slows_down = legs[-1] < len(rises) and rises[legs[-1]] < 0
        is_brief = seconds[legs].sum() < HOUR
        aboard[legs] = speeds[legs].mean() > SLOWEST_RIDE and (speeds_up or slows_down or is_brief)
    return aboard


def _aground(track: Track, shore: Shore) -> Bools:
    """The fixes at which it rested: an hour by the shore or, having drifted, three anywhere."""
    points = on_sphere(track.lat, track.lon)
    room = 2 * BUOY.fix_error
    has_drifted = _lengths(points - points[0]).max() > 10 * room
    aground = shore.on_land(track.lat, track.lon)
    aground &= np.r_[aground[1:], False] | np.r_[False, aground[:-1]]
    first = 0
    for after in range(1, len(points) + 1):
        if after < len(points) and ((points[after] - points[first]) ** 2).sum() <= room**2:
            continue
        rest = track.time[after - 1] - track.time[first]
        if (rest >= 3 * HOUR and has_drifted) or (rest >= HOUR and _by_shore(track, first, shore)):
            aground[first:after] = True
        first = after
    return aground


def _by_shore(track: Track, fix: int, shore: Shore) -> bool:
    around = np.outer([0, CHART_ERROR / 3, CHART_ERROR], heading(np.arange(0, 360, 30))).ravel()
    return bool(shore.on_land(*scatter(track.lat[fix], track.lon[fix], around)).any())


def without_rollover(log: Track, near: float) -> Track:
    """GPS counts its weeks to 1,024 and begins again, so an old receiver's dates can be 19.6 years
    early. Any that such a shift brings close to the time `near` are moved there."""
    rollovers = np.round((near - log.time) / ROLLOVER)
    mended = log.time + rollovers * ROLLOVER
    fits = (rollovers > 0) & (np.abs(mended - near) < LONGEST_CASE)
    return replace(log, time=np.where(fits, mended, log.time)) if fits.any() else log
