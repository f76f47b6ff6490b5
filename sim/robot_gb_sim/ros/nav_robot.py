"""A robot that behaves as one under Nav2 does, in the simulator's world."""

import math

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.files.tf import Pose, angle_between
from robot_gb.graph.clearance import drivable
from robot_gb.graph.ossp import Ossp
from robot_gb.graph.world import OFF_MAP, World
from robot_gb.maps.floors.grid import ROBOT_RADIUS
from robot_gb.ros.navigator import Outcome
from robot_gb.ros.places import Places
from robot_gb.ros.settings import RosSettings

REPLAN_SECONDS = 1.0
_STRIDE = 0.02  # metres between looks at the goal and the last report
_REPORTED_TURN = 0.2  # radians: AMCL's `update_min_a`
_LIKENESS = 0.9  # of the error in one pose to that in the next


class NavRobot:
    """It finds its own shortest way to a goal, whatever route the controller had in mind.

    It steers by `pose`, which is off by about `ros.pose_noise`. Turning takes no time.
    """

    def __init__(
        self,
        world: World,
        start: int,
        settings: RosSettings,
        rng: np.random.Generator,
        radius: float | None = None,
    ) -> None:
        self._world, self._settings, self._rng = world, settings, rng
        self._radius = ROBOT_RADIUS if radius is None else radius
        self._places = Places(world)
        self._ways = Ossp(world.moves, world.lengths)
        self.position: Floats = self._places.points[start].copy()
        """Where it really is."""
        self.error: Floats = rng.normal(0, settings.pose_noise, 2)
        self.yaw = 0.0
        self.blocked: set[int] = set()
        """Nodes that an obstacle stands on."""
        self.stalled = False
        """It takes goals, and its wheels do not turn."""
        self.outcome = Outcome.ENDED
        self._corners: list[Floats] = []
        self._goal = self._reported = Pose(*self.position.tolist())
        self._pending: Pose | None = None
        self._until_replan = 0.0

    @property
    def node(self) -> int:
        return self._places.nearest(self.position)

    @property
    def pose(self) -> Pose:
        """Where it thinks it is."""
        x, y = (self.position + self.error).tolist()
        return Pose(x, y, self.yaw)

    def send(self, goal: Pose) -> None:
        """A robot under way reads it at its next replanning, and never if it arrives first."""
        if self.outcome is Outcome.DRIVING:
            self._pending = goal
        else:
            self._plan(goal)

    def cancel(self) -> None:
        self._end(Outcome.ENDED)

    def drive(self, seconds: float) -> Pose | None:
        """Returns a pose if the robot has moved or turned enough for AMCL to report one."""
        report, speed = None, self._settings.speed
        while self.outcome is Outcome.DRIVING and seconds > 1e-12 and not self.stalled:
            if self._until_replan <= 1e-12:
                self._until_replan = REPLAN_SECONDS
                if self._pending:
                    self._plan(self._pending)
                    continue
            spent = self._advance(speed * min(seconds, self._until_replan)) / speed
            seconds, self._until_replan = seconds - spent, self._until_replan - spent
            turn = angle_between(self.yaw, self._reported.yaw)
            moved = math.dist(self.position, self._reported[:2])
            if moved >= self._settings.pose_step - 1e-9 or turn > _REPORTED_TURN:
                self._reported = Pose(self.position[0], self.position[1], self.yaw)
                fresh = self._rng.normal(0, self._settings.pose_noise, 2)
                self.error = _LIKENESS * self.error + math.sqrt(1 - _LIKENESS**2) * fresh
                report = self.pose
        return report

    def _advance(self, metres: float) -> float:
        """Drive a stride or less, and return how far that was."""
        here, corners = self.position + self.error, self._corners
        to_goal = math.dist(here, corners[-1]) - self._settings.goal_tolerance
        if to_goal <= 1e-9:
            self.yaw = self._goal.yaw
            self._end(Outcome.ENDED)
            return 0.0
        while len(corners) > 1 and math.dist(here, corners[0]) < _STRIDE:
            del corners[0]
        east, north = offset = corners[0] - here
        distance = math.hypot(east, north)
        to_report = self._settings.pose_step - math.dist(self.position, self._reported[:2])
        step = min(metres, distance, to_goal, max(_STRIDE, to_report))
        self.position = self.position + offset * (step / distance)
        self.yaw = math.atan2(north, east)
        return step

    def _plan(self, goal: Pose) -> None:
        spot, points = np.array(goal[:2]), self._places.points
        end = OFF_MAP
        if np.isfinite(goal).all():
            end = int(self._places.find(spot[None], max(self._settings.goal_tolerance, 1e-9))[0])
        if end == OFF_MAP or end in self.blocked or not self._is_clear(spot, spot, self._radius):
            self._end(Outcome.FAILED)
            return
        way = self._ways.route(self.node, end, np.zeros(len(points)), 0.0)
        self._corners = [points[self.node], *points[way], spot]
        while len(self._corners) > 1 and self._can_cut_to(self._corners[1]):
            del self._corners[0]
        self._goal, self._pending, self._until_replan = goal, None, REPLAN_SECONDS
        self.outcome = Outcome.DRIVING

    def _end(self, outcome: Outcome) -> None:
        self.outcome, self._pending = outcome, None

    def _can_cut_to(self, corner: Floats) -> bool:
        here = self.position + self.error
        if self._world.floor is None:  # keep to the edges, but never turn back to the last node
            return math.dist(here, corner) <= math.dist(self._corners[0], corner) + 1e-9
        return self._is_clear(here, corner, self._radius / 2)

    def _is_clear(self, start: Floats, end: Floats, radius: float) -> bool:
        if (floor := self._world.floor) is None:
            return True
        spots = floor.to_pixels(np.array([start, end]))
        # A costmap is no finer than its pixels.
        return bool(drivable(floor, spots, [(0, 1)], max(0, radius / floor.resolution - 0.5))[0])
