"""The choice of route: of the cheapest paths from here, the one that learns most for its cost."""

from typing import NamedTuple

import numpy as np

from robot_gb import Mission
from robot_gb.base.arrays import Floats, Ints, Mask, read_only
from robot_gb.base.jit import kernel
from robot_gb.graph.edges import Edges, find_edge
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


class Time(NamedTuple):
    left: int
    """The rounds of work that the run still has."""
    sortie: int
    """The rounds until the robot must be at its dock, or the run ends."""


class _Branches(NamedTuple):
    """The tree of routes, with an entry for each node of the map."""

    links: Ints
    cost: Floats
    """The regret expected on the way there; infinite outside the tree."""
    rounds: Ints
    """The time of the way there."""
    to_dock: Ints
    """The time from there to the dock; 0 if there is none."""
    gained: Floats
    """The value of what is seen on the way there."""


class _Prices(NamedTuple):
    expected: Floats
    taken: Mask
    target: float
    time: Time
    overhead: float
    hop_discount: float
    way_back: float
    close: float
    """A node that is expected within this of the target is a contender."""


class Routes:
    """A tree of OSSP routes from the robot to the `nodes` round it."""

    def __init__(self, mission: Mission, field: Field, appraiser: Appraiser, robot: int) -> None:
        self._mission, self._field, self._appraiser = mission, field, appraiser
        self.cost: Floats = np.full(mission.size, np.inf)
        self.rounds: Ints = np.zeros(mission.size, np.int64)
        self.to_dock = read_only(np.zeros(mission.size, np.int64))
        if mission.fleet.docks:
            self.to_dock = mission.homing(robot).to_dock
        self._travel = (
            read_only(np.zeros(0, np.int64)) if mission.travel is None else mission.travel
        )
        self._usual_travel = self._travel.sum() / max(len(self._travel), 1)
        links, gained = np.empty((mission.size, 4), np.int64), np.empty(mission.size)
        self._branches = _Branches(links, self.cost, self.rounds, self.to_dock, gained)
        self.nodes: Ints = np.empty(0, np.int64)

    def grow(self, start: int, most: int) -> float:
        """Reach the `most` cheapest nodes. Returns the mean that their costs are counted from."""
        self.cost[self.nodes], self._appraiser.information.values[self.nodes] = np.inf, 0
        field, top = self._field, max(self._appraiser.target, self._field.best)
        tree = self._mission.ossp.tree(start, most, field.expected, top)
        self.nodes, self._top = tree.nodes, top
        _link(tree, self._mission.edges, self._travel, self._branches)
        field.elect(self.nodes)
        return top

    def best(self, target: float, time: Time, barred: Mask | None = None) -> Trip | None:
        """The best trip of those whose information is worth more than they cost, if any is."""
        field, prior, tuning = self._field, self._field.prior, self._field.tuning
        step = max(target - prior.average, _LEAST_STEP * prior.span)
        overhead = tuning.overhead * (step + max(target, 0) * self._usual_travel) * field.stride
        # Among uniform means one robot stops early, but a large team sees all: it leaves no gaps.
        thorough = not prior.uniform or self._mission.fleet.count > tuning.moves
        prices = _Prices(
            field.expected,
            field.taken if barred is None else barred,
            target,
            time,
            overhead,
            hop_discount=thorough / (tuning.moves * int(field.stride) ** 2),
            way_back=1.0 if prior.uniform else tuning.way_back,
            close=0.0 if prior.uniform else tuning.overhead * step,
        )
        information = self._appraiser.information
        goal, stay = _best(int(self.nodes[0]), self._branches, field.view, information, prices)
        return None if goal == _NONE else Trip(goal, stay)

    def to_stay(self, time: Time) -> Trip | None:
        """Where the rest of the sortie would pay most, with the ways there and home counted."""
        field, nodes, home = self._field, self.nodes, self.to_dock[self.nodes]
        stays = time.sortie - self.rounds[nodes] - home
        losses = self.cost[nodes] + (self._top - field.expected[nodes]) * stays
        losses += (self._top - field.prior.average / (1 + self._usual_travel)) * home
        losses[(stays < 1) | field.taken[nodes]] = np.inf
        least = (self._top - field.best) * time.sortie
        if self.cost[field.leader] == np.inf and self.cost[nodes[-1]] + least < losses.min():
            self.grow(int(nodes[0]), WIDER * len(nodes))
            return self.to_stay(time)
        best = losses.argmin()  # where it is, if every node is taken
        return Trip(int(nodes[best]), int(stays[best])) if stays[best] > 0 else None

    def path(self, goal: int) -> list[int]:
        """The nodes entered on the way, `goal` last."""
        path, links = [], self._branches.links
        for _ in range(links[goal, _HOPS]):
            path.append(goal)
            goal = links[goal, _PARENT]
        return path[::-1]


