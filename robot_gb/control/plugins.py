"""Old names, until the experiments use the new ones."""

from robot_gb.base.plugins import same_plugin as same_controller
from robot_gb.control.choice import CONTROLLERS, ControllerChoice, make_controller

controller_class = CONTROLLERS.find
__all__ = ["ControllerChoice", "controller_class", "make_controller", "same_controller"]
