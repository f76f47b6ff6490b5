"""Leads a real robot along a plan: how far it has come, where it goes next, and what is blocked."""

import math

import numpy as np

from robot_gb.base.errors import IllegalMoveError
from robot_gb.control.node import ControllerNode
from robot_gb.files.tf import Pose
from robot_gb.rewards.observation import WORK
from robot_gb.ros.closures import Closures
from robot_gb.ros.pacer import Pacer
from robot_gb.ros.pilot import Pilot
from robot_gb.ros.places import Places, distance_to_line
from robot_gb.ros.track import Track
from robot_gb.ros.way import GLANCE, Way, way_ahead


class Guide:
    def __init__(self, node: ControllerNode, track: Track, pilot: Pilot) -> None:
        self.reached = node.belief.node
        """The last node of the plan that the robot has come to."""
        self._node, self._track, self._pilot = node, track, pilot
        self._closures = Closures(node, track.settings)
        self._target = 0  # the index in the way of the node that the robot is heading for
        self._wary = False  # after a mishap, goals go a node at a time to find what is blocked
        self._outran = False
        self._leaving: int | None = None  # a node to be closed once the robot is out of it
        self._stayed = 0  # rounds since the last move

    def use(self, places: Places) -> None:
        """Give it a map, before anything else."""
        settings, belief = self._track.settings, self._node.belief
        self._points, self._pacer = places.points, Pacer(places.points, self._track, self._pilot)
        self._reach = places.near(settings.goal_tolerance) + settings.pose_step
        if belief.node in places.gone:
            belief.node = places.nearest(places.points[belief.node])
        self._closures.take_up_map(places.gone)

    def way_ahead(self) -> Way:
        try:
            return way_ahead(self._node, self.reached)
        except IllegalMoveError:
            if not self._outran:
                raise
        # The plan was cut at a swap or the horizon, and the robot got to the cut too soon.
        self._outran = False
        self._node.close(self._node.closed)
        return way_ahead(self._node, self.reached)

    def next_way(self) -> Way:
        """`way_ahead`, after closing any place where it would park without room.

        A long stay on a cell's very edge might all be spent next door, and nobody would know.
        """
        belief = self._node.belief
        self._closures.reopen()
        if self._leaving is not None and self._leaving != belief.node:
            self._closures.close(self._leaving)
        self._leaving = None
        while True:
            way = self.way_ahead()
            if way.state != WORK:
                return way
            place, lingers = way.nodes[-1], not way.stop and self._stayed > GLANCE
            # If nothing is sensed of its own node, the robot is all the more likely elsewhere.
            deviations = 4 if lingers and not belief.count[place] else 2
            if not (way.parks or lingers) or self._pilot.can_park(place, deviations):
                return way
            if place == belief.node:  # it cannot be closed with the robot in it
                self._leaving = place
                return way
            self._closures.close(place)

    def steer(self, way: Way, now: int, round_end: int) -> None:
        node, pilot = self._node, self._pilot
        pilot.notice_rest(now)
        self._wary |= pilot.blocked and self._target > 1
        index = self._pacer.target(way, now, round_end, self._wary)
        self._target = min(1, way.stop) if index is None else index
        if index is None:
            return
        target, via = way.nodes[index], way.nodes[max(index - 1, 0)]
        if self._leaving is not None:
            beside = node.mission.world.neighbours(target).tolist()
            target = next((other for other in beside if other not in node.closed), target)
        pilot.steer(now, target, via, way.stays and index == way.stop, node.closed)

    def progress(self, way: Way, place: int, pose: Pose) -> int | None:
        """How many of the plan's rounds the robot has now done. None if it has left the way."""
        passed, pilot = self._nodes_passed(way, place, pose), self._pilot
        # A cell that the robot cannot enter does not hold up the nodes after it.
        if passed == 0 and pilot.beaten and pilot.target == way.next_up != way.nodes[0]:
            return int(way.rounds > 1 and not (way.stays and way.stop == 1))
        return passed

    def note_round(self, way: Way, passed: int | None, has_moved: bool) -> None:
        """After the node has taken it in."""
        self._stayed = 0 if has_moved else self._stayed + 1
        if passed:
            self._outran |= passed > 1
            self.reached = way.nodes[min(passed, len(way.nodes) - 1)]
            self._closures.reached(way.next_up, is_goal=passed >= way.stop and way.stays)
            self._wary &= passed < way.stop
        elif passed is None and has_moved:
            self.reached, self._wary = self._node.belief.node, True

    def gives_up(self, way: Way, pose: Pose, is_detour: bool = False) -> bool:
        """Ask after each round that brought the robot to no further node. If so, stop it."""
        pilot, place = self._pilot, way.next_up
        distance = math.dist(pose[:2], self._points[place])
        has_failed = pilot.target == place and (pilot.blocked or pilot.beaten)
        if not (has_failed or self._closures.is_overdue(place, distance, is_detour)):
            return False
        if self._target > 1:  # the goal further on may be what holds the robot back
            self._wary = True
        elif place != self._node.belief.node:
            self._closures.close(place)
            self._wary = False
        return True

    def _nodes_passed(self, way: Way, place: int, pose: Pose) -> int | None:
        nodes = way.nodes[: max(way.stop, self._target) + 1]
        points = self._points[nodes]
        distances = np.hypot(*(points - pose[:2]).T)
        if place == nodes[-1] and distances[-1] <= self._pilot.near:
            return max(1, len(nodes) - 1)
        if len(nodes) == 1:
            return 0 if distances[0] <= self._reach or place == nodes[0] else None
        if place not in nodes and distance_to_line(np.array(pose[:2]), points) > self._reach:
            return None
        return nodes.index(place) if place in nodes[:-1] else int(distances[:-1].argmin())
