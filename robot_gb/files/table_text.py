"""Where a table's header, separators and rows are, among titles, comments and empty lines."""

import csv
import re
from array import array
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from robot_gb.base import limits
from robot_gb.base.errors import InputError
from robot_gb.base.units import is_unit
from robot_gb.files.text import lines_of

_SEPARATORS = ",;\t| "
_TITLE_LINES, _HEADER_LENGTH = 100, 20_000
_BATCH = 256  # rows that are checked at once
# Other headings under which a column is found, if none has its own name.
_SYNONYMS = {
    "source": ("from", "src", "u", "node1", "fromnodeid"),
    "target": ("to", "dst", "v", "node2", "tonodeid"),
    "id": ("node", "nodeid", "osmid"),
    "node": ("id", "nodeid"),
    "lon": ("longitude", "lng", "long"),
    "lat": ("latitude",),
    "x": ("xcoord", "easting", "posx", "xpos", "positionx", "pointx", "utmx", "utme"),
    "y": ("ycoord", "northing", "posy", "ypos", "positiony", "pointy", "utmy", "utmn"),
    "length": ("distance",),
    "p": ("probability",),
    "mean": ("value",),
    "value": ("mean",),
    "cost": ("costs",),
}
# Columns whose heading may end in a unit without brackets, as `x_km` does.
_MEASURED = {name for key in ("x", "y", "lon", "lat", "length") for name in (key, *_SYNONYMS[key])}
# Unlike a title, a row starts or ends with two numbers.
_BARE_ROW = re.compile(r"[ ,;|]*(\d+[ ,;|]+[-\d]|[^#\s].*\d[ ,;|]+[-.\d]+ *$)")


class Header(NamedTuple):
    line: int
    separator: str
    titles: list[str]
    """As the file spells them."""
    headings: list[str]
    layout: Sequence[str]


def find_header(text: str, *layouts: Sequence[str]) -> Header | None:
    """The first line that has all the columns of one of `layouts`."""
    lines = [line.strip(" \n")[:_HEADER_LENGTH] for line in islice(lines_of(text), _TITLE_LINES)]
    fewest = min(map(len, layouts))
    # Only a line that holds the name of a column is worth splitting.
    firsts = [layout[0] if layout else "" for layout in layouts]
    names = "|".join(re.escape(name) for key in firsts for name in (key, *_SYNONYMS.get(key, ())))
    holds_name, gaps = re.compile(names).search, re.compile(r"[\W_]+")
    likely = [
        (n, line) for n, line in enumerate(lines, 1) if holds_name(gaps.sub("", line.lower()))
    ]
    # Spaces come last, since a title such as "Cost from source to target" is made of them.
    for separators in _SEPARATORS[:-1], _SEPARATORS[-1]:
        for number, line in likely:
            for separator in separators:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                headings = headings_of(cells) if len(cells) >= fewest else []
                for layout in layouts:
                    found = all(heading_of(column, headings) for column in layout)
                    if found and _fits(lines[number:], separator, len(headings), len(layout)):
                        return Header(number, separator, cells, headings, layout)
    return None


def find_bare_row(text: str, width: int) -> tuple[int, str] | None:
    """How many lines lie above the first row of a table without a header, and its separator."""
    for skipped, line in enumerate(islice(lines_of(text), _TITLE_LINES)):
        if _BARE_ROW.match(line):
            return skipped, next((s for s in ";|," if line.count(s) == width - 1), " ")
    return None


def headings_of(titles: Sequence[str]) -> list[str]:
    """`Node_ID` is `nodeid`. `X (m)` is `x`, and so is `x_m` unless another column is."""
    whole = [_plain(title) for title in titles]
    short = [split_unit(title)[0] for title in titles]
    taken = set(whole)
    return [long if name in taken else name for name, long in zip(short, whole, strict=True)]


def split_unit(title: str) -> tuple[str, str]:
    """A column's heading, and its unit or an empty one."""
    if bracketed := re.search(r"[(\[\uff08]([^)\]\uff09]*)", title):
        return _plain(title), bracketed[1].strip()
    for gap in islice(re.finditer(r"[ _/-]+|(?<=[a-z])(?=[A-Z])", title), 3):
        name, unit = _plain(title[: gap.start()]), title[gap.end() :].strip()
        if name in _MEASURED and unit and _plain(title) not in _MEASURED and is_unit(unit):
            return name, unit
    return _plain(title), ""


def units_in(row: Sequence[str], headings: Sequence[str]) -> list[str] | None:
    """Each column's unit, if `row` is the line of units that data loggers put below the header."""
    units = [cell.strip(" ()[]-") for cell in row]
    stated = [unit for unit, name in zip(units, headings, strict=False) if name in _MEASURED]
    known = all(unit and not re.search(r"\d", unit) and is_unit(unit) for unit in stated)
    return units if stated and (known or not any(units)) else None


def heading_of(column: str, headings: list[str]) -> str | None:
    return next((name for name in (column, *_SYNONYMS.get(column, ())) if name in headings), None)


def split_rows(
    path: Path, text: str, skipped: int, separator: str, width: int
) -> tuple[list[str], Sequence[int]]:
    """The cells below the first `skipped` lines, row after row, and each row's line number."""
    limits.check_cells(text, width, path)
    csv.field_size_limit(limits.MAX_FILE_BYTES)  # a cell may hold a whole road as WKT
    rows = csv.reader(
        islice(lines_of(text), skipped, None),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
    )
    cells: list[str] = []
    lines = array("i")
    line = skipped
    try:
        while batch := list(islice(rows, _BATCH)):
            if skipped + rows.line_num == line + len(batch) and _are_whole(batch, width):
                cells += chain.from_iterable(batch)
                lines.frombytes(np.arange(line + 1, line + len(batch) + 1, dtype=np.intc).tobytes())
                line += len(batch)
                continue
            for row in batch:
                line += 1 + "".join(row).count("\n")
                if not "".join(row).strip() or _is_comment(row, width):
                    continue
                if "".join(row[width:]).strip():
                    raise _row_error(path, line, f"{len(row)} cells in a table of {width} columns")
                cells += (row + [""] * width)[:width]
                lines.append(line)
    except csv.Error as error:
        raise _row_error(path, skipped + rows.line_num, error) from None
    return cells, lines


def _are_whole(rows: list[list[str]], width: int) -> bool:
    """Whether none is too short or long, and none may be empty or a comment."""
    if set(map(len, rows)) != {width}:
        return False
    firsts = [row[0] for row in rows]
    return all(map(str.strip, firsts)) and "#" not in "".join(firsts)


def _row_error(path: Path, line: int, cause: object) -> InputError:
    cure = "write decimals with a point, and put text that holds a separator in quotes"
    return InputError(f"{path}: line {line}: {cause}; {cure}")


def _plain(title: str) -> str:
    return re.sub(r"[(\[\uff08].*|[\W_]", "", title.lower())


def _fits(below: list[str], separator: str, width: int, needed: int) -> bool:
    """Tells a header from a title that happens to hold its words."""
    if separator != " ":
        return width > 1 or not any(mark in line for line in below for mark in _SEPARATORS[:-1])
    rows = [line.split() for line in below if line.strip() and not line.startswith("#")]
    return width == needed or (bool(rows) and len(rows[0]) >= width)


def _is_comment(row: list[str], width: int) -> bool:
    """A full row that starts with `#1` is data: ids are text."""
    return row[0].startswith("# ") or row[0] == "#" or (row[0][:1] == "#" and len(row) != width)
