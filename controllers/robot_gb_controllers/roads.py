"""How long the ways over a map take."""

from typing import NamedTuple

import numpy as np

from robot_gb import Mission
from robot_gb.base.arrays import Ints, Sparse, frozen_csr, read_only
from robot_gb.base.jit import kernel
from robot_gb.graph.edges import Edges, find_edge
from robot_gb.graph.hops import Hops


def move_times(mission: Mission) -> Sparse:
    """The rounds of each move, as a matrix."""
    moves, rounds = mission.world.moves, mission.move_rounds
    return mission.once(
        move_times, lambda: frozen_csr(rounds.astype(np.float64), moves.indices, moves.indptr)
    )


def is_two_way(times: Sparse) -> bool:
    """Whether each move can be made backwards too, in the same time."""
    return not (times - times.T).count_nonzero()


class QuickestWays:
    """Finds the quickest way between two nodes."""

    def __init__(self, hops: Hops, size: int) -> None:
        self._hops, self._marks = hops, np.ones(size, np.int64)

    def between(self, start: int, goal: int) -> Ints:
        """The nodes entered, `goal` last."""
        self._marks[goal] = 0
        path = self._hops.to_nearest_zero(int(start), self._marks)
        self._marks[goal] = 1
        return path[1:]


def arrivals(mission: Mission, start: int, route: Ints) -> Ints:
    """The rounds from `start` until each node of a route is reached. A stay takes one."""
    if mission.travel is None:
        return np.arange(1, len(route) + 1)
    return step_rounds(mission.edges, mission.move_rounds, int(start), read_only(route)).cumsum()


@kernel
def step_rounds(moves: Edges, rounds: Ints, here: int, route: Ints) -> Ints:
    steps = np.ones(len(route), np.int64)
    for index, node in enumerate(route):
        if node != here:
            steps[index] = rounds[find_edge(moves, here, node)]
        here = node
    return steps


class Roads(NamedTuple):
    """A matrix of rounds as kernels take it."""

    moves: Edges
    rounds: Ints
    are_even: bool
    """Whether every move takes one round."""

    @classmethod
    def of(cls, times: Sparse) -> "Roads":
        times = frozen_csr(times.data, times.indices, times.indptr)
        return cls(Edges.of(times), times.data.astype(np.int64), bool((times.data == 1).all()))
