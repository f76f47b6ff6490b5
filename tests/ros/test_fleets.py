"""Real robots with a speed, a battery, a shift, or team-mates."""

from datetime import datetime
from itertools import groupby, pairwise
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from robot_gb.base.errors import InputError
from robot_gb.control.choice import ControllerChoice
from robot_gb.control.fleet import Fleet
from robot_gb.ros.gauge import Gauge
from robot_gb.ros.settings import SECOND
from robot_gb.runs.summary import summarise
from ros.rig import Rig, go_and_stay
from ros.team_rig import TeamRig
from ros.test_changing_missions import room

BATTERY = {"robot.speed": 1, "robot.battery": 40, "robot.recharge": 10, "robot.dock": "0"}
TEAM = {"robot.count": 3, "robot.starts": ["0", "5", "35"], "ros.speed": 1}
SWEEP = {"rewards.dynamics": "regrow", "rewards.field": "even", "controller": "sweep"}


def column(rows, name, robot=None, kind=str):
    return [kind(row[name]) for row in rows if robot is None or row["robot"] == str(robot)]


def spells(values):
    return [value for value, _ in groupby(values)]


def rounds_in(rows, robot=None):
    return sum(column(rows, "rounds", robot, int) + column(rows, "travel", robot, int))


@pytest.mark.parametrize(("real_speed", "travel"), [(1, 4), (0.5, 8)])
def test_a_long_move_is_logged_with_the_rounds_that_it_took(tmp_path, real_speed, travel):
    settings = {"robot.speed": 1, "robot.period": 0.25, "horizon": 90, "ros.pose_step": 0}
    settings |= {"controller": go_and_stay(5, 100), "ros.goal_tolerance": 0.05, "ros.pose_noise": 0}
    rig = TeamRig(tmp_path, settings, {"ros.speed": real_speed, "horizon": 200})
    rig.wait(95)
    log, truth = rig.finish()
    assert spells(column(log, "node")) == ["1", "2", "3", "4", "5"]
    assert set(column(log, "travel", kind=int)[:5]) <= {travel - 1, travel}
    arrivals = [next(row["round"] for row in truth if row["node"] == node) for node in "12345"]
    assert column(log, "round")[:5] == arrivals
    assert rounds_in(log) == 90
    assert column(log, "time", kind=float)[-1] == 22.5


@pytest.mark.parametrize("reports_charge", [True, False])
@pytest.mark.parametrize("real_speed", [1, 0.4])
def test_a_robot_comes_home_in_time_charges_and_goes_on(tmp_path, reports_charge, real_speed):
    settings = BATTERY | SWEEP | {"horizon": 150}
    rig = TeamRig(tmp_path, settings, {"ros.speed": real_speed}, reports_charge=reports_charge)
    rig.wait(152)
    log, truth = rig.finish()
    assert spells(column(log, "state"))[:4] == ["work", "return", "dock", "work"]
    assert min(column(truth, "charge", kind=float)) > 0.07
    assert column(log, "charge", kind=float) == pytest.approx(
        column(truth, "charge", kind=float), abs=0.13
    )
    assert {row["node"] for row in log + truth if row["state"] == "dock"} == {"0"}
    assert log[-1]["node"] == truth[-1]["node"] == "0"
    assert len(set(column(truth, "node"))) > 8
    assert "sorties" in summarise(rig.stored())


def test_the_battery_s_own_report_wins_over_the_stated_one(tmp_path):
    settings = BATTERY | {
        "robot.battery": 100,
        "robot.recharge": 0,
        "controller": go_and_stay(35, 500),
    }
    rig = TeamRig(tmp_path, settings, {"robot.battery": 50, "robot.recharge": 20})
    rig.wait(130)
    log, truth = rig.finish()
    assert min(column(truth, "charge", kind=float)) > 0.05
    leaving = [a for a, b in pairwise(log) if a["state"] == "dock" != b["state"]]
    assert len(leaving) >= 2
    assert min(column(leaving, "charge", kind=float)) >= 0.95


def test_a_battery_that_reports_per_cent_or_is_full_early():
    gauge = Gauge(Fleet(battery=100))
    assert not gauge.hear(float("nan"), False)
    gauge.hear(80, True)
    assert (gauge.pass_rounds(1, True), gauge.full) == (0.8, 0.8)
    assert gauge.pass_rounds(1, True) == 0.8
    gauge.hear(0.9, False)
    assert gauge.pass_rounds(1, False) == pytest.approx(0.009)


