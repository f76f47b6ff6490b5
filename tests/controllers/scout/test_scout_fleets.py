"""Scout in real time, on sorties and in teams."""

import networkx as nx
import numpy as np
import pytest

from robot_gb import World
from robot_gb.rewards.observation import WORK
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.engine.session import Session
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.launch_file.building import build_ground
from worlds import legs_of, random_graph, session_on

HOPS = {"model": "hops", "hops": 1, "p": 0.7}


def rounds_at(legs, size, after=0):
    """For each robot, its rounds of work at each node."""
    legs = legs[(legs["round"] > after) & (legs["state"] == WORK)]
    table = np.zeros((legs["robot"].max() + 1, size))
    np.add.at(table, (legs["robot"], legs["node"]), legs["rounds"])
    return table


def play(graph, means, robot, horizon=20_000, **settings):
    rewards = {"means": means}
    settings |= {"controller": "scout", "sensor": HOPS, "robot": robot, "horizon": horizon}
    return legs_of(session_on(graph, rewards=rewards, **settings))


@pytest.mark.parametrize(("battery", "best"), [(300, 2), (5000, 25)])
@pytest.mark.parametrize("seed", range(2))
def test_a_near_good_place_beats_a_far_better_one_on_short_sorties(seed, battery, best):
    means = np.full(30, 0.1)
    means[[2, 25]] = 0.6, 0.9
    robot = {"speed": 1, "period": 0.25, "battery": battery}
    settings = {"rewards": {"means": means}, "sensor": HOPS, "horizon": 50_000, "seed": seed}
    launch = load_launch(None, settings | {"controller": "scout", "robot": robot})
    xy = np.c_[np.arange(30.0), np.zeros(30)]
    road = World.from_edges(list(map(str, range(30))), range(29), range(1, 30), xy=xy)
    session = Session(build_scenario(launch, build_ground(launch, road)))
    session.listen = (heard := []).append
    session.advance()
    legs = np.concatenate([observation.legs for observation in heard])
    work = rounds_at(legs, 30)[0]
    assert work[best] > 0.9 * work.sum()


@pytest.mark.parametrize("seed", range(2))
def test_a_team_takes_the_best_nodes_one_each(seed):
    means = np.random.default_rng(seed).permutation(np.r_[0.9, 0.8, 0.7, np.linspace(0, 0.5, 37)])
    legs = play(random_graph(seed, 40, one_way=seed % 2), means, {"count": 3}, seed=seed)
    assert set(rounds_at(legs, 40).argmax(axis=1)) == set(means.argsort()[-3:])
    assert rounds_at(legs, 40).sum(axis=0).max() < 20_100


def test_a_lost_robot_is_replaced_at_the_best_node():
    means, graph = np.r_[np.linspace(0, 0.5, 18), 0.7, 0.9], nx.cycle_graph(20)
    holder = int(rounds_at(play(graph, means, {"count": 2}), 20)[:, 19].argmax())
    legs = play(graph, means, {"count": 2, "losses": [{"robot": holder, "at": 10_000}]})
    assert rounds_at(legs, 20, after=10_000)[1 - holder, 19] > 9000


def test_a_team_shares_the_search():
    means = np.full(201, 0.1)
    means[[150, 151]] = 0.9
    legs = play(nx.path_graph(201), means, {"count": 2}, start=100)
    early = legs[legs["round"] < 50]
    assert early["node"].min() < 80 < 120 < early["node"].max()


def tracks(legs, rounds):
    """Each robot's node in each of the first rounds."""
    each = [legs[legs["robot"] == robot] for robot in np.unique(legs["robot"])]
    return np.array([own["node"].repeat(own["rounds"])[:rounds] for own in each])


@pytest.mark.parametrize("seed", range(2))
def test_robots_do_not_walk_in_step_on_one_node(seed):
    means = np.random.default_rng(seed).uniform(0, 0.6, 40)
    one, other = tracks(play(nx.path_graph(40), means, {"count": 2}, 500, seed=seed), 15)
    assert max(one.max(), other.max()) > 5
    assert (one == other).sum() <= 1


@pytest.mark.parametrize("seed", range(2))
def test_one_robot_searches_a_dead_end_while_the_others_wait_at_fair_places(seed):
    means = np.r_[[0.85] * 4, np.random.default_rng(seed).uniform(0, 0.6, 36)]
    legs = play(nx.path_graph(40), means, {"count": 4}, 5000, seed=seed)
    assert (tracks(legs, 5000).max(axis=1) > 25).sum() == 1


def test_a_crowd_leaves_robots_at_the_places_that_it_will_need():
    means = np.random.default_rng(0).permutation(np.linspace(0, 1, 20))
    legs = play(nx.path_graph(20), means, {"count": 16}, 1000, seed=0)
    needed = (means.argsort()[-16:] >= 12).sum()
    assert (tracks(legs, 1000).max(axis=1) >= 12).sum() <= needed + 2


def test_more_robots_than_nodes():
    legs = play(nx.path_graph(2), [0.2, 0.8], {"count": 5}, horizon=500)
    assert rounds_at(legs, 2).sum(axis=0).min() > 400
