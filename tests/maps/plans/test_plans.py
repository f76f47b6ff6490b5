import json

import numpy as np
import pyproj
import pytest
import shapely
from shapely import LineString, Point, Polygon, box

from maps.floors.drawing import edge_lines, load
from maps.shape_files import save_geojson
from robot_gb.base.errors import InputError

KITCHEN, HALL = (
    (box(0, 0, 4, 4), {"name": "kitchen", "doors": 1}),
    (box(4, 0, 6, 4), {"Name": "hall"}),
)


@pytest.fixture
def read(tmp_path):
    return lambda *shapes, **keys: load(save_geojson(tmp_path / "plan.geojson", *shapes), **keys)


def crossings(world, x=4):
    """The heights at which edges cross an upright line."""
    points = shapely.intersection(edge_lines(world), LineString([(x, -9), (x, 9)]))
    return shapely.get_coordinates(points)[:, 1]


def test_rooms_that_touch_are_open_to_each_other_and_name_their_nodes(read):
    world = read((box(0, 0, 6, 4), {"name": "flat"}), KITCHEN, HALL, (Point(1, 1), {}))
    assert world.size == 150
    assert list(world.rooms) == ["kitchen" if x < 4 else "hall" for x in world.xy[:, 0]]
    assert len(set(crossings(read(KITCHEN, HALL)))) == 10


@pytest.mark.parametrize(
    "shapes",
    [
        [HALL, (LineString([(4, 1), (4, 1.9)]), {"type": "Door"})],
        [HALL, (Point(4, 1.45), {"door": "yes"})],
        [HALL, (box(3.9, 1, 4.1, 1.9), {"name": "door 1"})],
        [HALL, (LineString([(4, 0), (4, 1)]), {}), (LineString([(4, 1.9), (4, 4)]), {})],
        [(box(4.01, 0, 6, 4), {}), (box(4, 1, 4.01, 1.9), {})],
        [(box(4.2, 0, 6, 4), {}), (LineString([(4.1, 1), (4.1, 1.9)]), {"kind": "door"})],
    ],
)
def test_a_wall_between_rooms_is_crossed_only_at_its_door(read, shapes):
    heights = crossings(read(KITCHEN, *shapes))
    assert len(heights)
    assert ((heights > 1.14) & (heights < 1.76)).all()


@pytest.mark.parametrize(
    ("tags", "kind"),
    [
        ({"type": "keep-out"}, 3),
        ({"KeepOut": True}, 3),
        ({"class": "furniture"}, 1),
        ({"name": "Table 2"}, 1),
    ],
)
def test_zones_and_furniture(read, tags, kind):
    world = read(KITCHEN, (box(0.8, 0.8, 2, 2), tags))
    assert world.size == 100 - 9
    assert world.floor.pixels[tuple(world.floor.to_pixels(np.ones(2)).astype(int))] == kind


@pytest.mark.parametrize("seed", range(10))
def test_edges_keep_clear_of_the_true_outline(read, seed):
    rng = np.random.default_rng(seed)
    slits = shapely.buffer(shapely.linestrings(rng.uniform(0, 5, (4, 2, 2))), 0.004)
    area = Point(2.5, 2.5).buffer(3, quad_segs=3).difference(shapely.union_all(slits))
    radius = 0.15 * (seed % 2)
    lines = edge_lines(read((area, {}), robot_radius=radius))
    assert shapely.contains(area, lines).all()
    assert shapely.distance(area.boundary, lines).min() > max(radius - 1e-3, 0)


def test_a_plan_in_degrees_is_measured_in_metres_and_logged_in_degrees(read):
    earth = pyproj.Geod(ellps="WGS84")
    east, north = earth.fwd(11, 48, 90, 8.02)[0], earth.fwd(11, 48, 0, 4.02)[1]
    outline = box(11, 48, east, north)
    world = read((outline, {"name": "lab"}))
    assert 19 * 9 <= world.size <= 20 * 10
    assert shapely.contains_xy(outline, *world.xy.T).all()
    assert earth.inv(*world.xy[0], *world.xy[1])[2] == pytest.approx(0.4, abs=1e-4)
    assert set(world.rooms) == {"lab"}


@pytest.mark.parametrize(
    ("shapes", "cause"),
    [
        ([(Polygon([(0, 0), (4, 4), (4, 0), (0, 4)]), {})], "feature 1: bad outline"),
        ([KITCHEN, (box(1, 1, 2, 2), {})], "feature 2: .* room or furniture"),
        ([(box(0, 0, 9000, 6000), {})], "in metres"),
        ([(LineString([(0, 0), (4, 4)]), {"type": "wall"})], "holds no floor"),
        ([(box(0, 0, 4, 4), {"level": 0}), (box(0, 0, 4, 4), {"level": 1})], "one storey"),
    ],
)
def test_mistakes(read, shapes, cause):
    with pytest.raises(InputError, match=cause):
        read(*shapes)


def test_wkt_may_hold_several_shapes(tmp_path):
    path = tmp_path / "plan.wkt"
    text = f"# Two rooms\nSRID=0;{KITCHEN[0].wkt}\n\n{HALL[0].wkt.lower()}\n"
    path.write_text(text)
    assert load(path).size == 150
    path.write_text(text[:-5])
    with pytest.raises(InputError, match="line 4: not WKT"):
        load(path)
    path.write_text("GEOMETRYCOLLECTION (" * 100_000)
    with pytest.raises(InputError, match="nest deeper"):
        load(path)


@pytest.mark.parametrize(("name", "right"), [("keepout_stairs", 3.8), ("table tennis", 7.8)])
def test_a_name_that_holds_keepout_is_no_room(tmp_path, name, right):
    features = [
        {"properties": {"name": title}, "geometry": shapely.box(left, 0, 8, 4).__geo_interface__}
        for title, left in (("hall", 0), (name, 4))
    ]
    (tmp_path / "plan.geojson").write_text(json.dumps({"features": features}))
    assert load(tmp_path / "plan.geojson").xy[:, 0].max() == right
