"""A run's running totals, and curves of them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from robot_gb.arrays import Floats, Indices, Ints, Records
from robot_gb.edges import NO_EDGE, STAY, edges_taken
from robot_gb.world import World

# The regret of each leg, from the legs and the edges that led to them (see `edges_taken`). It is
# given every leg once, in order. Only a simulator has one.
Scorer = Callable[[Records, Indices], Floats]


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
    edges_taken(world.moves.indptr, world.moves.indices, before.node, legs, edges)
    regrets = score(legs, edges) if score else np.full(len(legs), np.nan)
    places = np.r_[before.node, legs["node"]]
    distances = np.zeros(len(legs))
    distances[edges >= 0] = world.lengths[edges[edges >= 0]]
    if world.points is not None:
        jumps = np.flatnonzero(edges == NO_EDGE)
        distances[jumps] = np.hypot(
            *(world.points[places[jumps + 1]] - world.points[places[jumps]]).T
        )
    after = Totals(
        int(places[-1]),
        before.rounds + int(legs["rounds"].sum()),
        _add_in_order(before.reward, legs["reward"]),
        _add_in_order(before.regret, regrets),
        before.switches + int(np.count_nonzero(edges != STAY)),
        _add_in_order(before.distance, distances),
    )
    return after, regrets


def _add_in_order(total: float, values: Floats) -> float:
    # One by one, so that the last digit does not depend on how the legs were batched.
    return float(np.cumsum(np.r_[total, values])[-1])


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
