"""What the ROS wrapper adds to a decision, with `ros sim` in another process.

Run `python benchmarks/ros_overhead.py`. It starts itself again through tests/ros/run, which has
real rclpy and a private network. It exits 1 if a mean is 5 ms or more.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from measure import ROBOT_GB, print_table

LIMIT_MS = 5
WARM_UP = 20  # decisions, which include compiling and discovery
REAL_TIME = {"ros.period": 0.04, "ros.speed": 10, "horizon": 400}
LOCK_STEP = {"ros.lock_step": True}
CASES = {
    "real time, house": REAL_TIME | {"controller": "ucb-ggmax"},
    "real time, house in 5 cm cells": REAL_TIME | {"controller": "ucb-ggmax", "map.cell": 0.05},
    "lock step, one leg a plan": LOCK_STEP | {"controller": "q-learning", "horizon": 1000},
    "lock step, whole routes": LOCK_STEP | {"controller": "ucb-ggmax", "horizon": 100_000},
}


def measure(settings, folder):
    """Milliseconds for each decision: of the wrapper's processor time, and between decisions.

    The first is all that the node's thread does, less the controller and the belief: waiting on
    the executor, reading messages, following the robot, and publishing.
    """
    from robot_gb.ros.base import endpoint
    from robot_gb.ros.controller import RosController
    from robot_gb.ros.nav2 import follow_pose
    from robot_gb_sim.launch_file import load_launch
    from robot_gb_sim.ros.opening import new_run

    launch = load_launch("house", settings)
    run = new_run(launch, folder / "controller")
    inside, marks = 0.0, []

    def leave_out(name):
        method = getattr(run.node, name)

        def timed(*arguments):
            nonlocal inside
            start = time.thread_time()
            if name != "next_plan":
                marks.append((start - inside, time.perf_counter()))
            result = method(*arguments)
            inside += time.thread_time() - start
            return result

        setattr(run.node, name, timed)

    for name in "next_plan", "observe", "observe_detour":
        leave_out(name)
    words = [f"{key}:={value}" for key, value in settings.items()]
    command = [ROBOT_GB, "ros", "sim", "house", *words, "--headless", "--out", folder / "sim"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as sim:
        try:
            with endpoint("robot_gb_controller", launch.ros, []) as point:
                point.node.create_timer(1, lambda: sim.poll() and point.done.set())
                tracks = [] if launch.ros.lock_step else [follow_pose(point)]
                RosController(point, run, tracks).drive()
        finally:
            run.close()
            sim.terminate()
    if not run.finished:
        sys.exit("The run did not finish.")
    return 1000 * np.diff(marks[WARM_UP:], axis=0).T


def main():
    if not os.environ.get("ROBOT_GB_ROS_NAMESPACE"):
        run = Path(__file__).resolve().parents[1] / "tests/ros/run"
        os.execv(run, [run, "--exec", "python", Path(__file__).resolve()])
    rows = []
    for name, settings in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            added, between = measure(settings, Path(folder))
        trip = np.median(between) if "ros.lock_step" in settings else ""
        rows.append((name, len(added), added.mean(), np.percentile(added, 99), trip))
    header = "case", "decisions", "mean, ms", "99th percentile, ms", "median round trip, ms"
    print_table(header, rows)
    sys.exit(int(max(row[2] for row in rows) >= LIMIT_MS))


if __name__ == "__main__":
    main()
