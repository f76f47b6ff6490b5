"""What both ROS nodes share: topics, QoS, parameters, and how a process starts and ends."""

import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from threading import Event
from typing import Any

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from rclpy.subscription import Subscription

from robot_gb.base.errors import InputError, suggest
from robot_gb.base.help_texts import help_texts
from robot_gb.base.settings import checked
from robot_gb.ros import wire
from robot_gb.ros.settings import RosSettings

MAP, POSE, GOAL = "map", "amcl_pose", "goal_pose"
ACTION, TF, TF_STATIC = "navigate_to_pose", "tf", "tf_static"
SAMPLES, SAMPLE, ROUTE = "robot_gb/samples", "robot_gb/sample", "robot_gb/route"
BATTERY, STATE = "battery_state", "robot_gb/state"
BELIEF, MARKERS, STATUS = "robot_gb/belief", "robot_gb/markers", "robot_gb/status"
_ROBOT_S = {"period", "speed"}

RELIABLE = QoSProfile(depth=10)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
STATIC = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
# Hears every kind of publisher. The queue is deep, since a controller may think for seconds.
ANY_PUBLISHER = QoSProfile(depth=1000, reliability=ReliabilityPolicy.BEST_EFFORT)


class Endpoint:
    """An rclpy node with its settings."""

    def __init__(self, name: str, settings: RosSettings, *other_parameters: str) -> None:
        self.node = rclpy.create_node(name)
        self.done = Event()
        known = [*RosSettings.model_fields, *other_parameters]
        # A parameter file's `/**` section also holds other nodes' keys, so only near misses count.
        for key in set(self.node._parameter_overrides) - {*known, "use_sim_time"}:
            if (cure := suggest(key, known)).startswith("did you mean"):
                self.node.get_logger().warning(f"Unknown parameter '{key}'; {cure}")
        # The others may have the robot's defaults, which can depend on a map that is yet to come.
        stated = {key for key in _ROBOT_S if self.override(key) is not None}
        self.settings, self._open = settings, _ROBOT_S - stated - settings.model_fields_set
        self._declare({key: value for key, value in settings if key not in self._open})
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)

    def settle(self, settings: RosSettings) -> None:
        """Declare the parameters that nobody has stated, with these values."""
        self._declare({key: getattr(settings, key) for key in self._open})

    def _declare(self, values: dict[str, Any]) -> None:
        given = self.settings.model_dump(exclude_unset=True)
        for key, value in values.items():
            about = help_texts(RosSettings)[key]
            descriptor = ParameterDescriptor(description=about, read_only=True, dynamic_typing=True)
            given[key] = self.node.declare_parameter(key, value, descriptor).value
        self.settings = checked(RosSettings, given, "ROS parameters")

    def override(self, name: str) -> object:
        """What `--ros-args` gives for a parameter that is not declared yet, or None."""
        parameter = self.node._parameter_overrides.get(name)
        return parameter and parameter.value

    def now(self) -> int:
        return int(self.node.get_clock().now().nanoseconds)

    def header(self, stamp: int | None = None) -> Any:
        return wire.header(self.settings.frame, self.now() if stamp is None else stamp)

    def listen(self, kind: Any, topic: str, hear: Callable[[Any], None], *profiles: Any) -> None:
        """With two profiles, one misses some publishers and both may bring the same message."""
        try:
            from rclpy.event_handler import SubscriptionEventCallbacks
        except ImportError:  # Humble
            from rclpy.qos_event import SubscriptionEventCallbacks

        for profile in profiles:
            events = SubscriptionEventCallbacks(use_default_callbacks=len(profiles) == 1)
            self.node.create_subscription(kind, topic, hear, profile, event_callbacks=events)

    def listen_with_time(self, kind: Any, topic: str, hear: Callable[[Any, int], None]) -> None:
        """For messages without a stamp, which may have queued while the node was busy."""

        def hear_with_arrival(message: Any, about: dict[str, Any]) -> None:
            arrived = about["received_timestamp"]
            hear(message, self.now() - (max(0, time.time_ns() - arrived) if arrived else 0))

        # The arrival is by the wall clock, and Humble does not tell it.
        is_told = hasattr(Subscription, "CallbackType")
        if is_told and not self.node.get_parameter("use_sim_time").value:
            self.node.create_subscription(kind, topic, hear_with_arrival, ANY_PUBLISHER)
        else:
            self.listen(kind, topic, lambda message: hear(message, self.now()), ANY_PUBLISHER)

    def publishers_on(self, topic: str) -> int:
        return int(self.node.count_publishers(self.node.resolve_topic_name(topic)))

    def spin(self, until: Callable[[], bool] = lambda: False) -> None:
        while not (self.done.is_set() or until()):
            self._executor.spin_once(timeout_sec=0.1)

    def linger(self, until: Callable[[], bool], seconds: float) -> None:
        """Spin a little longer, even though the node is done."""
        deadline = time.monotonic() + seconds
        while not until() and time.monotonic() < deadline:
            self._executor.spin_once(timeout_sec=0.1)

    def deliver(self, publisher: Any) -> None:
        """Wait until a last message has arrived."""
        with suppress(RuntimeError):  # not every middleware can tell
            publisher.wait_for_all_acked(Duration(seconds=2))


@contextmanager
def endpoint(
    name: str, settings: RosSettings, ros_args: Sequence[str], *other_parameters: str
) -> Iterator[Endpoint]:
    """Ctrl-C and SIGTERM only set `done`, so that the node can still stop the robot."""
    try:
        rclpy.init(args=[name, *ros_args], signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"--ros-args: {str(error).partition(', at ')[0]}") from None
    with ExitStack() as stack:
        stack.callback(rclpy.shutdown)
        point = Endpoint(name, settings, *other_parameters)
        stack.callback(point.node.destroy_node)

        def interrupt(*_: object) -> None:
            point.done.set()

        for kind in ("SIGINT", "SIGTERM", "SIGHUP"):
            if number := getattr(signal, kind, None):
                stack.callback(signal.signal, number, signal.signal(number, interrupt))
        yield point
