"""Means that change. A stay costs one set of draws for each change that it spans."""

from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Ints, Records, read_only
from robot_gb.base.jit import long_kernel, subkernel
from robot_gb.control.laying_out import Order, Place
from robot_gb.rewards.drift import Drift, best_sums
from robot_gb.rewards.observation import DOCK
from robot_gb.rewards.payment import paid_rounds
from robot_gb.rewards.schedule import Schedule, mean_in, period_of
from robot_gb_sim.truth.draws import State
from robot_gb_sim.truth.drive import (
    Result,
    Task,
    Terms,
    Truth,
    Used,
    drive,
    every_sample,
    with_tolls,
)
from robot_gb_sim.truth.fixed import samples, sigmas_of


class _Facts(NamedTuple):
    schedule: Schedule
    sigmas: Floats
    low: float
    high: float


class DriftTruth(Truth):
    whole_stays = True

    def __init__(self, model: Drift, terms: Terms) -> None:
        schedule, size = terms.schedule, len(terms.schedule.columns)
        self.kernel, self.breaks = _drive, schedule.after[1:]
        self.facts = self._facts = _Facts(schedule, sigmas_of(model, size), *model.range)
        self.bottom, self._tolls = model.range[0], terms.tolls if terms.tolls.any() else None
        self._best = best_sums(schedule, terms.robots, self.bottom) / terms.robots
        self._paid_until = np.zeros(size * (terms.robots > 1), np.int64)

    def regrets(self, legs: Records, edges: Indices) -> Floats:
        """Each robot on a sortie is held to an equal share of each round's best nodes."""
        regrets = np.zeros(len(legs))
        _score(self._facts, self._best, self._paid_until, read_only(legs), regrets)
        return with_tolls(regrets, self._tolls, edges)


@long_kernel
def _score(facts: _Facts, best: Floats, paid_until: Ints, legs: Records, regrets: Floats) -> None:
    schedule = facts.schedule
    for index in range(len(legs)):
        leg = legs[index]
        if leg["state"] >= DOCK:
            continue
        node, rounds, period = leg["node"], leg["rounds"], period_of(schedule, leg["round"])
        paid = paid_rounds(paid_until, node, rounds, leg["round"] + rounds - 1)
        regret = paid * (best[period] - mean_in(schedule, period, node))
        regret += (rounds - paid) * (best[period] - facts.low)
        arrived = leg["round"] - 1
        left = arrived - leg["travel"]
        while arrived > left:
            since = max(left, schedule.after[period])
            regret += (arrived - since) * (best[period] - facts.low)
            arrived, period = since, period - 1
        regrets[index] = regret


@subkernel
def _observe(
    facts: _Facts, state: State, node: int, count: int, now: int
) -> tuple[State, float, float]:
    mean = mean_in(facts.schedule, period_of(facts.schedule, now), node)
    return samples(state, count, mean, facts.sigmas[node], facts.low, facts.high)


@long_kernel
def _drive(facts: _Facts, task: Task, order: Order, place: Place, used: Used, until: int) -> Result:
    return drive(_observe, every_sample, facts, task, order, place, used, until)