@pytest.mark.parametrize("controller", ["sweep", "patrol"])
def test_a_battery_that_never_reports_quite_full_does_not_end_the_work(tmp_path, controller):
    settings = {"robot.count": 2, "robot.recharge": 5, "controller": controller}
    rig = TeamRig(tmp_path, BATTERY | SWEEP | settings)
    for each in rig.followers:
        each.intake.hear_charge = lambda share, hear=each.intake.hear_charge: hear(min(0.96, share))
    rig.wait(90)
    log, _ = rig.finish()
    assert all(column(log, "state", n)[-40:].count("work") > 10 for n in range(2))


def test_a_robot_that_starts_nearly_flat_turns_back_from_a_long_move(tmp_path):
    settings = {"robot.period": 0.05, "robot.battery": 400, "robot.recharge": 400}
    settings |= {"ros.goal_tolerance": 0.05, "ros.pose_step": 0, "ros.pose_noise": 0}
    rig = TeamRig(tmp_path, BATTERY | settings | {"controller": go_and_stay(5)})
    rig.robots[0].charge = 0.12
    rig.wait(60)
    log, truth = rig.finish()
    assert log[-1]["state"] == "dock"
    assert min(column(truth, "charge", kind=float)) > 0


def test_a_docked_robot_is_left_to_whatever_docks_it(tmp_path):
    rig = TeamRig(tmp_path, BATTERY | {"robot.recharge": 100})
    rig.wait(42)
    goals = list(rig.followers[0]._navigator.goals)
    rig.robots[0].wheels.position = np.array([0.55, 0.0])  # nearer to node 1
    rig.wait(10)
    assert rig.followers[0]._navigator.goals == goals
    assert {(row["node"], row["state"]) for row in rig.finish()[0][-10:]} == {("0", "dock")}


def test_shifts_follow_the_wall_clock_through_a_pause_and_a_restart(tmp_path, monkeypatch):
    monkeypatch.setattr("tzlocal.get_localzone_name", lambda: "Europe/Berlin")
    start = datetime(2031, 5, 6, 21, 59, 40, tzinfo=ZoneInfo("Europe/Berlin"))
    settings = {"robot.speed": 1, "robot.dock": "0", "robot.shift": "22:00-22:01"}
    now = round(start.timestamp()) * SECOND
    rig = TeamRig(tmp_path, settings | SWEEP | {"begin": "2027-03-01 22:00"}, now=now)
    rig.wait(30)
    rig.crew.pause(True)
    rig.wait(5)
    rig.kill_node()
    rig.wait(10)
    rig.start_node()
    rig.wait(45)
    log, truth = rig.finish()
    clock = rig.stored().mission.fleet.clock
    assert (clock.start, clock.zone) == (start, start.tzinfo)
    states = np.repeat(column(log, "state"), column(log, "rounds", kind=int))
    assert set(states[:20]) == set(states[80:]) == {"dock"}
    assert set(states[20:29]) == set(states[46:55]) == {"work"}
    assert set(states[30:45]) == {"lost"}
    assert set(column(truth, "node")[:20] + column(truth, "node")[80:]) == {"0"}


@pytest.mark.parametrize("controller", ["sweep", "patrol"])
def test_a_silent_robot_is_lost_and_its_work_shared_until_it_is_heard(tmp_path, controller):
    rig = TeamRig(tmp_path, TEAM | SWEEP | {"controller": controller})
    rig.wait(30)
    rig.silent = {1}
    rig.wait(60)
    assert rig.crew.state.startswith("robot1: running; robot2: waiting for a pose")
    assert (rig.run.node.belief.last_visit > 36).mean() > 0.9
    rig.silent = set()
    rig.wait(30)
    log, truth = rig.finish()
    assert [spells(column(log, "state", n)) for n in range(3)] == [
        ["work"],
        ["work", "lost", "work"],
        ["work"],
    ]
    assert column(log, "robot", kind=int) == [0, 1, 2] * 119
    same = [
        a["node"] == b["node"] for a, b in zip(log, truth, strict=False) if a["state"] == "work"
    ]
    assert np.mean(same) > 0.95
    assert len(set(column(truth, "node", 1)[-25:])) > 5


