from itertools import pairwise, permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from controllers.cleaning.floors_to_clean import cleaning, grid, longest_wait
from robot_gb_controllers.lap import shortest_lap
from robot_gb_controllers.sweep.circuit import Circuit
from worlds import legs_of, random_graph, world_of


def checked_lap(graph):
    lap = shortest_lap(world_of(graph)).tolist()
    assert set(lap) == set(graph)
    assert all(graph.has_edge(*move) for move in pairwise([*lap, lap[0]]))
    return lap


@given(st.integers(0, 10**6), st.integers(2, 7), st.booleans())
def test_small_laps_are_the_shortest(seed, size, one_way):
    graph = random_graph(seed, size, one_way)
    moves = dict(nx.all_pairs_shortest_path_length(graph))
    orders = permutations(range(1, size))
    best = min(sum(moves[a][b] for a, b in pairwise((0, *order, 0))) for order in orders)
    assert len(checked_lap(graph)) == best


@given(st.integers(0, 10**6), st.integers(8, 80), st.booleans())
def test_a_lap_is_a_closed_walk_over_every_node(seed, size, one_way):
    lap = checked_lap(random_graph(seed, size, one_way))
    assert one_way or len(lap) <= 2 * size - 2


@pytest.mark.parametrize("shape", [(20, 20), (21, 15), (3, 60)])
def test_an_open_floor_takes_about_a_round_a_node_however_it_is_numbered(shape):
    graph = grid(*shape)
    names = np.random.default_rng(0).permutation(len(graph)).tolist()
    graph = nx.relabel_nodes(graph, dict(enumerate(names)))
    assert len(checked_lap(graph)) <= 1.05 * len(graph)


@pytest.mark.parametrize("controller", ["sweep", "patrol"])
@pytest.mark.parametrize("size", [1, 2])
def test_the_smallest_maps(controller, size):
    nodes = legs_of(cleaning(nx.path_graph(size), controller, 200))["node"]
    assert set(nodes) == set(range(size))


@given(st.integers(0, 10**6), st.integers(3, 40), st.booleans(), st.integers(100, 300))
def test_a_restart_goes_on_with_the_lap(seed, size, one_way, round):
    graph = random_graph(seed, size, one_way)
    swaps = [{"round": round, "controller": "sweep"}]
    nodes = legs_of(cleaning(graph, "sweep", 500, swaps=swaps, start=seed % size))["node"]
    assert longest_wait(nodes, size) <= len(checked_lap(graph))


@given(st.integers(0, 10**6))
def test_the_longest_wait_is_known_for_every_place_on_the_lap(seed):
    rng = np.random.default_rng(seed)
    lap, last_visit = rng.permutation(np.arange(20) % 6), -rng.integers(12, size=6)

    def longest(ahead):
        return max(ahead.tolist().index(node) + 1 - last_visit[node] for node in range(6))

    circuit = Circuit(lap, np.arange(1, 21))
    expected = [longest(np.roll(lap, -1 - place)) for place in range(20)]
    assert circuit.longest_waits(last_visit).tolist() == expected


def test_a_copy_of_a_map_takes_no_new_search_and_another_map_has_its_own_lap():
    assert shortest_lap(world_of(grid(4, 6))) is shortest_lap(world_of(grid(4, 6)))
    assert checked_lap(grid(4, 6)) != checked_lap(grid(6, 4))
