"""`ros sim` as a Nav2 robot with stock settings, on a clock that the test moves."""

import math
import signal
from pathlib import Path

import numpy as np
import pytest
from tf2_msgs.msg import TFMessage

from robot_gb.runs.reader import Run

SIMULATED_TIME = "--ros-args", "-p", "use_sim_time:=true", "-r", "__ns:=/robot1"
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
    sim = bench.robot_gb("ros", "sim", *words, "--headless", "--out", "sim", *SIMULATED_TIME)
    words += "--controller", "own.py:Parker", "map.file:=null", "--out", "log", *SIMULATED_TIME
    controller = bench.robot_gb("ros", "controller", *words, without=without)
    bench.until(lambda: "ready" in sim.output and "names no map" in controller.output)
    # Time stands still while the controller builds its map.
    bench.pass_time(lambda: "Recording" in controller.output or len(heard) > 20, heard)
    bench.until(lambda: status("state"))
    return sim, controller, status, heard


def position(message):
    shift = message.transforms[1].transform.translation
    return shift.x, shift.y


def nodes(folder):
    return np.concatenate([legs["node"] for legs, _ in Run(folder).route()])


def test_without_amcl_the_robot_parks_where_the_log_says(bench):
    sim, controller, status, heard = start(bench, "ros.pose_noise:=0.005")
    bench.pass_time(lambda: status("node") == "96", heard)
    arrival = status("rounds")
    bench.pass_time(lambda: status("rounds") > arrival + 20, heard)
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
        bench.wait(1)

    for stop in pause, lambda: controller.finish(by=signal.SIGINT):
        bench.pass_time(lambda: position(heard[-1]) != position(heard[-2]), heard)
        stop()
        bench.wait(0.2)
        stopped, end = position(heard[-1]), len(heard) + 50
        bench.pass_time(lambda end=end: len(heard) > end, heard)
        assert math.dist(stopped, position(heard[-1])) < 0.03
        if stop is pause:
            bench.trigger("resume", "/robot1")
    sim.finish(by=signal.SIGINT)
