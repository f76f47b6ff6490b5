import numpy as np
import pytest
import shapely
from shapely import LineString, Point, box

from maps.floors.drawing import cluttered, edge_lines, greys, load, save_ros_map, squares
from maps.shape_files import laid_on_earth, save_geojson, save_gis
from robot_gb.base.errors import InputError
from robot_gb.graph.floor import KEEP_OUT
from robot_gb.maps.formats import read_map_file
from robot_gb.maps.settings import MapSettings

ZONE = box(0.8, 0.8, 2, 2)
CORNERS = [[0.8, 0.8], [2, 0.8], [2, 2], [0.8, 2]]
STREETS = [
    (LineString(way), {})
    for line in np.mgrid[0:800:100, 0:800:100].transpose(1, 2, 0)
    for way in (line, line[:, ::-1])
]


@pytest.fixture
def room(tmp_path):
    return save_ros_map(tmp_path, np.full((80, 80), 254, np.uint8))


def test_every_way_to_give_a_zone_closes_the_same_floor(tmp_path, room):
    (tmp_path / "zone.wkt").write_text(ZONE.wkt)
    files = [
        tmp_path / "zone.wkt",
        save_geojson(tmp_path / "zone.geojson", (ZONE, {})),
        save_geojson(tmp_path / "ring.geojson", (LineString(ZONE.exterior), {})),
        save_ros_map(
            tmp_path, np.zeros((3, 3), np.uint8), "m.png", resolution=0.4, origin=[0.8, 0.8, 0]
        ),
    ]
    for keepout in *map(str, files), ZONE.wkt, CORNERS, [CORNERS], [CORNERS, str(files[0])]:
        world = load(room, keepout=keepout)
        assert (world.size, (world.floor.pixels == KEEP_OUT).sum()) == (100 - 9, 24 * 24)
        assert (
            shapely.Polygon(world.keepouts[0][0]).normalize().equals_exact(ZONE.normalize(), 1e-9)
        )


@pytest.mark.parametrize("seed", range(10))
def test_a_mask_closes_every_pixel_that_it_overlaps(tmp_path, seed):
    rng = np.random.default_rng(seed)
    zone, side, yaw = cluttered(rng, 24, 30), rng.uniform(0.3, 2), rng.uniform(-1, 1) * (seed % 2)
    x, y = rng.uniform(-3, 10, 2).tolist()
    mask = save_ros_map(tmp_path, greys(zone), "mask.png", resolution=side, origin=[x, y, yaw])
    floor = save_ros_map(tmp_path, np.full((30, 30), 254, np.uint8), resolution=1)
    cos, sin = side * np.cos(yaw), side * np.sin(yaw)
    area = shapely.affinity.affine_transform(squares(zone), [cos, -sin, sin, cos, x, y])
    rows, columns = np.indices((30, 30))
    pixels = shapely.box(columns, rows, columns + 1, rows + 1)
    closed = load(floor, keepout=str(mask)).floor.pixels == KEEP_OUT
    assert closed.any()
    assert shapely.intersects(area, pixels[closed]).all()
    assert not shapely.intersects(area, shapely.buffer(pixels[~closed], -0.002)).any()