def test_a_team_with_long_moves_and_batteries_swaps_and_goes_on_from_its_folder(tmp_path):
    settings = {"robot.count": 2, "robot.docks": ["0", "35"], "robot.speed": 1, "horizon": 200}
    settings |= {"robot.period": 0.4, "robot.battery": 80, "robot.losses": {"robot": 1, "at": 150}}
    rig = TeamRig(tmp_path, settings | {"ros.goal_tolerance": 0.05, "ros.pose_step": 0})
    rig.wait(41)
    rig.run.swap(ControllerChoice(name="ucb-gg"), rig.crew.free_round)
    rig.wait(20)
    known = rig.run.node.belief.count.copy()
    rig.kill_node()
    rig.start_node()
    assert rig.run.node.belief.count.tolist() == known.tolist()
    assert [node.choice.name for node in rig.run.nodes] == ["ucb-gg"] * 2
    rig.wait(145)
    log, truth = rig.finish()
    assert [rounds_in(rows, n) for n in range(2) for rows in (log, truth)] == [200] * 4
    order = [(int(row["round"]), row["robot"]) for row in log]
    assert order == sorted(order)
    assert column(log, "state", 1)[-1] == column(truth, "state", 1)[-1] == "lost"
    assert min(column(truth, "charge", kind=float)) > 0.05
    assert rig.stored().belief().count.tolist() == rig.run.node.belief.count.tolist()


def test_a_team_begins_where_it_stands_and_without_a_robot_that_stays_silent(tmp_path):
    settings = {"robot.count": 3, "ros.speed": 1, "ros.goal_timeout": 5}
    rig = TeamRig(tmp_path, settings, TEAM)
    rig.silent = {2}
    rig.wait(4)
    assert not rig.run.recorder
    rig.wait(6)
    assert set(column(rig.finish()[0], "state", 2)) == {"lost"}
    assert rig.stored().mission.fleet.starts[:2] == (0, 5)


def test_a_map_that_grows_keeps_the_dock(tmp_path, caplog):
    settings = {"robot.speed": 0.4, "robot.battery": 40, "robot.dock": [0.4, 0.4], "ros.speed": 0.4}
    robot = Rig(tmp_path, floor=room(0, 2), controller="ucb-gg", **settings)
    robot.rounds(3)
    robot.run.new_map = room(1.2, 3)
    robot.rounds(35)
    assert "no way to the dock" in caplog.text
    size, robot.run.new_map = robot.world.size, room(0, 3)
    robot.rounds(60)
    assert robot.world.size > size
    assert min(legs["charge"].min() for legs, _ in robot.stored().route()) > 0.05


def test_ros_period_and_speed_are_the_robot_s(tmp_path):
    rig = TeamRig(tmp_path / "a", {"robot.speed": 4})
    assert (rig.crew._settings.period, rig.crew._settings.speed) == (0.25, 4)
    rig = TeamRig(tmp_path / "b", {"robot.speed": 4, "ros.period": 2})
    assert rig.run.node.mission.fleet.clock.period == 2
    with pytest.raises(InputError, match=r"give only robot\.period"):
        TeamRig(tmp_path / "c", {"robot.period": 1, "ros.period": 2})


@pytest.mark.parametrize("controller", ["scout", "discounted-ucb"])
def test_means_that_drift_in_a_series_that_sets_the_horizon(tmp_path, controller):
    rows = [["time", *range(36)]]
    rows += [
        [60 * step, *(500 * (node == best) for node in range(36))]
        for step, best in enumerate([7, 8])
    ]
    (tmp_path / "series.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    rewards = {"dynamics": "drift", "file": str(tmp_path / "series.csv"), "noise": "gaussian"}
    settings = {
        "rewards": rewards,
        "horizon": None,
        "robot.speed": 1,
        "controller": controller or {},
    }
    rig = TeamRig(tmp_path, settings, {"rewards.range": [0, 500]})
    rig.wait(70)
    rig.kill_node()
    rig.start_node()
    rig.wait(60)
    log, _ = rig.finish()
    assert (rig.stored().finished, rounds_in(log)) == (True, 120)
    assert rig.stored().mission.reward_range[1] > 100


@pytest.mark.parametrize("sorties", [{}, {"robot.battery": 60, "robot.docks": ["0", "35"]}])
def test_a_team_goes_round_a_blocked_place_and_comes_back_to_it(tmp_path, sorties):
    settings = {"robot.count": 2, "robot.speed": 1, "ros.goal_timeout": 5, "ros.retry": 15}
    rig = TeamRig(tmp_path, settings | SWEEP | sorties)
    for blocked in {7, 28}, set():
        for robot in rig.robots:
            robot.wheels.blocked = blocked
        rig.wait(70)
    assert rig.run.node.belief.visits.all()
    rig.finish()
