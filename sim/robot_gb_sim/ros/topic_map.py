"""From the floors on the `map` topic to the robot's world."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np

from robot_gb.base.errors import InputError
from robot_gb.control.mission import Mission
from robot_gb.files.tf import Pose
from robot_gb.graph.floor import Floor
from robot_gb.maps.floors.grid import grid_world
from robot_gb.maps.floors.outdoors import without_outdoors
from robot_gb.maps.places import find_node
from robot_gb.maps.settings import GRID_KEYS, MapSettings
from robot_gb.ros.editions import in_line_with, merged, upright
from robot_gb.ros.places import gone_nodes
from robot_gb_sim.launch_file.building import Site, build_ground, load_site, switch_costs
from robot_gb_sim.launch_file.fleet_building import first_place
from robot_gb_sim.launch_file.robot_settings import RobotSettings
from robot_gb_sim.launch_file.settings import Launch

_TOPIC = "the map topic"
_ALONE = {"robot": RobotSettings(), "begin": None}  # for what is built of the map only


class NoRoomError(InputError):
    """A later map may do."""


def refuse_settings_of_files(launch: Launch) -> None:
    launch.map.refuse_all_but((*GRID_KEYS, "outdoors"), _TOPIC)


def site_on(floor: Floor, pose: Pose | None, launch: Launch) -> Site:
    """The floor's grid, in the part where the robot stands."""
    start = first_place(launch)[1] if launch.start is None and not pose else launch.start
    floor = without_outdoors(upright(floor), launch.map, pose[:2] if pose else start, _TOPIC)
    try:
        world = grid_world(floor, launch.map, _TOPIC)
    except InputError as error:
        raise NoRoomError(str(error)) from None
    if start is None and pose is not None:
        with suppress(InputError):  # a rough first pose may be in a wall: keep the largest part
            start = world.ids[find_node(world, pose[:2], "pose")]
    part = MapSettings(around=launch.map.around, keep=launch.map.keep)
    site = load_site(launch.model_copy(update={"map": part, "start": start, **_ALONE}), world)
    if site.world.size < 2:
        raise NoRoomError(f"{_TOPIC}: has no room for the robot to move")
    return site


def remapped(launch: Launch, mission: Mission, floor: Floor, pose: Pose | None) -> Mission | None:
    """The mission on a new edition of its floor. None if that changes nothing, or is of no use."""
    old, log = mission.world, logging.getLogger("robot_gb")
    settings = launch.map.model_copy(update={"cell": old.cell})
    launch = launch.model_copy(update={"map": settings, "start": None, **_ALONE})
    try:
        with _without_notices():
            new = site_on(in_line_with(floor, old), pose, launch).world
            if (world := merged(old, new)) is None:
                return None
            if np.isin(mission.fleet.docks, gone_nodes(world)).any():
                raise InputError("the new one has no way to the dock")
            detection = build_ground(launch, site=Site(world, 0)).detection
    except InputError as error:
        log.warning(f"Keeping the map as it was: {error}")
        return None
    log.info(f"The map has changed, and has {new.size:,} nodes now.")
    low, high = mission.reward_range
    costs = switch_costs(launch, world) / (high - low)
    return replace(mission, world=world, detection=detection, switch_costs=costs)


@contextmanager
def _without_notices() -> Iterator[None]:
    """SLAM sends a map every few seconds, and each would bring the same ones."""
    log = logging.getLogger("robot_gb")
    level = log.level
    log.setLevel(logging.WARNING)
    try:
        yield
    finally:
        log.setLevel(level)
