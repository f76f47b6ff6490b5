"""Finds the habits under which the diaries are most likely."""

from collections.abc import Sequence

import numpy as np

from robot_gb.rewards.forecast.cycles import with_likeliest_cycles
from robot_gb.rewards.forecast.diary import Diary
from robot_gb.rewards.forecast.habits import Habits, Model
from robot_gb.rewards.forecast.sample import Sample, average_of

LEAST_LEVEL = 0.01
"""Of the levels' variance. With less, a good place is forgotten because most places are poor."""
_STEP, _MOST_STEPS = 2.0, 3
# The numbers that are changed together.
_MOVES = ("noise",), ("drift",), ("life",), ("level",), ("drift", "life")
_LEAST_VARIANCE = 1e-7


def learn(
    habits: Habits, diary: Diary, calendar: Sequence[float], here: int, rng: np.random.Generator
) -> Model:
    """One step on from `habits`. `calendar` has the lengths of the day and the week."""
    if diary.used.any():
        habits = _improved(habits, Sample(diary, here, rng, lively=False))
        # An even draw often holds only places where nothing happens, and would refute any cycle.
        habits = with_likeliest_cycles(habits, Sample(diary, here, rng, lively=True), calendar)
    return Model.of(habits, average_of(diary))


def _improved(habits: Habits, sample: Sample) -> Habits:
    """Doubles or halves each number in turn, for as long as that is clearly more likely.

    A drift or cycle that outlasts the sample cannot be told from the level.
    """
    misfit, window = sample.misfit, sample.window
    least, longest = misfit(habits), max(habits.life, window)
    lengths = {"swing": habits.cycle, "second_swing": habits.second_cycle}
    for names in *_MOVES, *((name,) for name in lengths if 0 < lengths[name] < window):
        before, step = least, _STEP ** (0.5 if names == ("noise",) else 1)
        for factor in step, 1 / step:
            for _ in range(_MOST_STEPS):
                trial = habits._replace(**{name: getattr(habits, name) * factor for name in names})
                if not _is_sound(trial, habits, longest) or (found := misfit(trial)) > least - 1:
                    break
                habits, least = trial, found
            if least < before:
                break
    return habits


def _is_sound(trial: Habits, habits: Habits, longest: float) -> bool:
    wide = trial.level >= min(habits.level, LEAST_LEVEL)
    return wide and min(trial.noise, trial.drift) > _LEAST_VARIANCE and 1 < trial.life <= longest
