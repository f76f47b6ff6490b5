"""A ROS occupancy map as a world, with the rooms that it names."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from robot_gb.files.text import composed
from robot_gb.graph.world import World
from robot_gb.maps.floors.box_search import BoxSearch
from robot_gb.maps.floors.grid import grid_world
from robot_gb.maps.floors.images import read_greys
from robot_gb.maps.floors.outdoors import without_outdoors
from robot_gb.maps.floors.ros_map import find_image, read_keys
from robot_gb.maps.settings import MapSettings


def read_occupancy_map(
    path: Path, settings: MapSettings, start: str | Sequence[float] | None = None
) -> World:
    keys = read_keys(path)
    boxes = {
        composed(name): np.sort(np.reshape(corners, (2, 2)), axis=0)
        for name, corners in keys.robot_gb_rooms.items()
    }
    if isinstance(start, str):
        middles = {name.casefold(): box.mean(axis=0).tolist() for name, box in boxes.items()}
        start = middles.get(composed(start).casefold())
    grey, opaque = read_greys(find_image(path, keys))
    greys = np.asarray(grey) if keys.is_plain else None
    floor = without_outdoors(keys.floor(grey, opaque), settings, start, path, greys)
    world = grid_world(floor, settings, path)
    if not boxes or world.xy is None:
        return world
    rooms, nodes = np.full(world.size, "", object), BoxSearch(world.xy)
    for name, (low, high) in boxes.items():
        rooms[inside := nodes.within(*low, *high)] = name
        if not len(inside):
            notice = f"{path}: the room {name!r:.40} holds no place for the robot."
            logging.getLogger("robot_gb").info(notice)
    return replace(world, rooms=rooms.tolist())
