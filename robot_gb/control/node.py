"""The controller node: it keeps the belief, and runs whichever controller has the turn."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Protocol

import numpy as np

from robot_gb.base.errors import ControllerError, InputError, RobotGbError, StalledError, describe
from robot_gb.base.plugins import PluginName
from robot_gb.base.seeds import Stream
from robot_gb.control.choice import ControllerChoice, make_controller
from robot_gb.control.detours import OpenPart, direct_stretch
from robot_gb.control.mission import Mission
from robot_gb.control.plan import Plan
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.observation import Observation

MOST_EMPTY_PLANS = 1000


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
        self.choice = controller
        self.journal: Journal | None = None
        self._seed = seed
        self._swaps: dict[int, ControllerChoice] = {}
        self._plans: Iterator[Plan] = iter(())
        self._plan: Plan | None = None
        self._turn_end = mission.horizon
        self.closed: frozenset[int] = frozenset()
        self._open_part: OpenPart | None = None
        self.swap(controller)

    def swap(self, controller: ControllerChoice, round: int | None = None) -> None:
        """Let `controller` play from `round` on, by default the next. A bad one changes nothing."""
        done = self.belief.rounds
        round = done + 1 if round is None else round
        if round <= done:
            raise InputError(f"cannot swap the controller at round {round}, which is over")
        settings = make_controller(controller, self.mission)[0].model_dump(mode="json")
        self._swaps[round] = ControllerChoice(name=controller.name, **settings)
        if round == done + 1:
            self.choice = self._swaps[round]
        self._turn_end = min(self._turn_end, round - 1)

    def next_plan(self) -> Plan:
        """The legs to drive now, cut at the horizon and at the next swap. Never empty."""
        done = self.belief.rounds
        if done >= self._turn_end:
            self._start_controller()
        plan = self._plan
        if plan is None:
            plan = self._plan = self._ask_controller()
        if plan.duration > self._turn_end - done:
            plan = self._plan = plan.between(0, self._turn_end - done)
        return plan

    def observe(self, observation: Observation) -> None:
        """Take in legs that were driven as planned."""
        belief, plan = self.belief, self._plan
        before = belief.rounds
        belief.update(observation)
        driven = belief.rounds - before
        if plan is None or driven >= plan.duration:
            self._plan = None
        else:
            self._plan = plan.between(driven, plan.duration)

    def observe_detour(self, observation: Observation, passed: int | None = None) -> None:
        """Take in legs that were not the plan's. It goes on to its goal, and has its stay there.

        A robot that is still on its way has `passed` so many rounds of the plan, and keeps it.
        """
        belief, plan, before = self.belief, self._plan, self.belief.node
        belief.update(observation)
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
        """Keep out of just these places from now on. The controller starts afresh on the rest."""
        self.closed = frozenset(places)
        self._open_part = OpenPart(self.mission, self.belief.node, places) if places else None
        self._turn_end = self.belief.rounds

    def blame(self, fault: str) -> str:
        """A message that lays a fault at the present controller's door."""
        name = PluginName.of(self.choice.name).shown
        return f"round {self.belief.rounds + 1}: controller {name} {fault}"

    def _route(self, goal: int) -> list[int]:
        if self._open_part:
            return self._open_part.route(self.belief, goal)
        return list(self.mission.route(self.belief, goal).nodes.tolist())

    def _start_controller(self) -> None:
        round = self.belief.rounds + 1
        due = [self._swaps.pop(first) for first in sorted(self._swaps) if first <= round]
        self.choice = due[-1] if due else self.choice
        self._turn_end = min([self.mission.horizon + 1, *self._swaps]) - 1
        # A generator of its own, so that the route does not depend on how far its forerunner got.
        mission = replace(self.mission, rng=Stream.CONTROLLER.generator(self._seed, round))
        self._plans, self._plan = _plans(self.choice, mission, self.belief, self._open_part), None
        if self.journal and due:
            self.journal.controller_started(round, self.choice)

    def _ask_controller(self) -> Plan:
        empty = 0
        try:
            for plan in self._plans:
                if not isinstance(plan, Plan):
                    raise ControllerError(self.blame(f"yielded {plan!r:.60}, which is no Plan"))
                if plan.duration:
                    if self.journal:
                        self.journal.plan_made(self.belief.rounds + 1, plan)
                    return plan
                if (empty := empty + 1) == MOST_EMPTY_PLANS:
                    raise StalledError(self.blame(f"made {empty} plans in a row that use no time"))
        except RobotGbError:
            raise
        except (Exception, SystemExit) as error:
            raise ControllerError(self.blame(f"raised {describe(error)}")) from error
        raise StalledError(self.blame("ran out of plans; yield them in a `while True` loop"))


def _plans(
    choice: ControllerChoice, mission: Mission, belief: Belief, part: OpenPart | None
) -> Iterator[Plan]:
    # Not a method: a generator that held the node would keep a large map alive after its run.
    controller, mission = make_controller(choice, mission)
    if part:
        yield from part.plans(controller, mission.rng, belief)
    else:
        yield from controller.plans(mission, belief)
