import bz2
import gzip
import json
import math
import shutil

import networkx as nx
import numpy as np
import osmium
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maps.networks.graph_helpers import SAMPLES, edges_of, load
from robot_gb.base import limits
from robot_gb.base.errors import InputError
from robot_gb.graph.geography import to_points, to_xy
from robot_gb.maps.formats import read_map_file
from robot_gb.maps.settings import MapSettings


@pytest.mark.parametrize(
    ("file", "options", "in_file", "kept", "moves"),
    [
        ("roads/cal.cnode", {}, 21_048, 21_048, 2 * 21_693),
        ("roads/roadNet-CA-head.txt", {}, 459, 330, 2 * 433),
        ("products/amazon0302-head.txt", {}, 1612, 1612, 2 * 4548),
        ("depot/depot_graph.geojson", {}, 34, 34, 78),
        ("roads/warehouse_graph.geojson", {}, 96, 96, 172),
        ("roads/West-Oakland.osm.bz2", {"ways": "all"}, 213, 164, None),
        ("roads/West-Oakland.osm.bz2", {"ways": "all", "directed": False}, 213, 205, None),
    ],
)
def test_public_maps(public_maps, file, options, in_file, kept, moves):
    world, _ = load(public_maps / file, **options)
    assert (world.size + len(world.left_out), world.size) == (in_file, kept)
    assert moves in (None, world.moves.nnz)


def test_california_is_measured_in_metres_and_logged_in_degrees(public_maps):
    world, _ = load(public_maps / "roads/cal.cnode", around=(-121.49, 38.58), keep=500)
    published = np.loadtxt(public_maps / "roads/cal.cnode")
    assert world.size == 500
    assert (world.xy == published[list(map(int, world.ids)), 1:]).all()
    tails, heads = world.moves.nonzero()
    steps = np.radians(world.xy[tails] - world.xy[heads])
    on_sphere = 6_371_000 * np.hypot(
        steps[:, 0] * np.cos(np.radians(world.xy[tails, 1])), steps[:, 1]
    )
    assert world.lengths == pytest.approx(on_sphere, rel=0.004)
    assert np.hypot(*(world.points[tails] - world.points[heads]).T) == pytest.approx(
        on_sphere, rel=0.005
    )


def test_the_bundled_california():
    world, start = load("california", "Los Angeles")
    assert 200 < world.size < 1000
    assert not world.left_out
    assert world.xy[start].tolist() == [-118.24, 34.05]
    apart = np.hypot(*(world.points[start] - world.points[world.index["san-francisco"]]))
    assert apart == pytest.approx(559_000, rel=0.005)
    assert to_xy(world, to_points(world, world.xy)) == pytest.approx(world.xy)


def test_edge_and_node_tables():
    world, start = load(SAMPLES / "edges.csv", "7", nodes=SAMPLES / "nodes.csv")
    assert list(world.ids) == ["dock", "hall", "007", "7", "store", "Büro"]
    assert (start, world.rooms[0], world.moves.nnz) == (3, "Loading dock", 12)
    assert edges_of(world, world.lengths)["hall", "dock"] == 5
    costs = edges_of(world, world.costs)
    assert (costs["007", "hall"], costs["7", "hall"], costs["hall", "dock"]) == (0.25, 0.5, 0)


def test_of_parallel_edges_the_cheapest_stays(tmp_path):
    (tmp_path / "e.csv").write_text("source,target,cost\n10,2,3\n2,10,1\n2,2,0\n")
    world, _ = load(tmp_path / "e.csv")
    assert (list(world.ids), world.xy) == (["2", "10"], None)
    assert world.costs.tolist() == [1, 1]
    assert load(tmp_path / "e.csv", directed=True)[0].costs.tolist() == [1, 3]


@pytest.mark.parametrize("text", ["7 007\n007 0\n", "007\t7\r\n0 007 {}\r\n% end"])
def test_ids_in_a_list_are_text(tmp_path, text):
    (tmp_path / "e.txt").write_text(text)
    world, _ = load(tmp_path / "e.txt")
    assert edges_of(world) == {("7", "007"), ("007", "7"), ("0", "007"), ("007", "0")}


@pytest.mark.parametrize(
    "text", ["10,2\n2,3\n", "10; 2\n2; 3", "My roads\n\n10 2\n2 3\n", "10 2 new\n2 3 old\n"]
)
def test_a_list_reads_the_same_however_it_was_typed(tmp_path, text):
    (tmp_path / "e.txt").write_text(text)
    world, _ = load(tmp_path / "e.txt")
    assert (list(world.ids), list(world.left_out)) == (["2", "3", "10"], [])
    assert world.neighbours(0).tolist() == [1, 2]


