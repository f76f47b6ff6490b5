import subprocess
import sys
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from robot_gb import InputError, export
from robot_gb.rewards.observation import DOCK
from robot_gb_sim import launch, plan
from timed_runs import assert_lawful, played, roads


def street(size=21):
    """Nodes 10 m apart, with the dock in the middle."""
    graph = nx.path_graph(size)
    nx.set_node_attributes(graph, {node: (200 + 10 * node, 200) for node in graph}, "pos")
    return graph


STREET = {"sensor": {"model": "none"}, "robot": {"speed": 5, "battery": 200, "dock": 10}}


def learned(tmp_path, means):
    """A learned map of the street, in which each of these nodes has 400 samples."""
    rows = [
        {"node": node, "x": 200 + 10 * node, "y": 200, "estimate": means.get(node), "spread": 0.1}
        | {"count": 400 * (node in means), "visits": 0, "own_estimate": None, "own_count": 0}
        | {"model": "fixed"}
        for node in range(21)
    ]
    pd.DataFrame(rows).to_csv(tmp_path / "learned.csv", index=False)
    return tmp_path / "learned.csv"


def rounds_at(planned, robot=0):
    legs = planned.legs[(planned.legs["state"] < DOCK) & (planned.legs["robot"] == robot)]
    return np.bincount(legs["node"], legs["rounds"], planned.mission.size)


@pytest.mark.parametrize("dynamics", ["fixed", "regrow", "drift"])
@pytest.mark.parametrize("seed", range(3))
def test_a_plan_fits_the_battery_and_ends_at_the_docks(tmp_path, seed, dynamics):
    graph = roads(seed, one_way=seed > 0)
    robot = {"count": 2, "speed": 2, "period": 1, "battery": 60, "docks": [0, 1]}
    settings = {"robot": robot, "rewards": {"dynamics": dynamics}}
    first = played(tmp_path / "first", graph, horizon=30, **settings)
    belief = export(first, tmp_path / "learned.csv", belief=True) if seed else None
    (tmp_path / "plan").mkdir()
    planned = plan(graph, to=tmp_path / "plan/route.csv", belief=belief, **settings)
    mission = planned.mission
    as_run = SimpleNamespace(folder=tmp_path / "plan", mission=mission, world=mission.world)
    assert_lawful(as_run, graph, speed=2, battery=60, docks=[0, 1])
    assert (planned.sorties, planned.seconds <= 54) == (2, True)
    if belief:
        assert planned.reward == pytest.approx(pd.read_csv(planned.path)["reward"].sum())


def test_with_no_readings_it_is_a_survey_that_robots_share():
    planned = plan(street(), **STREET)
    assert rounds_at(planned).all()
    assert "survey" in str(planned)
    assert (planned.unread, np.isnan(planned.reward)) == (21, True)
    pair = plan(street(), **STREET, **{"robot.count": 2, "robot.battery": 25})
    assert (rounds_at(pair, 0) + rounds_at(pair, 1)).all()
    assert not rounds_at(pair, 0).all()


def test_a_near_good_place_beats_a_far_better_one(tmp_path):
    belief = learned(tmp_path, dict.fromkeys(range(21), 0.1) | {12: 0.8, 0: 0.85, 9: 0.7})
    settings = {**STREET, "robot.period": 0.5}  # 4 rounds a move
    planned = plan(street(), belief=belief, **settings)
    # Two moves out and two back, of which those to nodes 11, 11 and 10 earn little.
    assert rounds_at(planned)[12] == 180 - 16 + 1
    assert planned.reward == pytest.approx(165 * 0.8 + 3 * 0.1, rel=0.01)
    assert (planned.seconds, planned.distance) == (90, 40)
    pair = plan(street(), belief=belief, **settings, **{"robot.count": 2})
    assert [rounds_at(pair, robot).argmax() for robot in (0, 1)] == [12, 9]


def test_it_looks_where_there_are_no_readings_if_sorties_remain_to_profit(tmp_path):
    rng = np.random.default_rng(0)
    belief = learned(tmp_path, dict(enumerate(rng.uniform(0.1, 0.7, 17))))
    settings = {**STREET, "robot.period": 0.5, "belief": belief}
    assert rounds_at(plan(street(), **settings, controller={"sorties": 300}))[17:].any()
    assert not rounds_at(plan(street(), **settings, controller={"sorties": 1}))[17:].any()