@kernel
def _link(tree: Tree, moves: Edges, travel: Ints, branches: _Branches) -> None:
    """Note each node's cost, time, parent, hops, first child and next sibling."""
    links, start = branches.links, tree.nodes[0]
    links[start, _HOPS], links[start, _CHILD], branches.cost[start] = 0, _NONE, 0.0
    branches.rounds[start] = 0
    for index in range(1, len(tree.nodes)):
        node = tree.nodes[index]
        parent = links[node, _PARENT] = tree.parent[node]
        links[node, _HOPS], links[node, _CHILD] = links[parent, _HOPS] + 1, _NONE
        links[node, _SIBLING], links[parent, _CHILD] = links[parent, _CHILD], node
        branches.cost[node] = tree.costs[index]
        branches.rounds[node] = branches.rounds[parent] + 1
        if len(travel):
            branches.rounds[node] += travel[find_edge(moves, parent, node)]


@kernel
def _best(
    start: int, branches: _Branches, view: View, information: Information, prices: _Prices
) -> tuple[int, int]:
    """Walk the tree depth first, and try stays of 0, 1, 2, 4, ... rounds at each node.

    Entering a node takes what it would resolve off the values, and leaving it puts that back. So a
    route is credited with all that it sees on the way, and with nothing twice.
    """
    links, cost, way, to_dock, gained = branches
    (indptr, indices), chances = view
    values, rates = information
    expected, taken, target, (left, sortie), overhead, hop_discount, way_back, close = prices
    best, goal, stay = 0.0, _NONE, 0
    node, entering = start, True
    while True:
        # Unsigned, since Numba tests each signed index for counting from the end.
        first, last, hops = np.uint32(indptr[node]), np.uint32(indptr[node + 1]), links[node, _HOPS]
        arrival = _NEARLY_ALL if hops else 0.0
        if entering:
            gain = gained[links[node, _PARENT]] if hops else 0.0
            gap, distance = max(0.0, target - expected[node]) + HOP, 1 + hop_discount * hops
            # A sum over many doubtful nodes may promise too much, but a contender's value holds.
            contender = gap < close
            back = cost[node] * (1.0 if contender and values[node] > 2 * cost[node] else way_back)
            in_view = per_round = 0.0
            for edge in range(first, last):
                other = np.uint32(indices[edge])
                share = chances[edge] * rates[other]
                gain += values[other] * share * arrival
                values[other] *= 1 - share * arrival
                in_view += values[other]
                per_round += values[other] * share
            gained[node] = gain
            rounds = 0 if hops else 1
            room = 0 if taken[node] else sortie - way[node] - to_dock[node]
            while rounds < room:
                price = cost[node] + rounds * gap
                to_beat = max(best * (price + overhead) * distance, price + back)
                if gain + in_view <= to_beat:
                    break
                value = gain + rounds * per_round  # too high for a long stay, but quick
                if rounds > 1 and value > to_beat:
                    value = gain
                    for edge in range(first, last):
                        other = np.uint32(indices[edge])
                        evidence = rounds * chances[edge] * rates[other]
                        value += values[other] * share_resolved(evidence)
                value *= 1 - (rounds + way[node]) / left
                if value > to_beat:
                    best, goal, stay = value / ((price + overhead) * distance), node, rounds
                rounds = 2 * rounds if rounds else 1
            # What it still hides may be worth a stay now, and never be worth coming back for.
            unsettled = contender and values[node] * rates[node] > gap
            if unsettled and goal == node == start:
                return goal, stay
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
