"""What stands from earlier in a run: the controller, and a robot's plan and notes."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from robot_gb.base.arrays import Ints
from robot_gb.runs.reader import Run
from robot_gb.runs.record import Event, Section
from robot_gb_sim.viewer.notes import Notes
from robot_gb_sim.viewer.stretch import Stretch

# A seek gives up on what lies behind so many packed events that no seek has looked through yet.
_MOST_BYTES_SEARCHED = 500_000
_MOST_AHEAD = 5000


@dataclass(frozen=True)
class _Past:
    """A robot's events before a frame: the latest of each kind, and any that are still to come."""

    frame: int
    robot: int
    plans: list[Event] = field(default_factory=list)
    noted: list[Event] = field(default_factory=list)


class History:
    def __init__(self, run: Run) -> None:
        self._run = run
        settings = run.summary["settings"]
        first = {"round": 1, "controller": settings.get("controller", {})}
        self.controllers: dict[int, str] = {
            swap["round"]: swap["controller"].get("name") or run.mission.model.controllers[-1]
            for swap in (first, *settings.get("swaps", ()))
        }
        """The name of each controller, by its first round."""
        self._past = _Past(0, 0)
        self._has_notes: dict[int, bool] = {}
        self._events = lru_cache(3)(self._read_events)
        self._plan: tuple[Event | None, Ints] = None, np.zeros(0, np.int64)
        self._notes: tuple[Event | None, Notes] = None, Notes()

    def controller(self, round: int) -> str:
        return self.controllers[self._turn(round)]

    def notes(self, stretch: Stretch, robot: int, round: int) -> Notes:
        earlier = self._before(stretch, robot).noted
        event = _latest(earlier, self._events_of(stretch.index, robot)[1], round)
        if event is not self._notes[0]:
            self._notes = event, Notes.sort(event and event.get("notes"), self._run.world.size)
        return self._notes[1]

    def route(self, stretch: Stretch, robot: int, leg: int, round: int) -> Ints:
        """What the robot's plan has left after this leg."""
        earlier = self._before(stretch, robot).plans
        plan = _latest(earlier, self._events_of(stretch.index, robot)[0], round)
        if plan is not self._plan[0]:
            self._plan = plan, np.array(plan["nodes"] if plan else (), np.int64)
        nodes = self._plan[1]
        if plan is None or not len(nodes):
            return nodes
        # Before this stretch only the plan's rounds are known, and they may outnumber its legs.
        first = int(stretch.legs_at(plan["round"])[robot])
        done = max(0, int(stretch.begins[first]) + 1 - plan["round"]) + leg - first
        node = stretch.legs["node"][leg]
        if done >= len(nodes) or nodes[done] != node:
            done = np.flatnonzero(nodes[:done] == node).max(initial=-1)
        ahead = nodes[done + 1 :][:_MOST_AHEAD]
        # A plan is recorded before it is checked.
        return ahead if ((ahead >= 0) & (ahead < self._run.world.size)).all() else ahead[:0]

    def _turn(self, round: int) -> int:
        return max(first for first in self.controllers if first <= max(round, 1))

    def _events_of(self, index: int, robot: int) -> tuple[list[Event], list[Event]]:
        """A robot's plans in a frame, and the events that replace its notes."""
        events = self._events(index) if index < len(self._run.frames) else {}
        return events.get(robot, ([], []))

    def _read_events(self, index: int) -> dict[int, tuple[list[Event], list[Event]]]:
        robots: dict[int, tuple[list[Event], list[Event]]] = {}
        for event in self._run.events(self._run.frames[index]):
            plans, noted = robots.setdefault(event.get("robot", 0), ([], []))
            if event["kind"] == "plan":
                plans.append(event)
            if event.get("notes") or event["kind"] == "controller":
                noted.append(event)
            # A robot that is under way or docked starts a turn's controller late.
            if event["kind"] == "controller":
                name, turn = event["settings"]["name"], self._turn(event["round"])
                if turn == event["round"] or _bare(name) != _bare(self.controllers[turn]):
                    self.controllers[event["round"]] = name
        return robots

    def _before(self, stretch: Stretch, robot: int) -> _Past:
        past, stop, start = self._past, stretch.index, stretch.start
        if (past.frame, past.robot) == (stop, robot):
            return past
        if past.frame > stop or past.robot != robot:
            past = _Past(0, robot)
        plans: list[Event] = []
        noted: list[Event] = []
        searched = 0
        for earlier in range(stop - 1, past.frame - 1, -1):
            frame = self._run.frames[earlier]
            wants_plans, wants_notes = (not x or x[0]["round"] > start for x in (plans, noted))
            if not (wants_plans or wants_notes) or searched > _MOST_BYTES_SEARCHED:
                break
            if wants_plans or earlier not in self._has_notes:
                searched += frame.sizes[Section.EVENTS]
            if wants_notes and earlier not in self._has_notes:
                self._has_notes[earlier] = self._run.has_notes(frame)
            if wants_plans or self._has_notes[earlier]:
                more_plans, more_noted = self._events_of(earlier, robot)
                plans, noted = more_plans + plans, more_noted + noted
        else:
            plans, noted = past.plans + plans, past.noted + noted
        self._past = _Past(stop, robot, _standing(plans, start), _standing(noted, start))
        return self._past


def _bare(controller: str) -> str:
    return controller.rpartition(":")[2].lower()


def _count_until(events: list[Event], round: int) -> int:
    return bisect_right(events, round, key=lambda event: event["round"])


def _standing(events: list[Event], round: int) -> list[Event]:
    return events[max(0, _count_until(events, round) - 1) :]


def _latest(earlier: list[Event], events: list[Event], round: int) -> Event | None:
    for each in (events, earlier):
        if count := _count_until(each, round):
            return each[count - 1]
    return None
