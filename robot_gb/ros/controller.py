"""The ROS face of the controller node: its parameter, its services and its map."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.clock import Clock, ClockType
from std_srvs.srv import Trigger

from robot_gb.base.errors import InputError
from robot_gb.base.settings import checked
from robot_gb.control.choice import ControllerChoice
from robot_gb.files.yaml import parse_yaml
from robot_gb.graph.floor import Floor
from robot_gb.ros import wire
from robot_gb.ros.base import ANY_PUBLISHER, LATCHED, MAP, POSE, Endpoint
from robot_gb.ros.display import Display
from robot_gb.ros.follower import Pose
from robot_gb.ros.links import LockStepLink, RealTimeLink
from robot_gb.ros.real_run import RealRun
from robot_gb.ros.settings import frame_name

PARAMETER = "controller"
_log = logging.getLogger("robot_gb")


def read_choice(value: object) -> ControllerChoice:
    """The parameter's value: a name, or YAML such as `{name: ucb-gg, scale: 0.3}`."""
    given = parse_yaml(value, PARAMETER) if isinstance(value, str) else None
    choice = checked(ControllerChoice, {} if given is None else given, section=PARAMETER)
    if not choice.name:
        raise InputError(f"{PARAMETER}: give a name as text, or {{name: ucb-gg, scale: 0.3}}")
    return choice


def wait_for_map(point: Endpoint) -> tuple[Floor, Pose | None] | None:
    """The first map on the topic, and in real time the robot's pose. None if the node is ended."""
    grids: list[Any] = []
    poses: list[Pose] = []

    def hear_pose(message: Any) -> None:
        if frame_name(message.header.frame_id) == point.settings.frame:
            poses.append(wire.read_pose(message.pose.pose))

    point.listen(OccupancyGrid, MAP, grids.append, LATCHED, ANY_PUBLISHER)
    point.listen(PoseWithCovarianceStamped, POSE, hear_pose, LATCHED, ANY_PUBLISHER)
    _log.info(f"The launch file names no map: waiting for one on {MAP}, and a pose on {POSE}.")
    point.spin(until=lambda: bool(grids and (poses or point.settings.lock_step)))
    point.stop_listening(MAP, POSE)
    if point.done.is_set():
        return None
    if (frame := frame_name(grids[-1].header.frame_id)) not in ("", point.settings.frame):
        raise InputError(f"the map topic is in the frame {frame!r:.60}; set ros.frame to that")
    return wire.read_grid(grids[-1]), poses[-1] if poses else None


class RosController:
    def __init__(self, point: Endpoint, run: RealRun) -> None:
        self._point, self._run = point, run
        self.link = (LockStepLink if point.settings.lock_step else RealTimeLink)(point, run)
        self._display = Display(point, run, self.link.positions)
        self._state, self._first_controller = "", run.node.choice.name
        node = point.node
        about = (
            "A controller's name, or {name: ..., setting: ...}. Setting it swaps the controller."
        )
        descriptor = ParameterDescriptor(description=about, dynamic_typing=True)
        node.declare_parameter(PARAMETER, run.node.choice.name, descriptor, ignore_override=True)
        node.add_on_set_parameters_callback(self._set_parameters)
        node.create_service(Trigger, "~/pause", partial(self._serve, self.link.pause))
        node.create_service(Trigger, "~/resume", partial(self._serve, self.link.resume))
        # On a clock of its own, so that it still reports while simulated time stands still.
        node.create_timer(0.5, self._show, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def drive(self) -> None:
        """Until the horizon, a signal or an error. Whichever it is, the robot is stopped."""
        try:
            self._point.spin(until=lambda: self._run.finished)
        finally:
            self.link.stop()

    def _show(self) -> None:
        state = self.link.state
        if self._point.now() == 0 and not self._point.settings.lock_step:
            state = "waiting for /clock, since use_sim_time is set"
        if state != self._state:
            _log.info(f"{state[0].upper()}{state[1:]}.")
        self._state = state
        self._display.show(state)

    def _serve(self, act: Callable[[], None], _request: Any, response: Any) -> Any:
        act()
        self._show()
        response.success, response.message = True, self._state
        return response

    def _set_parameters(self, parameters: list[Any]) -> Any:
        try:
            for parameter in parameters:
                if parameter.name == PARAMETER:
                    choice, round = read_choice(parameter.value), self.link.free_round
                    # Anyone on the network can set a parameter, so it must not load new code.
                    if ":" in str(choice.name) and choice.name != self._first_controller:
                        raise InputError(
                            f"{PARAMETER}: while running, choose an installed controller or the "
                            "one that the node was started with"
                        )
                    self._run.swap(choice, round)
                    _log.info(f"{choice.name} takes over at round {round:,}.")
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)
