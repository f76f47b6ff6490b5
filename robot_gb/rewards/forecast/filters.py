"""The Kalman filter of each place, run over its diary."""

import math
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.jit import kernel, long_kernel, subkernel
from robot_gb.rewards.forecast.diary import FIRST, LAST, SAMPLES, VALUE, Diary
from robot_gb.rewards.forecast.habits import FAST, SLOW, Model, fill_loads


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


@subkernel
def _take(filters: Filters, node: int, entries: Floats, work: Floats) -> tuple[float, float]:
    """Returns minus twice the log-likelihood of this run's entries, and the greatest surprise."""
    model, state, covariance = filters.model, filters.states[node], filters.covariances[node]
    habits, width, loads, gains = model.habits, len(state), work[0], work[1]
    misfit = surprise = 0.0
    if len(entries) and filters.times[node] == -np.inf:
        for part in range(width):
            state[part], covariance[part], covariance[part, part] = 0, 0, model.variances[part]
    for index in range(len(entries)):
        first, last = entries[index, FIRST], entries[index, LAST]
        round = max((first + last) / 2, filters.times[node])
        for part, life in (FAST, habits.fast_life), (SLOW, habits.slow_life):
            kept = math.exp((filters.times[node] - round) / life)
            state[part] *= kept
            for other in range(width):
                covariance[part, other] *= kept
                covariance[other, part] *= kept
            covariance[part, part] += model.variances[part] * (1 - kept * kept)
        filters.times[node] = round
        fill_loads(model, (first + last) / 2, last - first + 1, loads)
        error, spread = (
            entries[index, VALUE] - model.average,
            habits.noise / entries[index, SAMPLES],
        )
        gains[:] = 0.0
        for part in range(width):
            for other in range(width):
                gains[other] += covariance[part, other] * loads[part]
        for part in range(width):
            error, spread = error - loads[part] * state[part], spread + loads[part] * gains[part]
        for part in range(width):
            gain = gains[part] / spread
            state[part] += gain * error
            for other in range(width):
                covariance[part, other] -= gain * gains[other]
        if entries[index, SAMPLES] >= 1:  # any less is an earlier run's forecast
            misfit += error * error / spread + math.log(spread)
            surprise = max(surprise, error * error / spread)
    return misfit, surprise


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
def catch_up(filters: Filters, diary: Diary, fresh: Ints, until: int) -> float:
    """Take in each node's last `fresh` samples, up to node `until`. Returns the most surprise."""
    work, surprise = np.empty((2, filters.states.shape[1])), 0.0
    for node in range(until):
        if fresh[node] > 0 and diary.used[node]:
            first, left = diary.used[node], float(fresh[node])
            while left > 0 and first > 0:
                first -= 1
                left -= diary.entries[node, first, SAMPLES]
            entries = diary.entries[node, first : diary.used[node]].copy()
            entries[0, SAMPLES] += min(0.0, left)
            surprise = max(surprise, _take(filters, node, entries, work)[1])
    return surprise
