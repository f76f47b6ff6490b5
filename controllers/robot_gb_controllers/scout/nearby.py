"""Which nodes a sample bears on, and how far each node is from the nearest sampled one."""

from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Ints, row_of_entries
from robot_gb.base.jit import kernel
from robot_gb.graph.breadth_first import UNSEEN, Frontier, forget, grow, seed
from robot_gb.graph.edges import Edges
from robot_gb.graph.world import World

FAR = 2**30


class View(NamedTuple):
    """P, as kernels take it."""

    edges: Edges
    chances: Floats


class Nearest(NamedTuple):
    """For each node, the nearest one that has samples, and the moves from it or `FAR`."""

    source: Indices
    hops: Indices


def in_moves(world: World) -> Floats:
    """The nodes' positions, with the average move as the unit. Empty if the map has none."""
    if world.points is None:
        return np.zeros((0, 2))
    steps = world.points[world.moves.indices] - world.points[row_of_entries(world.moves)]
    total = np.hypot(*steps.T).sum()
    return np.ascontiguousarray(world.points * (len(steps) / total if total else 0.0), np.float64)


@kernel
def spread(sampled: Ints, reach: int, moves: Edges, nearest: Nearest, frontier: Frontier) -> int:
    """Update `nearest` up to `reach` moves from `sampled`.

    Returns how many nodes they bear on, and leaves those at the start of `frontier.queue`.
    The tail of a one-way edge is missed, and catches up when it is seen or at the next refit.
    """
    source, hops = nearest
    done = found = 0
    for node in sampled:
        if frontier.depth[node] == UNSEEN:
            source[node], found = node, seed(frontier, found, node)
    while done < found:
        node = frontier.queue[done]
        done += 1
        if frontier.depth[node] <= hops[node]:
            source[node], hops[node] = source[frontier.parent[node]], frontier.depth[node]
            if hops[node] < reach:
                found = grow(moves, frontier, node, found)
    forget(frontier, found)
    return found
