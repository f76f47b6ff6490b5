"""Reads a launch file, and lays `key:=value` settings over it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from robot_gb.base.bundled import bundled_launch_files
from robot_gb.base.errors import InputError, suggest
from robot_gb.base.plugins import same_plugin
from robot_gb.base.settings import Settings, checked
from robot_gb.files.text import is_file
from robot_gb.files.yaml import parse_yaml, read_yaml
from robot_gb.graph.families import FAMILIES
from robot_gb.maps.load import BUNDLED_MAPS
from robot_gb.rewards.model import REWARD_MODELS
from robot_gb.sensors.sensor import SENSORS
from robot_gb_sim.launch_file.paths import absolute_paths
from robot_gb_sim.launch_file.python_objects import as_section, with_nodes_named
from robot_gb_sim.launch_file.reward_settings import FIELDS
from robot_gb_sim.launch_file.settings import SECTIONS, Launch

Tree = dict[str, Any]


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
    return load_launch(None, with_nodes_named(overrides, map)), map


def find_launch_file(name: str) -> Path:
    if is_file(name):
        return Path(name)
    bundled = bundled_launch_files()
    if name in bundled:
        return bundled[name]
    cure = "check the path" if Path(name).suffix else suggest(name, bundled)
    if name.lower() in (*BUNDLED_MAPS, *FAMILIES):
        cure = f"it is a map, so use `robot-gb run {name}`"
    raise InputError(f"{name}: no such launch file; {cure}")


def read_launch_tree(path: Path) -> Tree:
    """A file's settings, unchecked, with its paths made absolute."""
    tree = read_yaml(path, Launch.model_fields)
    if not isinstance(tree, dict):
        raise InputError(f"{path}: a launch file holds `key: value` settings, such as `map: house`")
    if is_occupancy_map(tree):
        raise InputError(f"{path}: this is a map, not a launch file; use `robot-gb run {path}`")
    if "format" in tree and isinstance(tree.get("settings"), dict):  # a stored run's run.json
        tree = tree["settings"]
    for key, times in Counter(_dotted_keys(tree)).items():
        if times > 1:
            raise InputError(f"{path}: '{key}' is set twice; remove one")
    return anchored(tree, path.parent)


def is_occupancy_map(document: object) -> bool:
    """Both it and a launch file are YAML."""
    keys = {key.lower() for key in document} if isinstance(document, dict) else set()
    return "image" in keys and "map" not in keys


def anchored(tree: Tree, folder: Path) -> Tree:
    """A copy of `tree` whose paths, taken as relative to `folder`, are absolute."""
    return absolute_paths(overridden({}, tree), folder)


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
        for name in reversed(_lowered_key(str(dotted)).split(".")):
            value = {name: value}
        given = _merged(given, _lowered(value, ""))
    tree = {name: _still_applying(name, old, given) for name, old in tree.items()}
    return _without_nulls(_merged(tree, given), Launch)


def _lowered_key(key: str, above: str = "") -> str:
    """In lower case. A controller's own settings are left alone: `T` and `t` may be two."""
    parts: list[str] = []
    for part in key.split("."):
        own = {"controller", "controllers"}.intersection((*above.split("."), *parts))
        parts.append(part if own and part.lower() not in ("name", "label") else part.lower())
    return ".".join(parts)


def _lowered(value: Any, above: str) -> Any:
    """With its keys in lower case, and its sections as a launch file would have them."""
    if above in (".sensor", ".rewards", ".controller", ".map", ".swaps.controller"):
        value = as_section(above.rpartition(".")[2], value)
    if isinstance(value, list) or (isinstance(value, tuple) and above == ".swaps"):
        return [_lowered(item, above) for item in value]
    # What a plug-in's own setting holds is the plug-in's business.
    is_own = above.startswith((".sensor.", ".rewards.")) and above != ".rewards.changes"
    if is_own or not isinstance(value, Mapping):
        return value
    keys = {key: _lowered_key(key, above) if isinstance(key, str) else key for key in value}
    return {keys[key]: _lowered(item, f"{above}.{keys[key]}") for key, item in value.items()}


def _dotted_keys(tree: Tree, above: str = "") -> Iterator[str]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from _dotted_keys(value, f"{above}{key}.")
        else:
            yield _lowered_key(above + key)


def _without_nulls(tree: Tree, model: type[Settings] | None) -> Tree:
    """An unknown key stays, to be refused."""
    return {
        key: _without_nulls(value, SECTIONS.get(key)) if isinstance(value, dict) else value
        for key, value in tree.items()
        if value is not None or (model is not None and key not in model.model_fields)
    }


def _still_applying(section: str, old: Any, given: Tree) -> Any:
    """A file's section, less the settings that belonged to a choice which is now overridden."""
    if section == "checksums" and isinstance(old, dict):
        renewed = {"map", "start", "robot", "begin"}.intersection(given)
        return {key: value for key, value in old.items() if not (renewed or key in given)}
    new = given.get(section)
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return old
    outdated: set[str] = set()
    renamed = section == "controller" and old.get("name") and "name" in new
    if renamed and not same_plugin(old["name"], new["name"]):
        outdated = set(old)
    if section == "sensor" and (model := new.get("model") or ("matrix" in new and "matrix")):
        kept = SENSORS.find(str(model))
        known = SENSORS.settings_of(*SENSORS.built_in, old.get("model"))
        outdated = {"model"} | {key for key in known if not kept.setting_called(key)}
    if section == "rewards":
        outdated = _outdated_rewards(old, new)
    return {key: value for key, value in old.items() if key not in outdated}


def _outdated_rewards(old: Tree, new: Tree) -> set[str]:
    outdated: set[str] = set()
    if str(new.get("noise") or "gaussian").lower() != "gaussian":
        outdated |= {"sigma"}
    if "dynamics" in new:
        model = REWARD_MODELS.find(str(new["dynamics"] or "fixed"))
        outdated |= REWARD_MODELS.settings_of(old.get("dynamics")) - set(model.model_fields)
        outdated |= set(model.refuses)
    field = str(new.get("field")).lower()
    if "file" in new or "means" in new or ("field" in new and field != "table"):
        outdated |= {"field", "file", "means"} | (set() if new.get("file") else {"column"})
        outdated |= FIELDS.settings_of(old.get("field")) - FIELDS.settings_of(new.get("field"))
    return outdated


def _merged(under: Mapping[str, Any], over: Mapping[str, Any]) -> Tree:
    merged = dict(under)
    for key, value in over.items():
        if isinstance(value, Mapping):
            below = merged.get(key)
            merged[key] = _merged(below if isinstance(below, Mapping) else {}, value)
        else:
            merged[key] = fspath(value) if isinstance(value, PathLike) else value
    return merged
