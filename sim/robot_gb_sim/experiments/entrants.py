"""Which controllers a comparison runs, under what labels and with what settings."""

import inspect
import sys
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any

from robot_gb.base.errors import InputError
from robot_gb.control.controller import Controller
from robot_gb.control.plugins import ControllerChoice, same_controller
from robot_gb_sim.launch_file.compare_settings import Entrant
from robot_gb_sim.launch_file.settings import Launch

USUAL_ENTRANTS = {
    "fixed": ("ucb-ggmax", "ucb-gg", "lp-gg", "g-ucb", "scout"),
    "regrow": ("sweep", "patrol"),
}
# Controllers are found by name, so a class that is handed over gets a module to be found in.
GIVEN = "robot_gb_given_"


def as_settings(given: Any, place: int) -> Any:
    """What a launch file would say for a name, a dict, a `Controller` subclass or an instance."""
    if isinstance(given, Controller):
        return as_settings({"name": type(given), **given.model_dump(exclude_unset=True)}, place)
    if inspect.isclass(given):
        return as_settings({"name": given}, place)
    if isinstance(given, Mapping) and inspect.isclass(kind := given.get("name")):
        if not issubclass(kind, Controller):
            raise InputError(f"compare.controllers: {kind.__name__} should subclass Controller")
        name = f"{GIVEN}{place}_{code_digest(kind)[:12]}:{kind.__name__}"
        place_class(name, kind)
        return {**given, "name": name}
    return given


def place_class(name: str, kind: type) -> None:
    module, _, attribute = name.partition(":")
    setattr(sys.modules.setdefault(module, ModuleType(module)), attribute, kind)


def code_digest(kind: type[Controller]) -> str:
    """Changes with the source of the class, and of the classes that it builds on."""
    digest = sha256(repr([field.default for field in kind.model_fields.values()]).encode())
    for base in kind.__mro__[: kind.__mro__.index(Controller)]:
        file = getattr(sys.modules.get(base.__module__), "__file__", None)
        if file and Path(file).is_file():
            digest.update(Path(file).read_bytes())
        else:  # as in a notebook
            codes = [each.__code__ for each in vars(base).values() if inspect.isfunction(each)]
            digest.update(repr([(c.co_code, c.co_consts, c.co_names) for c in codes]).encode())
    return digest.hexdigest()


def entrants_of(launch: Launch) -> dict[str, Entrant]:
    """By label."""
    listed = launch.compare.controllers if launch.compare else None
    named = [launch.controller.name] if launch.controller.name else None
    usual = named or USUAL_ENTRANTS[launch.rewards.dynamics]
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
        settings = dict(inherited) if same_controller(entrant.name, launch.controller.name) else {}
        for key, value in shared.items():
            # A key that nobody has is passed on, to be refused like any unknown setting.
            if key in known or not any(key in others for others in fields):
                settings[key] = value
        choices.append(
            ControllerChoice(name=entrant.name, **settings | (entrant.model_extra or {}))
        )
    return choices


def _label(entrant: Entrant) -> str:
    place, _, kind = entrant.name.rpartition(":")
    name = entrant.name
    if place.startswith(GIVEN):
        name = kind
    elif place.endswith(".py"):
        name = f"{Path(place).name}:{kind}"
    return " ".join([name, *(f"{k}={v}" for k, v in (entrant.model_extra or {}).items())])
