"""Grids of characters: Moving AI `.map` files, and floors typed by hand."""

import re
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from robot_gb.base.errors import InputError
from robot_gb.base.limits import MAX_PIXELS, check_limit
from robot_gb.files.text import lines_of, read_text
from robot_gb.graph.floor import FREE, KEEP_OUT, UNKNOWN, WALL, Floor
from robot_gb.graph.world import World
from robot_gb.maps.floors.grid import grid_world
from robot_gb.maps.settings import MapSettings

# Moving AI's terrain, and what people type. Water (W) can be seen across.
_KINDS = {FREE: ". _GSgs", WALL: "#@OTXx", KEEP_OUT: "W", UNKNOWN: "?"}
_MARKS = re.escape("".join(_KINDS.values()))
_HEADER_LINE = re.compile(r"\s*(?:(type|height|width)\s+(\S+)|map)\s*", re.IGNORECASE)

# Each with its line number.
_Rows = dict[int, str]


def looks_like_grid(head: str) -> bool:
    """Whether a file that starts with this text is a grid, and not a list of edges."""
    if re.match(r"\s*type\s+octile", head, re.IGNORECASE):
        return True
    lines = list(islice(filter(None, map(str.strip, lines_of(head))), 200))
    # Rows are mostly not letters or digits, whatever typing errors they hold.
    rows = sum(
        3 * len(re.sub(r"[\W_]+", "", line)) < len(line)
        for line in lines
        if "#" in line or "." in line
    )
    return 2 * rows > len(lines) and not re.search(r"(?m)^\s*\d\S*\s+\d", head)


def read_text_grid(path: Path, settings: MapSettings) -> World:
    """By default each character is one node and one metre, and the robot is a point."""
    lines = enumerate(read_text(path).split("\n"), 1)
    rows = {number: line for number, line in lines if line.strip()}
    if _HEADER_LINE.fullmatch(next(iter(rows.values()), "")):
        pixels = _moving_ai(path, rows)
    else:
        pixels = _typed(path, rows)
    side = settings.resolution or settings.cell or 1.0
    floor = Floor(np.ascontiguousarray(pixels[::-1]), side, (0.0, 0.0, 0.0))
    defaults = {"cell": settings.cell or side, "robot_radius": settings.robot_radius or 0.0}
    return grid_world(floor, settings.model_copy(update=defaults), path)


def _moving_ai(path: Path, rows: _Rows) -> NDArray[np.uint8]:
    header = {}
    for number, line in list(rows.items()):
        if not (match := _HEADER_LINE.fullmatch(line)):
            break
        header[(match[1] or "map").lower()] = match[2]
        del rows[number]
    for key in "height", "width":
        if not re.fullmatch(r"[1-9][0-9]{0,9}", header.get(key, "")):
            raise InputError(f"{path}: the header needs a line such as '{key} 64'")
    height, width = int(header["height"]), int(header["width"])
    rows = {number: line.strip() for number, line in rows.items()}
    cure = "mend the header, or get a whole copy"
    for number, line in rows.items():
        if len(line) != width:
            cause = f"{len(line)} characters, but the width is {width}"
            raise InputError(f"{path}: line {number}: {cause}; {cure}")
    if len(rows) != height:
        raise InputError(f"{path}: {len(rows)} rows, but the height is {height}; {cure}")
    return _pixels(path, rows)


def _typed(path: Path, rows: _Rows) -> NDArray[np.uint8]:
    # A title, unlike a mistyped first row, has a word in it.
    for number, line in list(rows.items()):
        if not (re.search(r"[^\W\d_]{3}", line) and re.search(f"[^{_MARKS}\t]", line)):
            break
        del rows[number]
    if not rows:
        raise InputError(f"{path}: holds no grid; type rows of '#' for wall and '.' for floor")
    dotted = any("." in line for line in rows.values())
    boxed = not dotted and len(set(map(len, rows.values()))) == 1
    indent = min(len(line) - len(line.lstrip()) for line in rows.values())
    rows = {number: line[indent:].rstrip() for number, line in rows.items()}
    # Some people type a space after every mark, to make the cells square.
    if dotted and not any(line[1::2].strip() for line in rows.values()):
        rows = {number: line[::2] for number, line in rows.items()}
    if boxed:
        return _pixels(path, rows, " ")
    # Spaces before a row's first mark are outside the floor, like those after its last.
    rows = {number: line.lstrip(" ").rjust(len(line), "?") for number, line in rows.items()}
    pixels = _pixels(path, rows)
    if dotted:
        _refuse_open_ends(path, rows, pixels)
    return pixels


def _refuse_open_ends(path: Path, rows: _Rows, pixels: NDArray[np.uint8]) -> None:
    """A short row is fine where walls close it off, as in an L-shaped floor."""
    missing = np.arange(pixels.shape[1]) >= np.array([[len(line)] for line in rows.values()])
    free = np.pad(pixels == FREE, 1)
    beside_floor = free[:-2, 1:-1] | free[2:, 1:-1] | free[1:-1, :-2]
    if len(short := np.flatnonzero((missing & beside_floor).any(axis=1))):
        raise InputError(
            f"{path}: line {list(rows)[short[0]]}: shorter than the floor beside it; "
            "make the rows equally long"
        )


def _pixels(path: Path, rows: _Rows, padding: str = "?") -> NDArray[np.uint8]:
    width = max(map(len, rows.values()))
    check_limit(len(rows) * width, MAX_PIXELS, "characters", path, "save a smaller grid")
    text = "".join(line.ljust(width, padding) for line in rows.values())
    if stray := re.search(f"[^{_MARKS}]", text):
        row, column = divmod(stray.start(), width)
        raise InputError(
            f"{path}: line {list(rows)[row]}: {stray[0]!r} in column {column + 1} means nothing "
            "in a grid; type '#' for wall and '.' for floor"
        )
    kinds = np.zeros(128, np.uint8)
    for kind, marks in _KINDS.items():
        kinds[list(marks.encode())] = kind
    return kinds[np.frombuffer(text.encode(), np.uint8)].reshape(-1, width)
