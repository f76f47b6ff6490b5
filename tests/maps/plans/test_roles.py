import numpy as np
import pytest
import shapely
from shapely import LineString, Point, box

from maps.floors.drawing import load
from maps.shape_files import laid_on_earth, save_geojson, save_gis
from robot_gb.base.errors import InputError
from robot_gb.maps.load import load_map
from robot_gb.maps.settings import MapSettings

HALL, EAST, WHOLE = (box(0, 0, 4, 4), {"name": "Hall"}), box(4, 0, 8, 4), box(0, 0, 8, 4)
NAMES = ["Office", "Bed 2", "Table 1", "Wall", "Door 3", "Rack", "B.104"]
STRAY = [
    *({"furniture": True}, {"wall": "yes"}, {"door": 1}, {"obstacle": "true"}, {"floor": "oak"}),
    *({"contains": "desks"}, {"access": "restricted"}, {"category": "furniture"}, {"view": "wall"}),
    *({"indoor": "room", "wall": "yes"}, {"barrier": "wall"}, {"layer": "Walls"}),
]


@pytest.fixture
def read(tmp_path):
    return lambda *shapes, **keys: load(save_geojson(tmp_path / "plan.geojson", *shapes), **keys)


@pytest.mark.parametrize("seed", range(30))
def test_a_named_room_stays_a_room_whatever_its_name_and_properties(read, seed):
    rng = np.random.default_rng(seed)
    name, cells = NAMES[seed % len(NAMES)], int(rng.integers(4, 11))
    right = 4 + 0.4 * cells
    outline = [(box(0, 0, right, 4), {"name": "flat"})] * int(rng.integers(2))
    world = read(*outline, HALL, (box(4, 0, right, 4), {"name": name, **STRAY[seed % len(STRAY)]}))
    assert (world.size, list(world.rooms).count(name)) == (100 + 10 * cells, 10 * cells)


@pytest.mark.parametrize(
    "tags", [{"name": "Bed 2"}, {"name": "Piano", "obstacle": True}, {"material": "table"}]
)
def test_what_stands_in_a_room_is_furniture_and_is_announced(read, caplog, tags):
    caplog.set_level("INFO")
    assert read(HALL, (box(0.8, 0.8, 2, 2.8), tags)).size == 100 - 15
    assert f"1 obstacle ({tags.get('name', 'feature 2')})" in caplog.text


@pytest.mark.parametrize(
    "tags",
    [{"name": "Ensuite", "furniture": True}, {"name": "Nook", "has": "desk"}, {"name": "Bed 2"}],
)
def test_a_small_room_in_a_larger_one_is_not_taken_for_furniture(read, tags):
    inner = box(0.4, 0.4, 2.4, 3.2)
    with pytest.raises(InputError, match="may be a room or not"):
        read(HALL, (inner, tags))
    assert read(HALL, (inner, tags | {"type": "room"})).size == 100


def test_a_large_shape_in_a_room_needs_a_type_unless_it_is_a_bedroom(read):
    inner = box(0.8, 0.8, 3.2, 3.2)
    with pytest.raises(InputError, match=r"feature 2: 'Table' may be a room or not; .* type"):
        read(HALL, (inner, {"name": "Table"}))
    assert read(HALL, (inner, {"name": "Table", "type": "obstacle"})).size == 100 - 36
    assert read(HALL, (inner, {"name": "Table", "type": "room"})).size == 100
    assert read(HALL, (inner, {"name": "Bed 2"})).size == 100


@pytest.mark.parametrize(
    ("key", "lower", "upper"),
    [
        ("floor", 0, 1),
        ("Level", "0", 1.0),
        ("building:level", "EG", "OG"),
        ("floor_id", "abc", "def"),
        ("group", "Ground floor", "First floor"),
    ],
)
def test_storeys_are_refused_or_chosen(read, key, lower, upper):
    shapes = [(HALL[0], {key: lower}), (EAST, {key: lower})]
    shapes += [(box(0, 0, 6, 4), {"name": "Loft", key: upper})]
    with pytest.raises(InputError, match=r"2 storeys.*map\.storey"):
        read(*shapes)
    assert read(*shapes, storey=lower).size == 200
    assert set(read(*shapes, storey=1 if upper == 1 else upper.upper()).rooms) == {"Loft"}
    with pytest.raises(InputError, match="has no storey '7'; choose from"):
        read(*shapes, storey=7)


