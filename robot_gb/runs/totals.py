"""A run's running totals, and curves of them."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Ints, Records, read_only
from robot_gb.base.jit import long_kernel
from robot_gb.control.mission import Mission
from robot_gb.graph.edges import NO_EDGE, Edges, find_edge
from robot_gb.graph.world import World

# The regret of each leg, from the legs and the edges that led to them (`NO_EDGE` for a stay). It is
# given every leg once, in order. Only a simulator has one.
Scorer = Callable[[Records, Indices], Floats]

_NO_POINTS = read_only(np.empty((0, 2)))


class Totals(NamedTuple):
    node: int
    """Where the robot is."""
    rounds: int = 0
    reward: float = 0.0
    regret: float = 0.0
    """NaN where it is unknown, as on a real robot."""
    switches: int = 0
    distance: float = 0.0


class _Books(NamedTuple):
    moves: Edges
    lengths: Floats
    points: Floats
    counts: Ints
    """Each robot's node, rounds and switches."""
    sums: Floats
    """Its reward, regret and distance."""


class Tally:
    """Adds legs up, for each robot. One robot's tally takes all legs for its own."""

    def __init__(self, world: World, before: Sequence[Totals], score: Scorer | None) -> None:
        self._score = score
        self._books = _Books(
            Edges.of(world.moves),
            world.lengths,
            _NO_POINTS if world.points is None else world.points,
            np.array([(each.node, each.rounds, each.switches) for each in before], np.int64),
            np.array([(each.reward, each.regret, each.distance) for each in before], np.float64),
        )

    @property
    def robots(self) -> list[Totals]:
        rows = zip(self._books.counts.tolist(), self._books.sums.tolist(), strict=True)
        return [Totals(c[0], c[1], s[0], s[1], c[2], s[2]) for c, s in rows]

    @property
    def totals(self) -> Totals:
        """A team's are sums, with robot 0's node and the rounds that every robot has played."""
        (nodes, rounds, switches), sums = self._books.counts.T, self._books.sums
        reward, regret, distance = sums.sum(axis=0).tolist()
        return Totals(
            int(nodes[0]), int(rounds.min()), reward, regret, int(switches.sum()), distance
        )

    def add(self, legs: Records, regrets: Floats | None = None) -> Floats:
        """Returns the regret of each leg, which the scorer works out unless it is given."""
        edges, legs = np.empty(len(legs), np.int32), read_only(legs)
        _follow(self._books, legs, edges)
        if regrets is None:
            regrets = self._score(legs, edges) if self._score else np.full(len(legs), np.nan)
        # One by one, so that the last digit does not depend on how the legs were batched.
        robots = legs["robot"] * (len(self._books.sums) > 1)
        np.add.at(self._books.sums[:, 1], robots, regrets)
        return regrets


def last_rounds(legs: Records) -> Ints:
    """The round in which each leg ends."""
    return np.asarray(legs["round"] + legs["rounds"] - 1)


def starting_totals(mission: Mission, start: int, regret: float = 0.0) -> list[Totals]:
    """Of each robot, before round 1. `start` is robot 0's node."""
    return [Totals(node, regret=regret) for node in (start, *mission.fleet.starts[1:])]


@long_kernel
def _follow(books: _Books, legs: Records, edges: Indices) -> None:
    """Adds all but the regret, and fills in `edges`."""
    moves, lengths, points, counts, sums = books
    for index in range(len(legs)):
        leg = legs[index]
        robot = leg["robot"] if len(counts) > 1 else 0
        here, node, edge = counts[robot, 0], leg["node"], NO_EDGE
        if node != here:
            counts[robot, 2] += 1
            edge = find_edge(moves, here, node)
            if edge != NO_EDGE:
                sums[robot, 2] += lengths[edge]
            elif len(points):  # the robot was carried
                east, north = points[node, 0] - points[here, 0], points[node, 1] - points[here, 1]
                sums[robot, 2] += math.hypot(east, north)
        edges[index], counts[robot, 0] = edge, node
        counts[robot, 1] += leg["travel"] + leg["rounds"]
        sums[robot, 0] += leg["reward"]


class Curve:
    """A running total at chosen rounds, taken as growing evenly within a leg and its travel."""

    def __init__(self, rounds: Ints) -> None:
        self.rounds = rounds
        self._ended, self._begun = np.zeros((2, len(rounds) + 1))

    @property
    def values(self) -> Floats:
        return np.asarray((np.cumsum(self._ended) + self._begun)[:-1])

    def add(self, legs: Records, amounts: Floats) -> None:
        amounts = read_only(np.ascontiguousarray(amounts))
        _spread(read_only(self.rounds), self._ended, self._begun, read_only(legs), amounts)


@long_kernel
def _spread(rounds: Ints, ended: Floats, begun: Floats, legs: Records, amounts: Floats) -> None:
    """An amount goes to the first point after its leg, and its share to each point within."""
    point = 0
    for index in range(len(legs)):
        leg = legs[index]
        start, length = leg["round"] - 1 - leg["travel"], leg["travel"] + leg["rounds"]
        while point and rounds[point - 1] > start:  # a team's legs overlap
            point -= 1
        while point < len(rounds) and rounds[point] < start + length:
            begun[point] += amounts[index] * max(0, rounds[point] - start) / length
            point += 1
        ended[point] += amounts[index]
