import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import dijkstra

from robot_gb.base.arrays import row_of_entries
from robot_gb.graph.hops import Hops
from robot_gb.graph.ossp import Ossp, move_costs
from worlds import random_graph, world_of

graphs = st.builds(random_graph, st.integers(0, 10**6), st.integers(1, 40), st.booleans())


@given(graphs, st.integers(0, 10**6), st.booleans())
def test_ossp_is_cheapest_then_shortest(graph, seed, with_tolls):
    """Quarters add up exactly, so ties and free edges are common and NetworkX's answer is exact."""
    rng = np.random.default_rng(seed)
    moves = world_of(graph).moves
    estimate = rng.choice([0.0, 0.5, 0.75, 1.0, 1.0], len(graph))
    tolls = rng.choice([0.0, 0.25, 2.0], moves.nnz) * with_tolls
    priced = nx.DiGraph()
    priced.add_nodes_from(graph)
    for tail, head, toll in zip(row_of_entries(moves), moves.indices, tolls, strict=True):
        priced.add_edge(tail, head, weight=4000 * (estimate.max() - estimate[head] + toll) + 1)
    ossp = Ossp(moves, tolls)
    for start, goal in rng.integers(len(graph), size=(10, 2)).tolist():
        path = [start, *ossp.route(start, goal, estimate).tolist()]
        assert path[-1] == goal
        assert nx.path_weight(priced, path, "weight") == nx.dijkstra_path_length(
            priced, start, goal
        )


def test_ossp_takes_a_long_free_way_over_a_short_dear_one():
    moves = world_of(nx.cycle_graph(6)).moves
    estimate = np.array([1, 0.9, 1, 1, 1, 1])
    assert Ossp(moves, np.zeros(moves.nnz)).route(0, 2, estimate).tolist() == [5, 4, 3, 2]


def test_ossp_refuses_a_node_that_does_not_exist():
    moves = world_of(nx.path_graph(3)).moves
    with pytest.raises(IndexError):
        Ossp(moves, np.zeros(moves.nnz)).route(0, 3, np.zeros(3))


@given(graphs, st.integers(0, 10**6))
def test_nearest_is_fewest_hops_then_lowest_index(graph, seed):
    rng = np.random.default_rng(seed)
    marks, start = rng.integers(4, size=len(graph)), int(rng.integers(len(graph)))
    path = Hops(world_of(graph).moves).to_nearest_zero(start, marks).tolist()
    hops = nx.shortest_path_length(graph, start)
    wanted = sorted((hops[node], node) for node in graph if marks[node] == 0)
    assert [(len(path) - 1, node) for node in path[-1:]] == wanted[:1]
    assert not path or nx.is_path(graph, path)


@given(graphs, st.integers(0, 10**6))
def test_tour_covers_what_is_left_and_stops_there(graph, seed):
    rng = np.random.default_rng(seed)
    visits, start = rng.integers(2, size=len(graph)) * (seed % 2), int(rng.integers(len(graph)))
    walk = Hops(world_of(graph).moves).tour(start, visits).tolist()
    assert set(walk) >= set(np.flatnonzero(visits == 0))
    assert all(a == b or graph.has_edge(a, b) for a, b in zip([start, *walk], walk, strict=False))
    if walk:
        assert visits[walk[-1]] == 0
        assert walk.count(walk[-1]) == 1
    assert graph.is_directed() or len(walk) < 2 * len(graph)


@given(graphs, st.integers(0, 10**6), st.integers(1, 50))
def test_an_ossp_tree_holds_the_cheapest_routes_to_the_nearest_nodes(graph, seed, most):
    rng = np.random.default_rng(seed)
    moves = world_of(graph).moves
    estimate, tolls = rng.random(len(graph)), rng.random(moves.nnz)
    costs, ossp = move_costs(moves, tolls, estimate), Ossp(moves, tolls)
    for start in rng.integers(len(graph), size=3).tolist():
        cheapest = dijkstra(costs, indices=start)
        tree = ossp.tree(start, most, estimate, estimate.max())
        assert tree.costs == pytest.approx(np.sort(cheapest)[:most])
        assert tree.costs == pytest.approx(cheapest[tree.nodes])
        for node in tree.nodes[1:]:
            parent = tree.parent[node]
            assert cheapest[parent] + costs[parent, node] == pytest.approx(cheapest[node])
