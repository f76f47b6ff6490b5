"""What stands from earlier in a run: the plan, the notes, the trail and the controller."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from robot_gb.base.arrays import Ints
from robot_gb.runs.reader import Run
from robot_gb.runs.record import Event, Section
from robot_gb_sim.viewer.notes import Notes
from robot_gb_sim.viewer.stretch import UNRECORDED, Stretch

# A seek gives up on notes behind so many packed events that no seek has looked through yet.
_MOST_BYTES_SEARCHED = 500_000


@dataclass(frozen=True)
class _Past:
    """The latest of each kind before some frame."""

    plans: list[Event]
    noted: list[Event]
    trail: Ints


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
        self._trail_length = int(np.clip(2.5 * run.world.size**0.5, 12, 500))
        self._known = 0, _Past([], [], np.array([run.start]))
        self._has_notes: dict[int, bool] = {}
        self._events = lru_cache(3)(self._read_events)
        self._plan: tuple[Event | None, Ints] = None, np.zeros(0, np.int64)
        self._notes: tuple[Event | None, Notes] = None, Notes()

    def controller(self, round: int) -> str:
        return self.controllers[max(first for first in self.controllers if first <= max(round, 1))]

    def trail(self, stretch: Stretch, leg: int) -> Ints:
        recent = stretch.nodes[max(1, leg + 2 - self._trail_length) : leg + 2]
        return np.concatenate([self._before(stretch.index).trail, recent])[-self._trail_length :]

    def notes(self, stretch: Stretch, round: int) -> Notes:
        event = _latest(self._before(stretch.index).noted, self._events(stretch.index)[1], round)
        if event is not self._notes[0]:
            self._notes = event, Notes.sort(event and event.get("notes"), self._run.world.size)
        return self._notes[1]

    def route(self, stretch: Stretch, leg: int, round: int) -> Ints:
        """What the plan has left after this leg."""
        plan = _latest(self._before(stretch.index).plans, self._events(stretch.index)[0], round)
        if plan is not self._plan[0]:
            self._plan = plan, np.array(plan["nodes"] if plan else (), np.int64)
        nodes = self._plan[1]
        if plan is None or not len(nodes):
            return nodes
        # Before this stretch only the plan's rounds are known, and they may outnumber its legs.
        first = max(plan["round"], stretch.start + 1)
        done = first - plan["round"] + leg - stretch.leg_at(first)
        node = stretch.nodes[leg + 1]
        if done >= len(nodes) or nodes[done] != node:
            done = np.flatnonzero(nodes[:done] == node).max(initial=-1)
        ahead = nodes[done + 1 :]
        # A plan is recorded before it is checked.
        return ahead[: 0 if len(ahead) and not self._on_map(ahead[:5000]) else 5000]

    def _on_map(self, nodes: Ints) -> bool:
        return bool(nodes.min() >= 0 and nodes.max() < self._run.world.size)

    def _read_events(self, index: int) -> tuple[list[Event], list[Event]]:
        """A frame's plans, and the events that replace the notes."""
        if index == UNRECORDED:
            return [], []
        events = self._run.events(self._run.frames[index])
        noted = [event for event in events if event.get("notes") or event["kind"] == "controller"]
        for event in noted:
            if event["kind"] == "controller":
                self.controllers[event["round"]] = event["settings"]["name"]
        return [event for event in events if event["kind"] == "plan"], noted

    def _before(self, index: int) -> _Past:
        stop = len(self._run.frames) if index == UNRECORDED else index
        if self._known[0] == stop:
            return self._known[1]
        start, past = self._known
        if start > stop:
            start, past = 0, _Past([], [], np.array([self._run.start]))
        plans: list[Event] = []
        noted: list[Event] = []
        trail, searched = np.zeros(0, np.int64), 0
        for earlier in range(stop - 1, start - 1, -1):
            frame = self._run.frames[earlier]
            if len(trail) < self._trail_length:
                trail = np.r_[self._run.legs(frame)[0]["node"], trail]
            if not noted and earlier not in self._has_notes:
                self._has_notes[earlier] = self._run.has_notes(frame)
                searched += frame.sizes[Section.EVENTS]
            if not plans or (not noted and self._has_notes[earlier]):
                more_plans, more_noted = self._events(earlier)
                plans, noted = plans or more_plans[-1:], noted or more_noted[-1:]
            enough = noted or searched > _MOST_BYTES_SEARCHED
            if enough and plans and len(trail) >= self._trail_length:
                break
        else:
            plans, noted = plans or past.plans, noted or past.noted
            trail = np.r_[past.trail, trail]
        self._known = stop, _Past(plans, noted, trail[-self._trail_length :])
        return self._known[1]


def _latest(earlier: list[Event], events: list[Event], round: int) -> Event | None:
    count = bisect_right(events, round, key=lambda event: event["round"])
    return events[count - 1] if count else next(iter(earlier), None)
