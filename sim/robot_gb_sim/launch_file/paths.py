"""The paths among a launch file's settings, which are relative to the file that holds them."""

from collections.abc import Callable
from os.path import expanduser, isdir, relpath
from pathlib import Path
from typing import Any

from robot_gb.base.plugins import with_file_respelled
from robot_gb.base.settings import IS_PATH, Settings
from robot_gb.files.text import is_file
from robot_gb.maps.settings import MapSettings, is_inline_wkt
from robot_gb_sim.launch_file.reward_settings import Change
from robot_gb_sim.launch_file.settings import SECTIONS, Launch


def absolute_paths(tree: dict[str, Any], folder: Path) -> dict[str, Any]:
    """A copy of settings that were read from a file in `folder`."""
    return _respelled(tree, folder, str)


def relative_paths(tree: dict[str, Any], folder: Path) -> dict[str, Any]:
    """A copy of settings that are to be saved in `folder`."""
    return _respelled(tree, Path(), lambda path: relpath(path.resolve(), folder.resolve()))


def saved_settings(launch: Launch, folder: Path) -> dict[str, Any]:
    """What `run.json` in `folder` keeps of a launch file."""
    settings = launch.model_dump(mode="json", exclude_none=True, exclude={"compare"}, fallback=repr)
    return relative_paths(settings, folder)


def _respelled(tree: dict[str, Any], base: Path, spell: Callable[[Path], str]) -> dict[str, Any]:
    def found(name: str) -> Path:
        # Unlike Path's method, this leaves a name such as `~old.csv` alone.
        return (base / expanduser(name)).absolute()  # noqa: PTH111

    def copied(value: Any) -> Any:
        """A `file.py:Class` may stand wherever a plug-in is named."""
        if isinstance(value, dict):
            return {key: copied(item) for key, item in value.items()}
        if isinstance(value, list):
            return [copied(item) for item in value]
        if isinstance(value, str):
            return with_file_respelled(value, lambda file: spell(found(file)))
        return value

    def respelled(value: Any, folders: bool) -> Any:
        if isinstance(value, list):
            return [respelled(item, folders) for item in value]
        if not isinstance(value, str) or is_inline_wkt(value):
            return value
        path = found(value)
        is_path = path.suffix or is_file(path) or (folders and isdir(path))  # noqa: PTH112
        return spell(path) if is_path else value  # or it is a bundled name

    tree = dict(copied(tree))
    for section, model in _sections(tree):
        for key, field in model.model_fields.items():
            if IS_PATH in field.metadata and key in section:
                section[key] = respelled(section[key], model is not MapSettings)
    return tree


def _sections(tree: dict[str, Any]) -> list[tuple[dict[str, Any], type[Settings]]]:
    changes = tree["rewards"].get("changes") if isinstance(tree.get("rewards"), dict) else None
    sections: list[tuple[Any, type[Settings]]] = [(tree, Launch)]
    sections += [(tree.get(name), model) for name, model in SECTIONS.items()]
    sections += [(each, Change) for each in (changes if isinstance(changes, list) else [changes])]
    return [(section, model) for section, model in sections if isinstance(section, dict)]


def with_marked(value: Any, mark: object, change: Callable[[str], object]) -> Any:
    """Checked settings with `change` applied to each one that has `mark`, the map's aside.

    `IS_PATH` marks files, and `IS_PLUGIN` the names of plug-ins.
    """
    if isinstance(value, tuple):
        return tuple(with_marked(item, mark, change) for item in value)
    if not isinstance(value, Settings) or isinstance(value, MapSettings):
        return value

    def changed(item: Any) -> object:
        return tuple(map(change, item)) if isinstance(item, tuple) else change(item)

    update = {
        key: changed(item) if mark in field.metadata else with_marked(item, mark, change)
        for key, field in type(value).model_fields.items()
        if (item := getattr(value, key)) is not None
    }
    return value.model_copy(update=update)
