"""The rows of a series, a block at a time, so that its text is never held as cells all at once."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Ints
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


class Labels(NamedTuple):
    """A column of cells, most of which repeat."""

    texts: list[str]
    codes: Ints
    """For each row, which of the texts it has."""

    @classmethod
    def of(cls, cells: list[str]) -> "Labels":
        known: dict[str, int] = {}
        codes = [known.setdefault(cell.strip(), len(known)) for cell in cells]
        return cls(list(known), np.array(codes, np.int64))

    def cells(self) -> list[str]:
        return [self.texts[code] for code in self.codes.tolist()]


class Block(NamedTuple):
    labels: list[Labels]
    """The layout's `times`, and then its `places`."""
    values: Floats
    """Row by row. A gap is NaN."""
    lines: Ints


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
        yield Block(list(map(Labels.of, labels)), values, np.array(lines, np.int64))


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
            columns = [batch[index].dictionary_encode() for index in range(len(labels))]
            found = [
                Labels(list(map(str.strip, each.dictionary.to_pylist())), each.indices.to_numpy())
                for each in columns
            ]
            line += len(batch)
            if found and "" in found[0].texts:
                kept = (np.array(found[0].cells()) != "") | ~np.isnan(values).all(axis=1)
                found = [Labels.of(np.array(each.cells())[kept].tolist()) for each in found]
                values, lines = values[kept], lines[kept]
            yield Block(found, values, lines)
