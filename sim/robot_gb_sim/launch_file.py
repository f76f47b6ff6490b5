"""Reads a launch file, and lays `key:=value` settings over it."""

from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from robot_gb.bundled import bundled_launch_files
from robot_gb.errors import InputError, suggest
from robot_gb.maps.settings import MapSettings
from robot_gb.sensors.settings import KEYS, SensorSettings
from robot_gb.settings import IS_PATH, Settings, checked
from robot_gb.text_files import parse_yaml, read_yaml
from robot_gb_sim.launch_settings import Launch
from robot_gb_sim.rewards import Change, RewardSettings

Tree = dict[str, Any]

# A section that may be written as a bare word, and the key that the word stands for.
_BARE = {"map": "file", "controller": "name"}
_WITH_PATHS: dict[str, type[Settings]] = {
    "map": MapSettings,
    "sensor": SensorSettings,
    "rewards": RewardSettings,
}


def load_launch(
    file: str | PathLike[str] | None = None, overrides: Mapping[str, Any] | None = None
) -> Launch:
    """`file` is a path or a bundled name. `overrides` are nested, or have keys such as `a.b`."""
    if file is None:
        return checked(Launch, overridden({}, overrides or {}))
    path = find_launch_file(fspath(file))
    return checked(Launch, overridden(read_launch_tree(path), overrides or {}), source=str(path))


def load_map_launch(map: Any, overrides: Mapping[str, Any]) -> tuple[Launch, Any]:
    """Settings for a map given by path, name or settings; a graph is handed back beside them."""
    if isinstance(map, str | PathLike | Mapping):
        return load_launch(None, overridden(overridden({}, {"map": map}), overrides)), None
    return load_launch(None, overrides), map


def find_launch_file(name: str) -> Path:
    if Path(name).is_file():
        return Path(name)
    bundled = bundled_launch_files()
    if name in bundled:
        return bundled[name]
    cure = "check the path" if Path(name).suffix else suggest(name, bundled)
    raise InputError(f"{name}: no such launch file; {cure}")


def read_launch_tree(path: Path) -> Tree:
    """A file's settings, unchecked, with its paths made absolute."""
    tree = read_yaml(path)
    if not isinstance(tree, dict):
        raise InputError(f"{path}: a launch file holds `key: value` settings, such as `map: house`")
    if "image" in tree and "map" not in tree:
        raise InputError(f"{path}: this is a map, not a launch file; use `robot-gb run {path}`")
    return anchored(tree, path.parent)


def anchored(tree: Tree, folder: Path) -> Tree:
    """A copy of `tree` whose paths, taken as relative to `folder`, are absolute."""
    tree = dict(_anchor_controllers(overridden({}, tree), folder))
    _anchor_paths(tree, Launch, folder)
    for section, model in _WITH_PATHS.items():
        _anchor_paths(tree.get(section), model, folder)
    changes = tree["rewards"].get("changes") if isinstance(tree.get("rewards"), dict) else None
    for change in changes if isinstance(changes, list) else [changes]:
        _anchor_paths(change, Change, folder)
    return tree


def parse_assignments(assignments: Iterable[str]) -> Tree:
    """`key:=value` words from the command line. Values are YAML."""
    overrides = {}
    for assignment in assignments:
        key, separator, value = assignment.partition(":=")
        if not (key and separator and value):
            raise InputError(f"{assignment}: a setting is written key:=value, as in horizon:=5000")
        overrides[key] = parse_yaml(value, key)
    return overrides


def overridden(tree: Tree, overrides: Mapping[str, Any]) -> Tree:
    """A copy of `tree` with `overrides` laid over it. An override of None restores the default."""
    given: Tree = {}
    for dotted, value in overrides.items():
        *parents, key = str(dotted).split(".")
        if isinstance(value, PathLike):
            value = fspath(value)
        if not parents and key in _BARE and isinstance(value, str):
            value = {_BARE[key]: value}
        for name in (key, *reversed(parents)):
            value = {name: value}
        given = _merged(given, value, keep_none=True)
    tree = {name: _still_applying(name, old, given.get(name)) for name, old in tree.items()}
    return _merged(tree, given, keep_none=False)


def _still_applying(section: str, old: Any, new: Any) -> Any:
    """A file's section, less the settings that belonged to a choice which is now overridden."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return old
    outdated: set[str] = set()
    if section == "controller" and old.get("name") not in (None, new.get("name", old.get("name"))):
        outdated = set(old)
    if section == "sensor" and (model := str(new.get("model")).lower()) in KEYS:
        outdated = set(SensorSettings.model_fields) - {"own", *KEYS[model]}
    if section == "rewards":
        if new.get("noise", "gaussian") != "gaussian":
            outdated |= {"sigma"}
        if new.get("dynamics") == "regrow":
            outdated |= {"noise", "sigma"}
        if new.get("dynamics") == "fixed":
            outdated |= {"changes"}
        if "file" in new or new.get("field", "table") != "table":
            outdated |= {"field", "file"}
    return {key: value for key, value in old.items() if key not in outdated}


def _merged(under: Mapping[str, Any], over: Mapping[str, Any], keep_none: bool) -> Tree:
    merged = dict(under)
    for key, value in over.items():
        if isinstance(value, Mapping):
            below = merged.get(key)
            merged[key] = _merged(below if isinstance(below, Mapping) else {}, value, keep_none)
        elif value is None and not keep_none:
            merged.pop(key, None)
        else:
            merged[key] = fspath(value) if isinstance(value, PathLike) else value
    return merged


def _anchor_paths(section: object, model: type[Settings], folder: Path) -> None:
    if not isinstance(section, dict):
        return
    for key, field in model.model_fields.items():
        if IS_PATH in field.metadata and isinstance(section.get(key), str):
            path = folder / Path(section[key]).expanduser()
            if path.suffix or path.is_file():  # otherwise it is a bundled name
                section[key] = str(path.absolute())


def _anchor_controllers(value: Any, folder: Path) -> Any:
    """A `file.py:Class` may stand in the controller, in swaps and in a comparison's list."""
    if isinstance(value, dict):
        return {key: _anchor_controllers(item, folder) for key, item in value.items()}
    if isinstance(value, list):
        return [_anchor_controllers(item, folder) for item in value]
    if isinstance(value, str) and value.rpartition(":")[0].endswith(".py"):
        return str((folder / Path(value).expanduser()).absolute())
    return value
