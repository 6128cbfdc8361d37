"""What is lost, and how the wind pushes it: the Coast Guard's leeway classes."""

import csv
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from lastknown.arrays import Floats, Ints
from lastknown.belief.random import normals
from lastknown.errors import InputError, suggestion

# Of the variance in leeway, the share that like things in one sea have in common. The rest is from
# their loading and trim. It is a judgement.
SHARED_LEEWAY = 0.5


class Line(NamedTuple):
    """One component of leeway: slope × the 10 m wind + offset, with the fit's error, in m/s."""

    slope: float = 0.0
    offset: float = 0.0
    error: float = 0.0

    def varied(self, draws: Floats) -> Floats:
        """A slope and offset for each draw, such that the spread equals `error` at 10 m/s."""
        shift = draws * self.error
        return np.array([self.slope + shift / 20, self.offset + shift / 2])


NONE = Line()
Kinship = tuple[Line, Line, Line]  # things with the same leeway are alike, whatever their names


@dataclass(frozen=True)
class LostObject:
    name: str
    description: str
    downwind: Line = NONE
    right: Line = NONE  # crosswind, positive to the right of downwind
    left: Line = NONE
    looks_like: str = ""  # its row in the visual sweep width tables
    key: str = ""
    moves: bool = True  # with the water
    walks: bool = False
    is_wet: bool = True  # it cannot start on land

    def is_same_as(self, other: "LostObject") -> bool:
        """By whichever name."""
        return (self.key or self.name) == (other.key or other.name)

    @property
    def has_flotation(self) -> bool:
        """A buoyancy vest, a lifejacket or a survival suit, which lookouts see from farther off."""
        return self.key in ("PIW-2", "PIW-3", "PIW-4")

    @property
    def is_person_afloat(self) -> bool:
        """A drifter, or exact leeway, may stand for one."""
        return self.moves and (not self.key or self.key.startswith("PIW"))

    @property
    def feels_wind(self) -> bool:
        return any((*self.downwind, *self.right, *self.left))

    @property
    def kinship(self) -> Kinship:
        return self.downwind, self.right, self.left

    @property
    def mean_leeway(self) -> tuple[complex, complex]:
        """The slope and the offset, over both tacks, as factors on the wind and its direction."""
        slope, offset, _ = np.array(self.downwind) - 0.5j * np.add(self.right, self.left)
        return complex(slope), complex(offset)

    @property
    def half_tacks(self) -> tuple[float, float]:
        """The slope and offset by which either tack differs from their mean."""
        slope, offset, _ = np.subtract(self.right, self.left) / 2
        return slope, offset

    @property
    def leeway_errors(self) -> tuple[complex, complex]:
        """Downwind and across, in m/s, as factors on the wind's direction."""
        return complex(self.downwind.error), -0.5j * (self.right.error + self.left.error)

    def expected_leeway(self, shared: Floats | None) -> Floats:
        """The rows of `leeway`, given only the two draws that like things share."""
        draws = np.zeros((2, 1)) if shared is None else np.sqrt(SHARED_LEEWAY) * shared
        across = (self.right.varied(draws[1]) + self.left.varied(draws[1])) / 2
        return np.vstack(
            [
                self.downwind.varied(draws[0]),
                across,
                across,
                np.full_like(draws[0], self.downwind.slope),
            ]
        )

    def leeway(self, draws: Floats, keys: Ints) -> Floats:
        """From three rows of draws, seven: the slope and offset downwind, on this tack and on the
        other, and the mean slope.

        Both tacks share one draw. A second would let jibes average the scatter away, and the cloud
        would be narrower than the field trials' error says.
        """
        downwind = self.downwind.varied(draws[0])
        attempt = 0
        while len(upwind := np.flatnonzero(downwind[0] < 0)):
            attempt += 2
            downwind[:, upwind] = self.downwind.varied(normals(keys[upwind], -1000 * attempt, 1)[0])
        right, left = self.right.varied(draws[1]), self.left.varied(draws[1])
        this, other = np.where(draws[2] > 0, right, left), np.where(draws[2] > 0, left, right)
        return np.vstack([downwind, this, other, np.full_like(draws[0], self.downwind.slope)])


STATIONARY = LostObject("stationary", "Does not move", moves=False, is_wet=False)
WRECK = LostObject("wreck", "Does not move, and is under water", moves=False)
LOST_PERSON = LostObject(
    "lost-person", "On land: walks, then stops", moves=False, walks=True, is_wet=False
)
# No case is of this alone: it is what a drowned person is between sinking and rising.
SUNKEN = LostObject("sunken-person", "A person on the bottom", moves=False)
DRIFTER = LostObject("drifter", "Follows the water; the wind has no hold on it")


@cache
def catalogue() -> list[LostObject]:
    """Every class. Its name is the friendly one where it has one, and otherwise its key."""
    text = files(__package__).joinpath("leeway.csv").read_text("utf-8")
    rows = csv.reader(line for line in text.splitlines()[1:] if not line.startswith("#"))
    classes = [STATIONARY, WRECK, LOST_PERSON, DRIFTER]
    for key, name, description, looks_like, *numbers in rows:
        lines = (Line(*line) for line in (np.array(numbers, float).reshape(3, 3) / 100).tolist())
        downwind, right, left = lines
        classes.append(LostObject(name or key, description, downwind, right, left, looks_like, key))
    return classes


def find_object(name: str) -> LostObject:
    wanted = "-".join(name.lower().replace("_", " ").split())
    for thing in catalogue():
        if wanted in (thing.name.lower(), thing.key.lower()) and wanted:
            return thing if wanted == thing.name.lower() else replace(thing, name=thing.key)
    common = [thing.name for thing in catalogue() if thing.name != thing.key]
    raise InputError(
        f"'{name}' is not an object. {suggestion(name, common)} `lastknown objects` lists them all."
    )


def search_objects(words: list[str]) -> list[LostObject]:
    """The classes whose names and description hold every word."""
    return [
        thing
        for thing in catalogue()
        if all(w.lower() in f"{thing.name} {thing.key} {thing.description}".lower() for w in words)
    ]
