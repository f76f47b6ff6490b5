"""Where a robot has been, by its own account."""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Callable
from operator import itemgetter
from statistics import median

from robot_gb.base.arrays import Floats
from robot_gb.base.limits import MAX_NUMBER
from robot_gb.files.tf import STALE, Frames, Pose, angle_between, frame_name
from robot_gb.ros.samples import Unused
from robot_gb.ros.settings import SECOND, RosSettings

_STIR_METRES, _STIR_RADIANS = 0.01, 0.05
_RECENT = 25
_UNEVEN = 0.25  # of the speed, by which the noise in poses and stamps may change a stride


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
        self.on_report: Callable[[], None] = lambda: None
        """Is called after each pose that does not come from TF."""
        self._first: Pose | None = None
        self.settings = settings
        self._poses: deque[tuple[int, Pose]] = deque(maxlen=10_000)
        self._still: Pose | None = None
        self._strides: deque[tuple[float, float]] = deque(maxlen=_RECENT)  # metres, seconds
        self._stamps = {"tf": -1, "pose": -1}
        self._tf_heard: int | None = None
        self._repeats = False
        self._excused = 0, 0  # when the node was last back from a busy spell, and its length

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
        if len(self._strides) < 3:
            return self.settings.speed
        # Every start and stop adds a stride that was partly a rest, so go by the faster ones.
        usual = sorted(m / s for m, s in self._strides)[3 * len(self._strides) // 4]
        steady = [(m, s) for m, s in self._strides if abs(m / s - usual) <= _UNEVEN * usual]
        metres, seconds = map(sum, zip(*steady, strict=True))
        return float(metres / seconds)

    @property
    def silence(self) -> float:
        """The usual seconds from one sign of motion to the next."""
        if self.is_exact and len(self._strides) > 2:
            return median(seconds for _, seconds in self._strides)
        return self.settings.pose_step / self.speed

    def is_lost(self, now: int) -> bool:
        if self._tf_heard is None:
            return not self._poses
        return now - self._tf_heard > max(STALE, 2 * self.settings.period * SECOND)

    def excuse(self, silence: int, now: int) -> None:
        """For so long nobody was listening, which is no sign that TF has lost the robot."""
        self._excused = now, silence
        if self._tf_heard is not None:
            self._tf_heard = min(now, self._tf_heard + silence)

    def knows(self, time: int) -> bool:
        """False while TF has yet to tell of that time."""
        return self._tf_heard is None or self._poses[-1][0] >= time

    def at(self, time: int) -> tuple[int, Pose]:
        """The pose at that time, or AMCL's last before it, with its own time."""
        poses = self._poses
        after = bisect_right(poses, time, key=itemgetter(0))
        start, pose = poses[max(after - 1, 0)]
        if not 0 < after < len(poses) or self._tf_heard is None:
            return start, pose
        end, (x, y, _) = poses[after]
        share = (time - start) / (end - start)
        return time, Pose(pose.x + share * (x - pose.x), pose.y + share * (y - pose.y), pose.yaw)

    def hear_frames(self, now: int) -> None:
        """Call this after adding to `frames`."""
        ends = self.settings.frame, self.settings.base_frame
        stamp = self.frames.newest(*ends)
        if stamp is not None and (stamp > self._stamps["tf"] or not stamp):
            pose = self.frames.pose(*ends, stamp)
            assert pose
            self._stamps["tf"], self._tf_heard = stamp, now
            self._add(self._time_of(stamp, now, 10 * STALE), pose)

    def hear_pose(self, now: int, stamp: int, frame: str, pose: Pose) -> None:
        if self._tf_heard is not None and not self.is_lost(now):
            return
        last = self._stamps["pose"]
        if stamp < last or (stamp == last and (stamp or pose == self.pose)):
            return
        if frame_name(frame) != self.settings.frame:
            self.count_foreign("poses", frame, 1)
        elif not all(abs(number) < MAX_NUMBER for number in pose):
            self.unused.count("poses that are NaN or infinite")
        else:
            self._stamps["pose"], self._tf_heard = stamp, None
            self._repeats = self._repeats or pose == self.pose
            self._add(self._time_of(stamp, now, STALE), pose)
            self.on_report()

    def on_map(self, frame: str, stamp: int, points: Floats, pose: Pose | None) -> Floats | None:
        """x and y in `ros.frame` of points taken at that pose. None if nothing joins the frames."""
        body = pose and (self.settings.base_frame, pose)
        return self.frames.moved(self.settings.frame, frame, stamp, points, body)

    def count_foreign(self, what: str, frame: str, amount: int) -> None:
        detail = f"They are in {frame!r:.60}, and ros.frame is '{self.settings.frame}'."
        self.unused.count(f"{what} in another frame", amount, detail)

    def forget_stamps(self) -> None:
        """The clock was set back."""
        self.frames.forget_stamps()
        self._stamps = dict.fromkeys(self._stamps, -1)
        self._poses = deque([(0, pose) for _, pose in self._poses][-1:], self._poses.maxlen)
        self._tf_heard, self.stirred = None if self._tf_heard is None else 0, 0

    def _time_of(self, stamp: int, now: int, most_delay: int) -> int:
        """A stamp is the pose's time only if the robot's clock is ours."""
        back, silence = self._excused
        most_delay += silence * (0 <= now - back < STALE)
        return stamp if stamp and now - most_delay < stamp <= now else now

    def _add(self, time: int, pose: Pose) -> None:
        time = max(time, self._poses[-1][0]) if self._poses else time
        self._poses.append((time, pose))
        self._first = self._first or pose
        self.has_driven = self.has_driven or math.dist(pose[:2], self._first[:2]) > self.doubt
        still = self._still or pose
        metres = math.dist(pose[:2], still[:2])
        turn = angle_between(pose.yaw, still.yaw)
        if metres > _STIR_METRES and time > self.stirred:
            self._strides.append((metres, (time - self.stirred) / SECOND))
        if metres > _STIR_METRES or turn > _STIR_RADIANS or not self._still:
            self._still, self.stirred = pose, time
