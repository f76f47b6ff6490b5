"""The ROS face of the simulator."""

import logging
import math
from importlib.util import find_spec
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid, Path
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Float32

from robot_gb.base.seeds import Stream
from robot_gb.ros import base, wire
from robot_gb.ros.base import LATCHED, RELIABLE, Endpoint
from robot_gb.ros.frames import Pose
from robot_gb.ros.lock_step import ROUND_NANOSECONDS, Codec
from robot_gb.ros.pilot import Outcome
from robot_gb.ros.settings import SECOND, frame_name
from robot_gb_sim.ros.nav_robot import NavRobot
from robot_gb_sim.ros.played_world import PlayedWorld

_STEPS_A_ROUND, _LONGEST_STEP = 10, 0.05  # seconds
_MOST_BEHIND = 1000  # rounds; beyond that, the clock has jumped


class RosSim:
    def __init__(self, point: Endpoint, world: PlayedWorld) -> None:
        self._point, self._world = point, world
        if (floor := world.scenario.mission.world.floor) is not None:
            maps = point.node.create_publisher(OccupancyGrid, base.MAP, LATCHED)
            maps.publish(wire.grid(point.header(), floor))

    def play(self) -> None:
        """Until a signal, or until the horizon has passed and the controller has gone."""
        point = self._point
        point.spin(until=lambda: self._world.finished and not point.publishers_on(base.ROUTE))


class LockStepSim(RosSim):
    def __init__(self, point: Endpoint, world: PlayedWorld) -> None:
        super().__init__(point, world)
        self._codec = Codec(world.scenario.mission.world)
        self._samples = point.node.create_publisher(PointCloud2, base.SAMPLES, LATCHED)
        point.listen(Path, base.ROUTE, self._hear_route, LATCHED)

    def _hear_route(self, path: Any) -> None:
        if not path.poses:
            return
        stamp, stamps = wire.stamp_of(path), np.array([wire.stamp_of(pose) for pose in path.poses])
        points = [pose.pose.position for pose in path.poses]
        plan = self._codec.plan(stamp, stamps, np.array([(at.x, at.y, at.z) for at in points]))
        if observation := self._world.answer(stamp // ROUND_NANOSECONDS, plan):
            rows = self._codec.rows(observation)
            self._samples.publish(wire.cloud(self._point.header(stamp), rows))


class RealTimeSim(RosSim):
    """It serves TF and the action too, where their messages are installed."""

    def __init__(self, point: Endpoint, world: PlayedWorld) -> None:
        super().__init__(point, world)
        scenario, node, settings = world.scenario, point.node, point.settings
        rng = Stream.SENSING.generator(scenario.launch.seed, 1)
        radius = scenario.launch.map.robot_radius
        self._robot = NavRobot(scenario.mission.world, scenario.start, settings, rng, radius)
        self._poses = self._transforms = self._server = None
        if settings.amcl:
            self._poses = node.create_publisher(PoseWithCovarianceStamped, base.POSE, LATCHED)
        if find_spec("tf2_msgs"):
            from tf2_msgs.msg import TFMessage

            self._transforms = node.create_publisher(TFMessage, base.TF, 100)
        if find_spec("nav2_msgs"):
            from robot_gb_sim.ros.nav_server import NavServer

            self._server = NavServer(point, self._robot, self._hear_goal)
        self._samples = node.create_publisher(PointCloud2, base.SAMPLES, RELIABLE)
        self._collected = node.create_publisher(Float32, base.SAMPLE, RELIABLE)
        hear_goal = self._server.forward if self._server else self._hear_goal
        point.listen(PoseStamped, base.GOAL, hear_goal, RELIABLE)
        self._period, self._time = round(settings.period * SECOND), point.now()
        self._report(self._robot.pose)
        self._begun = False
        node.create_timer(min(settings.period / _STEPS_A_ROUND, _LONGEST_STEP), self._step)

    def _hear_goal(self, message: Any) -> None:
        goal, frame = wire.read_pose(message.pose), frame_name(message.header.frame_id)
        self._drive_until(self._point.now())
        known = frame == self._point.settings.frame
        self._robot.send(goal if known else Pose(math.nan, math.nan))
        if self._robot.outcome is Outcome.FAILED:
            notice = f"No way to the goal ({goal.x:g}, {goal.y:g}) in the frame {frame!r:.60}."
            logging.getLogger("robot_gb").warning(notice)

    def _step(self) -> None:
        self._drive_until(self._point.now())
        self._send_transforms()
        if self._server:
            self._server.report()

    def _drive_until(self, now: int) -> None:
        """Rounds end where the controller's do, at multiples of the period."""
        if not 0 <= now - self._time < _MOST_BEHIND * self._period:
            self._time = now
        while self._time < now:
            end = (self._time // self._period + 1) * self._period
            seconds, self._time = (min(now, end) - self._time) / SECOND, min(now, end)
            if pose := self._robot.drive(seconds):
                self._report(pose)
            self._begun = self._begun or self._samples.get_subscription_count() > 0
            if self._time == end and self._begun:
                self._sense()
                if end < now:
                    self._send_transforms()

    def _send_transforms(self) -> None:
        """The odometry is true, and `map` to `odom` holds the error in the robot's pose."""
        if self._transforms:
            robot, settings = self._robot, self._point.settings
            error, odometry = (
                Pose(*robot.error),
                Pose(robot.position[0], robot.position[1], robot.yaw),
            )
            transforms = [
                wire.transform(self._point.header(self._time), "odom", error),
                wire.transform(wire.header("odom", self._time), settings.base_frame, odometry),
            ]
            self._transforms.publish(self._transforms.msg_type(transforms=transforms))

    def _sense(self) -> None:
        mission = self._world.scenario.mission
        observation = self._world.round_at(self._robot.node)
        seen = observation.sightings
        if mission.model.words.stock:
            self._collected.publish(Float32(data=float(observation.legs["reward"][0])))
            seen = seen[seen["node"] != self._robot.node]
        points = np.asarray(mission.world.points)[seen["node"]]
        self._samples.publish(
            wire.plain_cloud(self._point.header(self._time), points, value=seen["total"])
        )

    def _report(self, pose: Pose) -> None:
        if not self._poses:
            return
        message = PoseWithCovarianceStamped(header=self._point.header(self._time))
        wire.write_pose(pose, message.pose.pose)
        message.pose.covariance[0] = message.pose.covariance[7] = self._point.settings.pose_noise**2
        self._poses.publish(message)
