"""The marks by which a learned map is known to belong to a mission."""

import zlib

import numpy as np

from robot_gb.base.arrays import row_of_entries
from robot_gb.control.mission import Mission


def marks_of(mission: Mission) -> dict[str, str]:
    """What tells a file of another run's kind. Each is a column, which outlives any spreadsheet."""
    low, high = mission.reward_range
    marks = {"model": f"{mission.dynamics} {low:.9g} to {high:.9g}"}
    world = mission.world
    if world.xy is None:
        # Many such maps call their nodes 0, 1, 2. This sum over the edges ignores their order.
        names = np.array([zlib.crc32(name.encode()) for name in world.ids], np.uint64)
        keys = names[row_of_entries(world.moves)] << np.uint64(32) | names[world.moves.indices]
        marks["map"] = f"graph-{zlib.crc32(np.sort(keys).astype('<u8').data):08x}"
    return marks
