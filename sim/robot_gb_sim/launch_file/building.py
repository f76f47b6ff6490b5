"""From a launch file to all that a robot is given: its map, its mission and its node."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from robot_gb.base.arrays import Floats, Sparse
from robot_gb.base.errors import InputError
from robot_gb.base.seeds import Stream
from robot_gb.control.mission import Mission
from robot_gb.control.node import ControllerNode
from robot_gb.control.plugins import ControllerChoice
from robot_gb.graph.world import World
from robot_gb.maps.load import load_map
from robot_gb.rewards.belief import Belief
from robot_gb.sensors.detection import detection_matrix
from robot_gb_sim.launch_file.settings import Launch

DEFAULT_CONTROLLERS = {"fixed": "scout", "regrow": "patrol"}


@dataclass(frozen=True, eq=False)
class Ground:
    """G_c, the start and P. They are slow to build, and the same for every seed unless random."""

    world: World
    start: int
    detection: Sparse


def build_ground(launch: Launch, graph: Any = None) -> Ground:
    """`graph`, a NetworkX graph or a `World`, stands in for `map.file`."""
    rng = Stream.MAP.generator(launch.seed)
    world, start = load_map(launch.map, launch.start, rng=rng, graph=graph)
    detection = detection_matrix(launch.sensor, world, Stream.SENSOR.generator(launch.seed))
    if launch.rewards.dynamics == "regrow" and world.costs.any():
        logging.getLogger("robot_gb").info("The map's edge costs do not count towards mean dirt.")
    return Ground(world, start, detection)


def build_mission(launch: Launch, ground: Ground) -> Mission:
    """All that a real robot needs of a launch file."""
    low, high = launch.rewards.bounds
    costs = switch_costs(launch, ground.world) / (high - low)
    dynamics = launch.rewards.dynamics
    return Mission(ground.world, ground.detection, launch.horizon, costs, (low, high), dynamics)


def build_node(
    launch: Launch, mission: Mission, start: int, belief: Belief | None = None
) -> ControllerNode:
    """The node with its controller and swaps checked. `belief` is that of a run that goes on."""
    if belief is None:
        belief = mission.new_belief(start)
        if launch.belief is not None:
            from robot_gb.runs.learned_reader import read_learned

            read_learned(Path(launch.belief), mission, belief)

    def named(choice: ControllerChoice) -> ControllerChoice:
        return choice.model_copy(
            update={"name": choice.name or DEFAULT_CONTROLLERS[mission.dynamics]}
        )

    node = ControllerNode(mission, belief, named(launch.controller), launch.seed)
    for swap in launch.swaps:
        if swap.round > belief.rounds:
            node.swap(named(swap.controller), swap.round)
    return node


def switch_costs(launch: Launch, world: World) -> Floats:
    if launch.rewards.dynamics == "regrow":
        if launch.switching.per_move or launch.switching.per_metre:
            raise InputError(
                "switching: does not apply to rewards.dynamics: regrow, whose only cost is the "
                "dirt left lying; remove it"
            )
        return np.zeros_like(world.costs)
    if launch.switching.per_metre and world.points is None:
        raise InputError("switching.per_metre: the map has no coordinates; use switching.per_move")
    return world.costs + launch.switching.per_move + launch.switching.per_metre * world.lengths
