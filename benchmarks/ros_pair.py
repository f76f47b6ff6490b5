"""Both ROS nodes on real rclpy, for the benchmarks.

They share a process, and a simulated clock that waits for both, so the machine's load makes no
difference. Their messages go through the middleware as usual.
"""

import logging
import os
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from robot_gb.ros.crew import STEPS_A_ROUND
from robot_gb.ros.settings import SECOND
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.ros.opening import ground_of_file, new_run
from robot_gb_sim.ros.played_world import PlayedWorld


def enter_private_network():
    """Start this script again through tests/ros/run, which also has real rclpy."""
    if not os.environ.get("ROBOT_GB_ROS_NAMESPACE"):
        run = Path(__file__).resolve().parents[1] / "tests/ros/run"
        os.execv(run, [run, "--exec", "python", Path(sys.argv[0]).resolve(), *sys.argv[1:]])
    logging.getLogger("robot_gb").setLevel(logging.ERROR)


@contextmanager
def new_folder():
    """Work in an empty folder."""
    before = Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            yield
        finally:
            os.chdir(before)


class Pair:
    """The controller records in the folder `log`, and the simulator in `sim`."""

    def __init__(self, launch):
        import rclpy

        from robot_gb.ros.base import Endpoint
        from robot_gb.ros.controller import RosController
        from robot_gb.ros.nav2 import follow_pose
        from robot_gb_sim.ros.sim_node import LockStepSim, RealTimeSim

        rclpy.init(args=["--ros-args", "-p", "use_sim_time:=true"])
        self._robot, self._driver = (Endpoint(name, launch.ros) for name in ("sim", "controller"))
        longer = launch.model_copy(update={"horizon": 2 * launch.horizon})
        Path("sim").mkdir()
        self.world = PlayedWorld(build_scenario(longer, ground_of_file(longer)), Path("sim"))
        self.run = new_run(launch, Path("log"))
        (LockStepSim if launch.ros.lock_step else RealTimeSim)(self._robot, self.world)
        tracks = [] if launch.ros.lock_step else [follow_pose(self._driver)]
        RosController(self._driver, self.run, tracks)
        self._now, self._tick = 0, round(launch.ros.period * SECOND) // STEPS_A_ROUND
        self.seconds = 0.0
        """The processor time of the controller's callbacks, and of finding them."""

    def step(self, is_frozen=False):
        """Let a tenth of a round pass. A frozen controller does nothing meanwhile."""
        from rclpy.time import Time

        self._now += self._tick
        for point in self._robot, self._driver:
            point.node.get_clock().set_ros_time_override(Time(nanoseconds=self._now))
        while True:
            while _spin(self._robot):
                pass
            if is_frozen or not sum(iter(self._spin_controller, False)):
                break
        if self.world.finished:
            sys.exit("The controller did not finish.")

    def _spin_controller(self):
        start = time.thread_time()
        has_run = _spin(self._driver)
        self.seconds += has_run * (time.thread_time() - start)
        return has_run

    def __enter__(self):
        return self

    def __exit__(self, *_):
        import rclpy

        self.run.close()
        self.world.recorder.close()
        for point in self._robot, self._driver:
            point.node.destroy_node()
        rclpy.shutdown()


def _spin(point):
    """Run one callback that is due. Returns whether there was one."""
    from rclpy.executors import TimeoutException

    try:
        handler, _, _ = point.node.executor.wait_for_ready_callbacks(timeout_sec=0)
    except TimeoutException:
        return False
    handler()
    handler.result()
    return True
