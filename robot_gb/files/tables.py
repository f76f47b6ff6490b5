"""The one reader of users' CSV tables, as spreadsheets save them and as people type them.

table = read_table(path, ("source", "target", "p"))
sources, p = table.text("source"), table.numbers("p", 0, 1)
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Mask
from robot_gb.base.errors import InputError
from robot_gb.files.numbers import AmbiguousNumberError, plain_numbers, with_decimal_points
from robot_gb.files.table_text import (
    find_bare_row,
    find_header,
    heading_of,
    split_rows,
    split_unit,
    units_in,
)
from robot_gb.files.text import composed, lines_of, read_text

GAPS = frozenset(("", "nan", "na", "n/a", "#n/a", "null", "none", "-", "unknown", "unavailable"))
"""What loggers and spreadsheets write for no value, in lower case."""


class NoHeaderError(InputError):
    """No line of the file has the columns asked for."""


@dataclass(frozen=True)
class Table:
    """Columns go by their lower-case names, and rows are counted from 0 without the empty ones."""

    path: Path
    layout: Sequence[str]
    """The one of the layouts asked for that the file has."""
    headings: list[str]
    separator: str
    cells: list[str]
    """Row after row."""
    lines: Sequence[int]
    titles: Sequence[str] = ()
    """The headings as the file spells them."""

    def __len__(self) -> int:
        return len(self.lines)

    def has(self, column: str) -> bool:
        return heading_of(column, self.headings) is not None

    def unit(self, column: str) -> str:
        """What the column's heading gives as its unit: `km` for `X (km)` or `x_km`; else empty."""
        heading = heading_of(column, self.headings)
        if heading is None or not self.titles:
            return ""
        return split_unit(self.titles[self.headings.index(heading)])[1]

    def error(self, row: int | np.integer, message: str) -> InputError:
        return InputError(f"{self.path}: line {self.lines[int(row)]}: {message}")

    def text(self, column: str, *, required: bool = True) -> list[str]:
        cells = list(map(str.strip, self._cells_of(column)))
        if required and not all(cells):
            raise self.error(cells.index(""), f"'{column}' is empty; fill it in or remove the row")
        return cells

    def numbers(
        self,
        column: str,
        low: float = -np.inf,
        high: float = np.inf,
        *,
        empty: float | None = None,
        beside: Sequence[str] = (),
    ) -> Floats:
        """Finite and from `low` to `high`. An empty cell is an error unless `empty` stands in.

        The table's cells, or else those `beside` it, settle whether a mark is a decimal one.
        """
        values = plain_numbers(self._cells_of(column))
        if values is not None and (np.isfinite(values) & (low <= values) & (values <= high)).all():
            return values
        cells = self.text(column, required=empty is None)
        # As `0.0`, an empty cell would show that the point is the decimal mark.
        spelled = [cell or f"{empty:.17g}" for cell in cells] if "" in cells else cells
        try:
            spelled = with_decimal_points(spelled, self.separator, beside or self.cells)
        except AmbiguousNumberError as doubt:
            cause = f"the {doubt.mark} in '{column}' ({cells[doubt.row]})"
            cure = "write numbers like 1234.5"
            raise self.error(doubt.row, f"{cause} may mark decimals or thousands; {cure}") from None
        try:
            values = np.array(spelled, np.float64)
        except ValueError:
            values = np.array([_number_or_nan(cell) for cell in spelled])
        if len(bad := np.flatnonzero(~np.isfinite(values))):
            cause = f"'{column}' should be a plain number such as 0.5, not {cells[bad[0]]!r:.40}"
            raise self.error(bad[0], cause)
        if len(bad := np.flatnonzero((values < low) | (values > high))):
            cause = f"'{column}' should be from {low:g} to {high:g}, not {cells[bad[0]]}"
            raise self.error(bad[0], cause)
        return values

    def refuse_conflicts(self, keys: Ints, values: Floats, what: str) -> None:
        """Rows with the same key (unless it is negative) must agree on the value."""
        order = np.argsort(keys, kind="stable")
        clash: Mask = (np.diff(keys[order]) == 0) & (np.diff(values[order]) != 0)
        if len(bad := np.flatnonzero(clash & (keys[order[1:]] >= 0))):
            first, second = order[bad[0]], order[bad[0] + 1]
            cause = f"line {self.lines[first]} gives this {what} another value; remove one"
            raise self.error(second, cause)

    def _cells_of(self, column: str) -> list[str]:
        heading = heading_of(column, self.headings) or column
        if self.headings.count(heading) != 1:
            raise InputError(f"{self.path}: needs exactly one column headed '{column}'")
        return self.cells[self.headings.index(heading) :: len(self.headings)]


def read_table(path: str | Path, *layouts: Sequence[str]) -> Table:
    """Read the table under the first line that has all the columns of one of `layouts`."""
    path, text = Path(path), composed(read_text(path))
    if (header := find_header(text, *layouts)) is None:
        wanted = " or ".join(f"'{','.join(layout)}'" for layout in layouts)
        first = next((line.strip() for line in lines_of(text) if line.strip()), None)
        found = f"it starts with {first!r:.60}" if first else "it is empty"
        raise NoHeaderError(f"{path}: needs a header line with the columns {wanted}; {found}")
    skipped, separator, titles, headings, layout = header
    cells, lines = split_rows(path, text, skipped, separator, len(headings))
    if units := units_in(cells[: len(headings)], headings):
        pairs = zip(titles, units, strict=True)
        titles = [f"{title} ({unit})" if unit else title for title, unit in pairs]
        cells, lines = cells[len(headings) :], lines[1:]
    return Table(path, layout, headings, separator, cells, lines, titles)


def read_bare_table(path: Path, columns: Sequence[str]) -> Table:
    """Read a table that has these columns, needs no header, and whose rows end in two numbers."""
    text = composed(read_text(path)).replace("\t", " ")
    if (first := find_bare_row(text, len(columns))) is None:
        raise InputError(f"{path}: holds no rows of '{' '.join(columns)}'; get a whole copy")
    skipped, separator = first
    rows = split_rows(path, text, skipped, separator, len(columns))
    table = Table(path, columns, list(columns), separator, *rows)
    table.text(columns[-1])  # a short row is cut off
    return table


def _number_or_nan(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return np.nan
