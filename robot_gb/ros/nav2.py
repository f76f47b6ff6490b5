"""One robot's link to ROS: its pose, its sensor and its navigator."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from posixpath import join
from typing import Any

from action_msgs.msg import GoalStatus
from action_msgs.srv import CancelGoal
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from rclpy.action import ActionClient

from robot_gb.files.tf import Pose, read_pose, stamp_of
from robot_gb.ros import base, wire
from robot_gb.ros.base import ANY_PUBLISHER, LATCHED, RELIABLE, STATIC, Endpoint
from robot_gb.ros.navigator import Outcome
from robot_gb.ros.track import Track

_ANSWER_SECONDS = 2.0


def follow_pose(point: Endpoint, namespace: str = "") -> Track:
    """The track of the robot in that namespace, which grows as the node spins."""
    track = Track(point.settings)

    def hear_pose(message: Any) -> None:
        pose, frame = read_pose(message.pose.pose), message.header.frame_id
        track.hear_pose(point.now(), stamp_of(message), frame, pose)

    def hear_transforms(static: bool, message: Any) -> None:
        track.frames.add_message(message, static)
        track.hear_frames(point.now())

    # AMCL keeps its last pose for latecomers, and says nothing more until the robot moves.
    poses = join(namespace, base.POSE)
    point.listen(PoseWithCovarianceStamped, poses, hear_pose, LATCHED, ANY_PUBLISHER)
    if find_spec("tf2_msgs"):
        from tf2_msgs.msg import TFMessage

        moving, fixed = join(namespace, base.TF), join(namespace, base.TF_STATIC)
        point.listen(TFMessage, moving, partial(hear_transforms, False), ANY_PUBLISHER)
        point.listen(TFMessage, fixed, partial(hear_transforms, True), STATIC)
    return track


class Nav2:
    """A `Navigator`: the action where it is served, and else the topic."""

    def __init__(self, point: Endpoint, namespace: str, on_result: Callable[[], None]) -> None:
        self.outcome, self._on_result = Outcome.UNKNOWN, on_result
        self._point, node = point, point.node
        self._topic = node.create_publisher(PoseStamped, join(namespace, base.GOAL), RELIABLE)
        action = node.resolve_topic_name(join(namespace, base.ACTION))
        # This needs no nav2_msgs, so it also stops a Nav2 that was sent its goal on the topic.
        self._canceller = node.create_client(CancelGoal, f"{action}/_action/cancel_goal")
        self._client: Any = None
        if find_spec("nav2_msgs"):
            from nav2_msgs.action import NavigateToPose

            self._client = ActionClient(node, NavigateToPose, action)
            self._goal_type = NavigateToPose.Goal
        self._latest: Any = None  # the request for the goal that is wanted
        self._unanswered: list[Any] = []
        self._subscribers = 0, False

    @property
    def answers(self) -> bool:
        return bool(self._client and self._client.server_is_ready())

    @property
    def listening(self) -> bool:
        if self.answers:
            return True
        if self.outcome is not Outcome.UNKNOWN:  # the server has gone, and will never answer
            self.outcome, self._latest = Outcome.UNKNOWN, None
        count = self._topic.get_subscription_count()
        if count != self._subscribers[0] or (count and not self._subscribers[1]):
            found = self._point.node.get_subscriptions_info_by_topic(self._topic.topic_name)
            self._subscribers = count, any("rviz" not in each.node_name for each in found)
        return bool(count and self._subscribers[1])

    def send(self, goal: Pose) -> None:
        message = wire.goal(self._point.header(), goal)
        if self.answers:
            self.outcome = Outcome.ASKED
            self._latest = self._client.send_goal_async(self._goal_type(pose=message))
            self._await(self._latest, self._hear_acceptance)
        else:
            self.outcome, self._latest = Outcome.UNKNOWN, None
            self._topic.publish(message)

    def cancel(self) -> bool:
        self._latest = None
        if not self._canceller.service_is_ready():
            return False
        self.outcome = Outcome.ENDED if self.answers else Outcome.UNKNOWN
        self._await(self._canceller.call_async(CancelGoal.Request()))  # with no id, it is of all
        return True

    def deliver(self) -> None:
        """Wait until the last goal or cancellation has arrived. Not for use in a callback."""
        self._point.deliver(self._topic)
        self._point.linger(lambda: not self._unanswered, _ANSWER_SECONDS)

    def _await(self, future: Any, then: Any = None) -> None:
        def answered(_: Any) -> None:
            if then:
                then(future)
            self._unanswered.remove(future)

        self._unanswered.append(future)
        future.add_done_callback(answered)

    def _hear_acceptance(self, request: Any) -> None:
        handle = request.result()
        if request is not self._latest:
            if handle.accepted and self._latest is None:  # it overtook its cancellation
                self._await(handle.cancel_goal_async())
        elif handle.accepted:
            self.outcome = Outcome.DRIVING
            handle.get_result_async().add_done_callback(partial(self._hear_result, request))
        else:
            self.outcome = Outcome.REFUSED

    def _hear_result(self, request: Any, result: Any) -> None:
        if request is self._latest:  # Nav2 also aborts a goal that a later one replaces
            failed = result.result().status == GoalStatus.STATUS_ABORTED
            self.outcome = Outcome.FAILED if failed else Outcome.ENDED
            self._on_result()
