"""Which controller a run's settings name, and making it."""

from os.path import relpath
from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, model_validator

from robot_gb.base.errors import InputError
from robot_gb.base.plugins import PluginName, Plugins, blamed, is_ours, with_file_respelled
from robot_gb.base.settings import IS_PLUGIN, Settings, checked
from robot_gb.control.controller import Controller
from robot_gb.control.mission import Mission

CONTROLLERS = Plugins(Controller, "controller", "controller.name", "robot_gb.controllers")  # type: ignore[type-abstract]


class ControllerChoice(Settings):
    """A controller's name, with its own settings beside it. A bare name will do."""

    model_config = ConfigDict(extra="allow")

    name: Annotated[str | None, IS_PLUGIN] = None
    """An installed name, `module:Class` or `file.py:Class`."""

    @model_validator(mode="before")
    @classmethod
    def _from_bare_name(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given

    def saved_in(self, folder: Path) -> "ControllerChoice":
        """With a file's path relative to `folder`, as a run's settings hold it."""
        name = self.name and with_file_respelled(
            self.name, lambda file: relpath(Path(file).resolve(), folder.resolve())
        )
        return self if name == self.name else self.model_copy(update={"name": name})


def make_controller(choice: ControllerChoice, mission: Mission) -> tuple[Controller, Mission]:
    """A controller that suits the mission, and the mission as it is to be given it."""
    name = str(choice.name)
    controller = checked(CONTROLLERS.find(name), choice.model_extra or {}, section="controller")
    shown = PluginName.of(name).shown
    if not controller.suits(mission):
        raise InputError(
            f"controller.name: {shown} makes no sense under rewards.dynamics: {mission.dynamics}; "
            f"choose another controller, or set rewards.dynamics to {controller.dynamics[0]}"
        )
    # NumPy's read-only flag can be got round. Ours do not try, which spares a large map a copy.
    if not is_ours(controller):
        mission = mission.once("copy", mission.copy).with_rng(mission.rng)
    with blamed(f"controller {shown}"):
        controller.check(mission)
    return controller, mission
