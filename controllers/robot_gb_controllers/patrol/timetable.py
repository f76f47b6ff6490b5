"""What the daily cycles say of the dirt that has fallen, and of that which is about to."""

import math

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Mask
from robot_gb.base.jit import kernel
from robot_gb.rewards.daily_totals import fallen_between, running_totals
from robot_gb.rewards.hours import HOURS, Hours
from robot_gb_controllers.patrol.dirt import EXPONENT

_MOST_ERROR = 3.0  # times more or less dirt than forecast
_MEMORY = 0.25  # of a day's dirt, over which that is judged
_DOUBT = 5.0  # grains of dirt, of which a difference says nothing
_LOOK_AHEAD = 0.5  # of a node's next wait


class Timetable:
    """Times are in rounds, and every array has an entry for each node."""

    def __init__(self, hours: Hours, falls: Floats) -> None:
        """`falls` has each node's dirt in each hour, or zeros."""
        self._hours, self._recent = hours, np.zeros((2, len(falls)))
        self.revise(falls)

    def revise(self, falls: Floats) -> None:
        self._rates = falls / self._hours.rounds
        self._weights, self._roots = self._rates**EXPONENT, np.sqrt(self._rates)
        self._sums = running_totals(falls)
        daily = self._sums[:, -1]
        self._recent = np.where((self._recent[1] > 0) & (daily > 0), self._recent, _MEMORY * daily)
        self.holds: Mask = daily > 0
        """The nodes that have a cycle, and have lately kept to it."""

    def check(self, dirt: Floats, since: Ints, until: Ints, grain: float) -> None:
        """Set the timetable aside wherever the `dirt` that fell lately belies it."""
        news = np.array([dirt, self.fallen(since, until)])
        self._recent *= np.exp(-news.max(axis=0) / (_MEMORY * self._sums[:, -1] + grain))
        self._recent += news
        found, due = self._recent + _DOUBT * grain
        is_near = (found < _MOST_ERROR * due) & (due < _MOST_ERROR * found)
        self.holds = is_near & (self._sums[:, -1] > 0)

    def fallen(self, since: Ints, until: Ints) -> Floats:
        return _fallen(self._sums, self._hours.at(since), self._hours.at(until))

    def falls(self, steady: Floats) -> Floats:
        """Each node's dirt in each hour. Those that do not hold have the `steady` rates."""
        return np.where(self.holds[:, None], self._rates, steady[:, None]) * self._hours.rounds

    def weights_by_hour(self) -> Floats:
        """A weight is a rate to the power `EXPONENT`. These are sums over the nodes that hold."""
        return np.asarray(self.holds @ self._weights)

    def weights_ahead(self, now: int, paces: Floats) -> Floats:
        """Each node's mean weight in the time ahead, which is the longer the less falls in it.

        So a node is left alone before its rush, and is very ripe once that is over. `paces` has,
        for each hour, the visits in a round that a weight of 1 earns.
        """
        visits = paces * self._hours.rounds
        return _weights_ahead(self._weights, self.holds, float(self._hours.at(now)), visits)

    def best_share(self, since: float, until: float, steady: Floats) -> float:
        """The share of a sweep's dirt that free travel would leave of what falls in that time.

        Nodes that do not hold have the `steady` rates.
        """
        hours = (self._hours.at(np.linspace(since, until, 2 * HOURS)) // 1 % HOURS).astype(np.intp)
        roots = self.holds @ self._roots + np.sqrt(steady) @ ~self.holds
        rates = self.holds @ self._rates + steady @ ~self.holds
        return float((roots[hours] ** 2).sum() / (len(steady) * rates[hours].sum()))


@kernel
def _fallen(sums: Floats, since: Floats, until: Floats) -> Floats:
    dirt = np.empty(len(sums))
    for node in range(len(sums)):
        dirt[node] = fallen_between(sums, node, since[node], until[node])
    return dirt


@kernel
def _weights_ahead(weights: Floats, holds: Mask, start: float, visits: Floats) -> Floats:
    means, first = np.zeros(len(holds)), math.floor(start)
    for node in range(len(holds)):
        if holds[node]:
            time, left, total = 0.0, _LOOK_AHEAD, 0.0
            for hour in range(first, first + HOURS):
                weight = weights[node, hour % HOURS]
                pace = weight * visits[hour % HOURS]
                length = min(hour + 1 - start - time, left / pace)
                time, left, total = time + length, left - pace * length, total + weight * length
                if left < 1e-9:
                    break
            means[node] = total / time
    return means
