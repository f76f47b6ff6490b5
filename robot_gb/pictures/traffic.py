"""How often each robot drove each move, in memory that does not grow with the run."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot_gb.base.arrays import Floats, Ints, Records
from robot_gb.graph.courses import Courses


class Moves(NamedTuple):
    robots: Ints
    tails: Ints
    heads: Ints
    times: Floats
    """Either way, if both follow one line."""
    lead: Floats
    """How many more of them were from tail to head than back; never negative."""

    def of(self, chosen: NDArray[Any]) -> "Moves":
        return Moves(*(column[chosen] for column in self))


class Traffic:
    """Give it the legs in order. With `latest`, it keeps only the last so many moves."""

    def __init__(self, size: int, starts: Ints, latest: int | None = None) -> None:
        self._size, self._latest = size, latest
        self.nodes = starts.copy()
        """Where each robot is."""
        self.count = 0
        """All the moves so far."""
        self._keys: Ints = np.empty(0, np.int64)
        self._times: NDArray[Any] = np.empty(0)
        self._waiting: list[Ints] = []

    def add(self, legs: Records) -> None:
        order = np.argsort(legs["robot"], kind="stable")
        robots, heads = legs["robot"][order].astype(np.int64), legs["node"][order]
        firsts = np.flatnonzero(np.diff(robots, prepend=-1))
        tails = np.roll(heads, 1)
        tails[firsts] = self.nodes[robots[firsts]]
        self.nodes[robots[firsts]] = heads[np.r_[firsts[1:], len(heads)] - 1]
        keys = np.empty(len(legs), np.int64)
        keys[order] = np.where(
            tails == heads, -1, (robots * self._size + tails) * self._size + heads
        )
        self._waiting.append(keys := keys[keys >= 0])
        self.count += len(keys)
        if self._latest:
            self._waiting = [np.concatenate(self._waiting)[-self._latest :]]
        elif sum(map(len, self._waiting)) > len(self._keys):
            self._sum_up()

    def moves(self, courses: Courses) -> Moves:
        self._sum_up()
        shape = len(self.nodes), self._size, self._size
        robots, tails, heads = np.unravel_index(self._keys, shape)
        back = (tails > heads) & courses.retraced(tails, heads)
        turned = np.ravel_multi_index((robots, heads, tails), shape)
        keys, index = np.unique(np.where(back, turned, self._keys), return_inverse=True)
        lead = np.bincount(index, np.where(back, -self._times, self._times))
        robots, tails, heads = np.unravel_index(keys, shape)
        ends = np.where(lead < 0, [heads, tails], [tails, heads])
        times = np.asarray(np.bincount(index, self._times), np.float64)
        return Moves(robots, ends[0], ends[1], times, np.abs(lead))

    def _sum_up(self) -> None:
        if self._waiting:
            keys, times = np.unique(np.concatenate(self._waiting), return_counts=True)
            self._keys, index = np.unique(np.r_[self._keys, keys], return_inverse=True)
            self._times, self._waiting = np.bincount(index, np.r_[self._times, times]), []
