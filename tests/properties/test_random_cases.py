"""Random cases that pair every kind of scenario with every kind of evidence, and what must hold of
them whatever the right answer is."""

import json
import zlib
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import cycle, product
from pathlib import Path

import numpy as np
import pytest
from scenes import ORIGIN, at, ladder, lat_lon, write_gpx, write_raster

import lastknown
from lastknown.earth.positions import parse_position
from lastknown.search.case.keys import SQUARE
from lastknown.search.case.schema import EVIDENCE, SCENARIOS, SENSORS
from lastknown.search.domain import Domain

DOMAINS = SEA, SEABED, LAND = tuple(Domain)
DATE_LINE = ORIGIN[0], 180.0
BY_THE_LIGHT = {"visual", "over_land", "signal", "goggles"}
WEATHER = {
    "current": {"speed": "0.3 kt", "toward": "080"},
    "wind": {"speed": "8 kt", "from": "250"},
}


def kinds(family, domain):
    return sorted(kind.key for kind in family.offered(domain))


def pairs():
    """Each pair once, in one of the domains that have both."""
    for turn, (scenario, evidence) in enumerate(product(sorted(SCENARIOS), sorted(EVIDENCE))):
        shared = [
            each for each in SCENARIOS[scenario].domains if each in EVIDENCE[evidence].domains
        ]
        if shared:
            yield shared[turn % len(shared)], scenario, evidence


PAIRS = list(pairs())
# Plans take longer, so there each kind is met once or twice, and not in every pair.
PLANNED = [
    (domain, scenario, evidence, sensor)
    for domain in DOMAINS
    for scenario, evidence, sensor in zip(
        kinds(SCENARIOS, domain)[:: 1 if domain == SEA else -1][: 6 if domain == SEA else 3],
        cycle(kinds(EVIDENCE, domain)),
        cycle(kinds(SENSORS, domain)),
    )
]


@dataclass(frozen=True)
class Incident:
    folder: Path
    data: dict
    path: np.ndarray  # of a sortie that has been searched
    hours: np.ndarray
    origin: tuple = ORIGIN

    def having(self, **keys):
        return replace(self, data=self.data | keys)

    def load(self):
        origin, folder = self.origin, self.folder
        write_gpx(folder / "searched.gpx", ([-4000 - 900j, 4000 + 900j], [2, 2.4]), origin=origin)
        write_gpx(folder / "ship.gpx", ([-5000, 5000], [-0.5, 1.5]), origin=origin)
        write_gpx(folder / "sortie.gpx", (self.path, self.hours), origin=origin)
        write_raster(folder / "prior.tif", np.outer([1, 3, 2], [2, 1, 1]), 1500, origin=origin)
        write_raster(
            folder / "sight.tif", np.tile([0.2, 1, 0.5, 0.9], (60, 15)), 1500, origin=origin
        )
        fixes = zip(map(at, range(5)), *lat_lon(np.arange(5) * (700 + 200j), origin), strict=True)
        rows = "".join("{},{},{}\n".format(*fix) for fix in fixes)
        (folder / "marker.csv").write_text(f"time,lat,lon\n{rows}")
        (folder / "case.yaml").write_text(json.dumps(moved(self.data, origin[1] - ORIGIN[1])))
        return lastknown.load(folder / "case.yaml")


def moved(value, degrees):
    if isinstance(value, dict):
        return {key: moved(item, degrees) for key, item in value.items()}
    if isinstance(value, list):
        return [moved(item, degrees) for item in value]
    with suppress(lastknown.InputError):
        if isinstance(value, str) and value.endswith("W"):
            lat, lon = parse_position(value)
            return f"{lat:.7f}, {(lon + degrees + 180) % 360 - 180:.7f}"
    return value


def incident(folder, domain, scenario, evidence, sensor=None):
    rng = np.random.default_rng(zlib.crc32(f"{domain} {scenario} {evidence}".encode()))
    thing = {SEA: {"skiff": 1, "person-in-lifejacket": 1}, SEABED: "wreck", LAND: "lost-person"}
    story = SCENARIOS["last_seen" if domain == LAND else "position"].example | {"name": "Datum"}
    if domain == SEA and rng.random() < 0.5:
        story |= {"becomes": {"object": "person-in-water", "after": f"{rng.uniform(4, 7):.2f} h"}}
    elif domain != LAND and rng.random() < 0.5:
        story |= {"then": [{"run": "30 min", "speed": "3 kt"}]}
    elif domain == LAND and rng.random() < 0.5:
        story |= {"still_moving": "40%"}
    gear = SENSORS[sensor or rng.choice(kinds(SENSORS, domain))].example
    if gear.keys() & {"signal", "homing"}:
        carriers = ["skiff"] + ["person-in-water"] * ("becomes" in story)
        gear = gear | {"carried_by": carriers if domain == SEA else thing[domain]}
    if rng.random() < 0.4:
        gear = gear | {"effectiveness": "sight.tif"}
    sortie = {"track": "sortie.gpx", "sensor": gear, "reliability": rng.choice(["100%", "70%"])}
    data = {
        "format": 1,
        "particles": 8000,
        "seed": int(rng.integers(1000)),
        "object": thing[domain],
        "environment": WEATHER | {"coast": "none"},
        "scenarios": [story, SCENARIOS[scenario].example],
        "evidence": [
            EVIDENCE[evidence].example,
            sortie,
            EVIDENCE["sighting"].example | {"time": at(4)},
        ],
    }
    if domain == LAND:
        data["segments"] = [{"name": "Meadow", "area": SQUARE, "bets": {"A": 1}}]
    corners = ladder(6000, 700, 8) * np.exp(6j * rng.random()) + 1500 * (domain == SEA)
    hours = np.linspace(4, 7, 361)
    return Incident(folder, data, np.interp(hours, np.linspace(4, 7, 16), corners), hours)


