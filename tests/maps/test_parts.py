import logging
from unicodedata import normalize

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maps.networks.graph_helpers import SAMPLES, edges_of, load
from robot_gb.base.errors import InputError
from robot_gb.graph.floor import WALL, Floor
from robot_gb.graph.world import World


def test_the_part_that_holds_the_start_is_kept_else_the_largest(caplog):
    graph = nx.DiGraph(map(tuple, ["xy", "yx", "ya", "ab", "bc", "ca"]))
    with caplog.at_level(logging.INFO, "robot_gb"):
        world, start = load(graph=graph)
    assert (list(world.ids), start) == (["a", "b", "c"], 0)
    assert "Left out 2 in 1 other part." in caplog.text
    world, start = load(start="y", graph=graph)
    assert (list(world.ids), start) == (["x", "y"], 1)


@given(st.integers(0, 10**6), st.integers(1, 40))
def test_a_cut_holds_exactly_the_nearest_nodes(seed, keep):
    graph = nx.connected_watts_strogatz_graph(40, 4, 0.2, seed=seed)
    # So few positions that some edges have no length.
    places = np.random.default_rng(seed).integers(0, 4, (40, 2))
    nx.set_node_attributes(graph, dict(enumerate(places)), "pos")
    world, _ = load(graph=graph, around="5", keep=keep)
    kept = set(map(int, world.ids))
    metres = nx.single_source_dijkstra_path_length(
        graph, 5, weight=lambda a, b, _: np.hypot(*(places[a] - places[b]))
    )
    assert len(kept) == keep
    assert nx.is_connected(graph.subgraph(kept))
    assert all(metres[a] <= metres[b] + 1e-6 for a in kept for b in graph.nodes - kept)
    assert len(edges_of(world)) == 2 * len(graph.subgraph(kept).edges)


@pytest.mark.parametrize("keep", [10, 33, 50, 90])
def test_a_cut_of_one_way_roads_is_strongly_connected(public_maps, keep):
    world, _ = load(public_maps / "roads/warehouse_graph.geojson", keep=keep)
    assert world.size == keep
    assert nx.is_strongly_connected(nx.DiGraph(world.moves))


def test_a_cut_that_one_way_edges_forbid_says_so():
    with pytest.raises(InputError, match=r"one-way.*map.keep.*9"):
        load(graph=nx.cycle_graph(9, nx.DiGraph), keep=5)


def two_rooms():
    """A wall at x = 4 to 5, with nodes at x = 1.5 and 5.5 that do not meet."""
    pixels = np.zeros((3, 8), np.uint8)
    pixels[:, 4] = WALL
    xy = np.array([[1.5, 1.5], [5.5, 1.5]])
    return World.from_edges(["a", "b"], [], [], xy=xy, floor=Floor(pixels, 1, (0, 0, 0)), cell=4)


def test_a_start_never_jumps_a_wall():
    assert list(load(start=(3.9, 1.5), graph=two_rooms())[0].ids) == ["a"]


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ((4.5, 1), "inside a wall"),
        ((-1, 1), "off the map"),
        ((1e300, 1), "off the map"),
        ("c", "no node 'c'"),
    ],
)
def test_bad_starts(start, message):
    with pytest.raises(InputError, match=f"start: .*{message}"):
        load(start=start, graph=two_rooms())


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        ("californa", {}, "did you mean 'california'"),
        ("house.yaml", {}, "no such file"),
        ("maps/line", {}, "no such file"),
        ("california", {"cell": 1}, "map.cell does not apply"),
        ("california", {"around": "fresno"}, "needs map.keep"),
        ("california", {"keep": 10**4}, "only 244 nodes"),
        ("california", {"around": (38.6, -121.5), "keep": 5}, r"give \[longitude, latitude\]"),
        ("california", {"around": "fresno", "keep": 5, "start": "yreka"}, "start is outside"),
        ("line", {"density": 0.1}, "map.density does not apply"),
        ("line", {"start": (0, 0)}, "no coordinates"),
        ("complete", {"size": 10**5}, "over the limit.*map.size"),
        ("grid", {"size": 10**5}, "over the limit.*map.size"),
        (SAMPLES / "edges.csv", {"directed": True}, "no edge has a way back"),
    ],
)
def test_settings_that_cannot_be_met(tmp_path, monkeypatch, file, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        load(file, **options)


def test_a_route_graph_over_its_floor(public_maps):
    depot = public_maps / "depot"
    world, _ = load(depot / "depot_graph.geojson", floor=depot / "depot.yaml")
    assert (world.size, (world.floor.pixels == WALL).sum()) == (34, 5947)


def test_a_mistyped_town_gets_the_nearest_name():
    with pytest.raises(InputError, match="did you mean 'Sacramento'"):
        load("california", "Sacremento")


def test_without_a_start_the_robot_starts_at_the_middle_of_the_cut():
    world, start = load("california", around="Fresno", keep=30)
    assert world.ids[start] == "fresno"


@pytest.mark.parametrize("saved", ["NFC", "NFD"])
@pytest.mark.parametrize("typed", ["NFC", "NFD"])
def test_composed_and_decomposed_accents_match(saved, typed):
    ids, rooms = ["a", normalize(saved, "Büro"), "c"], ["", "", normalize(saved, "Café")]
    world = World.from_edges(ids, [0, 1], [1, 2], rooms=rooms)
    assert load(start=normalize(typed, "Büro"), graph=world)[1] == 1
    assert load(around=normalize(typed, "CAFÉ"), keep=3, graph=world)[1] == 2
