"""The two ways in which the controller node drives: by the clock, or turn by turn."""

from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import Path
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Float32

from robot_gb.ros import base, wire
from robot_gb.ros.base import ANY_PUBLISHER, LATCHED, RELIABLE, Endpoint
from robot_gb.ros.clouds import read_cloud, sample_rows
from robot_gb.ros.follower import Follower
from robot_gb.ros.lock_step import MOST_LEGS, ROUND_NANOSECONDS, Turns
from robot_gb.ros.real_run import RealRun


class RealTimeLink:
    """Sends goals to Nav2, and ends a round once a period."""

    def __init__(self, point: Endpoint, run: RealRun) -> None:
        self._point, self._run = point, run
        self._follower = Follower(run, point.settings)
        points = np.asarray(run.node.mission.world.points)
        self.positions = np.column_stack((points, np.zeros(len(points))))
        self._goals = point.node.create_publisher(PoseStamped, base.GOAL, RELIABLE)
        self._route = point.node.create_publisher(Path, base.ROUTE, LATCHED)
        # AMCL keeps its last pose for latecomers, and says nothing more until the robot moves.
        point.listen(PoseWithCovarianceStamped, base.POSE, self._hear_pose, LATCHED, ANY_PUBLISHER)
        point.listen(PointCloud2, base.SAMPLES, self._hear_cloud, ANY_PUBLISHER)
        point.listen(Float32, base.SAMPLE, self._hear_value, ANY_PUBLISHER)
        self._timer = point.node.create_timer(point.settings.period, self.tick)
        self._listeners = self._time = 0
        self._driving = False
        self._shown_route = b""

    @property
    def state(self) -> str:
        if self._follower.paused:
            return "paused"
        if not self._follower.located:
            return f"waiting for a pose on {self._point.node.resolve_topic_name(base.POSE)}"
        return "running" if self._listeners else f"waiting for a robot on {self._goals.topic_name}"

    @property
    def free_round(self) -> int:
        """The first round that another controller can have."""
        return self._run.node.belief.rounds + 1 + self._driving

    def pause(self) -> None:
        self._follower.pause()
        self.stop()

    def resume(self) -> None:
        self._follower.paused = False

    def stop(self) -> None:
        """A goal at the robot's own pose replaces the one that it is driving to."""
        self._follower.forget_goal()
        if self._driving and self._follower.pose:
            self._driving, self._shown_route = False, b""
            self._goals.publish(wire.goal(self._point.header(), self._follower.pose))
            self._route.publish(Path(header=self._point.header()))
            self._point.deliver(self._goals)

    def tick(self) -> None:
        follower, now = self._follower, self._point.now()
        if now < self._time:
            follower.forget_stamps()
        self._time = now
        follower.end_round()
        before, self._listeners = self._listeners, self._goals.get_subscription_count()
        if self._listeners > before:
            follower.forget_goal()
        if follower.paused or self._run.finished or not (follower.located and self._listeners):
            self.stop()
            return
        self._driving = True
        if goal := follower.steer():
            self._goals.publish(wire.goal(self._point.header(), goal))
            self._show_route()

    def _show_route(self) -> None:
        node = self._run.node
        route = np.r_[node.belief.node, node.next_plan().nodes[: MOST_LEGS - 1]]
        # A path is the dearest message, so it stands while the first half of the route is in it.
        if route[: MOST_LEGS // 2].tobytes() not in self._shown_route:
            self._shown_route = route.tobytes()
            positions = self.positions.take(route, axis=0, mode="clip")
            stamps = [self._time] * len(route)
            self._route.publish(wire.path(self._point.header(), positions, stamps))

    def _hear_pose(self, message: Any) -> None:
        pose = wire.read_pose(message.pose.pose)
        self._follower.hear_pose(wire.stamp_of(message), message.header.frame_id, pose)

    def _hear_cloud(self, message: Any) -> None:
        try:
            rows = sample_rows(message)
        except (ValueError, TypeError) as error:
            self._run.unused.count("clouds that cannot be read", detail=f"The last: {error}.")
        else:
            self._follower.hear_cloud(wire.stamp_of(message), message.header.frame_id, rows)

    def _hear_value(self, message: Any) -> None:
        self._follower.hear_value(message.data)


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
