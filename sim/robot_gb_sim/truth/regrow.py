"""Dirt that comes back. A node's dirt is drawn only when it is seen or swept."""

from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Ints, Records, read_only
from robot_gb.base.jit import inlined, kernel
from robot_gb.rewards.regrow import Regrow
from robot_gb.rewards.schedule import Schedule, period_of, summed
from robot_gb_sim.truth.draws import State, poisson
from robot_gb_sim.truth.drive import Log, Progress, Terrain, Truth, drive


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


class RegrowTruth(Truth):
    def __init__(self, model: Regrow, rates: Schedule, tolls: Floats, seed: int) -> None:
        size = rates.means.shape[1]
        self.kernel, self.facts = _drive, _Floor(rates, np.zeros(size), np.zeros(size, np.int64))
        self._account = _Account(rates, rates.means.sum(axis=1), np.zeros(size, np.int64))
        self._lying = 0.0

    def regrets(self, legs: Records, edges: Indices) -> Floats:
        """The expected dirt on the whole floor at the end of each round, summed over each leg."""
        costs = np.zeros(len(legs))
        self._lying = _score(self._account, self._lying, read_only(legs), costs)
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
    floor: _Floor, state: State, node: int, unseen: int, observed: float, now: int
) -> float:
    dirt = _observe(floor, state, node, 1, now)[1] if unseen else observed
    floor.dirt[node] = 0.0
    return dirt


@kernel
def _drive(
    floor: _Floor,
    terrain: Terrain,
    log: Log,
    plan: tuple[Ints, Ints],
    progress: Progress,
    until: int,
) -> Progress:
    return drive(_observe, _collect, floor, terrain, log, plan, progress, until)


@kernel
def _score(account: _Account, lying: float, legs: Records, costs: Floats) -> float:
    rates, whole_floor, last_visit = account
    for index in range(len(legs)):
        node, first = legs[index]["node"], legs[index]["round"]
        for now in range(first, first + legs[index]["rounds"]):
            period = period_of(rates, now)
            lying += whole_floor[period]
            lying = max(0.0, lying - summed(rates, period, node, last_visit[node], now))
            last_visit[node] = now
            costs[index] += lying
    return lying
