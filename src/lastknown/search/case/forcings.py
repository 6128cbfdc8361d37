"""A case's current and wind. Each is read when something is first moved by it."""

from typing import TYPE_CHECKING

from lastknown.earth.positions import Position
from lastknown.errors import InputError
from lastknown.forcing.field import Forcing
from lastknown.search.case.parsed import ParsedCase
from lastknown.search.case.prior import CasePrior
from lastknown.search.motion.basin import Environment
from lastknown.search.motion.forcing_error import CURRENT_ERROR, NO_ERROR, RIVER_ERROR
from lastknown.search.motion.objects import LostObject

if TYPE_CHECKING:
    from lastknown.forcing.inshore.flow import InshoreFlow


class NoForcing(InputError):
    """The case lacks the current or the wind that would move its object."""


class Forcings:
    def __init__(self, case: ParsedCase, prior: CasePrior) -> None:
        self._case, self._prior = case, prior
        self._inshore: InshoreFlow | None = None
        self._read: dict[tuple[str, bool], Forcing | None] = {}

    def get(self, what: str, waves: bool = False) -> Forcing | None:
        entry = self._case.entry
        if (what, waves) not in self._read:
            with self._case.document.at("environment", what):
                source = getattr(entry.environment, what)
                zone = entry.environment.timezone or entry.timezone
                self._read[what, waves] = source and source.forcing(what, zone, waves=waves)
        return self._read[what, waves]

    def _river_or_tide(self, centre: Position) -> "InshoreFlow | None":
        stated = self._case.entry.environment
        with self._case.document.at("environment", "tide" if stated.tide else "river"):
            if stated.river and stated.tide:
                raise InputError("a tide's rates already hold the river's flow; give only one")
            entry = stated.river or stated.tide
            return entry.flow(self._prior.shore.shorelines, centre) if entry else None

    def environment(self, things: list[LostObject], centre: Position) -> Environment:
        blown = [thing for thing in things if thing.feels_wind]
        # Leeway already counts the waves' push, so a current that holds it too is used without.
        current = self.get("current", waves=not blown)
        wind = self.get("wind") if blown else None
        if inshore := self._river_or_tide(centre):
            current = self._inshore = inshore.over(current)
        with self._case.document.at("environment"):
            if current is None:
                raise NoForcing(
                    "the object drifts, so `environment` needs a `current`: a forecast file, or "
                    "one such as {speed: 1 kt, toward: 090}. Inshore, give a `tide` or a `river`."
                )
            if blown and wind is None:
                raise NoForcing(
                    f"the wind moves {blown[0].name}, so `environment` needs a `wind`: a forecast "
                    "file, or one such as {speed: 20 kt, from: 270}"
                )
        stated = self._case.entry.environment
        wind_error = stated.wind_error if wind else NO_ERROR
        usual_error = RIVER_ERROR if stated.river else CURRENT_ERROR
        error = usual_error if stated.current_error is None else stated.current_error
        mend = inshore.mend if inshore else ""
        return Environment(
            current, wind, error, wind_error, self._prior.shore, stated.refloat, mend
        )

    @property
    def credits(self) -> list[str]:
        """For the data that have been read. They go on everything that shows them."""
        used = filter(None, [*self._read.values(), self._inshore, *self._prior.waters])
        return sorted({credit for source in used for credit in source.credits})
