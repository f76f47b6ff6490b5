"""The run of a real robot: its controller node, and the folder that outlives the process."""

import logging
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO

from robot_gb.base.errors import InputError
from robot_gb.control.choice import ControllerChoice
from robot_gb.control.node import ControllerNode
from robot_gb.files.run_names import RECORD
from robot_gb.ros.samples import REMEMBERED_CLOUDS, CloudKey, Unused
from robot_gb.runs.folder import new_folder
from robot_gb.runs.reader import Run
from robot_gb.runs.recorder import Recorder
from robot_gb.runs.writer import RunWriter


class RealRun:
    def __init__(
        self,
        node: ControllerNode,
        settings_for: Callable[[Path], Mapping[str, Any]],
        out: Path | None,
        stored: Run | None = None,
    ) -> None:
        """A `stored` run goes on at once. A new one is written from `begin` on.

        `settings_for` gives the launch settings, with paths relative to a folder.
        """
        self.node = node
        self.unused = Unused(stored.summary.get("unused", {}) if stored else {})
        self.heard = list(_last_clouds(stored)) if stored else []
        self.recorder: Recorder | None = None
        self._settings_for, self._out = settings_for, out
        if stored:
            self._lock = _locked(stored.folder)
            self._record(RunWriter.resume(stored))

    @property
    def finished(self) -> bool:
        return self.node.belief.rounds >= self.node.mission.horizon

    def begin(self, start: int) -> Recorder:
        """Make the run's folder, unless it has one. A new run starts where the robot is."""
        if self.recorder:
            return self.recorder
        node = self.node
        node.belief.node = start
        folder = new_folder(self._out, "ros")
        controller = node.choice.saved_in(folder).model_dump(mode="json")
        settings = {**self._settings_for(folder), "controller": controller}
        writer = RunWriter.create(folder, node.mission, node.belief, settings)
        self._lock = _locked(folder)
        return self._record(writer)

    def swap(self, choice: ControllerChoice, round: int) -> None:
        self.node.swap(choice, round)
        if self.recorder:
            self.recorder.add_swap(round, choice)

    def close(self) -> Path | None:
        """The run's folder, if it has begun."""
        if self.recorder is None:
            return None
        with self._lock:
            self.recorder.close()
        return self.recorder.writer.folder

    def _record(self, writer: RunWriter) -> Recorder:
        writer.summary["unused"] = self.unused
        self.node.journal = self.recorder = Recorder(writer)
        first = writer.totals.rounds + 1
        logging.getLogger("robot_gb").info(f"Recording from round {first:,} in {writer.folder}")
        return self.recorder


def _last_clouds(run: Run) -> Iterator[CloudKey]:
    found = 0
    for frame in reversed(run.frames):
        for event in run.events(frame):
            for stamp, checksum in event.get("clouds", ()):
                found += 1
                yield stamp, checksum
        if found >= REMEMBERED_CLOUDS:
            return


def _locked(folder: Path) -> BinaryIO:
    """Two nodes on one folder would spoil its record. The lock goes when its process does."""
    file = (folder / RECORD).open("rb")
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            raise InputError(
                f"{folder}: another node is writing this run; end it, or give --out a new folder"
            ) from None
    return file
