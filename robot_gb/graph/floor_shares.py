"""A floor's free pixels, each given to a node near it, for colouring the floor by node."""

import numpy as np
from numpy.typing import NDArray

from robot_gb.base.arrays import Floats, Indices
from robot_gb.graph.floor import FREE, UNKNOWN

FIRST_NODE = 4  # after the kinds of pixel


def share_floor(pixels: NDArray[np.uint8], places: Floats, reach: int) -> Indices:
    """`pixels` within a border of `UNKNOWN`, with `FIRST_NODE + n` for those that node n takes.

    A node spreads `reach` steps from its column and row in `places`, and never through a wall.
    """
    shares = np.pad(pixels.astype(np.int32), 1, constant_values=UNKNOWN)
    height, width = shares.shape
    flat = shares.reshape(-1)
    columns, rows = (places + 1).astype(np.int64).T
    front = rows.clip(1, height - 2) * width + columns.clip(1, width - 2)
    flat[front] = np.arange(len(places)) + FIRST_NODE
    for _ in range(reach):
        reached = []
        for offset in (-1, 1, -width, width):
            sources = front[flat[front + offset] == FREE]
            flat[sources + offset] = flat[sources]
            reached.append(sources + offset)
        front = np.concatenate(reached)
    return shares
