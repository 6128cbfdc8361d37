"""The `lost` key: several things at once, the people with each, and the clues that tell of each."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import PlainValidator, TypeAdapter

from lastknown.errors import InputError
from lastknown.search.case.clues import FoundEntry, debris_of
from lastknown.search.case.keys import Spelling
from lastknown.search.case.log import Logged
from lastknown.search.case.values import whole
from lastknown.search.evidence.evidence import Clue
from lastknown.search.evidence.find import Find
from lastknown.search.evidence.sighting import Sighting
from lastknown.search.motion.objects import LostObject, find_object

MOST_THINGS = 6


def _lost(value: Any) -> dict[LostObject, int]:
    people = TypeAdapter(dict[str, Annotated[int, whole(1, 10_000)]]).validate_python(value)
    lost = {find_object(name): count for name, count in people.items()}
    if len({thing.key or thing.name for thing in lost}) < len(people):
        raise InputError("it names one object twice")
    if not 0 < len(lost) <= MOST_THINGS or not all(thing.moves for thing in lost):
        raise InputError(
            f"name 1 to {MOST_THINGS} things that drift, each with its number of people"
        )
    return lost


Lost = Annotated[dict[LostObject, int] | None, PlainValidator(_lost), Spelling(form="pairs")]


def subject_of(logged: Logged, lost: Sequence[LostObject]) -> LostObject | None:
    """The thing that a clue is of. None for debris, and for what is no clue."""
    entry = logged.entry
    if isinstance(entry, FoundEntry):
        thing = next(filter(entry.object.is_same_as, lost), None)
        if thing and entry.people is None:
            raise InputError(f"say how many `people` were found with this {thing.name}, even if 0")
        if entry.people and not thing:
            raise InputError("`people` can be found only with a thing that is under `lost`")
        return thing
    named = getattr(entry, "of", None)
    if not logged.clues or not (lost or named):
        return None
    if thing := next(
        filter(named.is_same_as, lost) if named else iter(lost[: len(lost) < 2]), None
    ):
        return thing
    names = ", ".join(each.name for each in lost) or "the things under `lost`"
    raise InputError(f"say which thing it is `of`: one of {names}")


def still_lost(lost: dict[LostObject, int], log: list[Logged]) -> dict[LostObject, int]:
    """People leave the search only by a find that is certain."""
    left = dict(lost)
    for logged in log:
        if isinstance(entry := logged.entry, FoundEntry) and entry.people and logged.evidence:
            thing = subject_of(logged, list(lost))
            assert thing
            left[thing] -= entry.people * (entry.credibility == 1)
            if left[thing] < 0:
                raise InputError(f"more people are found with {thing.name} than were lost with it")
    if not any(left.values()):
        raise InputError("everyone who was lost has been found")
    return {thing: people for thing, people in left.items() if people}


def clues_for(
    thing: LostObject, lost: list[LostObject], log: list[Logged]
) -> list[tuple[Clue, Clue]]:
    """Each that was logged, and what it is to this thing. Another thing left the start with it, in
    the same water, so the firmest and latest sight of that one counts as a shipmate's find."""
    pairs, others = [], dict[LostObject, list[Clue]]()
    for logged in log:
        subject, clues = subject_of(logged, lost), [c for c in logged.clues if c.credibility]
        if subject is thing or isinstance(logged.evidence, Find):
            pairs += [(clue, clue) for clue in clues]
        if subject and subject is not thing:
            others.setdefault(subject, []).extend(clues)
    for other, clues in others.items():
        adrift = [c for c in clues if isinstance(c, Sighting) and c.state != "under-way"]
        if adrift and not any(isinstance(clue, Find) for clue in clues):
            seen = max(adrift, key=lambda clue: (clue.credibility, clue.period))
            pairs.append((seen, _as_find(seen, other)))
    pairs.sort(key=lambda pair: pair[0].period)
    rows = iter(range(len(pairs)))
    return [(a, replace(b, row=next(rows)) if isinstance(b, Find) else b) for a, b in pairs]


def _as_find(seen: Sighting, thing: LostObject) -> Find:
    debris = debris_of(thing, seen.position, seen.error, seen.period)
    return Find(seen.name, seen.period, seen.credibility, debris)
