"""A two-way graph to which kernels add nodes and edges."""

from typing import Any, NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Ints, Mask
from robot_gb.base.jit import kernel, subkernel

_END = -1


class GrowingGraph(NamedTuple):
    """Each node's edges are a linked list. The arrays have room beyond what `counts` says."""

    counts: Ints
    """Of nodes, and of edges with each direction counted."""
    xy: Floats
    first_edge: Indices
    marked: Mask
    """The nodes that are new or were marked since `take_marks`."""
    depth: Indices
    queue: Indices
    """These two are scratch for searches. A node's depth is 0 until it is seen."""
    heads: Indices
    """The two directions of an edge follow each other."""
    next_edge: Indices

    @classmethod
    def of(cls, spots: Floats, pairs: Ints) -> "GrowingGraph":
        size, heads = len(spots), pairs.astype(np.int32).ravel()
        first_edge, next_edge = np.full(size, _END, np.int32), np.empty_like(heads)
        _link(first_edge, heads, next_edge)
        counts, marked = np.array([size, len(heads)]), np.zeros(size, np.bool_)
        depth, queue = np.zeros((2, size), np.int32)
        return cls(counts, spots, first_edge, marked, depth, queue, heads, next_edge)

    def spots(self) -> Floats:
        return self.xy[: self.counts[0]]

    def pairs(self) -> Indices:
        return self.heads[: self.counts[1]].reshape(-1, 2)

    def are_within(self, starts: Indices, goals: Indices, hops: Ints) -> Mask:
        within = np.empty(len(hops), np.bool_)
        _all_within(self, np.column_stack((starts, goals, hops)), within)
        return within

    def take_marks(self) -> Mask:
        marks = self.marked[: self.counts[0]].copy()
        self.marked[:] = False
        return marks

    def with_room_for(self, nodes: int) -> "GrowingGraph":
        """For that many more nodes, and as many two-way edges."""
        size, edges = self.counts + np.array([nodes, 2 * nodes])
        if size <= len(self.xy) and edges <= len(self.heads):
            return self
        sizes = [size + size // 4] * 5 + [edges + edges // 4] * 2
        arrays: list[Any] = list(self[1:])
        larger: list[Any] = []
        for array, length in zip(arrays, sizes, strict=True):
            larger.append(np.zeros((max(length, len(array)), *array.shape[1:]), array.dtype))
            larger[-1][: len(array)] = array
        return GrowingGraph(self.counts, *larger)


@kernel
def _link(first_edge: Indices, heads: Indices, next_edge: Indices) -> None:
    for edge in range(len(heads)):
        tail = heads[edge ^ 1]
        next_edge[edge], first_edge[tail] = first_edge[tail], edge


@subkernel
def add_node(graph: GrowingGraph, x: float, y: float) -> int:
    node: int = graph.counts[0]
    graph.xy[node, 0], graph.xy[node, 1] = x, y
    graph.first_edge[node], graph.marked[node] = _END, True
    graph.counts[0] += 1
    return node


@subkernel
def add_edge(graph: GrowingGraph, one: int, other: int) -> None:
    for tail, head in (one, other), (other, one):
        edge = graph.counts[1]
        graph.heads[edge] = head
        graph.next_edge[edge], graph.first_edge[tail] = graph.first_edge[tail], edge
        graph.counts[1] += 1


@subkernel
def mark(graph: GrowingGraph, node: int) -> None:
    """The node and its neighbours."""
    graph.marked[node], edge = True, graph.first_edge[node]
    while edge != _END:
        graph.marked[graph.heads[edge]], edge = True, graph.next_edge[edge]


@kernel
def _all_within(graph: GrowingGraph, asked: Ints, out: Mask) -> None:
    for row in range(len(asked)):
        out[row] = is_within(graph, asked[row, 0], asked[row, 1], asked[row, 2])


@subkernel
def is_within(graph: GrowingGraph, start: int, goal: int, hops: int) -> bool:
    """Whether at most `hops` edges lead from `start` to `goal`."""
    queue, depth = graph.queue, graph.depth
    queue[0] = start
    depth[start] = 1
    done = 0
    found = 1
    within = False
    while done < found:
        node = queue[done]
        done += 1
        edge = graph.first_edge[node]
        while edge != _END:
            head = graph.heads[edge]
            edge = graph.next_edge[edge]
            if head == goal:
                within = True
                done = found
                break
            if (depth[head] == 0) & (depth[node] < hops):
                queue[found] = head
                depth[head] = depth[node] + 1
                found += 1
    for place in range(found):
        depth[queue[place]] = 0
    return within
