"""A robot that an agent steers, and that is brought home in time whatever the agent does."""

from collections import deque
from functools import cache, partial

import numpy as np

from robot_gb.control.fitting import NO_DOCK, fitted
from robot_gb.control.mission import Mission
from robot_gb.control.plan import Plan
from robot_gb.control.sorties import Sorties
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.observation import LEG, LOST, WORK
from robot_gb_sim.engine.simulator import Simulator
from robot_gb_sim.gym.arena import ActionMask, Arena

# The fields of a `LEG`, in order.
Leg = tuple[int, int, int, int, float, int, float, int, int]


class SteeredRobot:
    def __init__(
        self, arena: Arena, simulator: Simulator, mission: Mission, belief: Belief
    ) -> None:
        """Of the `belief`, only the place, the clock and the charge are used."""
        self._arena, self._simulator, self._mission = arena, simulator, mission
        self._belief, self._battery = belief, simulator.course.battery
        self._level = self._battery
        self._last_round = dict(mission.fleet.losses).get(belief.robot, mission.horizon)
        self._sorties = Sorties(mission, belief) if mission.fleet.docks else None
        self._to_dock = self._sorties.homing.to_dock.data if self._sorties else None
        self.legs: deque[Leg] = deque()
        """Laid out and not yet over. A robot that has none is waiting for an action."""
        self.costs: deque[float] = deque()
        """The switching cost of each."""
        self.deadline = self._sorties.deadline() if self._sorties else mission.horizon
        self._longest_trip = cache(partial(_longest_trip, arena, self._to_dock))
        self.look_ahead()

    def look_ahead(self) -> None:
        """Call it when the legs have run out. It lays out any in which the robot has no choice."""
        belief, horizon = self._belief, self._mission.horizon
        if self._last_round <= belief.rounds < horizon:
            self._lay_out(Plan.stay(belief.node, horizon - belief.rounds).in_state(LOST))
        elif belief.rounds < horizon and not self._fits(belief.node, 0):
            self._go_home()

    def mask(self) -> ActionMask:
        arena, belief = self._arena, self._belief
        if self.legs:
            return arena.waiting_mask.copy()
        place = arena.choices_at(belief.node)
        mask = place.mask.copy()
        if self.deadline - belief.rounds <= self._longest_trip(belief.node):
            mask[: len(place.nodes)] = list(map(self._fits, place.nodes, place.travel))
        if self._to_dock and self._may_dock():
            mask[-1] = 1
        return mask

    def act(self, action: int) -> None:
        """A masked action stays."""
        belief, arena = self._belief, self._arena
        nodes, _, costs, travels, _ = arena.choices_at(belief.node)
        if action == arena.dock_action and self._may_dock():
            self._go_home()
            return
        if action >= len(nodes) or not self._fits(nodes[action], travels[action]):
            action = 0
        belief.node, travel = nodes[action], travels[action]
        belief.rounds += travel + 1
        if self._sorties:
            self._sorties.note(WORK)
        if self._battery:
            self._level -= travel + 1
            belief.charge = self._level / self._battery
        self.legs.append(
            (belief.rounds, belief.node, 1, 0, 0.0, travel, belief.charge, belief.robot, WORK)
        )
        self.costs.append(costs[action])

    def _fits(self, node: int, travel: int) -> bool:
        way_home = self._to_dock[node] if self._to_dock else 0
        return self._belief.rounds + travel + way_home < self.deadline

    def _may_dock(self) -> bool:
        belief = self._belief
        return belief.charge < 1 or belief.node != self._mission.fleet.docks[belief.robot]

    def _go_home(self) -> None:
        """Lays out the whole way, and the rest at the dock."""
        sorties, belief, horizon = self._sorties, self._belief, self._mission.horizon
        assert sorties
        sorties.turn_home()
        while belief.rounds < min(horizon, self._last_round) and (errand := sorties.errand()):
            part = fitted(errand, self._mission, belief, NO_DOCK, (self._last_round, horizon))
            self._lay_out(part if part.duration else Plan.stay(belief.node).in_state(errand.state))
            sorties.note(self.legs[-1][-1])
        self.deadline = sorties.deadline()

    def _lay_out(self, plan: Plan) -> None:
        belief, legs = self._belief, np.zeros(len(plan.nodes), LEG)
        here, place = belief.node, (belief.node, belief.rounds, self._level)
        count, (belief.node, belief.rounds, self._level) = self._simulator.lay_out(
            plan, place, legs
        )
        legs["robot"], belief.charge = belief.robot, float(legs["charge"][count - 1])
        for leg in legs[:count].tolist():
            before, here = self._arena.choices_at(here), leg[1]
            self.legs.append(leg)
            self.costs.append(before.costs[before.nodes.index(here)])


def _longest_trip(arena: Arena, to_dock: memoryview | None, node: int) -> int:
    """The most rounds that any move from `node` could add, with the way home."""
    place = arena.choices_at(node)
    return max(place.travel) + (max(map(to_dock.__getitem__, place.nodes)) if to_dock else 0)
