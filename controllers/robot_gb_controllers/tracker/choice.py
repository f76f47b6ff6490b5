"""Where to go: to the place that will pay the most, unless a look elsewhere is worth the detour."""

import math
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Mask
from robot_gb.base.jit import kernel, subkernel
from robot_gb.rewards.forecast.filters import Filters
from robot_gb.rewards.forecast.habits import FAST, HARMONICS, LEVEL, SLOW, WAVES, Model, fill_loads
from robot_gb.rewards.forecast.outlook import Outlook
from robot_gb_controllers.tracker.ways import Roads, Ways, ways_from

CURIOSITY = 0.04
"""The weight of what a look is expected to gain. The looks along a way mostly find the same."""
THOROUGH = 6.0
"""How much more it is where places are unlike and steady, so that no look stands in for another."""
LUCK = 0.2
"""The chance that a place which is unseen, or has changed, may pay anything in the range."""
RENEWALS = 10.0
"""That chance is halved for a part that has renewed itself so many times."""
OVERHEAD = 0.5
"""What any look is taken to cost besides, when looks are ranked."""


class Terms(NamedTuple):
    here: int
    bound_for: int
    """The place that it has set out to look at, or -1."""
    now: int
    left: int
    """Rounds until the robot must be at its dock, or the run ends."""
    future: int
    """Rounds until the run ends."""
    foresight: float
    """The rounds in which a reward's weight falls to 1/e."""


class Choice(NamedTuple):
    best: int
    goal: int
    look: int
    """The rounds to spend at the goal, if it is not the best."""
    path: Ints
    arrivals: Ints


@kernel
def choose(filters: Filters, outlook: Outlook, roads: Roads, terms: Terms, claimed: Ints) -> Choice:
    """`claimed` are the goals of the team's other robots."""
    size, here = len(outlook.parts), terms.here
    means, free = np.empty(size), np.ones(size, np.bool_)
    for node in range(size):
        parts = outlook.parts[node]
        means[node] = filters.model.average + parts[FAST] + parts[SLOW] + parts[LEVEL]
    for node in claimed:
        means[node], free[node] = 0.0, False
    top = means.max()
    ways = ways_from(roads, here, means, top)
    for node in range(size):
        free[node] &= ways.rounds[node] + roads.to_dock[node] <= terms.left
    best, promise = _best_place(filters, outlook, roads, terms, ways, means, free)
    worths, looks = _worths(filters, outlook, terms, free)
    for node in np.append(claimed, best):
        worths[roads.views.indices[roads.views.indptr[node] : roads.views.indptr[node + 1]]] = 0.0
    back = ways if best == here else ways_from(roads, best, means, top)
    gathered, goal, most = np.zeros(size), best, 0.0
    for node in ways.order:
        waiting = (looks[node] - (node != here)) * (max(top, promise) - means[node])
        passed = gathered[ways.before[node]] if node != here else 0.0
        gathered[node] = passed + worths[node] / looks[node] * (node != here)
        # The way back is taken to be the way from `best`, with its two ends swapped.
        onward = back.costs[node] + means[node] - means[best]
        detour = max(0.0, ways.costs[node] + onward - ways.costs[best])
        delay = max(0, ways.rounds[node] + back.rounds[node] - ways.rounds[best])
        detour += delay * max(0.0, promise - top)
        gain = passed + worths[node] - waiting - detour
        rate = gain / (ways.costs[node] + waiting + OVERHEAD)
        if node == terms.bound_for and (node == best or (worths[node] > waiting and gain > 0)):
            goal = node  # or it might dither between two
            break
        if worths[node] > waiting and rate > most:
            goal, most = node, rate
    length, node = 0, goal
    while node != here:
        length, node = length + 1, ways.before[node]
    path, node = np.empty(length, np.int64), goal
    for index in range(length - 1, -1, -1):
        path[index], node = node, ways.before[node]
    return Choice(best, goal, int(looks[goal]), path, ways.rounds[path])


@subkernel
def _best_place(
    filters: Filters,
    outlook: Outlook,
    roads: Roads,
    terms: Terms,
    ways: Ways,
    means: Floats,
    free: Mask,
) -> tuple[int, float]:
    """The most discounted reward, on the way and there, of the places that it is time to leave for.

    It is time once a place will pay more on arrival than this one does now. Returns the place,
    and what it will pay then.
    """
    model, here, top = filters.model, terms.here, means.max()
    present, loads = np.empty((2, filters.states.shape[1]))
    fill_loads(model, terms.now + 1.0, 1.0, present)
    earned, best, promise, most = np.zeros(len(means)), here, means[here], -np.inf
    for node in ways.order:
        arrival, state, parts = ways.rounds[node], filters.states[node], outlook.parts[node]
        if node != here:
            before = ways.before[node]
            taken, lost = arrival - ways.rounds[before], ways.costs[node] - ways.costs[before]
            weight = math.exp(-(arrival - taken / 2) / terms.foresight)
            earned[node] = earned[before] + weight * (taken * (top - model.average) - lost)
        if not free[node]:
            continue
        level = parts[LEVEL]
        then = parts[FAST] * math.exp(-arrival / model.habits.fast_life)
        then += parts[SLOW] * math.exp(-arrival / model.habits.slow_life)
        if len(model.speeds) and filters.times[node] > -np.inf:
            fill_loads(model, float(terms.now + max(1, arrival)), 1.0, loads)
            for part in range(WAVES, len(state)):
                level, then = level - state[part] * present[part], then + state[part] * loads[part]
        if node == here or model.average + level + then > means[here]:
            value = earned[node] + _from_then_on(model, terms, parts, level, state, arrival)
            leaves = terms.left - roads.to_dock[node]
            value -= _from_then_on(model, terms, parts, level, state, leaves)
            if value > most:
                best, promise, most = node, model.average + level + then, value
    return best, promise


