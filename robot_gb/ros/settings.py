"""The `ros:` section of a launch file."""

from typing import Annotated

from pydantic import AfterValidator, Field

from robot_gb.base.settings import NonNegative, Number, Positive, Settings


def frame_name(frame_id: str) -> str:
    """ROS 1 wrote `/map`, which is the same frame as `map`."""
    return frame_id.lstrip("/")


class RosSettings(Settings):
    """Each is also a ROS parameter of both nodes. The defaults suit Nav2's own."""

    period: Annotated[Number, Field(ge=0.001, le=86_400)] = 1.0
    """Seconds in a round."""
    frame: Annotated[str, AfterValidator(frame_name), Field(min_length=1)] = "map"
    """The frame of the map, poses, samples and goals."""
    lock_step: bool = False
    """Take turns with `ros sim`, in place of following the clock."""
    lookahead: Positive = 1.0
    """How many metres along the route the goal is put."""
    goal_tolerance: NonNegative = 0.25
    """How many metres short of a goal the robot may stop."""
    pose_step: NonNegative = 0.25
    """How many metres the robot may move before it reports a new pose."""
    pose_noise: NonNegative = 0.03
    """The standard deviation of a reported x or y, in metres."""
    goal_timeout: Positive = 30.0
    """Seconds without progress, after which the place ahead is closed."""
    retry: Positive = 120.0
    """Seconds until a closed place is tried again; doubled each time that it fails again."""
    speed: Positive = 0.26
    """For `ros sim`: metres a second."""
