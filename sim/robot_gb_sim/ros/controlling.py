"""`ros controller`. It runs on a real robot, so it imports no simulator and no window."""

from collections.abc import Sequence
from pathlib import Path

from robot_gb.ros.settings import RosSettings
from robot_gb.runs.reader import Run
from robot_gb_sim.launch_file.settings import Launch
from robot_gb_sim.ros.opening import ground_on, new_run, resumed_run, stored_run
from robot_gb_sim.ros.process import drawn, require_ros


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
    return drawn(folder) if folder else None
