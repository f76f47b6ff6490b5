"""The value of looking: what each node may add to the best, and how soon samples would tell."""

import math
from collections.abc import Iterator

import numpy as np

from robot_gb import Mission
from robot_gb.base.arrays import Floats, Indices, Ints
from robot_gb.base.jit import kernel, subkernel
from robot_gb_controllers.scout.field import Field
from robot_gb_controllers.scout.posterior import excess

_HOPE = 1.0  # the share of the gains on offer by which the level exceeds the best known
_LEADER_WEIGHT = 3.0  # every other stake is reckoned against the leader's mean
_SAMPLE_WORTH = 0.65  # near the 1/2 of the Kullback-Leibler divergence between normal laws


class Stakes:
    """The arrays have an entry per node, and hold for the nodes and the level last appraised."""

    def __init__(self, mission: Mission, field: Field, curiosity: float, caution: float) -> None:
        self._field, self._curiosity, self._caution = field, curiosity, caution
        self._view = mission.detection.indptr, mission.detection.indices, mission.detection.data
        self._nodes_a_round = mission.size / mission.horizon
        self._totals = np.empty(mission.size)
        self.amounts = np.zeros(mission.size)
        """The reward that knowing the node's mean is expected to add over the rounds left."""
        self.clarity = np.zeros(mission.size)
        """The share of that amount which one sample settles."""
        self.level = 0.0
        """The mean that the robot hopes to end up with."""

    def levels(self, nodes: Ints, left: int) -> Iterator[float]:
        """Appraise `nodes` against the level hoped for, then lower, down to the best known."""
        field, best = self._field, self._field.best
        patient = field.belief.visits[field.leader] < field.tactics.patience * left
        terms = left, _LEADER_WEIGHT * patient
        # A Newton step towards the level that exceeds the best by all that is to gain above it.
        level = max(self.level, best)
        gains, chances = self._appraise(nodes, level, *terms)
        self.level = max(best, level + (best + _HOPE * gains - level) / (1 + _HOPE * chances))
        if abs(self.level - level) > (self.level - best) / 4:
            level = self.level
            self._appraise(nodes, level, *terms)
        self._thin(nodes)
        yield level
        self._appraise(nodes, (level + best) / 2, *terms)
        self._thin(nodes)
        yield (level + best) / 2
        self._appraise(nodes, best, left, 0.0)  # in full, so that no trip that pays is passed over
        yield best

    def highest(self, nodes: Ints | Indices, most: int) -> Ints:
        """Those of `nodes` that have the most at stake."""
        if len(nodes) > most:
            nodes = nodes[self.amounts[nodes].argpartition(-most)[-most:]]
        return np.sort(nodes[self.amounts[nodes] > 0]).astype(np.int64)

    def _appraise(
        self, nodes: Ints, level: float, left: int, leader_weight: float
    ) -> tuple[float, float]:
        field, tactics = self._field, self._field.tactics
        arrays = (
            nodes,
            field.parts,
            field.expected,
            field.noises,
            field.belief.count,
            self.amounts,
            self.clarity,
        )
        # No miss is ruinous that costs less than a sweep of the map, at about |V| / 3.
        ruinous_gap = max(tactics.ruin * math.sqrt(self._nodes_a_round), self._nodes_a_round / 3)
        terms = level, field.prior.average, ruinous_gap, left, field.leader
        curiosity, caution = self._curiosity * tactics.curiosity, self._caution * tactics.caution
        peak = tactics.peak * field.prior.likeness
        unseen = tactics.unseen * max(0.0, 1 - self._nodes_a_round)  # given time to see them all
        return _appraise(*arrays, *terms, curiosity, caution, peak, unseen, leader_weight)

    def _thin(self, nodes: Ints) -> None:
        if (crowd := self._field.tactics.crowd) < math.inf:
            _thin(nodes, *self._view, self.amounts, self._totals, crowd)


@kernel
def _appraise(
    nodes: Ints,
    parts: Floats,
    expected: Floats,
    noises: Floats,
    count: Ints,
    amounts: Floats,
    clarity: Floats,
    level: float,
    average: float,
    ruinous_gap: float,
    left: int,
    leader: int,
    curiosity: float,
    caution: float,
    peak: float,
    unseen: float,
    leader_weight: float,
) -> tuple[float, float]:
    """Returns the sums of the nodes' expected gains above `level`, and of their chances of one."""
    gains = chances = 0.0
    for node in nodes:
        amounts[node] = 0.0
        gain, chance = excess(parts, node, level)
        if gain * left <= 1e-5 or chance <= 0:
            continue
        gains += gain
        chances += chance
        if node == leader and not leader_weight:
            continue
        amount = curiosity * gain * (leader_weight if node == leader else 1.0)
        settled = amount * _clarity(level + gain / chance - expected[node], noises[node])
        # A ruinous miss is a stake of its own, for far fewer samples rule it out.
        bar = level + ruinous_gap
        gain, chance = excess(parts, node, bar)
        if gain > 0 and chance > 0:
            # Peaks and unseen nodes are cheap to settle, and a smooth prior underrates both.
            height = min(max(expected[node] - average, 0.0) / max(level - average, 1e-9), 1.0)
            extra = peak * height * height + unseen * (count[node] == 0)
            risk = caution * (1 + extra) * (gain + chance * ruinous_gap)
            amount += risk
            settled += risk * _clarity(bar + gain / chance - expected[node], noises[node])
        amounts[node], clarity[node] = amount * left, settled / amount
    return gains, chances


@subkernel
def _clarity(lead: float, noise: float) -> float:
    """How much one sample does to show that a mean is not `lead` higher than it seems."""
    return -math.expm1(-_SAMPLE_WORTH * lead * lead / noise)


@kernel
def _thin(
    nodes: Ints,
    indptr: Indices,
    indices: Indices,
    chances: Floats,
    amounts: Floats,
    totals: Floats,
    crowd: float,
) -> None:
    """Shrink stakes that have many others in view: those will be cheap to settle later too."""
    for node in nodes:
        total = 0.0
        if amounts[node] > 0:
            for edge in range(indptr[node], indptr[node + 1]):
                total += chances[edge] * amounts[indices[edge]]
        totals[node] = total
    for node in nodes:
        amounts[node] /= 1 + totals[node] / crowd
