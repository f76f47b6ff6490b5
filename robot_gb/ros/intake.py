"""Takes in a real robot's samples, each by where the robot was when it was taken."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from robot_gb.base.arrays import Floats
from robot_gb.files.tf import frame_name
from robot_gb.graph.world import OFF_MAP
from robot_gb.ros.locator import Locator
from robot_gb.ros.logbook import Logbook
from robot_gb.ros.track import Track


class _Heard(NamedTuple):
    time: int
    needs_pose: bool
    add: Callable[[int], None]
    """Is given the time, as far as it can be believed."""


class Intake:
    """A sample waits for its round and for TF, which both lag behind after a busy spell."""

    def __init__(self, log: Logbook, track: Track, locator: Locator) -> None:
        self.paused = False
        self._log, self._track, self._locator = log, track, locator
        self._unused = track.unused
        self._waiting: list[_Heard] = []
        self._now = 0

    def hear_cloud(self, stamp: int, frame: str, rows: Floats) -> None:
        """Rows of x, y, z and value."""
        is_foreign = frame_name(frame) != self._track.settings.frame
        add = partial(self._add_cloud, stamp, frame if is_foreign else None, rows)
        self._hear(_Heard(stamp, is_foreign, add), len(rows))

    def hear_value(self, value: float, time: int) -> None:
        """A sample from where the robot was at that time. Under `regrow`, the dirt collected."""
        self._hear(_Heard(time, not self._log.is_of_dirt, partial(self._add_value, value)), 1)

    def hear_charge(self, share: float, is_full: bool = False) -> None:
        if not self._log.gauge.hear(share, is_full):
            self._unused.count("battery states without a percentage")

    def release(self, now: int, until: int, is_last_call: bool = False) -> None:
        """Pass the samples from before `until` on to the round under way."""
        waiting, self._waiting, self._now = self._waiting, [], now
        is_patient = not (is_last_call or self._track.is_lost(now))
        for heard in waiting:
            if not 0 < heard.time <= now:  # it has no stamp, or one from another clock
                heard.add(now)
            elif heard.time > until or (
                is_patient and heard.needs_pose and not self._track.knows(heard.time)
            ):
                self._waiting.append(heard)
            else:
                heard.add(heard.time)

    def _hear(self, heard: _Heard, samples: int) -> None:
        if self.paused:
            self._unused.count("samples in a pause", samples)
        else:
            self._waiting.append(heard)

    def _add_cloud(self, stamp: int, frame: str | None, rows: Floats, time: int) -> None:
        if frame is None:
            self._log.samples.add_cloud(stamp, rows, rows[:, :2])
            return
        pose = None if self._track.is_lost(self._now) else self._locator.pose_at(time)
        if (points := self._track.on_map(frame, stamp, rows[:, :3], pose)) is None:
            self._track.count_foreign("samples", frame, len(rows))
        else:
            self._log.samples.add_cloud(stamp, rows, points)

    def _add_value(self, value: float, time: int) -> None:
        locator, log = self._locator, self._log
        if self._track.is_lost(self._now):
            log.add_value(OFF_MAP, value)
            return
        place = locator.node_at(pose := locator.pose_at(time))
        if place != OFF_MAP and not log.is_of_dirt and locator.is_between_nodes(place, pose):
            self._unused.count("samples between nodes")
        else:
            log.add_value(place, value)
