"""Keeps a team's robots in step: all go on together until one of them needs a new plan.

Every stay is split there, so whoever decides knows all that the team has seen until then. Those
rounds depend on the run alone, so its pace changes nothing.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from robot_gb.base.arrays import Ints, Records
from robot_gb.base.errors import IllegalMoveError
from robot_gb.base.jit import kernel
from robot_gb.control.node import ControllerNode
from robot_gb.control.plan import Plan
from robot_gb.control.timetable import Course, Place
from robot_gb.rewards.observation import DOCK, LEG, WORK, Observation

_LEGS_AHEAD = 1 << 15  # for the whole team
_PAUSES = 200  # however long the plans, so that a window has a run to show and to swap in


class Stage(Protocol):
    """Where the plans are driven: the simulator, or the rehearsal of a planned route."""

    course: Course

    def lay_out(self, plan: Plan, place: Place, legs: Records) -> tuple[int, Place]: ...

    def draw(self, legs: Records) -> Observation: ...


class _Ahead(NamedTuple):
    """Each robot's legs that are laid out, a row each."""

    legs: Records
    counts: Ints
    cursors: Ints
    played: Ints
    """The last round that has been handed on."""
    nodes: Ints


class Dispatcher:
    def __init__(self, nodes: Sequence[ControllerNode], stage: Stage) -> None:
        self._nodes, self._stage, size = nodes, stage, len(nodes)
        self._belief, horizon = nodes[0].belief, nodes[0].mission.horizon
        self._team, self._pause = self._belief.team, max(256, horizon // _PAUSES)
        legs = np.zeros((size, int(np.clip(_LEGS_AHEAD // size, 16, 256))), LEG)
        counts, cursors, played, self._ends = np.zeros((4, size), np.int64)
        self._ahead = _Ahead(legs, counts, cursors, played, self._team.nodes)
        self._batch = np.empty(legs.size, LEG)
        self._places: list[Place] = [(each.belief.node, 0, stage.course.battery) for each in nodes]
        self._places_after = list(self._places)
        self.now = 0
        """Up to this round nothing can be changed."""
        self.rounds = 0
        """Every robot's legs reach this round. One that is under way may hold it back."""
        self.deciding = nodes[0]

    def step(self) -> Observation | None:
        """Play on until a robot's plan ends. None if all were under way meanwhile."""
        due = np.flatnonzero(self._ends <= self.now).tolist()
        for robot in due:
            if count := self._ahead.counts[robot]:
                self._nodes[robot].note_driven(self._ahead.legs[robot, :count])
                self._places[robot] = self._places_after[robot]
        for robot in due:
            self._lay_out(robot)
        stop = min(int(self._ends.min()), (self.now // self._pause + 1) * self._pause)
        taken = _take(self._ahead, self.now, stop, self._stage.course.battery, self._batch)
        self.now, self.rounds = stop, int(self._ahead.played.min())
        if not taken:
            return None
        legs = self._batch.take(self._batch["round"][:taken].argsort(kind="stable"))
        observation = self._stage.draw(legs)
        self._belief.knowledge.absorb(observation)
        return observation

    def replan(self) -> None:
        """After a swap, cut the plans that are being driven as if it had been known all along."""
        for robot in np.flatnonzero(self._ends > self.now).tolist():
            if self._team.states[robot] == WORK:
                self._lay_out(robot)

    def _lay_out(self, robot: int) -> None:
        node = self.deciding = self._nodes[robot]
        plan, legs = node.next_plan(), self._ahead.legs[robot]
        try:
            count, after = self._stage.lay_out(plan, self._places[robot], legs)
        except IllegalMoveError as error:
            raise IllegalMoveError(node.blame(str(error))) from None
        self._ahead.counts[robot], self._ahead.cursors[robot] = count, 0
        self._places_after[robot], self._ends[robot] = after, after[1]
        self._team.goals[robot], self._team.states[robot] = node.goal, plan.state


@kernel
def _take(ahead: _Ahead, now: int, stop: int, battery: float, batch: Records) -> int:
    """Copies the parts of legs after `now` and up to `stop`, and returns how many they are.

    A rest is taken whole, as nothing can happen in it.
    """
    taken = 0
    for robot in range(len(ahead.counts)):
        while ahead.cursors[robot] < ahead.counts[robot]:
            leg = ahead.legs[robot, ahead.cursors[robot]]
            first, end = max(leg["round"], now + 1), leg["round"] + leg["rounds"] - 1
            if first > stop:
                break
            last = end if leg["state"] >= DOCK else min(end, stop)
            if end > now:
                batch[taken] = leg
                part, taken = batch[taken], taken + 1
                part["robot"], part["round"], part["rounds"] = robot, first, last - first + 1
                part["travel"] = leg["travel"] if first == leg["round"] else 0
                part["charge"] += (end - last) / battery if battery else 0.0
                ahead.played[robot], ahead.nodes[robot] = last, leg["node"]
            if last < end:
                break
            ahead.cursors[robot] += 1
    return taken
