"""Reads a series, wide or long, into one table with a row for each time."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from robot_gb.base import limits
from robot_gb.base.errors import InputError
from robot_gb.files.series.blocks import Block, plain_blocks, spelled_blocks
from robot_gb.files.series.layout import Layout, find_layout
from robot_gb.files.series.long import long_series
from robot_gb.files.series.series import Series
from robot_gb.files.series.sizes import MOST_BYTES, MOST_LABELS, MOST_VALUES, SHORTER
from robot_gb.files.series.wide import wide_series
from robot_gb.files.text import HEAD_BYTES, composed, is_file, opened, read_head, read_text

_SMALL_BYTES = 2**22
_WIDEST_HEAD = 2**21  # bytes; the header and a row of 100,000 places


def read_series(
    path: Path,
    places: tuple[Sequence[str], ...],
    column: str | None,
    stepped: bool,
    any_case: bool = False,
) -> Series | None:
    """None for any other table, such as a survey that gives each place one time.

    `places` are the ways to give a place, the best first. A `stepped` table needs no times.
    With `any_case`, rows that say `Hall` and `hall` are of one place.
    """
    if not is_file(path):
        return None
    state = path.stat()
    version = state.st_ino, state.st_size, state.st_mtime_ns
    return _read(path, places, column, stepped, any_case, version)


@lru_cache(1)  # every seed of a comparison asks again
def _read(
    path: Path,
    places: tuple[Sequence[str], ...],
    column: str | None,
    stepped: bool,
    any_case: bool,
    _: object,
) -> Series | None:
    head = composed(read_head(path, _WIDEST_HEAD))
    if "\0" in head or (layout := find_layout(path, head, places, column, stepped)) is None:
        return None
    size, lines = _measured(layout)
    if size > _SMALL_BYTES and head.count("\n") > layout.line + 1:
        rows = head.split("\n", layout.line)[-1]
        head = head[: head.find("\n", len(head) - len(rows) + HEAD_BYTES) + 1 or head.rindex("\n")]
        next(spelled_blocks(layout, head))  # refuses doubtful numbers
        try:
            return _gathered(layout, partial(plain_blocks, layout, head), lines, any_case)
        except ValueError as error:
            if size > limits.MAX_FILE_BYTES:
                cure = "save so large a series as UTF-8, with plain numbers"
                raise InputError(f"{path}: {error!s:.200}; {cure}") from None
    text = composed(read_text(path))
    layout = find_layout(path, text, places, column, stepped)  # a header may outrun the head
    return layout and _gathered(layout, partial(spelled_blocks, layout, text), lines, any_case)


def _gathered(
    layout: Layout, blocks: Callable[[], Iterable[Block]], lines: int, any_case: bool
) -> Series | None:
    if not layout.places:
        return wide_series(layout, blocks(), lines)
    return long_series(layout, blocks, any_case)


def _measured(layout: Layout) -> tuple[int, int]:
    """The bytes and, at most, the lines. A file is refused as soon as it passes a limit."""
    path, size, lines = layout.header.path, 0, 1
    limits.check_limit(path.stat().st_size, MOST_BYTES, "bytes", path, SHORTER)
    with opened(path) as stream:
        while len(chunk := np.frombuffer(stream.read(2**18), np.uint8)):
            size += len(chunk)
            lines += int(
                np.count_nonzero(chunk == ord("\n")) or np.count_nonzero(chunk == ord("\r"))
            )
            limits.check_limit(size, MOST_BYTES, "bytes", path, SHORTER)
            limits.check_limit(lines * len(layout.values), MOST_VALUES, "values", path, SHORTER)
            if not layout.places:
                limits.check_limit(lines, MOST_LABELS, "lines", path, SHORTER)
    return size, lines
