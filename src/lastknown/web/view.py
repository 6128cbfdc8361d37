"""All that the page shows of a case, worked out on the engine's thread."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Any

import shapely

from lastknown.api import Case
from lastknown.earth.times import Period, as_datetime
from lastknown.earth.units import MINUTE, format_length
from lastknown.errors import InputError
from lastknown.formats.files import Stamp, stamp
from lastknown.formats.yaml_document import read_document
from lastknown.search.case.build import CaseFile
from lastknown.search.case.log import Logged
from lastknown.search.case.own_routes import adopted, own_searches, with_own_routes
from lastknown.search.case.present import Present, Roster
from lastknown.search.domain import Domain
from lastknown.search.evidence.searched_area import SearchedArea
from lastknown.search.evidence.searched_track import SearchedTrack
from lastknown.search.planning.planner import Proposal
from lastknown.search.planning.segments.assignments import Segment
from lastknown.search.planning.unit import Unit
from lastknown.search.report.belief_series import BeliefSeries
from lastknown.search.results import ScoredPlan
from lastknown.web.store import files_named

NO_BEARING = ("own_plan", "base_map", "name", "incident")  # on the map or on the planner's answer


@dataclass
class View:
    """A mistake in one part leaves the others in view, so that it can be mended on the page."""

    path: Path
    data: dict[str, Any] = field(default_factory=dict)
    stamps: dict[Path, Stamp] = field(default_factory=dict)
    basis: object = None  # what the series and the proposal rest on
    case: CaseFile | None = None
    domain: Domain = Domain.SEA  # it decides what is offered, and how land is drawn
    near: float = 0.0  # the longitude round which everything is drawn
    segments: list[Segment] = field(default_factory=list)
    terrain: dict[str, list[shapely.Geometry]] = field(default_factory=dict)
    forcing: dict[str, str] = field(default_factory=dict)  # how current and wind were read
    log: list[Logged] = field(default_factory=list)
    units: list[Unit] = field(default_factory=list)
    roster: Roster = field(default_factory=lambda: Roster(Present(), [], {}))
    series: BeliefSeries | None = None
    proposed: Proposal | None = None  # the planner's
    plan: ScoredPlan | None = None  # with the user's changes
    own_searches: list[SearchedTrack | SearchedArea] = field(
        default_factory=list
    )  # not in the plan
    adopted: dict[str, int] = field(default_factory=dict)  # units, to their tracks in `own_plan`
    problems: dict[str, InputError] = field(default_factory=dict)  # by part: map, units, plan

    @classmethod
    def read(cls, path: Path, before: "View | None", time: float | None) -> "View":
        view, stamps = cls(path), {path: stamp(path)}
        with view._noting("map"):
            document = read_document(path)
            view.data = document.data if isinstance(document.data, dict) else {}
            stamps |= {file: stamp(file) for file in files_named(view.data, path.parent)}
            view = cls.of(path, CaseFile(document, path.parent), before, time)
        return replace(view, stamps=stamps)

    @classmethod
    def of(cls, path: Path, case: CaseFile, before: "View | None", time: float | None) -> "View":
        view = cls(path, case.document.data, case=case)
        bearing = {key: value for key, value in view.data.items() if key not in NO_BEARING}
        bearing["assets"] = [each | {"own_search": None} for each in view.entries("assets")]
        view.basis = bearing, [stamp(file) for file in files_named(bearing, path.parent)]
        if before and before.basis == view.basis and before.series and before.case:
            view.series, view.proposed, view.log = before.series, before.proposed, before.log
            is_same = view.entries("assets") == before.entries("assets")
            has_own = case.entry.own_plan or before.entries("own_plan")
            view.plan = before.plan if is_same and not has_own else None
        with view._noting("map"):
            view.domain = case.domain
            view.near, view.segments = case.starts.window.centre.lon, case.prior.segments
            view.terrain = case.entry.terrain.shapes if case.entry.terrain else {}
            view.log = view.log or case.log
            for what in ("current", "wind"):
                if source := getattr(case.environment, what, None):
                    span = "" if source.times is None else f", {Period(*source.times[[0, -1]])}"
                    view.forcing[what] = source.name + span
            with view._noting("units"):
                view.units = case.units
                view.roster = before.roster if before and view.proposed else case.roster(view.clock)
            if not view.series:
                view.series = view._series(case, time)
        with view._noting("plan"):
            view._with_own_routes(case)
        return view

    @contextmanager
    def _noting(self, part: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.problems[part] = error

    def _series(self, case: CaseFile, time: float | None) -> BeliefSeries:
        try:
            return BeliefSeries.of(case, self.to_plan, time)
        except InputError:
            if time is None:
                raise
        return BeliefSeries.of(
            case, self.to_plan
        )  # a new forecast may end before the time last shown

    @property
    def clock(self) -> float | None:
        """The next whole minute, if the case is live."""
        now = (datetime.now(UTC).timestamp() // MINUTE + 1) * MINUTE
        return now if self.case and self.case.is_live(now) else None

    @property
    def to_plan(self) -> list[Unit]:
        return self.roster.units

    def planned(self, start: str | None = None) -> "View":
        """From the time typed or, if none is, from the clock."""
        assert self.case
        plan = Case(self.case).plan(start or (as_datetime(self.clock) if self.clock else None))
        view = replace(self, proposed=plan.proposal, plan=plan.scored, roster=plan.roster)
        view._with_own_routes(self.case)
        return view

    def _with_own_routes(self, case: CaseFile) -> None:
        if self.proposed and not self.plan:
            self.plan = with_own_routes(case, self.proposed, self.roster)
        self.own_searches = own_searches(case, self.roster)
        self.adopted = adopted(case)

    def has_own_search(self, index: int) -> bool:
        asset = self.entries("assets")[index]
        return bool(asset.get("own_search")) or asset.get("name") in self.adopted

    @property
    def is_in_open_water(self) -> bool:
        stated = self.case.entry.environment if self.case else None
        is_inshore = stated and (stated.water or stated.river or stated.tide)
        return self.domain is Domain.SEA and not is_inshore

    @property
    def is_stale(self) -> bool:
        patterns = (path for path in self.stamps if {"*", "?"} & set(path.name))
        arrived = {file for path in patterns for file in path.parent.glob(path.name)}
        changed = any(stamp(path) != known for path, known in self.stamps.items())
        return changed or not arrived <= self.stamps.keys()

    @property
    def name(self) -> str:
        return self.case.name if self.case else self.path.stem

    @property
    def zone(self) -> tzinfo | None:
        return self.case.entry.timezone if self.case else None

    def length(self, metres: float) -> str:
        return f"{metres / 1000:.2f} km" if self.domain is Domain.LAND else format_length(metres)

    def entries(self, key: str) -> list[dict[str, Any]]:
        items = self.data.get(key)
        return [e if isinstance(e, dict) else {} for e in items] if isinstance(items, list) else []
