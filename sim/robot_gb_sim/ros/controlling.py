"""`ros controller`. It runs on a real robot, so it imports no simulator and no window."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from robot_gb.ros.settings import RosSettings, namespaces
from robot_gb.ros.track import Track
from robot_gb.runs.reader import Run
from robot_gb_sim.launch_file.building import Ground, build_ground
from robot_gb_sim.launch_file.settings import Launch
from robot_gb_sim.ros.fleets import refuse_unfit, settled, with_parameters
from robot_gb_sim.ros.opening import new_run, resumed_run, stored_run
from robot_gb_sim.ros.process import drawn, require_ros
from robot_gb_sim.ros.topic_map import NoRoomError, refuse_settings_of_files, site_on

if TYPE_CHECKING:
    from robot_gb.ros.base import Endpoint
    from robot_gb.ros.controller import MapTopic


def run_controller(
    launch: Launch, *, out: Path | None = None, ros_args: Sequence[str] = ()
) -> Run | None:
    """Drive a robot. An unfinished run in `out` goes on. None if no run began."""
    refuse_unfit(launch)
    require_ros()
    from robot_gb.ros.base import endpoint
    from robot_gb.ros.controller import PARAMETER, MapTopic, RosController, read_choice
    from robot_gb.ros.nav2 import follow_pose

    stored = stored_run(out)
    with endpoint("robot_gb_controller", launch.ros or RosSettings(), ros_args, PARAMETER) as point:
        launch = with_parameters(launch, point.settings)
        if (choice := point.override(PARAMETER)) not in (None, ""):
            launch = launch.model_copy(update={"controller": read_choice(choice)})
        spaces = namespaces(launch.robot.count)
        tracks = [] if point.settings.lock_step else [follow_pose(point, each) for each in spaces]
        maps = None if launch.map.file else MapTopic(point, spaces[0])
        if stored:
            run = resumed_run(launch, stored)
        elif maps is None:
            run = new_run(launch, out)
        elif ground := _wait_for_ground(point, maps, tracks[0] if tracks else None, launch):
            run = new_run(launch, out, ground)
        else:
            return None
        if maps and tracks:
            maps.run = run
        try:
            point.settle(settled(launch, run.node.mission.fleet))
            RosController(point, run, tracks).drive()
        finally:
            folder = run.close()
    return drawn(folder) if folder else None


def _wait_for_ground(
    point: "Endpoint", maps: "MapTopic", track: Track | None, launch: Launch
) -> Ground | None:
    """That of the first map on which the robot can move. None if the node is ended."""
    refuse_settings_of_files(launch)
    log = logging.getLogger("robot_gb")
    log.info("The launch file names no map: waiting for one on map, and for the robot's pose.")
    while True:
        point.spin(until=lambda: bool(maps.floor and (track is None or track.pose)))
        if point.done.is_set() or not (floor := maps.take()):
            return None
        try:
            return build_ground(launch, site=site_on(floor, track.pose if track else None, launch))
        except NoRoomError as error:  # SLAM's first map may show next to nothing
            log.warning(f"Waiting for another map: {error}")
