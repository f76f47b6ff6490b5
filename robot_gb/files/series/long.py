"""A series with a row for each value, turned into a table of times by places in one pass."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_gb.base.arrays import Floats, Ints, read_only
from robot_gb.base.errors import InputError
from robot_gb.base.limits import check_limit
from robot_gb.files.series.blocks import Block, Labels
from robot_gb.files.series.layout import Layout
from robot_gb.files.series.pivot import Lookup, Pivot
from robot_gb.files.series.series import Series, clash, distinct, gapless_series, read_time_labels
from robot_gb.files.series.sizes import MOST_LABELS, MOST_VALUES, SHORTER
from robot_gb.files.tables import Table
from robot_gb.files.text import composed

_BETWEEN = "\0"  # the two cells of a label; no text holds it


def long_series(
    layout: Layout, blocks: Callable[[], Iterable[Block]], any_case: bool
) -> Series | None:
    """None for a survey, in which each place has one time."""
    path, split = layout.header.path, len(layout.times)
    moments, spots = _Register(slice(split)), _Register(slice(split, None))

    def clash_in(rows: Ints, columns: Ints) -> InputError:
        """Only this error reads the file again, to name both lines."""
        lines: list[int] = []
        values: list[float] = []
        for block in blocks():
            here = np.isin(np.take(*moments.find(block)), rows) & ~np.isnan(block.values[:, 0])
            here &= np.isin(np.take(*spots.find(block)), columns)
            lines += block.lines[here].tolist()
            values += block.values[here, 0].tolist()
            if other := np.not_equal(values, values[:1]).nonzero()[0].tolist():
                return clash(path, lines[0], lines[other[0]])
        return InputError(f"{path}: changed while it was read; try again")

    pivot, survey = Pivot(), _Survey()
    waiting: list[tuple[Lookup, Lookup, Floats]] = []
    for block in blocks():
        waiting.append((moments.find(block), spots.find(block), block.values[:, 0]))
        check_limit(len(moments) + len(spots), MOST_LABELS, "times and places", path, SHORTER)
        # A survey's table would have as many rows and columns as the file has lines.
        if survey.goes_on(*waiting[-1][:2]):
            continue
        size = len(moments) * len(spots)
        check_limit(size, MOST_VALUES, "values (times by places)", path, SHORTER)
        pivot.grow(len(moments), len(spots))
        for when, where, given in waiting:
            if (bad := pivot.put(when, where, given)) is not None:
                raise clash_in(np.take(*when)[bad], np.take(*where)[bad])
        waiting.clear()
    if not survey.is_over:
        return None

    # One time or place may be spelled in several ways.
    values, (places, keys) = pivot.finished(), _places(layout, spots, any_case)
    times = [label.replace(_BETWEEN, " ") for label in moments.known]
    seconds, first = read_time_labels(layout, times, moments.lines)
    rows = distinct(values, seconds, clash_in)
    columns = np.sort(distinct(values.T, keys, lambda columns, row: clash_in(row, columns)))
    if len(columns) < len(places):
        cells = np.array(places.cells, object).reshape(len(places), -1)[columns].ravel().tolist()
        places = replace(places, cells=cells, lines=np.take(places.lines, columns).tolist())
        values = values.take(columns, axis=1)
    return gapless_series(places, values, rows, seconds[rows], first)


class _Register:
    """Numbers the distinct labels that some columns give together."""

    def __init__(self, columns: slice) -> None:
        self._columns = columns
        self.known: dict[str, int] = defaultdict(count().__next__)
        self.lines: list[int] = []
        """Where each was first met."""

    def __len__(self) -> int:
        return len(self.known)

    def find(self, block: Block) -> Lookup:
        """The numbers of the block's labels, and which of them each row has."""
        (texts, codes), before = _together(block.labels[self._columns]), len(self)
        numbers = np.fromiter(map(self.known.__getitem__, texts), np.int64, len(texts))
        if len(self) > before:
            # Of a run of rows with one label, only the first can be where it is first met.
            starts = np.r_[0, np.flatnonzero(codes[1:] != codes[:-1]) + 1]
            lines = np.full(len(self) - before, np.iinfo(np.int64).max)
            new = starts[numbers[codes[starts]] >= before]
            np.minimum.at(lines, numbers[codes[new]] - before, block.lines[new])
            self.lines += lines.tolist()
        return numbers, codes


class _Survey:
    """Watches for the first place that has a second time."""

    def __init__(self) -> None:
        self.is_over = False
        self._times = np.zeros(0, np.int64)  # of each place so far

    def goes_on(self, rows: Lookup, columns: Lookup) -> bool:
        if not self.is_over:
            when, where = np.take(*rows), np.take(*columns)
            new = where >= len(self._times)
            self._times = np.pad(self._times, (0, len(np.unique(where[new]))))
            self._times[where[new]] = when[new]
            self.is_over = bool((self._times[where] != when).any())
        return not self.is_over


def _together(columns: list[Labels]) -> Labels:
    """The distinct rows of one or two columns."""
    if len(columns) == 1:
        return columns[0]
    (ones, first), (others, second) = columns
    pairs, codes = np.unique(first.astype(np.int64) * len(others) + second, return_inverse=True)
    texts = [ones[n // len(others)] + _BETWEEN + others[n % len(others)] for n in pairs.tolist()]
    return Labels(texts, read_only(codes.astype(np.int32)))


def _places(layout: Layout, spots: _Register, any_case: bool) -> tuple[Table, NDArray[Any]]:
    """A row for each spelling, and a key that is equal for one place: `1` is where `1.0` is."""
    header = layout.header
    way = header.layout if len(header.layout) > 1 else ("node",)
    titles = [header.titles[column] for column in layout.places]
    cells = [composed(cell) for spot in spots.known for cell in spot.split(_BETWEEN)]
    table = Table(header.path, way, list(way), header.separator, cells, spots.lines, titles)
    if len(way) == 1:
        names = table.text("node")
        return table, np.array([name.casefold() for name in names] if any_case else names, object)
    return table, table.numbers(way[0]) + 1j * table.numbers(way[1])
