"""The paper's model: a place pays for ever. A stay of any length costs one set of draws."""

import math

from robot_gb.base.arrays import Floats, Indices, Ints, Records
from robot_gb.base.jit import long_kernel, subkernel
from robot_gb.graph.edges import NO_EDGE, find_edge
from robot_gb_sim.engine.scenario import Scenario
from robot_gb_sim.truth.draws import State, binomial, chi_square, normal, state_at

_BERNOULLI = -1.0  # in place of sigma


class FixedModel:
    whole_stays = True

    def __init__(self, scenario: Scenario) -> None:
        rewards = scenario.launch.rewards
        sigma = _BERNOULLI if rewards.noise == "bernoulli" else rewards.sigma or 0.0
        self.drive, self.facts = _drive, (scenario.means, sigma, *rewards.bounds)
        self._gaps = scenario.means.max() - scenario.means
        self._switch_costs, self._tolled = scenario.switch_costs, scenario.switch_costs.any()

    def regrets(self, legs: Records, edges: Indices) -> Floats:
        regrets: Floats = legs["rounds"] * self._gaps[legs["node"]]
        if self._tolled:
            moves = edges != NO_EDGE
            regrets[moves] += self._switch_costs[edges[moves]]
        return regrets


@long_kernel
def _drive(
    move_indptr: Indices,
    move_indices: Indices,
    view_indptr: Indices,
    view_indices: Indices,
    chances: Floats,
    key: int,
    means: Floats,
    sigma: float,
    low: float,
    high: float,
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
    """Stops before a leg that is illegal, ends after `until` or might not fit the buffers."""
    for index in range(len(nodes)):
        node, rounds = nodes[index], stays[index]
        if rounds > until - now or max(legs_used, sightings_used) >= len(legs):
            break
        if node != here and find_edge(move_indptr, move_indices, here, node) == NO_EDGE:
            break
        state = state_at(key, now)
        first, reward, unseen = sightings_used, 0.0, rounds
        for edge in range(view_indptr[node], view_indptr[node + 1]):
            state, count = binomial(state, rounds, chances[edge])
            if count:
                other = view_indices[edge]
                state, total, squares = _samples(state, count, means[other], sigma, low, high)
                seen = sightings[sightings_used]
                seen["node"], seen["count"] = other, count
                seen["total"], seen["squares"] = total, squares
                sightings_used += 1
                if other == node:
                    reward, unseen = total, rounds - count
        if unseen:  # the robot collects its own reward even when it fails to observe it
            reward += _samples(state, unseen, means[node], sigma, low, high)[1]
        leg = legs[legs_used]
        leg["round"], leg["node"], leg["rounds"] = now + 1, node, rounds
        leg["sightings"], leg["reward"] = sightings_used - first, reward
        legs_used += 1
        here, now = node, now + rounds
    return legs_used, sightings_used, here, now


@subkernel
def _samples(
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
