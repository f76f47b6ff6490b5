"""The colours, type and wording that all pictures share."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import rc_context, rcParams
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names

INK, FAINT, ROAD, ROUTE, BEST = "#26303b", "#6b7683", "#c3cad2", "#2a7ab9", "#d55e00"
# In the order of the window's, and darker for a white page.
ROBOTS = "#e07b00", ROUTE, "#00875f", "#7d55d9", "#d1281c", "#6b9b12", "#1c3fa8", "#8c6239"
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # names are users' text
    "text.usetex": False,
    "font.size": 9,
    "text.color": INK,
    "axes.titley": 1.0,  # or every tick is laid out once more, to keep a title clear of it
    "axes.labelcolor": FAINT,
    "axes.edgecolor": ROAD,
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "svg.hashsalt": "robot-gb",
}


@contextmanager
def any_script(style: dict[Any, Any]) -> Iterator[None]:
    """Draw in `style`. Letters that the usual font lacks come from a CJK font, if there is one."""
    spare = sorted(name for name in get_font_names() if "CJK" in name)[:1]
    fonts: dict[Any, Any] = {"font.family": [*rcParams["font.family"], *spare]}
    with rc_context(style | fonts), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


@any_script(STYLE)
def save(figure: Figure, path: Path) -> None:
    """As PNG, SVG or PDF, by the path's ending."""
    # The usual level takes a third longer, for a file that is a sixth smaller.
    quick: dict[str, Any] = {"pil_kwargs": {"compress_level": 3}}
    is_png = path.suffix.lower() == ".png"
    figure.savefig(path, dpi=130, facecolor="white", **(quick if is_png else {}))


def shown(text: str, longest: int = 24) -> str:
    """A user's text on one short line, without the characters that XML forbids."""
    text = "".join(letter if letter.isprintable() else " " for letter in text[: longest + 1])
    return text if len(text) <= longest else text[: longest - 1] + "…"
