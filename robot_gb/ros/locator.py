"""Which node a real robot is at."""

import math
from collections.abc import Callable

import numpy as np

from robot_gb.control.node import ControllerNode
from robot_gb.files.tf import Pose, angle_between
from robot_gb.graph.world import OFF_MAP
from robot_gb.ros.pilot import Pilot
from robot_gb.ros.places import Places
from robot_gb.ros.track import Track

_TURNED = 0.5  # radians, which no noise in a pose explains


class Locator:
    """It is the nearest one, except at a dock and for a robot that stands on a cell's edge."""

    def __init__(
        self, node: ControllerNode, track: Track, pilot: Pilot, is_going_home: Callable[[], bool]
    ) -> None:
        self.docked = False
        self._node, self._track, self._pilot = node, track, pilot
        self._is_going_home, settings = is_going_home, track.settings
        self._slack = settings.goal_tolerance + settings.pose_step + 5 * settings.pose_noise

    def use(self, places: Places) -> None:
        """Give it a map, before anything else."""
        self._places = places
        self._entered: tuple[int, Pose] | None = None  # the robot's node, and its first pose there
        self._found: tuple[Pose, int] | None = None  # the last look-up

    @property
    def has_entered(self) -> bool:
        return self._entered is not None

    def enter(self, place: int, pose: Pose) -> None:
        """The log has the robot there."""
        if not self._entered or self._entered[0] != place:
            self._entered = place, pose

    def pose_at(self, time: int) -> Pose:
        return self._pilot.reckon(time, self._track.at(time))

    def here(self, now: int) -> int:
        """The node of the last pose, or `OFF_MAP`."""
        return OFF_MAP if self._track.is_lost(now) else self.node_at(self._track.latest[1])

    def node_at(self, pose: Pose) -> int:
        if self.is_at_dock(pose):
            return self._dock
        if not self._found or self._found[0] != pose:
            self._found = pose, int(self._places.find(np.array([pose[:2]]), self._slack)[0])
        node, track = self._found[1], self._track
        if self._entered is None or (track.has_driven and node == self._pilot.target):
            return node
        # The noise in the poses of a robot that stands on a cell's edge is no move.
        last, entry = self._entered
        has_turned = track.has_driven and angle_between(pose.yaw, entry.yaw) > _TURNED
        return node if has_turned or math.dist(pose[:2], entry[:2]) >= track.doubt else last

    def is_at_dock(self, pose: Pose) -> bool:
        """A charger stands at a wall, where the robot may end up outside the dock's own cell."""
        if not (self.docked or (self._is_going_home() and self._pilot.has_stopped)):
            return False
        is_near = math.dist(pose[:2], self._places.points[self._dock]) <= self._slack
        return is_near and (self.docked or self._pilot.target == self._dock)

    def is_between_nodes(self, place: int, pose: Pose) -> bool:
        """Only where a move may take several rounds."""
        if self._node.mission.travel is None or self.is_at_dock(pose):
            return False
        pilot = self._pilot
        is_parked = pilot.target == place and pilot.has_stopped and not pilot.blocked
        return not is_parked and math.dist(pose[:2], self._places.points[place]) > pilot.near

    @property
    def _dock(self) -> int:
        return self._node.mission.fleet.docks[self._node.belief.robot]
