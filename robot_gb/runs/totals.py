"""A run's running totals, and curves of them."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Ints, Records, read_only
from robot_gb.base.jit import long_kernel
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


def tally(
    world: World, before: Totals, legs: Records, score: Scorer | None
) -> tuple[Totals, Floats]:
    """The totals after some more legs, and the regret of each."""
    edges = np.empty(len(legs), np.int32)
    points = _NO_POINTS if world.points is None else world.points
    ground = _Ground(Edges.of(world.moves), world.lengths, points)
    node, rounds, reward, regret, switches, distance = before
    node, rounds, reward, switches, distance = _follow(
        ground, read_only(legs), edges, (node, rounds, reward, switches, distance)
    )
    regrets = score(legs, edges) if score else np.full(len(legs), np.nan)
    # One by one, so that the last digit does not depend on how the legs were batched.
    regret = float(np.cumsum(np.r_[regret, regrets])[-1])
    return Totals(node, rounds, reward, regret, switches, distance), regrets


class _Ground(NamedTuple):
    moves: Edges
    lengths: Floats
    points: Floats


_Sums = tuple[int, int, float, int, float]  # `Totals` without the regret


@long_kernel
def _follow(ground: _Ground, legs: Records, edges: Indices, before: _Sums) -> _Sums:
    """Fills in `edges`, and returns the totals after the legs."""
    moves, lengths, points = ground
    here, rounds, reward, switches, distance = before
    for index in range(len(legs)):
        leg = legs[index]
        node, edge = leg["node"], NO_EDGE
        if node != here:
            switches += 1
            edge = find_edge(moves, here, node)
            if edge != NO_EDGE:
                distance += lengths[edge]
            elif len(points):  # the robot was carried
                east, north = points[node, 0] - points[here, 0], points[node, 1] - points[here, 1]
                distance += math.hypot(east, north)
        edges[index], here = edge, node
        rounds += leg["rounds"]
        reward += leg["reward"]
    return here, rounds, reward, switches, distance


class Curve:
    """A running total at chosen rounds, taken as growing evenly within a leg."""

    def __init__(self, rounds: Ints) -> None:
        self.rounds = rounds
        self.values = np.zeros(len(rounds))
        self._total = 0.0

    def add(self, legs: Records, amounts: Floats) -> None:
        if not len(legs):
            return
        ends = np.r_[legs["round"][0] - 1, legs["round"] + legs["rounds"] - 1]
        totals = np.cumsum(np.r_[self._total, amounts])
        ahead = self.rounds > ends[0]
        self.values[ahead] = np.interp(self.rounds[ahead], ends, totals)
        self._total = totals[-1]
