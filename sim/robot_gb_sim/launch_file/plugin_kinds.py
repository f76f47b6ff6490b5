"""The four kinds of plug-in, for the commands that take any of them."""

from typing import Any

from robot_gb.base.errors import InputError, suggest
from robot_gb.base.plugins import Plugins
from robot_gb.control.choice import CONTROLLERS
from robot_gb.rewards.model import REWARD_MODELS
from robot_gb.sensors.sensor import SENSORS
from robot_gb_sim.launch_file.reward_settings import FIELDS

KINDS: tuple[Plugins[Any], ...] = CONTROLLERS, REWARD_MODELS, SENSORS, FIELDS


def kind_of(name: str) -> Plugins[Any]:
    """The first kind that has a plug-in of this name. What is none is taken for a controller."""
    kind = next((kind for kind in KINDS if kind.has(name)), None)
    if kind is None and ":" not in name and not name.endswith(".py"):
        names = [each for kind in KINDS for each in kind.installed()]
        raise InputError(f"unknown controller or other plug-in '{name}'; {suggest(name, names)}")
    return kind or CONTROLLERS
