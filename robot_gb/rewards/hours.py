"""How much dirt falls at each node in each hour of the day."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_gb.base.arrays import Floats, Mask
from robot_gb.base.clock import DAY, Clock
from robot_gb.base.jit import subkernel

HOURS = 24
DIRT, WEIGHT = range(2)
_MEMORY = 4  # days of each kind


class Hours(NamedTuple):
    """The run's odd and even days are kept apart, so that chance can be told from a cycle."""

    sums: NDArray[np.float32]
    """By node, kind of day and hour: `DIRT` over `WEIGHT` is what falls in that hour."""
    rounds: float
    """Those in an hour, or 0 where rounds have no length or are longer than that."""
    begin: float
    """The hours from midnight until the run began."""

    @classmethod
    def empty(cls, size: int, clock: Clock) -> "Hours":
        seconds = DAY / HOURS
        if not clock.period or clock.period > seconds:
            return cls(np.zeros((0, 2, HOURS, 2), np.float32), 0.0, 0.0)
        sums = np.zeros((size, 2, HOURS, 2), np.float32)
        return cls(sums, seconds / clock.period, clock.start_of_day / seconds)

    def at(self, rounds: ArrayLike) -> Floats:
        """The hours from the run's first midnight until the end of these rounds."""
        return np.asarray(self.begin + np.divide(rounds, self.rounds))

    def means(self) -> tuple[Mask, Floats]:
        """By node and hour: whether anything is known, and the dirt that falls, or else 0."""
        sums = self.sums[:, 0] + self.sums[:, 1]
        known = sums[..., WEIGHT] > 0
        return known, sums[..., DIRT].astype(np.float64) / np.where(known, sums[..., WEIGHT], 1)


@subkernel
def note(hours: Hours, node: int, since: int, now: int, fallen: float) -> None:
    """Take in the dirt that fell between two readings.

    They give only the mean rate in between, so the longer that time, the less it counts in an hour.
    """
    hour_a_round = 1 / hours.rounds
    start, end = hours.begin + since * hour_a_round, hours.begin + now * hour_a_round
    first, length = math.floor(start), (now - since) * hour_a_round
    if end <= first + 1:  # as most are, since a sensor sees a node for several rounds on end
        _add(hours, node, first, length, fallen, length)
    elif length < HOURS:
        rate, sharpness = fallen / length, min(1.0, 1 / length)
        for hour in range(first, math.ceil(end)):
            share = min(end, hour + 1) - max(start, hour)
            _add(hours, node, hour, share, share * sharpness * rate, share * sharpness)


@subkernel
def _add(hours: Hours, node: int, hour: int, share: float, dirt: float, weight: float) -> None:
    """A reading covers this `share` of the hour, and older ones fade in proportion."""
    kind, kept = (hour - int(hours.begin)) // HOURS & 1, 1 - share / _MEMORY
    sums, hour = hours.sums, hour % HOURS
    sums[node, kind, hour, DIRT] = kept * sums[node, kind, hour, DIRT] + dirt
    sums[node, kind, hour, WEIGHT] = kept * sums[node, kind, hour, WEIGHT] + weight
