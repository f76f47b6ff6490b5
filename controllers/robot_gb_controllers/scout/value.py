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

_HOPE = 1.0  # the share of the gains on offer by which the level exceeds the best known
_RUIN = 4.0  # a loss counts as large from so many times the regret so far
_PLENTY = 5.0  # in a sweep, stakes grow slowly past this, so that no hole is left for a richer spot
_PATIENCE = 0.01  # in a sweep, the share of the time for which measuring the leader may come first
_LEADER_WEIGHT = 1.5  # every other stake is reckoned against the leader's mean
_SAMPLE_WORTH = 0.6  # near the 1/2 of the Kullback-Leibler divergence between normal laws
_NO_LIMIT = 1e30


class Stakes:
    """The arrays have an entry per node, and hold for the nodes and the level last appraised."""

    def __init__(self, field: Field, curiosity: float, caution: float) -> None:
        self._field, self._weights = field, (curiosity, caution)
        self.amounts = np.zeros(len(field.expected))
        """The reward that knowing the node's mean is expected to add over the rounds left."""
        self.clarity = np.zeros(len(field.expected))
        """The share of that amount which one sample settles."""
        self.level = 0.0
        """The mean that the robot hopes to end up with."""
        self.paid = 1.0
        """The regret so far, as far as the robot can tell."""

    def levels(self, nodes: Ints, left: int) -> Iterator[float]:
        """Appraise `nodes` against the level hoped for, then lower, down to the best known."""
        field, best = self._field, self._field.best
        plenty = _NO_LIMIT if field.flat else _PLENTY
        patient = field.flat or field.belief.visits[field.leader] < _PATIENCE * left
        terms = left, plenty, _LEADER_WEIGHT * patient
        # A Newton step towards the level that exceeds the best by all that is to gain above it.
        level = max(self.level, best)
        gains, chances = self._appraise(nodes, level, *terms)
        self.level = max(best, level + (best + _HOPE * gains - level) / (1 + _HOPE * chances))
        if abs(self.level - level) > (self.level - best) / 4:
            level = self.level
            self._appraise(nodes, level, *terms)
        yield level
        self._appraise(nodes, (level + best) / 2, *terms)
        yield (level + best) / 2
        self._appraise(nodes, best, left, _NO_LIMIT, 0.0)  # nothing worth its cost is passed over
        yield best

    def highest(self, nodes: Ints | Indices, most: int) -> Ints:
        """Those of `nodes` that have the most at stake."""
        if len(nodes) > most:
            nodes = nodes[self.amounts[nodes].argpartition(-most)[-most:]]
        return np.sort(nodes[self.amounts[nodes] > 0]).astype(np.int64)

    def _appraise(
        self, nodes: Ints, level: float, left: int, plenty: float, leader_weight: float
    ) -> tuple[float, float]:
        field = self._field
        arrays = nodes, field.parts, field.expected, field.noises, self.amounts, self.clarity
        terms = level, left, *self._weights, _RUIN * self.paid, plenty
        sums = _appraise(*arrays, *terms)
        self.amounts[field.leader] *= leader_weight
        return sums


@kernel
def _appraise(
    nodes: Ints,
    parts: Floats,
    expected: Floats,
    noises: Floats,
    amounts: Floats,
    clarity: Floats,
    level: float,
    left: int,
    curiosity: float,
    caution: float,
    ruin: float,
    plenty: float,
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
        if gain * left > 1e-5 and chance > 0:
            margin = gain / chance  # how far above the level it is, if it is above
            amount = gain * left * (curiosity + caution / (1 + (ruin / (margin * left)) ** 2))
            amounts[node] = plenty * math.log1p(amount / plenty)
            lead = level + margin - expected[node]
            clarity[node] = -math.expm1(-_SAMPLE_WORTH * lead * lead / noises[node])
            gains += gain
            chances += chance
    return gains, chances
