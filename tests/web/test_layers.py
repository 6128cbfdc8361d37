"""What the page draws, against plain arithmetic."""

import base64
import io

import numpy as np
import pytest
import rasterio
from PIL import Image
from scenes import EXACT, HOUR, T0, at, datum, square

from lastknown.earth.geodesy import Window
from lastknown.formats.base_map import read_base_map
from lastknown.search.report.belief_series import BeliefSeries
from lastknown.search.report.overlay import probability_layer


def test_every_stop_of_the_slider_is_the_map_for_that_time(load):
    search = f"evidence: [{{area: {square(3000)}, pod: 80%, time: {at(2)}}}]\n"
    case = load(datum("drifter", sea="current: {speed: 1 kt, toward: 90}", particles=2000) + search)
    series = BeliefSeries.of(case.file, [], T0 + 3.1 * HOUR)
    assert (series.times[0], series.opening) == (T0, T0 + 2 * HOUR)
    for hours in (0, 2, 3.1, 12):
        shown, asked = (
            series.snapshot(series.times.index(T0 + hours * HOUR)),
            case.belief(at(hours)),
        )
        assert np.allclose(shown.posterior.lon[0], asked.lon, rtol=0, atol=1e-6)
        assert np.allclose(shown.posterior.weights, asked.weight)


def test_a_hole_further_on_in_the_forecast_only_shortens_the_slider(load, tmp_path):
    rows = "".join(f"{at(hour)},1,0\n" for hour in (0, 1, 2, 3, 4, 30))
    (tmp_path / "tide.csv").write_text("time,east (m/s),north (m/s)\n" + rows)
    case = load(datum("drifter", sea=f"current: tide.csv, {EXACT}", particles=500))
    assert BeliefSeries.of(case.file, [], T0 + 3 * HOUR).times[-1] == T0 + 3 * HOUR


def test_the_picture_is_in_mercator_and_its_scale_is_true(load):
    layer = probability_layer(load(datum(sigma="100 NM", origin=(70, 0))).belief().snapshot.map)
    picture = np.array(Image.open(io.BytesIO(base64.b64decode(layer["image"].split(",")[1]))))
    (south, _), (north, _) = layer["bounds"]
    low, peak, high = np.log(np.tan(np.pi / 4 + np.radians([south, 70, north]) / 2))
    row = np.nonzero(picture > 200)[0].mean() + 0.5
    assert row / len(picture) == pytest.approx((high - peak) / (high - low), abs=0.012)
    assert layer["ticks"][-1] == pytest.approx(100 / (2 * np.pi * 100**2), rel=0.1)


@pytest.mark.parametrize("indexed", [False, True])
def test_a_base_map_keeps_its_colours_and_its_place(tmp_path, indexed):
    """Two kilometres of UTM zone 24, red in the north and blue in the south."""
    bands = [[[0], [1]]] if indexed else [[[255], [0]], [[0], [0]], [[0], [255]]]
    cells = np.array(bands, np.uint8).repeat(50, 1).repeat(100, 2)
    corner = rasterio.Affine(20, 0, 499_000, 0, -20, 4_428_757)  # 40N is at 4,427,757 m
    with rasterio.open(
        tmp_path / "map.tif", "w", "GTiff", 100, 100, len(cells), "EPSG:32624", corner, "uint8"
    ) as file:
        file.write(cells)
        if indexed:
            file.write_colormap(1, {0: (255, 0, 0, 255), 1: (0, 0, 255, 255)})
    picture = read_base_map(tmp_path / "map.tif", Window(-39.02, 39.98, -38.98, 40.02), (80, 80))
    assert [picture.getpixel((40, y)) for y in (38, 41)] == [(255, 0, 0, 255), (0, 0, 255, 255)]
    assert [picture.getpixel((40, y))[3] for y in (20, 23, 56, 59)] == [0, 255, 255, 0]
