"""The rates of dirt as they are now. The belief's are averages over the whole run."""

import math

import numpy as np
from scipy.sparse import eye_array

from robot_gb import Belief, Mission
from robot_gb.base.arrays import Floats, read_only
from robot_gb.base.jit import kernel

_LONG_LAPS, _SHORT_LAPS = 16, 2  # how long the two memories last
_SURPRISE = 4.0  # standard deviations
_PRIOR_GRAINS = 2.0  # how much dirt the surroundings' rate counts for in a node's own


class Rates:
    """Keeps a long and a short memory of each node, each as rows of dirt and of rounds."""

    def __init__(self, mission: Mission, belief: Belief, lap: float) -> None:
        self._lap = lap
        self.around = (mission.world.moves + eye_array(mission.size)).tocsr()
        """Times a column, it gives the sums over each node and its neighbours."""
        self._known = _totals(belief)
        rounds = np.maximum(1, belief.count)
        self._long = self._known * np.minimum(1, _LONG_LAPS * lap / rounds)
        self._short = self._known * np.minimum(1, _SHORT_LAPS * lap / rounds)
        self.grain = 1.0
        """The least amount of dirt that was seen. A real robot's may be far below 1."""
        self.rates = self._smoothed()

    def learn(self, belief: Belief) -> Floats:
        """Take in what the belief has gained since the last call, and return the new dirt."""
        totals = _totals(belief)
        news, self._known = totals - self._known, totals
        self.grain = news[0].min(initial=self.grain, where=news[0] > 1e-6 * (totals[0] + 1e-3))
        for memory, laps in ((self._long, _LONG_LAPS), (self._short, _SHORT_LAPS)):
            memory *= np.exp(-news[1] / (laps * self._lap))
            memory += news
            np.maximum(memory, 0, out=memory)  # a real sensor can read less than it did before
        # A spill looks like a high rate, until the next reading finds that no more has come.
        stopped = (self._surprise(self._short, news) < 0) & (news[1] > 0)
        np.copyto(self._short, news.clip(0), where=stopped)
        changed = self._surprise(self._long, self._short) != 0
        np.copyto(self._long, self._short, where=changed)
        self.rates = self._smoothed()
        return np.asarray(news[0])

    def unexplained(self, seen: Floats, expected: Floats) -> Floats:
        """The dirt seen at each node less that expected, or 0 where chance can explain that."""
        return _unexplained(read_only(seen), expected, self.grain)

    def _surprise(self, older: Floats, newer: Floats) -> Floats:
        """The newer memory's unexplained dirt, at each node and its neighbours together."""
        expected = older[0] * newer[1] / np.maximum(1, older[1])
        return self.unexplained(self.around @ newer[0], self.around @ expected)

    def _smoothed(self) -> Floats:
        """Where little has fallen yet, a node borrows from ever wider surroundings."""
        own, prior = self._long.T, _PRIOR_GRAINS * self.grain
        near = np.asarray(self.around @ own)
        wide = np.asarray(self.around @ near) / 2  # it counts most nodes twice
        rates = (self._long[0].sum() + prior) / (self._long[1].sum() + 1)
        for evidence in (wide, near, own):
            rates = (evidence[:, 0] + prior) / (evidence[:, 1] + prior / rates)
        return np.asarray(rates)


def _totals(belief: Belief) -> Floats:
    return np.array([(belief.low + belief.span * belief.mean) * belief.count, belief.count])


@kernel
def _unexplained(seen: Floats, expected: Floats, grain: float) -> Floats:
    surplus = np.empty(len(seen))
    for index in range(len(seen)):
        # Twice the root of a Poisson count, plus 3/8, has a variance near 1 (Anscombe, 1948).
        found, due = max(0.0, seen[index]) / grain, max(0.0, expected[index]) / grain
        deviations = 2 * abs(math.sqrt(found + 3 / 8) - math.sqrt(due + 3 / 8))
        surplus[index] = (seen[index] - expected[index]) * (deviations > _SURPRISE)
    return surplus
