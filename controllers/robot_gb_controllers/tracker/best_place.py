"""Where to be: the place that will pay the most, on the way and there."""

import math
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Ints
from robot_gb.base.jit import kernel
from robot_gb.rewards.forecast.filters import Filters
from robot_gb.rewards.forecast.habits import WAVES, fill_loads
from robot_gb.rewards.forecast.outlook import Outlook, mean_later
from robot_gb_controllers.tracker.ways import CheapestWays


class Moment(NamedTuple):
    here: int
    now: int
    future: int
    """Rounds until the run ends."""
    top: float
    """The highest mean."""


@kernel
def best_place(
    filters: Filters, outlook: Outlook, ways: CheapestWays, moment: Moment, leave_by: Ints
) -> tuple[int, float]:
    """The place, and what it will pay on arrival.

    `leave_by` has the rounds from now by which the robot must have left each place. Only places
    that will pay more on arrival than this one does now count, so the robot leaves just in time.
    """
    model, here, means, round = filters.model, moment.here, outlook.means, moment.now + 1.0
    foresight = min(float(moment.future), model.memory / 2)
    loads, earned = np.empty((2, filters.states.shape[1])), np.zeros(len(means))
    fill_loads(model, round, 1.0, loads[0])
    best, promise, most = here, means[here], -np.inf
    for node in ways.order:
        arrival = ways.rounds[node]
        if node != here:
            before = ways.before[node]
            taken, lost = arrival - ways.rounds[before], ways.costs[node] - ways.costs[before]
            weight = math.exp(-(arrival - taken / 2) / foresight)
            earned[node] = earned[before] + weight * (taken * (moment.top - model.average) - lost)
        highest = max(means[node], outlook.usual[node])  # that it can ever pay; this saves time
        for part in range(WAVES, loads.shape[1]):
            highest += abs(filters.states[node, part]) - filters.states[node, part] * loads[0, part]
        if arrival > leave_by[node] or highest < means[here]:
            continue
        first = mean_later(filters, outlook, node, round, max(0.0, arrival - 1), loads)
        if node == here or first > means[here]:
            wait = min(arrival + foresight, leave_by[node])
            mean = (first + mean_later(filters, outlook, node, round, wait, loads)) / 2
            weight = math.exp(-arrival / foresight) - math.exp(-leave_by[node] / foresight)
            value = earned[node] + foresight * weight * (mean - model.average)
            if value > most:
                best, promise, most = node, first, value
    return best, promise
