"""What the shore does to a drift, and what a drowning does to a search."""

import numpy as np
import pytest
import shapely
from scenes import HOUR, at, inshore, ladder, offsets, place, square, write_gpx

from lastknown import InputError

STRAIT = shapely.box(-5e4, -500, 5e4, 500)
LEE_SHORE = shapely.box(-5e4, -5e4, 1000, 5e4)
SLACK = "current: {speed: 0 kt}"


def test_an_even_spread_across_a_strait_stays_even(load, tmp_path):
    text = inshore(tmp_path, STRAIT, "current: {speed: 2 kt, toward: 090}", particles=40_000)
    belief = load(text).belief(at=at(3))
    shares = np.histogram(offsets(belief.lat, belief.lon).imag, 10, (-501, 501))[0] / len(
        belief.lat
    )
    assert belief.stranded == 0
    assert shares.sum() == pytest.approx(1)
    assert shares[1:-1] == pytest.approx(0.1, abs=0.02)
    assert shares.max() < 0.13


def test_nothing_leaks_out_of_a_jagged_pond(load, tmp_path):
    spikes = np.exp(2j * np.pi * np.arange(40) / 40) * np.tile([150, 900], 20)
    pond = shapely.Polygon(np.c_[spikes.real, spikes.imag])
    sea = "current: {speed: 1 kt, toward: 033}, wind: {speed: 6 kt, from: 100}, refloat: 20 min"
    belief = load(inshore(tmp_path, pond, sea, "person-in-water")).belief(at=at(48))
    points = offsets(belief.lat, belief.lon)
    assert shapely.contains_xy(pond.buffer(0.05), points.real, points.imag).all()


def test_the_shore_takes_the_wind_times_the_density_beside_it(load, tmp_path):
    """Stirred much faster than it is blown, a strait empties as exp(−w t ÷ its width)."""
    sea = (
        f"{SLACK}, current_error: {{sigma: 1 m/s, half_life: 1 h}}, "
        f"wind_error: none, refloat: never, "
        "wind: {speed: 2 m/s, from: 180}"
    )
    belief = load(inshore(tmp_path, STRAIT, sea, "{downwind: 1%}", particles=20_000)).belief(
        at=at(10)
    )
    assert belief.stranded == pytest.approx(1 - np.exp(-0.02 * 10 * HOUR / 1000), abs=0.025)


@pytest.mark.parametrize(
    ("stated", "left"), [("", 0.5), (", refloat: 6 h", 0.25), (", refloat: never", 1)]
)
def test_what_strands_floats_off_at_the_stated_rate(load, tmp_path, stated, left):
    rows = [(0, 20), (2.9, 20), (3.1, -20), (6, -20), (9, -20), (12, -20), (15, -20)]
    table = "".join(f"{at(hours)},{east},0\n" for hours, east in rows)
    (tmp_path / "wind.csv").write_text(f"time,east (m/s),north (m/s)\n{table}")
    sea = f"{SLACK}, current_error: none, wind_error: none, wind: wind.csv{stated}"
    case = load(inshore(tmp_path, LEE_SHORE, sea, "{downwind: 3%}"))
    assert case.belief(at=at(2.5)).stranded == pytest.approx(1)
    assert case.belief(at=at(15)).stranded == pytest.approx(left, abs=0.025)


def test_a_current_strands_things_only_if_it_is_surer_than_its_error(load, tmp_path):
    onshore = "current: {speed: 1 kt, toward: 090}, current_error: "
    sure, unsure = (
        load(inshore(tmp_path, LEE_SHORE, f"{onshore}{{sigma: {sigma}}}")).belief(at=at(4)).stranded
        for sigma in ("0.1 kt", "0.6 kt")
    )
    assert sure > 0.95
    assert unsure == 0


def drowning(folder, temperature="10 C", depth="5 m", knots=0, more="chance: 100%"):
    sea = f"current: {{speed: {knots} kt, toward: 090}}, current_error: none"
    story = f"drowning: {{water_temperature: {temperature}, depth: {depth}, {more}}}"
    return inshore(folder, STRAIT, sea, sigma="50 m", story=story)


def test_a_person_lies_where_the_current_had_carried_them(load, tmp_path):
    text = drowning(tmp_path, depth="20 m", knots=2, more="after: 5 min, chance: 100%")
    belief = load(text).belief(at=at(10))
    assert belief.on_bottom == pytest.approx(1, abs=0.01)
    carried = 2 * 1852 / 3600 * (300 + 20 / 0.5)
    assert np.median(offsets(belief.lat, belief.lon).real) == pytest.approx(carried, abs=5)


