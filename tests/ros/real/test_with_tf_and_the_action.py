"""`ros sim` as a Nav2 robot with stock settings."""

import math
import signal
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest
from tf2_msgs.msg import TFMessage

from robot_gb.rewards.observation import LOST, WORK
from robot_gb.runs.reader import Run
from robot_gb.runs.robot_runs import robot_runs

PARKER = """
from robot_gb import Controller

class Parker(Controller):
    def plans(self, mission, belief):
        while True:
            yield mission.route(belief, 96, 1000)
"""


def start(bench, *settings, without=None):
    """The two nodes, the controller's status, and the robot's odometry."""
    Path("own.py").write_text(PARKER)
    heard, status = bench.hear(TFMessage, "robot1/tf"), bench.status("/robot1")
    words = "house", "ros.amcl:=false", *settings
    sim = bench.ros("sim", *words, "--out", "sim", namespace="/robot1")
    words += "--controller", "own.py:Parker", "map.file:=null", "--out", "log"
    controller = bench.ros("controller", *words, namespace="/robot1", without=without)
    bench.until(lambda: "Recording" in controller.output and len(heard) > 1)
    return sim, controller, status, heard


def position(message):
    shift = message.transforms[1].transform.translation
    return shift.x, shift.y


def nodes(folder):
    return np.concatenate([legs["node"] for legs, _ in Run(folder).route()])


def test_without_amcl_the_robot_parks_where_the_log_says(bench):
    sim, controller, status, _ = start(bench, "ros.pose_noise:=0.005")
    bench.until(lambda: status("node") == "96")
    bench.wait(20)
    controller.finish(by=signal.SIGINT)
    sim.finish(by=signal.SIGINT)
    log, truth = nodes("log"), nodes("sim")
    assert log[-15:].tolist() == truth[-15:].tolist() == [96] * 15
    windows = np.lib.stride_tricks.sliding_window_view(truth, len(log))
    assert (windows == log).mean(axis=1).max() >= 0.95


@pytest.mark.parametrize("without", [None, "nav2_msgs"])
def test_a_pause_and_ctrl_c_stop_the_robot_where_it_is(bench, without):
    sim, controller, _, heard = start(bench, without=without)

    def pause():
        bench.trigger("pause", "/robot1")

    for stop in pause, lambda: controller.finish(by=signal.SIGINT):
        bench.until(lambda: position(heard[-1]) != position(heard[-2]))
        stop()
        bench.wait(0.2)  # in which the last pose from before arrives
        stopped = position(heard[-1])
        bench.wait(3)
        assert math.dist(stopped, position(heard[-1])) < 0.03
        if stop is pause:
            bench.trigger("resume", "/robot1")
    sim.finish(by=signal.SIGINT)


def test_a_robot_that_falls_silent_is_lost_and_rejoins_when_it_is_heard(bench):
    Path("team.yaml").write_text(
        "map: {file: grid, size: 5}\ncontroller: sweep\nrewards: {dynamics: regrow}\n"
        "robot: {count: 2, speed: 1, starts: ['0', '24']}\nros: {amcl: false}\n"
    )
    status, radio = bench.status(), bench.publisher(TFMessage, "robot2/tf")
    on_air = True
    bench.node.create_subscription(
        TFMessage, "aerial", lambda tf: on_air and radio.publish(tf), 100
    )
    sim = bench.ros("sim", "team.yaml", "--out", "sim", "--ros-args", "-r", "robot2/tf:=aerial")
    controller = bench.ros("controller", "team.yaml", "--out", "log")
    bench.until(lambda: status("rounds") > 5 and status("state") == "running")
    on_air = False
    bench.wait(15)
    assert bench.fresh(status)("state").startswith("robot1: running; robot2: waiting for a pose")
    on_air = True
    bench.wait(15)
    controller.finish(by=signal.SIGINT)
    sim.finish(by=signal.SIGINT)
    first, second = (
        np.concatenate([legs for legs, _ in run.route()]) for run in robot_runs(Run("log"))
    )
    assert set(first["state"][-30:]) == {WORK}
    assert [state for state, _ in groupby(second["state"])][-3:] == [WORK, LOST, WORK]
    assert 8 <= (second["state"][-32:] == LOST).sum() <= 12
    assert len(set(second["node"][-12:])) > 3
