import numpy as np
import pytest
from scipy.sparse import csr_array

from robot_gb.cover import approximate_cover, solve_cover
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.scenario import build_ground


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
