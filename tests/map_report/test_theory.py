from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from robot_gb_sim import describe_map
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.launch_file.building import build_ground
from robot_gb_sim.map_report import independence, theory


@pytest.mark.parametrize(
    ("model", "cover", "apart", "cliques"),
    [("star", 1 / 0.7, 19, 19), ("clique-groups", 20 / 3.8, 4, 4), ("k-tree", 1 / 0.7, 13, 14)],
)
def test_families_whose_figures_are_known(model, cover, apart, cliques):
    figures = describe_map("line", sensor={"model": model}, theory=True)["theory"]
    assert (figures["p_star"], figures["z_star_norm"]) == pytest.approx((0.7, cover))
    assert (figures["independence_number"], figures["clique_partition_number"]) == (apart, cliques)


def fewest_cliques(nodes, joined):
    if not nodes:
        return 0
    first, *rest = nodes
    return 1 + min(
        fewest_cliques([node for node in rest if node not in others], joined)
        for size in range(len(nodes))
        for others in combinations(rest, size)
        if all(joined[pair] for pair in permutations((first, *others), 2))
    )


@given(st.integers(1, 8), st.floats(0.1, 0.9), st.booleans(), st.integers(0, 999))
def test_graph_numbers_against_brute_force(size, density, two_way, seed):
    joined = np.random.default_rng(seed).random((size, size)) < density
    joined = (np.triu(joined) | np.triu(joined).T if two_way else joined) | np.eye(size, dtype=bool)
    apart = max(
        count
        for count in range(1, size + 1)
        for nodes in combinations(range(size), count)
        if not any(joined[pair] for pair in permutations(nodes, 2))
    )
    cliques = fewest_cliques(list(range(size)), joined)
    found = independence.independence_and_cliques(csr_array(0.5 * joined))
    assert found == ((apart, apart), (cliques, cliques))


def test_what_is_not_exact_is_marked_as_bounds(monkeypatch):
    monkeypatch.setattr(independence, "_EXACT_NODES", 0)
    figures = describe_map(nx.cycle_graph(5), theory=True)["theory"]
    assert figures["independence_number"] == {"lower_bound": 2, "upper_bound": 3}


@pytest.mark.parametrize("seed", range(6))
def test_d_against_networkx(seed, monkeypatch):
    graph = nx.gnp_random_graph(40, 0.06, seed, directed=True)
    nx.add_cycle(graph, range(40))
    launch = load_launch(None, {"seed": seed, "switching.per_move": 3, "rewards.range": [10, 30]})
    scenario = build_scenario(launch, build_ground(launch, graph))
    gaps = dict(zip(scenario.mission.world.ids, scenario.means.max() - scenario.means, strict=True))
    routes = nx.all_pairs_dijkstra_path_length(graph, weight=lambda a, b, _: gaps[str(b)] + 3)
    dearest = max(max(costs.values()) for _, costs in routes)
    assert theory.theory_figures(scenario)["D"] == pytest.approx(dearest, abs=1e-4)
    monkeypatch.setattr(theory, "_EDGES_SEARCHED", 0)
    lower, upper = theory.largest_route_cost(scenario)
    assert lower - 1e-4 <= dearest <= upper + 1e-4
