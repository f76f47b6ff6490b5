"""The paper's controllers and `multi-g-ucb`, in real time and in teams."""

import itertools
import math

import networkx as nx
import numpy as np
import pytest

from robot_gb_controllers.multi_g_ucb import MultiGUcb
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.engine.session import Session
from robot_gb_sim.launch_file import load_map_launch
from robot_gb_sim.launch_file.building import build_ground
from timed_runs import roads


def session_of(graph, controller=MultiGUcb, **settings):
    launch, graph = load_map_launch(graph, {"controller": controller, **settings})
    return Session(build_scenario(launch, build_ground(launch, graph)))


def legs_of(session):
    seen = []
    session.listen = lambda observation: seen.append(observation.legs.copy())
    session.advance()
    return np.concatenate(seen)


@pytest.mark.parametrize("count", [2, 5])
def test_a_team_shares_the_tour(count):
    legs = legs_of(session_of("grid", horizon=200, robot={"count": count}))
    nodes, firsts = np.unique(legs["node"], return_index=True)
    assert len(nodes) == 100
    assert legs["round"][firsts].max() < 100 / count + 25


def test_a_lost_robots_part_of_the_tour_is_taken_over():
    robot = {"count": 3, "losses": [{"robot": 0, "at": 2}, {"robot": 1, "at": 9}]}
    session = session_of("grid", horizon=160, robot=robot)
    session.advance()
    assert session.node.belief.visits.all()


@pytest.mark.parametrize("seed", range(3))
def test_each_episode_takes_the_highest_bounds_at_the_least_cost_until_one_doubles(seed):
    graph, episodes = roads(seed, one_way=seed == 1), {}

    class Watched(MultiGUcb):
        def plans(self, mission, belief):
            for plan in super().plans(mission, belief):
                if "chosen" in plan.notes and belief.rounds > 100:
                    _, moves = episodes.setdefault(
                        belief.rounds, ((belief.own_mean.copy(), belief.own_count.copy()), [])
                    )
                    moves.append((belief.node, plan.notes["chosen"]))
                yield plan

    session_of(graph, Watched, horizon=1500, seed=seed, robot={"count": 3}).advance()
    goals, doubled, checked = None, None, 0
    for round, ((means, counts), moves) in episodes.items():
        if len(moves) < 3 or goals == (goals := [goal for _, goal in moves]):
            continue
        bounds = means + np.sqrt(2 * math.log(round) / counts)
        assert sorted(goals) == sorted(np.argsort(-bounds)[:3])
        gaps = bounds.max() - bounds
        costs = dict(nx.shortest_path_length(graph, weight=lambda a, b, _, gaps=gaps: gaps[b]))
        totals = [
            sum(costs[start][goal] for (start, _), goal in zip(moves, order, strict=True))
            for order in itertools.permutations(goals)
        ]
        assert totals[0] == pytest.approx(min(totals), abs=1e-6)
        assert doubled is None or (counts >= doubled).any()
        doubled = np.full(len(counts), np.inf)
        doubled[goals] = 2 * counts[goals]
        checked += 1
    assert checked > 5


@pytest.mark.parametrize(
    "robot",
    [
        {"count": 3, "losses": {"robot": 1, "at": 500}},
        {"count": 2, "speed": 2, "period": 1, "battery": 400, "recharge": 90, "docks": [0, 5]},
    ],
)
def test_those_at_work_settle_on_the_best_nodes(robot):
    means = [0.1] * 10 + [0.8, 0.9]
    session = session_of(roads(1), horizon=30_000, rewards={"means": means}, robot=robot)
    session.advance()
    visits = session.node.belief.visits
    assert visits[10:].min() > 0.35 * visits.sum()


def test_more_robots_than_nodes():
    session = session_of(nx.path_graph(3), horizon=300, robot={"count": 7})
    session.advance()
    assert session.node.belief.visits.min() > 290


def test_q_learning_counts_the_rounds_under_way():
    graph = nx.path_graph(2)
    nx.set_node_attributes(graph, {0: {"x": 200, "y": 200}, 1: {"x": 240, "y": 200}})
    settings = {"rewards": {"means": [0.5, 0.6], "noise": "none"}, "start": "0", "horizon": 20_000}

    def share_at_the_better(speed):
        legs = legs_of(
            session_of(graph, "q-learning", robot={"speed": speed, "period": 1}, **settings)
        )
        late = legs[len(legs) // 2 :]
        return np.mean(late["node"] == 1)

    # The better node is worth one move, but not forty rounds of earning nothing.
    assert share_at_the_better(40) > 0.9
    assert share_at_the_better(1) < 0.8
