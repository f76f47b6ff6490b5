"""The samples that scout goes by: all of the belief's, unless the earlier ones are out of date."""

from typing import NamedTuple

import numpy as np

from robot_gb import Belief
from robot_gb.base.arrays import Floats, Ints, read_only
from robot_gb_controllers.scout.tuning import Tuning


class Samples(NamedTuple):
    """For each node: how many, their mean, and the sum of their squared deviations from it."""

    counts: Ints
    means: Floats
    deviations: Floats

    def at(self, nodes: Ints) -> "Samples":
        return Samples(self.counts[nodes], self.means[nodes], self.deviations[nodes])


class Memory:
    """Tells the samples that the belief held when scout started from the fresh ones."""

    def __init__(self, belief: Belief, tuning: Tuning) -> None:
        self._tuning, size = tuning, len(belief.count)
        self._all = Samples(belief.count, belief.mean, belief.deviations)
        self.trusted = self.fresh = self._all
        self._earlier: Samples | None = None
        if belief.count.any():
            self._earlier = self._all.at(np.arange(size))
            self._fresh = Samples(np.zeros(size, np.int64), np.zeros(size), np.zeros(size))
            self.fresh = Samples._make(map(read_only, self._fresh))
        # A controller also starts in mid-run, after a swap or a closed door.
        self._loaded = not belief.rounds or belief.visits.sum() > belief.rounds * belief.team.size

    @property
    def may_be_outdated(self) -> bool:
        """Whether some trusted samples come from another run."""
        return bool(self._loaded) and self.trusted is not self.fresh

    def update(self, nodes: Ints) -> None:
        """Take in the belief's new samples of these nodes."""
        if self._earlier is None:
            return
        whole, earlier = self._all.at(nodes), self._earlier.at(nodes)
        counts = whole.counts - earlier.counts
        change = (whole.means - earlier.means) * whole.counts / np.maximum(counts, 1)
        between = change**2 * counts * earlier.counts / np.maximum(whole.counts, 1)
        self._fresh.counts[nodes] = counts
        self._fresh.means[nodes] = (earlier.means + change) * (counts > 0)
        self._fresh.deviations[nodes] = (whole.deviations - earlier.deviations - between).clip(0)

    def drop_if_outdated(self, nodes: Ints, noises: Floats, binary: bool) -> bool:
        """Trust only fresh samples from now on, if they contradict the earlier at any of `nodes`.

        One change is enough, since the next may be anywhere, and a new search costs far less than
        a missed best place. Returns whether the earlier samples were dropped just now.
        """
        if self._earlier is None or self.trusted is self.fresh:
            return False
        nodes = nodes[(self.fresh.counts[nodes] > 0) & (self._earlier.counts[nodes] > 0)]
        fresh, earlier, noise = self.fresh.at(nodes), self._earlier.at(nodes), noises[nodes]
        if binary:  # the larger variance, or one success at a poor node would look like a change
            chance = np.clip(0.5, *np.sort([fresh.means, earlier.means], axis=0))
            noise = chance * (1 - chance)
        error = np.sqrt(noise * (1 / fresh.counts + 1 / earlier.counts))
        slack = self._tuning.significance * error + self._tuning.tolerance * np.sqrt(noise)
        if (abs(fresh.means - earlier.means) > slack).any():
            self.trusted = self.fresh
        return self.trusted is self.fresh
