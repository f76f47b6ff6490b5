"""Where to look: what news of each place is worth, and whether that pays for a detour."""

import math
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Mask
from robot_gb.base.jit import kernel, subkernel
from robot_gb.rewards.forecast.filters import Filters
from robot_gb.rewards.forecast.habits import HARMONICS
from robot_gb.rewards.forecast.outlook import Outlook
from robot_gb_controllers.tracker.best_place import Moment
from robot_gb_controllers.tracker.ways import CheapestWays

CURIOSITY = 0.02
"""The weight of what a look is expected to gain. The looks along a way mostly find the same."""
THOROUGH = 50.0
"""How much more it is where places are unlike and steady, so that no look stands in for another."""
LUCK = 0.35
"""The chance that an unseen place may pay anything in the range."""
_LEAST_COST = 0.01  # of a round, so that looks can be ranked where all places pay alike


class Hopes(NamedTuple):
    """A reward that the robot has lost may have moved to any place that it has not seen since."""

    rewards: Floats
    """For each node, the most that the robot has had since it saw that node."""
    seen: Floats
    """The filters' times when `rewards` was last brought up to date."""

    @classmethod
    def none(cls, size: int) -> "Hopes":
        return cls(np.zeros(size), np.full(size, -np.inf))


class Intent(NamedTuple):
    best: int
    promise: float
    """What the best place will pay on arrival."""
    bound_for: int
    """The place that the robot has set out to look at, or -1."""
    average: float


@kernel
def renew(hopes: Hopes, filters: Filters, outlook: Outlook, here: int, elapsed: int) -> None:
    """Hopes fade towards the average as fast as places change."""
    average, kept = filters.model.average, math.exp(-elapsed / filters.model.memory)
    sure = outlook.means[here] - 2 * math.sqrt(max(0.0, outlook.variances[here]))
    for node in range(len(hopes.seen)):
        hope = max(sure, average + (hopes.rewards[node] - average) * kept)
        hopes.rewards[node] = hope if hopes.seen[node] == filters.times[node] else 0.0
        hopes.seen[node] = filters.times[node]


@kernel
def worths_of(
    filters: Filters, outlook: Outlook, hopes: Hopes, moment: Moment, free: Mask
) -> tuple[Floats, Ints]:
    """What a look at each `free` place is expected to gain, and the rounds that it takes."""
    model, habits, size = filters.model, filters.model.habits, len(free)
    swing, steadiness = habits.swing + habits.second_swing, (habits.level / model.variance) ** 5
    # What is learned of one time of day helps only at that time.
    holds = moment.future * (habits.level + swing / HARMONICS) / (habits.level + swing)
    holds *= 1 + THOROUGH * (1 - outlook.likeness) * steadiness
    top_usual = -np.inf
    for node in range(size):
        top_usual = max(top_usual, outlook.usual[node]) if free[node] else top_usual
    room = max(0.0, 1 - max(moment.top, top_usual))
    # A lucky find may be a passing high or a lasting one, so it holds for a time between the two.
    passing = min(model.memory, moment.future)
    lucky = LUCK * room * room / 2 * math.sqrt(passing * moment.future)
    worths, rounds = np.zeros(size), np.ones(size, np.int64)
    for node in range(size):
        variance, link = outlook.variances[node], outlook.links[node]
        if not (free[node] and variance > 0):
            continue
        # As many samples as would halve the variance.
        samples = math.ceil(min(habits.noise / variance, moment.future))
        news = lucky if filters.times[node] == -np.inf else 0.0
        if link > 0:
            deviation = link / math.sqrt(variance + habits.noise / samples)
            news += holds * _improvement(top_usual - outlook.usual[node], room, deviation)
        hope = max(0.0, hopes.rewards[node] - moment.top) * passing / size
        worths[node] = CURIOSITY * news + hope
        rounds[node] = 1 if hope > CURIOSITY * news else samples
    return worths, rounds


@kernel
def best_look(
    means: Floats,
    looks: tuple[Floats, Ints],
    ways: CheapestWays,
    back: CheapestWays,
    moment: Moment,
    aim: Intent,
) -> int:
    """The goal of the detour that gains the most for its cost, or the best place if none gains.

    `ways` start here, and `back` at the best place.
    """
    (worths, rounds), here, best, top = looks, moment.here, aim.best, moment.top
    gathered, goal, most = np.zeros(len(means)), best, 0.0
    overhead = max(_LEAST_COST, top - aim.average)
    for node in ways.order:
        waiting = (rounds[node] - (node != here)) * (max(top, aim.promise) - means[node])
        passed = gathered[ways.before[node]] if node != here else 0.0
        gathered[node] = passed + worths[node] / rounds[node] * (node != here)
        # The way back is taken to be the way from `best`, with its two ends swapped.
        onward = back.costs[node] + means[node] - means[best]
        detour = max(0.0, ways.costs[node] + onward - ways.costs[best])
        delay = max(0, ways.rounds[node] + back.rounds[node] - ways.rounds[best])
        detour += delay * max(0.0, aim.promise - top)
        gain = passed + worths[node] - waiting - detour
        rate = gain / (ways.costs[node] + waiting + overhead)
        if node == aim.bound_for and (node == best or (worths[node] > waiting and gain > 0)):
            return int(node)  # or it might dither between two
        if worths[node] > waiting and rate > most:
            goal, most = node, rate
    return goal


@subkernel
def _improvement(gap: float, room: float, deviation: float) -> float:
    """By how much news is expected to beat the best, which leads by `gap` and has `room` above it.

    News follows a normal law, cut off at the top of the range.
    """
    near, far = gap / deviation, (gap + room) / deviation
    if near > 5:
        return 0.0
    gain = (math.exp(-near * near / 2) - math.exp(-far * far / 2)) / math.sqrt(2 * math.pi)
    gain -= near * (math.erfc(near / math.sqrt(2)) - math.erfc(far / math.sqrt(2))) / 2
    return deviation * gain
