"""Finds a plug-in by its installed name, as `module:Class`, or as `file.py:Class`."""

import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Generic, NamedTuple, TypeGuard, TypeVar

from robot_gb.base.errors import InputError, PluginError, RobotGbError, describe, suggest
from robot_gb.base.given import checksum
from robot_gb.base.settings import Settings

_Plugin = TypeVar("_Plugin", bound=Settings)
# Plug-ins are found by name, so a class that is handed over gets a module to be found in.
_GIVEN = "robot_gb_given_"
OUR_PACKAGES = ("robot_gb", "robot_gb_controllers", "robot_gb_sim")


class PluginName(NamedTuple):
    """`place:attribute`, where the place is a file or a module. An installed name has no place."""

    place: str
    attribute: str

    @classmethod
    def of(cls, name: object) -> "PluginName":
        place, _, attribute = str(name).rpartition(":")
        return cls(place, attribute)

    @property
    def file(self) -> str | None:
        return self.place if self.place.endswith(".py") else None

    @property
    def is_given(self) -> bool:
        """Whether it names a class that was handed over in Python."""
        return self.place.startswith(_GIVEN)

    @property
    def shown(self) -> str:
        """Without a file's folder, or the module of a class that was handed over."""
        if self.is_given or not self.place:
            return self.attribute
        return f"{Path(self.place).name}:{self.attribute}"


@dataclass(frozen=True, eq=False)
class Plugins(Generic[_Plugin]):
    """All plug-ins of one kind, such as the sensors."""

    base: type[_Plugin]
    noun: str
    key: str
    """The setting that names one."""
    group: str
    """Of the entry points."""
    built_in: Mapping[str, str] = field(default_factory=dict)
    """The `module:Class` of each name that needs no entry point."""

    def installed(self) -> dict[str, str]:
        """The `module:Class` of each name."""
        return {**_declared(self.group), **self.built_in}

    def spelled(self, name: str) -> str:
        """An installed name in its own letter case. Any other stays as it is."""
        is_exact = ":" in name or name.endswith(".py") or name in self.built_in
        return name if is_exact or name in _declared(self.group) else name.lower()

    def find(self, name: str) -> type[_Plugin]:
        """The class of that name. `InputError` says why there is none."""
        name = self.spelled(name)
        target = name if ":" in name else self.built_in.get(name) or self.installed().get(name)
        if target is None:
            is_file = name.endswith(".py")
            cure = f"write {name}:ClassName" if is_file else suggest(name, self.installed())
            raise InputError(f"{self.key}: unknown {self.noun} '{name}'; {cure}")
        where = PluginName.of(target)
        members = vars(self._module(where))
        if not self._is_one(found := members.get(where.attribute)):
            classes = [key for key, value in members.items() if self._is_one(value)]
            subclass = f"subclass robot_gb.{self.base.__name__}"
            cure = suggest(where.attribute, classes) if classes else subclass
            raise InputError(
                f"{self.key}: {where.place} has no {self.noun} '{where.attribute}'; {cure}"
            )
        for method in found.__abstractmethods__:
            arguments = ", ".join(inspect.signature(getattr(found, method)).parameters)
            shown = PluginName.of(name).shown
            raise InputError(f"{self.key}: {shown} needs a method {method}({arguments})")
        return found

    def has(self, name: str) -> bool:
        """Whether the name is that of a plug-in of this kind."""
        if ":" not in name:
            return self.spelled(name) in self.installed()
        found = getattr(self._module(where := PluginName.of(name)), where.attribute, None)
        return inspect.isclass(found) and issubclass(found, self.base)

    def settings_of(self, *names: object) -> set[str]:
        """In lower case, those of all these plug-ins. A name that is none has none."""
        keys: set[str] = set()
        for name in filter(None, names):
            with suppress(InputError):
                keys |= {key.lower() for key in self.find(str(name)).model_fields}
        return keys

    def _is_one(self, value: object) -> TypeGuard[type[_Plugin]]:
        return inspect.isclass(value) and issubclass(value, self.base) and value is not self.base

    def _module(self, name: PluginName) -> ModuleType:
        if name.is_given and name.place not in sys.modules:
            raise InputError(
                f"{self.key}: {name.attribute} was given in Python, and a file cannot hold it; "
                f"give it again, or name it as file.py:{name.attribute}"
            )
        try:
            return _import_file(Path(name.file)) if name.file else import_module(name.place)
        except (Exception, SystemExit) as error:
            cause = describe(error)
            if isinstance(error, ModuleNotFoundError) and name.file:
                cause += ". If that is a file of yours, add its folder to PYTHONPATH"
            raise InputError(f"{self.key}: cannot load {name.place}: {cause}") from error


def name_for(kind: type) -> str:
    """A name by which this process finds a class from now on. It changes with the code."""
    name = f"{_GIVEN}{checksum(kind)[:12]}:{kind.__name__}"
    place_class(name, kind)
    return name


def place_class(name: str, kind: type) -> None:
    """Make a class findable by the name that `name_for` gave it in another process."""
    module, attribute = PluginName.of(name)
    setattr(sys.modules.setdefault(module, ModuleType(module)), attribute, kind)


def is_ours(plugin: object) -> bool:
    return type(plugin).__module__.partition(".")[0] in OUR_PACKAGES


def with_file_respelled(name: str, spell: Callable[[str], str]) -> str:
    """`file.py:Class` with its path put through `spell`. Any other text stays as it is."""
    parts = PluginName.of(name)
    return f"{spell(parts.file)}:{parts.attribute}" if parts.file else name


def same_plugin(one: object, other: object) -> bool:
    """Whether two names differ at most in an installed name's letter case, or a path's spelling."""

    def plain(name: PluginName) -> tuple[object, str]:
        if name.file:
            return Path(name.file).resolve(), name.attribute
        return name.place, name.attribute if name.place else name.attribute.lower()

    return plain(PluginName.of(one)) == plain(PluginName.of(other))


@contextmanager
def blamed(culprit: str) -> Iterator[None]:
    """Turns whatever a user's code raises into one message that begins with `culprit`."""
    try:
        yield
    except (RobotGbError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise PluginError(f"{culprit} raised {describe(error)}") from error


@contextmanager
def result_of(plugin: object) -> Iterator[None]:
    """What is wrong with the result of a user's class is its fault, and not bad input."""
    try:
        yield
    except InputError as error:
        if is_ours(plugin):
            raise
        raise PluginError(str(error)) from None


@cache
def _declared(group: str) -> dict[str, str]:
    return {point.name: point.value for point in entry_points(group=group)}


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