def answers(belief):
    return {"pos": belief.pos, **belief.scenarios}


@pytest.mark.parametrize(("domain", "scenario", "evidence"), PAIRS)
def test_beliefs(tmp_path, domain, scenario, evidence):
    case = incident(tmp_path, domain, scenario, evidence)
    belief, (entry, sortie, sighting) = case.load().belief(at(8)), case.data["evidence"]
    expected = answers(belief)

    backwards = case.having(evidence=[sighting, sortie, entry]).load().belief(at(8))
    assert (backwards.weight == belief.weight).all()

    repeats = [sortie, sighting] + [entry] * ("pod" not in entry)  # ground can be searched twice
    twice = case.having(evidence=[entry, sortie, sighting, *repeats]).load().belief(at(8))
    assert answers(twice) == pytest.approx(expected, abs=1e-6)

    cut = int(np.random.default_rng(case.data["seed"]).integers(40, 320))
    for name, part in (("early.gpx", slice(cut + 1)), ("late.gpx", slice(cut, None))):
        write_gpx(tmp_path / name, (case.path[part], case.hours[part]))
    halves = [sortie | {"track": name} for name in ("early.gpx", "late.gpx")]
    split = case.having(evidence=[entry, *halves, sighting]).load().belief(at(8))
    assert answers(split) == pytest.approx(expected, abs=0.004)

    if not sortie["sensor"].keys() & BY_THE_LIGHT:  # it is night there
        across = replace(case, origin=DATE_LINE).load().belief(at(8))
        # Steering draws histories afresh, so there a change in rounding gives another sample.
        assert answers(across) == pytest.approx(expected, abs=0.05 if domain == SEA else 0.01)

    def pos_at(reliability):
        lone = sortie | {"reliability": reliability}
        return case.having(evidence=[lone]).load().belief(at(8)).pos

    assert pos_at("40%") == pytest.approx(0.4 * pos_at("100%"), rel=0.02)


@pytest.mark.parametrize(("domain", "scenario", "evidence", "sensor"), PLANNED)
def test_plans(tmp_path, domain, scenario, evidence, sensor):
    case = incident(tmp_path, domain, scenario, evidence, sensor).having(particles=30_000)
    rng = np.random.default_rng(case.data["seed"])
    kind, speed = {
        SEA: ("small-boat", "15 kt"),
        SEABED: ("submersible", "4 kt"),
        LAND: ("drone", "9 m/s"),
    }[domain]
    # It was on scene before the last search ended, at hour 7.
    unit = {"name": "A", "kind": kind, "speed": speed, "start": at(6), "duration": "3 h"}
    unit |= {
        "sensor": case.data["evidence"][1]["sensor"],
        "most_blocks": 2,
        "least_spacing": "150 m",
    }
    if domain == LAND:
        unit |= {"pattern": "parallel", "battery": "1 h", "start_at": "40 00N 040 00W"}
    elif rng.random() < 0.5:
        unit |= {"start_at": "39 59N 040 02W", "turn_time": "30 s"}

    def planned(*units):
        plan = case.having(assets=list(units)).load().plan()
        # The limit that is shown is never below the plan, so this asks it of the allocation itself.
        assert plan.pos < 1.03 * plan.scored.proposal.ideal.pos + 0.005
        return plan

    plan = planned(unit)
    assert plan.tracks["A"].period.start >= case.load().file.log[1].evidence.period.end

    plan.save(tmp_path / "plan.gpx")
    before = case.load().file
    flown_ = {"track": "plan.gpx", "asset": "A", "kind": kind, "sensor": unit["sensor"]}
    after = (
        case.having(evidence=[*case.data["evidence"], flown_]).load().belief().snapshot.posterior
    )
    unfound = lastknown.api.Case(before).belief().snapshot.posterior
    assert found_share(unfound, after) == pytest.approx(plan.pos, rel=0.05, abs=0.004)

    # Each needs another plan, so the cases take them in turn. Every domain meets all three.
    match PLANNED.index((domain, scenario, evidence, sensor)) % 3:
        case 0:
            halved = planned(unit | {"reliability": "50%"})
            assert halved.pos == pytest.approx(plan.pos / 2, rel=0.04, abs=0.002)
        case 1:
            assert planned(unit | {"duration": "4 h"}).pos > plan.pos - 0.002
        case 2:
            second = unit | {"name": "B", "reliability": "60%"}
            assert planned(unit, second).pos > plan.pos - 0.002


def found_share(before, after):
    """The chance that the last search found it, given the others: the fall in what is unfound."""
    last = after.misses[-1]
    weights = after.weights / np.maximum(last, 1e-30)
    return before.located * float(1 - 1 / weights.sum())
