"""A raft and people in the water, all lost at once; and how long they may live."""

import numpy as np
import pytest
from scenes import HOUR, NM, at, moments, offsets, place, square

from lastknown import InputError
from lastknown.search.survival import immersion_times

SEA = "environment: {current: {speed: 0 kt}, wind: {speed: 20 kt, from: 270}, coast: none}\n"
RAFT, SWIMMER = "life-raft", "person-in-lifejacket"
BOTH = f"lost: {{{RAFT}: 3, {SWIMMER}: 1}}"


def case(what=BOTH, evidence="", starts=(0j,), more=""):
    stories = (f"{{position: {place(at_)}, sigma: 0.5 NM, time: {at(0)}}}" for at_ in starts)
    lists = f"scenarios: [{', '.join(stories)}]\nevidence: [{evidence}]"
    return f"particles: 40000\n{what}\n{SEA}{lists}\n{more}"


def cloud(belief, name):
    weights, points = belief.snapshot.things[name].weights, offsets(belief.lat, belief.lon)
    mean = weights @ points
    return mean, np.sqrt(weights @ np.abs(points - mean) ** 2 / 2)


def test_each_drifts_as_it_would_alone(load):
    belief = load(case()).belief(at(12))
    for name in RAFT, SWIMMER:
        assert cloud(belief, name) == pytest.approx(
            moments(load(case(f"object: {name}")).belief(at(12))), rel=0.04
        )


def test_a_search_for_the_raft_does_not_make_the_swimmer_likelier(load):
    pattern = f"pattern: parallel, start_point: {place(-2 * NM - 5j * NM)}, heading: 090, legs: 6"
    pattern += (
        f", leg_length: 12 NM, track_spacing: 2 NM, first_turn: left, speed: 150 kt, time: {at(4)}"
    )
    search = f"{{{pattern}, sensor: {{sweep_width: {{{RAFT}: 2 NM, {SWIMMER}: 0 NM}}}}}}"
    told = load(case(evidence=search)).belief().to_dict()
    alone = load(case(f"object: {RAFT}", search)).belief().pos
    assert 0.6 < told["lost"][RAFT]["pos"] == pytest.approx(alone, abs=0.01)
    assert told["lost"][SWIMMER]["pos"] == 0
    assert told["objects"] == pytest.approx({RAFT: 0.75, SWIMMER: 0.25})
    assert told["pos"] == pytest.approx(0.75 * alone, abs=0.01)


def test_missing_both_counts_twice_against_a_story(load):
    search = f"{{area: {square(20 * NM)}, pod: 60%, time: {at(2)}}}"
    belief = load(case(evidence=search, starts=(0j, 90j * NM))).belief()
    assert belief.scenarios["Scenario 1"] == pytest.approx(0.4**2 / (0.4**2 + 1), abs=0.002)


def test_a_raft_that_is_found_leaves_the_search_and_tells_of_the_water(load):
    blind, _ = cloud(before := load(case()).belief(at(12)), SWIMMER)
    north_of_forecast = cloud(before, RAFT)[0] + 4j * NM
    find = f"found: {place(north_of_forecast)}, object: {RAFT}, sigma: 100 m"
    find += f", credibility: 100%, time: {at(12)}"
    with pytest.raises(InputError, match="how many `people`"):
        load(case(evidence=f"{{{find}}}")).belief()
    belief = load(case(evidence=f"{{{find}, people: 3}}")).belief()
    assert list(belief.to_dict()["lost"]) == [SWIMMER]
    assert (cloud(belief, SWIMMER)[0] - blind).imag > 0.5 * NM
    doubtful = load(case(evidence=f"{{{find.replace('100%', '60%')}, people: 3}}")).belief()
    assert list(doubtful.to_dict()["lost"]) == [RAFT, SWIMMER]


def test_a_sighting_pins_its_own_thing_and_only_nudges_the_other(load):
    seen = f"sighting: {place(9 * NM + 2j * NM)}, sigma: 100 m, credibility: 100%, time: {at(12)}"
    with pytest.raises(InputError, match="which thing it is `of`"):
        load(case(evidence=f"{{{seen}}}")).belief()
    belief = load(case(evidence=f"{{{seen}, of: {RAFT}}}")).belief()
    (raft, tight), (swimmer, loose) = cloud(belief, RAFT), cloud(belief, SWIMMER)
    assert (raft, tight) == pytest.approx((9 * NM + 2j * NM, 100), abs=30)
    assert loose > NM
    assert swimmer.real < 6 * NM
    assert belief.to_dict()["clues"] == {"Sighting": pytest.approx(1)}


def test_a_plan_goes_where_most_lives_are(load, tmp_path):
    helo = f"name: A, kind: helicopter, speed: 90 kt, start: {at(20)}, duration: 1 h"
    helo = f"assets: [{{{helo}, sensor: {{sweep_width: 1 NM}}}}]"
    helo += "\nsurvival: {water_temperature: 24 C}"

    def plan(in_raft, swimming):
        return load(case(f"lost: {{{RAFT}: {in_raft}, {SWIMMER}: {swimming}}}", more=helo)).plan()

    for people, first, second in (((9, 1), RAFT, SWIMMER), ((1, 9), SWIMMER, RAFT)):
        told = (planned := plan(*people)).to_dict()
        each = told["lost"]
        assert each[first]["pos"] > each[second]["pos"]
        assert told["pos"] == pytest.approx(0.9 * each[first]["pos"] + 0.1 * each[second]["pos"])
        assert each[RAFT]["alive"] == pytest.approx(each[RAFT]["pos"])
        low, high = each[SWIMMER]["alive_range"]
        assert low < each[SWIMMER]["alive"] < high < each[SWIMMER]["pos"]
    planned.save(tmp_path / "a.zip")
    assert "no time to stop" in " ".join(str(planned).split())


def test_only_those_in_the_water_drown(load):
    text = case().replace(
        "sigma: 0.5 NM",
        "sigma: 0.5 NM, drowning: {water_temperature: 9 C, depth: 20 m, chance: 80%}",
    )
    assert load(text).belief(at(3)).on_bottom == pytest.approx(0.8 / 4, abs=0.01)


@pytest.mark.parametrize(
    ("celsius", "with_flotation", "without"),
    [(5, [1, 2.2, 5.3, 24], 3.6), (10, [2, 2.9, 11.9, 24], 5.7), (15, [4.6, 6, 21.2, 24], 9.0)],
)
def test_the_published_survival_times(celsius, with_flotation, without):
    assert np.array(immersion_times(celsius, True, False)) / HOUR == pytest.approx(
        with_flotation, abs=0.06
    )
    assert pytest.approx(without, abs=0.06) in [
        each / HOUR for each in immersion_times(celsius, False, False)
    ]


def test_the_cold_counts_from_the_capsize(load):
    def alive(story):
        text = case("object: skiff", more="survival: {person-in-water: 2 h}").replace(
            "sigma: 0.5 NM", f"sigma: 0.5 NM, {story}"
        )
        text += f"\nevidence: [{{area: {square(10)}, pod: 1%, time: {at(7)}}}]"
        return load(text.replace("evidence: []\n", "")).review().to_dict()["alive"][0]

    assert alive("becomes: {object: person-in-water, after: 5 h, chance: 100%}") == pytest.approx(
        0.5, abs=0.001
    )
