"""A real robot's run from a launch file: a new one, or the one that its folder already holds."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from robot_gb.base.errors import InputError
from robot_gb.control.choice import ControllerChoice
from robot_gb.files.run_names import SUMMARY
from robot_gb.graph.floor import Floor
from robot_gb.maps.floors.grid import grid_world
from robot_gb.maps.places import find_node
from robot_gb.maps.settings import GRID_KEYS, MapSettings
from robot_gb.ros.follower import Pose
from robot_gb.ros.real_run import RealRun
from robot_gb.runs.folder import refuse_used_folder
from robot_gb.runs.reader import Run
from robot_gb_sim.launch_file.building import Ground, build_ground, build_mission, build_node
from robot_gb_sim.launch_file.paths import absolute_paths, relative_paths, saved_settings
from robot_gb_sim.launch_file.settings import Launch, Swap

# What a stored run's world and belief were built on, as paths into its settings.
_FIXED = (
    "map",
    "sensor",
    "switching",
    "horizon",
    "rewards.range",
    "rewards.dynamics",
    "ros.period",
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
    ground = ground or build_ground(launch)
    node = build_node(launch, build_mission(launch, ground), ground.start)
    return RealRun(node, partial(saved_settings, launch), out)


def resumed_run(launch: Launch, stored: Run) -> RealRun:
    """The controller is the one that last had the turn, unless `launch` now names another."""
    folder, settings_for = stored.folder, partial(saved_settings, launch)
    earlier = absolute_paths(stored.summary["settings"], folder)
    then, now = relative_paths(earlier, folder), settings_for(folder)
    for key in _FIXED:
        if (before := _look_up(then, key)) != _look_up(now, key):
            raise InputError(
                f"{folder}: this run began with another {key} ({before}); "
                "give it the same again, or give --out a new folder"
            )
    belief = stored.belief()
    swaps = {swap.round: swap for swap in launch.swaps if swap.round > belief.rounds}
    swaps |= {swap["round"]: Swap(**swap) for swap in earlier.get("swaps", [])}
    launch = launch.model_copy(update={"swaps": tuple(swaps.values())})
    node = build_node(launch.model_copy(update={"swaps": ()}), stored.mission, belief.node, belief)
    changed = node.choice.saved_in(folder) != ControllerChoice(**then["controller"])
    if not changed and (past := [round for round in swaps if round <= belief.rounds]):
        launch = launch.model_copy(update={"controller": swaps[max(past)].controller})
    run = RealRun(
        build_node(launch, stored.mission, belief.node, belief), settings_for, None, stored
    )
    if changed:
        run.swap(node.choice, belief.rounds + 1)
    return run


def ground_on(floor: Floor, pose: Pose | None, launch: Launch) -> Ground:
    """The grid of a floor from the `map` topic, in the part where the robot stands."""
    launch.map.refuse_all_but(GRID_KEYS, "the map topic")
    world, start = grid_world(floor, launch.map, "the map topic"), launch.start
    if start is None and pose is not None:
        with suppress(InputError):  # a rough first pose may be in a wall: keep the largest part
            start = world.ids[find_node(world, pose[:2], "pose")]
    part = MapSettings(around=launch.map.around, keep=launch.map.keep)
    return build_ground(launch.model_copy(update={"map": part, "start": start}), world)


def _look_up(settings: Any, key: str) -> Any:
    for name in key.split("."):
        settings = (settings or {}).get(name)
    return settings
