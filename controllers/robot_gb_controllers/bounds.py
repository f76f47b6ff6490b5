"""The upper confidence bound that the paper's controllers share."""

import math

import numpy as np

from robot_gb import Controller
from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.jit import kernel, subkernel
from robot_gb.base.settings import NonNegative


class BoundController(Controller):
    scale: NonNegative = 1.0
    """Multiplies the confidence radius, sqrt(log t / n)."""
    tour: bool = True
    """Begin by visiting every node. If not, the nearest unobserved node goes first."""


@subkernel
def upper_bound(mean: float, count: int, scale: float, log_t: float) -> float:
    return mean + scale * math.sqrt(log_t / count) if count else np.inf


@subkernel
def log_time(rounds: int) -> float:
    return math.log(max(2, rounds))


@kernel
def fill_bounds(mean: Floats, count: Ints, scale: float, rounds: int, bounds: Floats) -> None:
    log_t = log_time(rounds)
    for node in range(len(bounds)):
        bounds[node] = upper_bound(mean[node], count[node], scale, log_t)


def finite_top(bounds: Floats) -> float:
    """For OSSP on bounds, where an infinite one counts as the largest finite one."""
    top = bounds[bounds.argmax()]
    return float(top if top < np.inf else bounds.max(where=bounds < np.inf, initial=0.0))
