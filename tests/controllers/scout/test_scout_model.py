import networkx as nx
import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra
from scipy.stats import binom, norm

from robot_gb import World
from robot_gb.graph.ossp import move_costs
from robot_gb_controllers.scout.field import Field
from robot_gb_controllers.scout.laws import bernoulli_noise
from robot_gb_controllers.scout.posterior import TYPICAL, WIDTH
from robot_gb_controllers.scout.prior import fit_moments
from robot_gb_controllers.scout.route import Routes, Time
from robot_gb_controllers.scout.samples import Memory, Samples
from robot_gb_controllers.scout.team import Claims
from robot_gb_controllers.scout.tuning import TUNING
from robot_gb_controllers.scout.value import Appraiser
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.engine.session import Session
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.launch_file.building import build_ground
from worlds import random_graph, session_on

HOPS = {"model": "hops", "hops": 1, "p": 0.7}


def field_after(graph, rounds, smoothing=True, tuning=TUNING, **settings):
    session = session_on(graph, controller="ucb-gg", sensor=HOPS, **settings)
    session.advance(rounds)
    return Field(session.scenario.mission, session.node.belief, tuning, 0.5, smoothing), session


@pytest.mark.parametrize("sigma", [0.05, 0.3])
@pytest.mark.parametrize(("kind", "smooth"), [("uniform", False), ("hotspots", True)])
def test_it_learns_the_noise_and_how_alike_neighbours_are(kind, smooth, sigma):
    field, session = field_after(nx.path_graph(400), 1500, rewards={"field": kind, "sigma": sigma})
    assert field.prior.noise**0.5 == pytest.approx(sigma, rel=0.1)
    assert field.prior.uniform != smooth
    if smooth:
        assert field.prior.correlation[1] >= 0.9
        means = session.scenario.means
        assert np.std(field.expected - means) < 0.95 * np.std(field.belief.mean - means)


def test_one_needle_does_not_pass_for_the_spread_of_the_field():
    counts, means = np.r_[10**5, [300] * 99], np.r_[0.55, [0.5] * 99]
    prior = fit_moments(np.arange(100), Samples(counts, means, 0.1 * (counts - 1)), 0.0, TUNING)
    assert prior.variance**0.5 < 0.008


def test_a_node_beyond_a_long_edge_is_less_sure():
    def width_at_the_end(last_edge):
        xy = np.c_[np.r_[np.arange(199.0), 198 + last_edge], np.zeros(200)]
        road = World.from_edges(list(map(str, range(200))), range(199), range(1, 200), xy=xy)
        means = 0.5 + 0.4 * np.cos(np.arange(200) / 15)
        settings = {"controller": "ucb-gg", "sensor": HOPS | {"p": 1}, "rewards": {"means": means}}
        launch = load_launch(None, settings | {"horizon": 198})
        session = Session(build_scenario(launch, build_ground(launch, road)))
        session.advance()
        assert session.node.belief.count[198:].tolist() == [1, 0]
        field = Field(session.scenario.mission, session.node.belief, TUNING, 0.5, True)
        return field.posterior.parts[199, TYPICAL, WIDTH]

    assert width_at_the_end(40) > 2 * width_at_the_end(1)


def test_a_sample_tells_of_nodes_many_moves_away():
    means = 0.5 + 0.4 * np.cos(np.arange(400) * 2 * np.pi / 150)
    field, _ = field_after(nx.path_graph(400), 295, rewards={"means": means})
    assert not field.belief.count[300:].any()
    assert field.expected[303] > 0.75
    assert field.expected[399] == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("caution", [0.0, 20.0])
def test_the_posterior_and_the_values_agree_with_quadrature(caution):
    rewards, left = {"field": "hotspots", "sigma": 0.3}, 10_000
    gross = TUNING._replace(follow_up=0.0, leeway=0.0)
    field, session = field_after(nx.path_graph(60), 40, False, gross, rewards=rewards, horizon=left)
    prior, belief = field.prior, field.belief
    appraiser = Appraiser(session.scenario.mission, field, curiosity=1.0, caution=caution)
    *_, target = appraiser.targets(np.arange(60), left, Claims())
    means = np.linspace(0, 1, 40_001)
    losses = left * np.maximum(0, means - target)
    losses *= 1 + caution * losses / (2 * ((60 * left) ** 0.5 + 60))
    laws = [norm.pdf(means, prior.average, (prior.variance * by) ** 0.5) for by in (1, TUNING.tail)]
    before = prior.shares[2] + sum(prior.shares[k] * laws[k] / laws[k].mean() for k in (0, 1))
    for node in set(range(60)) - {field.leader}:
        count, noise, after = belief.count[node], field.posterior.noises[node], before
        if count:
            after = before * norm.pdf(means, belief.mean[node], (noise / count) ** 0.5)
        after = after / after.sum()
        assert field.expected[node] == pytest.approx(after @ means, abs=2e-3)
        value = appraiser.information.values[node]
        assert value == pytest.approx(after @ losses, rel=0.02, abs=0.01)


@pytest.mark.parametrize(("successes", "rival"), [(0, 0.05), (2, 0.2), (45, 0.5), (39, 0.999)])
def test_bernoulli_noise_gives_the_binomial_likelihood_ratio(successes, rival):
    mean = successes / 50
    error = (bernoulli_noise.py_func(mean, rival) / 50) ** 0.5
    ratio = np.diff(norm.logpdf(mean, [mean, rival], error))
    assert ratio == pytest.approx(np.diff(binom.logpmf(successes, 50, [mean, rival])), rel=1e-6)


def test_fresh_samples_are_those_since_the_start():
    session = session_on(nx.path_graph(10), controller="random", sensor=HOPS, horizon=400)
    session.advance(200)
    memory, session.heard[:] = Memory(session.node.belief, TUNING), []
    session.advance()
    memory.update(np.arange(10))
    seen = np.concatenate([observation.sightings for observation in session.heard])
    count, total, squares = (
        np.bincount(seen["node"], seen[column], 10) for column in ("count", "total", "squares")
    )
    means = total / np.maximum(count, 1)
    assert np.array(memory.fresh) == pytest.approx(
        np.array([count, means, squares - total * means])
    )


@pytest.mark.parametrize("seed", range(6))
def test_routes_are_the_cheapest_and_leave_the_values_as_they_were(seed):
    graph = random_graph(seed, 50, one_way=seed % 2)
    field, session = field_after(graph, 30, seed=seed, switching={"per_move": 0.1})
    mission, here = session.scenario.mission, field.belief.node
    appraiser = Appraiser(mission, field, 1.0, 0.0)
    routes = Routes(mission, field, appraiser, 0)
    costs = move_costs(mission.world.moves, mission.switch_costs, field.expected)
    cheapest = dijkstra(costs, indices=here)
    for most in (50, 20):
        routes.grow(here, most)
        assert np.isfinite(routes.cost).sum() == most
        assert routes.cost[routes.nodes] == pytest.approx(np.sort(cheapest)[:most])
    target = next(appraiser.targets(routes.nodes, 10_000, Claims()))
    before = appraiser.information.values.copy()
    trip = routes.best(target, Time(10_000, 10_000))
    assert nx.is_path(graph, [here, *routes.path(trip.goal)])
    assert appraiser.information.values == pytest.approx(before)
