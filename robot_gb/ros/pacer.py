"""How far along its way to send a robot, so that each round ends well inside a cell."""

import math

from robot_gb.base.arrays import Floats
from robot_gb.files.tf import angle_between
from robot_gb.ros.pilot import Pilot
from robot_gb.ros.settings import SECOND
from robot_gb.ros.track import Track
from robot_gb.ros.way import Way

_CORNER = 0.5  # radians
_USABLE = 0.9  # of a round; its plan is made a moment after it begins


class Pacer:
    """A navigator has one pace. A robot is held back by leaving its goal at the node before.

    A pose is some centimetres off, so a round that ended on a cell's edge might be logged on the
    wrong side of it. And a node that the robot passed between two rounds would not be logged.
    """

    def __init__(self, points: Floats, track: Track, pilot: Pilot) -> None:
        self._points, self._track, self._pilot = points, track, pilot
        self._left: Way | None = None  # the last whose corner the robot left early

    def target(self, way: Way, now: int, round_end: int, is_wary: bool) -> int | None:
        """The index in the way of the node to head for. None to leave the robot as it is.

        A wary robot is sent one node at a time.
        """
        pilot, settings, first = self._pilot, self._track.settings, min(1, way.stop)
        if is_wary or not way.stop:
            return first
        nodes, points = way.nodes, self._points[way.nodes]
        if way is self._left and pilot.target == nodes[2]:
            return 2
        # From a corner it may set off early, as long as the round still ends there.
        last = way.stop + (way.stop == 1 and len(nodes) > 2 and pilot.has_arrived(nodes[1]))
        target = nodes.index(pilot.target) if pilot.target in nodes[1 : way.stop + 1] else 0
        if target == last:
            return target
        if not target and pilot.is_driving:
            if pilot.target != nodes[0]:
                return first
            # When a navigator reads a new goal is a matter of chance, and so would the turn be.
            east, north = points[1] - points[0]
            if angle_between(pilot.heading, math.atan2(north, east)) > _CORNER:
                return None
        position, seconds = pilot.expect(now), max(0, round_end - now) / SECOND
        while target < last:
            if target and math.dist(position, points[target]) >= settings.lookahead:
                break
            if not self._may_cross(position, points[target : target + 2], seconds, target):
                break
            target += 1
        if target > way.stop:
            self._left = way
        return target or None

    def _may_cross(self, position: Floats, ends: Floats, seconds: float, index: int) -> bool:
        """The edge between the way's node of that index and the next, in a round with so many
        seconds left.
        """
        speed, settings = self._track.speed, self._track.settings
        stride, to_edge = speed * settings.period, ends.mean(axis=0) - position
        # A wider margin where that costs little, since a lane keeps the timing that it began with.
        noise = settings.pose_noise
        margin = min(max(2 * noise, stride / 8), 4 * noise, stride / 4)
        gap = math.copysign(math.hypot(*to_edge), to_edge @ (ends[1] - ends[0]))
        short = gap - speed * seconds  # of the edge, when this round ends
        if not index and (gap < margin or short < -margin):
            return True
        if index and math.dist(*ends) <= _USABLE * stride:  # it can wait for the round's end
            return False
        # Each node before this one needs a round of its own.
        return short >= (index - 1) * stride and abs(math.remainder(short, stride)) >= margin
