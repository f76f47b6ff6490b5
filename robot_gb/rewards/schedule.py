"""The true means of a simulated run, which may change at set rounds."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Ints, read_only
from robot_gb.base.jit import kernel, subkernel


class Schedule(NamedTuple):
    """`means[k]` holds each node's mean after round `after[k]`: that is period k."""

    after: Ints
    means: Floats

    @classmethod
    def of(cls, truth: Mapping[str, Any]) -> "Schedule":
        """From the `truth` of a scenario or of a stored, simulated run."""
        after = np.array([0, *(round - 1 for round in truth.get("change_rounds", ()))], np.int64)
        return cls(after, np.array([truth["means"], *truth.get("changed_means", ())], np.float64))

    def means_at(self, round: float) -> Floats:
        means: Floats = self.means[max(0, int(np.searchsorted(self.after, round)) - 1)]
        return means

    def shares(self, rounds: int) -> Floats:
        """Each period's share of the first rounds."""
        ends = np.minimum(np.r_[self.after[1:], rounds], rounds)
        return np.asarray(np.maximum(0, ends - self.after) / rounds)

    def sums_since(self, last_rounds: Ints, round: float) -> Floats:
        """Each node's means, summed from after its own last round until `round` ends."""
        sums = np.empty(len(last_rounds))
        _sums_since(self, read_only(last_rounds), float(round), sums)
        return sums


@subkernel
def period_of(schedule: Schedule, round: float) -> int:
    """The period that holds `round`."""
    low, high = 0, len(schedule.after)
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if schedule.after[middle] < round else (low, middle)
    return low


@subkernel
def summed(schedule: Schedule, period: int, node: int, since: int, now: float) -> float:
    """A node's means summed from after round `since` up to `now`, which is in `period`."""
    after, means = schedule
    total = 0.0
    while after[period] > since:
        total += means[period, node] * (now - after[period])
        now, period = after[period], period - 1
    return float(total + means[period, node] * (now - since))


@kernel
def _sums_since(schedule: Schedule, last_rounds: Ints, round: float, sums: Floats) -> None:
    period = period_of(schedule, round)
    for node in range(len(sums)):
        sums[node] = max(0.0, summed(schedule, period, node, last_rounds[node], round))
