"""What `import lastknown` offers: cases, and the beliefs and plans that come from them."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from math import ceil
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import shapely

from lastknown.arrays import Floats
from lastknown.earth.geodesy import unwrap
from lastknown.earth.times import as_datetime
from lastknown.earth.track import Track
from lastknown.earth.units import DAY
from lastknown.errors import InputError
from lastknown.formats.files import PICTURES, format_of, write_text
from lastknown.formats.yaml_document import read_document
from lastknown.plotting.style import save_figure
from lastknown.search.case.build import CaseFile
from lastknown.search.case.missions import waypoints_to_spare
from lastknown.search.case.own_routes import with_own_routes
from lastknown.search.case.present import Roster, from_time
from lastknown.search.planning.planner import Proposal, plan
from lastknown.search.planning.unit import Unit
from lastknown.search.rehearsal import Play, rehearse, schedule, strategies
from lastknown.search.report import belief_summary, exports, plan_summary
from lastknown.search.report import rehearsal as rehearsal_report
from lastknown.search.report.review import review_data, review_summary
from lastknown.search.results import ScoredPlan, Snapshot

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_REPLANS = 3  # to make room for the waypoints that detours and terrain add


def load(path: str | PathLike[str]) -> "Case":
    """Read a case file. Any mistake in it raises `InputError`, which names the line."""
    return Case(CaseFile(read_document(Path(path)), Path(path).parent))


@dataclass(frozen=True)
class Case:
    file: CaseFile

    @property
    def name(self) -> str:
        return self.file.name

    def belief(self, at: str | datetime | None = None) -> "Belief":
        """Where it may be at a time, given all the evidence. The default is the end of the
        evidence or, before there is any, when the first asset arrives."""
        case = self.file
        time = case.default_time if at is None else case.context.time(at)
        return Belief(case, Snapshot.take(case.problem, time))

    def origin(self) -> "Belief":
        """Where the trouble began, given all the evidence."""
        snapshot = Snapshot.take(self.file.problem, self.file.starts.first)
        return Belief(self.file, snapshot.at_the_origin())

    def plan(self, start: str | datetime | None = None) -> "Plan":
        """A search for each asset whose sortie is not yet logged. None begins before the latest
        evidence ends, or before `start`."""
        roster = self._roster(start)
        proposal = self._proposed(roster.units)
        return Plan(self.file, with_own_routes(self.file, proposal, roster), roster, proposal)

    def review(self) -> "Review":
        """What has been searched, what is left, and what another day would add: by the assets that
        are still to search or, if there are none, by the last day's again."""
        case, now = self.file, self.belief().snapshot
        try:
            roster = case.roster()
            if case.units and not roster.units:
                last = max(unit.period.start for unit in case.units)
                again = [unit for unit in case.units if unit.period.start > last - DAY]
                days = max(
                    ceil((roster.present.time - min(u.period.start for u in again)) / DAY), 1
                )
                roster = Roster(roster.present, [unit.later(days * DAY) for unit in again], {})
            if not roster.units:
                return Review(case, now, "the case has no assets")
            proposal = self._proposed(roster.units)
            return Review(case, now, ScoredPlan.score(case.problem, proposal, [], case.survival))
        except InputError as error:
            return Review(case, now, str(error))

    def _proposed(self, units: list[Unit]) -> Proposal:
        case, survival = self.file, self.file.survival
        for _ in range(MOST_REPLANS + 1):
            proposal = plan(
                case.problem, units, case.prior.shore, survival, segments=case.prior.segments
            )
            spare = {each.unit.name: waypoints_to_spare(case, each) for each in proposal.taskings}
            if all(spare[unit.name] == unit.spare_waypoints for unit in units):
                break
            units = [replace(unit, spare_waypoints=spare[unit.name]) for unit in units]
        return proposal

    def rehearse(self, days: int | None = None, runs: int = 4000) -> "Rehearsal":
        """Hide `runs` truths and search for them, with the assets returning each day. The default
        is three days, or as many as the forecasts cover."""
        case, roster = self.file, self._roster(None)
        if not (100 <= runs <= 100_000 and (days is None or 1 <= days <= 365)):
            raise InputError("rehearse takes 1 to 365 days, and 100 to 100,000 runs")
        whole_shifts = [unit for unit in case.units if unit.name not in roster.past]
        rota = [
            [left for unit in day if (left := from_time(unit, roster.present.time))]
            for day in schedule(whole_shifts, days or 3)
        ]
        while (
            not days and rota[1:] and max(unit.period.end for unit in rota[-1]) > case.forecast_end
        ):
            rota.pop()
        ways = strategies(case.prior.shore, case.survival, case.prior.segments)
        return Rehearsal(case.name, rehearse(case.problem, rota, ways, runs))

    def _roster(self, start: str | datetime | None) -> Roster:
        case = self.file
        if not case.units:
            raise InputError(f"{case.document.name} has no `assets` to plan for")
        roster = case.roster(None if start is None else case.context.time(start))
        if not roster.units:
            reasons = " ".join(f"{name}: {reason}." for name, reason in roster.past.items())
            raise InputError(
                f"no asset is left to plan for. {reasons} Add the next sorties under `assets`."
            )
        return roster


