"""The rounds of a jump between two stops of a tour, which the annealing asks millions of times."""

from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Sparse
from robot_gb.base.jit import subkernel
from robot_gb.graph.breadth_first import UNSEEN, Frontier, forget, grow, seed
from robot_gb.graph.heap import drop_first, push
from robot_gb_controllers.roads import Roads


class Scratch(NamedTuple):
    frontier: Frontier
    keys: Floats
    items: Indices

    @classmethod
    def of(cls, times: Sparse) -> "Scratch":
        room = times.nnz + 2
        return cls(Frontier.of(times.shape[0]), np.zeros(room), np.zeros(room, np.int32))


@subkernel
def rounds_between(
    roads: Roads, scratch: Scratch, start: int, goal: int, most: int
) -> tuple[int, int]:
    """The fewest rounds, or one more than `most`; and the work done, in edges searched."""
    if not roads.are_even:
        return _dijkstra(roads, scratch, start, goal, most)
    moves, frontier = roads.moves, scratch.frontier
    queue, depth, _ = frontier
    done, found, searched = 0, seed(frontier, 0, start), 0
    while done < found and depth[goal] == UNSEEN and depth[queue[done]] < most:
        node = queue[done]
        searched += moves.indptr[node + 1] - moves.indptr[node]
        done, found = done + 1, grow(moves, frontier, node, found)
    fewest = most + 1 if depth[goal] == UNSEEN else depth[goal]
    forget(frontier, found)
    return fewest, searched


@subkernel
def _dijkstra(roads: Roads, scratch: Scratch, start: int, goal: int, most: int) -> tuple[int, int]:
    """The frontier holds the nodes whose rounds are settled.

    Unlike OSSP's search, it runs inside the annealing's kernel, gives up at `most`, and keeps no
    path. Most calls settle only a few nodes.
    """
    (indptr, indices), (frontier, keys, items) = roads.moves, scratch
    keys[0], items[0] = 0, start
    waiting, found, searched, fewest = 1, 0, 0, most + 1
    while waiting:
        rounds, node = keys[0], items[0]
        if node == goal:
            fewest = int(rounds)
            break
        drop_first(keys, items, waiting)
        waiting -= 1
        if frontier.depth[node] == UNSEEN:
            found = seed(frontier, found, node)
            for edge in range(indptr[node], indptr[node + 1]):
                further, searched = rounds + roads.rounds[edge], searched + 3
                if further <= most and frontier.depth[indices[edge]] == UNSEEN:
                    push(keys, items, waiting, further, indices[edge])
                    waiting += 1
    forget(frontier, found)
    return fewest, searched
