"""What both kinds of page share: the templates, pictures as text, and the settings as rows."""

from base64 import b64encode
from collections.abc import Iterator, Mapping
from io import BytesIO
from pathlib import Path, PurePath
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from robot_gb.pictures.style import STYLE, any_script

_LONGEST_VALUE = 300


def write_page(template: str, path: Path, **facts: Any) -> None:
    """Everything that a template shows is escaped, unless it is marked as markup."""
    templates = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    path.write_text(templates.get_template(template).render(facts), "utf-8", errors="replace")


@any_script(STYLE)
def embedded(figure: Figure, dpi: float) -> str:
    """As the address of a PNG that lies in the page itself."""
    figure.savefig(picture := BytesIO(), format="png", dpi=dpi, facecolor="white")
    return f"data:image/png;base64,{b64encode(picture.getvalue()).decode()}"


def setting_rows(settings: Mapping[str, Any], above: str = "") -> Iterator[tuple[str, str]]:
    """Dotted keys and their values. A page is passed on, so it names no folders."""
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from setting_rows(value, f"{above}{key}.") if key != "checksums" else ()
        elif value not in (None, [], ()):
            text = _value(value)
            yield above + key, text[:_LONGEST_VALUE] + "…" * (len(text) > _LONGEST_VALUE)


def _value(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, str) and PurePath(value).suffix[1:2].isalpha():
        return PurePath(value).name
    return f"{value:.6g}" if isinstance(value, float) else str(value)
