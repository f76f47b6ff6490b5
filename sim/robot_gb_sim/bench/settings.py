"""The `compare:` section of a launch file."""

from robot_gb.settings import Count, Settings


class CompareSettings(Settings):
    runs: Count = 20
    """Seeds per controller."""
