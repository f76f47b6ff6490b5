"""The true rates of a run in which dirt comes back, and what follows from them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Ints


class Dirtfall(NamedTuple):
    """`rates[k]` is the mean dirt that each node gains a round, after round `after[k]`."""

    after: Ints
    rates: Floats

    @classmethod
    def of(cls, truth: Mapping[str, Any]) -> "Dirtfall":
        """From the `truth` of a scenario or of a stored, simulated run."""
        means = truth["means"]
        return cls(
            np.array([0, *(round - 1 for round in truth.get("change_rounds", ()))], np.int64),
            np.array([means, *truth.get("changed_means", ())], np.float64),
        )

    def rates_at(self, round: float) -> Floats:
        rates: Floats = self.rates[max(0, int(np.searchsorted(self.after, round)) - 1)]
        return rates

    def lying(self, last_visit: Ints, round: float) -> Floats:
        """The expected dirt at each node when `round` ends, given the last visits until then."""
        dirt = np.zeros(len(last_visit))
        for after, end, rates in zip(self.after, self._ends(round), self.rates, strict=True):
            if end > after:
                dirt += rates * np.maximum(0, end - np.maximum(last_visit, after))
        return dirt

    def floor(self, rounds: int) -> float:
        """`sum(sqrt(rate))^2 / 2`, averaged over the first rounds.

        It is the least mean dirt that a robot with free travel could keep up.
        """
        shares = np.maximum(0, self._ends(max(1, rounds)) - self.after) / max(1, rounds)
        return float(shares @ np.sqrt(self.rates).sum(axis=1) ** 2 / 2)

    def _ends(self, round: float) -> Floats:
        return np.asarray(np.minimum(np.r_[self.after[1:], np.inf], round))
