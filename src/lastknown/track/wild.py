"""Telling wild fixes from real manoeuvres. Places are complex: metres east + 1j * metres north."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lastknown.arrays import Bools, Complexes, Floats
from lastknown.earth.units import DAY

LONGEST_RUN = 5  # more fixes than this in a row are believed
SLACK = 15.0  # metres that any fix may be out


def usual(values: Floats, reach: int, share: float = 0.5) -> Floats:
    """A quantile of each value's neighbourhood."""
    windows = sliding_window_view(np.pad(values, reach, mode="symmetric"), 2 * reach + 1)
    rank = round(2 * reach * share)
    return np.partition(windows, rank, axis=1)[:, rank]


def stray_stamps(times: Floats) -> Bools:
    """A few fixes dated a year or more from all the rest, as by a clock that was not yet set."""
    stretch = np.r_[0, np.cumsum(np.diff(times) > 365 * DAY)]
    return np.bincount(stretch)[stretch] < len(times) / 10


def leaps(times: Floats, places: Complexes) -> Bools:
    """Short runs of fixes that leap away and back, far faster than the thing was moving."""
    wild = np.zeros(len(times), bool)
    for _ in range(4):  # wild fixes near each other hide the lesser ones
        kept = np.flatnonzero(~wild)
        if len(kept) < 5 or not (found := _leaps(times[kept], places[kept])).any():
            break
        wild[kept[found]] = True
    return wild


def _haste(times: Floats, places: Complexes) -> tuple[Bools, Bools]:
    """The steps that are far faster than those around them, and those that are absurdly so."""
    dts, lengths = np.diff(times), np.abs(np.diff(places))
    # Stamps jitter, and a logger may repeat a stale fix, so no step counts as much under the usual.
    dts = np.maximum(dts, np.median(dts[dts > 0]) if dts.any() else 1)
    pace = usual(lengths / dts, 8, 0.65)
    return lengths > (4 * pace + 1) * dts + 2 * SLACK, lengths > (10 * pace + 100) * dts


def jumps(times: Floats, places: Complexes) -> Bools:
    """The steps that leap and stay, as when a logger that was repeating an old fix finds itself."""
    leap, absurd = _haste(times, places)
    lengths = np.abs(np.diff(places))
    either_side = np.maximum(np.r_[0, lengths[:-1]], np.r_[lengths[1:], np.inf])
    alone: Bools = leap & (absurd | (lengths > 10 * either_side))
    return alone


def ends_in_a_leap(times: Floats, places: Complexes) -> bool:
    """The last fix is a fault, or the first of a dash. A filter would split the difference."""
    if len(times) < 5:
        return False
    before, last = np.abs(np.diff(places[-3:])) / np.maximum(np.diff(times[-3:]), 0.1)
    return bool(_haste(times, places)[0][-1] and last > 4 * before)


def _leaps(times: Floats, places: Complexes) -> Bools:
    (leap, absurd), lengths = _haste(times, places), np.abs(np.diff(places))
    wild, starts = np.zeros(len(times), bool), np.flatnonzero(leap)
    for k, out in enumerate(starts):
        for back in starts[k + 1 : k + 1 + LONGEST_RUN]:
            across = abs(places[back + 1] - places[out])
            short = back - out <= LONGEST_RUN and not wild[out]
            if short and across < min(lengths[out], lengths[back]) / 2:
                wild[out + 1 : back + 1] = True
                break
    # Nothing comes back from an end to prove it wrong, so it takes an absurd speed.
    wild[0] |= absurd[0] and not wild[1]
    wild[-1] |= absurd[-1] and not wild[-2]
    return wild
