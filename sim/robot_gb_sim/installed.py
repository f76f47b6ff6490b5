"""What is installed: what `robot-gb list` prints."""

import inspect
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any, get_type_hints

from robot_gb.base.bundled import bundled_launch_files
from robot_gb.base.errors import InputError
from robot_gb.base.plugins import Plugins
from robot_gb.base.wording import first_paragraph
from robot_gb.graph.families import FAMILIES
from robot_gb.maps.datasets import DATASETS
from robot_gb.maps.load import BUNDLED_MAPS
from robot_gb_sim.launch_file.plugin_kinds import KINDS, kind_of


def catalogue() -> str:
    """Return, as text, every installed plug-in with its settings, the maps and the launch files."""
    lines = []
    for kind in KINDS:
        section = kind.key.partition(".")[0]
        lines.append(f"{kind.noun.capitalize()}s ({kind.key}:=NAME, {section}.SETTING:=VALUE)")
        for name in sorted(kind.installed()):
            try:
                lines += describe_plugin(name, kind)
            except InputError as error:  # one broken plugin must not hide the others
                lines.append(f"  {name}: {error}")
        lines.append("")
    fetched = ", ".join(dataset.name for dataset in DATASETS.values())
    lines += ["Maps (robot-gb run NAME)", f"  bundled: {', '.join(BUNDLED_MAPS)}"]
    lines += [f"  generated: {', '.join(FAMILIES)}", f"  after a fetch: {fetched}"]
    lines += ["", "Launch files (robot-gb launch NAME)"]
    return "\n".join(lines + [f"  {name}" for name in bundled_launch_files()])


def describe_plugin(name: str, among: Plugins[Any] | None = None) -> Iterator[str]:
    """Lines that say what a plug-in does, and give each own setting's type, default and help."""
    among = among or kind_of(name)
    plugin = among.find(name)
    yield f"  {name}: {first_paragraph(plugin.__doc__)}".rstrip(": ")
    for key, field in plugin.model_fields.items():
        if key in among.base.model_fields:
            continue
        kind = _type_name(field.annotation)
        default = "" if field.is_required() else f" = {field.default}"
        yield f"      {key}: {kind}{default}  {first_paragraph(field.description)}".rstrip()


def _type_name(annotation: object) -> str:
    """Without the validators that `Annotated` holds."""
    hints = get_type_hints(SimpleNamespace(__annotations__={"plain": annotation}))
    return inspect.formatannotation(hints["plain"])