@pytest.mark.parametrize(
    ("temperature", "depth", "days", "risen"),
    [
        ("10 C", "5 m", 11.8, 0.45),
        ("50°F", "5 m", 11.8, 0.45),
        ("21.1 C", "5 m", 4.6, 0.45),
        ("21.1 C", "30 m", 30, 0.15),
        ("2 C", "5 m", 20, 0),
    ],
)
def test_a_body_rises_by_temperature_and_depth(load, tmp_path, temperature, depth, days, risen):
    belief = load(drowning(tmp_path, temperature, depth)).belief(at=at(24 * days))
    assert 1 - belief.on_bottom == pytest.approx(risen, abs=0.025)


def test_what_has_risen_drifts_on(load, tmp_path):
    belief = load(drowning(tmp_path, "26.7 C", knots=0.2)).belief(at=at(48))
    east, sunk = offsets(belief.lat, belief.lon).real, belief.snapshot.on_bottom
    assert east[sunk].max() < 350
    assert np.median(east[~sunk]) > 3000


@pytest.mark.parametrize(
    ("search", "finds_sunk"),
    [
        ("track: t.gpx, sensor: {side_scan: 200 m, pod: 99%}", True),
        ("track: t.gpx, sensor: {divers: 100 m, pod: 99%}", True),
        ("track: t.gpx, sensor: {sweep_width: 2 km, looks: bottom}", True),
        ("track: t.gpx, sensor: {sweep_width: 2 km, looks: surface}", False),
        (f"area: {square(450)}, pod: 100%, time: {at(3)}, looks: bottom", True),
        (f"area: {square(450)}, pod: 100%, time: {at(3)}, looks: surface", False),
    ],
)
def test_a_search_clears_the_bottom_or_the_surface_never_both(load, tmp_path, search, finds_sunk):
    write_gpx(tmp_path / "t.gpx", (ladder(900, 60, 12), np.linspace(2, 4, 24)))
    belief = load(drowning(tmp_path, more="chance: 70%") + f"evidence: [{{{search}}}]").belief()
    assert belief.pos == pytest.approx(0.7 if finds_sunk else 0.3, abs=0.025)
    assert belief.on_bottom == pytest.approx(0 if finds_sunk else 1, abs=0.02)


@pytest.mark.parametrize(("kind", "sunk"), [("sighting", 0), ("contact", 1)])
def test_a_sighting_is_of_the_surface_and_a_contact_of_the_bottom(load, tmp_path, kind, sunk):
    clue = f"evidence: [{{{kind}: {place(30)}, sigma: 30 m, credibility: 100%, time: {at(2)}}}]"
    belief = load(drowning(tmp_path, more="chance: 70%") + clue).belief()
    assert belief.on_bottom == pytest.approx(sunk, abs=0.001)


def test_a_search_that_could_be_of_either_is_refused(load, tmp_path):
    area = f"evidence: [{{area: {square(450)}, pod: 50%, time: {at(3)}}}]"
    with pytest.raises(InputError, match="surface or the bottom"):
        load(drowning(tmp_path) + area).belief()


def test_a_boat_must_become_a_person_before_it_can_drown(load, tmp_path):
    sea = f"{SLACK}, wind: {{speed: 0 kt}}"
    story = "drowning: {water_temperature: 8 C, depth: 9 m, chance: 50%}"
    with pytest.raises(InputError, match="is for a person in the water"):
        load(inshore(tmp_path, STRAIT, sea, "skiff", story=story)).belief()
    story += ", becomes: {object: person-in-water, after: 2 h, chance: 40%}"
    case = load(inshore(tmp_path, STRAIT, sea, "skiff", story=story))
    assert case.belief(at=at(1.9)).on_bottom == 0
    assert case.belief(at=at(3)).on_bottom == pytest.approx(0.2, abs=0.02)


def test_a_corner_that_holds_most_of_it_is_listed_and_shown_close_up(load, tmp_path):
    """A wind blows one story into a creek, and another drifts on the open sea."""
    creek = shapely.box(-3e4, -3e4, 0, 3e4) | shapely.box(-10, -100, 1500, 100)
    sea = f"{SLACK}, wind: {{speed: 10 kt, from: 270}}, refloat: never"
    text = inshore(tmp_path, creek, sea, "{downwind: 4%}", start=1400, particles=20_000)
    far = f"{{position: {place(-20_000)}, sigma: 2 km, time: {at(0)}}}"
    belief = load(text.replace("scenarios: [", f"scenarios: [{far}, ")).belief(at=at(3))
    (stretch,) = belief.to_dict()["stretches_ashore"]
    at_the_head = belief.snapshot.stranded & (offsets(belief.lat, belief.lon).real > 1300)
    assert 0.3 < stretch["share"] == pytest.approx(belief.weight @ at_the_head, abs=0.02)
    assert abs(offsets(stretch["lat"], stretch["lon"]) - 1500) < 150
    (inset,) = belief.plot().axes[0].child_axes
    assert any("Close up" in each.get_text() for each in inset.texts)
