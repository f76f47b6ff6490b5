"""The `ros:` section of a launch file."""

from typing import Annotated

from pydantic import AfterValidator, Field

from robot_gb.base.settings import NonNegative, Number, Positive, Settings
from robot_gb.files.tf import frame_name

SECOND = 10**9  # ROS counts nanoseconds


def namespaces(robots: int) -> list[str]:
    """Each robot's, within the node's own, as Nav2's multi-robot bring-up names them."""
    return [f"robot{number + 1}" for number in range(robots)] if robots > 1 else [""]


_Frame = Annotated[str, AfterValidator(frame_name), Field(min_length=1)]


class RosSettings(Settings):
    """Each is also a ROS parameter of both nodes. The defaults suit Nav2's own."""

    period: Annotated[Number, Field(ge=0.001, le=86_400)] = 1.0
    """Seconds in a round; by default `robot.period`, if the run has one."""
    frame: _Frame = "map"
    """The frame of the map, of goals and of the log."""
    base_frame: _Frame = "base_link"
    """The robot's own frame in TF."""
    lock_step: bool = False
    """Take turns with `ros sim`, in place of following the clock."""
    lookahead: Positive = 1.0
    """The goal is the first node of the route that is so many metres ahead, or a corner."""
    goal_tolerance: NonNegative = 0.25
    """How many metres short of a goal the robot may stop, until it shows otherwise."""
    pose_step: NonNegative = 0.25
    """How many metres the robot may move before AMCL reports a new pose."""
    pose_noise: NonNegative = 0.03
    """The standard deviation of a reported x or y, in metres."""
    goal_timeout: Positive = 30.0
    """Seconds without progress, after which the place ahead is closed."""
    retry: Positive = 120.0
    """Seconds until a closed place is tried again; doubled each time that it fails again."""
    speed: Positive = 0.26
    """Metres a second, by default `robot.speed`. A real robot's is measured as it drives."""
    amcl: bool = True
    """For `ros sim`: whether it publishes `amcl_pose` besides TF."""
