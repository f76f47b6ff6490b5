"""Reads a series, wide or long, into one table with a row for each time."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_gb.base import limits
from robot_gb.base.arrays import Floats, Ints, read_only
from robot_gb.base.errors import InputError
from robot_gb.base.jit import kernel
from robot_gb.files.series.blocks import Block, plain_blocks, spelled_blocks
from robot_gb.files.series.layout import Layout, find_layout
from robot_gb.files.series.sizes import MOST_BYTES, MOST_LINES, MOST_VALUES, value_type
from robot_gb.files.series.times import Times, read_times
from robot_gb.files.tables import Table
from robot_gb.files.text import composed, is_file, opened, read_head, read_text

_SMALL_BYTES = 2**22
_SHORTER = "save a shorter part of it, or fewer places"


@dataclass(frozen=True, eq=False)
class Series:
    path: Path
    places: Table
    """A row for each place: its `node`, or its position."""
    values: NDArray[Any]
    """A column for each place, with every gap filled by the value before it."""
    rows: Ints
    """The rows of `values`, in order of time."""
    seconds: Floats | None
    """The time of each of those since the first. None if the file has no times."""
    first: datetime | time | None
    extremes: tuple[float, float]


def read_series(
    path: Path, places: tuple[Sequence[str], ...], column: str | None, stepped: bool
) -> Series | None:
    """None for any other table, such as a survey that gives each place one time.

    `places` are the ways to give a place, the best first. A `stepped` table needs no times.
    """
    if not is_file(path):
        return None
    state = path.stat()
    return _read(path, places, column, stepped, (state.st_ino, state.st_size, state.st_mtime_ns))


@lru_cache(1)  # every seed of a comparison asks again
def _read(
    path: Path, places: tuple[Sequence[str], ...], column: str | None, stepped: bool, _: object
) -> Series | None:
    head = composed(read_head(path))
    if "\0" in head or (layout := find_layout(path, head, places, column, stepped)) is None:
        return None
    size, lines = _measured(path)
    if not layout.places:
        count = lines * len(layout.values)
        limits.check_limit(count, MOST_VALUES, "values", path, _SHORTER)
    gather = _long if layout.places else _wide
    if size > _SMALL_BYTES and head.count("\n") > layout.line + 1:
        next(spelled_blocks(layout, head[: head.rindex("\n")]))  # refuses doubtful numbers
        try:
            return gather(layout, plain_blocks(layout, head), lines)
        except ValueError as error:
            if size > limits.MAX_FILE_BYTES:
                cure = "save so large a series as UTF-8, with plain numbers"
                raise InputError(f"{path}: {error!s:.200}; {cure}") from None
    text = composed(read_text(path))
    layout = find_layout(path, text, places, column, stepped)  # a header may outrun the head
    return layout and gather(layout, spelled_blocks(layout, text), lines)


def _measured(path: Path) -> tuple[int, int]:
    """The bytes and, at most, the lines."""
    limits.check_limit(path.stat().st_size, MOST_BYTES, "bytes", path, _SHORTER)
    size, lines = 0, 1
    with opened(path) as stream:
        while chunk := stream.read(2**22):
            size, lines = size + len(chunk), lines + max(map(chunk.count, (b"\n", b"\r")))
            limits.check_limit(size, MOST_BYTES, "bytes", path, _SHORTER)
            limits.check_limit(lines, MOST_LINES, "lines", path, _SHORTER)
    return size, lines


def _wide(layout: Layout, blocks: Iterable[Block], most: int) -> Series:
    width, header = len(layout.values), layout.header
    values = np.empty((most, width), value_type(most * width))
    labels: list[str] = []
    lines = array("q")
    for block in blocks:
        with np.errstate(over="ignore"):
            values[len(lines) : len(lines) + len(block.lines)] = block.values
        labels += map(" ".join, zip(*block.labels, strict=True))
        lines.extend(iter(block.lines))
    names = [header.titles[column].strip() for column in layout.values]
    places = Table(header.path, ("node",), ["node"], ",", names, [layout.line] * width)
    values, rows = values[: len(lines)], np.arange(len(lines))
    if not layout.times or not len(lines):
        return _held(places, values, rows, None, None)
    seconds, first = _times(layout, labels, lines)
    rows = np.argsort(seconds, kind="stable")
    again = np.flatnonzero(np.diff(seconds[rows]) == 0)
    for earlier, later in zip(rows[again].tolist(), rows[again + 1].tolist(), strict=True):
        if (np.abs(values[earlier] - values[later]) > 0).any():
            raise _clash(header.path, lines[earlier], lines[later])
        values[later] = np.fmax(values[earlier], values[later])
    rows = np.delete(rows, again)
    return _held(places, values[: len(lines)], rows, seconds[rows], first)


def _long(layout: Layout, blocks: Iterable[Block], most: int) -> Series | None:
    header, split = layout.header, len(layout.times)
    labels: dict[tuple[str, ...], int] = {}
    spots: dict[tuple[str, ...], int] = {}
    when, where, line_of, numbers = array("q"), array("q"), array("q"), array("d")
    for block in blocks:
        for codes, known, cells in (
            (when, labels, block.labels[:split]),
            (where, spots, block.labels[split:]),
        ):
            codes.extend([known.setdefault(key, len(known)) for key in zip(*cells, strict=True)])
        line_of.extend(iter(block.lines))
        numbers.frombytes(block.values.tobytes())
    label, spot, lines, given = map(np.asarray, (when, where, line_of, numbers))
    if len(np.unique(label * len(spots) + spot)) == len(spots):
        return None
    places, column = _places(layout, list(spots), lines[np.unique(spot, return_index=True)[1]])
    firsts = lines[np.unique(label, return_index=True)[1]].tolist()
    seconds, first = _times(layout, list(map(" ".join, labels)), firsts)
    seconds, row = np.unique(seconds, return_inverse=True)
    count = len(seconds) * len(places)
    limits.check_limit(count, MOST_VALUES, "values (times by places)", header.path, _SHORTER)
    values = np.full((len(seconds), len(places)), np.nan, value_type(count))
    known = ~np.isnan(given)
    cells, given, lines = (
        (row[label] * len(places) + column[spot])[known],
        given[known],
        lines[known],
    )
    values.flat[cells] = given
    if len(clashes := np.flatnonzero(values.flat[cells] != given.astype(values.dtype))):
        raise _clash(header.path, lines[clashes[0]], lines[cells == cells[clashes[0]]][-1])
    return _held(places, values, np.arange(len(seconds)), seconds, first)


def _places(layout: Layout, spots: list[tuple[str, ...]], lines: Ints) -> tuple[Table, Ints]:
    """The distinct places, and which each spelling is: `1` and `1.0` are one position."""
    header = layout.header
    way = header.layout if len(header.layout) > 1 else ("node",)
    titles = [header.titles[column] for column in layout.places]
    cells = [composed(cell) for spot in spots for cell in spot]
    table = Table(header.path, way, list(way), header.separator, cells, lines.tolist(), titles)
    keys = (
        table.text("node") if len(way) == 1 else table.numbers(way[0]) + 1j * table.numbers(way[1])
    )
    _, kept, which = np.unique(keys, return_index=True, return_inverse=True)
    cells = np.array(cells, object).reshape(len(spots), -1)[kept].ravel().tolist()
    return replace(table, cells=cells, lines=lines[kept].tolist()), which


def _times(layout: Layout, labels: list[str], lines: Sequence[int]) -> Times:
    table = Table(layout.header.path, ("time",), ["time"], layout.header.separator, labels, lines)
    return read_times(table, layout.time_unit)


def _clash(path: Path, earlier: int, later: int) -> InputError:
    return InputError(
        f"{path}: line {later}: line {earlier} gives another value for the same time and place; "
        "remove one or, if the clocks went back, give the times their zone"
    )


def _held(
    places: Table,
    values: NDArray[Any],
    rows: Ints,
    seconds: Floats | None,
    first: datetime | time | None,
) -> Series:
    _hold(values, rows)
    if not len(rows) or np.isnan(values[rows[0]]).all():
        raise InputError(f"{places.path}: holds no values; add rows below the header")
    extremes = float(np.fmin.reduce(values, None)), float(np.fmax.reduce(values, None))
    return Series(places.path, places, read_only(values), rows, seconds, first, extremes)


@kernel
def _hold(values: NDArray[Any], rows: Ints) -> None:
    """A value holds until the next, and a place's first value holds before it too."""
    for step in 1, -1:
        held = np.full(values.shape[1], np.nan)
        for row in rows[::step]:
            for place in range(len(held)):
                if np.isnan(values[row, place]):
                    values[row, place] = held[place]
                held[place] = values[row, place]
        if len(rows) and not np.isnan(values[rows[0]]).any():
            return
