import numpy as np
import pyproj
import pytest
import shapely
from shapely import LineString, box

from maps.floors.drawing import load
from maps.shape_files import laid_on_earth, save_geojson, save_gis
from robot_gb.base.errors import InputError
from robot_gb.graph.geography import in_degrees, to_lonlat, to_points, to_xy

EARTH = pyproj.Geod(ellps="WGS84")
LAWN = [(box(0, 0, 20, 10), {"name": "lawn"})]
# Degrees on two datums, grads, Web Mercator, UTM, US feet, and grids whose first axis is north.
SYSTEMS = {
    "EPSG:4326": (8, 60),
    "EPSG:4269": (-100, 40),
    "EPSG:4807": (2.5, 47),
    "EPSG:3857": (8, 60),
    "EPSG:32632": (10, 52),
    "EPSG:2263": (-74, 40.7),
    "EPSG:27700": (-1, 52),
    "EPSG:31467": (9, 50),
    "EPSG:3035": (25, 65),
}


@pytest.mark.parametrize("crs", SYSTEMS)
def test_a_lawn_and_a_road_keep_their_size_and_place_in_any_system(tmp_path, crs):
    rng = np.random.default_rng(list(crs.encode()))
    lon, lat = SYSTEMS[crs] + rng.uniform(-0.3, 0.3, 2)
    ending = rng.choice([".geojson", ".gpkg", ".shp"])
    ((lawn, _),) = shapes = laid_on_earth(LAWN, lon, lat, crs)
    world = load(save_gis(tmp_path / f"lawn{ending}", *shapes, crs=crs))
    assert 1150 <= world.size <= 1270
    assert shapely.contains_xy(lawn, *world.xy.T).all()
    middle = to_lonlat(world, world.xy).mean(axis=0)
    assert EARTH.inv(lon, lat, *middle)[2] == pytest.approx(np.hypot(10, 5), abs=0.3)
    assert to_points(world, to_xy(world, world.points)) == pytest.approx(world.points, abs=0.01)
    assert in_degrees(world) == pyproj.CRS(crs).is_geographic

    road = laid_on_earth([(LineString([(0, 0), (300, 400)]), {})], lon, lat, crs)
    world = load(save_geojson(tmp_path / "road.geojson", *road), crs=crs)
    assert world.lengths == pytest.approx([500, 500], rel=0.002)
    assert np.hypot(*np.diff(world.points, axis=0)[0]) == pytest.approx(500, rel=0.002)
    assert world.xy.tolist() == shapely.get_coordinates(road[0][0]).tolist()


def test_wkt_declares_its_system_by_srid(tmp_path):
    ((lawn, _),) = laid_on_earth(LAWN, 8, 60, "EPSG:3857")
    path = tmp_path / "lawn.txt"
    path.write_text(f"SRID=3857;{lawn.wkt}")
    assert 1150 <= load(path).size <= 1270
    path.write_text(f"SRID=3857;{lawn.wkt}\nSRID=4326;{lawn.wkt}")
    with pytest.raises(InputError, match="both SRID"):
        load(path)


@pytest.mark.parametrize(("unit", "size"), [("mm", 0.001), ("Feet", 0.3048), ("metres", 1)])
def test_a_plan_in_a_plain_unit_keeps_its_own_positions(tmp_path, unit, size):
    path = save_geojson(tmp_path / "room.geojson", (box(0, 0, 8 / size, 4 / size), {}))
    world = load(path, crs=unit)
    assert (world.size, world.projection) == (200, None)
    assert world.xy.max(axis=0) * size == pytest.approx([7.8, 3.8])


def test_a_district_gets_a_cell_that_suits_it_and_no_crack_between_its_fields(tmp_path):
    fields = [
        (box(*corners), {}) for corners in ((8, 50, 11, 51), (8, 51, 9.3, 52), (9.3, 51, 11, 52))
    ]
    path = save_geojson(tmp_path / "a.geojson", *fields, crs="urn:ogc:def:crs:OGC:1.3:CRS84")
    world = load(path)
    area = abs(EARTH.geometry_area_perimeter(box(8, 50, 11, 52).segmentize(0.1))[0])
    assert (world.cell, len(world.left_out)) == (1000, 0)
    assert world.size == pytest.approx(area / 1e6, rel=0.01)
    assert shapely.contains_xy(box(8, 50, 11, 52), *world.xy.T).all()


@pytest.mark.parametrize(
    ("shape", "crs", "cause"),
    [
        (box(8, 50, 11, 52), None, "may be degrees or metres; set map.crs"),
        (box(2.6917, 4.2406, 14.5772, 13.8659), None, "may be degrees or metres"),
        (box(-4, 40, 13, 52.5), None, "may be degrees or metres"),
        (box(0, 0, 400, 300), "EPSG:4326", "no longitude and latitude.*map.crs"),
        (box(0, 0, 60, 40), "EPSG:4326", "5,000 km wide.*map.crs"),
        (box(0, 0, 4, 4), "EPSG:0", "unknown crs"),
        (box(0, 0, 4, 4), "EPSG:4978", "not that of a flat map"),
    ],
)
def test_doubtful_coordinates_are_refused_until_the_setting_decides(tmp_path, shape, crs, cause):
    path = save_geojson(tmp_path / "plan.geojson", (shape, {}), crs=crs)
    with pytest.raises(InputError, match=cause):
        load(path)
    assert load(path, crs="metres").projection is None


def test_degrees_across_the_date_line_are_not_metres(tmp_path):
    road = LineString([(179.99, 0), (-179.99, 0)]), {}
    assert load(save_geojson(tmp_path / "a.geojson", road)).lengths.round().tolist() == [2226] * 2


def test_a_projection_file_that_cannot_be_read_is_not_passed_over(tmp_path):
    path = save_gis(tmp_path / "lawn.shp", *LAWN)
    path.with_suffix(".prj").write_text("Gauss-Krueger, zone three")
    with pytest.raises(InputError, match=r"unknown crs.*map\.crs"):
        load(path)
    assert load(path, crs="m").size == 1250
