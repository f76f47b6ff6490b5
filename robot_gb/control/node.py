"""The controller node: it keeps the belief, and deals with all that interrupts a plan."""

from collections.abc import Collection, Sequence
from typing import Protocol

import numpy as np

from robot_gb.base.arrays import Records
from robot_gb.control.choice import ControllerChoice
from robot_gb.control.detours import OpenPart, direct_stretch, end_of_route
from robot_gb.control.fitting import NO_DOCK, fitted
from robot_gb.control.homing import Homing
from robot_gb.control.host import ControllerHost
from robot_gb.control.mission import Mission
from robot_gb.control.plan import Plan
from robot_gb.control.sorties import Sorties
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.observation import DOCK, LOST, WORK, Observation


class Journal(Protocol):
    """Is told what the node decides. `round` is the first that the decision governs."""

    def controller_started(self, round: int, choice: ControllerChoice) -> None: ...

    def plan_made(self, round: int, plan: Plan) -> None: ...


class ControllerNode:
    """Call `next_plan`, drive some or all of it, pass the result to `observe`, and repeat."""

    def __init__(
        self, mission: Mission, belief: Belief, controller: ControllerChoice, seed: int = 0
    ) -> None:
        self.mission = mission
        self.belief = belief
        self.journal: Journal | None = None
        self.mates: Sequence[ControllerNode] = ()
        """The nodes of the other real robots in its team."""
        self._host = ControllerHost(mission, belief, controller, seed)
        self._plan: Plan | None = None
        self.closed: frozenset[int] = frozenset()
        self._open_part: OpenPart | None = None
        fleet = mission.fleet
        self._last_round = dict(fleet.losses).get(belief.robot, mission.horizon)
        self._sorties = Sorties(mission, belief) if fleet.docks else None
        self.is_timed = bool(fleet.speed or fleet.docks or fleet.losses or fleet.count > 1)
        """If not, a plan takes just its own rounds, which is worth a shorter way."""
        self._errand: Plan | None = None
        self._interrupted = False
        self._fenced_for = 1.0  # the slowness that `_barred` allows for
        belief.deadline = mission.horizon
        self._fence_in()

    @property
    def choice(self) -> ControllerChoice:
        """The controller that plays the next round."""
        return self._host.choice

    @property
    def goal(self) -> int:
        """Where the robot is heading."""
        plan = self._errand or self._plan
        return int(plan.nodes[-1]) if plan and plan.duration else self.belief.node

    def swap(self, controller: ControllerChoice, round: int | None = None) -> None:
        """Let `controller` play from `round` on, by default the next. A bad one changes nothing."""
        self._host.schedule(controller, round)

    def next_plan(self) -> Plan:
        """The legs to drive now, cut at the horizon and at the next swap. Never empty.

        They may be the node's own: the way to the dock, the stay there, or the way back.
        """
        if self.is_timed:
            return self._next_timed_plan()
        done, host = self.belief.rounds, self._host
        if done >= host.turn_end:
            self._start_controller()
        if (plan := self._plan) is None:
            plan = self._plan = host.ask()
            if self.journal:
                self.journal.plan_made(done + 1, plan)
        if plan.duration > host.turn_end - done:
            plan = self._plan = plan.between(0, host.turn_end - done)
        return plan

    def observe(self, observation: Observation) -> None:
        """Take in legs that were driven as planned."""
        node, round = self.belief.knowledge.absorb(observation)
        if self.is_timed:
            self.note_driven(observation.legs)
        else:
            self.note_arrival(node, round)

    def note_arrival(self, node: int, round: int) -> None:
        """`observe`, for a robot that is not timed, if the knowledge has its legs already."""
        belief, plan = self.belief, self._plan
        driven, belief.node, belief.rounds = round - belief.rounds, node, round
        if plan is None or driven >= plan.duration:
            self._plan = None
        else:
            self._plan = plan.between(driven, plan.duration)

    def note_driven(self, legs: Records) -> None:
        """`observe`, for a team's robot: the shared knowledge has taken these legs in already."""
        state = self._note_place(legs)
        if (plan := self._plan) and state == WORK:
            driven = sum(legs["rounds"].tolist())
            self._plan = plan.between(driven, plan.duration) if driven < plan.duration else None

    def observe_detour(self, observation: Observation, passed: int | None = None) -> None:
        """Take in legs that were not the plan's. It goes on to its goal, and has its stay there.

        A robot that is still on its way has `passed` so many rounds of the plan, and keeps it.
        """
        belief, plan, before = self.belief, self._plan, self.belief.node
        belief.update(observation)
        self._note_place(observation.legs)
        if self._errand:
            return
        if self._open_part and self._open_part.index[belief.node] < 0:
            self.close(self.closed - {belief.node})
        elif plan is not None and passed is not None:
            self._plan = plan.between(passed, plan.duration) if passed < plan.duration else None
        elif plan is not None and belief.node != before:
            last = max(0, len(list(direct_stretch(self.mission.world, before, plan))) - 1)
            way = self._route(int(plan.nodes[last]))[:-1]
            rounds = np.r_[np.ones(len(way), np.int64), plan.rounds[last:]]
            self._plan = Plan(np.r_[way, plan.nodes[last:]], rounds, plan.notes)

    def close(self, places: Collection[int]) -> None:
        """Keep out of just these places from now on. The team's controllers start afresh."""
        self._keep_out_of(places)
        # What they have in common may count on the plans that are dropped here.
        self.belief.team.shared = {}
        for mate in self.mates:
            mate._host.end_turn()

    def take_up(self, mission: Mission, belief: Belief) -> None:
        """Go on with another map, range or clock. The controller starts afresh."""
        self.mission = self._host.mission = mission
        self.belief = self._host.belief = belief
        if self._sorties:
            self._sorties.take_up(mission, belief)
        self.close(self.closed)

    def allow_for(self, slowness: float, full: float | None) -> None:
        """Tell the sorties of a real robot's pace and battery. Its reach changes at the dock."""
        if sorties := self._sorties:
            sorties.full = full
            if slowness != sorties.slowness:
                sorties.slow_down(slowness)
            if self.belief.node == sorties.homing.dock and self._fenced_for != slowness:
                self._fenced_for = slowness
                if self._barred != self.closed.union(sorties.out_of_reach()):
                    self.close(self.closed)

    def blame(self, fault: str) -> str:
        """A message that lays a fault at the present controller's door."""
        return self._host.blame(fault)

    def _keep_out_of(self, places: Collection[int]) -> None:
        self.closed = frozenset(places)
        if self._sorties:
            self._sorties.close(places)
        self._fence_in()
        self._host.end_turn()

    def _fence_in(self) -> None:
        barred = self.closed.union(self._sorties.out_of_reach() if self._sorties else ())
        self._barred = barred
        self._open_part = OpenPart(self.mission, self.belief, barred) if barred else None

    def _note_place(self, legs: Records) -> int:
        """Returns the state of the last leg."""
        belief = self.belief
        round, belief.node, rounds, _, _, _, charge, _, state = legs.item(-1)
        belief.rounds = round + rounds - 1
        if self.mission.fleet.battery:
            belief.charge = charge
        if self._sorties:
            self._sorties.note(state)
        return int(state)

    def _next_timed_plan(self) -> Plan:
        belief, sorties, horizon = self.belief, self._sorties, self.mission.horizon
        if belief.rounds >= self._last_round and belief.rounds < horizon:
            self._errand = Plan.stay(belief.node, horizon - belief.rounds).in_state(LOST)
            return self._errand
        while not (errand := self._next_errand()):
            if (part := self._next_work()).duration:
                return part
            if sorties is None:  # the move cannot end by the horizon
                self._plan = Plan.stay(belief.node, horizon - belief.rounds)
            else:
                sorties.turn_home()
                self._interrupted = True
        part = fitted(errand, self.mission, belief, NO_DOCK, (self._last_round, horizon))
        return part if part.duration else Plan.stay(belief.node).in_state(errand.state)

    def _next_errand(self) -> Plan | None:
        before, errand = self._errand, self._sorties.errand() if self._sorties else None
        self._errand, part = errand, self._open_part
        if errand and self.journal and (before is None or before.state != errand.state):
            self.journal.plan_made(self.belief.rounds + 1, errand)
        if before and not errand and part and part.index[self.belief.node] < 0:
            self._keep_out_of(self.closed)
        return errand

    def _next_work(self) -> Plan:
        """As much of the controller's plan as there is time for, which may be none."""
        belief, sorties = self.belief, self._sorties
        if sorties:
            belief.deadline = sorties.deadline()
        if belief.rounds >= belief.deadline:
            return Plan(())
        if belief.rounds >= self._host.turn_end:
            self._start_controller()
        if self._plan is None:
            if (plan := self._host.ask()).state == DOCK:
                return plan
            self._plan, self._interrupted = plan, False
            if self.journal:
                self.journal.plan_made(belief.rounds + 1, plan)
        to_dock = sorties.homing.to_dock if sorties else NO_DOCK
        limits = min(self._host.turn_end, self._last_round), belief.deadline
        if not self._interrupted:
            part = fitted(self._plan, self.mission, belief, to_dock, limits)
            # From the dock there may be a quicker way than the controller's.
            if part.duration or not sorties or belief.node != sorties.homing.dock:
                return part
        assert sorties
        self._plan, self._interrupted = self._resumed(self._plan, sorties.homing), False
        return fitted(self._plan, self.mission, belief, to_dock, limits)

    def _resumed(self, plan: Plan, homing: Homing) -> Plan:
        """From the dock to where the plan was broken off. A mere route is skipped to its goal."""
        first, mission = 0, self.mission
        if not mission.model.words.stock:
            first = end_of_route(mission.world, plan)
        way = homing.way_out(int(plan.nodes[first]))[:-1]
        rounds = np.r_[np.ones(len(way), np.int64), plan.rounds[first:]]
        resumed = Plan(np.r_[way, plan.nodes[first:]], rounds, plan.notes or {"phase": "working"})
        if self.journal:
            self.journal.plan_made(self.belief.rounds + 1, resumed)
        return resumed

    def _route(self, goal: int) -> list[int]:
        if self._open_part:
            return self._open_part.route(self.belief, goal)
        return list(self.mission.route(self.belief, goal).nodes.tolist())

    def _start_controller(self) -> None:
        self._plan = None
        if self._host.start_turn(self._open_part) and self.journal:
            self.journal.controller_started(self.belief.rounds + 1, self.choice)
