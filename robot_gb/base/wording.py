"""Figures and words as people read them, alike in summaries, pictures and the window."""

import math


def figure(value: float) -> str:
    """Three digits or so, and all of a large number's whole ones."""
    if math.isnan(value):
        return "unknown"
    return f"{value:,.0f}" if 100 <= abs(value) < 1e15 else f"{value:.3g}"


def metres(length: float) -> str:
    return f"{figure(length / 1000)} km" if length >= 1000 else f"{figure(length)} m"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_paragraph(docstring: str | None) -> str:
    return " ".join((docstring or "").split("\n\n")[0].split())
