"""The rates of dirt as they are now. The belief's are averages over the whole run."""

import numpy as np
from scipy.sparse import eye_array

from robot_gb import Belief, Mission
from robot_gb.base.arrays import Floats, Ints
from robot_gb.rewards.dirt_knowledge import DirtKnowledge

_LONG_LAPS, _SHORT_LAPS = 16, 2  # how long the two memories last
_SURPRISE = 4.0  # standard deviations
_PRIOR_GRAINS = 2.0  # how much dirt the surroundings' rate counts for in a node's own


class Rates:
    """Keeps a long and a short memory of each node, each as rows of dirt and of rounds."""

    def __init__(self, mission: Mission, belief: Belief, lap: float) -> None:
        self._lap = lap
        self._around = (mission.world.moves + eye_array(mission.size)).tocsr()
        self._known = _totals(belief)
        rounds = np.maximum(1, belief.count)
        self._long = self._known * np.minimum(1, _LONG_LAPS * lap / rounds)
        self._short = self._known * np.minimum(1, _SHORT_LAPS * lap / rounds)
        self._grain = 1.0  # the least amount of dirt; a real robot's may be far below 1
        self.rates = self._smoothed()

    def learn(self, belief: Belief) -> Floats:
        """Take in what the belief has gained since the last call, and return the rates."""
        totals = _totals(belief)
        news, self._known = totals - self._known, totals
        self._grain = news[0].min(initial=self._grain, where=news[0] > 1e-6 * (totals[0] + 1e-3))
        for memory, laps in ((self._long, _LONG_LAPS), (self._short, _SHORT_LAPS)):
            memory *= np.exp(-news[1] / (laps * self._lap))
            memory += news
            np.maximum(memory, 0, out=memory)  # a real sensor can read less than it did before
        # A spill looks like a high rate, until the next reading finds that no more has come.
        stopped = (self._surprise(self._short, news) < -_SURPRISE) & (news[1] > 0)
        np.copyto(self._short, news.clip(0), where=stopped)
        changed = np.abs(self._surprise(self._long, self._short)) > _SURPRISE
        np.copyto(self._long, self._short, where=changed)
        self.rates = self._smoothed()
        return self.rates

    def spills(self, belief: Belief, last_visit: Ints) -> Floats:
        """Dirt seen lying at a node that its rate cannot explain, in rounds' worth of that rate."""
        seen = belief.knowledge
        if not isinstance(seen, DirtKnowledge):
            return np.zeros(len(last_visit))
        ages = seen.last_seen - last_visit
        expected = self.rates * ages.clip(0)
        spilt = (ages > 0) & (self._deviations(seen.lying, expected) > _SURPRISE)
        return np.where(spilt, (seen.lying - expected) / self.rates, 0)

    def _surprise(self, older: Floats, newer: Floats) -> Floats:
        """How far the newer memory is above the older, at each node and its neighbours."""
        expected = older[0] * newer[1] / np.maximum(1, older[1])
        return self._deviations(self._around @ newer[0], self._around @ expected)

    def _deviations(self, dirt: Floats, expected: Floats) -> Floats:
        # Twice the root of a Poisson count, plus 3/8, has a variance near 1 (Anscombe, 1948).
        seen, due = (np.sqrt(each.clip(0) / self._grain + 3 / 8) for each in (dirt, expected))
        return np.asarray(2 * (seen - due))

    def _smoothed(self) -> Floats:
        """Where little has fallen yet, a node borrows from ever wider surroundings."""
        own, prior = self._long.T, _PRIOR_GRAINS * self._grain
        near = np.asarray(self._around @ own)
        wide = np.asarray(self._around @ near) / 2  # it counts most nodes twice
        rates = (self._long[0].sum() + prior) / (self._long[1].sum() + 1)
        for evidence in (wide, near, own):
            rates = (evidence[:, 0] + prior) / (evidence[:, 1] + prior / rates)
        return np.asarray(rates)


def _totals(belief: Belief) -> Floats:
    return np.array([(belief.low + belief.span * belief.mean) * belief.count, belief.count])
