"""Which controllers a comparison runs, under what labels and with what settings."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

from robot_gb.base.errors import InputError
from robot_gb.base.plugins import PluginName, name_for, place_class, same_plugin
from robot_gb.control.choice import ControllerChoice
from robot_gb.control.controller import Controller
from robot_gb_sim.launch_file.compare_settings import Entrant
from robot_gb_sim.launch_file.python_objects import as_section
from robot_gb_sim.launch_file.settings import Launch


def as_settings(given: Any, place: int) -> Any:
    """What a launch file would say for a name, a dict, a `Controller` subclass or an instance."""
    named = given.get("name") if isinstance(given, Mapping) else given
    if not (inspect.isclass(named) or isinstance(named, Controller)):
        return given
    if not issubclass(kind := named if inspect.isclass(named) else type(named), Controller):
        raise InputError(f"compare.controllers: {kind.__name__} should subclass Controller")
    return as_section("controller", given) | {"name": own_name(kind, str(place))}


def own_name(kind: type, tag: str) -> str:
    """As `name_for`, but `tag` keeps apart two classes whose code looks the same."""
    place, attribute = PluginName.of(name_for(kind))
    place_class(name := f"{place}_{tag}:{attribute}", kind)
    return name


def entrants_of(launch: Launch) -> dict[str, Entrant]:
    """By label."""
    listed = launch.compare.controllers if launch.compare else None
    named = [launch.controller.name] if launch.controller.name else None
    usual = named or launch.rewards.model_class.controllers
    entrants = listed or [Entrant(name=name) for name in usual]
    labels = [entrant.label or _label(entrant) for entrant in entrants]
    for label in labels:
        if labels.count(label) > 1:
            raise InputError(
                f"compare.controllers: {label} is there twice; remove one, or give it a `label`"
            )
    return dict(zip(labels, entrants, strict=True))


def choices_of(
    entrants: Sequence[Entrant],
    kinds: Sequence[type[Controller]],
    launch: Launch,
    shared: Mapping[str, Any],
) -> list[ControllerChoice]:
    """Each entrant with all of its settings.

    Those of the launch file's `controller` go to the one that it names, and `shared` ones to every
    entrant that has such a setting. An entrant's own come first.
    """
    inherited = launch.controller.model_extra or {}
    if launch.controller.name is None:
        shared = {**inherited, **shared}
    fields = [kind.model_fields for kind in kinds]
    choices = []
    for entrant, known in zip(entrants, fields, strict=True):
        settings = dict(inherited) if same_plugin(entrant.name, launch.controller.name) else {}
        for key, value in shared.items():
            # A key that nobody has is passed on, to be refused like any unknown setting.
            if key in known or not any(key in others for others in fields):
                settings[key] = value
        choices.append(
            ControllerChoice(name=entrant.name, **settings | (entrant.model_extra or {}))
        )
    return choices


def _label(entrant: Entrant) -> str:
    name = PluginName.of(entrant.name)
    shown = name.shown if name.file or name.is_given else entrant.name
    return " ".join([shown, *(f"{k}={v}" for k, v in (entrant.model_extra or {}).items())])
