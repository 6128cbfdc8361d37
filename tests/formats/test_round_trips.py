"""Writing, then reading, each format."""

import csv
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lastknown.earth.geodesy import offset_between
from lastknown.earth.times import format_iso
from lastknown.earth.track import Track
from lastknown.formats.features import line_of
from lastknown.formats.geojson import write_caltopo, write_features
from lastknown.formats.gpx import Route, write_gpx
from lastknown.formats.kml_writer import write_kml
from lastknown.formats.missions import Mission, write_plan
from lastknown.formats.shapes import read_area, read_shapes
from lastknown.formats.tables.table import read_table, write_table
from lastknown.formats.tracks import read_track

quick = settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
MAPS = [("a.geojson", write_features), ("a.json", write_caltopo), ("a.kml", write_kml)]
names = st.text("aZ9éЖ救<>&\"',;#$]", min_size=1, max_size=12)


@st.composite
def tracks(draw):
    """Some of them cross 180°."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    start = [[draw(st.floats(1, 80)) * random.choice([-1, 1])], [draw(st.sampled_from([-70, 180]))]]
    lat, lon = start + random.normal(0, 0.01, (2, draw(st.integers(2, 20)))).cumsum(axis=1)
    time = 1.7e9 + random.integers(2000, 600_000, len(lat)).cumsum() / 1000
    return Track.through(draw(names), lat, lon, time)


def apart(one, other):
    return np.abs(offset_between(one.lat, one.lon, other.lat, other.lon)).max()


def write_csv(path, tracks):
    (t,) = tracks
    times = list(map(format_iso, t.time))
    write_table(path, {"unit": [t.name] * len(times), "time": times, "lat": t.lat, "lon": t.lon})


@quick
@pytest.mark.parametrize(("name", "write"), [("a.gpx", write_gpx), ("a.csv", write_csv)])
@given(track=tracks())
def test_a_timed_track(tmp_path, name, write, track):
    write(tmp_path / name, [track])
    back = read_track(tmp_path / name, unit=track.name)
    assert apart(back, track) < 0.02
    assert back.time == pytest.approx(track.time, abs=2e-3)


@quick
@given(track=tracks())
def test_a_mission(tmp_path, track):
    level = np.ones(len(track.lat))
    write_plan(tmp_path / "a.plan", Mission(track, 60 * level, 10 * level, False, [], 60))
    (back,) = read_track(tmp_path / "a.plan").pieces()
    after_takeoff = Track.through("", back.lat[1:], back.lon[1:])
    assert apart(after_takeoff, track) < 0.02


@quick
@pytest.mark.parametrize(("name", "write"), MAPS)
@given(track=tracks())
def test_a_line(tmp_path, name, write, track):
    write(tmp_path / name, [(line_of(track), {"name": track.name})])
    assert read_track(tmp_path / name).length == pytest.approx(track.length, abs=2)
    for shape, properties in read_shapes(tmp_path / name):
        assert properties["name"].startswith(track.name)
        assert np.abs(shape.bounds).max() <= 180


@pytest.mark.parametrize(("name", "write"), MAPS)
@pytest.mark.parametrize("west", [-70, 179.5])
def test_an_area_with_a_hole(tmp_path, name, write, west):
    area = shapely.box(west, 1, west + 1, 2) - shapely.box(west + 0.1, 1.2, west + 0.3, 1.4)
    write(tmp_path / name, [(area, {"name": "A"})])
    back = read_area(tmp_path / name)
    assert (back.area, back.length) == pytest.approx((area.area, area.length))


@quick
@given(st.lists(st.tuples(names, st.floats(-1e9, 1e9)), min_size=1, max_size=8))
def test_a_table(tmp_path, rows):
    texts, numbers = zip(*rows, strict=True)
    write_table(tmp_path / "a.csv", {"name": texts, "value": np.array(numbers)})
    table = read_table(tmp_path / "a.csv")
    assert (table.texts(0), list(table.numbers(1))) == (list(texts), list(numbers))


def test_a_name_stays_text_in_kml_and_csv(tmp_path):
    name = '=HYPERLINK("x")<img src=y>]]>\x07'
    write_kml(tmp_path / "a.kml", [(shapely.Point(1, 2), {"name": name, "description": name})])
    root = ElementTree.parse(tmp_path / "a.kml")
    assert root.findtext(".//{*}name") == name.replace("\x07", " ")
    assert "<img" not in root.findtext(".//{*}description")
    write_table(tmp_path / "a.csv", {name: [name]})
    assert [row[0][:2] for row in csv.reader((tmp_path / "a.csv").open())] == ["'="] * 2


def test_a_long_route_is_cut_to_fit_old_receivers(tmp_path):
    track = Track.through("A", *np.linspace([1, 1], [2, 2], 600).T)
    write_gpx(tmp_path / "a.gpx", [], [Route.numbered(track, "A")])
    routes = ElementTree.parse(tmp_path / "a.gpx").iterfind("{*}rte")
    numbers = [[int(p.findtext("{*}name")[2:]) for p in r.iterfind("{*}rtept")] for r in routes]
    assert [(each[0], each[-1]) for each in numbers] == [(1, 250), (250, 499), (499, 600)]
