"""The steps of a breadth-first search, for kernels. Each caller decides how far to go.

done, found = 0, seed(frontier, 0, start)
while done < found and not far_enough:
    done, found = done + 1, grow(moves, frontier, frontier.queue[done], found)
forget(frontier, found)
"""

from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Indices
from robot_gb.base.jit import inlined
from robot_gb.graph.edges import Edges

UNSEEN = -1


class Frontier(NamedTuple):
    """Scratch arrays that outlive a search, so that it costs only the ground that it covers."""

    queue: Indices
    """The nodes found, nearest first."""
    depth: Indices
    """Each node's moves from its seed, or `UNSEEN`."""
    parent: Indices

    @classmethod
    def of(cls, size: int) -> "Frontier":
        return cls(*np.full((3, size), UNSEEN, np.int32))


@inlined
def seed(frontier: Frontier, found: int, node: int) -> int:
    """Search from `node` too. Returns how many nodes are found now."""
    frontier.queue[found], frontier.depth[node], frontier.parent[node] = node, 0, node
    return found + 1


@inlined
def grow(moves: Edges, frontier: Frontier, node: int, found: int) -> int:
    """Find the unseen neighbours of `node`. Returns how many nodes are found now."""
    further = frontier.depth[node] + 1
    for edge in range(moves.indptr[node], moves.indptr[node + 1]):
        other = moves.indices[edge]
        if frontier.depth[other] == UNSEEN:
            frontier.queue[found], frontier.depth[other] = other, further
            frontier.parent[other] = node
            found += 1
    return found


@inlined
def forget(frontier: Frontier, found: int) -> None:
    """Make ready for the next search."""
    for index in range(found):
        frontier.depth[frontier.queue[index]] = UNSEEN
