import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array, eye_array

from robot_gb.base.errors import InputError
from robot_gb.graph.cover import approximate_cover, exact_cover, solve_cover
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.launch_file.building import build_ground


@pytest.mark.parametrize(
    ("chances", "weights"),
    [
        ([[0.5, 0], [0, 0.25]], [2, 4]),
        ([[1, 0.5], [0.5, 1]], [2 / 3, 2 / 3]),
        # Node 0 sees the others and nobody sees it. Read untransposed, the answer is [0, 1, 1].
        ([[1, 0.8, 0.5], [0, 1, 0], [0, 0, 0.4]], [2, 0, 0]),
        ([[1e-12, 0], [0, 1]], [1e12, 1]),
    ],
)
def test_cases_solved_by_hand(chances, weights):
    cover = solve_cover(csr_array(np.array(chances, float)))
    assert cover.exact
    assert cover.weights == pytest.approx(weights, abs=1e-9, rel=1e-9)


@pytest.mark.parametrize(
    "settings",
    [
        {"map": "house"},
        {"map": "california"},
        {"map": {"file": "line", "size": 50}, "sensor": {"model": "k-tree", "own": 0.1}},
        {"map": {"file": "random", "size": 60}, "sensor": {"model": "random", "p_min": 0.01}},
    ],
)
def test_the_approximate_cover_is_feasible_and_its_bound_is_true(settings):
    detection = build_ground(load_launch(None, settings)).detection
    best, cover = solve_cover(detection).total, approximate_cover(detection)
    assert (detection.T @ cover.weights).min() >= 1 - 1e-9
    assert cover.lower_bound <= best * (1 + 1e-7)
    assert cover.total <= 1.05 * cover.lower_bound


@pytest.mark.parametrize("seed", range(20))
def test_the_approximation_holds_for_lopsided_views_and_chances_of_any_size(seed):
    rng = np.random.default_rng(seed)
    seen = (rng.random((60, 60)) < rng.random((60, 1)) ** 6) | np.eye(60, dtype=bool)
    detection = csr_array(seen * 10 ** rng.uniform(-4, 0, (60, 60)))
    best, cover = exact_cover(detection).total, approximate_cover(detection)
    assert (detection.T @ cover.weights).min() >= 1 - 1e-9
    assert cover.lower_bound <= best * (1 + 1e-6)
    assert cover.total <= 1.05 * cover.lower_bound


def one_hop(graph):
    return csr_array(0.7 * nx.to_scipy_sparse_array(graph) + eye_array(len(graph)))


def test_a_large_star_is_watched_from_its_centre_alone():
    cover = solve_cover(one_hop(nx.star_graph(30_000)))
    assert np.flatnonzero(cover.weights).tolist() == [0]
    assert cover.total == pytest.approx(1 / 0.7)


def test_a_tangle_is_approximated_and_a_road_of_its_size_is_solved():
    """On a regular graph the same weight everywhere is best."""
    tangle = solve_cover(one_hop(nx.random_regular_graph(4, 3000, seed=0)))
    road = solve_cover(one_hop(nx.cycle_graph(3000)))
    assert (tangle.exact, road.exact) == (False, True)
    assert tangle.total == pytest.approx(3000 / 3.8, rel=0.05)
    assert road.total == pytest.approx(3000 / 2.4)


def test_a_chance_too_small_for_any_cover_is_refused():
    with pytest.raises(InputError, match="chances this small"):
        solve_cover(csr_array(np.diag([1e-320, 1])))
