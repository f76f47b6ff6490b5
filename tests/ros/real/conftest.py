"""Our nodes run as processes of their own. The tests' side is a bare rclpy node."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import pytest
import rclpy
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String
from std_srvs.srv import Trigger

from ros.real.patient_clock import SIMULATED_TIME, PatientClock

if [name for _, name in socket.if_nameindex()] != ["lo"]:
    pytest.exit("start these tests with tests/ros/run, which gives them a network of their own", 1)

PATIENCE = 180  # the first start compiles
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_domains = count(1)


class Process:
    def __init__(self, words, log):
        self._log, self.has_finished = log, False
        with log.open("w") as file:
            self.popen = subprocess.Popen(list(map(str, words)), stdout=file, stderr=file)

    @property
    def output(self):
        return self._log.read_text()

    def finish(self, status=0, by=None):
        self.has_finished = True
        if by:
            self.popen.send_signal(by)
        assert self.popen.wait(PATIENCE) == status, self.output
        assert "Traceback" not in self.output
        return self.output


class Bench:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.node = rclpy.create_node("probe")
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self.clock = PatientClock(self.node, self._executor)

    def start(self, *words):
        self.processes.append(Process(words, self.folder / f"{len(self.processes)}.log"))
        return self.processes[-1]

    def robot_gb(self, *words, without=None):
        """`without` names a package to hide from it."""
        if without:
            hide = f"import sys; sys.modules[{without!r}] = None"
            script = f"{hide}; from robot_gb_sim.cli import main; main()"
            return self.start(sys.executable, "-c", script, *words)
        return self.start(Path(sys.executable).with_name("robot-gb"), *words)

    def ros(self, command, *words, namespace="", without=None):
        """One of our two nodes, on the simulated clock."""
        words = ("--headless",) * (command == "sim") + words + SIMULATED_TIME
        words += ("--ros-args", "-r", f"__ns:={namespace}") * bool(namespace)
        process = self.robot_gb("ros", command, *words, without=without)
        self.clock.wait_for(f"{namespace}/robot_gb_{command}", process.popen)
        return process

    def bare_robot(self, scale=1):
        script = Path(__file__).with_name("bare_robot.py")
        process = self.start(sys.executable, script, scale, *SIMULATED_TIME)
        self.clock.wait_for("/bare_robot", process.popen)

    def hear(self, kind, topic, latched=False):
        """A list that grows with the topic's messages."""
        heard = []
        self.node.create_subscription(kind, topic, heard.append, LATCHED if latched else 100)
        return heard

    def publisher(self, kind, topic, latched=False):
        return self.node.create_publisher(kind, topic, LATCHED if latched else 100)

    def status(self, namespace=""):
        """A function that gives a key of the controller's latest status."""
        heard = self.hear(String, f"{namespace}/robot_gb/status", latched=True)

        def latest(key, default=0):
            return json.loads(heard[-1].data)[key] if heard else default

        latest.heard = heard
        return latest

    def until(self, condition, ticking=True):
        """The simulated clock runs meanwhile, if any node is on it."""
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline
            for process in self.processes:
                assert process.has_finished or process.popen.poll() not in (1, 2), process.output
            if ticking and self.clock.is_needed:
                self.clock.tick()
            else:
                self._executor.spin_once(timeout_sec=0.02)

    def wait(self, seconds):
        """On the simulated clock."""
        end = self.clock.seconds + seconds - 1e-6
        self.until(lambda: self.clock.seconds > end)

    def fresh(self, status):
        """Stop the clock until the status is one from after now."""
        count = len(status.heard) + 2
        self.until(lambda: len(status.heard) > count, ticking=False)
        return status

    def trigger(self, name, namespace=""):
        return self._call(Trigger, f"{namespace}/robot_gb_controller/{name}", Trigger.Request())

    def set(self, name, value):
        parameter = Parameter(name, value=value).to_parameter_msg()
        request = SetParameters.Request(parameters=[parameter])
        return self._call(SetParameters, "/robot_gb_controller/set_parameters", request).results[0]

    def _call(self, kind, name, request):
        client = self.node.create_client(kind, name)
        self.until(client.service_is_ready, ticking=False)
        future = client.call_async(request)
        self.until(future.done, ticking=False)
        return future.result()


@pytest.fixture
def bench(tmp_path, monkeypatch):
    # A domain for each test, so that none meets what a killed node left behind.
    monkeypatch.setitem(os.environ, "ROS_DOMAIN_ID", str(next(_domains)))
    monkeypatch.chdir(tmp_path)
    rclpy.init()
    bench = Bench(tmp_path)
    yield bench
    for process in bench.processes:
        process.popen.send_signal(signal.SIGKILL)
        process.popen.wait()
        print(process.output)
    bench.node.destroy_node()
    rclpy.shutdown()
