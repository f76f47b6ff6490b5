"""How true the log is on real rclpy, and what a robot under `ros sim` earns or leaves lying.

Run `python benchmarks/ros_truth.py [WORD...]`. Words pick maps, controllers and seeds, as in
`house sweep 6`. With `busy`, the controller's computer freezes again and again, and with `short`
a round is 0.65 of the time that it takes to cross a cell. Jazzy has TF and the action, and Kilted
only amcl_pose and goal_pose; `DISTROS=jazzy` picks one. ros_pair.py says how the nodes are run.
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np
from measure import print_table
from ros_pair import Pair, enter_private_network, new_folder

from robot_gb.ros.crew import STEPS_A_ROUND
from robot_gb.runs.reader import Run
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.runner import play

SPEED = 0.26  # a TurtleBot's
MOVES, SEEDS = 400, ("6", "7", "8")
SHORT_ROUND = 0.65
FREEZES_A_ROUND, LONGEST_FREEZE = 0.02, 10.0  # in rounds
ROOM = "#" * 14 + "\n" + ("#" + "." * 12 + "#\n") * 9 + "#" * 14 + "\n"
# Few enough nodes for a cleaner to come round again.
MAPS = {
    "house": {"file": "house", "keep": 200},
    "warehouse": {"file": "warehouse", "keep": 200},
    "room": {"file": "room.txt"},
}
CONTROLLERS = {"scout": "fixed", "sweep": "regrow", "patrol": "regrow"}


def by_round(folder):
    """The node, the reward and the regret of each round."""
    legs, regrets = map(np.concatenate, zip(*Run(folder).route(), strict=True))
    columns = legs["node"], legs["reward"] / legs["rounds"], regrets / legs["rounds"]
    return np.repeat(columns, legs["rounds"], axis=1)


def drive(launch, is_busy):
    """Run both nodes to the horizon. Returns the simulator's rounds before the log's first."""
    rng, frozen, ahead = np.random.default_rng(launch.seed), 0, None
    with Pair(launch) as pair:
        while not pair.run.finished:
            frozen = max(0, frozen - 1)
            pair.step(is_frozen=frozen > 0)
            if ahead is None and pair.run.node.belief.rounds:
                ahead = pair.world.rounds - 1
            if is_busy and ahead is not None and rng.random() < FREEZES_A_ROUND / STEPS_A_ROUND:
                frozen = rng.integers(LONGEST_FREEZE * STEPS_A_ROUND)
    return ahead


def measure(map_name, controller, seed, words):
    """The share of true rounds, and the reward or dirt as a multiple of the plain simulator's."""
    settings = {"map": MAPS[map_name], "controller": controller, "seed": int(seed)}
    settings |= {"rewards.dynamics": CONTROLLERS[controller], "horizon": MOVES}
    Path("room.txt").write_text(ROOM)
    plain = play(load_launch(None, settings), out=Path("plain"), picture=False)[0]
    cells = SHORT_ROUND if "short" in words else 1
    period = round(cells * (plain.world.cell or 1) / SPEED, 3)
    settings |= {"ros.period": period, "ros.speed": SPEED, "horizon": round(MOVES / cells)}
    ahead = drive(load_launch(None, settings), "busy" in words)
    log, plain = by_round("log"), by_round("plain")
    real = by_round("sim")[:, ahead : ahead + log.shape[1]]
    _, reward, dirt = real.mean(axis=1) / plain.mean(axis=1)
    # Dirt falls by the round, so shorter rounds bring more of it.
    return np.mean(log[0] == real[0]), reward if controller == "scout" else dirt * cells


def rows(words):
    def chosen(names):
        return [name for name in names if name in words] or names

    seeds = [word for word in words if word.isdigit()] or SEEDS
    for controller, map_name in product(chosen(CONTROLLERS), chosen(MAPS)):
        results = []
        for seed in seeds:
            with new_folder():
                results.append(measure(map_name, controller, seed, words))
        true, ratios = zip(*results, strict=True)
        shares = ", ".join(f"{share:.1%}" for share in true)
        yield controller, map_name, shares, ", ".join(f"{ratio:.2f}" for ratio in ratios)


def main():
    enter_private_network()
    header = "controller", "map", "true rounds", "reward or dirt, to the plain simulator's"
    print_table(header, rows(sys.argv[1:]))


if __name__ == "__main__":
    main()
