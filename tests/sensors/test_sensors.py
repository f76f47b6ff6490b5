import networkx as nx
import numpy as np
import pytest
import shapely

from maps.floors.drawing import cluttered, floor_of, load, squares
from robot_gb.base.errors import InputError
from robot_gb.base.settings import checked
from robot_gb.graph.floor import KEEP_OUT, UNKNOWN
from robot_gb.graph.world import World
from robot_gb.maps.floors.grid import grid_world
from robot_gb.maps.settings import MapSettings
from robot_gb.sensors.detection import detection_matrix, resolve_sensor
from robot_gb.sensors.sensor import SENSORS
from robot_gb.sensors.settings import SensorSettings
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.launch_file.building import build_ground

KEYS = {name: SENSORS.settings_of(name) for name in SENSORS.built_in}


def line(size=5, *, placed=True):
    xy = np.column_stack((np.arange(size) * 0.1, np.zeros(size))) if placed else None
    return World.from_edges(list(map(str, range(size))), range(size - 1), range(1, size), xy=xy)


def matrix(world, seed=0, **settings):
    found = detection_matrix(SensorSettings(**settings), world, np.random.default_rng(seed))
    assert found.data.all()
    assert found.diagonal().all()
    assert all((np.diff(row) > 0).all() for row in np.split(found.indices, found.indptr))
    return found.toarray()


@pytest.mark.parametrize(
    ("settings", "row"),
    [
        ({"near": 0.9, "far": 0.3}, [1, 0.7, 0.5, 0.3, 0]),
        ({"near": 0.9, "far": 0, "own": 0.5}, [0.5, 0.6, 0.3, 0, 0]),
        ({"profile": "Constant", "near": 0.6}, [1, 0.6, 0.6, 0.6, 0]),
        ({"profile": "gaussian", "near": 1, "far": 0.5**9}, [1, 0.5, 0.5**4, 0.5**9, 0]),
        ({"near": 0.2}, [1, 0.2, 0.2, 0.2, 0]),
    ],
)
def test_profiles(settings, row):
    np.testing.assert_allclose(matrix(line(), radius=0.3, **settings)[0], row)


@pytest.mark.parametrize("seed", range(8))
def test_walls_block_the_view_exactly(seed):
    walls = cluttered(np.random.default_rng(seed))
    world = grid_world(floor_of(walls, 1.0), MapSettings(cell=7, robot_radius=1))
    ends = np.stack(np.broadcast_arrays(world.points[:, None], world.points[None]), axis=2)
    lines, blocked = shapely.linestrings(ends), squares(walls)
    shapely.prepare(blocked)
    expected = (shapely.length(lines) <= 21) & ~shapely.intersects(blocked, lines)
    assert ((matrix(world) > 0) == expected).all()


@pytest.mark.parametrize(("kind", "seen"), [(UNKNOWN, False), (KEEP_OUT, True)])
def test_unknown_ground_blocks_the_view_but_a_keepout_zone_does_not(kind, seen):
    floor = floor_of(np.zeros((1, 3), bool), 1.0)
    floor.pixels[0, 1] = kind
    assert (matrix(grid_world(floor, MapSettings()))[0, 1] > 0) == seen


@pytest.mark.parametrize("hops", [1, 2, 3, 10**30])
def test_hops_agree_with_networkx(hops):
    graph = nx.gnp_random_graph(40, 0.05, seed=2, directed=True)
    world = World.from_edges(list(map(str, graph)), *np.array(graph.edges).T, two_way=False)
    expected = np.zeros((40, 40))
    for source, reached in nx.all_pairs_shortest_path_length(graph, hops):
        expected[source, list(reached)] = 0.4
    np.fill_diagonal(expected, 1)
    assert (matrix(world, hops=hops, p=0.4) == expected).all()


def test_a_table_is_one_way_and_may_set_the_diagonal(tmp_path):
    (path := tmp_path / "detect.csv").write_text("source,target,p\n2,0,0.5\n1,1,0.25\n0,1,0\n")
    assert matrix(line(3), file=str(path)).tolist() == [[1, 0, 0], [0, 0.25, 0], [0.5, 0, 1]]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("0,0,0", "itself"),
        ("0,1,1.5", "0 to 1"),
        ("0,9,1", "no node"),
        ("0,1,1\n0,1,.5", "another"),
    ],
)
def test_a_bad_table_names_its_line(tmp_path, rows, cause):
    (path := tmp_path / "detect.csv").write_text(f"source,target,p\n{rows}\n")
    with pytest.raises(InputError, match=f"detect.csv: line .*{cause}"):
        matrix(line(3), file=str(path))


@pytest.mark.parametrize("p_min", [None, 0.6])
@pytest.mark.parametrize("model", [model for model, keys in KEYS.items() if "p" in keys])
def test_only_the_sensors_that_say_so_depend_on_the_seed(model, p_min):
    first, second = (matrix(line(20), seed, model=model, p_min=p_min) for seed in (1, 2))
    launch = load_launch(None, {"sensor": {"model": model, "p_min": p_min}})
    assert (first != second).any() == build_ground(launch, line(20)).random_sensor
    assert first[first > 0].min() >= (p_min or 0.7)


@pytest.mark.parametrize("model", sorted(set(KEYS) - {"table", "matrix"}))
def test_resolved_settings_are_complete(model):
    resolved = resolve_sensor(SensorSettings(model=model), line())
    stored = resolved.model_dump(exclude_none=True)
    assert set(stored) == {"model", "own", *KEYS[model]} - {"p_min"}
    assert resolve_sensor(SensorSettings(**stored), line()) == resolved


def test_defaults_suit_the_map():
    assert resolve_sensor(SensorSettings(), load("house")).radius == 1.2
    assert resolve_sensor(SensorSettings(), line(placed=False)).hops == 1
    assert (matrix(line(), model="none") == np.eye(5)).all()
    with pytest.raises(InputError, match="coordinates"):
        matrix(line(placed=False), radius=1)


def test_the_california_roads_get_about_four_kilometres(public_maps):
    assert (
        3500
        <= resolve_sensor(SensorSettings(), load(public_maps / "roads/cal.cnode")).radius
        <= 4500
    )


@pytest.mark.parametrize(
    "given",
    [
        {"model": "hops", "radius": 1},
        {"radius": 1, "hops": 2},
        {"profile": "constant", "far": 0.1},
        {"p": 0.5, "p_min": 0.1},
        {"model": "table"},
        {"groups": 3},
        {"density": 0.3},
        {"own": 0},
        {"near": 1.1},
    ],
)
def test_keys_that_cannot_take_effect_are_refused(given):
    with pytest.raises(InputError, match="sensor"):
        checked(SensorSettings, given, section="sensor")


@pytest.mark.parametrize("key", ["radius", "hops"])
def test_too_many_edges_are_refused(monkeypatch, key):
    monkeypatch.setattr("robot_gb.base.limits.MAX_SENSOR_EDGES", 1000)
    with pytest.raises(InputError, match=f"smaller sensor.{key}"):
        matrix(line(100), **{key: 50})


def test_the_default_radius_reaches_along_streets_whose_bends_are_crowded():
    x = np.cumsum(np.r_[np.full(60, 2.0), np.full(20, 104.0)])
    street = World.from_edges(list(map(str, x)), range(79), range(1, 80), xy=np.c_[x, 0 * x])
    detection = detection_matrix(SensorSettings(), street, np.random.default_rng(0))
    assert np.diff(detection.indptr).min() >= 2
