"""What is installed: what `robot-gb list` prints."""

import inspect
from collections.abc import Iterator
from types import SimpleNamespace
from typing import get_type_hints

from robot_gb.base.bundled import bundled_launch_files
from robot_gb.base.errors import InputError
from robot_gb.base.wording import first_paragraph
from robot_gb.control.choice import CONTROLLERS
from robot_gb.graph.families import FAMILIES
from robot_gb.maps.datasets import DATASETS
from robot_gb.maps.load import BUNDLED_MAPS


def catalogue() -> str:
    """Every installed controller with its settings, and the bundled maps and launch files."""
    lines = ["Controllers (--controller NAME, controller.SETTING:=VALUE)"]
    for name in sorted(CONTROLLERS.installed()):
        try:
            lines += describe_controller(name)
        except InputError as error:  # one broken plugin must not hide the others
            lines.append(f"  {name}: {error}")
    fetched = ", ".join(dataset.name for dataset in DATASETS.values())
    lines += ["", "Maps (robot-gb run NAME)", f"  bundled: {', '.join(BUNDLED_MAPS)}"]
    lines += [f"  generated: {', '.join(FAMILIES)}", f"  after a fetch: {fetched}"]
    lines += ["", "Launch files (robot-gb launch NAME)"]
    return "\n".join(lines + [f"  {name}" for name in bundled_launch_files()])


def describe_controller(name: str) -> Iterator[str]:
    """Lines that say what a controller does, and give each setting's type, default and help."""
    controller = CONTROLLERS.find(name)
    yield f"  {name}: {first_paragraph(controller.__doc__)}".rstrip(": ")
    for key, field in controller.model_fields.items():
        kind = _type_name(field.annotation)
        default = "" if field.is_required() else f" = {field.default}"
        yield f"      {key}: {kind}{default}  {first_paragraph(field.description)}".rstrip()


def _type_name(annotation: object) -> str:
    """Without the validators that `Annotated` holds."""
    hints = get_type_hints(SimpleNamespace(__annotations__={"plain": annotation}))
    return inspect.formatannotation(hints["plain"])
