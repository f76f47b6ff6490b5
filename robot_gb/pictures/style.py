"""The colours, type and wording that all pictures share."""

from typing import Any

INK, FAINT, ROAD, ROUTE, BEST = "#26303b", "#6b7683", "#c3cad2", "#2a7ab9", "#d55e00"
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # names are users' text
    "text.usetex": False,
    "font.size": 9,
    "text.color": INK,
    "axes.labelcolor": FAINT,
    "axes.edgecolor": ROAD,
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "svg.hashsalt": "robot-gb",
}


def shown(text: str) -> str:
    """A user's text on one short line, without the characters that XML forbids."""
    text = "".join(letter if letter.isprintable() else " " for letter in text[:100])
    return text if len(text) <= 24 else text[:23] + "…"
