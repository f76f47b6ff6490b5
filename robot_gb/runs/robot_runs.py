"""Each robot's share of a team's stored run, read as if it were a run of its own."""

from bisect import bisect_left
from dataclasses import replace
from functools import lru_cache

from robot_gb.base.arrays import Floats, Records
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.observation import Observation
from robot_gb.runs.reader import Run
from robot_gb.runs.record import Event, Frame
from robot_gb.runs.totals import Tally, starting_totals


def robot_runs(run: Run) -> list[Run]:
    """One for each robot, in order. A lone robot's is `run` itself."""
    if run.mission.fleet.count == 1:
        return [run]
    index = _Index(run)
    return [RobotRun(index, robot) for robot in range(run.mission.fleet.count)]


class _Index:
    """Every robot's totals after each frame, from one pass over the legs."""

    def __init__(self, run: Run) -> None:
        self.run = run
        first = starting_totals(run.mission, run.start)
        self._tally, self._before = Tally(run.world, first, None), first
        self.frames: list[list[Frame]] = [[] for _ in first]
        # The robots mostly ask for the same few frames in turn.
        self.legs, self.observation = lru_cache(4)(run.legs), lru_cache(4)(run.observation)
        self.events = lru_cache(4)(run.events)
        self.catch_up()

    def catch_up(self) -> None:
        for frame in self.run.frames[len(self.frames[0]) :]:
            self._tally.add(*self.legs(frame))
            after = self._tally.robots
            for frames, earlier, later in zip(self.frames, self._before, after, strict=True):
                frames.append(replace(frame, before=earlier, after=later))
            self._before = after


class RobotRun(Run):
    """Its legs, sightings, plans and totals are one robot's. Its belief is the team's."""

    def __init__(self, index: _Index, robot: int) -> None:
        vars(self).update(vars(index.run))
        self.robot, self.start = robot, index.run.mission.fleet.starts[robot]
        self._index, self.frames = index, index.frames[robot]

    def refresh(self) -> None:
        self._index.run.refresh()
        self._index.catch_up()

    def legs(self, frame: Frame) -> tuple[Records, Floats]:
        legs, regrets = self._index.legs(self._whole(frame))
        return legs[own := legs["robot"] == self.robot], regrets[own]

    def observation(self, frame: Frame) -> Observation:
        whole = self._index.observation(self._whole(frame))
        return whole.of_legs(whole.legs["robot"] == self.robot)

    def sightings(self, frame: Frame) -> Records:
        return self.observation(frame).sightings

    def events(self, frame: Frame) -> list[Event]:
        events = self._index.events(self._whole(frame))
        return [event for event in events if event.get("robot", self.robot) == self.robot]

    def belief(self, round: int | None = None) -> Belief:
        return self._index.run.belief(round)

    def _whole(self, frame: Frame) -> Frame:
        frames = self._index.run.frames
        return frames[bisect_left(frames, frame.offset, key=lambda each: each.offset)]
