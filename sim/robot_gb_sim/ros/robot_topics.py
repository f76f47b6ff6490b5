"""What one robot of `ros sim` publishes and serves, in its namespace."""

import logging
import math
from collections.abc import Callable
from importlib.util import find_spec
from posixpath import join
from typing import Any

from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from sensor_msgs.msg import BatteryState, PointCloud2
from std_msgs.msg import Float32, String

from robot_gb.files.tf import Pose, frame_name, read_pose
from robot_gb.rewards.observation import STATE_NAMES, Observation
from robot_gb.ros import base, wire
from robot_gb.ros.base import LATCHED, RELIABLE, Endpoint
from robot_gb.ros.navigator import Outcome
from robot_gb_sim.ros.played_robot import PlayedRobot


class RobotTopics:
    """It serves TF and the action too, where their messages are installed."""

    def __init__(
        self, point: Endpoint, namespace: str, robot: PlayedRobot, catch_up: Callable[[], None]
    ) -> None:
        """`catch_up` drives every robot until now."""
        self.robot, self._wheels = robot, robot.wheels
        self._point, self._catch_up = point, catch_up

        def publisher(kind: Any, topic: str, profile: Any = RELIABLE) -> Any:
            return point.node.create_publisher(kind, join(namespace, topic), profile)

        self._poses = self._transforms = self._server = self._battery = None
        if point.settings.amcl:
            self._poses = publisher(PoseWithCovarianceStamped, base.POSE, LATCHED)
        if robot.has_battery:
            self._battery = publisher(BatteryState, base.BATTERY)
        if find_spec("tf2_msgs"):
            from tf2_msgs.msg import TFMessage

            self._transforms = publisher(TFMessage, base.TF, 100)
        if find_spec("nav2_msgs"):
            from robot_gb_sim.ros.nav_server import NavServer

            self._server = NavServer(point, namespace, robot.wheels, self._hear_goal)
        self._samples = publisher(PointCloud2, base.SAMPLES)
        self._collected = publisher(Float32, base.SAMPLE)
        hear_goal = self._server.forward if self._server else self._hear_goal
        point.listen(PoseStamped, join(namespace, base.GOAL), hear_goal, RELIABLE)
        point.listen(String, join(namespace, base.STATE), self._hear_state, LATCHED)
        self._report(robot.wheels.pose, point.now())

    @property
    def is_heard(self) -> bool:
        return bool(self._samples.get_subscription_count())

    def drive(self, seconds: float, time: int) -> None:
        if pose := self._wheels.drive(seconds):
            self._report(pose, time)

    def report_outcome(self) -> None:
        if self._server:
            self._server.report()

    def send_transforms(self, time: int) -> None:
        """The odometry is true, and `map` to `odom` holds the error in the robot's pose."""
        if self._transforms and not self.robot.is_lost:
            wheels, base_frame = self._wheels, self._point.settings.base_frame
            odometry = Pose(wheels.position[0], wheels.position[1], wheels.yaw)
            transforms = [
                wire.transform(self._point.header(time), "odom", Pose(*wheels.error)),
                wire.transform(wire.header("odom", time), base_frame, odometry),
            ]
            self._transforms.publish(self._transforms.msg_type(transforms=transforms))

    def sense(self, observation: Observation, time: int) -> None:
        head = self._point.header(time)
        if self._battery and not self.robot.is_lost:
            charge = self.robot.charge
            self._battery.publish(BatteryState(header=head, percentage=charge, present=True))
        if readings := self.robot.readings(observation):
            collected, rows = readings
            if collected is not None:
                self._collected.publish(Float32(data=collected))
            self._samples.publish(wire.plain_cloud(head, rows[:, :2], value=rows[:, 3]))

    def _hear_state(self, message: Any) -> None:
        if message.data in STATE_NAMES:
            self._catch_up()
            self.robot.duty = STATE_NAMES.index(message.data)

    def _hear_goal(self, message: Any) -> None:
        goal, frame = read_pose(message.pose), frame_name(message.header.frame_id)
        self._catch_up()
        known = frame == self._point.settings.frame
        self._wheels.send(goal if known else Pose(math.nan, math.nan))
        if self._wheels.outcome is Outcome.FAILED:
            notice = f"No way to the goal ({goal.x:g}, {goal.y:g}) in the frame {frame!r:.60}."
            logging.getLogger("robot_gb").warning(notice)

    def _report(self, pose: Pose, time: int) -> None:
        if not self._poses:
            return
        message = PoseWithCovarianceStamped(header=self._point.header(time))
        wire.write_pose(pose, message.pose.pose)
        message.pose.covariance[0] = message.pose.covariance[7] = self._point.settings.pose_noise**2
        self._poses.publish(message)
