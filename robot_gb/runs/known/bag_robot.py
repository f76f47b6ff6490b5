"""Places one robot's messages from a bag on the map, as the controller node would have."""

import math
from collections import Counter, deque
from typing import Any

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.files.tf import STALE, Frames, Pose, frame_name, read_pose, stamp_of
from robot_gb.rewards.readings import COLLECTED, SEEN, VISIT

_LATEST_TF = 1.0  # seconds by which a cloud's transforms may be recorded after it
_BETWEEN_VISITS = 0.2  # seconds; TF comes far more often than a robot changes cells


class BagRobot:
    """Give it messages in the order of recording, with the seconds at which that was."""

    def __init__(self, namespace: str, frames: Frames, has_fixes: bool) -> None:
        self.rows: list[Floats] = []
        """Of seconds, x, y, value and the kind of reading."""
        self.placed: Counter[str] = Counter()
        self.unplaced: Counter[str] = Counter()
        """How many points in each frame could, and could not, be put on the map."""
        own = frame_name(f"{namespace}/")
        self._maps = "map", f"{own}map", "world"
        self._bodies = [
            start + end for start in (own, "") for end in ("base_link", "base_footprint")
        ]
        self.frames, self._has_fixes = frames, has_fixes
        self._pose: Pose | None = None
        self._looked, self._tf_time, self._tf_stamp = -math.inf, -math.inf, -1
        self._clouds: deque[tuple[float, int, str, Floats, Pose | None]] = deque()

    @property
    def was_located(self) -> bool:
        return self._tf_stamp >= 0 or self._pose is not None

    def hear_transforms(self, seconds: float) -> None:
        """Call this after adding to its frames."""
        if seconds - self._looked >= _BETWEEN_VISITS:
            self._look_at_tf(seconds)

    def hear_pose(self, seconds: float, message: Any) -> None:
        pose = read_pose(getattr(message.pose, "pose", message.pose))
        arrow = pose[:2] + np.array([[0, 0], [math.cos(pose.yaw), math.sin(pose.yaw)]])
        frame = message.header.frame_id
        arrow = self._on_map(frame, stamp_of(message), np.c_[arrow, [0, 0]], None)
        if arrow is not None and seconds - self._tf_time > STALE / 1e9:
            east, north = arrow[1] - arrow[0]
            self.visit(seconds, Pose(arrow[0, 0], arrow[0, 1], math.atan2(north, east)))

    def visit(self, seconds: float, pose: Pose) -> None:
        self._pose, self._tf_time = pose, -math.inf
        self.rows.append(np.array([[seconds, pose.x, pose.y, np.nan, VISIT]]))

    def hear_value(self, seconds: float, value: float) -> None:
        self._look_at_tf(seconds)
        x, y, _ = self._pose or (np.nan, np.nan, 0)
        self.rows.append(np.array([[seconds, x, y, value, COLLECTED]]))

    def hear_cloud(self, seconds: float, message: Any, rows: Floats) -> None:
        self._look_at_tf(seconds)
        pose = None if self._has_fixes else self._pose  # a fix has no heading
        self._clouds.append((seconds, stamp_of(message), message.header.frame_id, rows, pose))
        if not stamp_of(message):  # it is of this moment
            self._place(*self._clouds.pop())

    def place_clouds(self, now: float = math.inf) -> None:
        """Those whose transforms have had the time to come."""
        while self._clouds and self._clouds[0][0] + _LATEST_TF < now:
            self._place(*self._clouds.popleft())

    def _place(
        self, seconds: float, stamp: int, frame: str, rows: Floats, pose: Pose | None
    ) -> None:
        if (points := self._on_map(frame, stamp, rows[:, :3], pose)) is not None:
            self.rows.append(
                np.c_[np.full(len(rows), seconds), points, rows[:, 3], [SEEN] * len(rows)]
            )

    def _on_map(self, frame: str, stamp: int, points: Floats, pose: Pose | None) -> Floats | None:
        moved = self.frames.moved
        ways = [(target, None) for target in self._maps]
        stand_ins = [("map", (body, pose)) for body in self._bodies] if pose else []
        tries = (moved(target, frame, stamp, points, body) for target, body in ways + stand_ins)
        found = next((each for each in tries if each is not None), None)
        if found is None and frame.rpartition("/")[2] in ("map", "world", ""):
            found = points[:, :2]
        (self.unplaced if found is None else self.placed)[frame] += len(points)
        return found

    def _look_at_tf(self, seconds: float) -> None:
        self._looked = seconds
        if self._has_fixes:  # the robot's own map frame may begin anywhere on earth
            return
        for target in self._maps:
            for body in self._bodies:
                stamp = self.frames.newest(target, body)
                if stamp is not None and (stamp != self._tf_stamp or not stamp):
                    pose = self.frames.pose(target, body, stamp)
                    assert pose
                    self.visit(seconds, pose)
                    self._tf_time, self._tf_stamp = seconds, stamp
                if stamp is not None:
                    if seconds - STALE / 1e9 > self._tf_time > -math.inf:  # TF has lost the robot
                        self._pose = None
                    return
