"""Follows a real robot along the node's plans: poses and samples in, rounds and goals out."""

import math
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Records
from robot_gb.base.errors import IllegalMoveError
from robot_gb.control.detours import direct_stretch
from robot_gb.rewards.observation import LEG, Observation
from robot_gb.ros.closures import Closures
from robot_gb.ros.places import OFF_MAP, Places, distance_to_line
from robot_gb.ros.real_run import RealRun
from robot_gb.ros.samples import Samples
from robot_gb.ros.settings import RosSettings, frame_name


class Pose(NamedTuple):
    x: float
    y: float
    yaw: float = 0.0


class Follower:
    """Pass on what the robot reports. Once a period call `end_round`, then send what `steer` gives.

    A round counts at one node, and a plan advances by at most one node a round. The goal is never
    further than `lookahead` from that node, so a fast robot waits for its log.
    """

    def __init__(self, run: RealRun, settings: RosSettings) -> None:
        self.run, self.node, self._settings = run, run.node, settings
        self.paused = False
        self.pose: Pose | None = None
        self._places = Places(run.node.mission.world)
        self._samples = Samples(self._places, run.unused, run.heard)
        self._closures = Closures(run.node, settings)
        self._near = settings.goal_tolerance + 3 * settings.pose_noise
        # A robot that has fallen silent may have driven this near without saying so.
        self._reach = settings.goal_tolerance + settings.pose_step + 5 * settings.pose_noise
        self._stamp = 0
        self._here = OFF_MAP
        self._way: list[int] = []  # from the node of the last round to the goal
        self._last_move = False  # whether the next place is the goal of the plan itself
        self._silent = False
        self._goal: Pose | None = None
        self._idle_rounds = 0
        self._collected: float | None = None

    @property
    def located(self) -> bool:
        return self._here != OFF_MAP

    def hear_pose(self, stamp: int, frame: str, pose: Pose) -> None:
        if stamp < self._stamp or (stamp, pose) == (self._stamp, self.pose):
            return
        if not self._in_frame(frame, "poses", 1):
            return
        if not all(abs(number) < 1e100 for number in pose):
            self.run.unused.count("poses that are NaN or infinite")
            return
        self._stamp, self.pose, self._silent = stamp, pose, False
        self._here = int(self._places.find(np.array([pose[:2]]), self._reach)[0])
        if not self.located:
            self.run.unused.count("poses off the map", detail="No rounds count until it is back.")
        elif self._way and self._distance(self._way[-1]) <= self._near:
            self._here = self._way[-1]

    def hear_cloud(self, stamp: int, frame: str, rows: Floats) -> None:
        """Rows of x, y and value."""
        if self.paused:
            self.run.unused.count("samples in a pause", len(rows))
        elif self._in_frame(frame, "samples", len(rows)):
            self._samples.add_cloud(stamp, rows)

    def hear_value(self, value: float) -> None:
        """A sample from where the robot is; under `regrow`, dirt that it has just collected."""
        if self.paused:
            self.run.unused.count("samples in a pause")
        elif not self.node.mission.model.words.stock:
            self._samples.add_value(self._here, value)
        elif self._samples.is_usable(self._here, value):
            self._collected = (self._collected or 0.0) + value

    def forget_stamps(self) -> None:
        """Call this when the clock is set back."""
        self._stamp = 0
        self._samples.forget_stamps()

    def pause(self) -> None:
        self.paused = True
        self.forget_goal()

    def forget_goal(self) -> None:
        """The robot may not know its goal: the round is dropped, and `steer` sends it again."""
        self._way, self._goal = [], None

    def steer(self) -> Pose | None:
        """Begin a round. Returns a goal if one is to be sent."""
        if self.paused or not self.located or self.run.finished:
            self.forget_goal()
            return None
        self.run.begin(self._here)
        self._closures.reopen()
        self._way = way = self._way_ahead()
        self._silent = True
        x, y = self._places.points[way[-1]].tolist()
        # A navigator drops a goal that it fails at, or that comes before it is ready.
        overdue = self._idle_rounds > self._closures.patience // 4
        if self._goal and self._goal[:2] == (x, y) and not overdue:
            return None
        assert self.pose
        dx, dy = (x, y) - self._places.points[way[max(0, len(way) - 2)]]
        self._goal = Pose(x, y, math.atan2(dy, dx) if dx or dy else self.pose.yaw)
        self._idle_rounds = 0
        return self._goal

    def end_round(self) -> None:
        way, node = self._way, self.node
        if not way or not self.located:
            return
        ahead = way[1:] or way
        passed = self._progress()
        if passed > 0:
            node.observe(self._book(ahead[0], hold=ahead[1:passed]))
            self._closures.reached(ahead[0], is_goal=self._last_move)
            self._idle_rounds = 0
        else:
            place = self._here if passed < 0 else way[0]
            node.observe_detour(self._book(place, hold=[]))
            self._closures.missed(ahead, self._distance(ahead[0]), detour=place != way[0])
            self._idle_rounds += 1
        self._way = []

    def _progress(self) -> int:
        """How many of the places ahead the robot has reached; -1 if it has left the way."""
        way = self._way
        assert self.pose
        if self._distance(way[-1]) <= (self._reach if self._silent else self._near):
            self._here = way[-1]
        if len(way) == 1:
            return 1 if self._here == way[0] else -1
        if self._distance(way[-1]) <= self._reach and self._here == way[-1]:
            return len(way) - 1
        corners = self._places.points[way]
        if (
            self._here not in way
            and distance_to_line(np.array(self.pose[:2]), corners) > self._reach
        ):
            return -1
        return int(np.argmin([self._distance(place) for place in way[:-1]]))

    def _book(self, place: int, hold: list[int]) -> Observation:
        """Record a round. Samples of the places passed since then wait for their rounds."""
        sightings, clouds = self._samples.take(hold)
        round = self.node.belief.rounds + 1
        leg = np.array([(round, place, 1, len(sightings), self._reward(place, sightings))], LEG)
        observation = Observation(leg, sightings)
        recorder = self.run.begin(place)
        if clouds:  # before their samples, so that no restart counts them again
            recorder.note(round, "clouds", clouds=clouds)
        recorder.add(observation)
        return observation

    def _reward(self, place: int, sightings: Records) -> float:
        if self._collected is not None:
            collected, self._collected = self._collected, 0.0
            return collected
        own = sightings[sightings["node"] == place]
        return float((own["total"] / own["count"]).sum())

    def _way_ahead(self) -> list[int]:
        node, points = self.node, self._places.points
        plan, way, metres = node.next_plan(), [node.belief.node], 0.0
        sweeping = bool(node.mission.model.words.stock)
        stretch = direct_stretch(node.mission.world, way[0], plan)
        for place in stretch:
            metres += math.dist(points[way[-1]], points[place])
            if sweeping and len(way) > 1 and metres > math.dist(*points[[way[0], place]]) + 1e-3:
                self._last_move = False
                return way  # the robot would cut the corner, and leave it dirty
            way.append(place)
            # A goal within the tolerance would not move the robot.
            if metres >= max(self._settings.lookahead, self._reach):
                break
        self._last_move = len(way) <= 2 and next(stretch, None) is None
        if len(way) == 1 and plan.nodes[0] != way[0]:
            fault = f"planned an illegal move, from index {way[0]} to {plan.nodes[0]}"
            raise IllegalMoveError(node.blame(f"{fault}; use mission.route to get there"))
        return way

    def _distance(self, place: int) -> float:
        assert self.pose
        return math.dist(self.pose[:2], self._places.points[place])

    def _in_frame(self, frame: str, what: str, amount: int) -> bool:
        wanted = self._settings.frame
        if not (same := frame_name(frame) == wanted):
            detail = f"They are in {frame!r:.60}, and ros.frame is '{wanted}'."
            self.run.unused.count(f"{what} in another frame", amount, detail)
        return same
