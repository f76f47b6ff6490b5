"""How long the ways over a map take."""

from typing import NamedTuple

import numpy as np

from robot_gb import Mission
from robot_gb.base.arrays import Floats, Indices, Ints, Sparse, frozen_csr, read_only
from robot_gb.base.jit import kernel, subkernel
from robot_gb.graph.breadth_first import UNSEEN, Frontier, forget, grow, seed
from robot_gb.graph.edges import Edges, find_edge
from robot_gb.graph.heap import drop_first, push
from robot_gb.graph.hops import Hops


def move_times(mission: Mission) -> Sparse:
    """The rounds of each move, as a matrix."""
    moves, rounds = mission.world.moves, mission.move_rounds
    return mission.once(
        move_times, lambda: frozen_csr(rounds.astype(np.float64), moves.indices, moves.indptr)
    )


def is_two_way(times: Sparse) -> bool:
    """Whether each move can be made backwards too, in the same time."""
    return not (times - times.T).count_nonzero()


class Ways:
    """Finds the quickest way between two nodes."""

    def __init__(self, hops: Hops, size: int) -> None:
        self._hops, self._marks = hops, np.ones(size, np.int64)

    def between(self, start: int, goal: int) -> Ints:
        """The nodes entered, `goal` last."""
        self._marks[goal] = 0
        path = self._hops.to_nearest_zero(int(start), self._marks)
        self._marks[goal] = 1
        return path[1:]


def arrivals(mission: Mission, start: int, route: Ints) -> Ints:
    """The rounds from `start` until each node of a route is reached. A stay takes one."""
    if mission.travel is None:
        return np.arange(1, len(route) + 1)
    return step_rounds(mission.edges, mission.move_rounds, int(start), read_only(route)).cumsum()


@kernel
def step_rounds(moves: Edges, rounds: Ints, here: int, route: Ints) -> Ints:
    steps = np.ones(len(route), np.int64)
    for index, node in enumerate(route):
        if node != here:
            steps[index] = rounds[find_edge(moves, here, node)]
        here = node
    return steps


class Roads(NamedTuple):
    """A matrix of rounds as kernels take it."""

    moves: Edges
    rounds: Ints
    are_even: bool
    """Whether every move takes one round."""

    @classmethod
    def of(cls, times: Sparse) -> "Roads":
        times = frozen_csr(times.data, times.indices, times.indptr)
        return cls(Edges.of(times), times.data.astype(np.int64), bool((times.data == 1).all()))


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
    """The frontier holds the nodes whose rounds are settled."""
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
