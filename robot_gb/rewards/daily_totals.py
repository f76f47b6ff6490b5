"""Adds up dirt that falls in the same way every day."""

import math

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.base.jit import subkernel
from robot_gb.rewards.hours import HOURS


def running_totals(falls: Floats) -> Floats:
    """Each row of `falls` divides a day into even steps. These begin with 0, at midnight."""
    return np.ascontiguousarray(np.c_[np.zeros(len(falls)), falls.cumsum(axis=1)])


@subkernel
def fallen_between(totals: Floats, row: int, since: float, until: float) -> float:
    """The times are in hours from some midnight, as `Hours.at` gives them."""
    return _fallen_by(totals, row, until) - _fallen_by(totals, row, since)


@subkernel
def _fallen_by(totals: Floats, row: int, time: float) -> float:
    steps, days = totals.shape[1] - 1, math.floor(time * (1 / HOURS))
    place = (time - days * HOURS) * (steps * (1 / HOURS))
    step = min(int(place), steps - 1)
    before, after = totals[row, step], totals[row, step + 1]
    return float(days * totals[row, steps] + before + (after - before) * (place - step))
