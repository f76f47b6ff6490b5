"""Keeps a team's robots in step: all go on together until one of them needs a new plan.

Every stay is split there, so whoever decides knows all that the team has seen until then. Those
rounds depend on the run alone, so its pace changes nothing.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Ints, Records
from robot_gb.base.errors import IllegalMoveError
from robot_gb.base.jit import kernel, unchecked
from robot_gb.control.laying_out import Course, Place
from robot_gb.control.node import ControllerNode
from robot_gb.control.plan import Plan
from robot_gb.graph.heap import drop_first, push
from robot_gb.rewards.observation import DOCK, LEG, WORK, Observation

_LEGS_AHEAD = 1 << 15  # for the whole team
_PAUSES = 200  # however long the plans, so that a window has a run to show and to swap in


class Simulation(Protocol):
    """Where the plans are driven: the simulator, or the rehearsal of a planned route."""

    course: Course

    def lay_out(self, plan: Plan, place: Place, legs: Records) -> tuple[int, Place]: ...

    def draw(self, legs: Records) -> Observation: ...


class _Ahead(NamedTuple):
    """Each robot's legs that are laid out, a row each."""

    legs: Records
    counts: Ints
    cursors: Ints
    ends: Ints
    """The last round of those legs."""
    played: Ints
    """The last round that has been handed on."""
    nodes: Ints
    battery: float


class _Queue(NamedTuple):
    """A heap of the robots, by the first round of the next part that each hands on."""

    keys: Floats
    robots: Indices


class Dispatcher:
    def __init__(self, nodes: Sequence[ControllerNode], simulation: Simulation) -> None:
        self._nodes, self._simulation, size = nodes, simulation, len(nodes)
        belief, horizon = nodes[0].belief, nodes[0].mission.horizon
        self._knowledge, self._team = belief.knowledge, belief.team
        self._pause, battery = max(256, horizon // _PAUSES), simulation.course.battery
        legs = np.zeros((size, int(np.clip(_LEGS_AHEAD // size, 16, 256))), LEG)
        counts, cursors, ends, played, self._due = np.zeros((5, size), np.int64)
        self._ahead = _Ahead(legs, counts, cursors, ends, played, self._team.nodes, battery)
        self._queue = _Queue(np.empty(size + 1), np.empty(size + 1, np.int32))
        self._batch, self._rows = np.empty(0, LEG), list(legs)
        self._take = unchecked(_take, self._ahead, self._queue, 0, 0, self._batch, self._due)
        self._places: list[Place] = [(each.belief.node, 0, battery) for each in nodes]
        self._places_after = list(self._places)
        self._waiting = list(range(size))
        self.now = 0
        """Up to this round nothing can be changed."""
        self.rounds = 0
        """Every robot's legs reach this round. One that is under way may hold it back."""

    def step(self) -> Observation | None:
        """Play on until a robot's plan ends. None if all were under way meanwhile."""
        ahead = self._ahead
        for robot in self._waiting:
            if count := ahead.counts.item(robot):
                self._nodes[robot].note_driven(self._rows[robot][:count])
                self._places[robot] = self._places_after[robot]
        for robot in self._waiting:
            self._lay_out(robot)
        # Observations are views of this, so it is filled once and never written over.
        if len(self._batch) < ahead.legs.size:
            self._batch = np.empty(2 * ahead.legs.size, LEG)
        pause = (self.now // self._pause + 1) * self._pause
        self.now, self.rounds, taken, due = self._take(
            ahead, self._queue, self.now, pause, self._batch, self._due
        )
        self._waiting = self._due[:due].tolist()
        if not taken:
            return None
        legs, self._batch = self._batch[:taken], self._batch[taken:]
        observation = self._simulation.draw(legs)
        self._knowledge.absorb(observation)
        return observation

    def replan(self) -> None:
        """After a swap, cut the plans that are being driven as if it had been known all along."""
        for robot in np.flatnonzero(self._ahead.ends > self.now).tolist():
            if self._team.states[robot] == WORK:
                self._lay_out(robot)
        self._waiting = np.flatnonzero(self._ahead.ends <= self.now).tolist()

    def _lay_out(self, robot: int) -> None:
        node, ahead = self._nodes[robot], self._ahead
        plan = node.next_plan()
        try:
            count, after = self._simulation.lay_out(plan, self._places[robot], self._rows[robot])
        except IllegalMoveError as error:
            raise IllegalMoveError(node.blame(str(error))) from None
        ahead.counts[robot], ahead.cursors[robot], ahead.ends[robot] = count, 0, after[1]
        self._places_after[robot] = after
        self._team.goals[robot], self._team.states[robot] = node.goal, plan.state


@kernel
def _take(
    ahead: _Ahead, queue: _Queue, now: int, pause: int, batch: Records, due: Ints
) -> tuple[int, int, int, int]:
    """Copies the parts of legs after `now` to `batch`, in order of round and robot.

    It stops at `pause` or the first end of a plan, and lists in `due` the robots whose plans end
    there. Returns that round, the round that all have reached, and how many parts and robots.
    """
    (legs, counts, cursors, ends, played, nodes, battery), (keys, robots) = ahead, queue
    stop, size = min(ends.min(), pause), len(counts)
    queued = taken = waiting = 0
    for robot in range(size):
        if ends[robot] <= stop:
            due[waiting], waiting = robot, waiting + 1
        while cursors[robot] < counts[robot]:
            leg = legs[robot, cursors[robot]]
            if leg["round"] + leg["rounds"] - 1 > now:
                if max(leg["round"], now + 1) <= stop:
                    push(keys, robots, queued, max(1, leg["round"] - now) * size + robot, robot)
                    queued += 1
                break
            cursors[robot] += 1  # a plan that was laid out anew begins in the past
    while queued:
        robot = robots[0]
        drop_first(keys, robots, queued)
        leg, queued = legs[robot, cursors[robot]], queued - 1
        first, end = max(leg["round"], now + 1), leg["round"] + leg["rounds"] - 1
        last = end if leg["state"] >= DOCK else min(end, stop)  # nothing can happen in a rest
        batch[taken] = leg
        part, taken = batch[taken], taken + 1
        part["robot"], part["round"], part["rounds"] = robot, first, last - first + 1
        part["travel"] = leg["travel"] if first == leg["round"] else 0
        part["charge"] += (end - last) / battery if battery else 0.0
        played[robot], nodes[robot] = last, leg["node"]
        cursors[robot] += last == end
        if last == end and cursors[robot] < counts[robot]:
            first = legs[robot, cursors[robot]]["round"]
            if first <= stop:
                push(keys, robots, queued, (first - now) * size + robot, robot)
                queued += 1
    return stop, played.min(), taken, waiting
