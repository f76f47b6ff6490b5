import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maps.networks.graph_helpers import load
from robot_gb.graph.families import FAMILIES, family_edges
from robot_gb.maps.load import depends_on_seed
from robot_gb.maps.settings import MapSettings


def draw(name, size, seed=0, **options):
    sources, targets = family_edges(name, size, np.random.default_rng(seed), **options)
    graph = nx.empty_graph(size, nx.DiGraph)
    graph.add_edges_from(zip(sources.tolist(), targets.tolist(), strict=True))
    assert (len(graph), len(graph.edges), nx.number_of_selfloops(graph)) == (size, len(sources), 0)
    return graph


@pytest.mark.parametrize("name", FAMILIES)
@given(st.integers(1, 30), st.integers(0, 1000))
def test_a_family_is_connected_as_a_map(name, size, seed):
    assert nx.is_strongly_connected(draw(name, size, seed, density=0.03))


STARS = nx.Graph([(0, 3), (3, 6), *((c, c + leaf) for c in (0, 3, 6) for leaf in (1, 2))])


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("line", {}, nx.path_graph(7)),
        ("complete", {}, nx.complete_graph(7)),
        ("star", {}, nx.star_graph(6)),
        ("grid", {}, nx.convert_node_labels_to_integers(nx.grid_2d_graph(4, 4))),
        ("k-tree", {}, nx.full_rary_tree(3, 20)),
        ("connected-stars", {"groups": 3}, STARS),
        ("clique-groups", {"groups": 2}, nx.barbell_graph(5, 0)),
        ("clique-groups", {"as_sensor": True}, nx.caveman_graph(4, 5)),
        ("random", {"density": 1}, nx.complete_graph(9)),
    ],
)
def test_families_against_networkx(name, options, expected):
    assert set(draw(name, len(expected), **options).edges) == set(expected.to_directed().edges)


def test_a_node_of_a_k_tree_observes_its_subtree_and_parent():
    tree = nx.bfs_tree(nx.full_rary_tree(3, 50), 0)
    expected = nx.transitive_closure(tree).edges | tree.reverse().edges
    assert set(draw("k-tree", 50, as_sensor=True).edges) == expected


def test_random_families():
    assert nx.is_chordal(draw("perfect", 30).to_undirected())
    assert nx.density(draw("random", 200, density=0.3)) == pytest.approx(0.3, abs=0.015)
    for name in FAMILIES:
        a, b = (load(name, rng=np.random.default_rng(seed))[0].moves for seed in (1, 2))
        assert bool((a != b).nnz) == depends_on_seed(MapSettings(file=name))


def test_a_grid_has_coordinates():
    world, start = load("grid", (2, 1), size=3)
    assert (world.size, start, set(world.lengths)) == (9, 5, {1})
