"""Cuts the lap where the dirt changes, as it does at the door of a canteen."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from robot_gb import Mission
from robot_gb.base.arrays import Floats, Ints, Mask
from robot_gb.base.jit import kernel
from robot_gb_controllers.roads import move_times
from robot_gb_controllers.sweep.circuit import Circuit

_FEWEST, _MOST = 24, 48  # the search's work goes with the square of their number
_SHORTEST = 12  # moves, on average; on a smaller map, roaming looks as far ahead and costs less
_MOST_WASTE = 1.08  # times the dirt, from treating a section's nodes alike; past it, roaming wins
_PRICE = 0.002  # of a cut, as a share of a day's dirt
_MOST_PLACES = 1500  # at which a cut is considered


class Sections:
    """Each can be swept either way: *pass* `2 k` takes section `k` forwards, and `2 k + 1` back."""

    def __init__(self, mission: Mission, bounds: Ints) -> None:
        """`bounds` has the place on the lap at which each begins, and the lap's length."""
        circuit, self._times = Circuit.of(mission), move_times(mission)
        lap, clock, shape = circuit.lap, circuit.clock, (len(bounds) - 1, mission.size)
        self.passes = [lap[first:end][::way] for first, end in pairwise(bounds) for way in (1, -1)]
        self.rounds = (clock[bounds[1:] - 1] - clock[bounds[:-1]]).astype(np.float64)
        """Those that each section takes."""
        self.sums = csr_array((1 / np.bincount(lap)[lap], lap.copy(), bounds), shape)
        """Times a column, it gives each section's sum. Those that pass the same node share it."""
        self._starts = [nodes[0] for nodes in self.passes]

    def rounds_from(self, node: int) -> Floats:
        """Until each pass has swept its first node."""
        return np.asarray(dijkstra(self._times, indices=[node])[0, self._starts].clip(1))


def bounds_for(lap: Ints, falls: Floats) -> Ints | None:
    """None if the dirt is too patchy for sections. `falls` has each node's in each hour.

    Visits should go with its root, so the nodes of a section should have roots that are alike.
    """
    places = np.unique(np.linspace(0, len(lap), _MOST_PLACES).astype(np.int64))
    roots = np.sqrt(falls[lap])
    sums = np.r_[np.zeros((1, falls.shape[1])), roots.cumsum(axis=0)][places]
    longest = max(int(np.diff(places).max()), len(lap) // _FEWEST)
    bounds: Ints = places[_partition(places, sums, longest, _PRICE * falls.sum())]
    evened = np.sqrt(np.add.reduceat(roots**2, bounds[:-1]) * np.diff(bounds)[:, None])
    waste = (evened.sum(axis=0) ** 2).sum() / (sums[-1] ** 2).sum()
    is_few = len(bounds) - 1 <= min(_MOST, len(lap) / _SHORTEST)
    return bounds if is_few and waste <= _MOST_WASTE else None


@kernel
def _partition(places: Ints, sums: Floats, longest: int, price: float) -> Mask:
    """The cuts with the least squared error about each part's mean, plus a `price` for each."""
    costs, before = np.zeros(len(places)), np.zeros(len(places), np.int64)
    for end in range(1, len(places)):
        costs[end], first = np.inf, end - 1
        while first >= 0 and places[end] - places[first] <= longest:
            explained = 0.0
            for hour in range(sums.shape[1]):
                explained += (sums[end, hour] - sums[first, hour]) ** 2
            cost = costs[first] + price - explained / (places[end] - places[first])
            if cost < costs[end]:
                costs[end], before[end] = cost, first
            first -= 1
    is_cut, end = np.zeros(len(places), np.bool_), len(places) - 1
    while not is_cut[end]:
        is_cut[end], end = True, before[end]
    return is_cut
