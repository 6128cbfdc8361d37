"""The top of a case file, and the kinds of entry that its lists may hold."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import PlainValidator, ValidationInfo

from lastknown.earth.times import parse_zone
from lastknown.errors import InputError
from lastknown.formats.validation import Entry, validate
from lastknown.formats.yaml_document import Document
from lastknown.search.case import clues, land, locating, stories, tabled_sensors
from lastknown.search.case import evidence as searches
from lastknown.search.case import scenarios as plain
from lastknown.search.case.assets import AssetEntry
from lastknown.search.case.environment import EnvironmentEntry
from lastknown.search.case.format_1 import offsets_in_use
from lastknown.search.case.incident import IncidentEntry
from lastknown.search.case.keys import (
    EVIDENCE,
    SCENARIOS,
    SENSORS,
    Family,
    key,
)
from lastknown.search.case.lost import Lost
from lastknown.search.case.objects import Mix
from lastknown.search.case.survival import StatedSurvival
from lastknown.search.case.terrain import Segments, TerrainEntry
from lastknown.search.case.values import (
    NO,
    Area,
    Context,
    File,
    Probability,
    Text,
    Weight,
    Zone,
    in_own_zone,
    one_of,
    read_one_of,
    refuse_mixed,
    text_of,
    whole,
)
from lastknown.search.doubts import Doubt
from lastknown.search.problem import MOST_DOUBTS

FORMAT = 1
MOST_PARTICLES, MOST_WEIGHTS = 10_000_000, 10**9

# Importing these fills the families.
DECLARING = plain, stories, land, searches, clues, locating, tabled_sensors
__all__ = ["EVIDENCE", "SCENARIOS", "SENSORS", "CaseEntry", "Retracted", "context_of", "read_case"]


class Retracted(Entry):
    """It stays in the file and counts for nothing, so its files need not even exist."""

    name: str
    reason: str


def _evidence(value: Any, info: ValidationInfo) -> Any:
    if (
        isinstance(value, dict)
        and (reason := text_of(value.get("retracted", "no"))).lower() not in NO
    ):
        kind = EVIDENCE.kind_of(value)
        usual = "Entry" if not kind else value[kind.key] if kind.is_file else kind.key.capitalize()
        return Retracted(name=text_of(value.get("name") or usual), reason=reason)
    return read_one_of(EVIDENCE, value, info)


def _search(value: Any, info: ValidationInfo) -> Any:
    kinds = {
        k: kind for k, kind in EVIDENCE.items() if issubclass(kind.entry, searches.SearchEntry)
    }
    return read_one_of(Family(kinds), value, info)


class DoubtEntry(Entry):
    name: Text = key("Name", "What to call it.")
    works: Probability | None = key("Works", "The chance that it works at all.", None)
    sweep_width: dict[Probability, Weight] | None = key(
        "Sweep width", "Shares of the stated width, to weights.", None
    )

    def doubt(self, row: int) -> Doubt:
        self.require_one("works", "sweep_width")
        weights = self.sweep_width or {1.0: self.works or 0, 0.0: 1 - (self.works or 0)}
        refuse_mixed(weights.values())
        weights = {factor: weight for factor, weight in weights.items() if weight}
        if not 0 < len(weights) <= 20:
            raise InputError("a doubt needs from 1 to 20 possibilities with a weight above zero")
        total = sum(weights.values())
        return Doubt(self.name, row, tuple(weights), tuple(w / total for w in weights.values()))


class CaseEntry(Entry):
    format: int = key("Format", "1.")
    name: Text = key("Name", "What to call it.", "")
    timezone: Zone = key(
        "Time zone (optional)",
        "For times that give none. An entry's own comes before the case's.",
        None,
    )
    particles: Annotated[int, whole(100, MOST_PARTICLES)] = key(
        "Particles", "How many histories to draw.", 100_000
    )
    seed: Annotated[int, whole(0, 2**31)] = key("Seed", "Another number gives another sample.", 0)
    object: Mix | None = key(
        "Object", "A name from `lastknown objects`, exact leeway or a weighted mix.", None
    )
    lost: Lost = key(
        "All that is lost", "In place of an object: several at once, to the people with each.", None
    )
    incident: IncidentEntry = key("Incident", "For the search action plan.", IncidentEntry())
    scenarios: list[Annotated[plain.ScenarioEntry | plain.ElsewhereEntry, one_of(SCENARIOS)]] = key(
        "Scenarios", "The stories of what happened.", min_length=1, max_length=1000
    )
    environment: Annotated[EnvironmentEntry, in_own_zone(EnvironmentEntry)] = key(
        "Environment", "Current, wind and coast.", EnvironmentEntry()
    )
    terrain: TerrainEntry | None = key("Terrain", "Files that describe the ground.", None)
    segments: Segments = key("Segments", "A list, or a file of named areas and lines.", [])
    doubts: list[DoubtEntry] = key(
        "Doubts", "Unknowns that many sorties share.", [], max_length=MOST_DOUBTS
    )
    base_map: File | None = key("Base map", "A GeoTIFF for the page to draw under the map.", None)
    survival: StatedSurvival = key(
        "Survival",
        "Times to the chance of being alive, the time by which half have died, or a "
        "water_temperature; or one of those for each object.",
        None,
    )
    keep_out: list[Area] = key("Keep out", "Areas that no track may enter.", [])
    assets: list[Annotated[AssetEntry, in_own_zone(AssetEntry)]] = key(
        "Assets", "The units to plan for.", [], max_length=64
    )
    own_plan: list[Annotated[searches.SearchEntry, PlainValidator(_search)]] = key(
        "Own plan", "Searches to score beside the plan.", []
    )
    evidence: list[Annotated[searches.EvidenceEntry | Retracted, PlainValidator(_evidence)]] = key(
        "Evidence", "Searches, clues and buoys.", []
    )


def _check_weights(case: CaseEntry, document: Document) -> None:
    """Those that are compared across the entries of a list."""
    told = [each for each in case.scenarios if isinstance(each, plain.ScenarioEntry)]
    bets = {
        "scenarios": [each.bets or {} for each in told],
        "segments": [each.bets for each in case.segments],
    }
    if not any(bets["scenarios"]):
        with document.at("scenarios"):
            refuse_mixed((each.weight for each in told), "the weights (1 where none is given)")
    for section, choices in bets.items():
        with document.at(section):
            for person in dict.fromkeys(person for own in choices for person in own):
                refuse_mixed((own.get(person, 0) for own in choices), f"the bets of {person}")


def context_of(document: Document, folder: Path) -> Context:
    top = document.data if isinstance(document.data, dict) else {}
    with document.at("format"):
        if "format" not in top:
            raise InputError(f"a case begins with `format: {FORMAT}`; `lastknown new` writes one")
        if top["format"] != str(FORMAT):
            raise InputError(
                f"this version of lastknown reads format {FORMAT}, not {top['format']}"
            )
    with document.at("timezone"):
        zone = parse_zone(text_of(top["timezone"])) if "timezone" in top else None
    return Context(folder, zone, offsets_in_use(top))


def read_case(document: Document, context: Context) -> CaseEntry:
    case = validate(CaseEntry, document, context)
    _check_weights(case, document)
    if case.particles * len(case.evidence) > MOST_WEIGHTS:
        raise InputError(
            f"{document.place(('particles',))}: particles times entries of evidence is more than "
            f"{MOST_WEIGHTS:,}; use fewer particles, or join tracks into one file"
        )
    return case
