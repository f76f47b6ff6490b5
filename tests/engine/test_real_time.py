import itertools

import networkx as nx
import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra

from robot_gb import Controller, Plan, RewardModel, Run
from robot_gb.base.arrays import frozen_csr
from robot_gb.control.choice import CONTROLLERS, ControllerChoice
from robot_gb.runs.robot_runs import robot_runs
from robot_gb_sim.launch_file import load_launch, load_map_launch
from robot_gb_sim.launch_file.building import build_ground, build_mission
from timed_runs import (
    Careless,
    assert_lawful,
    dirt_of,
    played,
    recording,
    regret_of,
    roads,
    rows_of,
)

EVERY = [
    (name, dynamics)
    for name in CONTROLLERS.installed()
    for dynamics in CONTROLLERS.find(name).dynamics
] + [(Careless, "fixed"), (Careless, "regrow")]


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("case", range(len(EVERY)))
def test_no_controller_is_stranded_or_too_fast(tmp_path, case, count):
    (controller, dynamics), seed = EVERY[case], 10 * case + count
    graph = roads(seed, one_way=case % 2 == 1)
    docks = [0, 0, 5][:count]
    robot = {"count": count, "speed": 2, "period": 1, "battery": 90, "docks": docks}
    run = played(
        tmp_path / "run",
        graph,
        robot=robot | {"recharge": 25 * (case % 3)},
        controller=controller,
        rewards={"dynamics": dynamics},
        swaps=[{"round": 333, "controller": "random"}, {"round": 401, "controller": controller}],
        horizon=700,
        seed=seed,
    )
    assert_lawful(run, graph, speed=2, battery=90, docks=docks)
    assert sum(row["state"] == "work" for row in rows_of(run)) > 20
    if dynamics in ("fixed", "regrow"):
        expected = dirt_of(run) if run.mission.model.averaged else regret_of(run)
        assert run.totals.regret == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(6))
