import re

import pytest
from PIL import Image

import lastknown
from lastknown.demo import scorpion


def test_doubting_the_beacons_brings_probability_back(cli):
    status, out, _ = cli("demo", "af447")
    trusting, doubting = map(float, re.findall(r"holds ([\d.]+)%", out))
    assert status == 0
    assert doubting > 5 * trusting


def test_the_fisherman_narrows_the_map(cli):
    before, after = map(float, re.findall(r"50% region +([\d.]+)", cli("demo", "palomares")[1]))
    assert after < before / 5


def test_the_hikers_plan_is_logged_at_its_own_pos(cli):
    out = cli("demo", "hiker")[1]
    planned, logged = (
        float(re.search(rf"{row} +([\d.]+)%", out)[1]) for row in ("POS", "POS so far")
    )
    assert logged == pytest.approx(planned, abs=0.3)


def test_the_scorpions_map_is_the_published_one_and_is_replayed(tmp_path):
    story = "\n".join(scorpion.play(tmp_path, days=3, longest=3))
    found = dict(re.findall(r"(lastknown|Fixed squares|dead sonar) .* ([\d.]+)%\n", story))
    assert float(found["lastknown"]) > float(found["Fixed squares"])
    assert Image.open(tmp_path / "2-search.gif").n_frames == 4
    belief = lastknown.load(tmp_path / "case.yaml").belief()
    north = (belief.lat - scorpion.WRECK.lat) * 110_900 - 168
    east = (belief.lon - scorpion.WRECK.lon) * 93_540 + 168
    e5 = (north > 0) & (north < 1852) & (east > -1556) & (east < 0)
    f6 = (north > -1852) & (north < 0) & (east > 0) & (east < 1556)
    assert (e5.mean(), f6.mean()) == pytest.approx((0.125, 0.0085), abs=0.0008)


@pytest.mark.parametrize("name", ["river", "strait"])
def test_an_inshore_plan_is_logged_at_its_own_pos(cli, name):
    out = cli("demo", name)[1]
    planned, logged = (
        float(re.search(rf"{row} +([\d.]+)%", out)[1]) for row in ("POS", "POS so far")
    )
    assert logged == pytest.approx(planned, abs=2)
