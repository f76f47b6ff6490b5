"""Figures and words as people read them, alike in summaries, pictures and the window."""

import math
from collections.abc import Sequence
from itertools import pairwise

_UNITS = ("d", 86_400), ("h", 3600), ("min", 60), ("s", 1)


def figure(value: float) -> str:
    """Three digits or so, and all of a large number's whole ones."""
    if math.isnan(value):
        return "unknown"
    return f"{value:,.0f}" if 100 <= abs(value) < 1e15 else f"{value:.3g}"


def metres(length: float) -> str:
    return f"{figure(length / 1000)} km" if length >= 1000 else f"{figure(length)} m"


def square_metres(area: float) -> str:
    return f"{figure(area / 1e6)} km²" if area >= 1e6 else f"{figure(area)} m²"


def duration(seconds: float) -> str:
    """`8.5 s`, `25 min`, `1 h 30 min`, `14 d`: the two largest units, as settings take them."""
    if not 59.5 <= seconds < math.inf:
        return f"{figure(seconds)} s" if math.isfinite(seconds) else "unknown"
    whole_seconds = round(seconds)
    (large, size), (small, step) = next(x for x in pairwise(_UNITS) if whole_seconds >= x[0][1])
    whole, rest = divmod(round(seconds / step), size // step)
    return f"{whole:,} {large}" + (f" {rest} {small}" if rest else "")


def time_or_rounds(rounds: float, period: float | None) -> str:
    """So many rounds as a time, if a round has a length."""
    if period:
        return duration(rounds * period)
    return f"{figure(rounds)} round{'' if rounds == 1 else 's'}"


def percent(share: float) -> str:
    """Only all is 100%, and only nothing is 0%."""
    if 0 < share < 0.005 or 0.995 <= share < 1:
        return "under 1%" if share < 0.5 else "over 99%"
    return f"{share:.0%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """The lines of a table whose first column holds names, and whose others hold figures."""
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], others)]) for row in rows]


def first_paragraph(docstring: str | None) -> str:
    return " ".join((docstring or "").split("\n\n")[0].split())
