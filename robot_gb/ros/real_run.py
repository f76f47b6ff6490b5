"""The run of real robots: their controller nodes, and the folder that outlives the process."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import tzlocal

from robot_gb.base.clock import Clock, spelled_begin
from robot_gb.base.errors import StorageError
from robot_gb.control.choice import ControllerChoice
from robot_gb.control.mission import Mission
from robot_gb.control.node import ControllerNode
from robot_gb.files.tf import Pose
from robot_gb.graph.floor import Floor
from robot_gb.maps.floors.grid import ROBOT_RADIUS
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.reward_range import Range, contradicts, learned_range
from robot_gb.ros.resuming import last_clouds, locked, place_robot
from robot_gb.ros.samples import Unused
from robot_gb.ros.settings import SECOND
from robot_gb.runs.carry import carried, ranged_snapshot
from robot_gb.runs.folder import new_folder
from robot_gb.runs.reader import Run
from robot_gb.runs.recorder import Recorder, RobotJournal
from robot_gb.runs.robot_runs import robot_runs
from robot_gb.runs.writer import RunWriter

# The mission on a new edition of its floor, for a robot at that pose. None if nothing changes.
Remap = Callable[[Mission, Floor, Pose | None], Mission | None]
_DATED = 10**9 * SECOND  # a clock that is past 2001 holds a date; a simulator's begins at 0
_log = logging.getLogger("robot_gb")


class RealRun:
    remap: Remap | None = None
    """Given if the map comes from the topic."""
    new_map: Floor | None = None
    """The newest edition, until it is taken up."""
    radius = ROBOT_RADIUS
    usual_range: Range = (0.0, 1.0)
    """The stated range, or else the reward model's."""
    range_is_stated = False

    def __init__(
        self,
        nodes: Sequence[ControllerNode],
        settings_for: Callable[[Path], Mapping[str, Any]],
        out: Path | None,
        stored: Run | None = None,
    ) -> None:
        """A `stored` run goes on at once. A new one is written from `begin` on.

        `settings_for` gives the launch settings, with paths relative to a folder.
        """
        self.nodes, self.node = nodes, nodes[0]
        for node in nodes:
            node.mates = [other for other in nodes if other is not node]
        self.unlogged = [0] * len(nodes)
        """Each robot's rounds under way when an earlier part of the run ended."""
        self.docked = [False] * len(nodes)
        """Whether it was at its dock then."""
        self._origin: int | None = stored.summary.get("ros_origin") if stored else None
        self.unused = Unused(stored.summary.get("unused", {}) if stored else {})
        self.heard = list(last_clouds(stored)) if stored else []
        self.recorder: Recorder | None = None
        self._settings_for, self._out = settings_for, out
        self._start = stored.start if stored else self.node.belief.node
        if stored:
            self._lock = locked(stored.folder)
            rounds = self.node.belief.rounds
            for robot, own in enumerate(robot_runs(stored)):
                self.unlogged[robot], self.docked[robot] = place_robot(nodes[robot], own, rounds)
            self._record(RunWriter.resume(stored))

    @property
    def finished(self) -> bool:
        return self.node.belief.rounds >= self.node.mission.horizon

    @property
    def origin(self) -> int | None:
        """When round 1 began on the node's clock, in a run whose rounds follow that clock."""
        return self._origin

    @origin.setter
    def origin(self, nanoseconds: int) -> None:
        self._origin = nanoseconds
        if self.recorder and self.node.mission.fleet.clock.period:
            self.recorder.writer.summary["ros_origin"] = nanoseconds

    def begin(self, *starts: int, origin: int = 0) -> Recorder:
        """Make the run's folder, unless it has one. A new run starts where the robots are."""
        if self.recorder:
            return self.recorder
        node, fleet, self._start = self.node, self.node.mission.fleet, starts[0]
        for each, start in zip(self.nodes, starts, strict=True):
            each.belief.node = start
        folder = new_folder(self._out, "ros")
        controller = node.choice.saved_in(folder).model_dump(mode="json")
        settings = {**self._settings_for(folder), "controller": controller}
        if fleet.clock.period and origin > _DATED:
            settings["begin"] = spelled_begin(_local_time(origin))
            fleet = replace(fleet, clock=Clock(fleet.clock.period, settings["begin"]))
        self._change(replace(node.mission, fleet=replace(fleet, starts=starts)))
        writer = RunWriter.create(folder, node.mission, node.belief, settings)
        self._lock = locked(folder)
        recorder = self._record(writer)
        self.origin = origin
        return recorder

    def swap(self, choice: ControllerChoice, round: int) -> None:
        for node in self.nodes:
            node.swap(choice, round)
        if self.recorder:
            self.recorder.add_swap(round, choice)

    def take_up_map(self, pose: Pose | None) -> bool:
        """Whether `new_map` made a difference."""
        floor, self.new_map = self.new_map, None
        if not (floor and self.remap and (mission := self.remap(self.node.mission, floor, pose))):
            return False
        self._change(mission)
        return True

    def fit_range(self) -> None:
        """Learn the rewards' range, unless one was stated that the samples bear out."""
        mission, belief = self.node.mission, self.node.belief
        # What piles up is read as an amount, of which the range of its rates says nothing.
        if mission.model.words.stock or self.finished:
            return
        if self.range_is_stated and contradicts(self.usual_range, belief):
            means = belief.estimates()[belief.count > 0]
            _log.warning(
                f"rewards.range is {list(self.usual_range)}, but places read from "
                f"{means.min():.4g} to {means.max():.4g}. The range is learned from here on."
            )
            self.range_is_stated = False
        if self.range_is_stated:
            return
        low, high = bounds = learned_range(self.usual_range, belief)
        if not np.allclose(bounds, mission.reward_range, rtol=0, atol=1e-6 * (high - low)):
            self._change(mission.rescaled(low, high))

    def close(self) -> Path | None:
        """The run's folder, if it has begun."""
        if self.recorder is None:
            return None
        with self._lock:
            self.recorder.close()
        return self.recorder.writer.folder

    def _change(self, mission: Mission) -> None:
        """The controller starts afresh, on all that is known."""
        first = carried(ranged_snapshot(self.node.belief), mission)
        for node in self.nodes:
            old = node.belief
            belief = Belief(first.knowledge, old.node, old.robot, first.team)
            belief.rounds, belief.charge, belief.deadline = old.rounds, old.charge, mission.horizon
            node.take_up(mission, belief)
        if self.recorder:
            writer = self.recorder.writer
            self.recorder.close()
            try:
                writer.change_mission(mission, self._start)
            except OSError as error:
                raise StorageError(f"cannot write to {writer.folder}: {error.strerror}") from None
            finally:
                self._use(writer)

    def _record(self, writer: RunWriter) -> Recorder:
        writer.summary["unused"] = self.unused
        _log.info(f"Recording from round {self.node.belief.rounds + 1:,} in {writer.folder}")
        return self._use(writer)

    def _use(self, writer: RunWriter) -> Recorder:
        self.node.journal = self.recorder = Recorder(writer)
        for robot, node in enumerate(self.nodes if self.nodes[1:] else ()):
            node.journal = RobotJournal(self.recorder, robot)
        return self.recorder


def _local_time(nanoseconds: int) -> datetime:
    """In this machine's time zone, if that has a name, so that shifts follow summer time."""
    with suppress(ZoneInfoNotFoundError):
        if name := tzlocal.get_localzone_name():
            return datetime.fromtimestamp(nanoseconds / SECOND, ZoneInfo(name))
    return datetime.fromtimestamp(nanoseconds / SECOND).astimezone()
