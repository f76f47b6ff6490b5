"""Finds out whether there is a navigator, since a subscriber to the goals may be anything."""

import math
from collections.abc import Callable

from robot_gb.control.node import ControllerNode
from robot_gb.files.tf import Pose
from robot_gb.rewards.observation import DOCK
from robot_gb.ros.navigator import Navigator, Outcome
from robot_gb.ros.pilot import Pilot
from robot_gb.ros.settings import SECOND
from robot_gb.ros.track import Track

_UNANSWERED = Outcome.ASKED, Outcome.REFUSED, Outcome.UNKNOWN
_TRIES_A_TIMEOUT = 4


class Trial:
    """A navigator serves the action and accepts goals, or else makes the robot move."""

    def __init__(
        self, node: ControllerNode, navigator: Navigator, track: Track, pilot: Pilot
    ) -> None:
        self.has_passed = False
        self._node, self._navigator, self._track, self._pilot = node, navigator, track, pilot
        self._begun: tuple[int, Pose] | None = None

    def break_off(self) -> None:
        self._begun = None

    def is_needed(self) -> bool:
        """Whether the navigator has yet to show that it is one."""
        if self._navigator.outcome is Outcome.REFUSED:
            self.has_passed = False
        elif self._navigator.answers and not self._begun:
            self.has_passed = True
        if self.has_passed:
            return False
        # No trial may take a robot off its charger.
        return not (self._node.mission.fleet.docks and self._node.next_plan().state == DOCK)

    def go_on(self, now: int, here: int, planned: Callable[[], list[int]]) -> None:
        """Send the robot to the `planned` neighbour, and in time to the others."""
        navigator, track, pose = self._navigator, self._track, self._track.latest[1]
        since, start = self._begun = self._begun or (now, pose)
        obeys = math.dist(pose[:2], start[:2]) > track.doubt
        if navigator.answers:
            obeys = self._pilot.target is not None and navigator.outcome not in _UNANSWERED
        beside = self._node.mission.world.neighbours(here).tolist()
        if obeys or not beside:
            self.has_passed, self._begun = True, None
            return
        goals = [*planned(), *beside]  # any one of them may be blocked
        turn = int((now - since) / SECOND / track.settings.goal_timeout * _TRIES_A_TIMEOUT)
        self._pilot.steer(now, goals[turn % len(goals)], here, False, self._node.closed)
