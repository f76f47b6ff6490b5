"""The model of how places change.

mean(t) = average + level + cycles(t) + drift(t)
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.base.jit import subkernel

HARMONICS = 6
"""Of each cycle."""
# A place's state. After these come a cosine and a sine for each harmonic of each cycle.
DRIFT, LEVEL, WAVES = range(3)
STORED = (
    *("noise", "level", "drift", "life", "slow", "slow_life"),
    *("swing", "cycle", "second_swing", "second_cycle"),
)
"""The numbers that files hold. `slow` and `slow_life` are 0, or a second drift."""


class Habits(NamedTuple):
    """What all places share. Variances are on the unit scale, and times in rounds."""

    noise: float = 0.01
    level: float = 0.02
    drift: float = 0.004
    life: float = 500.0
    """The time in which the drift forgets all but 1/e of itself."""
    swing: float = 0.0
    """The variance of the first cycle."""
    cycle: float = 0.0
    """Its length, or 0 if there is none."""
    second_swing: float = 0.0
    second_cycle: float = 0.0

    @classmethod
    def from_stored(cls, numbers: Sequence[float]) -> "Habits":
        """Two drifts become one that has their variance, and changes as fast as they did."""
        noise, level, drift, life, slow, slow_life, *cycles = numbers
        if min(life, slow, slow_life) > 0:
            drift, life = drift + slow, (drift + slow) / (drift / life + slow / slow_life)
        return cls(noise, level, drift, life, *cycles)

    def stored(self) -> Floats:
        return np.array([getattr(self, name, 0.0) for name in STORED])

    @property
    def cycles(self) -> list[tuple[float, float]]:
        """The swing and the length of each."""
        both = (self.swing, self.cycle), (self.second_swing, self.second_cycle)
        return [each for each in both if each[1]]

    def with_cycles(self, cycles: list[tuple[float, float]]) -> "Habits":
        return Habits(*self[:4], *(float(number) for cycle in cycles for number in cycle))


class Model(NamedTuple):
    """Habits as kernels take them."""

    habits: Habits
    average: float
    variance: float
    """Of the mean of a place that has not been seen."""
    memory: float
    """The rounds in which places change by all that variance, at their present pace."""
    variances: Floats
    """Of each part of the state, before anything is seen."""
    speeds: Floats
    """Of each cycle, in radians a round."""

    @classmethod
    def of(cls, habits: Habits, average: float) -> "Model":
        cycles = habits.cycles
        shares = 1 / np.arange(1, HARMONICS + 1).repeat(2)
        waves = [swing * 2 * shares / shares.sum() for swing, _ in cycles]
        variances = np.concatenate([[habits.drift, habits.level], *waves])
        speeds = np.array([2 * math.pi / length for _, length in cycles], np.float64)
        variance = habits.level + habits.drift + habits.swing + habits.second_swing
        # A drift that is small beside the levels changes little, however fast it is.
        pace = habits.drift / habits.life * habits.drift / (habits.drift + habits.level)
        pace += sum(4 * math.pi * swing / length for swing, length in cycles)
        return cls(habits, float(average), variance, variance / pace, variances, speeds)


@subkernel
def fill_loads(model: Model, round: float, span: float, loads: Floats) -> None:
    """How much each part of the state adds to the mean of `span` rounds around `round`."""
    loads[DRIFT] = 1 / math.sqrt(1 + (span - 1) / (2 * model.habits.life))
    loads[LEVEL], index = 1.0, WAVES
    for speed in model.speeds:
        half = speed * span / 2
        turn = complex(math.cos(speed * round), math.sin(speed * round))
        widen = complex(math.cos(half), math.sin(half)) if span > 1 else 1j
        wave, width = turn, widen
        for harmonic in range(1, HARMONICS + 1):
            blur = width.imag / (harmonic * half) if span > 1 else 1.0
            loads[index], loads[index + 1] = blur * wave.real, blur * wave.imag
            wave, width, index = wave * turn, width * widen, index + 2
