"""From a launch file to all that a robot is given: its map, its mission and its node."""

import logging
import re
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Sparse, frozen_csr
from robot_gb.base.clock import Clock
from robot_gb.base.errors import InputError
from robot_gb.base.limits import check_limit
from robot_gb.base.plugins import PluginName
from robot_gb.base.seeds import Stream
from robot_gb.control.choice import ControllerChoice
from robot_gb.control.fleet import Fleet
from robot_gb.control.mission import Mission
from robot_gb.control.node import ControllerNode
from robot_gb.graph.world import World
from robot_gb.maps.load import depends_on_seed, load_map
from robot_gb.maps.resolved import resolved_map
from robot_gb.rewards.belief import Belief
from robot_gb.sensors.detection import detection_matrix, resolve_sensor
from robot_gb_sim.launch_file.fleet_building import (
    build_fleet,
    first_place,
    with_random_starts,
    within_reach,
)
from robot_gb_sim.launch_file.series_timing import horizon_of, timed_by_series
from robot_gb_sim.launch_file.settings import Launch

_MOST_WAYS_HOME = 100_000_000  # each takes 12 bytes, or 24 on a map with one-way edges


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
    random_sensor: bool
    fleet: Fleet
    whole: World
    """The map with the places that are out of reach. The sensor and the rewards are made on it, so
    that a battery changes neither."""
    kept: Indices | None
    """Those of its nodes that `world` has, unless it has all."""


def load_site(launch: Launch, graph: Any = None) -> Site:
    """`graph`, a NetworkX graph or a `World`, stands in for `map.file`."""
    key, place = first_place(launch)
    try:
        site = Site(
            *load_map(launch.map, place, rng=Stream.MAP.generator(launch.seed), graph=graph)
        )
    except InputError as error:
        raise InputError(re.sub(r"(^|: )start:", rf"\1{key}:", str(error), count=1)) from None
    if "switching" in (model := launch.rewards.model_class).refuses and site.world.costs.any():
        notice = f"The map's edge costs do not count towards {model.words.score}."
        logging.getLogger("robot_gb").info(notice)
    return site


def build_ground(launch: Launch, graph: Any = None, site: Site | None = None) -> Ground:
    """`site`, from `load_site` with the same `map` and `first_place`, saves reading the map."""
    whole, start = site or load_site(launch, graph)
    kept, fleet = within_reach(whole, build_fleet(timed_by_series(launch, whole), whole, start))
    world, docks = whole if kept is None else whole.part(kept), len(set(fleet.docks))
    cure = "let robots share docks, or keep a part of the map with map.keep"
    check_limit(docks * world.size, _MOST_WAYS_HOME, "docks times nodes", "robot.docks", cure)
    fleet = with_random_starts(launch, world, fleet)
    return Ground(world, fleet.starts[0], *_sensed(launch, whole, kept), fleet, whole, kept)


def ground_for_seed(launch: Launch, other: Ground) -> Ground:
    """From the ground of the same settings and another seed. Only what is random is built again."""
    if depends_on_seed(launch.map):
        return build_ground(launch)
    fleet = with_random_starts(launch, other.world, other.fleet)
    if other.random_sensor:
        other = replace(other, detection=_sensed(launch, other.whole, other.kept)[0])
    return other if fleet is other.fleet else replace(other, start=fleet.starts[0], fleet=fleet)


def in_rounds(launch: Launch, fleet: Fleet) -> Launch:
    """With the robots' defaults filled in, and with the swaps' times turned into rounds."""
    clock, robot = fleet.clock, launch.robot
    swaps = [
        swap.model_copy(update={"round": round})
        for round, swap in zip(swap_rounds(launch, clock), launch.swaps, strict=True)
    ]
    own = {"period": clock.period, "reserve": fleet.reserve if fleet.battery else None}
    begin = clock.begin if clock.period else None
    update = {"swaps": tuple(swaps), "robot": robot.model_copy(update=own), "begin": begin}
    return launch.model_copy(update=update)


def swap_rounds(launch: Launch, clock: Clock) -> list[int]:
    rounds = [clock.rounds(swap.round, "swaps") for swap in launch.swaps]
    if len(set(rounds)) < len(rounds):
        raise InputError("swaps: two share a round; remove one")
    return rounds


def with_defaults(launch: Launch, world: World) -> Launch:
    """With the defaults of the map and the sensor filled in, to be stored. It opens the map."""
    sensor = resolve_sensor(launch.sensor, world)
    return launch.model_copy(update={"map": resolved_map(launch.map, world), "sensor": sensor})


def build_mission(launch: Launch, ground: Ground) -> Mission:
    """All that a real robot needs of a launch file."""
    rewards, clock = launch.rewards, ground.fleet.clock
    per = clock.exact_rounds(rewards.per or 1, "rewards.per")
    low, high = (bound / per for bound in rewards.bounds)
    return Mission(
        ground.world,
        ground.detection,
        horizon_of(launch, ground.world, clock),
        switch_costs(launch, ground.world) / (high - low),
        (low, high),
        PluginName.of(rewards.dynamics).attribute,
        rewards.model_class,
        fleet=ground.fleet,
        per=per,
    )


def build_node(
    launch: Launch, mission: Mission, start: int, belief: Belief | None = None
) -> ControllerNode:
    """The node with its controller and swaps checked. `belief` is that of a run that goes on."""
    if belief is None:
        belief = mission.new_belief(start)
        if launch.belief is not None:
            from robot_gb.runs.known import read_known

            read_known(launch.belief, mission, belief)

    def named(choice: ControllerChoice) -> ControllerChoice:
        return choice.model_copy(update={"name": choice.name or mission.model.controllers[-1]})

    node = ControllerNode(mission, belief, named(launch.controller), launch.seed)
    for round, swap in zip(swap_rounds(launch, mission.fleet.clock), launch.swaps, strict=True):
        if round > belief.rounds:
            node.swap(named(swap.controller), round)
    return node


def build_nodes(launch: Launch, mission: Mission, start: int) -> list[ControllerNode]:
    """A node for each robot, all on the same knowledge. `start` is robot 0's."""
    first = build_node(launch, mission, start)
    knowledge, team = first.belief.knowledge, first.belief.team
    others = [
        build_node(launch, mission, node, Belief(knowledge, node, robot, team))
        for robot, node in enumerate(mission.fleet.starts[1:], 1)
    ]
    return [first, *others]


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


def _sensed(launch: Launch, whole: World, kept: Indices | None) -> tuple[Sparse, bool]:
    """P among the nodes that are kept, and whether it is random."""
    rng = Stream.SENSOR.generator(launch.seed)
    unused = rng.bit_generator.state
    chances = detection_matrix(launch.sensor, whole, rng)
    if kept is not None:
        chances = chances[kept][:, kept].sorted_indices()
        chances = frozen_csr(chances.data, chances.indices, chances.indptr)
    spawned = getattr(rng.bit_generator.seed_seq, "n_children_spawned", 0)
    return chances, bool(spawned) or rng.bit_generator.state != unused
