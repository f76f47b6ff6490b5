"""The paper's model: a place pays for ever. A stay of any length costs one set of draws."""

import math
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Ints, Records, read_only
from robot_gb.base.given import Given
from robot_gb.base.held import Held
from robot_gb.base.jit import inlined, kernel, long_kernel, subkernel
from robot_gb.control.laying_out import Order, Place
from robot_gb.rewards.fixed import Fixed
from robot_gb.rewards.model import RewardModel, best_sum
from robot_gb.rewards.observation import DOCK, WORK
from robot_gb.rewards.payment import paid_rounds
from robot_gb_sim.truth.draws import State, binomial, chi_square, normal
from robot_gb_sim.truth.drive import (
    Result,
    Solo,
    Task,
    Terms,
    Truth,
    Used,
    drive,
    drive_alone,
    every_sample,
    with_tolls,
)

_BERNOULLI = -1.0  # in place of sigma


class _Facts(NamedTuple):
    laws: Floats
    """Each node's mean and sigma, side by side."""
    low: float
    high: float


class FixedTruth(Truth):
    whole_stays = True

    def __init__(self, model: Fixed, terms: Terms) -> None:
        means = terms.schedule.means_at(1)
        laws = np.column_stack([means, sigmas_of(model, len(means))])
        self.kernel, self.facts = _drive, _Facts(read_only(laws), *model.range)
        self.solo_kernel = _drive_alone
        self.bottom, self._tolls = model.range[0], terms.tolls if terms.tolls.any() else None
        best = best_sum(means, terms.robots, self.bottom) / terms.robots
        self._gaps, self._widest_gap = best - means, best - self.bottom
        self._paid_until = np.zeros(len(means) * (terms.robots > 1), np.int64)

    def regrets(self, legs: Records, edges: Indices) -> Floats:
        """Each robot on a sortie is held to an equal share of the best nodes."""
        regrets = np.empty(len(legs))
        _score(self._gaps, self._widest_gap, self._paid_until, read_only(legs), regrets)
        return with_tolls(regrets, self._tolls, edges)


def sigmas_of(model: RewardModel, size: int) -> Floats:
    """Each node's noise, as `samples` takes it."""
    sigma = model.sigma.value if isinstance(model.sigma, Given) else model.sigma or 0.0
    return np.full(size, _BERNOULLI if model.noise == "bernoulli" else sigma, np.float64)


@long_kernel
def _score(gaps: Floats, widest: float, paid_until: Ints, legs: Records, regrets: Floats) -> None:
    for index in range(len(legs)):
        leg, regret = legs[index], 0.0
        if leg["state"] < DOCK:
            node, rounds = leg["node"], leg["rounds"]
            paid = paid_rounds(paid_until, node, rounds, leg["round"] + rounds - 1)
            regret = paid * gaps[node] + (leg["travel"] + rounds - paid) * widest
        regrets[index] = regret


@inlined
def _observe(
    facts: _Facts, state: State, node: int, count: int, now: int
) -> tuple[State, float, float]:
    return samples(state, count, facts.laws[node, 0], facts.laws[node, 1], facts.low, facts.high)


@long_kernel
def _drive(facts: _Facts, task: Task, order: Order, place: Place, used: Used, until: int) -> Result:
    return drive(_observe, every_sample, facts, task, order, place, used, until)


@kernel
def _drive_alone(
    run: Held[tuple[_Facts, Solo]], nodes: Ints, stays: Ints, until: int
) -> tuple[int, int]:
    facts, solo = run.value
    return drive_alone(_observe, every_sample, facts, solo, (nodes, stays, WORK), until)


@subkernel
def samples(
    state: State, count: int, mean: float, sigma: float, low: float, high: float
) -> tuple[State, float, float]:
    """The sum and the sum of squares of `count` samples, from their exact laws."""
    if sigma == _BERNOULLI:
        state, highs = binomial(state, count, (mean - low) / (high - low))
        lows = count - highs
        return state, highs * high + lows * low, highs * high * high + lows * low * low
    state, error = normal(state)
    total = count * mean + sigma * math.sqrt(count) * error
    if count == 1:
        return state, total, total * total
    state, scatter = chi_square(state, count - 1)
    return state, total, total * total / count + sigma * sigma * scatter
