"""Builds the problem that a launch file describes."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from robot_gb.arrays import Floats, Sparse, read_only
from robot_gb.belief import Belief
from robot_gb.errors import InputError
from robot_gb.maps.load import load_map
from robot_gb.mission import Mission
from robot_gb.node import ControllerNode
from robot_gb.plugins import ControllerChoice
from robot_gb.seeds import Stream
from robot_gb.sensors.detection import detection_matrix, resolve_sensor
from robot_gb.world import World
from robot_gb_sim.fields import true_means
from robot_gb_sim.launch_settings import Launch

DEFAULT_CONTROLLERS = {"fixed": "scout", "regrow": "patrol"}


@dataclass(frozen=True, eq=False)
class Ground:
    """G_c, the start and P. They are slow to build, and the same for every seed unless random."""

    world: World
    start: int
    detection: Sparse


@dataclass(frozen=True, eq=False)
class Scenario:
    launch: Launch
    """With the defaults filled in."""
    mission: Mission
    start: int
    means: Floats
    """The true means, in the user's units."""
    switch_costs: Floats
    """Per edge of G_c, in the user's units."""
    changes: Mapping[int, Floats] = field(default_factory=dict)
    """The means that take over at later rounds, in order."""

    @property
    def truth(self) -> dict[str, Any]:
        """What a run's folder keeps of the true rewards."""
        truth: dict[str, Any] = {"means": self.means}
        if self.changes:
            truth["change_rounds"] = np.array(list(self.changes))
            truth["changed_means"] = np.array(list(self.changes.values()))
        return truth


def build_ground(launch: Launch, graph: Any = None) -> Ground:
    """`graph`, a NetworkX graph or a `World`, stands in for `map.file`."""
    rng = Stream.MAP.generator(launch.seed)
    world, start = load_map(launch.map, launch.start, rng=rng, graph=graph)
    detection = detection_matrix(launch.sensor, world, Stream.SENSOR.generator(launch.seed))
    if launch.rewards.dynamics == "regrow" and world.costs.any():
        logging.getLogger("robot_gb").info("The map's edge costs do not count towards mean dirt.")
    return Ground(world, start, detection)


def build_scenario(launch: Launch, ground: Ground | None = None) -> Scenario:
    ground = ground or build_ground(launch)
    world = ground.world
    rewards = launch.rewards.resolved(world)
    launch = launch.model_copy(
        update={"sensor": resolve_sensor(launch.sensor, world), "rewards": rewards}
    )
    means = true_means(rewards, world, Stream.FIELD.generator(launch.seed))
    return Scenario(
        launch,
        build_mission(launch, ground),
        ground.start,
        read_only(np.ascontiguousarray(means, np.float64)),
        _switch_costs(launch, world),
        _changed_means(launch, world),
    )


def build_mission(launch: Launch, ground: Ground) -> Mission:
    """All that a real robot needs of a launch file."""
    low, high = launch.rewards.bounds
    costs = _switch_costs(launch, ground.world) / (high - low)
    dynamics = launch.rewards.dynamics
    return Mission(ground.world, ground.detection, launch.horizon, costs, (low, high), dynamics)


def build_node(
    launch: Launch, mission: Mission, start: int, belief: Belief | None = None
) -> ControllerNode:
    """The node with its controller and swaps checked. `belief` is that of a run that goes on."""
    if belief is None:
        belief = mission.new_belief(start)
        if launch.belief is not None:
            from robot_gb.exports.learned_reader import read_learned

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


def _changed_means(launch: Launch, world: World) -> dict[int, Floats]:
    means = {}
    changes = sorted(launch.rewards.changes or (), key=lambda change: change.round)
    for number, change in enumerate(changes, 1):
        own = {"field": change.field, "file": change.file} if change.field or change.file else {}
        rewards = launch.rewards.model_copy(update=own)
        means[change.round] = true_means(
            rewards, world, Stream.FIELD.generator(launch.seed, number)
        )
    return means


def _switch_costs(launch: Launch, world: World) -> Floats:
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
