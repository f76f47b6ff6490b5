"""A plain picture of a floor: light is free, and dark is wall."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from robot_gb.base.errors import InputError
from robot_gb.base.settings import checked
from robot_gb.graph.floor import FREE, UNKNOWN, Floor
from robot_gb.graph.world import World
from robot_gb.maps.floors.grid import grid_world
from robot_gb.maps.floors.images import read_greys
from robot_gb.maps.floors.ros_map import Occupancy
from robot_gb.maps.settings import MapSettings

# As ROS map savers write them.
_KEYS = {"origin": [0, 0, 0], "negate": False, "occupied_thresh": 0.65, "free_thresh": 0.196}
_LEAST_INDOORS = 1 / 3  # of the rectangle round a building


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
    floor = keys.floor(*read_greys(path, upright=True))
    return grid_world(_without_margin(floor, path), settings, path)


def _without_margin(floor: Floor, path: Path) -> Floor:
    """The paper round a drawn building is no floor, but the ground round lone obstacles is."""
    pixels = floor.pixels
    if (pixels[[0, -1]] != FREE).any() or (pixels[:, [0, -1]] != FREE).any():
        return floor
    from scipy import ndimage

    regions, _ = ndimage.label(pixels == FREE)
    margin = regions == regions[0, 0]
    drawn = np.count_nonzero((~margin).any(axis=0)) * np.count_nonzero((~margin).any(axis=1))
    indoors = np.count_nonzero(regions) - np.count_nonzero(margin)
    if indoors <= _LEAST_INDOORS * drawn:
        return floor
    logging.getLogger("robot_gb").info(f"{path}: the white margin is taken to be outdoors.")
    return replace(floor, pixels=np.where(margin, np.uint8(UNKNOWN), pixels))
