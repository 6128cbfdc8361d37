"""The `survival` key: one curve, the water's temperature, or either for each object."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import PlainValidator, TypeAdapter

from lastknown.earth.units import HOUR, format_duration, parse_water_temperature
from lastknown.errors import InputError
from lastknown.formats.validation import Entry
from lastknown.search.case.keys import Spelling, key
from lastknown.search.case.values import Duration, DurationOrZero, Flag, Probability, from_text
from lastknown.search.motion.objects import SUNKEN, LostObject, find_object
from lastknown.search.survival import IMMERSION_SHAPE, Curve, Survival, immersion_times, weibull


class ImmersionEntry(Entry):
    water_temperature: Annotated[float, from_text(parse_water_temperature), Spelling("12 C")] = key(
        "Water temperature", "For the people in the water. It gives a wide range."
    )
    flotation: Flag | None = key(
        "Flotation", "Whether they have lifejackets; by the object unless stated.", None
    )


class Stated(NamedTuple):
    """Under None is what holds for every object."""

    by_object: dict[LostObject | None, Curve | ImmersionEntry]

    def survival(self, objects: list[LostObject]) -> Survival:
        shared = self.by_object.get(None)
        if shared and not isinstance(shared, ImmersionEntry):
            return Survival([[shared]] * len(objects), is_shared=True)
        for named in filter(None, self.by_object):
            if not any(map(named.is_same_as, objects)):
                raise InputError(f"it names {named.name}, which is not in this case")
        if shared and not any(thing.is_person_afloat for thing in objects):
            raise InputError("the water's temperature tells only of a person in the water")
        curves, readings = zip(*map(self._of, objects), strict=True)
        return Survival(curves, readings=list(filter(None, readings)))

    def _of(self, thing: LostObject) -> tuple[list[Curve], str]:
        if thing is SUNKEN:
            return [lambda elapsed: (elapsed <= 0) * 1.0], ""
        named = (each for name, each in self.by_object.items() if name and name.is_same_as(thing))
        stated = next(named, self.by_object.get(None) if thing.is_person_afloat else None)
        if not isinstance(stated, ImmersionEntry):
            return ([stated], "") if stated else ([], f"{thing.name}: taken to live on")
        flotation = thing.has_flotation if stated.flotation is None else stated.flotation
        times = immersion_times(stated.water_temperature, flotation, thing.key == "PIW-4")
        least, most = (
            format_duration(t if t < HOUR else round(t / HOUR) * HOUR)
            for t in (times[0], times[-1])
        )
        return [weibull(each, IMMERSION_SHAPE) for each in times], (
            f"{thing.name} in water of {stated.water_temperature:.0f} °C: from {least} to {most}, "
            "by different models. People outlive them all, so this is no time to stop"
        )


def _one(value: Any) -> Curve | ImmersionEntry:
    """A table of time to the chance of being alive, or the time by which half have died."""
    if not isinstance(value, dict):
        # Few deaths early, and few survivors at twice the median.
        return weibull(TypeAdapter(Duration).validate_python(value), 3)
    if "water_temperature" in value:
        return ImmersionEntry.model_validate(value)
    table = {0.0: 1.0} | TypeAdapter(dict[DurationOrZero, Probability]).validate_python(value)
    times, alive = np.array(sorted(table.items())).T
    if (np.diff(alive) > 0).any():
        raise InputError("the chance of being alive cannot rise with time")
    return lambda elapsed: np.interp(elapsed, times, alive)


def _stated(value: Any) -> Stated:
    has_names = isinstance(value, dict) and value and all(name[:1].isalpha() for name in value)
    if has_names and not value.keys() & ImmersionEntry.known_keys():
        return Stated({find_object(name): _one(each) for name, each in value.items()})
    return Stated({None: ImmersionEntry.model_validate(value) if has_names else _one(value)})


StatedSurvival = Annotated[Stated | None, PlainValidator(_stated), Spelling(parts=ImmersionEntry)]
