"""Numbers as spreadsheets write them, with either mark for decimals and for thousands."""

import re
from collections.abc import Sequence

import numpy as np

from robot_gb.base.arrays import Floats

_NAMES = {",": "comma", ".": "point"}
# Full-width digits and marks, the minus sign, and the spaces and apostrophe between thousands.
_ASCII = {0xFEE0 + code: code for code in range(0x2B, 0x3A)} | str.maketrans(
    "\u2212\u00a0\u2009\u202f\u2019", "-   '"
)
_SPACED = re.compile(r"(?<![^\0+-])[1-9]\d{0,2}([ ']\d{3})+(?![^\0.,])")
# `1,234` and `1.234` can each be read in two ways.
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_DECIMAL = re.compile(r"\s*[-+]?\d+([.,])\d+\s*")
# By the mark between the groups of digits.
_GROUPED = {
    group: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{group}]\d{{3}})+([{decimal}]\d+)?")
    for group, decimal in (",.", ".,")
}


class AmbiguousNumberError(ValueError):
    def __init__(self, row: int, mark: str) -> None:
        self.row, self.mark = row, _NAMES[mark]


def plain_numbers(column: list[str]) -> Floats | None:
    """None unless `float` reads every cell, and a point in them is surely a decimal one."""
    if _EITHER.fullmatch(next((cell.strip() for cell in column if "." in cell), "")):
        return None
    try:
        return np.fromiter(map(float, column), np.float64, len(column))
    except ValueError:
        return None


def with_decimal_points(column: list[str], separator: str, table: Sequence[str]) -> list[str]:
    """A column's cells as `float` reads them. The other cells of the `table` settle doubts."""
    joined = "\0".join(column)
    plain = joined if joined.isascii() else joined.translate(_ASCII)
    if " " in plain or "'" in plain:
        plain = _SPACED.sub(lambda number: re.sub("[ ']", "", number[0]), plain)
    if plain != joined:
        column = plain.split("\0")
    if group := _thousands_mark(column, plain):
        return [
            (cell.replace(group, "") if _GROUPED[group].fullmatch(cell) else cell).replace(",", ".")
            for cell in column
        ]
    if "," in plain and "." in plain:  # then no cell settles what another's mark means
        for row, cell in enumerate(column):
            if _EITHER.fullmatch(cell):
                raise AmbiguousNumberError(row, cell[-4])
    # Semicolons come from the locales that write decimal commas, and points between thousands.
    if "," in plain and separator != ";" and _all_either(column, ","):
        raise AmbiguousNumberError(next(i for i, cell in enumerate(column) if "," in cell), ",")
    if "." in plain and _all_either(column, "."):
        sure = {
            number[1]
            for cell in table
            if separator == ";" or "," in cell
            if (number := _DECIMAL.fullmatch(cell)) and not _EITHER.fullmatch(cell.strip())
        }
        if "," in sure or (separator == ";" and not sure):
            raise AmbiguousNumberError(next(i for i, cell in enumerate(column) if "." in cell), ".")
    return plain.replace(",", ".").split("\0") if "," in plain else column


def other_spelling(name: str) -> str:
    """A table that went through floats has the id `7.0` for `7`. Other ids have one spelling."""
    if not (whole := name.removesuffix(".0")).isdecimal():
        return name
    return f"{whole}.0" if whole == name else whole


def _thousands_mark(column: list[str], joined: str) -> str | None:
    """Only a cell with two marks, such as `1.234,5`, shows it, and the others must agree."""
    for group, grouped in _GROUPED.items():
        twice = re.search(rf"[{group}]\d\d\d[.,]\d", joined)
        if twice and all(grouped.fullmatch(cell) for cell in column if group in cell):
            return group
    return None


def _all_either(column: list[str], mark: str) -> bool:
    return all(_EITHER.fullmatch(cell) for cell in column if mark in cell)