def test_a_shift_has_as_many_sorties_as_fit(tmp_path):
    belief = learned(tmp_path, dict.fromkeys(range(21), 0.1) | {10: 0.9})
    shift = {"robot.shift": "08:00-08:30", "robot.recharge": 100, "begin": "07:00"}
    planned = plan(street(), belief=belief, **STREET, **shift)
    out = planned.legs[planned.legs["state"] < DOCK]
    # Rounds last 2 s. A sortie takes 180, and the recharge after it 90.
    assert out[["round", "rounds"]].tolist() == [(1801, 180), (2071, 180), (2341, 180), (2611, 90)]


def test_what_cannot_be_planned_is_refused(tmp_path):
    with pytest.raises(InputError, match="needs an end"):
        plan(street())
    with pytest.raises(InputError, match="geographic"):
        plan(street(), to=tmp_path / "a.plan", **STREET)
    assert plan(street(), horizon=30, start=3).legs["node"][-1] == 3


def test_it_needs_no_true_rewards_and_no_simulator(tmp_path):
    script = """
import sys
from robot_gb_sim import plan
plan("sorties", to="a.kml", rewards={"file": "absent.csv"})
print([name for name in sys.modules if ".engine" in name or name.endswith(".means")])
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert (done.stdout, (tmp_path / "a.kml").exists()) == ("[]\n", True)


def test_a_flight_is_cut_down_to_what_the_autopilot_holds(tmp_path, caplog):
    caplog.set_level("INFO")
    drone = {"speed": 150, "battery": "20min", "altitude": 60}
    path = plan("sorties", to=tmp_path / "a.plan", robot=drone, seed=1).path
    assert "autopilot's limit" in caplog.text
    assert 400 < path.read_text().count("SimpleItem") <= 500


def test_the_units_of_the_readings_do_not_change_the_route(tmp_path):
    nodes = np.arange(15).repeat(3)
    values = np.exp(-((nodes - 7) ** 2) / 4) + np.random.default_rng(0).normal(0, 0.05, 45)
    routes = []
    for zero, unit in (0, 70), (-90, 50), (0, 0.001):
        table = pd.DataFrame({"node": nodes, "value": zero + unit * values})
        table.to_csv(tmp_path / "readings.csv", index=False)
        routes.append(rounds_at(plan(street(), belief=tmp_path / "readings.csv", **STREET)))
    assert routes[0].tolist() == routes[1].tolist() == routes[2].tolist()
    assert routes[0][7] > 0


def test_under_drift_it_goes_where_the_readings_are_high_at_that_time_of_day(tmp_path):
    times = pd.date_range("2027-03-01", "2027-03-06", freq="h", inclusive="left")
    wave = 0.4 * np.cos((times.hour - 8) * np.pi / 12)
    values = {str(node): 0.1 + 0 * wave for node in range(21)} | {"8": 0.5 + wave, "12": 0.5 - wave}
    table = pd.DataFrame(values, times.rename("time")).melt(var_name="node", ignore_index=False)
    table["value"] += np.random.default_rng(0).normal(0, 0.02, len(table))
    table.to_csv(tmp_path / "readings.csv")
    settings = {**STREET, "rewards.dynamics": "drift", "belief": tmp_path / "readings.csv"}
    for hour, best in ("08", 8), ("20", 12):
        planned = plan(street(), begin=f"2027-03-06 {hour}:00", **settings)
        assert rounds_at(planned).argmax() == best


def test_drones_fly_at_heights_of_their_own_and_keep_charge_for_the_climb(tmp_path):
    level = plan("sorties", robot={"count": 2})
    flown = plan("sorties", robot={"count": 2, "altitude": 60}, to=tmp_path / "team.waypoints")
    heights = [np.loadtxt(file, skiprows=2)[0, 10] for file in sorted(flown.path.iterdir())]
    assert heights == [60, 70]
    climb = 70 / 2.5 + 60 / 1.5 + 10 / 0.5
    assert flown.seconds <= 25 * 60 * 0.9 - climb < level.seconds
    with pytest.raises(InputError, match="no time to fly"):
        plan("sorties", robot={"altitude": 2000})


def test_a_simulated_flight_with_no_charge_left_to_climb_is_refused(tmp_path):
    run = launch("sorties", horizon="25min", out=tmp_path / "run")
    export(run, tmp_path / "low.plan", robot={"altitude": 60})
    with pytest.raises(InputError, match="too little charge"):
        export(run, tmp_path / "high.plan", robot={"altitude": 400})
