"""The Kalman filter of each place, run over its diary."""

import math
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.jit import kernel, long_kernel, subkernel
from robot_gb.rewards.forecast.diary import FIRST, LAST, SAMPLES, VALUE, Diary
from robot_gb.rewards.forecast.habits import DRIFT, LEVEL, Model, fill_loads

SURPRISE = 16.0
"""A place has jumped if a sample's squared error is this many times what was expected."""


class Filters(NamedTuple):
    model: Model
    states: Floats
    covariances: Floats
    times: Floats
    """The round that each filter stands at; minus infinity until it has begun."""

    @classmethod
    def empty(cls, model: Model, size: int) -> "Filters":
        width = len(model.variances)
        states, covariances = np.zeros((size, width)), np.zeros((size, width, width))
        return cls(model, states, covariances, np.full(size, -np.inf))


@kernel
def _take(filters: Filters, node: int, entries: Floats, work: Floats) -> tuple[float, bool]:
    """Returns the misfit of this run's entries, and whether the place jumped in any of them."""
    model, state, covariance = filters.model, filters.states[node], filters.covariances[node]
    habits, width, loads, gains = model.habits, len(state), work[0], work[1]
    misfit, jumped = 0.0, False
    if len(entries) and filters.times[node] == -np.inf:
        for part in range(width):
            state[part], covariance[part], covariance[part, part] = 0, 0, model.variances[part]
    for index in range(len(entries)):
        first, last = entries[index, FIRST], entries[index, LAST]
        round = max((first + last) / 2, filters.times[node])
        kept = math.exp((filters.times[node] - round) / habits.life)
        filters.times[node] = round
        state[DRIFT] *= kept
        for other in range(width):
            covariance[DRIFT, other] *= kept
            covariance[other, DRIFT] *= kept
        covariance[DRIFT, DRIFT] += habits.drift * (1 - kept * kept)

        fill_loads(model, (first + last) / 2, last - first + 1, loads)
        error = entries[index, VALUE] - model.average
        spread = habits.noise / entries[index, SAMPLES]
        gains[:] = 0.0
        for part in range(width):
            for other in range(width):
                gains[other] += covariance[part, other] * loads[part]
        for part in range(width):
            error, spread = error - loads[part] * state[part], spread + loads[part] * gains[part]

        if entries[index, SAMPLES] >= 1:  # any less is an earlier run's forecast
            surprise = error * error / spread
            misfit += math.log(spread) + min(surprise, SURPRISE)
            if surprise > SURPRISE:
                # A few jumps must not pass for noise, so they count only by their logarithm.
                misfit, jumped = misfit + SURPRISE * math.log(surprise / SURPRISE), True
                spread += _allow_jump(model, error * error - spread, covariance, loads, gains)
        for part in range(width):
            gain = gains[part] / spread
            state[part] += gain * error
            for other in range(width):
                covariance[part, other] -= gain * gains[other]
    return misfit, jumped


@subkernel
def _allow_jump(
    model: Model, variance: float, covariance: Floats, loads: Floats, gains: Floats
) -> float:
    """Gives the variance to the drift, and to the level what is too much for any drift.

    Returns what that adds to the variance of the sample.
    """
    to_drift = min(variance, SURPRISE * model.habits.drift)
    for part, added in (DRIFT, to_drift), (LEVEL, variance - to_drift):
        covariance[part, part] += added
        gains[part] += added * loads[part]
    return float(to_drift * loads[DRIFT] ** 2 + variance - to_drift)


@long_kernel
def misfit_of(scratch: Filters, diary: Diary, nodes: Ints) -> float:
    """Minus twice the log-likelihood of these nodes' diaries. `scratch` has one filter."""
    total, work = 0.0, np.empty((2, scratch.states.shape[1]))
    for node in nodes:
        scratch.times[0] = -np.inf
        total += _take(scratch, 0, diary.entries[node, : diary.used[node]], work)[0]
    return total


@long_kernel
def replay(filters: Filters, diary: Diary, first: int, most_entries: int) -> int:
    """Run the filters from node `first` on over their whole diaries. Returns the next node."""
    work = np.empty((2, filters.states.shape[1]))
    for node in range(first, len(diary.used)):
        if most_entries <= 0:
            return node
        _take(filters, node, diary.entries[node, : diary.used[node]], work)
        most_entries -= diary.used[node]
    return len(diary.used)


@kernel
def catch_up(filters: Filters, diary: Diary, fresh: Ints, until: int) -> bool:
    """Take in each node's last `fresh` samples, up to node `until`. Returns whether any jumped."""
    work, jumped = np.empty((2, filters.states.shape[1])), False
    for node in range(until):
        if fresh[node] > 0 and diary.used[node]:
            first, left = diary.used[node], float(fresh[node])
            while left > 0 and first > 0:
                first -= 1
                left -= diary.entries[node, first, SAMPLES]
            entries = diary.entries[node, first : diary.used[node]].copy()
            entries[0, SAMPLES] += min(0.0, left)
            jumped |= _take(filters, node, entries, work)[1]
    return jumped
