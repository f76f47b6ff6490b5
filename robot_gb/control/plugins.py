"""Finds a controller by its installed name, as `module:Class`, or as `file.py:Class`."""

import inspect
import sys
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from os.path import relpath
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import ConfigDict, model_validator

from robot_gb.base.errors import InputError, describe, suggest
from robot_gb.base.settings import Settings, checked
from robot_gb.control.controller import Controller
from robot_gb.control.mission import Mission


class ControllerChoice(Settings):
    """A controller's name, with its own settings beside it. A bare name will do."""

    model_config = ConfigDict(extra="allow")

    name: str | None = None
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


def with_file_respelled(name: str, spell: Callable[[str], str]) -> str:
    """`file.py:Class` with its path put through `spell`. Any other text stays as it is."""
    file, _, kind = name.rpartition(":")
    return f"{spell(file)}:{kind}" if file.endswith(".py") else name


def same_controller(one: object, other: object) -> bool:
    """Whether two names differ at most in an installed name's letter case, or a path's spelling."""

    def plain(name: str) -> tuple[object, str]:
        place, _, kind = name.rpartition(":")
        if place.endswith(".py"):
            return Path(place).resolve(), kind
        return place, kind if place else kind.lower()

    return plain(str(one)) == plain(str(other))


@cache
def installed_controllers() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group="robot_gb.controllers")}


def controller_class(name: str) -> type[Controller]:
    installed = installed_controllers()
    point = installed.get(name) or installed.get(name.lower())
    if point is None and ":" not in name:
        cure = f"write {name}:ClassName" if name.endswith(".py") else suggest(name, installed)
        raise InputError(f"controller.name: unknown controller '{name}'; {cure}")
    place, _, class_name = (point.value if point else name).rpartition(":")
    try:
        module = _import_file(Path(place)) if place.endswith(".py") else import_module(place)
    except Exception as error:
        raise InputError(f"controller.name: cannot load {place}: {describe(error)}") from error
    classes = {
        key: value
        for key, value in vars(module).items()
        if inspect.isclass(value) and issubclass(value, Controller) and value is not Controller
    }
    if class_name not in classes:
        cure = suggest(class_name, classes) if classes else "subclass robot_gb.Controller"
        raise InputError(f"controller.name: {place} has no controller '{class_name}'; {cure}")
    if inspect.isabstract(classes[class_name]):
        raise InputError(f"controller.name: {name} needs a method plans(self, mission, belief)")
    return classes[class_name]


def make_controller(choice: ControllerChoice, mission: Mission) -> Controller:
    """Build a controller and check that it suits the mission."""
    name = str(choice.name)
    controller = checked(controller_class(name), choice.model_extra or {}, section="controller")
    if mission.dynamics not in controller.dynamics:
        raise InputError(
            f"controller.name: {name} makes no sense under rewards.dynamics: {mission.dynamics}; "
            f"choose another controller, or set rewards.dynamics to {controller.dynamics[0]}"
        )
    controller.check(mission)
    return controller


def _import_file(path: Path) -> ModuleType:
    # Named by its text, so that an edit takes effect and two files of one name do not clash.
    source = path.read_bytes()
    name = f"{path.stem}_{sha256(source).hexdigest()[:12]}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path.resolve())
        try:
            exec(compile(source, module.__file__, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
