"""What the header of a series says: where the times, the places and the values are."""

import csv
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from robot_gb.base.errors import InputError
from robot_gb.files.table_text import find_header, heading_of, headings_of, split_unit
from robot_gb.files.tables import Table
from robot_gb.files.text import lines_of
from robot_gb.files.value_column import DEGREES, NODE, XY, with_values

_TIMES = ("time", "timestamp", "datetime", "date", "stamp", "seconds", "epoch", "unixtime")
_ENDINGS = ("", "utc", "local", "s", "ms", "us", "ns", "min", "h")
_TIME_HEADINGS = {name + ending: ending for name in _TIMES for ending in _ENDINGS}
_NAMED_PLACES = (("room",), ("place",), ("sensor",))


class Layout(NamedTuple):
    """Columns go by their position."""

    header: Table
    """It has no rows. Its `layout` names the columns of the places, if the series is long."""
    line: int
    times: list[int]
    """Those that together give the time: none, one, or a date and a time of day."""
    places: list[int]
    """Empty in a wide series."""
    values: list[int]
    time_unit: str


def find_layout(
    path: Path, text: str, places: Sequence[Sequence[str]], column: str | None, stepped: bool
) -> Layout | None:
    """None if the table has no times. `places` are the ways to give a place, the best first."""
    if (found := _header(text, stepped)) is None:
        return None
    line, separator, titles = found
    headings = headings_of(titles)
    ways = [*places, *_NAMED_PLACES]
    way = next((way for way in ways if all(heading_of(name, headings) for name in way)), ())
    way = NODE if "node" in headings else way
    header = Table(path, way, headings, separator, [], [], titles)
    times = time_columns(headings, column)
    if stepped and (way or (times and headings[times[0]])):
        raise InputError(
            f"rewards.step: {path} needs one only if it has a column for each node and none of "
            "times; remove it"
        )
    unit = time_unit(header, times[0]) if times else ""
    if way:
        spots = [headings.index(str(heading_of(name, headings))) for name in way]
        if not times or len(list(filter(None, headings))) <= len(spots) + len(times):
            return None
        chosen, heading = with_values(header, column, [*times, *spots])
        return Layout(header, line, times, spots, [chosen.headings.index(heading)], unit)
    if column is not None:
        raise InputError(f"rewards.column: {path} has a column for each node; remove it")
    if "value" in headings:
        raise InputError(f"{path}: has a column 'value' but none of places; head it 'node'")
    values = [i for i, title in enumerate(titles) if title.strip() and i not in times]
    return Layout(header, line, [] if stepped else times, [], values, unit)


def time_columns(headings: list[str], column: str | None = None) -> list[int]:
    """Those that together give the time. `column` is that of the values."""
    wanted = column and headings_of([column])[0]
    found = [i for i, name in enumerate(headings) if name in _TIME_HEADINGS and name != wanted]
    if {"date", "time"} <= {headings[i] for i in found}:
        return [headings.index("date"), headings.index("time")]
    return found[:1] or ([0] if headings[0] in ("", "t") and headings[0] != wanted else [])


def time_unit(table: Table, column: int) -> str:
    """What the heading of a column of times says: `ms` for `Time (ms)` or `time_ms`."""
    stated = split_unit(table.titles[column])[1].lower()
    return stated or _TIME_HEADINGS.get(table.headings[column], "")


def _header(text: str, stepped: bool) -> tuple[int, str, list[str]] | None:
    """The header's line, its separator and all its titles."""
    lines = [line.strip(" \n") for line in islice(lines_of(text), 102)]
    # Further down, a table of nodes may have one that is called `date` or `t`.
    static = find_header(text, NODE, XY, DEGREES)
    for number, line in enumerate(lines[: static.line if static else 100]):
        rest = "\n".join(each[:1000] for each in lines[number : number + 3])
        if not (first := find_header(rest, ())) or first.line > 1:
            continue
        titles = next(csv.reader([line], delimiter=first.separator, skipinitialspace=True), [])
        below = next((each for each in lines[number + 1 :] if re.search(r"\w", each)), "")
        cells = next(csv.reader([below], delimiter=first.separator, skipinitialspace=True), [])
        # A title is narrower than the line below it, or has cells to spare.
        named = sum(bool(title.strip()) for title in titles)
        if named < 2 or named + 1 < sum(bool(cell.strip()) for cell in cells):
            continue
        if stepped or time_columns(headings_of(titles)):
            return number + 1, first.separator, titles
    return None
