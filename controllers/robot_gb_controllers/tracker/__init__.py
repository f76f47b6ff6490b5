"""The default controller for rewards that change."""

from robot_gb_controllers.tracker.controller import Tracker

__all__ = ["Tracker"]
