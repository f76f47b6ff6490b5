"""Where a robot has been, by its own account."""

import math
from collections import deque
from statistics import median

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.ros.frames import Frames, Pose
from robot_gb.ros.samples import Unused
from robot_gb.ros.settings import SECOND, RosSettings, frame_name

_STALE = 5 * SECOND  # TF that has been silent so long has lost the robot
_STIR_METRES, _STIR_RADIANS = 0.01, 0.05
_RECENT = 25


class Track:
    """Poses come from TF, or else from `amcl_pose`. Times are nanoseconds on the node's clock."""

    def __init__(self, settings: RosSettings, unused: Unused | None = None) -> None:
        self.frames = Frames()
        self.unused = Unused() if unused is None else unused
        self.stirred = 0
        """When the robot last moved or turned."""
        self.doubt = max(0.05, 6 * settings.pose_noise)
        """Metres by which two poses of a standing robot may differ."""
        self.has_driven = False
        self._first: Pose | None = None
        self.settings = settings
        self._poses: deque[tuple[int, Pose]] = deque(maxlen=10_000)
        self._still: Pose | None = None
        self._strides: deque[tuple[float, float]] = deque(maxlen=_RECENT)  # metres, seconds
        self._stamps = {"tf": -1, "pose": -1}
        self._tf_heard: int | None = None
        self._repeats = False

    @property
    def pose(self) -> Pose | None:
        return self._poses[-1][1] if self._poses else None

    @property
    def latest(self) -> tuple[int, Pose]:
        """The last pose, with its time. There must be one."""
        return self._poses[-1]

    @property
    def is_exact(self) -> bool:
        """Whether poses also come while the robot stands. AMCL's last may be a step behind."""
        return self._tf_heard is not None or self._repeats

    @property
    def speed(self) -> float:
        """Metres a second while it drives; `ros.speed` until it has been seen to."""
        speeds = [metres / seconds for metres, seconds in self._strides]
        return median(speeds) if len(speeds) > 2 else self.settings.speed

    @property
    def silence(self) -> float:
        """The usual seconds from one sign of motion to the next."""
        if self.is_exact and len(self._strides) > 2:
            return median(seconds for _, seconds in self._strides)
        return self.settings.pose_step / self.speed

    def is_lost(self, now: int) -> bool:
        if self._tf_heard is None:
            return not self._poses
        return now - self._tf_heard > max(_STALE, 2 * self.settings.period * SECOND)

    def knows(self, time: int) -> bool:
        """False while TF has yet to tell of that time."""
        return self._tf_heard is None or self._poses[-1][0] >= time

    def at(self, time: int) -> tuple[int, Pose]:
        """The pose at that time, or AMCL's last before it, with its own time.

        That must not be before the last one asked for.
        """
        poses = self._poses
        while len(poses) > 1 and poses[1][0] <= time:
            poses.popleft()
        start, pose = poses[0]
        if len(poses) == 1 or time <= start or self._tf_heard is None:
            return start, pose
        end, (x, y, _) = poses[1]
        share = (time - start) / (end - start)
        return time, Pose(pose.x + share * (x - pose.x), pose.y + share * (y - pose.y), pose.yaw)

    def hear_frames(self, now: int) -> None:
        """Call this after adding to `frames`."""
        ends = self.settings.frame, self.settings.base_frame
        stamp = self.frames.newest(*ends)
        if stamp is not None and (stamp > self._stamps["tf"] or not stamp):
            pose = self.frames.pose(*ends, stamp)
            assert pose
            # A stamp is the pose's time only if the robot's clock is ours.
            recent = now - 10 * _STALE < stamp <= now
            self._stamps["tf"], self._tf_heard = stamp, now
            self._add(stamp if recent else now, pose)

    def hear_pose(self, now: int, stamp: int, frame: str, pose: Pose) -> None:
        if self._tf_heard is not None and not self.is_lost(now):
            return
        last = self._stamps["pose"]
        if stamp < last or (stamp == last and (stamp or pose == self.pose)):
            return
        if frame_name(frame) != self.settings.frame:
            self.count_foreign("poses", frame, 1)
        elif not all(abs(number) < 1e100 for number in pose):
            self.unused.count("poses that are NaN or infinite")
        else:
            self._stamps["pose"], self._tf_heard = stamp, None
            self._repeats = self._repeats or pose == self.pose
            self._add(stamp if now - _STALE < stamp <= now and stamp else now, pose)

    def on_map(self, frame: str, stamp: int, points: Floats) -> Floats | None:
        """x and y in `ros.frame` of points with x, y and z. None if nothing joins the frames."""
        matrix = self.frames.matrix(self.settings.frame, frame, stamp)
        if matrix is None and self.pose:  # AMCL's pose stands in for the TF that is missing
            below = self.frames.matrix(self.settings.base_frame, frame, stamp)
            x, y, yaw = self.pose
            cos, sin = math.cos(yaw), math.sin(yaw)
            matrix = None if below is None else [[cos, -sin, 0, x], [sin, cos, 0, y]] @ below
        if matrix is None:
            return None
        with np.errstate(invalid="ignore", over="ignore"):
            return np.asarray(points @ matrix[:2, :3].T + matrix[:2, 3])

    def count_foreign(self, what: str, frame: str, amount: int) -> None:
        detail = f"They are in {frame!r:.60}, and ros.frame is '{self.settings.frame}'."
        self.unused.count(f"{what} in another frame", amount, detail)

    def forget_stamps(self) -> None:
        """The clock was set back."""
        self.frames.forget_stamps()
        self._stamps = dict.fromkeys(self._stamps, -1)
        self._poses = deque([(0, pose) for _, pose in self._poses][-1:], self._poses.maxlen)
        self._tf_heard, self.stirred = None if self._tf_heard is None else 0, 0

    def _add(self, time: int, pose: Pose) -> None:
        time = max(time, self._poses[-1][0]) if self._poses else time
        self._poses.append((time, pose))
        self._first = self._first or pose
        self.has_driven = self.has_driven or math.dist(pose[:2], self._first[:2]) > self.doubt
        still = self._still or pose
        metres = math.dist(pose[:2], still[:2])
        turn = abs(math.remainder(pose.yaw - still.yaw, math.tau))
        if metres > _STIR_METRES and time > self.stirred:
            self._strides.append((metres, (time - self.stirred) / SECOND))
        if metres > _STIR_METRES or turn > _STIR_RADIANS or not self._still:
            self._still, self.stirred = pose, time
