"""A user's own measurements as the true mean of each node."""

import logging
from pathlib import Path

import numpy as np

from robot_gb.arrays import Floats
from robot_gb.errors import InputError
from robot_gb.geography import to_points
from robot_gb.maps import limits
from robot_gb.tables import Table, node_values, read_table
from robot_gb.world import World

_LAYOUTS = ("node", "mean"), ("x", "y", "value"), ("lon", "lat", "value")


def read_means(path: str | Path, world: World, value_range: tuple[float, float] | None) -> Floats:
    """A mean per node, in the user's units, which lie in `value_range` (0 to 1 if None)."""
    low, high = value_range or (0.0, 1.0)
    table = read_table(path, *_LAYOUTS)
    values = table.numbers("value")
    if len(bad := np.flatnonzero((values < low) | (values > high))):
        raise table.error(bad[0], "outside rewards.range")
    return node_values(table, world, "mean")
