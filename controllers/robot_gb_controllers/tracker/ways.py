"""The cheapest ways from one node to all others."""

from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.jit import subkernel
from robot_gb.graph.edges import Edges
from robot_gb.graph.heap import drop_first, push

_HASTE = 1e-6  # for each round, so that ties go to the quicker way


class Roads(NamedTuple):
    edges: Edges
    rounds: Ints
    tolls: Floats
    views: Edges
    to_dock: Ints
    """Zeros for a robot that has none."""


class Ways(NamedTuple):
    order: Ints
    """The nodes, each after the one that its way comes from."""
    before: Ints
    costs: Floats
    """The reward lost on the way, against earning `top` in every round."""
    rounds: Ints


@subkernel
def ways_from(roads: Roads, start: int, means: Floats, top: float) -> Ways:
    """Dijkstra's search."""
    size, (indptr, heads) = len(means), roads.edges
    order, before = np.empty(size, np.int64), np.full(size, -1)
    costs, rounds = np.full(size, np.inf), np.zeros(size, np.int64)
    keys, items = np.empty(len(heads) + 2), np.empty(len(heads) + 2, np.int32)
    keys[0], items[0], costs[start], waiting, done = 0.0, start, 0.0, 1, 0
    while waiting:
        cost, node = keys[0], items[0]
        drop_first(keys, items, waiting)
        waiting -= 1
        if cost > costs[node]:
            continue
        order[done], done = node, done + 1
        for edge in range(indptr[node], indptr[node + 1]):
            head, taken = heads[edge], roads.rounds[edge]
            lost = (taken - 1) * max(top, 0.0) + max(0.0, top - means[head]) + _HASTE * taken
            if cost + lost + roads.tolls[edge] < costs[head]:
                costs[head] = cost + lost + roads.tolls[edge]
                before[head], rounds[head] = node, rounds[node] + taken
                push(keys, items, waiting, costs[head], head)
                waiting += 1
    return Ways(order[:done], before, costs, rounds)
