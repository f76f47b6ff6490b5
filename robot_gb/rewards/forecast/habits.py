"""The model of how places change.

mean(t) = average + level + slow(t) + fast(t) + cycles(t)
"""

import math
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.base.jit import subkernel

HARMONICS = 6
"""Of each cycle."""
# A place's state. After these come a cosine and a sine for each harmonic of each cycle.
FAST, SLOW, LEVEL, WAVES = range(4)


class Habits(NamedTuple):
    """Variances are on the unit scale, and times in rounds."""

    noise: float = 0.01
    level: float = 0.02
    fast: float = 0.002
    fast_life: float = 50.0
    """The time in which that part forgets all but 1/e of itself."""
    slow: float = 0.002
    slow_life: float = 5000.0
    swing: float = 0.0
    """The variance of the first cycle."""
    cycle: float = 0.0
    """Its length, or 0 if there is none."""
    second_swing: float = 0.0
    second_cycle: float = 0.0

    @property
    def cycles(self) -> list[tuple[float, float]]:
        """The swing and the length of each."""
        both = (self.swing, self.cycle), (self.second_swing, self.second_cycle)
        return [each for each in both if each[1]]

    def with_cycles(self, cycles: list[tuple[float, float]]) -> "Habits":
        return Habits(*self[:6], *(float(number) for cycle in cycles for number in cycle))


class Model(NamedTuple):
    """Habits as kernels take them."""

    habits: Habits
    average: float
    variances: Floats
    """Of each part of the state, before anything is seen."""
    speeds: Floats
    """Of each cycle, in radians a round."""

    @classmethod
    def of(cls, habits: Habits, average: float) -> "Model":
        shares = 1 / np.arange(1, HARMONICS + 1)
        waves = [(swing * shares / shares.sum()).repeat(2) for swing, _ in habits.cycles]
        variances = np.concatenate([[habits.fast, habits.slow, habits.level], *waves])
        speeds = np.array([2 * math.pi / length for _, length in habits.cycles], np.float64)
        return cls(habits, float(average), variances, speeds)


@subkernel
def fill_loads(model: Model, round: float, span: float, loads: Floats) -> None:
    """How much each part of the state adds to the mean of `span` rounds around `round`."""
    loads[FAST] = 1 / math.sqrt(1 + (span - 1) / (2 * model.habits.fast_life))
    loads[SLOW] = 1 / math.sqrt(1 + (span - 1) / (2 * model.habits.slow_life))
    loads[LEVEL], index = 1.0, WAVES
    for speed in model.speeds:
        half = speed * span / 2
        turn = complex(math.cos(speed * round), math.sin(speed * round))
        widen = complex(math.cos(half), math.sin(half))
        wave, width = turn, widen
        for harmonic in range(1, HARMONICS + 1):
            blur = width.imag / (harmonic * half)
            loads[index], loads[index + 1] = blur * wave.real, blur * wave.imag
            wave, width, index = wave * turn, width * widen, index + 2
