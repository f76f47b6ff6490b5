"""The least mean dirt that robots could keep up if travel were free."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from robot_gb.rewards.schedule import Schedule


def lower_bound(truth: Mapping[str, Any], rounds: int) -> float:
    """Over the first rounds of a simulated run.

    At work it is `sum(sqrt(rate))^2 / 2`, divided among the robots. Dirt that falls between two
    of the truth's `shifts` lies at least until the next begins. Time at the charger is ignored.
    """
    rates, rounds = Schedule.of(truth), max(1, rounds)
    # Work begins and ends after these rounds, in turn.
    changes = (truth.get("shifts", np.array([[1, rounds]])) - [1, 0]).ravel().clip(0, rounds)
    cuts = np.unique(np.r_[rates.after.clip(0, rounds), changes, rounds])
    starts, lengths = cuts[:-1], np.diff(cuts).astype(np.float64)
    periods = np.searchsorted(rates.after, starts, "right") - 1
    passed = np.searchsorted(changes, starts, "right")
    working = rates.for_each_period(lambda means: np.sqrt(means).sum(axis=1) ** 2 / 2)[periods]
    falling = rates.for_each_period(lambda means: means.sum(axis=1))[periods]
    resting = falling * (np.r_[changes, rounds][passed] - starts - lengths / 2)
    dirt = np.where(passed % 2, working / int(truth.get("robots", 1)), resting)
    return float(dirt @ lengths / rounds)