@pytest.mark.parametrize("seed", range(8))
def test_a_no_fly_zone_in_any_system_takes_just_the_roads_that_touch_it(tmp_path, seed):
    rng = np.random.default_rng(seed)
    map_crs = ["EPSG:4326", "EPSG:32632", "EPSG:3857"][seed % 3]
    ending, crs = [(".kml", "EPSG:4326"), (".gpkg", "EPSG:25832"), (".geojson", None)][seed // 3]
    zone = shapely.MultiPoint(rng.uniform(50, 450, (4, 2))).convex_hull
    roads = save_geojson(
        tmp_path / "a.geojson", *laid_on_earth(STREETS, 8, 50, map_crs), crs=map_crs
    )
    shapes = laid_on_earth([(zone, {})], 8, 50, crs or "EPSG:4326")
    world = load(roads, keepout=str(save_gis(tmp_path / f"zone{ending}", *shapes, crs=crs)))

    plain = read_map_file(save_geojson(tmp_path / "b.geojson", *STREETS), MapSettings())
    kept = np.isin(plain.ids, world.ids)
    tails, heads = plain.moves.nonzero()
    clear = ~shapely.intersects(zone, edge_lines(plain)) & kept[tails] & kept[heads]
    ids = np.array(world.ids, int)
    assert np.array_equal(ids[list(world.moves.nonzero()),], [tails[clear], heads[clear]])
    assert world.size > 40
    assert world.moves.nnz < plain.moves.nnz
    assert len(world.keepouts) == 1


def test_a_zone_in_the_file_of_the_roads_closes_them_and_a_line_is_a_barrier(tmp_path):
    zone = box(90, 90, 110, 110), {"type": "no-fly zone"}
    path = save_geojson(tmp_path / "a.geojson", *STREETS, zone)
    assert (load(path).size, load(path).moves.nnz) == (63, 2 * (112 - 4))
    fence = save_geojson(tmp_path / "b.geojson", (LineString([(550, -9), (550, 150)]), {}))
    assert load(path, keepout=str(fence)).moves.nnz == 2 * (112 - 6)


def test_a_zone_that_misses_the_map_never_passes_in_silence(tmp_path, room, caplog):
    caplog.set_level("INFO")
    far, roads = box(900, 900, 950, 950), save_geojson(tmp_path / "roads.geojson", *STREETS)
    mask = save_ros_map(tmp_path, np.zeros((3, 3), np.uint8), "mask.png", origin=[-90, 0, 0])
    for path in room, roads:
        for keepout in far.wkt, str(mask), [CORNERS, far.wkt]:
            with pytest.raises(InputError, match="misses the map"):
                load(path, keepout=keepout)
    some = save_geojson(tmp_path / "some.geojson", (ZONE, {}), (far, {}))
    assert load(room, keepout=str(some)).size == 91
    assert "1 of 2 keep-out zones" in caplog.text


def test_zones_that_cannot_work_are_refused(tmp_path, room):
    kml = save_gis(tmp_path / "zone.kml", (ZONE, {}), crs="EPSG:4326")
    for path, keepout, cause in [
        (room, [[0, 0], [2, 2], [2, 0], [0, 2]], "bad outline"),
        (room, str(kml), "only one of those is a place on earth"),
        (room, str(save_geojson(tmp_path / "a.geojson", (Point(1, 1), {}))), "no keep-out zone"),
        (room, box(-1, -1, 9, 9).wkt, "cover the whole floor"),
        (room, box(2, 2, 2.001, 2.001).wkt, "may be in degrees"),
        ("line", CORNERS, "needs nodes with positions"),
    ]:
        with pytest.raises(InputError, match=cause):
            load(path, keepout=keepout)


def test_the_robot_cannot_start_in_a_zone_of_a_road_map(tmp_path):
    path, zone = save_geojson(tmp_path / "roads.geojson", *STREETS), box(150, 150, 250, 250).wkt
    with pytest.raises(InputError, match=r"start: .* is in a keep-out zone; the nearest place"):
        load(path, (200, 210), keepout=zone)
    assert load(path, (140, 210), keepout=zone).size == 63


def test_a_point_with_a_radius_is_a_circle(tmp_path):
    streets = laid_on_earth(STREETS, 8, 50, "EPSG:4326")
    path = save_geojson(tmp_path / "roads.geojson", *streets)
    for radius, closed in (30, 1), (120, 5), (150, 9):
        circle = laid_on_earth([(Point(300, 300), {"radius": radius})], 8, 50, "EPSG:4326")
        zone = save_geojson(tmp_path / "zone.geojson", *circle)
        assert load(path, keepout=str(zone)).size == 64 - closed


def test_tags_may_be_in_a_group_of_their_own(tmp_path):
    zone = ZONE, {"type": "way", "tags": {"keepout": "yes"}}
    assert load(save_geojson(tmp_path / "plan.geojson", (box(0, 0, 4, 4), {}), zone)).size == 91
