"""What must follow a swept setting of the robots, so that the cases can be compared."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.graph.world import World
from robot_gb_sim.engine.scenario import Scenario
from robot_gb_sim.launch_file import Tree, overridden
from robot_gb_sim.launch_file.building import Ground
from robot_gb_sim.launch_file.fleet_building import MOST_ROUNDING, rounding_is_slight, usual_period
from robot_gb_sim.launch_file.robot_settings import MOST_ROBOTS
from robot_gb_sim.launch_file.settings import Launch
from robot_gb_sim.truth.means import true_schedule


def for_swept_count(tree: Tree, point: Tree) -> Tree:
    """Robots take the listed docks and starts in turn, and only those that exist can be lost."""
    count, robot = point.get("robot.count"), tree.get("robot", {})
    if not isinstance(count, int) or count > MOST_ROBOTS:
        return tree
    fitted: Tree = {}
    for key in ("docks", "starts"):
        if isinstance(places := robot.get(key), list | tuple) and places:
            fitted[f"robot.{key}"] = [places[each % len(places)] for each in range(count)]
    losses = [losses] if isinstance(losses := robot.get("losses"), Mapping) else losses
    if isinstance(losses, list | tuple):
        fitted["robot.losses"] = [loss for loss in losses if not _is_absent(loss, count)]
    return overridden(tree, fitted)


def with_common_period(launch: Launch, world: World, speeds: Sequence[float]) -> Launch:
    """Rewards come by the round, so a speed's own period would change what an hour is worth."""
    if len(speeds) < 2 or launch.robot.period or launch.rewards.per:
        return launch
    lengths, longest = world.lengths[world.lengths > 0], usual_period(world, max(speeds))

    periods = [longest / parts for parts in range(1, round(1 / MOST_ROUNDING) + 1)]
    suited = (p for p in periods if all(rounding_is_slight(lengths, p * v) for v in speeds))
    period = next(suited, periods[-1])
    logging.getLogger("robot_gb").info(
        f"A round lasts {period:.3g} s at every speed, so that their results can be compared."
    )
    return launch.model_copy(update={"robot": launch.robot.model_copy(update={"period": period})})


def neglect(scenario: Scenario, ground: Ground, rounds: Ints) -> Floats:
    """What the places out of reach add to the score by each of `rounds`, where anything piles up.

    Without it, the battery that reaches the fewest places would seem to keep the cleanest floor.
    """
    mission, never = scenario.mission, np.zeros(ground.whole.size, np.int64)
    if ground.kept is None:
        return np.zeros(len(rounds))
    whole = replace(mission, world=ground.whole)
    rates = true_schedule(scenario.launch.rewards, whole, scenario.launch.seed)
    stocks = (mission.model.true_stock(rates, never, round) for round in rounds)
    lying = np.array([0 if each is None else np.delete(each, ground.kept).sum() for each in stocks])
    # Summed over the rounds, between two of which it grows evenly.
    steps, growth = np.diff(rounds, prepend=0), np.diff(lying, prepend=0)
    return np.asarray(np.cumsum(lying * steps - growth * (steps - 1) / 2))


def _is_absent(loss: object, count: int) -> bool:
    return isinstance(loss, Mapping) and isinstance(n := loss.get("robot"), int) and n >= count
