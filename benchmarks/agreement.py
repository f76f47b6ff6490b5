"""Our controllers' regret beside that of an independent implementation of the same algorithms.

G_c is a line of 20 nodes, the means are uniform, sigma is 0.1, p is 0.7 and T is 10,000.
"""

import math
import sys

import numpy as np

from robot_gb_sim import compare

CONTROLLERS = ("ucb-gg", "ucb-ggmax", "lp-gg", "g-ucb", "local-ucb")
RUNS = (1000, 1000, 1000, 1000, 150)
# For each G_r and controller: the mean regret over that many runs, and its standard error.
REFERENCE = {
    "none": ((561, 2), (561, 2), (780, 3), (855, 3), (443, 7)),
    "star": ((523, 2), (462, 4), (343, 5), (855, 3), (390, 8)),
    "clique-groups": ((236, 2), (236, 2), (548, 4), (855, 3), (2048, 155)),
}


def measure(sensor, controller, runs, jobs=None):
    """The mean regret and its standard error."""
    comparison = compare(
        map={"file": "line", "size": 20},
        sensor={"model": sensor},
        rewards={"field": "uniform", "sigma": 0.1},
        horizon=10_000,
        controllers=[controller],
        runs=runs,
        jobs=jobs,
    )
    regrets = [row["regret"] for row in comparison]
    assert len(regrets) == runs
    return np.mean(regrets), np.std(regrets, ddof=1) / math.sqrt(runs)


def agrees(ours, theirs):
    """Within 5%, or three standard errors of the difference."""
    return abs(ours[0] - theirs[0]) <= max(0.05 * theirs[0], 3 * math.hypot(ours[1], theirs[1]))


def main():
    print("| G_r | controller | runs | robot-gb | independent | difference | agrees |")
    print("| --- " * 7 + "|")
    verdicts = []
    for sensor, cells in REFERENCE.items():
        for controller, runs, theirs in zip(CONTROLLERS, RUNS, cells, strict=True):
            ours = measure(sensor, controller, runs)
            verdicts.append(agrees(ours, theirs))
            print(
                f"| {sensor} | `{controller}` | {runs} | {ours[0]:.0f} ± {ours[1]:.0f} "
                f"| {theirs[0]} ± {theirs[1]} | {ours[0] / theirs[0] - 1:+.1%} "
                f"| {'yes' if verdicts[-1] else 'NO'} |",
                flush=True,
            )
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
