"""The exports, loaded by the programs that crews use."""

import csv
import io
import json
import re
import shutil
import struct
import subprocess
import time
import zipfile

import numpy as np
import pypdfium2
import pytest
import shapely
from scenes import at, datum, offsets, place, square, write_shape

import lastknown

RING = shapely.box(-9000, -9000, 9000, 9000) - shapely.box(-1500, -1500, 1500, 1500)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A helicopter and a boat share a keep-out area, and a drone flies in the hole of its own."""
    folder = tmp_path_factory.mktemp("crews")
    write_shape(folder / "ring.geojson", RING)
    when = f"start: {at(2)}, duration: 30 min, sensor: {{sweep_width: 100 m}}"
    (folder / "case.yaml").write_text(
        f"format: 1\n{datum(sigma='800 m', sea='coast: none', particles=5000)}"
        f"keep_out: [{square(200, 12_000)}]\nassets:\n"
        f"  - {{name: Helo, kind: helicopter, speed: 90 kt, {when}}}\n"
        f"  - {{name: Boat, kind: small-boat, speed: 15 kt, {when}}}\n"
        f"  - {{name: Drone, kind: drone, speed: 10 m/s, altitude: 50 m, start_at: {place()},"
        f" keep_out: [ring.geojson], {when}}}\n"
    )
    lastknown.load(folder / "case.yaml").plan().save(folder / "all.zip")
    zipfile.ZipFile(folder / "all.zip").extractall(folder)
    return folder


def run(program, *words):
    if not shutil.which(program):
        pytest.skip(f"there is no {program} on PATH")
    return subprocess.run([program, *words], capture_output=True, text=True, check=True).stdout


def test_routes_survive_garmins_format(files):
    def points(kind, path):
        table = run("gpsbabel", "-r", "-i", kind, "-f", path, "-o", "unicsv", "-F", "-")
        rows = list(csv.DictReader(io.StringIO(table)))
        return np.array([(row["Latitude"], row["Longitude"]) for row in rows], float)

    run("gpsbabel", "-r", "-i", "gpx", "-f", files / "plan.gpx", "-o", "gdb", "-F", files / "a.gdb")
    before = points("gpx", files / "plan.gpx")
    assert len(before) > 40
    assert points("gdb", files / "a.gdb") == pytest.approx(before, abs=2e-6)


@pytest.mark.parametrize("name", ["plan.gpx", "plan.kml", "caltopo.json"])
def test_gdal_finds_every_unit_and_every_keep_out_area(files, name):
    listing = run("ogrinfo", "-al", "-q", files / name)
    for words in ("Helo", "Boat", "Drone", "KEEP OUT 1", "KEEP OUT 2 (Drone)"):
        # In GPX an area is several numbered routes, if it has a hole or a long edge.
        assert re.search(rf"= {re.escape(words)}( \d)?\n", listing)


def test_each_unit_has_one_page_with_its_keep_out_areas(files):
    pages = pypdfium2.PdfDocument(files / "briefing.pdf")
    texts = [" ".join(page.get_textpage().get_text_bounded().split()) for page in pages]
    sheets = [k for k, text in enumerate(texts) if "Look for" in text or "Sightings and" in text]
    assert np.diff(sheets).tolist() == [1, 1]
    assert all("Keep out 40°00.1" in texts[k] or "Keep out 39°59.8" in texts[k] for k in sheets)
    assert "10 m/s" in texts[sheets[2]]
    assert "sweep width 0.054 NM" in texts[sheets[0]]


def test_the_message_is_plain_text_in_short_lines(files):
    message = (files / "message.txt").read_text("ascii")
    assert max(map(len, message.splitlines())) <= 69
    assert "ORDERS FOR HELO" in message


def heartbeat():
    """Of a quadrotor, in MAVLink 1."""
    packet = bytes([9, 0, 1, 1, 0]) + struct.pack("<IBBBBB", 0, 2, 12, 0, 3, 3)
    check = 0xFFFF
    for byte in packet + bytes([50]):
        check ^= byte
        for _ in range(8):
            check = check >> 1 ^ 0x8408 * (check & 1)
    return b"\xfe" + packet + struct.pack("<H", check)


def test_mavsdk_imports_the_mission_and_its_fences_leave_the_hole_open(files):
    from mavsdk import ComponentType, Configuration, Mavsdk
    from mavsdk.plugins.mission_raw import MissionRaw

    (path,) = files.glob("*.plan")
    with Mavsdk(Configuration.create_with_component_type(ComponentType.GROUND_STATION)) as station:
        station.add_any_connection("raw://")  # bytes are handed over, and no socket is opened
        for _ in range(100):
            station.pass_received_raw_bytes(heartbeat())
            if station.system_count():
                break
            time.sleep(0.05)
        loaded = MissionRaw(station.get_systems()[0]).import_qgroundcontrol_mission(str(path))
    plan = json.loads(path.read_text())
    written = [item["params"][4:6] for item in plan["mission"]["items"] if item["command"] == 16]
    read = [(item.x / 1e7, item.y / 1e7) for item in loaded.mission_items if item.command == 16]
    assert np.array(read) == pytest.approx(np.array(written), abs=2e-7)

    rings = [offsets(*np.array(each["polygon"]).T) for each in plan["geoFence"]["polygons"]]
    assert len(loaded.geofence_items) == sum(map(len, rings))
    fenced = shapely.union_all([shapely.Polygon(np.c_[ring.real, ring.imag]) for ring in rings])
    assert fenced.symmetric_difference(RING).area < 1e-3 * RING.area
    flight = offsets(*np.array(read).T)
    assert not fenced.intersects(shapely.linestrings(flight.real, flight.imag))
