"""Dirt that comes back. A node's dirt is drawn only when it is seen or swept."""

from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Ints, Records, read_only
from robot_gb.base.jit import inlined, long_kernel
from robot_gb.control.laying_out import Order, Place
from robot_gb.rewards.observation import DOCK
from robot_gb.rewards.regrow import Regrow
from robot_gb.rewards.schedule import Schedule, period_of, summed
from robot_gb_sim.truth.draws import State, poisson
from robot_gb_sim.truth.drive import Observe, Result, Task, Terms, Truth, Used, drive, every_sample


class _Floor(NamedTuple):
    rates: Schedule
    dirt: Floats
    drawn_until: Ints


class _Account(NamedTuple):
    """The score has a clock of its own, since legs are scored some time after they are driven."""

    rates: Schedule
    whole_floor: Floats
    """The sum of each period's rates."""
    last_visit: Ints
    played: Ints
    """The last round of each robot's legs so far."""
    left_over: Floats
    """What lay at each node before round 1, until it is swept."""


class RegrowTruth(Truth):
    def __init__(self, model: Regrow, terms: Terms) -> None:
        rates, size = terms.schedule, len(terms.schedule.columns)
        first = np.zeros(size) if terms.stock is None else terms.stock
        self.kernel, self.facts = _drive, _Floor(rates, first.copy(), np.zeros(size, np.int64))
        clocks = np.zeros(size, np.int64), np.zeros(terms.robots, np.int64)
        self._account = _Account(
            rates, rates.for_each_period(lambda means: means.sum(axis=1)), *clocks, first.copy()
        )
        self._now, self._lying = 0, float(first.sum())

    def regrets(self, legs: Records, edges: Indices) -> Floats:
        """The expected dirt on the whole floor at the end of each round, summed over each leg.

        In a team a round's dirt goes to its first leg, and the others take off what they swept.
        """
        costs = np.zeros(len(legs))
        so_far = self._now, self._lying
        self._now, self._lying = _score(self._account, so_far, read_only(legs), costs)
        return costs


@inlined
def _observe(
    floor: _Floor, state: State, node: int, count: int, now: int
) -> tuple[State, float, float]:
    period = period_of(floor.rates, now)
    state, fresh = poisson(state, summed(floor.rates, period, node, floor.drawn_until[node], now))
    dirt = floor.dirt[node] + fresh
    floor.dirt[node], floor.drawn_until[node] = dirt, now
    return state, dirt, dirt * dirt


@inlined
def _collect(
    observe: Observe, floor: _Floor, state: State, node: int, own: tuple[int, float], now: int
) -> float:
    dirt = every_sample(observe, floor, state, node, own, now)
    floor.dirt[node] = 0.0
    return dirt


@long_kernel
def _drive(floor: _Floor, task: Task, order: Order, place: Place, used: Used, until: int) -> Result:
    return drive(_observe, _collect, floor, task, order, place, used, until)


@long_kernel
def _score(
    account: _Account, so_far: tuple[int, float], legs: Records, costs: Floats
) -> tuple[int, float]:
    (rates, whole_floor, last_visit, played, left_over), (now, lying) = account, so_far
    for index in range(len(legs)):
        leg = legs[index]
        node, end = leg["node"], leg["round"] + leg["rounds"] - 1
        played[leg["robot"]] = end
        # While one robot rests, others may still sweep.
        until = end if leg["state"] < DOCK else played.min()
        while now < until:
            period = period_of(rates, now + 1)
            last = min(until, rates.after[period + 1]) if period + 1 < len(rates.after) else until
            rounds, rate = float(last - now), whole_floor[period]
            costs[index] += rounds * (lying + rate * (rounds + 1) / 2)
            now, lying = last, lying + rate * rounds
        if leg["state"] < DOCK:
            fallen = summed(rates, period_of(rates, end), node, last_visit[node], end)
            swept, left_over[node] = min(lying, left_over[node] + fallen), 0.0
            costs[index] -= swept
            lying, last_visit[node] = lying - swept, end
    return now, lying
