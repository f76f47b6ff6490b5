"""Rasters as rewards. The truth is the plane that each one was filled from."""

import numpy as np
import pytest
import rasterio
from matplotlib import colormaps
from PIL import Image
from pyproj import Transformer
from rasterio.transform import Affine, from_bounds

from maps.floors.drawing import load, save_ros_map
from robot_gb.base.errors import InputError
from robot_gb_sim.truth.measurements import read_means

pytestmark = pytest.mark.filterwarnings(
    "ignore::rasterio.errors.NotGeoreferencedWarning", "ignore:Use `@` matmul"
)


@pytest.fixture
def floor(tmp_path):
    """8 by 8 metres from (10, 20), with a node on each square metre."""
    pixels = np.full((8, 8), 254, np.uint8)
    return load(save_ros_map(tmp_path, pixels, resolution=1, origin=[10, 20, 0]))


def save_raster(path, bands, **profile):
    bands = bands.reshape(-1, *bands.shape[-2:])
    count, height, width = bands.shape
    with rasterio.open(path, "w", "GTiff", width, height, count, dtype=bands.dtype, **profile) as f:
        f.write(bands)
    return path


@pytest.mark.parametrize(
    ("kind", "low", "high"),
    [
        ("float32", 0.13, 0.6),
        ("float64", -5, 1e6),
        ("int8", -100, 100),
        ("uint8", 0, 100),
        ("int16", -400, 1200),
        ("uint16", 400, 1200),
        ("int32", -70_000, 70_000),
        ("uint32", 0, 4e9),
    ],
)
def test_a_raster_keeps_its_values(tmp_path, floor, kind, low, high):
    values = np.linspace(low, high, 64).reshape(8, 8).astype(kind)
    path = save_raster(tmp_path / "r.tif", values)
    np.testing.assert_allclose(read_means(path, floor, (low, high)), values.ravel(), rtol=1e-6)
    if kind != "float32":
        with pytest.raises(InputError, match=r"set rewards\.range to hold"):
            read_means(path, floor, None)


@pytest.mark.parametrize("name", ["r.png", "r.pgm", "r.tif"])
@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
def test_a_grey_picture_spans_the_range(tmp_path, floor, name, kind):
    shares = np.linspace(0, 1 if name == "r.tif" else 0.9, 64)
    Image.fromarray((shares * np.iinfo(kind).max).astype(kind).reshape(8, 8)).save(tmp_path / name)
    found = read_means(tmp_path / name, floor, (10, 20))
    np.testing.assert_allclose(found, 10 + 10 * shares, atol=0.04)


def test_percentages_are_never_taken_for_greys(tmp_path, floor):
    percent = np.linspace(0, 87, 64).astype(np.uint8)
    picture = Image.fromarray(percent.reshape(8, 8))
    for name, value_range in ("r.tif", None), ("r.png", (0, 100)):
        picture.save(tmp_path / name)
        with pytest.raises(InputError, match="from 0 to 87, may be values or greys"):
            read_means(tmp_path / name, floor, value_range)
    assert (read_means(tmp_path / "r.tif", floor, (0, 100)) == percent).all()
    picture.convert("RGB").save(tmp_path / "r.png")
    assert read_means(tmp_path / "r.png", floor, (0, 100)) == pytest.approx(percent / 2.55)


@pytest.mark.parametrize("scale", ["jet", "viridis", "Reds", "coolwarm"])
@pytest.mark.parametrize("name", ["r.png", "r.gif", "r.tif"])
def test_a_colour_scale_is_refused(tmp_path, floor, scale, name):
    colours = colormaps[scale](np.linspace(0, 1, 64).reshape(8, 8), bytes=True)[:, :, :3]
    if name == "r.tif":
        place = from_bounds(10, 20, 18, 28, 8, 8)
        save_raster(tmp_path / name, colours.transpose(2, 0, 1), transform=place)
    else:
        Image.fromarray(colours).save(tmp_path / name)
    with pytest.raises(InputError, match="is in colour"):
        read_means(tmp_path / name, floor, None)


@pytest.mark.parametrize("seed", range(6))
def test_a_geotiff_is_placed_by_its_own_georeference(tmp_path, floor, seed):
    rng = np.random.default_rng(seed)
    crs = [None, "EPSG:4326", "EPSG:3857", "EPSG:32610", "EPSG:3310", "EPSG:2227"][seed]
    world = floor if crs is None else load("california")
    xy = world.xy
    if crs is not None:
        xy = np.column_stack(Transformer.from_crs(4326, crs, always_xy=True).transform(*xy.T))
    side, middle = np.ptp(xy, axis=0).max() * rng.uniform(2, 3), xy.mean(axis=0)
    place = Affine.translation(*middle) * Affine.rotation(rng.uniform(0, 360) * (seed % 2))
    place = place * Affine.scale(side / 200, -side / 200) * Affine.translation(-100, -100)
    centres = np.stack(place * (np.indices((200, 200))[::-1] + 0.5), axis=-1)
    slope = rng.uniform(-0.3, 0.3, 2) / side
    path = save_raster(
        tmp_path / "r.tif", 0.5 + (centres - middle) @ slope, crs=crs, transform=place
    )
    np.testing.assert_allclose(
        read_means(path, world, None), 0.5 + (xy - middle) @ slope, atol=2e-3
    )


def test_no_data_scales_and_bands(tmp_path, floor):
    counts = np.tile(np.arange(8, dtype=np.int16), (2, 8, 1))
    counts[:, :, 7] = -9999
    path = tmp_path / "r.tif"
    save_raster(path, counts, transform=from_bounds(10, 20, 18, 28, 8, 8), nodata=-9999)
    with rasterio.open(path, "r+") as raster:
        raster.descriptions, raster.scales, raster.offsets = ("count", "NDVI"), (1, 0.1), (0, 0.2)
    expected = 0.2 + 0.1 * np.minimum(floor.xy[:, 0] - 10.5, 6)
    for band in "ndvi", "2":
        np.testing.assert_allclose(read_means(path, floor, None, band), expected)
    with pytest.raises(InputError, match=r"rewards\.column to one of its bands: count, NDVI"):
        read_means(path, floor, None)


def test_a_world_file_places_a_picture(tmp_path, floor):
    Image.fromarray(np.array([[255, 0, 51]], np.uint8)).save(tmp_path / "r.png")
    (tmp_path / "r.pgw").write_text("4\n0\n0\n-10\n8\n24\n")
    assert read_means(tmp_path / "r.png", floor, None)[:8].tolist() == [0] * 4 + [0.2] * 4


@pytest.mark.parametrize(
    ("bounds", "crs", "message"),
    [
        ((0, 0, 8, 8), None, "where the map has no node"),
        ((10, 20, 12, 28), None, "only 16 of the map's 64 nodes"),
        ((10, 20, 18, 28), "EPSG:4326", "a place on earth"),
    ],
)
def test_a_raster_that_misses_the_map_is_refused(tmp_path, floor, bounds, crs, message):
    place = from_bounds(*bounds, 4, 4)
    path = save_raster(tmp_path / "r.tif", np.zeros((4, 4)), transform=place, crs=crs)
    with pytest.raises(InputError, match=message):
        read_means(path, floor, None)


@pytest.mark.parametrize("kept", [0, 6, 100, 3000])
def test_a_cut_off_raster_is_refused(tmp_path, floor, kept):
    place = from_bounds(10, 20, 18, 28, 40, 40)
    path = save_raster(tmp_path / "r.tif", np.ones((40, 40)), transform=place)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match=r"r\.tif: damaged"):
        read_means(path, floor, None)
