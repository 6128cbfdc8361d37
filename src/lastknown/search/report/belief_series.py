"""A belief at every stop of a time slider, from one pass over the particles."""

import time
from dataclasses import dataclass, replace

import numpy as np

from lastknown.earth.times import Period
from lastknown.earth.units import DAY, HOUR, MINUTE
from lastknown.errors import InputError
from lastknown.search.case.build import CaseFile
from lastknown.search.domain import Domain
from lastknown.search.inference import infer
from lastknown.search.motion.basin import LONGEST_DRIFT
from lastknown.search.planning.unit import Unit
from lastknown.search.posterior import Posterior
from lastknown.search.results import Snapshot

MOST_STOPS = 48
MOST_POSITIONS = 6_000_000  # 16 bytes each
STEPS = [15 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY]
LOOK_AHEAD = 12 * HOUR


@dataclass(frozen=True)
class BeliefSeries:
    posterior: Posterior
    latest: float  # the last time that a scenario or the evidence mentions
    opening: float  # the time to show first

    @classmethod
    def of(cls, case: CaseFile, units: list[Unit], wanted: float | None = None) -> "BeliefSeries":
        """There is a stop at `wanted`, and in the middle of the first unit's search."""
        ends = [entry.evidence.period.end for entry in case.log if entry.evidence]
        latest = max([case.setting.last_start, *ends])
        if not np.isfinite(case.problem.motion.frame.step):  # nothing moves
            return cls(infer(case.problem, [case.default_time]), latest, case.default_time)
        limit = min(case.starts.first + LONGEST_DRIFT, case.forecast_end)
        now = time.time() // MINUTE * MINUTE
        is_live = not (ends or units) and case.is_live(now) and latest < now < limit
        opening = now if is_live and case.domain is Domain.SEA else case.default_time
        sorties = [unit.period.start + unit.search_time / 2 for unit in units]
        moments = [opening, *(moment for moment in sorted(sorties)[:1] if moment < limit)]
        moments += [] if wanted is None else [wanted]
        span = Period(case.starts.first, min(max(moments + sorties) + LOOK_AHEAD, limit))
        stops = _stops(span, min(MOST_STOPS, MOST_POSITIONS // case.problem.particles))
        times, needed = sorted({*stops, *moments}), max(latest, wanted or latest)
        try:
            posterior = infer(case.problem, times)
        except InputError:  # a hole in the forecast further on must not take away the map so far
            posterior = infer(case.problem, sorted({latest, *(t for t in times if t <= needed)}))
        series = cls(posterior, latest, opening)
        series.snapshot(0)  # nothing stands if the evidence itself is beyond the forecast
        return series

    @property
    def times(self) -> list[float]:
        return list(self.posterior.times)

    def stop_nearest(self, moment: float) -> int:
        return int(np.argmin(np.abs(np.subtract(self.times, moment))))

    def snapshot(self, stop: int) -> Snapshot:
        """Refused, like any map, if too much has drifted beyond the forecast by then."""
        whole, row, moment = self.posterior, slice(stop, stop + 1), self.times[stop]
        posterior = replace(
            whole,
            times=[moment],
            lat=whole.lat[row],
            lon=whole.lon[row],
            stranded=whole.stranded[row],
            until=max(moment, self.latest),
        )
        return Snapshot(posterior, posterior.audit())


def _stops(span: Period, most: int) -> list[float]:
    """The start, then round times."""
    least = span.duration / max(most, 1)
    step = next((step for step in STEPS if step >= least), np.ceil(least / DAY) * DAY)
    counts = np.arange(span.start // step + 1, span.end // step + 1)
    return [span.start, *(counts * step).tolist()]
