"""Keeps a team's robots from being at one node in the same round."""

import numpy as np

from robot_gb.base.arrays import Ints, read_only
from robot_gb.base.jit import kernel

_SLOTS = 8  # the planned visits that are remembered at each node; also the longest wait


class Traffic:
    """The route that was planned first has the right of way."""

    def __init__(self, size: int) -> None:
        self._visits = np.zeros((size, _SLOTS), np.int64)

    def enter(self, route: Ints, rounds: Ints) -> None:
        self._visits[route, rounds % _SLOTS] = rounds

    def giving_way(self, here: int, route: Ints, rounds: Ints) -> Ints:
        """The route with a stay wherever the next node would be taken, or else the same array."""
        waits = _waits(self._visits, here, read_only(route), rounds)
        return route if waits is None else np.repeat(np.append(here, route), waits + 1)[1:]


@kernel
def _waits(visits: Ints, here: int, route: Ints, rounds: Ints) -> Ints | None:
    """The rounds to stay `here`, and then at each node. None if there are none."""
    waits, lost = np.zeros(len(route) + 1, np.int64), 0
    for index in range(len(route)):
        node, round = route[index], rounds[index] + lost
        while node != here and visits[node, round % _SLOTS] == round:
            waits[index], round, lost = waits[index] + 1, round + 1, lost + 1
        here = node
    return waits if lost else None
