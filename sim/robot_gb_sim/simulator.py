"""Drives plans through the true world, and reports what the sensor detected."""

import math

import numpy as np

from robot_gb.arrays import Floats, Indices, Ints, Records
from robot_gb.edges import NO_EDGE, find_edge
from robot_gb.errors import IllegalMoveError
from robot_gb.jit import kernel, subkernel, unchecked
from robot_gb.messages import LEG, SIGHTING, Observation, Plan
from robot_gb.seeds import Stream
from robot_gb_sim.draws import State, binomial, chi_square, normal, state_at
from robot_gb_sim.scenario import Scenario

_BERNOULLI = -1.0  # in place of sigma
_BUFFER_RECORDS = 1 << 15


class Simulator:
    """The paper's model: a place pays for ever. A stay of any length costs one set of draws."""

    def __init__(self, scenario: Scenario) -> None:
        mission, rewards = scenario.mission, scenario.launch.rewards
        self.node, self.rounds = scenario.start, 0
        self._world = world = mission.world
        self._gaps = scenario.means.max() - scenario.means
        self._switch_costs = scenario.switch_costs
        self._widest_view = int(np.diff(mission.detection.indptr).max())
        self._facts = (
            world.moves.indptr,
            world.moves.indices,
            mission.detection.indptr,
            mission.detection.indices,
            mission.detection.data,
            scenario.means,
            int(Stream.SENSING.generator(scenario.launch.seed).integers(2**63)),
            _BERNOULLI if rewards.noise == "bernoulli" else rewards.sigma or 0.0,
            *rewards.bounds,
        )
        self._renew_buffers()
        stay = Plan.stay(0)
        example = self._legs, self._sightings, 0, 0, stay.nodes, stay.rounds, 0, 0, 0
        self._drive = unchecked(_drive, *self._facts, *example)

    def execute(self, plan: Plan, until: int) -> Observation | None:
        """Drive the plan's first legs: those that end by round `until`, or as many as fit a batch.

        None if even the first ends later; a leg is never split.
        """
        first_leg, first_sighting = self._legs_used, self._sightings_used
        if first_leg == _BUFFER_RECORDS or first_sighting >= _BUFFER_RECORDS:
            first_leg, first_sighting = self._renew_buffers()
        legs, sightings = self._legs, self._sightings
        self._legs_used, self._sightings_used, self.node, self.rounds = self._drive(
            *self._facts,
            legs,
            sightings,
            first_leg,
            first_sighting,
            plan.nodes,
            plan.rounds,
            self.node,
            self.rounds,
            until,
        )
        if self._legs_used > first_leg:
            return Observation(
                legs[first_leg : self._legs_used], sightings[first_sighting : self._sightings_used]
            )
        if self.rounds + plan.rounds[0] <= until:
            raise self._illegal_move(int(plan.nodes[0]))
        return None

    def preview(self, plan: Plan) -> Observation | None:
        """What `execute` will give for the plan's first leg. Nothing changes."""
        place = self.node, self.rounds
        observation = self.execute(plan, self.rounds + int(plan.rounds[0]))
        self.node, self.rounds = place
        return observation

    def regrets(self, legs: Records, edges: Indices) -> Floats:
        """The run's `Scorer`."""
        regrets: Floats = legs["rounds"] * self._gaps[legs["node"]]
        regrets[edges >= 0] += self._switch_costs[edges[edges >= 0]]
        return regrets

    def _renew_buffers(self) -> tuple[int, int]:
        # Observations are views of these, so they are filled once and never written over.
        self._legs = np.empty(_BUFFER_RECORDS, LEG)
        self._sightings = np.empty(_BUFFER_RECORDS + self._widest_view, SIGHTING)
        self._legs_used = self._sightings_used = 0
        return 0, 0

    def _illegal_move(self, target: int) -> IllegalMoveError:
        ids = self._world.ids
        if not 0 <= target < len(ids):
            return IllegalMoveError(f"planned node {target}, but indices are 0 to {len(ids) - 1}")
        return IllegalMoveError(
            f"planned an illegal move, from node {ids[self.node]} to {ids[target]}, which is no "
            "neighbour; use mission.route to get there"
        )


@kernel
def _drive(
    move_indptr: Indices,
    move_indices: Indices,
    view_indptr: Indices,
    view_indices: Indices,
    chances: Floats,
    means: Floats,
    key: int,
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
        if rounds > until - now or max(legs_used, sightings_used) >= _BUFFER_RECORDS:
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
