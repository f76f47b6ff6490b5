"""The simulated robot's `navigate_to_pose` action."""

from collections.abc import Callable
from posixpath import join
from typing import Any

from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient, ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from robot_gb.ros import base
from robot_gb.ros.base import Endpoint
from robot_gb.ros.navigator import Outcome
from robot_gb_sim.ros.nav_robot import NavRobot


class NavServer:
    """As in Nav2, a goal that is replaced is aborted, and one that is dropped has succeeded."""

    def __init__(
        self, point: Endpoint, namespace: str, robot: NavRobot, hear_goal: Callable[[Any], None]
    ) -> None:
        self._robot, self._hear_goal = robot, hear_goal
        self._current: Any = None
        self._endings: dict[bytes, Any] = {}
        name = point.node.resolve_topic_name(join(namespace, base.ACTION))
        self._server = ActionServer(
            point.node,
            NavigateToPose,
            name,
            self._execute,
            callback_group=ReentrantCallbackGroup(),
            handle_accepted_callback=self._accept,
            cancel_callback=self._cancel,
            result_timeout=10,
        )
        self._client = ActionClient(point.node, NavigateToPose, name)
        self._executor = point.node.executor

    def forward(self, goal: Any) -> None:
        """Nav2 makes an action's goal of one on its topic, which can then be cancelled too."""
        self._client.send_goal_async(NavigateToPose.Goal(pose=goal))

    def report(self) -> None:
        """Call this after the robot has driven."""
        if self._robot.outcome is not Outcome.DRIVING:
            self._end(self._robot.outcome)

    def _accept(self, handle: Any) -> None:
        self._end(Outcome.FAILED)
        self._hear_goal(handle.request.pose)
        self._current = handle
        self._endings[bytes(handle.goal_id.uuid)] = Future(executor=self._executor)
        handle.execute()

    def _cancel(self, handle: Any) -> Any:
        if handle is self._current:
            self._robot.cancel()
        return CancelResponse.ACCEPT

    def _end(self, outcome: Outcome) -> None:
        if self._current:
            self._endings[bytes(self._current.goal_id.uuid)].set_result(outcome)
            self._current = None

    async def _execute(self, handle: Any) -> Any:
        key = bytes(handle.goal_id.uuid)
        outcome = await self._endings[key]
        del self._endings[key]
        if handle.is_cancel_requested:
            handle.canceled()
        elif outcome is Outcome.FAILED:
            handle.abort()
        else:
            handle.succeed()
        return NavigateToPose.Result()
