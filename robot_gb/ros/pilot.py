"""Gets a robot into a cell, through a navigator that stops short and drops goals."""

import math
from collections import deque
from statistics import median

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.files.tf import Pose, angle_between
from robot_gb.ros.aim import ROOMY, Aim
from robot_gb.ros.navigator import Navigator, Outcome
from robot_gb.ros.places import Places
from robot_gb.ros.settings import SECOND, RosSettings
from robot_gb.ros.track import Track

_MOST_MISSES, _MOST_FAILURES = 5, 2
_WIDEST_TOLERANCE = 0.5  # metres; a wider one must be stated
_BARELY = 0.01  # metres inside a cell
_ASKEW = 0.7  # radians
_LAST_TURN = math.pi / 4  # no way on a grid lies that way, so setting off again is reported too
_SLOWEST_START = 2.0  # seconds in which a navigator plans and sets off


class Pilot:
    def __init__(self, navigator: Navigator, track: Track, settings: RosSettings) -> None:
        self.target: int | None = None
        self.heading = 0.0
        """The direction of the way to its last goal."""
        self._navigator, self._track, self._settings = navigator, track, settings
        self._shortfalls: deque[float] = deque(maxlen=5)
        self._goal: Floats | None = None  # while the robot may be driving to it
        self._sent, self._sent_from, self._pre_empted = 0, np.zeros(2), False
        self._rested = self._running_up = False
        self._misses = self._ended = self._set_off = 0
        self._failed: list[Floats] = []
        self._last_goals: list[Pose] = []

    def use(self, places: Places, radius: float) -> None:
        """Give it a map, before anything else."""
        self._places, self._aim = places, Aim(places, radius)
        self._deepest: dict[tuple[int, float], float] = {}
        self.target = None

    @property
    def shortfall(self) -> float:
        """How far from its goals the robot comes to rest."""
        return median(self._shortfalls or [self._settings.goal_tolerance])

    @property
    def blocked(self) -> bool:
        """The navigator has given up on the target."""
        return len(self._failed) >= _MOST_FAILURES

    @property
    def beaten(self) -> bool:
        """The robot stands as near to the target as it can be brought."""
        return self._misses >= _MOST_MISSES and self._goal is None

    @property
    def has_stopped(self) -> bool:
        """It sends no more goals for its target."""
        return self._rested or self.beaten or self.blocked

    @property
    def is_driving(self) -> bool:
        return self._goal is not None and self._navigator.outcome is not Outcome.ENDED

    def has_arrived(self, node: int) -> bool:
        """Whether the robot has come to rest well inside its target, which is that node."""
        depth = max(_BARELY, 2 * self._settings.pose_noise)
        return node == self.target and not self.is_driving and self._depth(node) >= depth

    def can_park(self, node: int, deviations: float) -> bool:
        """Whether the robot can get into the node's cell by so many of its pose's deviations."""
        room = float(self._places.depth(node, self._places.points[[node]])[0])
        margin = min(deviations * self._settings.pose_noise, room / 2)
        key = node, round(self.shortfall, 2)
        if self._depth(node) >= margin:
            return True
        if key not in self._deepest:
            self._deepest[key] = self._aim.run_up(node, self.shortfall, ())[1]
        return self._deepest[key] >= margin

    def steer(self, now: int, node: int, via: int, stay: bool, closed: frozenset[int]) -> None:
        """Call this several times a round. `via` is the node before `node` on the way."""
        self.notice_rest(now)
        if node != self.target:
            self.target, self._misses, self._failed = node, 0, []
            self._rested = self._running_up = False
        elif self._goal is not None or self._rested or self.blocked or self.beaten:
            if self._rested and self._depth(node) < 0:  # it was carried, or its pose corrected
                self._rested = False
            return
        if self._navigator.outcome is Outcome.REFUSED and now - self._sent < SECOND:
            return
        # The pose is uncertain, so a robot that is to stay must be well inside.
        wanted = max(_BARELY, 2 * self._settings.pose_noise * stay)
        depth, here, centre = self._depth(node), self._position, self._places.points[node]
        near = math.dist(here, centre) <= self.near
        if self._goal is None and near and depth >= wanted:
            self._rested = True
            return
        origin = here if self._aim.is_clear(here, centre) else self._places.points[via]
        # AMCL may not have told of the robot's last step, so each new try asks for a little more.
        shortfall = self.shortfall + 0.2 * self._misses * self._unreported
        # One that only passes through saves time by turning before the middle.
        enough = ROOMY if stay else max(ROOMY / 2, 4 * self._settings.pose_noise)
        shot = self._aim.at(node, origin, shortfall, closed, self._failed, enough)
        running_up, self._running_up = self._running_up, False
        if self._goal is None and self._misses and shot.depth < wanted and not running_up:
            start, promise = self._aim.run_up(node, self.shortfall, closed)
            if promise > max(depth, shot.depth, 0) + _BARELY:
                shot = self._aim.at(start, here, self.shortfall, closed, self._failed)
                self._running_up = True
            elif shot.depth < max(depth, 0) + _BARELY:
                self._misses = _MOST_MISSES
                return
        east, north = shot.goal - origin
        # A turn on the spot makes AMCL say where the robot has stopped.
        turn = _LAST_TURN * (-1) ** self._misses * bool(self._unreported)
        self.heading = math.atan2(north, east)
        self._send(now, shot.goal, self.heading + turn)

    def expect(self, now: int) -> Floats:
        """Where the robot is if it does as it was told, whether or not it has been seen to."""
        track, goal, here = self._track, self._goal, self._position
        if goal is None or not (left := math.dist(goal, here)):
            return here
        seconds = (now - max(track.latest[0], self._set_off)) / SECOND
        lead = max(0.0, min(track.speed * seconds, self._unreported, left - self.shortfall))
        return np.asarray(here + (goal - here) * lead / left)

    def reckon(self, time: int, report: tuple[int, Pose]) -> Pose:
        """Where the robot was at that time. It drives on between AMCL's reports."""
        track, goal, (told, pose) = self._track, self._goal, report
        seconds = (time - told) / SECOND
        # Only a robot that has been seen to follow this goal, and whose next report is not overdue.
        if goal is None or told <= self._set_off or not 0 < seconds < 1.5 * track.silence:
            return pose
        east, north = goal - pose[:2]
        if angle_between(pose.yaw, math.atan2(north, east)) > _ASKEW:  # it is turning, not driving
            return pose
        left = math.hypot(east, north) - self.shortfall
        lead = max(0.0, min(track.speed * seconds, self._unreported, left))
        return Pose(
            pose.x + lead * math.cos(pose.yaw), pose.y + lead * math.sin(pose.yaw), pose.yaw
        )

    def stop(self) -> None:
        goal, pose = self._goal, self._track.pose
        self.forget()
        if goal is None or pose is None or self._navigator.cancel():
            return
        # A goal just within the tolerance stops the robot at once. It lies ahead, so that a
        # navigator which reads it late need not turn back.
        lead = min(0.9 * self.shortfall + self._unreported / 2, math.dist(goal, pose[:2]))
        x, y = pose.x + lead * math.cos(pose.yaw), pose.y + lead * math.sin(pose.yaw)
        self._navigator.send(Pose(x, y, pose.yaw))

    def forget(self) -> None:
        """The navigator may not know its goal, so the next `steer` sends one."""
        self.target = self._goal = None

    @property
    def _position(self) -> Floats:
        assert self._track.pose
        return np.array(self._track.pose[:2])

    @property
    def _unreported(self) -> float:
        return 0.0 if self._track.is_exact else self._settings.pose_step

    @property
    def near(self) -> float:
        doubt = max(_BARELY, 3 * self._settings.pose_noise) + self._unreported
        return self._places.near(self.shortfall + doubt)

    def _depth(self, node: int) -> float:
        return float(self._places.depth(node, self._position[None])[0])

    def _send(self, now: int, goal: Floats, yaw: float) -> None:
        self._pre_empted, self._ended = self._goal is not None, 0
        self._set_off = self._set_off if self._pre_empted else now
        self._goal, self._sent, self._sent_from = goal, now, self._position
        pose = Pose(float(goal[0]), float(goal[1]), yaw)
        self._last_goals = [*self._last_goals[-1:] * self._pre_empted, pose]
        self._navigator.send(pose)

    def _has_turned(self) -> bool:
        """Whether AMCL has told of the turn that ends this goal, or the one before it."""
        pose, settings = self._track.pose, self._settings
        reach = max(self.shortfall, settings.goal_tolerance) + 3 * settings.pose_noise
        assert pose
        return bool(self._unreported and self._track.stirred > self._sent) and any(
            math.dist(pose[:2], goal[:2]) <= reach
            and angle_between(pose.yaw, goal.yaw) < _LAST_TURN / 2
            for goal in self._last_goals
        )

    def notice_rest(self, now: int) -> None:
        """Find out whether the last goal has ended."""
        goal, outcome, track = self._goal, self._navigator.outcome, self._track
        if goal is None or outcome in (Outcome.ASKED, Outcome.DRIVING):
            return
        if outcome in (Outcome.FAILED, Outcome.REFUSED):
            self._goal = None
            self._failed += [goal] * (outcome is Outcome.FAILED)
            return
        if outcome is Outcome.UNKNOWN:
            wait = 2 * track.silence
            if track.stirred <= self._sent:
                wait += min(_SLOWEST_START, self._settings.period)
            if now - max(track.stirred, self._sent) < wait * SECOND and not self._has_turned():
                return
        else:
            self._ended = self._ended or now
            if not track.knows(self._ended):  # the pose at rest may come after the result
                return
        self._goal = None
        left, noise = math.dist(self._position, goal), 3 * self._settings.pose_noise
        sure = outcome is Outcome.ENDED and not self._pre_empted
        if left > max(self.shortfall, sure * _WIDEST_TOLERANCE) + noise + self._unreported:
            return  # the goal was dropped or cancelled, or the robot is held up
        self._misses += 1
        drove = math.dist(self._position, self._sent_from) > noise
        # Without TF, the last pose may be from before the stop, or of the stop at another goal.
        is_told = not self._pre_empted and (self._has_turned() or left < self.shortfall - noise)
        if drove and (track.is_exact or is_told):
            self._shortfalls.append(left)
