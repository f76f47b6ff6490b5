"""Scout, the default controller. docs/scout.md explains the method."""

from robot_gb_controllers.scout.controller import Scout

__all__ = ["Scout"]