def test_heights_tell_storeys_apart_and_stairs_are_on_both(read):
    shapes = [(shapely.force_3d(WHOLE, 0), {}), (shapely.force_3d(EAST, 3), {})]
    with pytest.raises(InputError, match="one of 0, 3"):
        read(*shapes)
    assert read(*shapes, storey=3).size == 100
    levels = [(HALL[0], {"level": 0}), (box(0, 0, 4, 2), {"level": 1}), (EAST, {"level": "0;1"})]
    assert [read(*levels, storey=storey).size for storey in (0, 1, "all")] == [200, 150, 200]


def test_a_kind_of_flooring_is_no_storey(read):
    assert read((HALL[0], {"floor": "oak"}), (EAST, {"floor": "tiles"})).size == 200


def test_a_named_point_is_a_place_on_its_own_side_of_a_wall(tmp_path):
    wall = LineString([(4.15, 0), (4.15, 3)]), {}
    points = [(Point(4.05, 1), {"name": "dock"}), (Point(6.2, 1), {"name": "Table 2"})]
    path = save_geojson(tmp_path / "plan.geojson", (WHOLE, {"name": "Hall"}), wall, *points)
    for name, xy in ("Dock", [3.8, 1]), ("table 2", [6.2, 1]):
        world, start = load_map(MapSettings(file=str(path)), name)
        assert world.xy[start].tolist() == xy


def test_the_layers_of_a_geopackage_say_what_their_shapes_are(tmp_path):
    path = save_gis(tmp_path / "plan.gpkg", HALL, (EAST, {"name": "Büro"}), layer="rooms")
    save_gis(path, (box(0.8, 0.8, 2, 2), {"name": "Piano"}), layer="furniture")
    assert (load(path).size, set(load(path).rooms)) == (200 - 9, {"Hall", "Büro"})
    assert load(path, layer="Rooms").size == 200
    with pytest.raises(InputError, match="did you mean 'rooms'"):
        load(path, layer="room")


@pytest.mark.parametrize("spare", [0, 600])
def test_the_folders_of_a_kml_file_are_layers(tmp_path, spare):
    def folder(name, *shapes):
        marks = "".join(
            f"<Placemark><name>{tags['name']}</name><Polygon><outerBoundaryIs><LinearRing>"
            f"<coordinates>{' '.join(f'{x},{y}' for x, y in shape.exterior.coords)}</coordinates>"
            "</LinearRing></outerBoundaryIs></Polygon></Placemark>"
            for shape, tags in laid_on_earth(shapes, 8, 50, "EPSG:4326")
        )
        return f"<Folder><name>{name}</name>{marks}</Folder>"

    rooms = folder('Ann\'s "rooms" \\', HALL, (EAST, {"name": "Büro"}))
    piano = folder("furniture", (box(0.9, 0.9, 1.9, 1.9), {"name": "Piano"}))
    empty = "".join(folder(f"f{number}") for number in range(spare))
    path = tmp_path / "plan.kml"
    path.write_text(f"<kml><Document>{rooms}{empty}{piano}</Document></kml>", "utf-8")
    world, bare = load(path), load(path, layer='Ann\'s "rooms" \\')
    assert set(world.rooms) == {"Hall", "Büro"}
    assert bare.size == pytest.approx(200, abs=20)
    assert 9 <= bare.size - world.size <= 16


def test_a_flag_counts_in_a_column_of_numbers_with_gaps(tmp_path):
    closed = box(0.8, 0.8, 2, 2), {"keepout": 1.0}
    assert load(save_geojson(tmp_path / "a.geojson", HALL, (EAST, {}), closed)).size == 200 - 9
