import re
from itertools import pairwise, permutations

import networkx as nx
import numpy as np
import pytest

from controllers.cleaning.floors_to_clean import grid
from robot_gb import InputError, export
from robot_gb.rewards.observation import DOCK
from robot_gb_controllers.lap import lap_of, sortie_tours
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.engine.session import Session
from robot_gb_sim.launch_file import load_map_launch
from robot_gb_sim.launch_file.building import build_ground
from timed_runs import played, roads
from worlds import legs_of


def floor(side):
    graph = grid(side, side)
    for node in graph:
        graph.add_node(node, x=200.0 + node % side, y=200.0 + node // side)
    return graph


FLOOR = floor(12)
NIGHTS = {"period": 600, "shift": "20:00-06:00"}  # 60 of a day's 144 rounds


def cleaning(graph, controller, horizon, rewards=(), **settings):
    rewards = {"dynamics": "regrow", **dict(rewards)}
    settings |= {"controller": controller, "horizon": horizon, "rewards": rewards}
    launch, graph = load_map_launch(graph, settings)
    session = Session(build_scenario(launch, build_ground(launch, graph)))
    session.heard = []
    session.listen = session.heard.append
    return session


def visits_of(session):
    legs = legs_of(session)
    return legs[legs["state"] < DOCK]


def waits_of(session, after=0):
    """Of each node, the waits that end after that round, and then the one that the run ends."""
    legs, mission = visits_of(session), session.scenario.mission
    for node in range(mission.size):
        rounds = np.r_[0, legs["round"][legs["node"] == node], mission.horizon]
        yield np.diff(rounds.clip(after))


def longest_wait(session, after=0):
    return max(waits.max() for waits in waits_of(session, after))


def mean_dirt(session):
    squares = [waits @ waits / 2 for waits in waits_of(session)]
    return session.scenario.means @ squares / session.scenario.mission.horizon


def least_max_wait(graph, horizon, robot):
    with pytest.raises(InputError, match="at least") as refusal:
        cleaning(graph, {"name": "patrol", "max_wait": 1}, horizon, robot=robot)
    return int(re.search(r"at least (\d+)", str(refusal.value))[1])


@pytest.mark.parametrize("seed", range(6))
def test_a_small_lap_is_the_quickest(seed):
    graph = roads(seed, 7, one_way=seed % 2).to_directed()
    mission = cleaning(graph, "sweep", 9, robot={"speed": 1, "period": 0.5}).scenario.mission
    for tail, head, edge in graph.edges(data=True):
        ends = [complex(graph.nodes[end]["x"], graph.nodes[end]["y"]) for end in (tail, head)]
        edge["weight"] = np.ceil(2 * abs(ends[0] - ends[1]))
    rounds = dict(nx.all_pairs_dijkstra_path_length(graph))
    orders = permutations(range(1, 7))
    best = min(sum(rounds[a][b] for a, b in pairwise((0, *order, 0))) for order in orders)
    lap = lap_of(mission).tolist()
    assert nx.path_weight(graph, [*lap, lap[0]], "weight") == best


def test_tours_fit_the_battery_and_waste_little():
    session = cleaning(FLOOR, "sweep", 400, robot={"battery": 60, "dock": 66})
    tours = sortie_tours(session.scenario.mission)
    assert set(np.concatenate(tours)) == set(FLOOR)
    assert all(tour[0] == tour[-1] == 66 and len(tour) - 1 <= 54 for tour in tours)
    assert all(nx.is_path(FLOOR, tour.tolist()) for tour in tours)
    assert longest_wait(session) < 1.1 * 144


ROBOTS = {
    "timed": {},
    "battery": {"battery": 130, "recharge": 70},
    "long battery": {"battery": 3000, "recharge": 6000},
    "short shift": {"shift": "00:01-00:03"},
    "both": {"battery": 120, "recharge": 40, "shift": "23:58-00:04"},
    "team": {"count": 3},
    "team with batteries": {"count": 2, "battery": 150, "recharge": 90, "docks": [0, 5]},
    "team in shifts": {"count": 2, "shift": "00:00-00:02"},
}


@pytest.mark.parametrize("robot", ROBOTS.values(), ids=ROBOTS)
@pytest.mark.parametrize(("seed", "slack"), [(1, 1), (2, 3)])
def test_max_wait_holds_on_roads(robot, seed, slack):
    graph, robot = roads(seed, 40, one_way=seed == 1), {"speed": 1, "period": 1, **robot}
    most = int(slack * least_max_wait(graph, 10**7, robot))
    patrol = {"name": "patrol", "max_wait": most}
    session = cleaning(graph, patrol, 5 * most, {"range": [0, 0.1]}, robot=robot, seed=seed)
    assert longest_wait(session) <= most


@pytest.mark.parametrize("days", [4, 7])
def test_max_wait_holds_across_nights(days):
    patrol = {"name": "patrol", "max_wait": f"{days}d"}
    session = cleaning(FLOOR, patrol, "30d", robot={**NIGHTS, "dock": 66})
    assert longest_wait(session) <= days * 144


@pytest.mark.parametrize(
    "robot",
    [{}, {"count": 2}, {"battery": 70, "recharge": 10}, {"period": 1200, "shift": "00:00-20:00"}],
    ids=["lone", "team", "battery", "shift"],
)
def test_max_wait_holds_across_runs_too_short_for_a_lap(tmp_path, robot):
    settings = {"robot": robot, "rewards": {"dynamics": "regrow"}, "horizon": 72}
    most, last, longest = 432 // robot.get("count", 1), np.zeros(144), 0
    for night in range(12):
        patrol = {"name": "patrol", "max_wait": most}
        run = played(tmp_path / str(night), FLOOR, controller=patrol, **settings)
        for legs, _ in run.route():
            for leg in legs[legs["state"] < DOCK]:
                round = 72 * night + leg["round"]
                longest, last[leg["node"]] = max(longest, round - last[leg["node"]]), round
        settings["belief"] = str(export(run, tmp_path / f"{night}.csv", belief=True))
    assert max(longest, 12 * 72 - last.min()) <= most


def test_a_wait_that_the_shifts_cannot_keep_is_refused_with_one_that_they_can():
    def with_wait(wait):
        return cleaning(FLOOR, {"name": "patrol", "max_wait": wait}, "9d", robot=NIGHTS)

    with pytest.raises(InputError, match=r"2d is less .* at least \d+h, or .*robot.shift") as no:
        with_wait("2d")
    with_wait(re.search(r"at least (\d+h)", str(no.value))[1])


def test_in_short_shifts_patrol_leaves_far_less_dirt_in_the_morning():
    def morning_dirt(controller):
        session = cleaning(FLOOR, controller, "14d", robot={**NIGHTS, "dock": 66})
        last, legs, dirt = np.zeros(144), visits_of(session), 0
        for morning in range(60, 14 * 144, 144):
            night = legs[legs["round"] <= morning]
            last[night["node"]] = night["round"]
            dirt += session.scenario.means @ (morning - last)
        return dirt

    assert morning_dirt("patrol") < 0.55 * morning_dirt("sweep")


@pytest.mark.parametrize("controller", ["sweep", "patrol"])
def test_a_team_spreads_out_and_does_so_anew_after_a_loss(controller):
    robot = {"count": 4, "losses": [{"robot": 1, "at": 200}]}
    whole = cleaning(FLOOR, controller, 200, {"field": "even"}, robot={"count": 4})
    assert longest_wait(whole, after=72) <= 38
    assert longest_wait(cleaning(FLOOR, controller, 500, {"field": "even"}, robot=robot), 296) <= 50


def test_the_others_take_over_from_a_robot_that_is_lost_on_a_sortie():
    robot = {"count": 3, "battery": 100, "recharge": 50, "losses": [{"robot": 0, "at": 20}]}
    assert longest_wait(cleaning(FLOOR, "sweep", 1000, robot=robot)) < 2 * 144


def test_a_team_on_patches_halves_the_dirt_and_seldom_shares_a_cell():
    sweep, patrol = (
        cleaning(floor(30), name, 9000, robot={"count": 3}) for name in ("sweep", "patrol")
    )
    assert mean_dirt(patrol) < 0.55 * mean_dirt(sweep)
    legs = visits_of(patrol)
    assert len(np.unique(legs["round"] * 900 + legs["node"])) > 0.999 * len(legs)


@pytest.mark.parametrize("controller", ["sweep", "patrol"])
@pytest.mark.parametrize("rests", [{}, {"period": 600, "shift": "00:00-20:00"}])
def test_a_team_takes_a_corridor_one_after_another(controller, rests):
    room = nx.compose(grid(12, 12), nx.path_graph(range(143, 156)))
    legs = visits_of(cleaning(room, controller, 288, robot={"count": 4, **rests}, start=155))
    legs = legs[legs["node"] != 155]
    assert len(np.unique(legs[["round", "node"]])) > 0.99 * len(legs)


def test_patrol_works_to_the_end_of_a_shift_of_several_laps():
    def dirt_left(controller, seed):
        robot = {"period": 1.5, "shift": "00:00-01:00"}
        session = cleaning(floor(30), controller, "2d", robot=robot, seed=seed)
        legs, last = visits_of(session), np.zeros(900)
        last[legs["node"]] = legs["round"]
        return session.scenario.means @ (last.max() - last)

    shares = [dirt_left("patrol", seed) / dirt_left("sweep", seed) for seed in range(6)]
    assert np.mean(shares) < 0.7


def test_reactive_goes_to_a_neighbour_that_has_waited_longest():
    last, here = [0] * 144, 0
    for round, node in enumerate(legs_of(cleaning(FLOOR, "reactive", 500))["node"], 1):
        assert node in FLOOR[here]
        assert last[node] == min(last[other] for other in FLOOR[here])
        last[node], here = round, node


@pytest.mark.parametrize("controller", ["sweep", "patrol"])
def test_a_team_takes_turns_to_charge(controller):
    robot = {"count": 3, "battery": 100, "recharge": 60}
    rounds = visits_of(cleaning(FLOOR, controller, 600, robot=robot))["round"]
    assert len(np.unique(rounds)) > 0.9 * 600


def test_a_shift_does_not_end_on_the_charger():
    robot = {"period": 60, "battery": 100, "recharge": 200, "shift": "22:00-06:00"}
    rounds = visits_of(cleaning(FLOOR, "patrol", "3d", robot=robot))["round"]
    last_night = rounds[rounds > 2 * 1440] - 2 * 1440
    assert len(last_night) > 2 * 90
    assert last_night.max() > 450
