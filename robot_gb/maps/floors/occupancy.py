"""A ROS occupancy map as a world, with the rooms that it names."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from robot_gb.graph.floor import FREE, KEEP_OUT, WALL, Floor
from robot_gb.graph.world import World
from robot_gb.maps.floors.grid import grid_world
from robot_gb.maps.floors.images import read_greys
from robot_gb.maps.floors.raster import outline, touched_pixels
from robot_gb.maps.floors.ros_map import find_image, read_floor, read_keys
from robot_gb.maps.settings import MapSettings

__all__ = ["read_floor", "read_occupancy_map", "with_keepout"]


def read_occupancy_map(
    path: Path, settings: MapSettings, start: str | Sequence[float] | None = None
) -> World:
    keys = read_keys(path)
    world = grid_world(keys.floor(*read_greys(find_image(path, keys))), settings, path)
    if not keys.robot_gb_rooms or world.xy is None:
        return world
    rooms = np.full(world.size, "", object)
    for name, box in keys.robot_gb_rooms.items():
        rooms[((box[:2] <= world.xy) & (world.xy <= box[2:])).all(axis=1)] = name
    return replace(world, rooms=rooms.tolist())


def with_keepout(floor: Floor, path: str | Path) -> Floor:
    """Close each free pixel that an occupied pixel of the mask overlaps."""
    mask = read_floor(Path(path))
    edges = floor.to_pixels(mask.to_points(outline(mask.pixels == WALL)))
    closed = touched_pixels(edges, floor.pixels.shape) & (floor.pixels == FREE)
    return replace(floor, pixels=np.where(closed, np.uint8(KEEP_OUT), floor.pixels))
