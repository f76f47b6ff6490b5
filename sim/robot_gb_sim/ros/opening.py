"""A real robot's run from a launch file: a new one, or the one that its folder already holds."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from robot_gb.base.errors import InputError
from robot_gb.control.choice import ControllerChoice
from robot_gb.files.run_names import SUMMARY
from robot_gb.rewards.belief import Belief
from robot_gb.ros.editions import as_nav2_sees
from robot_gb.ros.real_run import RealRun
from robot_gb.runs.folder import refuse_used_folder
from robot_gb.runs.reader import Run
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.launch_file.building import (
    Ground,
    Site,
    build_ground,
    build_mission,
    build_node,
    build_nodes,
    in_rounds,
    load_site,
    with_defaults,
)
from robot_gb_sim.launch_file.paths import absolute_paths, relative_paths, saved_settings
from robot_gb_sim.launch_file.settings import Launch, Swap
from robot_gb_sim.ros.fleets import droppable, settled
from robot_gb_sim.ros.topic_map import remapped

# What a stored run's world and belief were built on, as paths into its settings.
_FIXED = (
    "map",
    "sensor",
    "switching",
    "horizon",
    "rewards.dynamics",
    "ros.period",
    "robot",
)


def stored_run(out: Path | None) -> Run | None:
    """The run to go on with, if `out` holds one. Any other use of the folder is an error."""
    if out is None:
        return None
    run = Run(out) if (out / SUMMARY).is_file() else None
    if run is None or run.truth or run.totals.rounds >= run.mission.horizon:
        refuse_used_folder(out)
    return run


def new_run(launch: Launch, out: Path | None, ground: Ground | None = None) -> RealRun:
    ground = ground or ground_of_file(launch)
    if not (launch.ros and launch.ros.lock_step):
        ground = replace(ground, fleet=droppable(ground.fleet))
    nodes = build_nodes(launch, build_mission(launch, ground), ground.start)
    launch = in_rounds(with_defaults(launch, ground.whole), ground.fleet)
    launch = launch.model_copy(update={"ros": settled(launch, ground.fleet)})
    return _told(launch, RealRun(nodes, partial(saved_settings, launch), out))


def resumed_run(launch: Launch, stored: Run) -> RealRun:
    """The controller is the one that last had the turn, unless `launch` now names another."""
    fleet = stored.mission.fleet
    if launch.robot.period not in (None, fleet.clock.period):
        raise InputError(_other(stored, "robot.period", fleet.clock.period))
    # The stored world lacks the places that are out of reach, and defaults suit the whole map.
    whole = load_site(launch).world if launch.map.file and fleet.docks else stored.world
    launch = in_rounds(with_defaults(launch, whole), fleet)
    launch = launch.model_copy(update={"ros": settled(launch, fleet)})
    folder, settings_for = stored.folder, partial(saved_settings, launch)
    earlier = absolute_paths(stored.summary["settings"], folder)
    then, now = relative_paths(earlier, folder), settings_for(folder)
    # Older runs were stored without the defaults filled in.
    began = with_defaults(load_launch(folder / SUMMARY), whole)
    then |= {key: saved_settings(began, folder)[key] for key in ("map", "sensor")}
    then["robot"] = saved_settings(in_rounds(began, fleet), folder).get("robot")
    for key in _FIXED:
        if (before := _look_up(then, key)) != _look_up(now, key):
            raise InputError(_other(stored, key, before))
    belief = stored.belief(stored.mission.horizon)
    swaps = {int(swap.round): swap for swap in launch.swaps if int(swap.round) > belief.rounds}
    swaps |= {swap["round"]: Swap(**swap) for swap in earlier.get("swaps", [])}
    launch = launch.model_copy(update={"swaps": tuple(swaps.values())})
    node = build_node(launch.model_copy(update={"swaps": ()}), stored.mission, belief.node, belief)
    changed = node.choice.saved_in(folder) != ControllerChoice(**then["controller"])
    if not changed and (past := [round for round in swaps if round <= belief.rounds]):
        launch = launch.model_copy(update={"controller": swaps[max(past)].controller})
    nodes = [build_node(launch, stored.mission, belief.node, belief)]
    for robot in range(1, fleet.count):
        own = Belief(belief.knowledge, belief.node, robot, belief.team)
        own.rounds = belief.rounds
        nodes.append(build_node(launch, stored.mission, own.node, own))
    run = RealRun(nodes, settings_for, None, stored)
    if changed:
        run.swap(node.choice, belief.rounds + 1)
    run = _told(launch, run)
    # A stated range that the run has left behind was found to be wrong, or is a new one.
    run.range_is_stated &= run.usual_range == stored.mission.reward_range
    return run


def ground_of_file(launch: Launch) -> Ground:
    """In the frame that Nav2 uses, unless the two nodes only take turns."""
    world, start = load_site(launch)
    if not (launch.ros and launch.ros.lock_step):
        world = as_nav2_sees(world)
    return build_ground(launch, site=Site(world, start))


def _told(launch: Launch, run: RealRun) -> RealRun:
    if launch.map.robot_radius is not None:
        run.radius = launch.map.robot_radius
    run.usual_range, run.range_is_stated = launch.rewards.bounds, bool(launch.rewards.range)
    if not launch.map.file:
        run.remap = partial(remapped, launch)
    return run


def _other(stored: Run, key: str, before: object) -> str:
    return (
        f"{stored.folder}: this run began with another {key} ({before}); "
        "give it the same again, or give --out a new folder"
    )


def _look_up(settings: Any, key: str) -> Any:
    for name in key.split("."):
        settings = (settings or {}).get(name)
    return settings
