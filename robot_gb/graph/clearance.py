"""Which straight lines on a floor stay clear of its walls. Pixels are exact, closed squares."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_gb.base.arrays import Floats, Indices, Mask, read_only
from robot_gb.base.jit import inlined, kernel, subkernel
from robot_gb.graph.floor import FREE, KEEP_OUT, Floor

# In pixels. Far above rounding error, so that a line which grazes a corner always counts as a hit.
_GRAZE = 1e-4

_Spot = tuple[float, float]


def drivable(floor: Floor, spots: Floats, pairs: ArrayLike, radius: float) -> Mask:
    """Can a disc slide between each pair of `spots`? Spots and radius are in pixels."""
    return _clear(floor, spots, pairs, margin_of(radius), FREE)


def visible(floor: Floor, spots: Floats, pairs: ArrayLike) -> Mask:
    """Is each pair of `spots`, which are in pixels, in sight of each other?"""
    return _clear(floor, spots, pairs, _GRAZE, KEEP_OUT)


def roomy_pixels(floor: Floor, radius: float) -> Mask:
    """The pixels on whose centres a disc fits, inside an added border of one on which none does.

    The disc can slide between any two of them that share a side.
    """
    margin = margin_of(radius)
    wide = np.pad(floor.pixels == FREE, 1)
    roomy, width = wide.copy(), 0
    # Row by row from the disc's top to its middle, where it is widest.
    for rise in range(int(margin + 0.5), -1, -1):
        while math.hypot(width + 0.5, max(rise - 0.5, 0)) <= margin:
            wide[:, 1:-1] &= wide[:, :-2] & wide[:, 2:]
            width += 1
        roomy[rise:] &= wide[: len(wide) - rise]
        roomy[: len(wide) - rise] &= wide[rise:]
    return roomy


def margin_of(radius: float) -> float:
    """A disc that fits exactly does fit, but a point must not touch."""
    return max(radius - _GRAZE, _GRAZE)


def _clear(floor: Floor, spots: Floats, pairs: ArrayLike, margin: float, passable: int) -> Mask:
    ends = read_only(np.ascontiguousarray(pairs, np.int32).reshape(-1, 2))
    clear = np.empty(len(ends), np.bool_)
    pixels = read_only(np.ascontiguousarray(floor.pixels))
    spots = read_only(np.ascontiguousarray(spots, np.float64))
    _sweep_all(pixels, passable, spots, ends, margin, clear)
    return clear


@kernel
def _sweep_all(
    pixels: NDArray[np.uint8], passable: int, spots: Floats, ends: Indices, margin: float, out: Mask
) -> None:
    for line in range(len(ends)):
        a, b = ends[line, 0], ends[line, 1]
        start, end = (spots[a, 0], spots[a, 1]), (spots[b, 0], spots[b, 1])
        out[line] = is_clear(pixels, passable, start, end, margin)


@inlined
def is_clear(
    pixels: NDArray[np.uint8], passable: int, start: _Spot, end: _Spot, margin: float
) -> bool:
    """Whether all pixels within `margin` of the line are free or of the kind `passable`."""
    if start[1] > end[1]:
        start, end = end, start
    x, y = start
    dx, dy = end[0] - x, end[1] - y
    clear = (
        margin < min(x, x + dx)
        and max(x, x + dx) < pixels.shape[1] - margin
        and margin < y
        and y + dy < pixels.shape[0] - margin
    )
    # Most edges of a grid cross open floor, which shows without any geometry.
    if clear and (dx == 0 or dy == 0):
        columns = range(int(min(x, x + dx) - margin), int(max(x, x + dx) + margin) + 1)
        if _is_free(pixels, range(int(y - margin), int(y + dy + margin) + 1), columns):
            return True
    row, slope = int(y - margin), dx / dy
    while clear and row <= y + dy + margin:
        # The stretch of the line that comes within `margin` of this row.
        left, right = x, x + dx
        if dy > 1e-9:
            left = x + slope * max(row - margin - y, 0.0)
            right = x + slope * min(row + 1 + margin - y, dy)
        for column in range(int(min(left, right) - margin), int(max(left, right) + margin) + 1):
            pixel = pixels[row, column]
            blocks = pixel != FREE and pixel != passable
            if blocks and _touches(x - column - 0.5, y - row - 0.5, dx, dy, margin):
                clear = False
                break
        row += 1
    return clear


@subkernel
def _is_free(pixels: NDArray[np.uint8], rows: range, columns: range) -> bool:
    kinds = np.uint8(FREE)
    for row in rows:
        for column in columns:
            kinds |= pixels[np.uintp(row), np.uintp(column)]
    return bool(kinds == FREE)


@subkernel
def _touches(x: float, y: float, dx: float, dy: float, margin: float) -> bool:
    """Does the line from (x, y) come within `margin` of the unit square centred on (0, 0)?"""
    if (
        abs(2 * x + dx) <= 1 + abs(dx)
        and abs(2 * y + dy) <= 1 + abs(dy)
        and 2 * abs(x * dy - y * dx) <= abs(dx) + abs(dy)
    ):
        return True
    # They are apart, so they are nearest at an end of the line or where it passes a corner.
    for corner in range(4):
        along = (corner % 2 - 0.5 - x) * dx + (corner // 2 - 0.5 - y) * dy
        share = min(max(along / (dx * dx + dy * dy + 1e-30), 0.0), 1.0)
        gap_x, gap_y = abs(x + share * dx) - 0.5, abs(y + share * dy) - 0.5
        if math.hypot(max(gap_x, 0.0), max(gap_y, 0.0)) <= margin:
            return True
    return False
