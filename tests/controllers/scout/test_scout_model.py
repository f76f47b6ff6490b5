import networkx as nx
import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra
from scipy.stats import norm

from robot_gb.graph.ossp import move_costs
from robot_gb_controllers.scout.field import Field
from robot_gb_controllers.scout.route import Routes
from robot_gb_controllers.scout.tactics import BROWSE, SWEEP
from robot_gb_controllers.scout.value import Stakes
from worlds import random_graph, session_on


def field_after(graph, rounds, smoothing=True, **settings):
    sensor = {"model": "hops", "hops": 1, "p": 0.7}
    session = session_on(graph, controller="ucb-gg", sensor=sensor, **settings)
    session.advance(rounds)
    return Field(session.scenario.mission, session.node.belief, 0.5, smoothing), session


@pytest.mark.parametrize("sigma", [0.05, 0.3])
@pytest.mark.parametrize(("kind", "smooth"), [("uniform", False), ("hotspots", True)])
def test_it_learns_the_noise_and_how_alike_neighbours_are(kind, smooth, sigma):
    field, session = field_after(nx.path_graph(400), 1500, rewards={"field": kind, "sigma": sigma})
    assert field.prior.noise**0.5 == pytest.approx(sigma, rel=0.1)
    assert field.tactics == (SWEEP if smooth else BROWSE)
    if smooth:
        assert field.prior.likeness >= 0.9
        means = session.scenario.means
        assert np.std(field.expected - means) < 0.85 * np.std(field.belief.mean - means)


@pytest.mark.parametrize("caution", [0.0, 20.0])
def test_the_posterior_and_the_stakes_agree_with_quadrature(caution):
    rewards, left = {"field": "hotspots", "sigma": 0.3}, 10_000
    field, session = field_after(nx.path_graph(60), 40, False, rewards=rewards, horizon=left)
    prior, belief = field.prior, field.belief
    field.tactics = SWEEP._replace(peak=0.0, unseen=0.0)
    stakes = Stakes(session.scenario.mission, field, curiosity=1.0, caution=caution)
    *_, level = stakes.levels(np.arange(60), left)
    means = np.linspace(0, 1, 40_001)
    losses = left * np.maximum(0, means - level)
    weights = 1 + caution * (losses > SWEEP.ruin * (60 * left) ** 0.5)
    follows = norm.pdf(means, prior.average, prior.variance**0.5)
    before = (1 - prior.surprise) * follows / follows.mean() + prior.surprise
    for node in set(range(60)) - {field.leader}:
        count, after = belief.count[node], before
        if count:
            after = before * norm.pdf(means, belief.mean[node], (field.noises[node] / count) ** 0.5)
        after = after / after.sum()
        assert field.expected[node] == pytest.approx(after @ means, abs=2e-3)
        assert stakes.amounts[node] == pytest.approx(after @ (weights * losses), rel=0.02, abs=0.01)


@pytest.mark.parametrize("seed", range(6))
def test_routes_are_the_cheapest_and_leave_the_stakes_as_they_were(seed):
    graph = random_graph(seed, 50, one_way=seed % 2)
    field, session = field_after(graph, 30, seed=seed, switching={"per_move": 0.1})
    mission, here = session.scenario.mission, field.belief.node
    stakes = Stakes(mission, field, 1.0, 0.0)
    routes = Routes(mission, field, stakes)
    costs = move_costs(mission.world.moves, mission.switch_costs, field.expected)
    cheapest = dijkstra(costs, indices=here)
    for most in (50, 20):
        routes.grow(here, most)
        assert np.isfinite(routes.cost).sum() == most
        assert routes.cost[routes.nodes] == pytest.approx(np.sort(cheapest)[:most])
    level = next(stakes.levels(routes.nodes, 10_000))
    before = stakes.amounts.copy()
    trip = routes.best(level, 10_000, 1.0)
    assert nx.is_path(graph, [here, *routes.path(trip.goal)])
    assert stakes.amounts == pytest.approx(before)
