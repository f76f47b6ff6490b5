"""A series with a row for each value. It is read twice, so that only the table is ever held."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from robot_gb.base.arrays import Ints
from robot_gb.base.limits import check_limit
from robot_gb.files.series.blocks import Block, Labels
from robot_gb.files.series.layout import Layout
from robot_gb.files.series.series import Series, clash, held, times_of
from robot_gb.files.series.sizes import MOST_LABELS, MOST_VALUES, SHORTER, value_type
from robot_gb.files.tables import Table
from robot_gb.files.text import composed


def long_series(layout: Layout, blocks: Callable[[], Iterable[Block]]) -> Series | None:
    """None for a survey, in which each place has one time."""
    path, split = layout.header.path, len(layout.times)
    moments, spots = _Register(slice(split)), _Register(slice(split, None))
    some_time, recurs = np.zeros(0, np.int64), False  # of each spot
    for block in blocks():
        when, where = moments.numbers(block), spots.numbers(block)
        check_limit(len(moments) + len(spots), MOST_LABELS, "times and places", path, SHORTER)
        if not recurs:
            new = where >= len(some_time)
            some_time = np.pad(some_time, (0, len(spots) - len(some_time)))
            some_time[where[new]] = when[new]
            recurs = bool((some_time[where] != when).any())
    if not recurs:
        return None
    places, column = _places(layout, list(spots.known), np.array(spots.lines))
    seconds, first = times_of(layout, list(map(" ".join, moments.known)), moments.lines)
    seconds, row = np.unique(seconds, return_inverse=True)
    count = len(seconds) * len(places)
    check_limit(count, MOST_VALUES, "values (times by places)", path, SHORTER)
    values = np.full(count, np.nan, value_type(count))

    def cells_of(block: Block) -> Ints:
        return np.asarray(row[moments.numbers(block)] * len(places) + column[spots.numbers(block)])

    for block in blocks():
        known = ~np.isnan(block.values[:, 0])
        with np.errstate(over="ignore"):
            cells, given = cells_of(block)[known], block.values[known, 0].astype(values.dtype)
        before, values[cells] = values[cells], given
        if (wrong := (values[cells] != given) | (before < given) | (before > given)).any():
            cell = cells[wrong.argmax()]
            lines = np.concatenate([each.lines[cells_of(each) == cell] for each in blocks()])
            raise clash(path, lines[0], lines[-1])
    return held(places, values.reshape(len(seconds), -1), np.arange(len(seconds)), seconds, first)


class _Register:
    """Numbers the distinct labels that some columns give together."""

    def __init__(self, columns: slice) -> None:
        self._columns = columns
        self.known: dict[tuple[str, ...], int] = {}
        self.lines: list[int] = []
        """Where each was first met."""

    def __len__(self) -> int:
        return len(self.known)

    def numbers(self, block: Block) -> Ints:
        """Of each row's label."""
        keys, codes = _together(block.labels[self._columns])
        known, before = self.known, len(self.known)
        numbers = np.array([known.setdefault(key, len(known)) for key in keys], np.int64)[codes]
        new = np.flatnonzero(numbers >= before)
        lines = np.full(len(known) - before, np.iinfo(np.int64).max)
        np.minimum.at(lines, numbers[new] - before, block.lines[new])
        self.lines += lines.tolist()
        return numbers


def _together(columns: list[Labels]) -> tuple[list[tuple[str, ...]], Ints]:
    """The distinct rows of one or two columns, and which each row is."""
    if len(columns) == 1:
        return [(text,) for text in columns[0].texts], columns[0].codes
    (ones, first), (others, second) = columns
    pairs, codes = np.unique(first.astype(np.int64) * len(others) + second, return_inverse=True)
    return [(ones[n // len(others)], others[n % len(others)]) for n in pairs.tolist()], codes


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
