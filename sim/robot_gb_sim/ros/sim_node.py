"""The ROS face of the simulator."""

from posixpath import join
from typing import Any

import numpy as np
from nav_msgs.msg import OccupancyGrid, Path
from sensor_msgs.msg import PointCloud2

from robot_gb.files.tf import stamp_of
from robot_gb.ros import base, wire
from robot_gb.ros.base import LATCHED, Endpoint
from robot_gb.ros.lock_step import ROUND_NANOSECONDS, Codec
from robot_gb.ros.settings import SECOND, namespaces
from robot_gb_sim.ros.played_robot import PlayedRobot
from robot_gb_sim.ros.played_world import PlayedWorld
from robot_gb_sim.ros.robot_topics import RobotTopics

_STEPS_A_ROUND, _LONGEST_STEP = 10, 0.05  # seconds
_MOST_BEHIND = 1000  # rounds; beyond that, the clock has jumped


class RosSim:
    def __init__(self, point: Endpoint, world: PlayedWorld) -> None:
        self._point, self._world = point, world
        mission = world.scenario.mission
        self._namespaces = namespaces(mission.fleet.count)
        if (floor := mission.world.floor) is not None:
            for namespace in self._namespaces:
                maps = point.node.create_publisher(
                    OccupancyGrid, join(namespace, base.MAP), LATCHED
                )
                maps.publish(wire.grid(point.header(), floor))

    def play(self) -> None:
        """Until a signal, or until the horizon has passed and the controller has gone."""
        point, route = self._point, join(self._namespaces[0], base.ROUTE)
        point.spin(until=lambda: self._world.finished and not point.publishers_on(route))


class LockStepSim(RosSim):
    def __init__(self, point: Endpoint, world: PlayedWorld) -> None:
        super().__init__(point, world)
        self._codec = Codec(world.scenario.mission.world)
        self._samples = point.node.create_publisher(PointCloud2, base.SAMPLES, LATCHED)
        point.listen(Path, base.ROUTE, self._hear_route, LATCHED)

    def _hear_route(self, path: Any) -> None:
        if not path.poses:
            return
        stamp, stamps = stamp_of(path), np.array([stamp_of(pose) for pose in path.poses])
        points = [pose.pose.position for pose in path.poses]
        plan = self._codec.plan(stamp, stamps, np.array([(at.x, at.y, at.z) for at in points]))
        if observation := self._world.answer(stamp // ROUND_NANOSECONDS, plan):
            rows = self._codec.rows(observation)
            self._samples.publish(wire.cloud(self._point.header(stamp), rows))


class RealTimeSim(RosSim):
    def __init__(self, point: Endpoint, world: PlayedWorld) -> None:
        super().__init__(point, world)
        scenario, period = world.scenario, point.settings.period
        self._period, self._time = round(period * SECOND), point.now()
        self._robots = [
            RobotTopics(
                point,
                namespace,
                PlayedRobot(scenario.launch, scenario.mission, number),
                self._drive,
            )
            for number, namespace in enumerate(self._namespaces)
        ]
        self._begun = False
        point.node.create_timer(min(period / _STEPS_A_ROUND, _LONGEST_STEP), self._step)

    def _step(self) -> None:
        self._drive()
        for each in self._robots:
            each.send_transforms(self._time)
            each.report_outcome()

    def _drive(self) -> None:
        """Until now. Rounds end where the controller's do, at multiples of the period."""
        now = self._point.now()
        if not 0 <= now - self._time < _MOST_BEHIND * self._period:
            self._time = now
        while self._time < now:
            end = (self._time // self._period + 1) * self._period
            # In short steps even if the timer is late, so that each report has its true time.
            until = min(now, end, self._time + round(_LONGEST_STEP * SECOND))
            seconds, self._time = (until - self._time) / SECOND, until
            for each in self._robots:
                each.drive(seconds, self._time)
            self._begun = self._begun or self._robots[0].is_heard
            if self._time == end and self._begun:
                observation = self._world.play_round([each.robot for each in self._robots])
                for each in self._robots:
                    each.sense(observation, end)
                    if end < now:
                        each.send_transforms(end)
