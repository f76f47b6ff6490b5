"""OSSP, the paper's offline shortest path: the route that gives up the least reward."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot_gb.base.arrays import Floats, Indices, Ints, Sparse, read_only, row_of_entries
from robot_gb.base.jit import long_kernel, unchecked
from robot_gb.graph.heap import ONE, drop_first, push

# Added to every move. It sends ties to fewer hops, and keeps a free edge from looking absent.
HOP = 2.0**-33
_CHAIN = 32  # bounds the work wasted on a long road that leads the wrong way
_JUNCTION = -1
# Numba tests each signed index for counting from the end, which slows the search by a seventh.
_Unsigned = NDArray[np.uint32]


def move_costs(moves: Sparse, switch_costs: Floats, estimate: Floats) -> Sparse:
    """OSSP's edge costs as a matrix, for `scipy.sparse.csgraph`."""
    costs = estimate.max() - estimate[moves.indices] + switch_costs + HOP
    return Sparse((costs, moves.indices, moves.indptr), shape=moves.shape)


class Tree(NamedTuple):
    """The cheapest routes from one node. It holds until the next search on the same `Ossp`."""

    nodes: Ints
    """From the cheapest to reach, which is the start, to the dearest. Each follows its parent."""
    costs: Floats
    """Of the route to each of `nodes`, in that order."""
    parent: Indices
    """For each node of the map that is in the tree, the one before it on its route."""


class _Edges(NamedTuple):
    """Row 0 of each array serves the search from the start, row 1 the one back from the goal."""

    indptr: _Unsigned
    indices: _Unsigned
    onward: Indices
    tolls: Floats
    travel: Floats
    """The rounds under way on each edge; no columns if there are none."""


class _Scratch(NamedTuple):
    """The first four have a row for each end of the search, too."""

    cost: Floats
    parent: Indices
    keys: Floats
    items: _Unsigned
    touched: Indices
    found: Ints
    found_costs: Floats


class Ossp:
    """Finds routes on one graph, each in time that depends on the ground searched, not the map."""

    def __init__(self, moves: Sparse, switch_costs: Floats, travel: Ints | None = None) -> None:
        """`travel` has each edge's rounds under way, in which the robot earns 0."""
        if travel is not None:
            switch_costs = switch_costs + HOP * travel
        size, edges = moves.shape[0], moves.nnz
        backwards = np.argsort(moves.indices, kind="stable")
        arrivals = np.r_[0, np.cumsum(np.bincount(moves.indices, minlength=size))]
        tails = row_of_entries(moves)
        indptr = np.array([moves.indptr, arrivals], np.int32)
        indices = np.array([moves.indices, tails[backwards]], np.int32)
        origins = tails, moves.indices[backwards]
        # A search waits on memory, so a two-way map, and a toll that is always 0, are kept once.
        if np.array_equal(*indptr) and np.array_equal(*indices):
            indptr, indices = indptr[:1].copy(), indices[:1].copy()
        tolls = [switch_costs, switch_costs[backwards]] if switch_costs.any() else [[0.0], [0.0]]
        self._edges = _Edges(
            indptr.view(np.uint32),
            indices.view(np.uint32),
            np.array(list(map(_onward_edges, indptr, indices, origins)), np.int32),
            np.array(tolls) + HOP,
            np.zeros((2, 0)) if travel is None else np.array([travel, travel[backwards]], float),
        )
        self._scratch = _Scratch(
            cost=np.full((2, size), np.inf),
            parent=np.empty((2, size), np.int32),
            keys=np.empty((2, edges + 1)),
            items=np.empty((2, edges + 1), np.uint32),
            touched=np.empty(2 * size, np.int32),
            found=np.empty(size, np.int64),
            found_costs=np.empty(size),
        )
        example = read_only(np.empty(0)), 0.0, 0, 0, 0
        self._dijkstra = unchecked(_dijkstra, self._edges, self._scratch, *example)

    def route(self, start: int, goal: int, estimate: Floats, top: float | None = None) -> Ints:
        """The nodes entered on the way, `goal` last; none if it is `start` or out of reach.

        Entering s costs `top - estimate[s]` and the edge's switching cost, and each round under
        way costs `top`. That is the highest estimate, which a caller may know already. An estimate
        above it counts as `top`.
        """
        top = float(np.max(estimate)) if top is None else top
        return self._search(estimate, top, start, goal, 0).copy()

    def tree(self, start: int, most: int, estimate: Floats, top: float) -> Tree:
        """The routes to the `most` nodes that are cheapest to reach, at the costs of `route`."""
        nodes = self._search(estimate, top, start, start, max(1, most))
        return Tree(nodes.copy(), self._scratch.found_costs[: len(nodes)], self._scratch.parent[0])

    def _search(self, estimate: Floats, top: float, start: int, goal: int, most: int) -> Ints:
        estimate, found = np.ascontiguousarray(estimate, np.float64), self._scratch.found
        size = len(found)
        if not (0 <= start < size and 0 <= goal < size and estimate.shape == (size,)):
            raise IndexError(f"no route from {start} to {goal}: nodes are 0 to {size - 1}")
        return found[: self._dijkstra(self._edges, self._scratch, estimate, top, start, goal, most)]


