"""Finds the cycles that places follow."""

import math
from collections.abc import Sequence

import numpy as np

from robot_gb.rewards.forecast.diary import FIRST, LAST, VALUE
from robot_gb.rewards.forecast.habits import HARMONICS, Habits
from robot_gb.rewards.forecast.sample import Sample

EVIDENCE = 60.0
"""What a cycle must add to twice the log-likelihood."""
EXPECTED = 1 / 5
"""The share of that for a cycle of the calendar, and again for one that is held already."""
_LEAST_LAPS = 2.5
_DECOY = 1.2  # a cycle this much longer is well out of step after so many laps
_NEGLIGIBLE = 0.01  # of a swing, beside the levels
_BINS, _OVERSAMPLING = 512, 6  # of the periodogram


def with_likeliest_cycles(habits: Habits, sample: Sample, calendar: Sequence[float]) -> Habits:
    """Adds, drops or replaces at most one cycle, and tunes the lengths that are no calendar's."""
    lengths = [*calendar, *_strongest_periods(sample)]
    trials = _other_cycles(habits, lengths, calendar, sample.window)
    held = habits.cycle, habits.second_cycle

    def doubt(trial: Habits) -> float:
        claims = (EXPECTED ** ((each in calendar) + (each in held)) for _, each in trial.cycles)
        return sample.misfit(trial) + EVIDENCE * sum(claims)

    best = min([habits, *trials], key=doubt) if trials else habits
    # Waves of any length fit a change that is merely smooth, so a new one must beat a wrong one.
    trusted = *held, *calendar
    decoy = best.with_cycles([(s, n if n in trusted else n * _DECOY) for s, n in best.cycles])
    if decoy == best or sample.misfit(decoy) > sample.misfit(best) + EVIDENCE:
        habits = best
    for index in range(len(habits.cycles)):
        swing, length = (cycles := habits.cycles)[index]
        if length not in calendar and sample.window > length:
            shifts = length**2 / sample.window / HARMONICS * np.array([0, -0.5, -0.1, 0.1, 0.5])
            near = [[*cycles[:index], (swing, length + s), *cycles[index + 1 :]] for s in shifts]
            habits = min(map(habits.with_cycles, near), key=sample.misfit)
    return habits


def _other_cycles(
    habits: Habits, lengths: Sequence[float], calendar: Sequence[float], window: float
) -> list[Habits]:
    """With one cycle more, one fewer, or one in another's place. Each must have come round.

    A cycle of the calendar stays until its swing has dwindled, or a weekend would end the day's.
    """
    cycles = habits.cycles
    judged = [
        (swing, length)
        for swing, length in cycles
        if window >= _LEAST_LAPS * length
        and (length not in calendar or swing < _NEGLIGIBLE * habits.level)
    ]
    fewer = [[other for other in cycles if other != each] for each in judged]
    trials = [habits.with_cycles(others) for others in fewer]
    for (swing, _), others in zip(judged, fewer, strict=True):
        trials.append(habits._replace(drift=habits.drift + swing).with_cycles(others))
    # A new cycle takes over from the drift, which stood in for it.
    calmer = habits._replace(drift=habits.drift / 2)
    for length in (each for each in lengths if window >= _LEAST_LAPS * each):
        # Two lengths are the same if they stay in step for all the time that was seen.
        apart = [each for each in cycles if abs(window / length - window / each[1]) > 0.5]
        if apart == cycles and len(cycles) < 2:
            trials.append(calmer.with_cycles([*cycles, (calmer.drift, length)]))
        for (swing, _), others in zip(judged, fewer, strict=True):
            if set(others) <= set(apart):
                trials.append(habits.with_cycles([*others, (swing, length)]))
    return trials


def _strongest_periods(sample: Sample) -> list[float]:
    """The period whose first three harmonics stand out most in the periodogram, and its double."""
    diary, window = sample.diary, sample.window
    nodes = sample.nodes[diary.used[sample.nodes] >= 4]
    signals = np.zeros((len(nodes), _BINS))
    for signal, node in zip(signals, nodes.tolist(), strict=True):
        entries = diary.entries[node, : diary.used[node]]
        times = (entries[:, FIRST] + entries[:, LAST]) / 2 - sample.begin
        errors = (entries[:, VALUE] - entries[:, VALUE].mean()) / math.sqrt(len(entries))
        np.add.at(signal, (times.clip(0, window - 1) / window * _BINS).astype(int), errors)
    power = (abs(np.fft.rfft(signals, _BINS * _OVERSAMPLING)) ** 2).sum(axis=0)
    # Slow change and noise make a smooth background, above which a cycle's harmonics stand out.
    mean = np.ones(10 * _OVERSAMPLING + 1) / (10 * _OVERSAMPLING + 1)
    logs = np.pad(np.log(power + 1e-12), len(mean) // 2, "reflect")
    background = np.exp(np.convolve(logs, mean, "valid"))
    peaks = (power - background) / np.sqrt(background)
    steps = np.arange(len(power) // 3)
    laps, scores = steps / _OVERSAMPLING, peaks[steps] + peaks[2 * steps] + peaks[3 * steps]
    scores *= (laps >= _LEAST_LAPS) & (window > 2 * HARMONICS * laps)
    return (
        [n * window / float(laps[scores.argmax()]) for n in (1, 2)] if scores.max() > 1e-9 else []
    )