def test_a_map_across_the_date_line():
    graph = nx.Graph([("a", "b")])
    graph.add_nodes_from([("a", {"lon": 179.99, "lat": 0}), ("b", {"lon": -179.99, "lat": 0})])
    world, _ = load(graph=graph)
    assert np.ptp(world.points[:, 0]) == pytest.approx(2226.4, abs=0.1)


def test_networkx_attributes():
    graph = nx.MultiDiGraph()
    graph.add_nodes_from([(1, {"x": 0, "y": 0}), (2, {"x": "3", "y": "4"})])
    graph.add_edges_from(
        [(1, 2, {"length": "9"}), (1, 2, {"length": 7}), (2, 1, {"length": 6, "cost": 2})]
    )
    world, _ = load(graph=graph)
    assert (world.lengths.tolist(), world.costs.tolist()) == ([7, 6], [0, 2])
    graph.add_edge(2, 3)
    with pytest.raises(InputError, match="node '3' has no usable x and y"):
        load(graph=graph)
    with pytest.raises(InputError, match="both written '1'"):
        load(graph=nx.Graph([(1, "1")]))


def osm_text(nodes, ways, ways_first=False):
    points = [f'<node id="{n}" lon="{x}" lat="{y}"/>' for n, (x, y) in nodes.items()]
    lines = [
        f'<way id="{number}">'
        + "".join(f'<nd ref="{node}"/>' for node in refs)
        + "".join(f'<tag k="{k}" v="{v}"/>' for k, v in ({"highway": "path"} | tags).items())
        + "</way>"
        for number, (refs, tags) in enumerate(ways, 1)
    ]
    return f'<osm version="0.6">{"".join(lines + points if ways_first else points + lines)}</osm>'


def test_osm_as_editors_and_overpass_save_it(tmp_path):
    nodes = {node: (node / 1000, 50) for node in (9, -1, 4, 2, 3, 7)}
    ways = [
        ((2, 3), {"oneway": "-1"}),
        ((2, -1), {"junction": "roundabout"}),
        ((-1, 4), {"highway": "motorway", "oneway": "no"}),
        ((4, 99, 9, 3), {}),
        ((7, 2), {"highway": "proposed"}),
    ]
    (tmp_path / "export.xml").write_text(osm_text(nodes, ways, ways_first=True))
    world = read_map_file(tmp_path / "export.xml", MapSettings())
    assert edges_of(world) == {
        ("3", "2"),
        ("2", "-1"),
        ("-1", "4"),
        ("4", "-1"),
        ("9", "3"),
        ("3", "9"),
    }
    assert world.xy.tolist() == [list(nodes[int(node)]) for node in world.ids]


def to_pbf(source, target):
    with osmium.SimpleWriter(str(target)) as writer:
        for thing in osmium.FileProcessor(str(source)):
            writer.add(thing)


