"""How true the log is on real rclpy, and what a robot under `ros sim` earns or leaves lying.

Run `python benchmarks/ros_truth.py [WORD]`, which takes the cases with that word. Jazzy has TF and
the action, and Kilted only amcl_pose and goal_pose; `DISTROS=jazzy` picks one.
It starts itself again through tests/ros/run, which has real rclpy and a private network.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from measure import ROBOT_GB, print_table

from robot_gb.runs.reader import Run

ROOT = Path(__file__).resolve().parents[1]
# A TurtleBot. A round is the time that it takes to cross a cell, so a move is a round.
SEARCH = "robot.speed:=0.26", "horizon:=600"
CLEAN = *SEARCH, "rewards.dynamics:=regrow"
CASES = {
    "search, house": SEARCH,
    "search with a tour, open room": (*SEARCH, "map.file:=room.txt", "controller:=ucb-ggmax"),
    "cleaning, house": (*CLEAN, "controller:=sweep"),
    "cleaning with patrol, open room": (*CLEAN, "map.file:=room.txt", "controller:=patrol"),
}
SEEDS = 6, 7
ROOM = "#" * 14 + "\n" + ("#" + "." * 12 + "#\n") * 9 + "#" * 14 + "\n"


def by_round(folder):
    """The node, the reward and the regret of each round."""
    legs, regrets = map(np.concatenate, zip(*Run(folder).route(), strict=True))
    columns = legs["node"], legs["reward"] / legs["rounds"], regrets / legs["rounds"]
    return np.repeat(columns, legs["rounds"], axis=1)


def drive(words, quiet):
    """Run both nodes to the controller's horizon, on a clock that waits for them."""
    import rclpy
    from patient_clock import SIMULATED_TIME, PatientClock
    from rclpy.executors import SingleThreadedExecutor

    node, executor = rclpy.create_node("clock"), SingleThreadedExecutor()
    executor.add_node(node)
    clock = PatientClock(node, executor, step=0.1)  # as often as the controller looks

    def start(name, *more):
        process = subprocess.Popen([ROBOT_GB, "ros", name, *words, *more, *SIMULATED_TIME], **quiet)
        clock.wait_for(f"/robot_gb_{name}", process)
        return process

    with (
        start("sim", "horizon:=100000", "--headless", "--out", "sim") as sim,
        start("controller", "--out", "log") as controller,
    ):
        try:
            while controller.poll() is None and sim.poll() is None:
                clock.tick()
        finally:
            sim.terminate()
            controller.terminate()
    node.destroy_node()


def measure(settings, seed):
    """The share of true rounds; then reward and regret, under ROS and in the plain simulator."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "room.txt").write_text(ROOM)
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": folder}
        words = "house", *settings, f"seed:={seed}"
        launch = [ROBOT_GB, "launch", *words, "--headless", "--out", "plain"]
        subprocess.run(launch, check=True, **quiet)
        drive(words, quiet)
        log, real, plain = (by_round(folder / run) for run in ("log", "sim", "plain"))
    # The simulator's record begins some rounds before the controller's.
    windows = np.lib.stride_tricks.sliding_window_view(real, log.shape[1], axis=1)
    agreement = (windows[0] == log[0]).mean(axis=1)
    return agreement.max(), *windows[1:, agreement.argmax()].sum(axis=1), *plain[1:].sum(axis=1)


def main():
    if not os.environ.get("ROBOT_GB_ROS_NAMESPACE"):
        run = ROOT / "tests/ros/run"
        os.execv(run, [run, "--exec", "python", Path(__file__).resolve(), *sys.argv[1:]])
    import rclpy

    sys.path.append(str(ROOT / "tests/ros/real"))
    rclpy.init()
    rows = []
    for name, settings in CASES.items():
        if not all(word in name for word in sys.argv[1:]):
            continue
        results = [measure(settings, seed) for seed in SEEDS]
        true, reward, regret, plain_reward, plain_regret = np.array(results).T
        ratios = regret / plain_regret if "cleaning" in name else reward / plain_reward
        rows.append((name, *(", ".join(f"{x:.3f}" for x in each) for each in (true, ratios))))
    print_table(("case", "true rounds", "reward or dirt, to the plain simulator's"), rows)


if __name__ == "__main__":
    main()
