"""How a launch file's `robot:` section goes with its `ros:` section."""

import math
from dataclasses import replace

from robot_gb.base.errors import InputError
from robot_gb.base.settings import checked
from robot_gb.control.fleet import Fleet
from robot_gb.ros.settings import RosSettings
from robot_gb_sim.launch_file.settings import Launch


def refuse_unfit(launch: Launch) -> None:
    robot = launch.robot
    if launch.ros and launch.ros.lock_step:
        for key in robot.model_dump(exclude_defaults=True):
            raise InputError(
                f"robot.{key}: lock step is for one robot with no speed, battery or dock; "
                "remove it, or run both nodes in real time"
            )
    is_placed = robot.docks or robot.starts or robot.dock is not None or launch.start is not None
    if robot.needs_dock and not is_placed:
        raise InputError("robot.dock: a real robot must be told where its charger is; give it")


def with_parameters(launch: Launch, ros: RosSettings) -> Launch:
    """Under a node's settings. A stated `ros.period` is the robots' too."""
    robot = launch.robot
    is_timed = robot.speed or robot.needs_dock or robot.losses
    if is_timed and "period" in ros.model_fields_set and not robot.period:
        robot = robot.model_copy(update={"period": ros.period})
    refuse_unfit(launch := launch.model_copy(update={"ros": ros, "robot": robot}))
    return launch


def settled(launch: Launch, fleet: Fleet) -> RosSettings:
    """With the robots' period and speed, where no others are stated."""
    ros, period = launch.ros or RosSettings(), fleet.clock.period
    stated = ros.model_dump(exclude_unset=True)
    if ros.lock_step:
        return ros
    if period and not math.isclose(stated.get("period", period), period):
        raise InputError(
            f"ros.period: it is {ros.period:g} s, and robot.period is {period:g} s; "
            "give only robot.period"
        )
    own = {key: value for key, value in [("period", period), ("speed", fleet.speed)] if value}
    return checked(RosSettings, own | stated, section="ros")


def droppable(fleet: Fleet) -> Fleet:
    """Where rounds go on without a robot, the log must be able to say so."""
    return replace(fleet, may_drop_out=bool(fleet.count > 1 or fleet.clock.period))
