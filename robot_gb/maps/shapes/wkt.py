"""Well-known text: one shape or several in a row, each with or without an `SRID=`."""

import re
from collections.abc import Iterator

import numpy as np
import shapely
from shapely.errors import ShapelyError

from robot_gb.base.errors import InputError
from robot_gb.maps.shapes.drawing import Drawing

_MAX_BRACKETS = 20
_SRID = re.compile(r"(?i)srid *= *(-?\d+) *;")
_BETWEEN = " \t\n;,\"'"


def wkt_drawing(text: str, source: object) -> Drawing:
    text = re.sub(r"(?m)^[ \t]*#.*", "", text.replace("\xa0", " "))
    # PostGIS writes 0 or -1 for no system.
    codes = sorted({code.lstrip("0") for code in _SRID.findall(text)} - {"", "-1"})
    if len(codes) > 1:
        raise InputError(f"{source}: has both SRID {codes[0]} and {codes[1]}; use one throughout")
    figures, labels = [], []
    line = 1
    for part in _outermost(_SRID.sub("", text), source):
        labels.append(f"line {line + part[: len(part) - len(part.lstrip())].count(chr(10))}")
        line += part.count("\n")
        try:
            with np.errstate(invalid="ignore", over="ignore"):
                figures.append(shapely.from_wkt(part.strip(_BETWEEN)))
        except (ShapelyError, NotImplementedError) as error:
            cause = f"not WKT ({str(error).strip():.80}); mend it, or get a whole copy"
            raise InputError(f"{source}: {labels[-1]}: {cause}") from None
    crs = f"EPSG:{codes[0]}" if codes else None
    return Drawing.of(source, crs, figures, [{}] * len(figures), labels)


def _outermost(text: str, source: object) -> Iterator[str]:
    """The text of each shape: it ends where its first bracket closes."""
    depth = start = 0
    for bracket in re.finditer(r"[()]", text):
        depth += 1 if bracket[0] == "(" else -1
        if depth > _MAX_BRACKETS:
            raise InputError(f"{source}: brackets nest deeper than {_MAX_BRACKETS}; flatten them")
        if depth <= 0:
            yield text[start : bracket.end()]
            start = bracket.end()
    if text[start:].strip(_BETWEEN):
        yield text[start:]
