"""Open-RMF, GMNS and patrolling_sim."""

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from maps.networks.graph_helpers import edges_of, load
from robot_gb.base.errors import InputError
from robot_gb.graph.geography import in_degrees, to_lonlat

RING = {("1", "2"), ("2", "3"), ("3", "1")}
GMNS = {
    "link.csv": "link_id,from_node_id,to_node_id,directed\n1,1,2,TRUE\n2,2,3,TRUE\n3,3,1,TRUE\n",
    "node.csv": "node_id,x_coord,y_coord\n1,8.000,50.000\n2,8.001,50.000\n3,8.001,50.001\n",
}
LEVEL = {
    "lanes": [[0, 1, {}], [1, 2, {"is_bidirectional": True}], [2, 0, {"speed_limit": 0.5}]],
    "vertices": [
        [50.0, -40, {"name": "dock", "is_charger": True}],
        [53, -40, {"name": ""}],
        [53, -36, {}],
    ],
}
PATROL = "3 100 100 0.5 10 20\n\n0 0 0 1 1 E 8\n\n1 6 0 3 0 W 10 2 N 9 2 N 9\n\n2 6 8 1 1 S 9\n"


def saved(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder / next(iter(files))


def rmf(folder, **keys):
    return saved(
        folder, {"0.yaml": yaml.dump({"building_name": "b", "levels": {"L1": LEVEL}} | keys)}
    )


@pytest.mark.parametrize("name", GMNS)
def test_gmns_has_positions_and_one_way_links(tmp_path, name):
    saved(tmp_path, GMNS)
    world, _ = load(tmp_path / name)
    assert (edges_of(world), in_degrees(world)) == (RING, True)
    assert edges_of(world, world.lengths)["2", "3"] == pytest.approx(111.2, abs=0.1)
    assert len(edges_of(load(tmp_path / name, directed=False)[0])) == 6


@pytest.mark.parametrize(
    ("unit", "metres"), [("mile", 1609.344), ("km", 1000), ("foot", 0.3048), ("", 0.3048)]
)
def test_gmns_config_and_geometry(tmp_path, unit, metres):
    east, north = 500_000, 5_500_000
    corner = f"{east + 80} {north + 80}"
    line = f"LINESTRING({east} {north},{east + 50} {north - 20},{east + 100} {north})"
    files = {
        "City_Link.csv": "link_id,from_node_id,to_node_id,directed,geometry_id,geometry,length\n"
        f"1,1,2,0,g,,{120 / metres}\n"
        f'2,2,3,1,,"LINESTRING ({east} {north + 90}, {corner}, {east + 100} {north})",\n'
        f"3,3,1,true,,NULL,{95 / metres}\n",
        "city_node.csv": "node_id,name,x_coord,y_coord\n"
        f"1,Depot,{east},{north}\n2,,{east + 100},{north}\n3,,{east},{north + 90}\n",
        "geometry.csv": f'geometry_id,geometry\ng,"{line}"\n',
        "config.csv": f"dataset_name,short_length,long_length,crs\ncity,foot,{unit},32632\n",
    }
    world, start = load(saved(tmp_path, files), "Depot")
    curve = np.hypot(20, 80) + np.hypot(80, 10)
    right = {("1", "2"): 120, ("2", "1"): 120, ("2", "3"): curve, ("3", "1"): 95}
    assert edges_of(world, world.lengths) == pytest.approx(right)
    assert (world.bends.xy - (east, north)).tolist() == [[50, -20], [50, -20], [80, 80]]
    assert to_lonlat(world, world.xy[start])[0] == pytest.approx(9)


def test_an_open_rmf_graph(tmp_path):
    world, start = load(rmf(tmp_path), "dock")
    lengths = {("0", "1"): 3, ("1", "2"): 4, ("2", "1"): 4, ("2", "0"): 5}
    assert (edges_of(world, world.lengths), world.xy[start].tolist()) == (lengths, [50, -40])
    placed, _ = load(rmf(tmp_path, crs_name="EPSG:3414", offset=[22000, 31500]))
    assert to_lonlat(placed, placed.xy)[0] == pytest.approx([103.78, 1.30], abs=0.01)


def test_an_open_rmf_site_may_be_larger_than_a_launch_file(tmp_path):
    vertices = "".join(f"    - [{n}, 0, {{name: {'v' * 300}{n}}}]\n" for n in range(3500))
    lanes = "".join(f"    - [{n}, {n + 1}, {{is_bidirectional: true}}]\n" for n in range(3499))
    text = f"levels:\n  L1:\n    lanes:\n{lanes}    vertices:\n{vertices}"
    assert load(saved(tmp_path, {"0.yaml": text}))[0].size == 3500


def test_open_rmf_levels_are_not_merged(tmp_path):
    upstairs = {"lanes": [[0, 1, {}], [1, 0, {}]], "vertices": [[0, 0, {}], [2, 0, {}]]}
    path = rmf(
        tmp_path, levels={"L1": LEVEL, "L2": upstairs, "roof": {"lanes": [], "vertices": []}}
    )
    with pytest.raises(InputError, match=r"levels L1, L2; set map\.storey"):
        load(path)
    assert load(path, storey="l2")[0].lengths.tolist() == [2, 2]


def test_a_patrolling_sim_graph(tmp_path):
    world, _ = load(saved(tmp_path, {"m.graph": PATROL}))
    assert world.xy.tolist() == [[10, 20], [13, 20], [13, 24]]
    lengths = {("0", "1"): 4, ("1", "0"): 5, ("1", "2"): 4.5, ("2", "1"): 4.5}
    assert edges_of(world, world.lengths) == lengths
    assert load(saved(tmp_path, {"list.graph": "0 1\n1 2\n"}))[0].size == 3


@pytest.mark.parametrize(
    ("name", "nodes", "edges"), [("cumberland", 40, 44), ("grid", 25, 40), ("broughton", 163, 186)]
)
def test_patrolling_sim_s_own_graphs(public_maps, name, nodes, edges):
    world, _ = load(public_maps / f"patrol/{name}.graph")
    assert (world.size, world.moves.nnz) == (nodes, 2 * edges)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"node.csv": GMNS["node.csv"]}, r"put link\.csv beside it"),
        (GMNS | {"link.csv": GMNS["link.csv"] + "4,1,3,maybe\n"}, "line 5: 'directed' should be"),
        (GMNS | {"config.csv": "long_length,crs\nleague,4326\n"}, "no unit of length"),
        ({"m.graph": PATROL[:-5]}, "node '2' should be"),
        ({"m.graph": PATROL.rpartition("\n\n")[0]}, "announces 3 nodes but has 2"),
        ({"m.yaml": "levels: {L1: {lanes: [[0, 1]], vertices: [[0, 0]]}}"}, "lane 0: should join"),
        ({"m.yaml": "levels: {L1: {lanes: [[0, 0]], vertices: [[0, 0, 0, a]]}}"}, "Traffic Editor"),
    ],
)
def test_messages(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        load(saved(tmp_path, files))


@settings(max_examples=150)
@given(st.sampled_from(["m.graph", "m.yaml", *GMNS]), st.integers(0, 2**32))
def test_a_damaged_file_gives_a_message_or_a_sound_world(tmp_path_factory, name, seed):
    files = GMNS | {"m.graph": PATROL, "m.yaml": yaml.dump({"levels": {"L1": LEVEL}})}
    rng, text = np.random.default_rng(seed), files[name]
    at, scrap = rng.integers(len(text)), rng.choice(["", "-", "nan", "9" * 400, "\n", "[", " x "])
    files[name] = text[:at] + scrap + text[at + rng.choice([0, 1, 7, 9999]) :]
    folder = saved(tmp_path_factory.mktemp("damaged"), files).parent
    try:
        world, _ = load(folder / name)
    except InputError as error:
        message = str(error)
    else:
        assert np.isfinite([*world.lengths, *world.all_points.flat]).all()
        return
    assert str(folder) in message
