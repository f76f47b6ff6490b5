"""The controller node's topics when it takes turns with `ros sim`."""

from typing import Any

import numpy as np
from nav_msgs.msg import Path
from sensor_msgs.msg import PointCloud2

from robot_gb.files.point_clouds import read_cloud
from robot_gb.files.tf import stamp_of
from robot_gb.ros import base, wire
from robot_gb.ros.base import LATCHED, Endpoint
from robot_gb.ros.lock_step import ROUND_NANOSECONDS, Turns
from robot_gb.ros.real_run import RealRun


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
        if self._turns.hear(stamp_of(message), read_cloud(message)):
            self._answered = True
            self._ask()
