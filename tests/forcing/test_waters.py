"""Water that the chart lacks: from files, from corners, and from a stand-in for Overpass."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
import shapely
from scenes import at, corners, lat_lon, offsets, place, write_shape

import lastknown

INLAND = 46.0, 2.0  # the chart has no water for miles
CHARTED_SEA = 47.0, -6.0


def case_text(water="", origin=INLAND, start=0j):
    return (
        "particles: 2000\nobject: drifter\n"
        f"environment:\n  current: {{speed: 0.5 m/s, toward: 090}}\n  current_error: none\n"
        f"  refloat: never\n  {water}\n"
        f"scenarios: [{{position: {place(start, origin)}, sigma: 5 m, time: {at(0)}}}]\n"
    )


def reached(case, origin=INLAND):
    """How far east it has gone when all of it is ashore."""
    belief = case.belief(at(2))
    assert belief.stranded == pytest.approx(1)
    return belief.weight @ offsets(belief.lat, belief.lon, origin).real


def osm(ways, relations="", origin=INLAND):
    """Each way is its offsets and its tags. As Overpass writes it: nodes, ways, then relations."""
    numbers, nodes, lines = {}, "", ""
    for number, (points, tags) in enumerate(ways, 1):
        for point in (each for each in points if each not in numbers):
            numbers[point] = len(numbers) + 1
            lat, lon = lat_lon(point, origin)
            nodes += f'<node id="{numbers[point]}" lat="{lat:.7f}" lon="{lon:.7f}"/>\n'
        inner = "".join(f'<nd ref="{numbers[point]}"/>' for point in points)
        inner += "".join(f'<tag k="{key}" v="{value}"/>' for key, value in tags.items())
        lines += f'<way id="{number}">{inner}</way>\n'
    head = '<?xml version="1.0" encoding="UTF-8"?>\n<osm version="0.6" generator="Overpass API">\n'
    return f"{head}<note>ODbL</note>\n{nodes}{lines}{relations}\n</osm>\n"


def ring(half_side, centre=0j):
    return [*corners(half_side, centre), corners(half_side, centre)[0]]


LAKE = osm([(ring(1000), {"natural": "water"})])
WITH_ISLAND = osm(
    [(ring(1000), {}), (ring(100, 500), {})],
    '<relation id="1"><member type="way" ref="1" role="outer"/>'
    '<member type="way" ref="2" role="inner"/>'
    '<tag k="type" v="multipolygon"/><tag k="natural" v="water"/></relation>',
)


def test_a_position_on_land_is_told_the_ways_to_add_water(load):
    with pytest.raises(lastknown.InputError, match=r"(?s)on land.*--water.*\.osm\.pbf.*draw"):
        load(case_text()).belief(at(1))


@pytest.mark.parametrize(
    ("given", "bank"),
    [
        ("lake.geojson", 1000),
        (f"[{', '.join(place(each, INLAND) for each in corners(1000))}]", 1000),
        ("[lake.geojson, arm.geojson]", 1500),
        ("lake.osm", 1000),
        ("old.osm", 1000),
        ("island.osm", 400),
    ],
)
def test_what_drifts_in_added_water_strands_on_its_bank(load, tmp_path, given, bank):
    write_shape(tmp_path / "lake.geojson", shapely.box(-1000, -1000, 1000, 1000), INLAND)
    write_shape(tmp_path / "arm.geojson", shapely.box(900, -200, 1500, 200), INLAND)
    (tmp_path / "lake.osm").write_text(LAKE)
    (tmp_path / "old.osm").write_text(osm([(ring(1000), {"waterway": "riverbank"})]))
    (tmp_path / "island.osm").write_text(WITH_ISLAND)
    assert reached(load(case_text(f"water: {given}"))) == pytest.approx(bank, abs=5)


def test_a_lake_of_a_real_extract_holds_what_drifts_in_it(load, data):
    engolasters = 42.5195, 1.5685
    case = load(case_text(f"water: {data / 'maps/andorra.osm.pbf'}", engolasters))
    assert 10 < reached(case, engolasters) < 300
    assert "OpenStreetMap contributors" in str(case.belief(at(1)))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("lat,lon\n", "not an OpenStreetMap file"),
        (osm([(ring(1000), {"natural": "wood"})]), "no water"),
        (LAKE[:400], "damaged|no water"),
    ],
)
def test_a_file_with_no_water_is_refused(load, tmp_path, content, words):
    (tmp_path / "lake.osm").write_text(content)
    with pytest.raises(lastknown.InputError, match=words):
        load(case_text("water: lake.osm")).belief(at(1))


def test_a_position_that_is_moved_into_the_water_says_how_far(load, tmp_path):
    write_shape(tmp_path / "lake.geojson", shapely.box(300, -1000, 2000, 1000), INLAND)
    said = str(load(case_text("water: lake.geojson")).belief(at(0.1)))
    miles, bearing = re.search(r"([\d.]+) NM toward (\d+)", " ".join(said.split())).groups()
    assert 1852 * float(miles) == pytest.approx(310, abs=30)
    assert int(bearing) == pytest.approx(90, abs=15)


@pytest.fixture
def overpass(monkeypatch):
    """It answers with each of its `replies` in turn, and with the last one from then on."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            address = urlsplit(self.path)
            server.queries += parse_qs(address.query)["data"]
            reply = server.replies.pop(0) if server.replies[1:] else server.replies[0]
            reply = reply if address.path == "/api/interpreter" else 404
            reply = 406 if self.headers["User-Agent"].startswith("Python") else reply
            self.send_response(reply if isinstance(reply, int) else 200)
            self.end_headers()
            self.wfile.write(str(reply).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.queries, server.replies, server.waits = [], [LAKE], []
        monkeypatch.setenv("LASTKNOWN_OVERPASS", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("lastknown.forcing.service.wait", lambda s, _: server.waits.append(s))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(cli, overpass):
    def run(*options, origin=INLAND):
        if not Path("case.yaml").exists():
            Path("case.yaml").write_text(f"format: 1\nname: Secret\n{case_text('', origin)}")
        return cli("fetch", "case.yaml", "--water", *options)

    return run


def test_fetch_sends_one_box_and_the_case_then_runs_offline(fetch, overpass):
    status, out, said = fetch("--reach", "5 km", "--json")
    assert status == 0
    assert "Only that box is sent" in said
    assert "OpenStreetMap" in json.loads(out)["credits"][0]
    (query,) = overpass.queries
    (box,) = set(re.findall(r"\(([-\d.,]+)\)", query))
    south, west, north, east = map(float, box.split(","))
    sides = offsets(np.array([south, north]), np.array([west, east]), INLAND)
    assert sides == pytest.approx([-5000 - 5000j, 5000 + 5000j], abs=100)
    assert "Secret" not in query
    assert reached(lastknown.load("case.yaml")) == pytest.approx(1000, abs=5)
    assert len(overpass.queries) == 1


def test_a_fetched_coastline_takes_the_place_of_the_chart(fetch, overpass):
    southward = [700 + 40_000j, 700 + 0j, 700 - 40_000j]  # so the land is to the east
    overpass.replies = [osm([(southward, {"natural": "coastline"})], origin=CHARTED_SEA)]
    _, out, error = fetch(origin=CHARTED_SEA)
    assert "takes the place of the chart" in out, error
    assert reached(lastknown.load("case.yaml"), CHARTED_SEA) == pytest.approx(700, abs=5)


def test_a_busy_server_is_left_alone_for_half_a_minute(fetch, overpass):
    overpass.replies = [429, 504, LAKE]
    assert fetch()[0] == 0
    assert overpass.waits == [30, 30]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (400, "400"),
        (429, "busy"),
        (LAKE.replace("</osm>", "<remark> runtime error: timed out </remark></osm>"), "timed out"),
        (LAKE[:-30], "broken reply"),
        ("<html>Sign in</html>", "sign-in"),
        (osm([]), "no water"),
    ],
)
def test_a_failed_fetch_leaves_the_last_good_one(fetch, overpass, reply, words):
    fetch()
    before = {path: path.read_bytes() for path in Path().glob("[!.]*")}
    overpass.replies = [reply]
    status, _, said = fetch()
    assert status == 1
    assert words in " ".join(said.split())
    assert {path: path.read_bytes() for path in Path().glob("[!.]*")} == before


def test_too_wide_a_box_is_not_asked_for(fetch, overpass):
    status, _, said = fetch("--reach", "80 km")
    assert status == 1
    assert ".osm.pbf" in said
    assert overpass.queries == []
