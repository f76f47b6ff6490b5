"""The ROS face of the simulator."""

import logging
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid, Path
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Float32

from robot_gb.base.seeds import Stream
from robot_gb.ros import base, wire
from robot_gb.ros.base import LATCHED, RELIABLE, Endpoint
from robot_gb.ros.follower import Pose
from robot_gb.ros.lock_step import ROUND_NANOSECONDS, Codec
from robot_gb.ros.settings import frame_name
from robot_gb_sim.ros.nav_robot import NavRobot
from robot_gb_sim.ros.played_world import PlayedWorld

_STEPS_A_ROUND = 5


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
    def __init__(self, point: Endpoint, world: PlayedWorld) -> None:
        super().__init__(point, world)
        scenario, node = world.scenario, point.node
        rng = Stream.SENSING.generator(scenario.launch.seed, 1)
        self._robot = NavRobot(scenario.mission.world, scenario.start, point.settings, rng)
        self._poses = node.create_publisher(PoseWithCovarianceStamped, base.POSE, LATCHED)
        self._samples = node.create_publisher(PointCloud2, base.SAMPLES, RELIABLE)
        self._collected = node.create_publisher(Float32, base.SAMPLE, RELIABLE)
        point.listen(PoseStamped, base.GOAL, self._hear_goal, RELIABLE)
        self._report(self._robot.report())
        self._steps = 0
        node.create_timer(point.settings.period / _STEPS_A_ROUND, self._step)

    def _hear_goal(self, message: Any) -> None:
        x, y, _ = wire.read_pose(message.pose)
        frame = frame_name(message.header.frame_id)
        if frame != self._point.settings.frame or not self._robot.head_for(x, y):
            notice = f"No way to the goal ({x:g}, {y:g}) in the frame {frame!r:.60}."
            logging.getLogger("robot_gb").warning(notice)

    def _step(self) -> None:
        if pose := self._robot.drive(self._point.settings.period / _STEPS_A_ROUND):
            self._report(pose)
        if self._steps or self._samples.get_subscription_count():  # rounds begin with a listener
            self._steps += 1
            if self._steps % _STEPS_A_ROUND == 0:
                self._sense()

    def _sense(self) -> None:
        mission = self._world.scenario.mission
        observation = self._world.round_at(self._robot.node)
        seen = observation.sightings
        if mission.model.words.stock:
            self._collected.publish(Float32(data=float(observation.legs["reward"][0])))
            seen = seen[seen["node"] != self._robot.node]
        points = np.asarray(mission.world.points)[seen["node"]]
        self._samples.publish(wire.plain_cloud(self._point.header(), points, value=seen["total"]))

    def _report(self, pose: Pose) -> None:
        message = PoseWithCovarianceStamped(header=self._point.header())
        wire.write_pose(pose, message.pose.pose)
        message.pose.covariance[0] = message.pose.covariance[7] = self._point.settings.pose_noise**2
        self._poses.publish(message)
