"""Settings given as Python objects, put as a launch file would have them."""

import inspect
from collections.abc import Hashable, Mapping
from numbers import Real
from os import PathLike
from typing import Any

from robot_gb.base.given import Given
from robot_gb.base.plugins import name_for
from robot_gb.base.settings import Settings
from robot_gb.rewards.model import RewardModel

# A section that may be given as one thing, and the key that the thing stands for.
_BARE = {"map": "file", "sensor": "model", "rewards": "field", "controller": "name"}
_PLUGIN_KEYS = {"controller": ["name"], "sensor": ["model"], "rewards": ["dynamics", "field"]}
_DATA_KEYS = {"sensor": ["matrix"], "rewards": ["means"]}


def as_section(name: str, given: Any) -> Any:
    """A section's settings, with plug-ins by name and with data wrapped, so that none is merged.

    Anything but the sections that take such things comes back as it is.
    """
    if name not in _BARE or given is None:
        return given
    if name == "map":
        return {"file": given} if isinstance(given, str | PathLike) else given
    if not isinstance(given, Mapping):
        if isinstance(given, Real):
            return given
        is_model = issubclass(given if inspect.isclass(given) else type(given), RewardModel)
        given = {"dynamics" if is_model else _BARE[name]: given}
    # A controller's own settings keep their letter case: `T` and `t` may be two.
    lower = name != "controller"
    section = {k.lower() if lower and isinstance(k, str) else k: v for k, v in given.items()}
    for key in _PLUGIN_KEYS[name]:
        value = section.get(key)
        if isinstance(value, Settings):
            own = {setting: getattr(value, setting) for setting in value.model_fields_set}
            section, value = own | section, type(value)
        if inspect.isclass(value):
            section[key] = name_for(value)
        elif name in _DATA_KEYS and key == _BARE[name] and _is_data(value):
            section[_DATA_KEYS[name][0]] = section.pop(key)
    for key in _DATA_KEYS.get(name, ()):
        if section.get(key) is not None:
            section[key] = Given.wrap(section[key], f"{name}.{key}")
    if name == "rewards" and isinstance(changes := section.get("changes"), list | tuple | Mapping):
        listed = [changes] if isinstance(changes, Mapping) else changes
        section["changes"] = [as_section(name, c) if isinstance(c, Mapping) else c for c in listed]
    sigma = section.get("sigma")
    if name == "rewards" and (_is_data(sigma) or Given.is_mention(sigma)):
        section["sigma"] = Given.wrap(sigma, "rewards.sigma")
    return section


def with_nodes_named(settings: Mapping[str, Any], graph: Any) -> dict[str, Any]:
    """A tuple that is a node of a NetworkX graph means that node, and not a position."""

    def named(key: str, value: Any) -> Any:
        if isinstance(value, Mapping) and key in ("map", "robot"):
            return {inner: named(f"{key}.{inner}", item) for inner, item in value.items()}
        if key in ("robot.docks", "robot.starts") and isinstance(value, list | tuple):
            return [named("start", item) for item in value]
        is_place = key in ("start", "map.around", "robot.dock") and isinstance(value, Hashable)
        return str(value) if is_place and value is not None and graph.has_node(value) else value

    if not hasattr(graph, "has_node"):
        return dict(settings)
    return {key: named(key, value) for key, value in settings.items()}


def _is_data(value: object) -> bool:
    return not isinstance(value, str | PathLike | Real | None)
