"""The `ros:` section of a launch file."""

from robot_gb.settings import Positive, Settings


class RosSettings(Settings):
    period: Positive = 1.0
    """Seconds in a round."""
