"""A plain picture of a floor: light is free, and dark is wall."""

from pathlib import Path

from robot_gb.errors import InputError
from robot_gb.maps.grid import grid_world
from robot_gb.maps.images import read_greys
from robot_gb.maps.occupancy import Occupancy
from robot_gb.maps.settings import MapSettings
from robot_gb.settings import checked
from robot_gb.world import World

# As ROS map savers write them.
_KEYS = {"origin": [0, 0, 0], "negate": False, "occupied_thresh": 0.65, "free_thresh": 0.196}


def read_picture(path: Path, settings: MapSettings) -> World:
    """Its bottom left corner is at (0, 0)."""
    if settings.resolution is None:
        cure = "give its metres per pixel, as in map.resolution:=0.05"
        if (described := path.with_suffix(".yaml")).is_file():
            cure = f"open {described.name}, or {cure}"
        raise InputError(f"{path}: a picture has no scale; {cure}")
    given = _KEYS | {"image": path.name, "resolution": settings.resolution}
    keys = checked(Occupancy, given, str(path), "map")
    return grid_world(keys.floor(*read_greys(path, upright=True)), settings, path)