def test_shifts_and_losses(tmp_path, seed):
    graph, period = roads(seed, one_way=seed % 2 == 1), 60 + 7 * seed
    robot = {"count": 2, "speed": 0.03, "period": period, "dock": 1, "shift": "22:00-01:30"}
    run = played(
        tmp_path / "run",
        graph,
        robot=robot | {"losses": [{"robot": 0, "at": "35h"}]},
        rewards={"range": [-1, 3]},
        controller=Careless,
        begin="2027-03-01 12:00",
        horizon="3d",
    )
    assert_lawful(run, graph, speed=0.03, period=period, docks=[1, 1], shift=(36_000, 48_600))
    assert run.totals.regret == pytest.approx(regret_of(run, low=-1))
    rows = rows_of(run)
    days = [
        {int(float(row["time"]) // 86_400) for row in rows if (row["robot"], row["state"]) == key}
        for key in ((0, "work"), (1, "work"))
    ]
    assert days == [{0, 1}, {0, 1, 2}]
    lost = next(row for row in rows if row["state"] == "lost")
    assert 0 <= lost["round"] - 1 - 35 * 3600 // period < 9
    assert [each.totals.rounds for each in robot_runs(run)] == [run.mission.horizon] * 2


@pytest.mark.parametrize("count", [1, 4])
@pytest.mark.parametrize("dynamics", ["fixed", "regrow"])
def test_pace_and_swaps_by_hand_change_nothing(tmp_path, count, dynamics):
    graph = roads(count)
    settings = {"controller": Careless, "horizon": 900, "rewards.dynamics": dynamics}
    settings["robot"] = {"count": count, "speed": 1, "period": 1, "battery": 150, "recharge": 30}
    paced, swaps = recording(tmp_path / "paced", graph, **settings), []
    for until in range(0, 900, 13):
        paced.advance(until)
        paced.preview()
        if until in (260, 520):
            round = max(paced.first_open_round, until + 1)
            paced.swap(ControllerChoice(name="random"), round)
            swaps.append({"round": round, "controller": "random"})
    paced.advance()
    paced.close()
    played(tmp_path / "whole", graph, swaps=swaps, **settings)
    first, second = ((tmp_path / name / "route.csv").read_text() for name in ("paced", "whole"))
    assert first == second


def test_a_team_shares_one_belief_and_a_node_pays_once(tmp_path):
    settings = {"rewards": {"means": [0.5, 0.25], "noise": "none"}, "sensor": "none"}

    class Idle(Controller):
        def plans(self, mission, belief):
            while True:
                yield Plan.stay(belief.node, 7 + belief.robot)

    session = recording(
        tmp_path / "run",
        nx.path_graph(2),
        controller=Idle,
        horizon=100,
        **settings,
        robot={"count": 3},
    )
    session.advance()
    session.close()
    assert session.nodes[2].belief.count.tolist() == [300, 0]

    run = Run(tmp_path / "run")
    assert (run.totals.reward, run.totals.regret) == pytest.approx((50, 25))
    assert [robot["reward"] for robot in run.summary["robots"]] == [50, 0, 0]
    assert run.belief(56).count.tolist() == [168, 0]


@pytest.mark.parametrize("count", [1, 2])
def test_a_users_model_lives_through_travel_and_rests(tmp_path, count):
    class Steady(RewardModel):
        def score(self, means, worked, robots):
            return robots * np.sort(means)[-count:].mean() - means[worked].sum()

    robot = {"count": count, "speed": 2, "period": 1, "battery": 60, "recharge": 20}
    run = played(
        tmp_path / "a", roads(3), rewards=Steady, robot=robot, controller=Careless, horizon=400
    )
    assert run.totals.regret == pytest.approx(regret_of(run))


@pytest.mark.parametrize("seed", range(5))
def test_routes_and_nearest_go_by_time(seed):
    graph, rng = roads(seed, 30, one_way=True), np.random.default_rng(seed)

    launch, graph = load_map_launch(graph, {"robot.speed": 1, "robot.period": 1})
    mission = build_mission(launch, build_ground(launch, graph))
    moves, estimate = mission.world.moves, rng.random(30)
    costs = estimate.max() * mission.move_rounds - estimate[moves.indices] + 1e-12
    matrix = frozen_csr(costs, moves.indices, moves.indptr)
    path = [0, *mission.ossp.route(0, 17, estimate)]
    assert sum(matrix[step] for step in itertools.pairwise(path)) == pytest.approx(
        dijkstra(matrix)[0, 17]
    )
    times = dijkstra(frozen_csr(mission.move_rounds * 1.0, moves.indices, moves.indptr))[0]
    marks = np.r_[1, rng.random(28) < 0.8, 0].astype(int)
    assert mission.hops.to_nearest_zero(0, marks)[-1] == np.where(marks, np.inf, times).argmin()
    assert set(mission.hops.tour(0, np.zeros(30, np.int64))) == set(range(30))


@pytest.mark.parametrize(
    "name",
    ["house", "california", "roads/cal.cnode", "depot/depot.yaml", "roads/West-Oakland.osm.bz2"],
)
@pytest.mark.parametrize("speed", [0.3, 17])
def test_rounding_adds_little_to_a_long_route(request, name, speed):
    file = request.getfixturevalue("public_maps") / name if "/" in name else name
    launch = load_launch(None, {"map": file, "robot.speed": speed, "sensor": "none"})
    mission = build_mission(launch, build_ground(launch))
    moves, starts = mission.world.moves, [0, mission.size // 2]
    rounds = dijkstra(
        frozen_csr(mission.move_rounds * 1.0, moves.indices, moves.indptr), indices=starts
    )
    metres = dijkstra(mission.world.distances(), indices=starts)
    long = metres > metres.max() / 2
    assert (rounds[long] * mission.fleet.clock.period * speed / metres[long]).max() < 1.1


def test_places_out_of_reach_are_left_out_and_a_controller_may_dock_early(tmp_path, caplog):
    class Homely(Controller):
        def plans(self, mission, belief):
            while True:
                assert (belief.charge, belief.deadline - belief.rounds) == (1, 9)
                yield Plan([1])
                yield Plan.dock()

    caplog.set_level("INFO", "robot_gb")
    run = played(
        tmp_path / "a",
        "grid",
        robot={"battery": 10},
        controller=Homely,
        horizon=100,
        swaps=[{"round": 10, "controller": "random"}],
    )
    assert run.world.size == 15
    assert "Left out 85 places" in caplog.text
    assert [row["state"] for row in rows_of(run)][:4] == ["work", "return", "dock", "work"]


@pytest.mark.parametrize(
    ("words", "cure"),
    [
        ("line robot.speed:=1", "no lengths"),
        ("line robot.battery:=50", "no lengths"),
        ("house robot.dock:=[-0.1,3]", "robot.dock: "),
        ("house robot.speed:=1 robot.shift:=06:00-06:00", "no length"),
        ("house robot.speed:=1 robot.shift:=nights", "22:00-06:00"),
        ("house horizon:=3h", "set robot.speed or robot.period"),
        ("house robot.shift:=22:00-06:00", "set robot.speed or robot.period"),
        ("house robot.speed:=1 horizon:=3m", "90min"),
        ("house robot.speed:=1 robot.battery:=0.5s", "too short"),
        ("house robot.speed:=1 begin:=01/03/2027", "2027-03-01"),
        ("house robot.count:=2 robot.docks:=[kitchen]", "one for each robot"),
        ("house robot.recharge:=5", "needs a `battery`"),
        ("house rewards.per:=1h robot.speed:=1", "does not apply"),
    ],
)
def test_nonsense_is_refused_with_its_cure(cli, words, cure):
    status, _, error = cli("run", *words.split(), "--headless")
    assert (status, cure in error) == (2, True), error


@pytest.mark.parametrize("case", range(len(EVERY)))
def test_the_way_home_goes_round_closed_places(tmp_path, case):
    controller, dynamics = EVERY[case]
    graph = roads(500 + case, 16, one_way=case % 2 == 1)
    robot = {"speed": 2, "period": 1, "battery": 90, "dock": 0}
    settings = {"controller": controller, "rewards.dynamics": dynamics, "horizon": 500}
    session = recording(tmp_path / "run", graph, robot=robot, **settings)
    world = session.scenario.mission.world
    # The busiest node's neighbours lose their shortest ways home.
    closed = 1 + int(np.diff(world.moves.indptr)[1:].argmax())
    session.node.close({closed})
    session.advance()
    session.close()
    run = Run(tmp_path / "run")
    assert_lawful(run, graph, speed=2, battery=90, docks=[0])
    assert world.ids[closed] not in {row["node"] for row in rows_of(run)}