@dataclass(frozen=True, repr=False)
class Belief:
    """Weighted particles at one time."""

    FORMATS = exports.BELIEF_FORMATS
    case: CaseFile
    snapshot: Snapshot

    @property
    def time(self) -> datetime:
        return as_datetime(self.snapshot.time)

    @property
    def lat(self) -> Floats:
        return self.snapshot.posterior.lat[0]  # type: ignore[no-any-return]

    @cached_property
    def lon(self) -> Floats:
        return unwrap(self.snapshot.posterior.lon[0], 0)  # type: ignore[no-any-return]

    @property
    def weight(self) -> Floats:
        """Sums to 1."""
        return self.snapshot.posterior.weights

    @property
    def pos(self) -> float:
        """The chance that the searches so far would have found it."""
        return self.snapshot.posterior.pos

    @property
    def scenarios(self) -> dict[str, float]:
        return self.snapshot.posterior.scenarios

    @property
    def stranded(self) -> float:
        """The probability that it is ashore."""
        return self.snapshot.stranded_share

    @property
    def on_bottom(self) -> float:
        """The probability that a person who may have drowned is on the bottom."""
        return self.snapshot.share_of(self.snapshot.on_bottom)

    def region(self, share: float) -> shapely.Geometry:
        """The smallest region that holds this share, in longitude and latitude."""
        if not 0 < share < 1:
            raise InputError(f"a region holds a share between 0 and 1, not {share}")
        return self.snapshot.map.region(share)

    def plot(self, panels: bool = True) -> "Figure":
        """The chart. After a search it has three panels, unless `panels` is False."""
        from lastknown.search.report.belief_figure import belief_figure

        return belief_figure(self.case, self.snapshot, panels)

    def save(self, path: str | PathLike[str]) -> None:
        """A chart, a GeoTIFF of probability by cell, GeoJSON regions or CSV particles, by name."""
        exports.save_belief(self.case, self.snapshot, Path(path))

    def to_dict(self) -> dict[str, Any]:
        return belief_summary.belief_data(self.case, self.snapshot)

    def __repr__(self) -> str:
        return belief_summary.belief_summary(self.case, self.snapshot)


@dataclass(frozen=True, repr=False)
class Plan:
    FORMATS = exports.PLAN_FORMATS
    case: CaseFile
    scored: ScoredPlan
    roster: Roster
    proposal: Proposal  # the planner's, before any route was drawn by hand

    @property
    def pos(self) -> float:
        """The chance that this plan finds it, given the evidence so far."""
        return self.scored.outcome.pos

    @property
    def alive(self) -> float | None:
        """The chance that it finds them alive, if the case gives `survival`."""
        return self.scored.outcome.alive

    @property
    def ideal_pos(self) -> float:
        """The most that the same effort could achieve if it could be spread freely."""
        return self.scored.limit

    @property
    def tracks(self) -> dict[str, Track]:
        """Timed waypoints by asset: `.lat`, `.lon` and `.time`, in seconds since 1970."""
        return {each.unit.name: each.track for each in self.scored.flown if each.track}

    def plot(self, ideal: bool = True) -> "Figure":
        """The patterns over the probability and, unless `ideal` is False, the limit beside them."""
        from lastknown.search.report.plan_figure import plan_figure

        return plan_figure(self.case, self.scored, ideal)

    def save(self, path: str | PathLike[str]) -> None:
        """A chart, GPX or GeoJSON tracks, or a GeoTIFF of the probability planned on, by name."""
        exports.save_plan(self.case, self.scored, Path(path))

    def to_dict(self) -> dict[str, Any]:
        return plan_summary.plan_data(self.case, self.scored, self.roster)

    def __repr__(self) -> str:
        return plan_summary.plan_summary(self.case, self.scored, self.roster)


@dataclass(frozen=True, repr=False)
class Review:
    """For deciding whether to go on."""

    FORMATS = (".txt",)
    case: CaseFile
    snapshot: Snapshot
    another_day: ScoredPlan | str  # or why there is none

    def save(self, path: str | PathLike[str]) -> None:
        format_of(Path(path), self.FORMATS)
        write_text(Path(path), f"{self}\n")

    def to_dict(self) -> dict[str, Any]:
        return review_data(self.case, self.snapshot, self.another_day)

    def __repr__(self) -> str:
        return review_summary(self.case, self.snapshot, self.another_day)


@dataclass(frozen=True, repr=False)
class Rehearsal:
    """The same hidden truths, sought by our planner, Craven's rule and the manual's square."""

    FORMATS = PICTURES
    name: str
    plays: list[Play]

    def plot(self) -> "Figure":
        return rehearsal_report.rehearsal_figure(self.name, self.plays)

    def save(self, path: str | PathLike[str]) -> None:
        format_of(Path(path), self.FORMATS)
        save_figure(self.plot(), Path(path))

    def to_dict(self) -> dict[str, Any]:
        """By strategy: the share found, the POS predicted and the hours searched, day by day."""
        return rehearsal_report.rehearsal_data(self.plays)

    def __repr__(self) -> str:
        return rehearsal_report.rehearsal_summary(self.name, self.plays)
