"""Plans in a channel that bends round a headland, where no straight pattern fits."""

import numpy as np
import pytest
import shapely
from scenes import HOUR, at, inshore, offsets, place, square

HEADLAND = 1500  # the radius of the channel's middle
MIDDLE = np.r_[HEADLAND - 9000j, HEADLAND * np.exp(1j * np.linspace(0, np.pi)), -HEADLAND - 9000j]
WATER = shapely.LineString(np.c_[MIDDLE.real, MIDDLE.imag]).buffer(300, cap_style="flat")
START, SLIP = HEADLAND - 1000j, -HEADLAND - 1500j


def unit(more="", name="A", kind="small-boat", minutes=60, speed="10 kt"):
    when = f"start: {at(0.7)}, duration: {minutes} min, speed: {speed}"
    return f"{{name: {name}, kind: {kind}, {when}, sensor: {{sweep_width: 120 m}}, {more}}}"


@pytest.fixture
def planned(load, tmp_path):
    def plan(*units, more=""):
        river = f"river: {{at: {place(START)}, toward: 000, speed: 0.6 m/s}}"
        case = inshore(tmp_path, WATER, river, start=START, sigma="150 m", particles=20_000)
        return load(f"{case}assets: [{', '.join(units)}]\n{more}").plan()

    return plan


def line_of(plan, name="A"):
    points = offsets(plan.tracks[name].lat, plan.tracks[name].lon)
    return shapely.linestrings(points.real, points.imag)


def names_of(plan):
    return {each.name for each in plan.scored.proposal.taskings[0].patterns}


def test_a_boat_goes_round_the_land_and_gains_from_more_time(planned, tmp_path):
    bases = f"start_at: {place(SLIP)}, end_at: {place(SLIP)}"
    short, long = (planned(unit(bases, minutes=minutes)) for minutes in (60, 90))
    for plan in short, long:
        assert WATER.covers(line_of(plan))
        ends = shapely.get_coordinates(line_of(plan))[[0, -1]] @ [1, 1j]
        assert ends == pytest.approx([SLIP, SLIP], abs=0.5)
    assert line_of(short).length <= 10 * 1852 * 0.85 + 1
    assert long.pos > short.pos + 0.05
    assert short.to_dict()["assets"]["A"]["extra_hour"] > 0.05
    long.save(tmp_path / "briefing.pdf")


def test_with_no_transit_it_nears_the_limit(planned):
    plan = planned(unit())
    assert plan.pos > 0.75 * plan.ideal_pos


def test_a_keep_out_area_in_the_stream_is_passed(planned):
    plan = planned(unit(), more=f"keep_out: [{square(120, HEADLAND * 1j)}]\n")
    assert not line_of(plan).intersects(shapely.box(-120, HEADLAND - 120, 120, HEADLAND + 120))
    assert WATER.covers(line_of(plan))
    assert plan.pos > 0.65 * plan.ideal_pos


def test_a_second_boat_adds_to_the_first(planned):
    one, two = planned(unit(minutes=30)), planned(unit(minutes=30), unit(name="B", minutes=30))
    assert two.pos > max(one.ideal_pos, 0.85 * two.ideal_pos)


@pytest.mark.parametrize("pattern", ["drift-line", "shoreline"])
def test_the_pattern_asked_for_is_the_one_given(planned, pattern):
    assert names_of(planned(unit(f"pattern: {pattern}"))) == {pattern.replace("-", " ")}


def test_a_barrier_holds_its_line_and_catches_what_the_stream_brings(planned):
    plan = planned(unit("pattern: barrier, most_blocks: 1"))
    assert names_of(plan) == {"barrier"}
    box = shapely.oriented_envelope(line_of(plan).buffer(1))
    sides = np.abs(np.diff(shapely.get_coordinates(box) @ [1, 1j]))
    assert sides.min() < 10
    assert sides.max() < 650
    # In one crossing the stream brings 0.6 m/s × 2 min, which is less than a sweep width.
    assert plan.pos > 0.5


def test_a_helicopter_follows_the_channel_too(planned):
    plan = planned(unit(kind="helicopter", minutes=12, speed="60 kt"))
    assert plan.pos > 0.6 * plan.ideal_pos
    assert plan.tracks["A"].period.duration <= 0.2 * HOUR
