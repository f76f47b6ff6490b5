"""The `compare:` section of a launch file."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import Field, field_validator

from robot_gb.base.settings import Count, Settings
from robot_gb.control.choice import ControllerChoice

MOST_RUNS = 1_000_000


class Entrant(ControllerChoice):
    """A controller to compare, with its own settings beside it."""

    name: str
    label: str | None = None
    """What tables and plots call it; by default its name and settings."""


class CompareSettings(Settings):
    controllers: Annotated[tuple[Entrant, ...], Field(min_length=1)] | None = None
    """The first is the one that the others are measured against."""
    runs: Count = 20
    """Seeds per controller."""
    sweep: dict[str, list[Any]] = Field(default_factory=dict)
    """Settings, each with the values to try. Every combination is run."""

    @field_validator("controllers", mode="before")
    @classmethod
    def _from_commas(cls, given: Any) -> Any:
        if isinstance(given, str):
            return [name.strip() for name in given.split(",") if name.strip()]
        return given

    @field_validator("sweep", mode="before")
    @classmethod
    def _by_dotted_key(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            raise ValueError("should give each setting its values, as in {sensor.p: [0.3, 0.7]}")
        sweep = {}
        for key, values in flattened(given).items():
            if key in ("seed", "controller", "controller.name") or key.startswith("compare"):
                raise ValueError(f"'{key}' cannot be swept; use compare.runs or .controllers")
            if isinstance(values, str) or not isinstance(values, Iterable):
                raise ValueError(f"'{key}' needs a list of values, as in [{values}]")
            sweep[key] = [each.item() if isinstance(each, np.generic) else each for each in values]
            if not sweep[key]:
                raise ValueError(f"'{key}' has no values; give some, or remove it")
        return sweep


def flattened(tree: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under keys such as `sensor.p`."""
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        if isinstance(value, Mapping):
            flat |= flattened(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat
