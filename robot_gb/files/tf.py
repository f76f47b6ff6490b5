"""Where frames lie in one another, from the transforms on `tf` and `tf_static`."""

import math
from bisect import bisect_left, insort
from collections.abc import Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.base.limits import MAX_NUMBER

_KEPT = 2000  # transforms of each frame, which is 20 s at 100 Hz
STALE = 5 * 10**9  # nanoseconds; a transform says nothing of times further from it
_STAMP = itemgetter(0)


class Pose(NamedTuple):
    x: float
    y: float
    yaw: float = 0.0


def frame_name(frame_id: str) -> str:
    """ROS 1 wrote `/map`, which is the same frame as `map`."""
    return frame_id.lstrip("/")


def stamp_of(message: Any) -> int:
    stamp = message.header.stamp
    return int(stamp.sec * 10**9 + stamp.nanosec)


def read_pose(pose: Any) -> Pose:
    return Pose(
        pose.position.x, pose.position.y, 2 * math.atan2(pose.orientation.z, pose.orientation.w)
    )


def angle_between(one: float, other: float) -> float:
    return abs(math.remainder(one - other, math.tau))


class Frames:
    """A tree of frames, each with the recent history of its place in its parent."""

    def __init__(self) -> None:
        self._parents: dict[str, str] = {}
        self._histories: dict[str, list[tuple[int, Sequence[float]]]] = {}

    def add(self, parent: str, child: str, stamp: int | None, numbers: Sequence[float]) -> None:
        """`numbers` are x, y and z, then a quaternion's x, y, z and w. None is a static stamp."""
        if not (
            all(abs(number) < MAX_NUMBER for number in numbers) and math.hypot(*numbers[3:]) > 0.5
        ):
            return
        parent, child = frame_name(parent), frame_name(child)
        if stamp is None or self._parents.get(child) != parent:
            self._parents[child], self._histories[child] = parent, []
        history = self._histories[child]
        insort(history, (-1 if stamp is None else stamp, numbers), key=_STAMP)
        del history[:-_KEPT]

    def add_message(self, message: Any, is_static: bool) -> None:
        """Add the transforms of a `TFMessage`."""
        for each in message.transforms:
            shift, turn = each.transform.translation, each.transform.rotation
            numbers = shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w
            stamp = None if is_static else stamp_of(each)
            self.add(each.header.frame_id, each.child_frame_id, stamp, numbers)

    def forget_stamps(self) -> None:
        """The clock was set back. Static transforms stay, since nobody repeats them."""
        for child, history in list(self._histories.items()):
            if history[-1][0] >= 0:
                del self._histories[child], self._parents[child]

    def newest(self, target: str, source: str) -> int | None:
        """The stamp of the last news of `source`: that of the nearest frame above it that moves."""
        return None if (span := self._span(target, source)) is None else span[1]

    def matrix(self, target: str, source: str, stamp: int = 0) -> Floats | None:
        """The 4 by 4 matrix that takes points of `source` to `target`. A stamp of 0 is now."""
        if (ways := self._ways(target, source)) is None:
            return None
        up = [np.eye(4), np.eye(4)]
        for side, frames in enumerate(ways):
            for frame in frames:
                up[side] = self._in_parent(frame, stamp) @ up[side]
        return np.asarray(np.linalg.solve(*up), np.float64) if ways[0] else up[1]

    def pose(self, target: str, source: str, stamp: int) -> Pose | None:
        if (matrix := self.matrix(target, source, stamp)) is None:
            return None
        return Pose(
            float(matrix[0, 3]), float(matrix[1, 3]), math.atan2(matrix[1, 0], matrix[0, 0])
        )

    def moved(
        self, target: str, source: str, stamp: int, points: Floats, body: tuple[str, Pose] | None
    ) -> Floats | None:
        """x and y in `target` of points with x, y and z. None if nothing joins the frames.

        `body` is the robot's frame with its pose in `target`, which stands in for missing TF.
        """
        first, last = self._span(target, source) or (0, 0)
        is_stale = stamp and last and not first - STALE <= stamp <= last + STALE
        matrix = None if is_stale else self.matrix(target, source, stamp)
        if matrix is None and body and (below := self.matrix(body[0], source, stamp)) is not None:
            x, y, yaw = body[1]
            matrix = _matrix(x, y, 0, 0, 0, math.sin(yaw / 2), math.cos(yaw / 2)) @ below
        if matrix is None:
            return None
        with np.errstate(invalid="ignore", over="ignore"):
            return np.asarray(points @ matrix[:2, :3].T + matrix[:2, 3])

    def _span(self, target: str, source: str) -> tuple[int, int] | None:
        """The first and last stamps of the frame that `newest` goes by. Zeros if none moves."""
        if (ways := self._ways(target, source)) is None:
            return None
        histories = (self._histories[frame] for frame in ways[1] + ways[0])
        return next(((each[0][0], each[-1][0]) for each in histories if each[-1][0] >= 0), (0, 0))

    def _ways(self, target: str, source: str) -> tuple[list[str], list[str]] | None:
        """The frames from each of the two up to, and without, the first that they share."""
        ours, theirs = self._ancestry(target), self._ancestry(frame_name(source))
        for index, frame in enumerate(theirs):
            if frame in ours:
                return ours[: ours.index(frame)], theirs[:index]
        return None

    def _ancestry(self, frame: str) -> list[str]:
        line = [frame]
        while (parent := self._parents.get(line[-1])) is not None and parent not in line:
            line.append(parent)
        return line

    def _in_parent(self, frame: str, stamp: int) -> Floats:
        history = self._histories[frame]
        index = bisect_left(history, stamp, key=_STAMP) if stamp else len(history)
        end, later = history[min(index, len(history) - 1)]
        start, earlier = history[max(index - 1, 0)]
        if start == end or stamp == end:
            return _matrix(*later)
        first, second = np.array((earlier, later), np.float64)
        second[3:] *= math.copysign(1, first[3:] @ second[3:])  # q and -q are one rotation
        return _matrix(*(first + (second - first) * (stamp - start) / (end - start)).tolist())


def _matrix(*numbers: float) -> Floats:
    """SciPy's `Rotation` is slow for one, and TF comes hundreds of times a second."""
    east, north, up, x, y, z, w = numbers
    s = 2 / (x * x + y * y + z * z + w * w)
    return np.array(
        [
            [1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), east],
            [s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), north],
            [s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), up],
            [0, 0, 0, 1],
        ]
    )
