"""How true the log is on real rclpy, and what a robot under `ros sim` earns or leaves lying.

Run `DISTROS=jazzy python benchmarks/ros_truth.py [WORD]`, which takes the cases with that word.
It starts itself again through tests/ros/run, which has real rclpy and a private network.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from measure import ROBOT_GB, print_table

from robot_gb.runs.reader import Run

PERIOD = "ros.period:=0.05"
# At 5.2 m/s the robot goes as far in a round as a TurtleBot does in the default second.
SEARCH = "ros.speed:=5.2", "horizon:=900"
CLEAN = "ros.speed:=8", "horizon:=1400", "rewards.dynamics:=regrow"
CASES = {
    "search, house": (*SEARCH,),
    "search, open room": (*SEARCH, "map.file:=room.txt"),
    "search with a tour, open room": (*SEARCH, "map.file:=room.txt", "controller:=ucb-ggmax"),
    "cleaning, house": (*CLEAN, "controller:=sweep"),
    "cleaning with patrol, open room": (*CLEAN, "map.file:=room.txt", "controller:=patrol"),
}
SEEDS = 3, 4, 5
ROOM = "#" * 14 + "\n" + ("#" + "." * 12 + "#\n") * 9 + "#" * 14 + "\n"


def by_round(folder):
    """The node, the reward and the regret of each round."""
    legs, regrets = map(np.concatenate, zip(*Run(folder).route(), strict=True))
    columns = legs["node"], legs["reward"] / legs["rounds"], regrets / legs["rounds"]
    return np.repeat(columns, legs["rounds"], axis=1)


def measure(domain, settings, seed):
    """The share of true rounds; then reward and regret, under ROS and in the plain simulator."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "room.txt").write_text(ROOM)
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": folder}
        quiet["env"] = os.environ | {"ROS_DOMAIN_ID": str(domain)}
        words = "house", PERIOD, *settings, f"seed:={seed}"
        launch = [ROBOT_GB, "launch", *words, "--headless", "--out", "plain"]
        subprocess.run(launch, check=True, **quiet)
        robot = [ROBOT_GB, "ros", "sim", *words, "horizon:=100000", "--headless", "--out", "sim"]
        with subprocess.Popen(robot, **quiet) as sim:
            try:
                driver = [ROBOT_GB, "ros", "controller", *words, "--out", "log"]
                subprocess.run(driver, check=True, timeout=600, **quiet)
            finally:
                sim.terminate()
        log, real, plain = (by_round(folder / run) for run in ("log", "sim", "plain"))
    # The simulator's record begins some rounds before the controller's.
    windows = np.lib.stride_tricks.sliding_window_view(real, log.shape[1], axis=1)
    agreement = (windows[0] == log[0]).mean(axis=1)
    return agreement.max(), *windows[1:, agreement.argmax()].sum(axis=1), *plain[1:].sum(axis=1)


def main():
    if not os.environ.get("ROBOT_GB_ROS_NAMESPACE"):
        run = Path(__file__).resolve().parents[1] / "tests/ros/run"
        os.execv(run, [run, "--exec", "python", Path(__file__).resolve(), *sys.argv[1:]])
    rows = []
    for name, settings in CASES.items():
        if not all(word in name for word in sys.argv[1:]):
            continue
        with ThreadPoolExecutor(len(SEEDS)) as pool:
            results = pool.map(measure, range(1, 99), [settings] * len(SEEDS), SEEDS)
        true, reward, regret, plain_reward, plain_regret = np.array(list(results)).T
        ratios = regret / plain_regret if "cleaning" in name else reward / plain_reward
        rows.append((name, *(", ".join(f"{x:.3f}" for x in each) for each in (true, ratios))))
    print_table(("case", "true rounds", "reward or dirt, to the plain simulator's"), rows)


if __name__ == "__main__":
    main()
