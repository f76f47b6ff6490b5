"""A series with a row for each time and a column for each place."""

from array import array
from collections.abc import Iterable

import numpy as np

from robot_gb.base.arrays import Ints
from robot_gb.base.errors import InputError
from robot_gb.files.series.blocks import Block
from robot_gb.files.series.layout import Layout
from robot_gb.files.series.series import Series, clash, distinct, gapless_series, read_time_labels
from robot_gb.files.series.sizes import value_type
from robot_gb.files.tables import Table


def wide_series(layout: Layout, blocks: Iterable[Block], most: int) -> Series:
    """The blocks have at `most` so many rows."""
    width, header = len(layout.values), layout.header
    values = np.empty((most, width), value_type(most * width))
    labels: list[str] = []
    lines = array("q")
    for block in blocks:
        with np.errstate(over="ignore"):
            values[len(lines) : len(lines) + len(block.lines)] = block.values
        labels += map(" ".join, zip(*(column.cells() for column in block.labels), strict=True))
        lines.extend(block.lines.tolist())
    names = [header.titles[column].strip() for column in layout.values]
    places = Table(header.path, ("node",), ["node"], ",", names, [layout.line] * width)
    values, rows = values[: len(lines)], np.arange(len(lines))
    if not layout.times or not len(lines):
        return gapless_series(places, values, rows, None, None)
    seconds, first = read_time_labels(layout, labels, lines)

    def clash_in(rows: Ints, column: Ints) -> InputError:
        rows = rows[~np.isnan(values[rows, column])]
        other = rows[values[rows, column] != values[rows[0], column]]
        return clash(header.path, lines[rows[0]], lines[other[0]])

    rows = distinct(values, seconds, clash_in)
    return gapless_series(places, values, rows, seconds[rows], first)
