"""A robot that behaves as one under Nav2 does, in the simulator's world."""

import math

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.graph.clearance import drivable
from robot_gb.graph.ossp import Ossp
from robot_gb.graph.world import World
from robot_gb.ros.follower import Pose
from robot_gb.ros.places import OFF_MAP, Places
from robot_gb.ros.settings import RosSettings

_STRIDE = 0.02  # metres between looks at the goal and the last report


class NavRobot:
    """It finds its own shortest way to a goal, whatever route the controller had in mind."""

    def __init__(
        self, world: World, start: int, settings: RosSettings, rng: np.random.Generator
    ) -> None:
        self._world, self._settings, self._rng = world, settings, rng
        self._places = Places(world)
        self._ways = Ossp(world.moves, world.lengths)
        self.position: Floats = self._places.points[start].copy()
        self._yaw = 0.0
        self._corners: list[Floats] = []
        self._reported = self.position

    @property
    def node(self) -> int:
        return self._places.nearest(self.position)

    def head_for(self, x: float, y: float) -> bool:
        """Replace the goal. One that is off the map stops the robot, and gives False."""
        goal, points = np.array([x, y]), self._places.points
        self._corners = []
        if not np.isfinite(goal).all():
            return False
        end = int(self._places.find(goal[None], self._settings.goal_tolerance)[0])
        if end == OFF_MAP:
            return False
        way = self._ways.route(self.node, end, np.zeros(len(points)), 0.0)
        self._corners = [points[self.node], *points[way], goal]
        while len(self._corners) > 1 and self._can_cut_to(self._corners[1]):
            del self._corners[0]
        return True

    def drive(self, seconds: float) -> Pose | None:
        """Returns a pose if the robot has moved far enough to report one."""
        settings, corners, report = self._settings, self._corners, None
        left = settings.speed * seconds
        while corners and left > 0:
            to_goal = math.dist(self.position, corners[-1]) - settings.goal_tolerance
            if to_goal <= 1e-9:
                corners.clear()
                break
            dx, dy = offset = corners[0] - self.position
            if (distance := math.hypot(dx, dy)) < 1e-9:
                del corners[0]
                continue
            to_report = settings.pose_step - math.dist(self.position, self._reported)
            step = min(left, distance, to_goal, max(_STRIDE, to_report))
            self.position = self.position + offset * (step / distance)
            self._yaw, left = math.atan2(dy, dx), left - step
            if math.dist(self.position, self._reported) >= settings.pose_step - 1e-9:
                report = self.report()
        return report

    def report(self) -> Pose:
        self._reported = self.position
        x, y = self._rng.normal(self.position, self._settings.pose_noise).tolist()
        return Pose(x, y, self._yaw)

    def _can_cut_to(self, corner: Floats) -> bool:
        floor = self._world.floor
        if floor is None:  # keep to the edges, but never turn back to the last node
            return math.dist(self.position, corner) <= math.dist(self._corners[0], corner) + 1e-9
        spots = floor.to_pixels(np.array([self.position, corner]))
        return bool(drivable(floor, spots, [(0, 1)], 0.1 / floor.resolution)[0])