@settings(max_examples=10)
@given(st.integers(0, 10**6), st.integers(3, 25))
def test_one_graph_saved_in_each_form_gives_the_same_world(tmp_path_factory, seed, size):
    folder, rng = tmp_path_factory.mktemp("forms"), np.random.default_rng(seed)
    graph = nx.connected_watts_strogatz_graph(size, 2, 0.5, seed=seed)
    xy = dict(enumerate(rng.uniform(40, 41, (size, 2)).round(6).tolist()))
    for node, (lon, lat) in xy.items():
        graph.add_node(node, lon=lon, lat=lat)
    both_ways = list(graph.to_directed().edges)
    features = [{"properties": {"startid": a, "endid": b}} for a, b in both_ways] + [
        {"properties": {"id": n}, "geometry": {"type": "Point", "coordinates": xy[n]}} for n in xy
    ]
    texts = {
        "nodes.csv": "id,lon,lat\n" + "".join(f"{n},{x},{y}\n" for n, (x, y) in xy.items()),
        "g.csv": "source,target\n" + "".join(f"{a},{b}\n" for a, b in graph.edges),
        "g.txt": "".join(f"{a}\t{b}\n" for a, b in graph.edges),
        "g.cnode": "".join(f"{n} {x} {y}\n" for n, (x, y) in xy.items()),
        "g.cedge": "".join(f"0 {a} {b} {math.dist(xy[a], xy[b]):.6f}\n" for a, b in graph.edges),
        "g.osm": osm_text(xy, [(edge, {}) for edge in graph.edges]),
        "g.geojson": json.dumps({"features": features}),
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    (folder / "g.txt.gz").write_bytes(gzip.compress(texts["g.txt"].encode()))
    (folder / "g.osm.bz2").write_bytes(bz2.compress(texts["g.osm"].encode()))
    to_pbf(folder / "g.osm", folder / "g.osm.pbf")
    nx.write_graphml(graph, folder / "g.graphml")
    expected, _ = load(graph=graph)
    for path in folder.glob("g.*"):
        listed = path.name in ("g.csv", "g.txt", "g.txt.gz")
        world, _ = load(path, nodes=folder / "nodes.csv" if listed else None)
        assert list(world.ids) == list(map(str, range(size)))
        assert edges_of(world) == {(str(a), str(b)) for a, b in both_ways}
        assert world.xy.tolist() == list(xy.values())
        assert path.suffix == ".geojson" or world.lengths == pytest.approx(expected.lengths)


@pytest.fixture(scope="module")
def whole_files(tmp_path_factory):
    folder = shutil.copytree(SAMPLES, tmp_path_factory.mktemp("whole") / "samples")
    (folder / "products.txt.gz").write_bytes(gzip.compress((folder / "products.txt").read_bytes()))
    (folder / "village.osm.bz2").write_bytes(bz2.compress((folder / "village.osm").read_bytes()))
    to_pbf(folder / "village.osm", folder / "village.pbf")
    return folder


def load_changed(folder, name, change):
    whole = (folder / name).read_bytes()
    (folder / name).write_bytes(change(whole))
    try:
        if name.endswith(".csv"):
            return load(folder / "edges.csv", nodes=folder / "nodes.csv")[0]
        return load(folder / name)[0]
    finally:
        (folder / name).write_bytes(whole)


CLOSED = [
    "products.txt.gz",
    "routes.geojson",
    "village.graphml",
    "village.osm",
    "village.osm.bz2",
    "village.pbf",
]
OPEN_ENDED = ["edges.csv", "nodes.csv", "products.txt", "village.cnode", "village.cedge"]


@pytest.mark.parametrize("name", CLOSED)
@given(st.floats(0, 1))
def test_a_cut_off_file_is_refused(whole_files, name, share):
    with pytest.raises(InputError, match=name):
        load_changed(whole_files, name, lambda data: data[: int(share * (len(data) - 2))])


@pytest.mark.parametrize("name", CLOSED + OPEN_ENDED)
@given(st.integers(0, 2**32))
def test_a_damaged_file_gives_a_message_or_a_sound_world(whole_files, name, seed):
    rng = np.random.default_rng(seed)

    def damage(data):
        start = rng.integers(len(data))
        scraps = [
            b"",
            b"\0",
            b"-",
            b'"',
            b"\n",
            b"nan",
            b"9" * 400,
            b"e999",
            rng.bytes(2),
            data[:9],
        ]
        return data[:start] + scraps[rng.integers(10)] + data[start + rng.choice([0, 1, 7, 9999]) :]

    try:
        world = load_changed(whole_files, name, damage)
    except InputError as error:
        message = str(error)
    else:
        assert np.isfinite(world.lengths).all()
        assert np.isfinite(world.all_points).all()
        return
    assert str(whole_files) in message


@pytest.mark.parametrize("name", [*CLOSED, "edges.csv", "village.cnode"])
def test_the_node_limit(whole_files, monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_NODES", 5)
    with pytest.raises(InputError, match="nodes is over the limit of 5"):
        load(whole_files / name)


@pytest.mark.parametrize(
    ("name", "limit"),
    [("edges.csv", "CELLS"), ("products.txt", "CELLS"), ("village.graphml", "GRAPHML_ELEMENTS")],
)
def test_limits_that_come_before_parsing(monkeypatch, name, limit):
    monkeypatch.setattr(limits, f"MAX_{limit}", 5)
    with pytest.raises(InputError, match=r"(cells|elements) is over the limit of 5"):
        load(SAMPLES / name)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("e.txt", "0 1\n1 2\n2", "line 3: '2' is not two node ids"),
        ("e.txt", "Some words of prose.\n", "line 1"),
        ("e.txt", "# Nodes: 0\n", "holds no edges"),
        ("e.csv", "source,target,cost\na,b,-1\n", "line 2: 'cost' should be from 0"),
        ("e.cnode", "0 1 2\n", r"needs e.cedge beside it"),
        ("e.osm", '<osm version="0.6"/>', "no highway"),
        ("e.geojson", '{"features": [{"properties": {"startid": 1, "endid": 2}}]}', "no Point"),
    ],
)
def test_messages(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        load(tmp_path / name)


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ("id\na\n", "e.csv: line 2: node 'b' is not in"),
        ("id\na\nb\na\n", "line 4: node 'a' is also on line 2"),
        ("id,x\na,1\nb,2\n", "has the column 'x' but not 'y'"),
        ("id,lon,lat\na,38,-121\nb,38,-120\n", "check their order"),
    ],
)
def test_bad_node_tables(tmp_path, nodes, message):
    (tmp_path / "e.csv").write_text("source,target\na,b\n")
    (tmp_path / "n.csv").write_text(nodes)
    with pytest.raises(InputError, match=message):
        load(tmp_path / "e.csv", nodes=tmp_path / "n.csv")
