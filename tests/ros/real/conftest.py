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
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from std_msgs.msg import String
from std_srvs.srv import Trigger

if [name for _, name in socket.if_nameindex()] != ["lo"]:
    pytest.exit("start these tests with tests/ros/run, which gives them a network of their own", 1)

PATIENCE = 180  # the first start compiles
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_domains = count(1)


class Process:
    def __init__(self, words, log):
        self._log = log
        with log.open("w") as file:
            self.popen = subprocess.Popen(list(map(str, words)), stdout=file, stderr=file)

    @property
    def output(self):
        return self._log.read_text()

    def finish(self, status=0, by=None):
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
        self._clock, self._time = self.publisher(Clock, "/clock"), 10**9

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
        return lambda key, default=0: json.loads(heard[-1].data)[key] if heard else default

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline
            for process in self.processes:
                assert process.popen.poll() != 1, process.output
            self._executor.spin_once(timeout_sec=0.02)

    def wait(self, seconds):
        """Only to show that nothing happens."""
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end)

    def pass_time(self, until, sign_of_life):
        """Publishes /clock in steps of 0.05 s, each after the last has had its `sign_of_life`."""

        def step():
            heard, self._time = len(sign_of_life), self._time + 50_000_000
            self._clock.publish(Clock(clock=Time(nanoseconds=self._time).to_msg()))
            retry = time.monotonic() + 0.5
            self.until(lambda: len(sign_of_life) > heard or time.monotonic() > retry)
            time.sleep(0.003)

        deadline = time.monotonic() + PATIENCE
        while not until():
            assert time.monotonic() < deadline
            step()

    def trigger(self, name, namespace=""):
        return self._call(Trigger, f"{namespace}/robot_gb_controller/{name}", Trigger.Request())

    def set(self, name, value):
        parameter = Parameter(name, value=value).to_parameter_msg()
        request = SetParameters.Request(parameters=[parameter])
        return self._call(SetParameters, "/robot_gb_controller/set_parameters", request).results[0]

    def _call(self, kind, name, request):
        client = self.node.create_client(kind, name)
        self.until(client.service_is_ready)
        future = client.call_async(request)
        self.until(future.done)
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
