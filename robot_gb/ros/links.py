"""The two ways in which the controller node drives: by the clock, or turn by turn."""

import math
from collections.abc import Sequence
from posixpath import join
from typing import Any

import numpy as np
from nav_msgs.msg import Path
from sensor_msgs.msg import BatteryState, PointCloud2
from std_msgs.msg import Float32, String

from robot_gb.base.arrays import Floats
from robot_gb.files.clouds import read_cloud, sample_rows
from robot_gb.rewards.observation import STATE_NAMES
from robot_gb.ros import base, wire
from robot_gb.ros.base import ANY_PUBLISHER, LATCHED, NEWEST, Endpoint
from robot_gb.ros.crew import STEPS_A_ROUND, Crew
from robot_gb.ros.follower import Follower
from robot_gb.ros.lock_step import MOST_LEGS, ROUND_NANOSECONDS, Turns
from robot_gb.ros.nav2 import Nav2
from robot_gb.ros.real_run import RealRun
from robot_gb.ros.settings import namespaces
from robot_gb.ros.track import Track

_LONGEST_STEP = 0.1  # seconds


class RealTimeLink:
    """Drives every robot by the clock."""

    def __init__(self, point: Endpoint, run: RealRun, tracks: Sequence[Track]) -> None:
        self._point, self._run = point, run
        self._robots = [_Robot(point, run, track, robot) for robot, track in enumerate(tracks)]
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
        if now := self._point.now():  # simulated time is 0 until it is heard
            self._crew.step(now)
            for each in self._robots:
                each.show()


class _Robot:
    """The topics in one robot's namespace."""

    def __init__(self, point: Endpoint, run: RealRun, track: Track, robot: int) -> None:
        self._point, self._run = point, run
        namespace = namespaces(len(run.nodes))[robot]
        self.navigator = Nav2(point, namespace)
        self.follower = Follower(run, point.settings, self.navigator, track, robot)
        self._route = point.node.create_publisher(Path, join(namespace, base.ROUTE), LATCHED)
        self._state = point.node.create_publisher(String, join(namespace, base.STATE), LATCHED)
        point.listen(PointCloud2, join(namespace, base.SAMPLES), self._hear_cloud, ANY_PUBLISHER)
        point.listen(Float32, join(namespace, base.SAMPLE), self._hear_value, ANY_PUBLISHER)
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
            self.follower.hear_cloud(wire.stamp_of(message), message.header.frame_id, rows)

    def _hear_value(self, message: Any) -> None:
        self.follower.hear_value(message.data)

    def _hear_battery(self, message: Any) -> None:
        share = message.percentage
        if math.isnan(share) and message.capacity > 0:
            share = message.charge / message.capacity
        is_full = message.power_supply_status == BatteryState.POWER_SUPPLY_STATUS_FULL
        self.follower.hear_charge(share, is_full)


class LockStepLink:
    """Sends a path to `ros sim`, and the next as soon as it is answered. Both are latched."""

    def __init__(self, point: Endpoint, run: RealRun) -> None:
        self._point, self._run, self._turns = point, run, Turns(run)
        self.positions = self._turns.codec.positions
        self._route = point.node.create_publisher(Path, base.ROUTE, LATCHED)
        point.listen(PointCloud2, base.SAMPLES, self._hear_cloud, LATCHED)
        self._paused = self._answered = False
        self._timer = point.node.create_timer(0.01, self._first_turn)

    @property
    def state(self) -> str:
        if self._paused:
            return "paused"
        return "running" if self._answered else "waiting for ros sim in lock step"

    @property
    def free_round(self) -> int:
        asked = self._turns.asked
        return self._run.node.belief.rounds + 1 + (asked.duration if asked else 0)

    def pause(self) -> None:
        self._paused = True

    def resume(self) -> None:
        self._paused = False
        self._ask()

    def stop(self) -> None:
        """The simulated robot moves only when it is asked to."""

    def _first_turn(self) -> None:
        self._timer.cancel()
        self._ask()

    def _ask(self) -> None:
        if self._paused or self._run.finished:
            return
        plan, done = self._turns.ask(), self._run.node.belief.rounds
        stamps = (done + np.cumsum(plan.rounds)) * ROUND_NANOSECONDS
        head = self._point.header(done * ROUND_NANOSECONDS)
        self._route.publish(wire.path(head, self.positions[plan.nodes], stamps.tolist()))

    def _hear_cloud(self, message: Any) -> None:
        if self._turns.hear(wire.stamp_of(message), read_cloud(message)):
            self._answered = True
            self._ask()
