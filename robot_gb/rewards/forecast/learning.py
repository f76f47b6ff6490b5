"""Finds the habits under which the diaries are most likely."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.jit import kernel
from robot_gb.rewards.forecast.diary import FIRST, LAST, SAMPLES, VALUE, Diary
from robot_gb.rewards.forecast.filters import Filters, misfit_of
from robot_gb.rewards.forecast.habits import HARMONICS, Habits, Model

EVIDENCE = 60.0
"""What a cycle must add to twice the log-likelihood."""
EXPECTED = 1 / 5  # of that, if it is the calendar's, and again if it is held already
_ENTRIES = 2000  # that one search looks at, which bounds its time
_STEP, _MOST_STEPS = 2.0, 3
# The numbers that are changed together.
_MOVES = (
    *((name,) for name in ("noise", "slow", "slow_life", "fast", "fast_life", "level")),
    ("slow", "slow_life"),
    ("fast", "fast_life"),
    ("swing",),
    ("second_swing",),
)
_FREQUENCIES, _OVERSAMPLING = 600, 6
_LEAST_LAPS = 2.5
_LEAST_VARIANCE = 1e-7


def average_of(diary: Diary) -> float:
    """Over places, so that the robot's favourite counts no more than any other."""
    return float(_average(diary))


def learn(
    habits: Habits, diary: Diary, likely: Sequence[float], here: int, rng: np.random.Generator
) -> Model:
    """One step on from `habits`. `likely` are the lengths of the calendar's cycles."""
    seen, average = np.flatnonzero(diary.used), average_of(diary)
    if not len(seen):
        return Model.of(habits, average)
    order = rng.permutation(seen)
    order = np.r_[order[order == here], order[order != here]]
    nodes = order[: np.searchsorted(np.cumsum(diary.used[order]), _ENTRIES) + 1]

    def misfit(trial: Habits) -> float:
        return misfit_of(Filters.empty(Model.of(trial, average), 1), diary, nodes)

    entries = diary.entries[nodes]
    last = entries[np.arange(len(nodes)), diary.used[nodes] - 1, LAST].max()
    window = float(last - entries[:, 0, FIRST].min() + 1)
    habits = _improved(habits, misfit)
    trials = _other_cycles(habits, [*likely, *_strongest_periods(diary, nodes, window)], window)
    held = habits.cycle, habits.second_cycle

    def doubt(trial: Habits) -> float:
        claims = (EXPECTED ** ((each in likely) + (each in held)) for _, each in trial.cycles)
        return misfit(trial) + EVIDENCE * sum(claims)

    habits = min([habits, *trials], key=doubt) if trials else habits
    for index, (swing, length) in enumerate(cycles := habits.cycles):
        if length not in likely and window > length:
            shifts = length * length / window / HARMONICS * np.array([0, -0.5, -0.1, 0.1, 0.5])
            near = [[*cycles[:index], (swing, length + s), *cycles[index + 1 :]] for s in shifts]
            habits = min(map(habits.with_cycles, near), key=misfit)
    return Model.of(habits, average)


def _improved(habits: Habits, misfit: Callable[[Habits], float]) -> Habits:
    """Doubles or halves each number in turn, for as long as that is clearly more likely."""
    least = misfit(habits)
    for names in _MOVES[: len(_MOVES) - 2 + len(habits.cycles)]:
        before, step = least, _STEP ** (0.5 if names == ("noise",) else 1)
        for factor in step, 1 / step:
            for _ in range(_MOST_STEPS):
                trial = habits._replace(**{name: getattr(habits, name) * factor for name in names})
                if not _is_sound(trial) or (found := misfit(trial)) > least - 1:
                    break
                habits, least = trial, found
            if least < before:
                break
    return habits


def _is_sound(habits: Habits) -> bool:
    variances = habits.noise, habits.level, habits.fast, habits.slow
    return min(variances) > _LEAST_VARIANCE and 1 < habits.fast_life < habits.slow_life < 1e12


def _other_cycles(habits: Habits, lengths: Sequence[float], window: float) -> list[Habits]:
    """With one cycle more, one fewer, or one in another's place. Each must have come round."""
    cycles = habits.cycles
    judged = [each for each in cycles if window >= _LEAST_LAPS * each[1]]
    fewer = [[other for other in cycles if other != each] for each in judged]
    trials = [habits.with_cycles(others) for others in fewer]
    for (swing, _), others in zip(judged, fewer, strict=True):
        trials.append(habits._replace(slow=habits.slow + swing).with_cycles(others))
    # A new cycle takes over from the parts that stood in for it.
    calmer = habits._replace(slow=habits.slow / 2, fast=habits.fast / 2)
    for length in (each for each in lengths if window >= _LEAST_LAPS * each):
        # Two lengths are the same if they stay in step for all the time that was seen.
        apart = [each for each in cycles if abs(window / length - window / each[1]) > 0.5]
        if apart == cycles and len(cycles) < 2:
            trials.append(calmer.with_cycles([*cycles, ((habits.fast + habits.slow) / 2, length)]))
        for (swing, _), others in zip(judged, fewer, strict=True):
            if set(others) <= set(apart):
                trials.append(habits.with_cycles([*others, (swing, length)]))
    return [trial for trial in trials if _is_sound(trial)]


def _strongest_periods(diary: Diary, nodes: Ints, window: float) -> list[float]:
    """The peak of the periodogram, and the period of which it may be the second harmonic."""
    laps = _LEAST_LAPS + np.arange(_FREQUENCIES) / _OVERSAMPLING
    power = _periodogram(diary, nodes, laps[0] / window, 1 / _OVERSAMPLING / window)
    # Slow change has more power the longer the period, and this evens that out.
    length = window / float(laps[(power * np.sqrt(laps)).argmax()])
    return [length, 2 * length] if length > 2 * HARMONICS else []


@kernel
def _periodogram(diary: Diary, nodes: Ints, lowest: float, step: float) -> Floats:
    """How much of each place's variance a wave explains, summed over places."""
    power = np.zeros(_FREQUENCIES)
    for node in nodes:
        entries = diary.entries[node, : diary.used[node]]
        if len(entries) < 4:
            continue
        mean, sums = entries[:, VALUE].mean(), np.zeros(_FREQUENCIES, np.complex128)
        times = math.pi * (entries[:, FIRST] + entries[:, LAST])
        waves, turns = (
            (entries[:, VALUE] - mean) * np.exp(1j * lowest * times),
            np.exp(1j * step * times),
        )
        for index in range(_FREQUENCIES):
            for entry in range(len(entries)):
                sums[index] += waves[entry]
                waves[entry] *= turns[entry]
        power += (sums.real**2 + sums.imag**2) / len(entries)
    return power


@kernel
def _average(diary: Diary) -> float:
    total, places = 0.0, 0
    for node in range(len(diary.used)):
        sums = weights = 0.0
        for index in range(diary.used[node]):
            sums += diary.entries[node, index, SAMPLES] * diary.entries[node, index, VALUE]
            weights += diary.entries[node, index, SAMPLES]
        if weights:
            total, places = total + sums / weights, places + 1
    return total / places if places else 0.5
