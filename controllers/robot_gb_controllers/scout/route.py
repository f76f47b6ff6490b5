"""The choice of route: of the cheapest paths from here, the one that learns most for its cost."""

from typing import NamedTuple

import numpy as np

from robot_gb import Mission
from robot_gb.base.arrays import Floats, Indices, Ints
from robot_gb.base.jit import kernel
from robot_gb.graph.ossp import HOP, Tree
from robot_gb_controllers.scout.field import Field
from robot_gb_controllers.scout.value import Stakes

PARENT, HOPS, CHILD, SIBLING = range(4)
_NONE = -1
_LEAST_STEP = 1e-3
_NEARLY_ALL = 0.999  # a stake that fell to 0 could not be put back


class Trip(NamedTuple):
    goal: int
    stay: int
    """Rounds there, after arriving."""


class Routes:
    """A tree of OSSP routes from the robot to the `nodes` round it."""

    def __init__(self, mission: Mission, field: Field, stakes: Stakes) -> None:
        self._ossp, view = mission.ossp, mission.detection
        self._field, self._stakes = field, stakes
        self._view = view.indptr, view.indices, view.data
        self.cost: Floats = np.full(mission.size, np.inf)
        """The regret expected on the way to each node; infinite outside the tree."""
        self._tree: Ints = np.empty((mission.size, 4), np.int64)
        self._gained: Floats = np.empty(mission.size)
        self.nodes: Ints = np.empty(0, np.int64)

    def grow(self, start: int, most: int) -> None:
        """Reach the `most` nodes that are cheapest to get to."""
        self.cost[self.nodes], self._stakes.amounts[self.nodes] = np.inf, 0
        field = self._field
        level = max(self._stakes.level, field.best)
        found = self._ossp.tree(start, most, field.expected, level)
        self.nodes, self.cost[found.nodes] = found.nodes, found.costs
        _link(found, self._tree)
        field.elect(self.nodes)

    def best(self, level: float, left: int, stride: float) -> Trip | None:
        """The best trip of those that settle more of the stakes than they cost, if any does."""
        field, stakes, tactics = self._field, self._stakes, self._field.tactics
        overhead = max(level - field.prior.average, _LEAST_STEP) * tactics.overhead * stride
        tree = *self._view, self.cost, self._tree, self._gained, int(self.nodes[0])
        terms = stakes.amounts, stakes.clarity, field.expected, level, left, overhead
        goal, stay = _best(*tree, *terms, tactics.hop_discount / int(stride) ** 2, tactics.way_back)
        return None if goal == _NONE else Trip(goal, stay)

    def home(self, left: int) -> int:
        """Where the rounds that are left would pay most, with the way there counted."""
        field, nodes = self._field, self.nodes
        losses = self.cost[nodes] + (field.best - field.expected[nodes]) * left
        if self.cost[field.leader] == np.inf and self.cost[nodes[-1]] < losses.min():
            self.grow(int(nodes[0]), 4 * len(nodes))
            return self.home(left)
        return int(nodes[losses.argmin()])

    def path(self, goal: int) -> list[int]:
        """The nodes entered on the way, `goal` last."""
        path = []
        for _ in range(self._tree[goal, HOPS]):
            path.append(goal)
            goal = self._tree[goal, PARENT]
        return path[::-1]


@kernel
def _link(found: Tree, tree: Ints) -> None:
    """Note each node's parent, hops, first child and next sibling."""
    start = found.nodes[0]
    tree[start, PARENT], tree[start, HOPS], tree[start, CHILD] = _NONE, 0, _NONE
    for node in found.nodes[1:]:
        parent = tree[node, PARENT] = found.parent[node]
        tree[node, HOPS], tree[node, CHILD] = tree[parent, HOPS] + 1, _NONE
        tree[node, SIBLING], tree[parent, CHILD] = tree[parent, CHILD], node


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
    hop_discount: float,
    way_back: float,
) -> tuple[int, int]:
    """Walk the tree depth first, and try stays of 0, 1, 2, 4, ... rounds at each node.

    Entering a node takes what it would settle off the stakes, and leaving it puts that back. So a
    route is credited with all that it sees on the way, and with nothing twice.
    """
    best, goal, stay = 0.0, _NONE, 0
    node, entering = start, True
    while True:
        first, last, hops = indptr[node], indptr[node + 1], tree[node, HOPS]
        arrival = _NEARLY_ALL if hops else 0.0
        if entering:
            gain = gained[tree[node, PARENT]] if hops else 0.0
            in_view = per_round = 0.0
            for edge in range(first, last):
                other = indices[edge]
                share = chances[edge] * clarity[other]
                gain += stakes[other] * share * arrival
                stakes[other] *= 1 - share * arrival
                in_view += stakes[other]
                per_round += stakes[other] * share
            gained[node] = gain
            gap, distance = max(0.0, level - expected[node]) + HOP, 1 + hop_discount * hops
            rounds = 0 if hops else 1
            while rounds + hops < left:
                price = cost[node] + rounds * gap
                to_beat = max(best * (price + overhead) * distance, price + way_back * cost[node])
                if gain + in_view <= to_beat:
                    break
                value = gain + rounds * per_round  # too high for a long stay, but quick
                if rounds > 1 and value > to_beat:
                    value = gain
                    for edge in range(first, last):
                        other = indices[edge]
                        looks = rounds * chances[edge] * clarity[other]
                        # Nearly 1 - exp(-looks), and several times faster.
                        value += stakes[other] * (1 - 1 / (1 + looks * (1 + 0.5 * looks)))
                value *= 1 - (rounds + hops) / left
                if value > to_beat:
                    best, goal, stay = value / ((price + overhead) * distance), node, rounds
                rounds = 2 * rounds if rounds else 1
            if tree[node, CHILD] != _NONE:
                node = tree[node, CHILD]
                continue
        if node == start:
            return goal, stay
        for edge in range(first, last):
            stakes[indices[edge]] /= 1 - chances[edge] * clarity[indices[edge]] * arrival
        entering = tree[node, SIBLING] != _NONE
        node = tree[node, SIBLING if entering else PARENT]
