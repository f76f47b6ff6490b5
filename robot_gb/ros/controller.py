"""The ROS face of the controller node: its parameter, its services and its map."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from posixpath import join
from typing import Any

from nav_msgs.msg import OccupancyGrid
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.clock import Clock, ClockType
from std_srvs.srv import Trigger

from robot_gb.base.errors import InputError
from robot_gb.base.settings import checked
from robot_gb.control.choice import ControllerChoice
from robot_gb.files.tf import frame_name
from robot_gb.files.yaml import parse_yaml
from robot_gb.graph.floor import Floor
from robot_gb.ros import wire
from robot_gb.ros.base import LATCHED, MAP, NEWEST, Endpoint
from robot_gb.ros.display import Display
from robot_gb.ros.lock_step_link import LockStepLink
from robot_gb.ros.real_run import RealRun
from robot_gb.ros.real_time_link import RealTimeLink
from robot_gb.ros.track import Track

PARAMETER = "controller"
_log = logging.getLogger("robot_gb")


def read_choice(value: object) -> ControllerChoice:
    """The parameter's value: a name, or YAML such as `{name: ucb-gg, scale: 0.3}`."""
    given = parse_yaml(value, PARAMETER) if isinstance(value, str) else None
    choice = checked(ControllerChoice, {} if given is None else given, section=PARAMETER)
    if not choice.name:
        raise InputError(f"{PARAMETER}: give a name as text, or {{name: ucb-gg, scale: 0.3}}")
    return choice


class MapTopic:
    """Keeps the newest map that differs from the one before it."""

    def __init__(self, point: Endpoint, namespace: str) -> None:
        self.floor: Floor | None = None
        self.run: RealRun | None = None
        """Once there is one, it is given the maps."""
        self._frame, self._last = point.settings.frame, b""
        point.listen(OccupancyGrid, join(namespace, MAP), self._hear, LATCHED, NEWEST)

    def take(self) -> Floor | None:
        """The newest map, if it has not been taken yet."""
        floor, self.floor = self.floor, None
        return floor

    def _hear(self, grid: Any) -> None:
        try:
            if (frame := frame_name(grid.header.frame_id)) not in ("", self._frame):
                cure = "set ros.frame to that"
                raise InputError(f"the map topic is in the frame {frame!r:.60}; {cure}")
            floor = wire.read_grid(grid)
        except InputError as error:
            if not self._last:
                raise
            _log.warning(f"Keeping the map as it was: {error}")
            return
        key = repr((floor.origin, floor.resolution, floor.pixels.shape)).encode()
        key += floor.pixels.tobytes()
        if key != self._last:
            self.floor, self._last = floor, key
            if self.run:
                self.run.new_map = self.take()


class RosController:
    def __init__(self, point: Endpoint, run: RealRun, tracks: Sequence[Track]) -> None:
        """Without any robot's track, it takes turns with `ros sim`."""
        self._point, self._run = point, run
        self.link = RealTimeLink(point, run, tracks) if tracks else LockStepLink(point, run)
        self._display = Display(point, run, lambda: self.link.positions)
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
            _log.info(f"{state}." if ": " in state else f"{state[0].upper()}{state[1:]}.")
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
