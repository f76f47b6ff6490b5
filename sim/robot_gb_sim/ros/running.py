"""Runs each ROS node until its horizon or a signal. Call these from the main thread."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

from robot_gb.base.errors import InputError
from robot_gb.files.run_names import PICTURE
from robot_gb.ros.places import Places
from robot_gb.ros.settings import RosSettings
from robot_gb.runs.folder import new_folder, refuse_used_folder
from robot_gb.runs.reader import Run
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.launch_file.settings import Launch
from robot_gb_sim.ros.opening import ground_on, new_run, resumed_run, stored_run
from robot_gb_sim.ros.played_world import PlayedWorld
from robot_gb_sim.viewer import follow, window_can_open

_PACKAGES = (
    "rclpy",
    "geometry_msgs",
    "nav_msgs",
    "sensor_msgs",
    "std_msgs",
    "std_srvs",
    "visualization_msgs",
)


def run_controller(
    launch: Launch, *, out: Path | None = None, ros_args: Sequence[str] = ()
) -> Run | None:
    """Drive a robot. An unfinished run in `out` goes on. None if no run began."""
    require_ros()
    from robot_gb.ros.base import endpoint
    from robot_gb.ros.controller import PARAMETER, RosController, read_choice, wait_for_map

    stored = stored_run(out)
    with endpoint("robot_gb_controller", launch.ros or RosSettings(), ros_args, PARAMETER) as point:
        launch = launch.model_copy(update={"ros": point.settings})
        if (choice := point.override(PARAMETER)) not in (None, ""):
            launch = launch.model_copy(update={"controller": read_choice(choice)})
        if stored:
            run = resumed_run(launch, stored)
        elif launch.map.file:
            run = new_run(launch, out)
        elif found := wait_for_map(point):
            run = new_run(launch, out, ground_on(*found, launch))
        else:
            return None
        try:
            RosController(point, run).drive()
        finally:
            folder = run.close()
    return _drawn(folder) if folder else None


def run_sim(
    launch: Launch, *, out: Path | None = None, window: bool = False, ros_args: Sequence[str] = ()
) -> Run:
    """Play the robot and the world for a controller in another process."""
    require_ros()
    from robot_gb.ros.base import endpoint
    from robot_gb_sim.ros.sim_node import LockStepSim, RealTimeSim

    if out is not None:
        refuse_used_folder(out)
    with endpoint("robot_gb_sim", launch.ros or RosSettings(), ros_args) as point:
        scenario = build_scenario(launch.model_copy(update={"ros": point.settings}))
        if not point.settings.lock_step:
            Places(scenario.mission.world)  # refuses a map without coordinates
        world = PlayedWorld(scenario, new_folder(out, "ros-sim"))
        try:
            sim = (LockStepSim if point.settings.lock_step else RealTimeSim)(point, world)
            logging.getLogger("robot_gb").info(f"The robot is ready. Recording in {world.folder}")
            with ThreadPoolExecutor(1) as thread:
                playing = thread.submit(sim.play)
                try:
                    if window and window_can_open():  # closing it ends the node
                        follow(world.folder, lambda: not playing.done())
                    else:
                        playing.result()
                finally:
                    point.done.set()
                playing.result()
        finally:
            world.recorder.close()
    return _drawn(world.folder)


def require_ros() -> None:
    if missing := [package for package in _PACKAGES if find_spec(package) is None]:
        raise InputError(
            f"the ros commands need ROS 2, and this Python lacks {', '.join(missing)}; source your "
            "ROS install (source /opt/ros/jazzy/setup.bash), and install robot-gb in an "
            "environment made by that install's Python with python3 -m venv --system-site-packages"
        )
    try:
        import rclpy.node  # noqa: F401
    except ImportError as error:
        raise InputError(
            f"rclpy does not load ({str(error).splitlines()[0]}); install robot-gb in an "
            "environment made by the Python that your ROS 2 was built for"
        ) from None


def _drawn(folder: Path) -> Run:
    from robot_gb.pictures import draw_route

    run = Run(folder)
    draw_route(run, folder / PICTURE)
    return run
