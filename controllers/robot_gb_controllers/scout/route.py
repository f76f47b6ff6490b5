"""The choice of route: of the cheapest paths from here, the one that learns most for its cost."""

from typing import NamedTuple

import numpy as np

from robot_gb import Mission
from robot_gb.arrays import Floats, Indices, Ints
from robot_gb.heap import drop_first, push
from robot_gb.jit import kernel
from robot_gb.ossp import HOP
from robot_gb_controllers.scout.field import Field
from robot_gb_controllers.scout.value import Stakes

PARENT, HOPS, CHILD, SIBLING = range(4)
_NONE = -1
OVER = 0.5
NEAR = 0.1
BACK = 0.0


class Trip(NamedTuple):
    goal: int
    stay: int
    """Rounds there, after arriving."""
    cost: float
    """The regret expected on the way."""


class Routes:
    """A tree of OSSP routes from the robot to the `nodes` round it."""

    def __init__(self, mission: Mission, field: Field, stakes: Stakes) -> None:
        moves, view = mission.world.moves, mission.detection
        self._mission, self._field, self._stakes = mission, field, stakes
        self._moves = moves.indptr, moves.indices, mission.switch_costs
        self._view = view.indptr, view.indices, view.data
        self._heap = np.empty(moves.nnz + 1), np.empty(moves.nnz + 1, np.int32)
        self._cost: Floats = np.full(mission.size, np.inf)
        self._tree: Ints = np.empty((mission.size, 4), np.int64)
        self._order: Ints = np.empty(mission.size, np.int64)
        self._gained: Floats = np.empty(mission.size)
        self.nodes = self._order[:0]

    def grow(self, start: int, most: int) -> None:
        """Reach the `most` nodes that are cheapest to get to."""
        self._cost[self.nodes], self._stakes.amounts[self.nodes] = np.inf, 0
        field = self._field
        level = max(self._stakes.level, field.best)
        tree = self._cost, self._tree, self._order
        size = _grow(*self._moves, *self._heap, *tree, start, field.expected, level, most)
        self.nodes = self._order[:size]
        field.elect(self.nodes)

    def best(self, level: float, left: int) -> Trip | None:
        """The best trip of those that settle more of the stakes than they cost, if any does."""
        field, stakes = self._field, self._stakes
        # A charge on each plan, which makes plans longer as a run on a large map wears on.
        overhead = OVER * max(level - field.prior.average, 1e-3) * (1 + field.updates / 2000)
        tree = self._cost, self._tree, self._gained, int(self.nodes[0])
        worth = stakes.amounts, stakes.clarity, field.expected
        goal, stay = _best(*self._view, *tree, *worth, level, left, overhead, NEAR, BACK)
        return None if goal == _NONE else Trip(goal, stay, self._cost[goal])

    def home(self, left: int) -> Trip:
        """The trip to where the rounds that are left would pay most."""
        field, nodes = self._field, self.nodes
        losses = self._cost[nodes] + (field.best - field.expected[nodes]) * left
        goal = int(nodes[losses.argmin()])
        if self._cost[field.leader] == np.inf and self._cost[nodes[-1]] < losses.min():
            self.grow(int(nodes[0]), 4 * len(nodes))
            return self.home(left)
        return Trip(goal, 0, self._cost[goal])

    def path(self, goal: int) -> list[int]:
        """The nodes entered on the way, `goal` last."""
        path = []
        for _ in range(self._tree[goal, HOPS]):
            path.append(goal)
            goal = self._tree[goal, PARENT]
        return path[::-1]


@kernel
def _grow(
    indptr: Indices,
    indices: Indices,
    tolls: Floats,
    keys: Floats,
    items: Indices,
    cost: Floats,
    tree: Ints,
    order: Ints,
    start: int,
    expected: Floats,
    level: float,
    most: int,
) -> int:
    """Dijkstra's search, until `most` nodes are in the tree."""
    cost[start], keys[0], items[0] = 0.0, 0.0, start
    tree[start, PARENT], tree[start, HOPS] = _NONE, 0
    waiting, size = 1, 0
    while waiting and size < most:
        so_far, node = keys[0], items[0]
        drop_first(keys, items, waiting)
        waiting -= 1
        if so_far > cost[node]:
            continue
        order[size], tree[node, CHILD] = node, _NONE
        size += 1
        if node != start:
            parent = tree[node, PARENT]
            tree[node, SIBLING], tree[parent, CHILD] = tree[parent, CHILD], node
            tree[node, HOPS] = tree[parent, HOPS] + 1
        for edge in range(indptr[node], indptr[node + 1]):
            other = indices[edge]
            total = so_far + max(0.0, level - expected[other]) + tolls[edge] + HOP
            if total < cost[other]:
                cost[other], tree[other, PARENT] = total, node
                push(keys, items, waiting, total, other)
                waiting += 1
    for index in range(waiting):
        if keys[index] == cost[items[index]]:
            cost[items[index]] = np.inf
    return size


@kernel
def _best(
    indptr: Indices,
    indices: Indices,
    chances: Floats,
    cost: Floats,
    tree: Ints,
    gained: Floats,
    start: int,
    stakes: Floats,
    clarity: Floats,
    expected: Floats,
    level: float,
    left: int,
    overhead: float,
    near: float,
    back: float,
) -> tuple[int, int]:
    best, goal, stay = 0.0, _NONE, 0
    node, entering = start, True
    gained[start] = 0.0
    while True:
        first, last = indptr[node], indptr[node + 1]
        if entering:
            gain = at_stake = slope = 0.0
            moved = 0.999 if node != start else 0.0
            for edge in range(first, last):
                other = indices[edge]
                share = chances[edge] * clarity[other]
                settled = stakes[other] * share * moved
                gain += settled
                stakes[other] -= settled
                at_stake += stakes[other]
                slope += stakes[other] * share
            if node != start:
                gain += gained[tree[node, PARENT]]
            gained[node] = gain
            gap = max(0.0, level - expected[node]) + HOP
            rounds = int(node == start)
            while rounds + tree[node, HOPS] < left:
                price = cost[node] + rounds * gap
                far = 1 + near * tree[node, HOPS]
                need = max(best * (price + overhead) * far, price + back * cost[node])
                if gain + at_stake <= need:
                    break
                value = gain + rounds * slope
                if rounds > 1 and value > need:
                    value = gain
                    for edge in range(first, last):
                        other = indices[edge]
                        looks = rounds * chances[edge] * clarity[other]
                        value += stakes[other] * (1 - 1 / (1 + looks * (1 + 0.5 * looks)))
                value *= 1 - (rounds + tree[node, HOPS]) / left
                if value > need:
                    best, goal, stay = value / ((price + overhead) * far), node, rounds
                rounds = 2 * rounds if rounds else 1
            if tree[node, CHILD] != _NONE:
                node = tree[node, CHILD]
                continue
        if node == start:
            return goal, stay
        for edge in range(first, last):
            stakes[indices[edge]] /= 1 - chances[edge] * clarity[indices[edge]] * 0.999
        entering = tree[node, SIBLING] != _NONE
        node = tree[node, SIBLING if entering else PARENT]
