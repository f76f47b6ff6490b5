"""The rates of dirt as they are now. The belief's are averages over the whole run."""

import numpy as np
from scipy.sparse import eye_array

from robot_gb import Belief, Mission
from robot_gb.base.arrays import Floats, Mask

_LONG_LAPS, _SHORT_LAPS = 16, 2  # how long the two memories last
_SURPRISE = 4.0  # standard deviations
_PRIOR_GRAINS = 2.0  # how much dirt the surroundings' rate counts for in a node's own


class Rates:
    """Keeps a long and a short memory of each node, each as rows of dirt and of rounds."""

    def __init__(self, mission: Mission, belief: Belief, lap: int) -> None:
        self._belief, self._lap = belief, lap
        self._around = (mission.world.moves + eye_array(mission.size)).tocsr()
        self._known = self._totals()
        rounds = np.maximum(1, belief.count)
        self._long = self._known * np.minimum(1, _LONG_LAPS * lap / rounds)
        self._short = self._known * np.minimum(1, _SHORT_LAPS * lap / rounds)
        self._grain = 1.0  # the least amount of dirt; a real robot's may be far below 1

    def learn(self) -> Floats:
        """Take in what the belief has gained since the last call, and return the rates."""
        totals = self._totals()
        news, self._known = totals - self._known, totals
        self._grain = news[0].min(initial=self._grain, where=news[0] > 1e-6 * (totals[0] + 1e-3))
        for memory, laps in ((self._long, _LONG_LAPS), (self._short, _SHORT_LAPS)):
            memory *= np.exp(-news[1] / (laps * self._lap))
            memory += news
            np.maximum(memory, 0, out=memory)  # a real sensor can read less than it did before
        np.copyto(self._long, self._short, where=self._surprised())
        return self._smoothed()

    def _totals(self) -> Floats:
        belief = self._belief
        return np.array([(belief.low + belief.span * belief.mean) * belief.count, belief.count])

    def _surprised(self) -> Mask:
        expected = self._long[0] * self._short[1] / np.maximum(1, self._long[1])
        grains = self._around @ np.column_stack((expected, self._short[0])) / self._grain
        # Twice the root of a Poisson count, plus 3/8, has a variance near 1 (Anscombe, 1948).
        scores = 2 * np.sqrt(grains + 3 / 8)
        return np.asarray(np.abs(scores[:, 0] - scores[:, 1]) > _SURPRISE)

    def _smoothed(self) -> Floats:
        """Where little has fallen yet, a node borrows from ever wider surroundings."""
        own, prior = self._long.T, _PRIOR_GRAINS * self._grain
        near = np.asarray(self._around @ own)
        wide = np.asarray(self._around @ near) / 2  # it counts most nodes twice
        rates = (self._long[0].sum() + prior) / (self._long[1].sum() + 1)
        for evidence in (wide, near, own):
            rates = (evidence[:, 0] + prior) / (evidence[:, 1] + prior / rates)
        return np.asarray(rates)