@subkernel
def _from_then_on(
    model: Model, terms: Terms, parts: Floats, level: float, state: Floats, wait: int
) -> float:
    """The discounted integral of a place's forecast over the average, after `wait` rounds."""
    fading = 1 / terms.foresight
    if wait * fading > 20:
        return 0.0
    total, index = level / fading, WAVES
    for part, life in (FAST, model.habits.fast_life), (SLOW, model.habits.slow_life):
        total += parts[part] * math.exp(-wait / life) / (fading + 1 / life)
    for speed in model.speeds:
        wave = turn = np.exp(1j * speed * (terms.now + wait))
        for harmonic in range(1, HARMONICS + 1):
            height = complex(state[index], -state[index + 1])
            total += (height * wave / complex(fading, -harmonic * speed)).real
            wave, index = wave * turn, index + 2
    return total * math.exp(-wait * fading)


@subkernel
def _worths(filters: Filters, outlook: Outlook, terms: Terms, free: Mask) -> tuple[Floats, Floats]:
    """What a look at each place is expected to gain, and the rounds that it takes.

    News of the level, of the slow part and of the fast part each pays for as long as it holds.
    """
    habits, size = filters.model.habits, len(free)
    swing = habits.swing + habits.second_swing
    whole = habits.level + habits.slow + habits.fast + swing
    # What is learned of one time of day helps only at that time.
    lasting = terms.future * (habits.level + swing / HARMONICS) / (habits.level + swing)
    lasting *= 1 + THOROUGH * (1 - outlook.likeness[LEVEL]) * (habits.level / whole) ** 2
    tops = np.full(3, -np.inf)
    for node in range(size):
        mean = 0.0
        for part in LEVEL, SLOW, FAST:
            mean += outlook.parts[node, part]
            tops[part] = max(tops[part], mean) if free[node] else tops[part]
    worths, looks = np.zeros(size), np.ones(size)
    room = max(0.0, 1 - filters.model.average - tops.max())
    # The rounds for which a lucky find would pay: those in which each part holds, by its share.
    steady = (
        habits.level * terms.future + habits.slow * min(habits.slow_life, terms.future)
    ) / whole
    lucky = LUCK * room * room / 2
    for node in range(size):
        links = outlook.links[node]
        variance = links[FAST] + links[SLOW] + links[LEVEL]
        if not (free[node] and variance > 0):
            continue
        looks[node] = min(math.ceil(habits.noise / variance), terms.future)
        spread = math.sqrt(variance + habits.noise / looks[node])
        age = terms.now + 1 - filters.times[node]
        worths[node] = lucky * steady * (age == np.inf)
        heavy, mean, link = variance / whole, 0.0, 0.0
        for part, life, prior in (
            (LEVEL, np.inf, habits.level),
            (SLOW, habits.slow_life, habits.slow),
            (FAST, habits.fast_life, habits.fast),
        ):
            mean, link = mean + outlook.parts[node, part], link + links[part]
            gap, gain = tops[part] - mean, 0.0
            if link > 0:
                gain = _improvement(gap, room, link / spread, heavy)
            if part == LEVEL:
                worths[node] += gain * lasting
            else:
                renewed = min(1.0, age / life) / (1 + terms.now / life / RENEWALS)
                # It would be looked at some time, so an early look gains only the time until then.
                holds = min(life, age / 2, terms.future)
                worths[node] += (gain + lucky * renewed * prior / whole) * holds
    return worths * CURIOSITY, looks


@subkernel
def _improvement(gap: float, room: float, deviation: float, heavy: float) -> float:
    """By how much news is expected to beat the best, which leads by `gap` and has `room` above it.

    News follows a normal law and a share of an exponential one, both cut off at the range's top.
    """
    near, width = gap / deviation, room / deviation
    if near > 30:
        return 0.0
    gain = heavy * math.exp(-1 - near) * (1 - (1 + width) * math.exp(-width))
    if near < 7:
        far = near + width
        gain += (math.exp(-near * near / 2) - math.exp(-far * far / 2)) / math.sqrt(2 * math.pi)
        gain -= near * (math.erfc(near / math.sqrt(2)) - math.erfc(far / math.sqrt(2))) / 2
    return deviation * gain
