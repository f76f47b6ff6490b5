"""A plain picture of a floor: light is free, and dark is wall."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from robot_gb.base.errors import InputError
from robot_gb.base.settings import checked
from robot_gb.graph.world import World
from robot_gb.maps.floors.grid import grid_world
from robot_gb.maps.floors.images import read_greys
from robot_gb.maps.floors.outdoors import with_tinted_rooms, without_outdoors
from robot_gb.maps.floors.ros_map import Occupancy
from robot_gb.maps.settings import MapSettings

# As ROS map savers write them.
_KEYS = {"origin": [0, 0, 0], "negate": False, "occupied_thresh": 0.65, "free_thresh": 0.196}


def read_picture(
    path: Path, settings: MapSettings, start: str | Sequence[float] | None = None
) -> World:
    """Its bottom left corner is at (0, 0)."""
    if settings.resolution is None:
        cure = "give its metres per pixel, as in map.resolution:=0.05"
        if (described := path.with_suffix(".yaml")).is_file():
            cure = f"open {described.name}, or {cure}"
        raise InputError(f"{path}: a picture has no scale; {cure}")
    given = _KEYS | {"image": path.name, "resolution": settings.resolution}
    keys = checked(Occupancy, given, str(path), "map")
    grey, opaque = read_greys(path, upright=True)
    floor = with_tinted_rooms(keys.floor(grey, opaque), settings, start, path)
    floor = without_outdoors(floor, settings, start, path, np.asarray(grey))
    return grid_world(floor, settings, path)
