"""The rows of a series, a block at a time, so that its text is never held as cells all at once."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Ints, read_only
from robot_gb.base.errors import InputError
from robot_gb.files.series.layout import Layout
from robot_gb.files.table_text import split_rows
from robot_gb.files.tables import GAPS, Table
from robot_gb.files.text import opened

_WORDS = {
    **dict.fromkeys(GAPS, ""),
    **dict.fromkeys(("true", "yes", "on"), "1"),
    **dict.fromkeys(("false", "no", "off"), "0"),
}
_BLOCK_BYTES = 2**23


class Labels(NamedTuple):
    """A column of cells, most of which repeat."""

    texts: list[str]
    codes: Indices
    """For each row, which of the texts it has."""

    @classmethod
    def of(cls, cells: list[str]) -> "Labels":
        known: dict[str, int] = {}
        codes = [known.setdefault(cell.strip(), len(known)) for cell in cells]
        return cls(list(known), read_only(np.array(codes, np.int32)))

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
    if not layout.times:
        _refuse_empty_steps(layout, text)
    while start < len(text):
        end = text.find("\n", start + _BLOCK_BYTES) + 1 or len(text)
        # Empty lines stand for those before, so that a fault is reported at its own line.
        part = "\n" * before + text[start:end]
        cells, lines = split_rows(header.path, part, skipped, header.separator, width)
        before = skipped = part.count("\n")
        start, rows = end, np.array(cells, object).reshape(-1, width)
        labels = [Labels.of(cells[column::width]) for column in (*layout.times, *layout.places)]
        texts, codes = Labels.of(rows[:, layout.values].ravel().tolist())
        texts = [_WORDS.get(text.lower(), text) for text in texts]
        titles = [header.titles[column].strip() for column in layout.values]
        table = _Values(header.path, (), ["value"], header.separator, texts, lines, titles, codes)
        numbers = table.numbers("value", empty=0.0, beside=cells)
        numbers[np.array(texts, object) == ""] = np.nan
        yield Block(labels, numbers[codes].reshape(-1, len(titles)), np.array(lines, np.int64))


def _refuse_empty_steps(layout: Layout, text: str) -> None:
    """Without times, a row that is passed over would move all later ones."""
    gap, rows = re.escape(layout.header.separator), text.split("\n", layout.line)[-1]
    if empty := re.search(rf"(?m)^(?:{gap})+$", rows.rstrip(f"{layout.header.separator} \n")):
        line = layout.line + rows.count("\n", 0, empty.start()) + 1
        raise InputError(
            f"{layout.header.path}: line {line}: this empty row may be a step without values, or "
            "no step; write NaN in it, or remove it"
        )


@dataclass(frozen=True)
class _Values(Table):
    """The distinct cells of all the columns of values, which spell their numbers alike."""

    codes: Indices | None = None
    """Which of them each cell is, row after row."""

    def error(self, row: int | np.integer, message: str) -> InputError:
        line, column = divmod(int(np.argmax(self.codes == row)), len(self.titles))
        return super().error(line, message.replace("'value'", f"'{self.titles[column]}'", 1))


def plain_blocks(layout: Layout, head: str) -> Iterator[Block]:
    """Ten times as quick, for UTF-8 with plain numbers. Anything else is a `ValueError`."""
    import pyarrow
    from pyarrow import csv

    header, labels = layout.header, (*layout.times, *layout.places)
    names = list(map(str, range(len(header.headings))))
    label = pyarrow.dictionary(pyarrow.int32(), pyarrow.string())
    types = {names[column]: label for column in labels}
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
        column_types=types,
        include_columns=list(types),
        decimal_point="," if commas else ".",
        null_values=[spelled for gap in GAPS for spelled in (gap, gap.upper(), gap.title())],
    )
    line = layout.line + 1
    with opened(header.path) as stream:
        for batch in csv.open_csv(stream, reading, parsing, converting):
            numbers = batch.select(range(len(labels), len(types))).to_tensor(null_to_nan=True)
            values, lines = numbers.to_numpy(), np.arange(line, line + len(batch))
            if np.isinf(values).any():
                raise ValueError("a value is infinite")
            if not labels and np.isnan(values).all(axis=1).any():
                raise ValueError("a row has neither a time nor a value")
            found = [
                Labels(list(map(str.strip, each.dictionary.to_pylist())), each.indices.to_numpy())
                for each in map(batch.column, range(len(labels)))
            ]
            line += len(batch)
            if found and "" in found[0].texts:
                kept = (np.array(found[0].cells()) != "") | ~np.isnan(values).all(axis=1)
                found = [Labels.of(np.array(each.cells())[kept].tolist()) for each in found]
                values, lines = values[kept], lines[kept]
            yield Block(found, values, lines)
