"""Dirt that comes back. A node's dirt is drawn only when it is seen or swept."""

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Ints, Records, read_only
from robot_gb.base.jit import kernel, subkernel
from robot_gb.graph.edges import NO_EDGE, find_edge
from robot_gb.rewards.dirt import Dirtfall
from robot_gb_sim.engine.scenario import Scenario
from robot_gb_sim.truth.draws import poisson, state_at, uniform


class RegrowModel:
    whole_stays = False

    def __init__(self, scenario: Scenario) -> None:
        size, self._fall = scenario.mission.size, Dirtfall.of(scenario.truth)
        self.drive, self.facts = _drive, (*self._fall, np.zeros(size), np.zeros(size, np.int64))
        # The score has a clock of its own, since legs are scored some time after they are driven.
        self._last_visit, self._lying = np.zeros(size, np.int64), 0.0
        self._whole_floor = self._fall.rates.sum(axis=1, keepdims=True)

    def regrets(self, legs: Records, edges: Indices) -> Floats:
        """The expected dirt on the whole floor at the end of each round, summed over each leg."""
        costs = np.zeros(len(legs))
        self._lying = _score(
            *self._fall, self._whole_floor, self._last_visit, self._lying, read_only(legs), costs
        )
        return costs


@subkernel
def _fallen(after: Ints, rates: Floats, period: int, node: int, since: int, now: int) -> float:
    """The mean dirt that a node gains after round `since`, up to `now`, which is in `period`."""
    dirt = 0.0
    while after[period] > since:
        dirt += rates[period, node] * (now - after[period])
        now, period = after[period], period - 1
    return float(dirt + rates[period, node] * (now - since))


@subkernel
def _period_of(after: Ints, period: int, round: int) -> int:
    while period + 1 < len(after) and after[period + 1] < round:
        period += 1
    return period


@kernel
def _drive(
    move_indptr: Indices,
    move_indices: Indices,
    view_indptr: Indices,
    view_indices: Indices,
    chances: Floats,
    key: int,
    after: Ints,
    rates: Floats,
    dirt: Floats,
    drawn_until: Ints,
    legs: Records,
    sightings: Records,
    legs_used: int,
    sightings_used: int,
    nodes: Ints,
    stays: Ints,
    here: int,
    now: int,
    until: int,
) -> tuple[int, int, int, int]:
    """A leg a round. Stops at an illegal move, after `until`, or when the buffers are full."""
    period = 0
    for index in range(len(nodes)):
        node = nodes[index]
        if node != here and find_edge(move_indptr, move_indices, here, node) == NO_EDGE:
            break
        for _ in range(stays[index]):
            if now >= until or max(legs_used, sightings_used) >= len(legs):
                return legs_used, sightings_used, here, now
            state, first = state_at(key, now), sightings_used
            here, now = node, now + 1
            period = _period_of(after, period, now)
            for edge in range(view_indptr[node], view_indptr[node + 1]):
                other = int(view_indices[edge])
                state, luck = uniform(state)
                if luck < chances[edge] or other == node:
                    mean = _fallen(after, rates, period, other, drawn_until[other], now)
                    state, fresh = poisson(state, mean)
                    dirt[other], drawn_until[other] = dirt[other] + fresh, now
                if luck < chances[edge]:
                    seen = sightings[sightings_used]
                    seen["node"], seen["count"] = other, 1
                    seen["total"], seen["squares"] = dirt[other], dirt[other] * dirt[other]
                    sightings_used += 1
            leg = legs[legs_used]
            leg["round"], leg["node"], leg["rounds"] = now, node, 1
            leg["sightings"], leg["reward"] = sightings_used - first, dirt[node]
            dirt[node] = 0.0
            legs_used += 1
    return legs_used, sightings_used, here, now


@kernel
def _score(
    after: Ints,
    rates: Floats,
    whole_floor: Floats,
    last_visit: Ints,
    lying: float,
    legs: Records,
    costs: Floats,
) -> float:
    period = 0
    for index in range(len(legs)):
        node, first = legs[index]["node"], legs[index]["round"]
        for now in range(first, first + legs[index]["rounds"]):
            period = _period_of(after, period, now)
            lying += whole_floor[period, 0]
            lying = max(0.0, lying - _fallen(after, rates, period, node, last_visit[node], now))
            last_visit[node] = now
            costs[index] += lying
    return lying
