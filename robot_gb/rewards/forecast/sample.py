"""The diaries of a few places, on which habits are put to the test."""

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.base.jit import kernel
from robot_gb.rewards.forecast.diary import FIRST, LAST, SAMPLES, VALUE, Diary
from robot_gb.rewards.forecast.filters import Filters, misfit_of
from robot_gb.rewards.forecast.habits import Habits, Model

_ENTRIES = 1000  # in a sample, which bounds the time of a test
_LEAST_CHANCE = 1e-7


class Sample:
    def __init__(self, diary: Diary, here: int, rng: np.random.Generator, lively: bool) -> None:
        """`here` and some others. If `lively`, a place's chance goes by how much it has varied."""
        seen = np.flatnonzero(diary.used)
        chances = _variances(diary)[seen] + _LEAST_CHANCE if lively else 1.0
        turns = rng.exponential(size=len(seen)) / chances
        order = seen[np.argsort(np.where(seen == here, 0.0, turns))]
        self.nodes = nodes = order[: np.searchsorted(np.cumsum(diary.used[order]), _ENTRIES) + 1]
        self.diary, self.average = diary, average_of(diary)
        self.begin = float(diary.entries[nodes, 0, FIRST].min())
        end = float(diary.entries[nodes, diary.used[nodes] - 1, LAST].max())
        self.window = end - self.begin + 1
        """The rounds from the first entry to the last."""

    def misfit(self, habits: Habits) -> float:
        """Minus twice the log-likelihood."""
        return misfit_of(Filters.empty(Model.of(habits, self.average), 1), self.diary, self.nodes)


@kernel
def average_of(diary: Diary) -> float:
    """Over places, so that the robot's favourite counts no more than any other."""
    total, places = 0.0, 0
    for node in range(len(diary.used)):
        sums = weights = 0.0
        for index in range(diary.used[node]):
            sums += diary.entries[node, index, SAMPLES] * diary.entries[node, index, VALUE]
            weights += diary.entries[node, index, SAMPLES]
        if weights:
            total, places = total + sums / weights, places + 1
    return total / places if places else 0.5


@kernel
def _variances(diary: Diary) -> Floats:
    """Of the entries of each node."""
    variances = np.zeros(len(diary.used))
    for node in range(len(variances)):
        sums = squares = 0.0
        for value in diary.entries[node, : diary.used[node], VALUE]:
            sums, squares = sums + value, squares + value * value
        count = max(1, diary.used[node])
        variances[node] = max(0.0, squares / count - (sums / count) ** 2)
    return variances
