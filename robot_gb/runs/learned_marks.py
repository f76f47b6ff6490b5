"""The marks by which a learned map is known to belong to a mission."""

import zlib

import numpy as np
from numpy.typing import NDArray

from robot_gb.base.arrays import Ints, row_of_entries
from robot_gb.control.mission import Mission
from robot_gb.graph.world import World


def marks_of(mission: Mission, rounds: int = 0) -> dict[str, str]:
    """What holds for the whole file. Each is a column, which outlives any spreadsheet."""
    low, high = (bound * mission.per for bound in mission.reward_range)
    marks = {"model": f"{mission.dynamics} {low:.9g} to {high:.9g}"}
    world, clock = mission.world, mission.fleet.clock
    if world.xy is None:
        marks["map"] = graph_mark(world)
    if clock.period and clock.is_dated:
        marks["ended"] = clock.moment(rounds).isoformat()
    return marks


def graph_mark(world: World) -> str:
    """Many maps call their nodes 0, 1, 2. This sum over the edges ignores their order."""
    names = _name_sums(world)
    keys = names[row_of_entries(world.moves)] << np.uint64(32) | names[world.moves.indices]
    return f"graph-{zlib.crc32(np.sort(keys).astype('<u8').data):08x}"


def links_of(world: World) -> Ints:
    """A sum over each node's neighbours, by which it is known on a map without coordinates."""
    return np.asarray(world.moves @ _name_sums(world).astype(np.float64) % 10**6, np.int64)


def _name_sums(world: World) -> NDArray[np.uint64]:
    return np.array([zlib.crc32(name.encode()) for name in world.ids], np.uint64)
