"""The rows of a series, a block at a time, so that its text is never held as cells all at once."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.files.series.layout import Layout
from robot_gb.files.table_text import split_rows
from robot_gb.files.text import opened

_GAPS = ("", "nan", "na", "n/a", "#n/a", "null", "none", "-", "unknown", "unavailable")
_WORDS = {
    **dict.fromkeys(_GAPS, ""),
    **dict.fromkeys(("true", "yes", "on"), "1"),
    **dict.fromkeys(("false", "no", "off"), "0"),
}
_BLOCK_BYTES = 2**23


class Block(NamedTuple):
    labels: list[list[str]]
    """The cells of the layout's `times`, and then of its `places`, column by column."""
    values: Floats
    """Row by row. A gap is NaN."""
    lines: Sequence[int]


def spelled_blocks(layout: Layout, text: str) -> Iterator[Block]:
    """By the rules of every table, which name the line of any fault."""
    header, start, skipped, before = layout.header, 0, layout.line, 0
    width = len(header.headings)
    while start < len(text):
        end = text.find("\n", start + _BLOCK_BYTES) + 1 or len(text)
        # Empty lines stand for those before, so that a fault is reported at its own line.
        part = "\n" * before + text[start:end]
        cells, lines = split_rows(header.path, part, skipped, header.separator, width)
        before = skipped = part.count("\n")
        start, values = end, np.empty((len(lines), len(layout.values)))
        for index, column in enumerate(layout.values):
            own = [_WORDS.get(cell.strip().lower(), cell) for cell in cells[column::width]]
            cells[column::width] = [cell or "0" for cell in own]
            title = header.titles[column].strip()
            table = replace(header, cells=cells, lines=lines, headings=[""] * width)
            table.headings[column] = title
            given = np.array(own, object) != ""
            values[:, index] = np.where(given, table.numbers(title), np.nan)
        labels = [cells[column::width] for column in (*layout.times, *layout.places)]
        yield Block([list(map(str.strip, column)) for column in labels], values, lines)


def plain_blocks(layout: Layout, head: str) -> Iterator[Block]:
    """Ten times as quick, for UTF-8 with plain numbers. Anything else is a `ValueError`."""
    import pyarrow
    from pyarrow import csv

    header, labels = layout.header, (*layout.times, *layout.places)
    names = list(map(str, range(len(header.headings))))
    types = {names[column]: pyarrow.string() for column in labels}
    types |= {names[column]: pyarrow.float64() for column in layout.values}
    commas = header.separator != "," and re.search(r"\d,\d", head.split("\n", layout.line)[-1])
    reading = csv.ReadOptions(
        skip_rows=layout.line, column_names=names, block_size=_BLOCK_BYTES, use_threads=False
    )
    parsing = csv.ParseOptions(
        delimiter=header.separator,
        invalid_row_handler=lambda row: "skip" if row.text.startswith("#") else "error",
    )
    converting = csv.ConvertOptions(
        column_types=types, include_columns=list(types), decimal_point="," if commas else "."
    )
    line = layout.line + 1
    with opened(header.path) as stream:
        for batch in csv.open_csv(stream, reading, parsing, converting):
            numbers = batch.select(range(len(labels), len(types))).to_tensor(null_to_nan=True)
            values, lines = numbers.to_numpy(), np.arange(line, line + len(batch))
            if np.isinf(values).any():
                raise ValueError("a value is infinite")
            texts = [list(map(str.strip, batch[i].to_pylist())) for i in range(len(labels))]
            line += len(batch)
            if texts and "" in texts[0]:
                kept = (np.array(texts[0]) != "") | ~np.isnan(values).all(axis=1)
                texts = [np.array(column)[kept].tolist() for column in texts]
                values, lines = values[kept], lines[kept]
            yield Block(texts, values, lines.tolist())
