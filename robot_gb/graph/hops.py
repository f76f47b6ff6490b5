"""Searches that count moves: the nearest node of a kind, and a tour of the map."""

import numpy as np

from robot_gb.base.arrays import Ints, Sparse, read_only
from robot_gb.base.jit import kernel
from robot_gb.graph.breadth_first import Frontier, forget, grow, seed
from robot_gb.graph.edges import NO_EDGE, Edges, find_edge
from robot_gb.graph.ossp import Ossp

_NONE = -1


class Hops:
    """Breadth-first searches on one graph, each in time that depends on the ground searched."""

    def __init__(self, moves: Sparse) -> None:
        size = moves.shape[0]
        self._moves, self._frontier = Edges.of(moves), Frontier.of(size)
        self._found = np.empty(size, np.int64)

    def to_nearest_zero(self, start: int, marks: Ints) -> Ints:
        """The path, `start` first, to the nearest node whose mark is 0; empty if there is none.

        Ties go to the lowest index.
        """
        if not 0 <= start < len(marks) == len(self._found):
            raise IndexError("give a node to start from, and one mark for each node")
        return self._path(start, read_only(np.ascontiguousarray(marks, np.int64)), _NONE)

    def tour(self, start: int, visits: Ints) -> Ints:
        """A walk from `start` over every node without a visit, ending at the last of them.

        It takes them in depth-first order, each by its fewest hops, so on a two-way map it is no
        longer than the walk round a spanning tree: under 2|V| rounds.
        """
        next_edge, parent, order = np.zeros((3, len(visits)), np.int64)
        _depth_first(self._moves, start, next_edge, parent, order)
        left = (visits == 0).tolist()
        unmarked = read_only(np.ones(len(visits), np.int64))
        walk: list[int] = []
        here = start
        for node, before in zip(order.tolist(), parent[order].tolist(), strict=True):
            if left[node]:
                # Most are one move on, which takes no search.
                path = [node] if before == here else self._path(here, unmarked, node)[1:].tolist()
                for passed in path:
                    left[passed] = False
                walk += path
                here = node
        return np.array(walk, np.int64)

    def _path(self, start: int, marks: Ints, goal: int) -> Ints:
        length = _nearest(self._moves, self._frontier, start, marks, goal, self._found)
        return self._found[:length][::-1].copy()


class _TimedHops(Hops):
    """The same searches where moves take unequal times, so that nearest means soonest reached."""

    def __init__(self, moves: Sparse, travel: Ints) -> None:
        super().__init__(moves)
        self._ways = Ossp(moves, np.zeros(moves.nnz), travel)
        self._nothing = np.zeros(moves.shape[0])

    def tour(self, start: int, visits: Ints) -> Ints:
        """Always on to the nearest node that has had no visit."""
        marks, walk = visits.copy(), [np.zeros(0, np.int64)]
        while len(path := self._path(start, marks, _NONE)):
            walk.append(path[1:] if len(path) > 1 else path)
            marks[path], start = 1, int(path[-1])
        return np.concatenate(walk)

    def _path(self, start: int, marks: Ints, goal: int) -> Ints:
        most = 8
        while True:
            nodes, costs, parent = self._ways.tree(start, most, self._nothing, 1.0)
            wanted, is_whole = np.flatnonzero(marks[nodes] == 0), len(nodes) < most
            # A tie may lie just beyond the tree.
            if len(wanted) and (is_whole or costs[-1] > costs[wanted[0]] + 0.5):
                path = [int(nodes[wanted[costs[wanted] < costs[wanted[0]] + 0.5]].min())]
                while path[-1] != start:
                    path.append(int(parent[path[-1]]))
                return np.array(path[::-1], np.int64)
            if is_whole:
                return np.zeros(0, np.int64)
            most *= 4


def hops_by_time(moves: Sparse, travel: Ints | None) -> Hops:
    """`travel` has each edge's rounds under way, if any has some."""
    return Hops(moves) if travel is None else _TimedHops(moves, travel)


@kernel
def _nearest(
    moves: Edges, frontier: Frontier, start: int, marks: Ints, goal: int, path: Ints
) -> int:
    """Finds `goal` or a zero mark. Fills `path` from there back to `start`; returns its length."""
    queue = frontier.queue
    nearest = start if marks[start] == 0 or start == goal else _NONE
    done, found = 0, seed(frontier, 0, start)
    while nearest == _NONE and done < found:
        level_end = found
        for index in range(done, level_end):
            # Looked up, so that a tour does not scan a hub's edges once for each of its leaves.
            if goal != _NONE and find_edge(moves, queue[index], goal) != NO_EDGE:
                frontier.parent[goal], nearest = queue[index], goal
                break
            found = grow(moves, frontier, queue[index], found)
        for index in range(level_end, found):
            if marks[queue[index]] == 0 and (nearest == _NONE or queue[index] < nearest):
                nearest = queue[index]
        done = level_end
    length = 0
    while nearest != _NONE:
        path[length] = nearest
        length += 1
        nearest = _NONE if nearest == start else frontier.parent[nearest]
    forget(frontier, found)
    return length


@kernel
def _depth_first(moves: Edges, start: int, next_edge: Ints, parent: Ints, order: Ints) -> None:
    """SciPy's rescans a node's edges on each return to it, which is quadratic on a hub."""
    # `next_edge` is one more than the edge to try next, so that 0 means not reached.
    indptr, indices = moves
    node = parent[start] = order[0] = start
    next_edge[start] = indptr[start] + 1
    reached = 1
    while reached < len(order):
        if next_edge[node] > indptr[node + 1]:
            if node == start:
                break
            node = parent[node]
            continue
        other = indices[next_edge[node] - 1]
        next_edge[node] += 1
        if next_edge[other] == 0:
            next_edge[other] = indptr[other] + 1
            parent[other], order[reached] = node, other
            node, reached = other, reached + 1
