"""The controller node's topics when it drives robots by the clock."""

import math
from collections.abc import Callable, Sequence
from posixpath import join
from typing import Any

import numpy as np
from nav_msgs.msg import Path
from sensor_msgs.msg import BatteryState, PointCloud2
from std_msgs.msg import Float32, String

from robot_gb.base.arrays import Floats
from robot_gb.files.point_clouds import sample_rows
from robot_gb.files.tf import stamp_of
from robot_gb.rewards.observation import STATE_NAMES
from robot_gb.ros import base, wire
from robot_gb.ros.base import ANY_PUBLISHER, LATCHED, NEWEST, Endpoint
from robot_gb.ros.crew import STEPS_A_ROUND, Crew
from robot_gb.ros.follower import Follower
from robot_gb.ros.lock_step import MOST_LEGS
from robot_gb.ros.nav2 import Nav2
from robot_gb.ros.real_run import RealRun
from robot_gb.ros.settings import namespaces
from robot_gb.ros.track import Track

_LONGEST_STEP = 0.1  # seconds


class RealTimeLink:
    """Drives every robot by the clock."""

    def __init__(self, point: Endpoint, run: RealRun, tracks: Sequence[Track]) -> None:
        self._point, self._run = point, run
        self._robots = [
            _Robot(point, run, track, robot, self.tick) for robot, track in enumerate(tracks)
        ]
        self._crew = Crew(run, point.settings, [each.follower for each in self._robots])
        step = min(point.settings.period / STEPS_A_ROUND, _LONGEST_STEP)
        self._timer = point.node.create_timer(step, self.tick)

    @property
    def positions(self) -> Floats:
        return np.asarray(self._run.node.mission.world.points)

    @property
    def state(self) -> str:
        return "paused" if self._robots[0].follower.paused else self._crew.state

    @property
    def free_round(self) -> int:
        return self._crew.free_round

    def pause(self) -> None:
        self._crew.pause(True)
        self.tick()

    def resume(self) -> None:
        self._crew.pause(False)
        self.tick()

    def stop(self) -> None:
        """For good."""
        self._timer.cancel()
        self._crew.pause(True)
        for each in self._robots:
            each.follower.stop()
            each.show()
        for each in self._robots:
            each.navigator.deliver()

    def tick(self) -> None:
        # Simulated time is 0 until it is heard.
        if (now := self._point.now()) and not self._timer.is_canceled():
            self._crew.step(now)
            for each in self._robots:
                each.show()


class _Robot:
    """The topics in one robot's namespace."""

    def __init__(
        self, point: Endpoint, run: RealRun, track: Track, robot: int, tick: Callable[[], None]
    ) -> None:
        self._point, self._run = point, run
        namespace = namespaces(len(run.nodes))[robot]
        # A robot that has arrived should not have to wait for the timer.
        self.navigator, track.on_report = Nav2(point, namespace, tick), tick
        self.follower = Follower(run, point.settings, self.navigator, track, robot)
        self._route = point.node.create_publisher(Path, join(namespace, base.ROUTE), LATCHED)
        self._state = point.node.create_publisher(String, join(namespace, base.STATE), LATCHED)
        point.listen(PointCloud2, join(namespace, base.SAMPLES), self._hear_cloud, ANY_PUBLISHER)
        point.listen_with_time(Float32, join(namespace, base.SAMPLE), self._hear_value)
        if run.node.mission.fleet.battery:
            point.listen(BatteryState, join(namespace, base.BATTERY), self._hear_battery, NEWEST)
        self._shown_route, self._shown_round, self._shown_duty = b"", -1, -1

    def show(self) -> None:
        self._show_route()
        if (duty := self.follower.duty) != self._shown_duty:
            self._shown_duty = duty
            self._state.publish(String(data=STATE_NAMES[duty]))

    def _show_route(self) -> None:
        node = self.follower.node
        if not self.follower.has_way:
            if self._shown_route:
                self._shown_route, self._shown_round = b"", -1
                self._route.publish(Path(header=self._point.header()))
        elif node.belief.rounds != self._shown_round:
            self._shown_round = node.belief.rounds
            route = np.r_[node.belief.node, self.follower.planned[: MOST_LEGS - 1]]
            # A path is the dearest message, so it stands while it holds half of the route.
            if route[: MOST_LEGS // 2].tobytes() not in self._shown_route:
                self._shown_route, now = route.tobytes(), self._point.now()
                points = np.asarray(node.mission.world.points)
                positions = np.pad(points.take(route, 0, mode="clip"), ((0, 0), (0, 1)))
                self._route.publish(wire.path(self._point.header(), positions, [now] * len(route)))

    def _hear_cloud(self, message: Any) -> None:
        try:
            rows = sample_rows(message)
        except (ValueError, TypeError) as error:
            self._run.unused.count("clouds that cannot be read", detail=f"The last: {error}.")
        else:
            self.follower.intake.hear_cloud(stamp_of(message), message.header.frame_id, rows)

    def _hear_value(self, message: Any, time: int) -> None:
        self.follower.intake.hear_value(message.data, time)

    def _hear_battery(self, message: Any) -> None:
        share = message.percentage
        if math.isnan(share) and message.capacity > 0:
            share = message.charge / message.capacity
        is_full = message.power_supply_status == BatteryState.POWER_SUPPLY_STATUS_FULL
        self.follower.intake.hear_charge(share, is_full)
