"""Runs each ROS node until its horizon or a signal. Call these from the main thread."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from robot_gb.ros.places import Places
from robot_gb.ros.settings import RosSettings
from robot_gb.runs.folder import new_folder, refuse_used_folder
from robot_gb.runs.reader import Run
from robot_gb_sim.launch_file.settings import Launch
from robot_gb_sim.ros.controlling import run_controller
from robot_gb_sim.ros.fleets import refuse_unfit, settled, with_parameters
from robot_gb_sim.ros.opening import ground_of_file
from robot_gb_sim.ros.process import drawn, require_ros

__all__ = ["run_controller", "run_sim"]


def run_sim(
    launch: Launch, *, out: Path | None = None, window: bool = False, ros_args: Sequence[str] = ()
) -> Run:
    """Play the robot and the world for a controller in another process."""
    refuse_unfit(launch)
    require_ros()
    # Here, so that a real robot can import `run_controller` from this module without them.
    from robot_gb.ros.base import endpoint
    from robot_gb_sim.engine.scenario import build_scenario
    from robot_gb_sim.ros.played_world import PlayedWorld
    from robot_gb_sim.ros.sim_node import LockStepSim, RealTimeSim
    from robot_gb_sim.viewer import follow, window_can_open

    if out is not None:
        refuse_used_folder(out)
    with endpoint("robot_gb_sim", launch.ros or RosSettings(), ros_args) as point:
        launch = with_parameters(launch, point.settings)
        ground = ground_of_file(launch)
        point.settle(settled(launch, ground.fleet))
        scenario = build_scenario(launch.model_copy(update={"ros": point.settings}), ground)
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
    return drawn(world.folder)
