import networkx as nx
import numpy as np
import pytest

from robot_gb.base.errors import InputError
from robot_gb_controllers import gp_ucb
from worlds import legs_of, random_graph, session_on


def test_the_regression_agrees_with_the_textbook_formulas():
    session = session_on(random_graph(0, 30), controller="random", horizon=25)
    session.advance()
    belief, mission = session.node.belief, session.scenario.mission
    values, basis = gp_ucb._laplacian_basis(mission.world.moves, mission.rng)
    kernel, seen = gp_ucb._Kernel(1 / (1 + values) ** 3, 0.01), belief.count > 0
    covariance = basis * kernel.spectrum @ basis.T + kernel.nugget * np.eye(30)
    observed = covariance[seen][:, seen] + np.diag(belief.noise() ** 2 / belief.count[seen])
    gain, average = np.linalg.solve(observed, covariance[seen]).T, belief.mean[seen].mean()
    offsets, regression = belief.mean[seen] - average, gp_ucb._Regression(basis, belief)
    mean, variance = regression.posterior(kernel)
    assert mean == pytest.approx(average + gain @ offsets)
    assert variance == pytest.approx(np.diag(covariance - gain @ covariance[seen]))
    evidence = -offsets @ np.linalg.solve(observed, offsets) - np.linalg.slogdet(observed)[1]
    assert regression.log_likelihood(kernel) == pytest.approx(evidence)


def test_it_beats_ucb_ggmax_on_a_smooth_field():
    def regret(controller):
        grid = {"file": "grid", "size": 27}
        session = session_on(map=grid, controller=controller, rewards={"field": "smooth"})
        legs, means = legs_of(session), session.scenario.means
        return legs["rounds"] @ (means.max() - means[legs["node"]])

    assert regret("gp-ucb") < regret("ucb-ggmax") / 5


@pytest.mark.parametrize("noise", ["gaussian", "bernoulli", "none"])
@pytest.mark.parametrize("size", [1, 2, 9])
def test_small_maps(size, noise):
    graph, means = random_graph(0, size, one_way=True), np.linspace(0.1, 0.9, size)
    legs = legs_of(session_on(graph, controller="gp-ucb", rewards={"means": means, "noise": noise}))
    assert np.bincount(legs["node"], legs["rounds"]).argmax() == size - 1


def test_a_vast_map_is_refused(monkeypatch):
    monkeypatch.setattr(gp_ucb, "MOST_NODES", 5)
    with pytest.raises(InputError, match="up to 5 nodes"):
        session_on(nx.path_graph(6), controller="gp-ucb")