def _onward_edges(indptr: Indices, heads: Indices, tails: Indices) -> Indices:
    """For each edge, the only way on from its head other than straight back, or `_JUNCTION`."""
    first, last = indptr[heads], indptr[heads + 1] - 1
    pair = np.flatnonzero(last - first == 1)
    first, last, tails = first[pair], last[pair], tails[pair]
    onward = np.full(len(heads), _JUNCTION, np.int32)
    onward[pair] = np.where(
        heads[first] == tails, last, np.where(heads[last] == tails, first, _JUNCTION)
    )
    return onward


@long_kernel
def _dijkstra(
    edges: _Edges, scratch: _Scratch, estimate: Floats, top: float, start: int, goal: int, most: int
) -> int:
    """Search from both ends for a route or, if `most` is not 0, from the start for a tree.

    Fills `scratch.found` with its nodes, returns how many they are, and leaves `cost` infinite.
    """
    indptr, indices, onward, tolls, travel = edges
    idling = max(0.0, top) if travel.shape[1] else 0.0
    cost, parent, keys, items, touched, found, found_costs = scratch
    if start == goal and not most:
        return 0
    for row in range(1 if most else 2):
        end = goal if row else start
        cost[row, end], keys[row, 0], items[row, 0], touched[row] = 0.0, 0.0, end, end
    ahead, behind, reached, length = 1, 1, 1 if most else 2, 0
    chain = 0 if most else _CHAIN  # a tree needs its nodes in order of cost
    best, meeting = np.inf, -1
    last_way, last_toll = np.uint64(len(indptr) - 1), np.uint64(tolls.shape[1] - 1)
    while ahead and (length < most if most else behind and keys[0, 0] + keys[1, 0] < best):
        side = np.uint64(not most and keys[1, 0] < keys[0, 0])
        size, way = behind if side else ahead, min(side, last_way)
        so_far, node = keys[side, 0], items[side, 0]
        drop_first(keys[side], items[side], size)
        size -= 1
        if most and so_far <= cost[side, node]:
            found[length], found_costs[length] = node, so_far
            length += 1
        first, last = indptr[way, node], indptr[way, node + ONE]
        for branch in range(first, last if so_far <= cost[side, node] else first):
            # Most of a road is nodes with one way on, which need not wait in the heap.
            here, total, edge = node, so_far, np.int64(branch)
            for step in range(_CHAIN + 1):
                other = indices[way, np.uint64(edge)]
                gap = max(0.0, top - estimate[here if side else other])
                total += gap + tolls[side, min(np.uint64(edge), last_toll)]
                if idling:
                    total += idling * travel[side, np.uint64(edge)]
                if total >= cost[side, other]:
                    break
                if cost[side, other] == np.inf:
                    touched[reached] = other
                    reached += 1
                cost[side, other], parent[side, other] = total, here
                if total + cost[ONE - side, other] < best:
                    best, meeting = total + cost[ONE - side, other], other
                edge = onward[way, np.uint64(edge)]
                if edge == _JUNCTION or step == chain:
                    push(keys[side], items[side], size, total, other)
                    size += 1
                    break
                here = other
        ahead, behind = (ahead, size) if side else (size, behind)
    for index in range(reached):
        cost[0, touched[index]] = cost[1, touched[index]] = np.inf
    if meeting < 0:
        return length
    node = meeting
    while node != start:
        length, node = length + 1, parent[0, node]
    node = meeting
    for index in range(length - 1, -1, -1):
        found[index], node = node, parent[0, node]
    node = meeting
    while node != goal:
        node = found[length] = parent[1, node]
        length += 1
    return length
