"""The value of looking: what each node may add to the best, and how soon samples would tell."""

import math
from collections.abc import Iterator

import numpy as np

from robot_gb.arrays import Floats, Indices, Ints
from robot_gb.jit import kernel
from robot_gb_controllers.scout.field import Field
from robot_gb_controllers.scout.posterior import (
    CENTRE,
    DENSITY_AT_TOP,
    MASS_ABOVE_TOP,
    WEIGHT,
    WIDTH,
    density,
    mass_above,
)

POWER = 5.0
KAPPA = 1.0
RATE = 1.0


class Stakes:
    """The arrays have an entry per node, and hold for the nodes and the level last appraised."""

    def __init__(self, field: Field, curiosity: float, caution: float) -> None:
        self._field, self._curiosity, self._caution = field, curiosity, caution
        self.amounts = np.zeros(len(field.expected))
        """The reward that knowing the node's mean is expected to add over the rounds left."""
        self.clarity = np.zeros(len(field.expected))
        """The share of that amount which one sample settles."""
        self.level = 0.0
        """The mean that the robot expects to end up with."""
        self.paid = 1.0
        """The regret so far, as far as the robot can tell."""

    def levels(self, nodes: Ints, left: int) -> Iterator[float]:
        """Appraise `nodes` against the level that it hopes for, then down to the best it knows."""
        best = self._field.best
        # A Newton step towards the level that exceeds the best by all that is to gain above it.
        level = max(self.level, best)
        gains, chances = self._appraise(nodes, level, left)
        self.level = max(best, level + (best + KAPPA * gains - level) / (1 + KAPPA * chances))
        for level in (self.level, (self.level + best) / 2, best):
            self._appraise(nodes, level, left)
            yield level

    def highest(self, nodes: Ints | Indices, most: int) -> Ints:
        """Those of `nodes` that have the most at stake."""
        if len(nodes) > most:
            nodes = nodes[self.amounts[nodes].argpartition(-most)[-most:]]
        return np.sort(nodes[self.amounts[nodes] > 0]).astype(np.int64)

    def _appraise(self, nodes: Ints, level: float, left: int) -> tuple[float, float]:
        field = self._field
        terms = level, left * self._curiosity, self._caution / self.paid
        plenty = POWER / (1.001 - field.prior.surprise)
        posterior = field.parts, field.expected, field.noises
        return _appraise(nodes, *posterior, *terms, plenty, RATE, self.amounts, self.clarity)


@kernel
def _appraise(
    nodes: Ints,
    parts: Floats,
    expected: Floats,
    noises: Floats,
    level: float,
    left: float,
    dread: float,
    plenty: float,
    rate: float,
    amounts: Floats,
    clarity: Floats,
) -> tuple[float, float]:
    """Returns the sums of the nodes' expected gains above `level`, and of their chances of one."""
    gains = chances = 0.0
    for node in nodes:
        gain = chance = 0.0
        for kind in range(2):
            part = parts[node, kind]
            z = (level - part[CENTRE]) / part[WIDTH]
            if z < 6 and part[WEIGHT] > 1e-14:
                mass = mass_above(z) - part[MASS_ABOVE_TOP]
                chance += part[WEIGHT] * mass
                gain += part[WEIGHT] * part[WIDTH] * (density(z) - part[DENSITY_AT_TOP] - z * mass)
        amounts[node] = 0.0
        if gain * left > 1e-4 and chance > 0:
            margin = gain / chance  # how far above the level it is, if it is above
            amount = gain * left * (1 + dread * margin * left)
            amounts[node] = plenty * math.log1p(amount / plenty)
            lead = level + margin - expected[node]
            clarity[node] = -math.expm1(-rate * lead * lead / noises[node])
            gains += gain
            chances += chance
    return gains, chances
