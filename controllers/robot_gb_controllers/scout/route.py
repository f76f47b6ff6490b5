"""The choice of route: of the cheapest paths from here, the one that learns most for its cost."""

from typing import NamedTuple

import numpy as np

from robot_gb import Mission
from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.jit import kernel
from robot_gb.graph.ossp import HOP, Tree
from robot_gb_controllers.scout.field import Field
from robot_gb_controllers.scout.nearby import View
from robot_gb_controllers.scout.reach import WIDER
from robot_gb_controllers.scout.value import Appraiser, Information, share_resolved

_PARENT, _HOPS, _CHILD, _SIBLING = range(4)
_NONE = -1
_LEAST_STEP = 1e-3  # of the range, so that trips over level ground can still be ranked
_NEARLY_ALL = 0.999  # a value that fell to 0 could not be put back


class Trip(NamedTuple):
    goal: int
    stay: int
    """Rounds there, after arriving."""


class _Branches(NamedTuple):
    """The tree of routes, with an entry for each node of the map."""

    links: Ints
    cost: Floats
    """The regret expected on the way there; infinite outside the tree."""
    gained: Floats
    """The value of what is seen on the way there."""


class _Prices(NamedTuple):
    expected: Floats
    target: float
    left: int
    overhead: float
    hop_discount: float
    way_back: float


class Routes:
    """A tree of OSSP routes from the robot to the `nodes` round it."""

    def __init__(self, mission: Mission, field: Field, appraiser: Appraiser) -> None:
        self._ossp, self._field, self._appraiser = mission.ossp, field, appraiser
        self.cost: Floats = np.full(mission.size, np.inf)
        links = np.empty((mission.size, 4), np.int64)
        self._branches = _Branches(links, self.cost, np.empty(mission.size))
        self.nodes: Ints = np.empty(0, np.int64)

    def grow(self, start: int, most: int) -> None:
        """Reach the `most` nodes that are cheapest to get to."""
        self.cost[self.nodes], self._appraiser.information.values[self.nodes] = np.inf, 0
        field = self._field
        tree = self._ossp.tree(start, most, field.expected, max(self._appraiser.target, field.best))
        self.nodes = tree.nodes
        _link(tree, self._branches)
        field.elect(self.nodes)

    def best(self, target: float, left: int, stride: float) -> Trip | None:
        """The best trip of those whose information is worth more than they cost, if any is."""
        field, prior, tuning = self._field, self._field.prior, self._field.tuning
        step = max(target - prior.average, _LEAST_STEP * prior.span)
        prices = _Prices(
            field.expected,
            target,
            left,
            overhead=tuning.overhead * step * stride,
            hop_discount=0.0 if prior.uniform else 1 / (tuning.moves * int(stride) ** 2),
            way_back=tuning.way_back_uniform if prior.uniform else tuning.way_back,
        )
        information = self._appraiser.information
        goal, stay = _best(int(self.nodes[0]), self._branches, field.view, information, prices)
        return None if goal == _NONE else Trip(goal, stay)

    def home(self, left: int) -> int:
        """Where the rounds that are left would pay most, with the way there counted."""
        field, nodes = self._field, self.nodes
        losses = self.cost[nodes] + (field.best - field.expected[nodes]) * left
        if self.cost[field.leader] == np.inf and self.cost[nodes[-1]] < losses.min():
            self.grow(int(nodes[0]), WIDER * len(nodes))
            return self.home(left)
        return int(nodes[losses.argmin()])

    def path(self, goal: int) -> list[int]:
        """The nodes entered on the way, `goal` last."""
        path, links = [], self._branches.links
        for _ in range(links[goal, _HOPS]):
            path.append(goal)
            goal = links[goal, _PARENT]
        return path[::-1]


@kernel
def _link(tree: Tree, branches: _Branches) -> None:
    """Note each node's cost, parent, hops, first child and next sibling."""
    links, start = branches.links, tree.nodes[0]
    links[start, _HOPS], links[start, _CHILD], branches.cost[start] = 0, _NONE, 0.0
    for index in range(1, len(tree.nodes)):
        node = tree.nodes[index]
        parent = links[node, _PARENT] = tree.parent[node]
        links[node, _HOPS], links[node, _CHILD] = links[parent, _HOPS] + 1, _NONE
        links[node, _SIBLING], links[parent, _CHILD] = links[parent, _CHILD], node
        branches.cost[node] = tree.costs[index]


@kernel
def _best(
    start: int, branches: _Branches, view: View, information: Information, prices: _Prices
) -> tuple[int, int]:
    """Walk the tree depth first, and try stays of 0, 1, 2, 4, ... rounds at each node.

    Entering a node takes what it would resolve off the values, and leaving it puts that back. So a
    route is credited with all that it sees on the way, and with nothing twice.
    """
    links, cost, gained = branches
    (indptr, indices), chances = view
    values, rates = information
    expected, target, left, overhead, hop_discount, way_back = prices
    best, goal, stay = 0.0, _NONE, 0
    node, entering = start, True
    while True:
        # Unsigned, since Numba tests each signed index for counting from the end.
        first, last, hops = np.uint32(indptr[node]), np.uint32(indptr[node + 1]), links[node, _HOPS]
        arrival = _NEARLY_ALL if hops else 0.0
        if entering:
            gain = gained[links[node, _PARENT]] if hops else 0.0
            in_view = per_round = 0.0
            for edge in range(first, last):
                other = np.uint32(indices[edge])
                share = chances[edge] * rates[other]
                gain += values[other] * share * arrival
                values[other] *= 1 - share * arrival
                in_view += values[other]
                per_round += values[other] * share
            gained[node] = gain
            gap, distance = max(0.0, target - expected[node]) + HOP, 1 + hop_discount * hops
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
                        other = np.uint32(indices[edge])
                        evidence = rounds * chances[edge] * rates[other]
                        value += values[other] * share_resolved(evidence)
                value *= 1 - (rounds + hops) / left
                if value > to_beat:
                    best, goal, stay = value / ((price + overhead) * distance), node, rounds
                rounds = 2 * rounds if rounds else 1
            if links[node, _CHILD] != _NONE:
                node = links[node, _CHILD]
                continue
        if node == start:
            return goal, stay
        for edge in range(first, last):
            other = np.uint32(indices[edge])
            values[other] /= 1 - chances[edge] * rates[other] * arrival
        entering = links[node, _SIBLING] != _NONE
        node = links[node, _SIBLING if entering else _PARENT]
