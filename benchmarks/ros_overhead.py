"""The processor time that the ROS wrapper adds to a decision: a round, or a turn in lock step.

Run `python benchmarks/ros_overhead.py`; `DISTROS=jazzy` picks one distribution. It counts all that
the controller node's thread does, less the controller and the belief: finding and reading messages,
following the robot ten times a round, and publishing. It exits 1 if a mean is 5 ms or more.
"""

import sys
import time

import numpy as np
from measure import print_table
from ros_pair import Pair, enter_private_network, new_folder

from robot_gb_sim.launch_file import load_launch

LIMIT_MS = 5
WARM_UP = 20  # decisions, which include compiling and discovery
REAL_TIME = {"ros.period": 1.54, "horizon": 200}
LOCK_STEP = {"ros.lock_step": True}
CASES = {
    "real time, searching": REAL_TIME | {"controller": "ucb-ggmax"},
    "real time, searching in 10 cm cells": REAL_TIME | {"controller": "ucb-ggmax", "map.cell": 0.1},
    "real time, cleaning": REAL_TIME | {"controller": "sweep", "rewards.dynamics": "regrow"},
    "lock step, one leg a plan": LOCK_STEP | {"controller": "q-learning", "horizon": 500},
    "lock step, whole routes": LOCK_STEP | {"controller": "ucb-ggmax", "horizon": 100_000},
}


def measure(settings):
    """Milliseconds for each decision."""
    with new_folder(), Pair(load_launch("house", settings)) as pair:
        marks = []

        def leave_out(name):
            method = getattr(pair.run.node, name)

            def timed(*arguments):
                if name != "next_plan":
                    marks.append(pair.seconds)
                start = time.thread_time()
                result = method(*arguments)
                pair.seconds -= time.thread_time() - start
                return result

            setattr(pair.run.node, name, timed)

        for name in "next_plan", "observe", "observe_detour":
            leave_out(name)
        while not pair.run.finished:
            pair.step()
    return 1000 * np.diff(marks[WARM_UP:])


def main():
    enter_private_network()
    means = []

    def rows():
        for name, settings in CASES.items():
            added = measure(settings)
            means.append(added.mean())
            yield name, len(added), added.mean(), np.percentile(added, 99)

    print_table(("case", "decisions", "mean, ms", "99th percentile, ms"), rows())
    sys.exit(int(max(means) >= LIMIT_MS))


if __name__ == "__main__":
    main()
