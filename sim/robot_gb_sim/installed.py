"""What is installed: what `robot-gb list` prints."""

from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from robot_gb.base.bundled import bundled_launch_files
from robot_gb.base.errors import InputError
from robot_gb.base.help_texts import help_texts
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
    """Lines that say what a plug-in does, and give each own setting's default and help."""
    among = among or kind_of(name)
    plugin = among.find(name)
    yield f"  {name}: {first_paragraph(plugin.__doc__)}".rstrip(": ")
    helps = help_texts(plugin)
    for key, field in plugin.model_fields.items():
        if key in among.base.model_fields:
            continue
        yield f"      {key}{_default(field)}  {helps[key]}".rstrip()


def _default(field: FieldInfo) -> str:
    """As it would be typed, with any other choices."""
    if field.is_required():
        return " (required)"
    value = field.get_default(call_default_factory=True)
    shown = f"{value:g}" if isinstance(value, float) else str(value)
    words = {None: "null", True: "true", False: "false"}
    shown = words[value] if value is None or isinstance(value, bool) else shown
    choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
    others = ", ".join(str(choice) for choice in choices if choice != value)
    return f" = {shown} (or {others})" if others else f" = {shown}"
