"""From a launch file to all that a robot is given: its map, its mission and its node."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Sparse
from robot_gb.base.errors import InputError
from robot_gb.base.plugins import PluginName
from robot_gb.base.seeds import Stream
from robot_gb.control.choice import ControllerChoice
from robot_gb.control.mission import Mission
from robot_gb.control.node import ControllerNode
from robot_gb.graph.world import World
from robot_gb.maps.load import depends_on_seed, load_map
from robot_gb.maps.resolved import resolved_map
from robot_gb.rewards.belief import Belief
from robot_gb.sensors.detection import detection_matrix, resolve_sensor
from robot_gb_sim.launch_file.settings import Launch


class Site(NamedTuple):
    """A map as it was read."""

    world: World
    start: int


@dataclass(frozen=True, eq=False)
class Ground:
    """G_c, the start and P. They are slow to build, and the same for every seed unless random."""

    world: World
    start: int
    detection: Sparse
    random_sensor: bool = False


def load_site(launch: Launch, graph: Any = None) -> Site:
    """`graph`, a NetworkX graph or a `World`, stands in for `map.file`."""
    place = None if launch.starts_anywhere else launch.start
    site = Site(*load_map(launch.map, place, rng=Stream.MAP.generator(launch.seed), graph=graph))
    if "switching" in (model := launch.rewards.model_class).refuses and site.world.costs.any():
        notice = f"The map's edge costs do not count towards {model.words.score}."
        logging.getLogger("robot_gb").info(notice)
    return site


def build_ground(launch: Launch, graph: Any = None, site: Site | None = None) -> Ground:
    """`site`, from `load_site` with the same `map` and `start`, saves reading the map again."""
    world, start = site or load_site(launch, graph)
    rng = Stream.SENSOR.generator(launch.seed)
    unused = rng.bit_generator.state
    detection = detection_matrix(launch.sensor, world, rng)
    spawned = getattr(rng.bit_generator.seed_seq, "n_children_spawned", 0)
    drawn = bool(spawned) or rng.bit_generator.state != unused
    return _started(launch, Ground(world, start, detection, drawn))


def ground_for_seed(launch: Launch, other: Ground) -> Ground:
    """From the ground of the same settings and another seed. Only what is random is built again."""
    if depends_on_seed(launch.map):
        return build_ground(launch)
    if other.random_sensor:
        return build_ground(launch, site=Site(other.world, other.start))
    return _started(launch, other)


def with_defaults(launch: Launch, world: World) -> Launch:
    """With the defaults of the map and the sensor filled in, to be stored. It opens the map."""
    sensor = resolve_sensor(launch.sensor, world)
    return launch.model_copy(update={"map": resolved_map(launch.map, world), "sensor": sensor})


def build_mission(launch: Launch, ground: Ground) -> Mission:
    """All that a real robot needs of a launch file."""
    rewards = launch.rewards
    low, high = rewards.bounds
    costs = switch_costs(launch, ground.world) / (high - low)
    name, model = PluginName.of(rewards.dynamics).attribute, rewards.model_class
    return Mission(ground.world, ground.detection, launch.horizon, costs, (low, high), name, model)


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
        return choice.model_copy(update={"name": choice.name or mission.model.controllers[-1]})

    node = ControllerNode(mission, belief, named(launch.controller), launch.seed)
    for swap in launch.swaps:
        if swap.round > belief.rounds:
            node.swap(named(swap.controller), swap.round)
    return node


def switch_costs(launch: Launch, world: World) -> Floats:
    """Per edge of G_c, in the user's units."""
    if reason := launch.rewards.model_class.refuses.get("switching"):
        if launch.switching.per_move or launch.switching.per_metre:
            raise InputError(
                f"switching: does not apply to rewards.dynamics: {launch.rewards.dynamics}, as "
                f"{reason}; remove it"
            )
        return np.zeros_like(world.costs)
    if launch.switching.per_metre and world.points is None:
        raise InputError("switching.per_metre: the map has no coordinates; use switching.per_move")
    return world.costs + launch.switching.per_move + launch.switching.per_metre * world.lengths


def _started(launch: Launch, ground: Ground) -> Ground:
    if not launch.starts_anywhere:
        return ground
    # A place that has this very name comes first.
    start = ground.world.index.get(str(launch.start))
    if start is None:
        start = int(Stream.START.generator(launch.seed).integers(ground.world.size))
    return replace(ground, start=start)
