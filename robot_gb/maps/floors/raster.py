"""Between outlines and pixels, exactly: no wall is too thin to leave its mark.

An outline is an array of edges, shape (n, 2 ends, column and row), that form closed rings.
"""

import numpy as np
from numpy.typing import NDArray

from robot_gb.base.arrays import Floats, Ints, Mask

# In pixels. An edge this close to the border between two pixels lies on it, and enters neither.
_SNAP = 1e-3


def outline(mask: Mask) -> Floats:
    """The sides of pixels that have the mask on just one side."""
    padded = np.pad(mask, 1)
    rows, columns = np.nonzero(padded[1:-1, 1:] != padded[1:-1, :-1])
    upright = np.column_stack((columns, rows, columns, rows + 1))
    rows, columns = np.nonzero(padded[1:, 1:-1] != padded[:-1, 1:-1])
    level = np.column_stack((columns, rows, columns + 1, rows))
    return np.concatenate((upright, level)).reshape(-1, 2, 2).astype(np.float64)


def touched_pixels(edges: Floats, shape: tuple[int, ...]) -> Mask:
    """Those that the outlined area overlaps."""
    pixels = _centres_inside(edges, shape)
    pixels[_entered(edges, shape)] = True
    return pixels


def covered_pixels(edges: Floats, shape: tuple[int, ...]) -> Mask:
    """Those that lie wholly in the outlined area."""
    pixels = _centres_inside(edges, shape)
    pixels[_entered(edges, shape)] = False
    return pixels


def _centres_inside(edges: Floats, shape: tuple[int, ...]) -> Mask:
    """By the even-odd rule, along each row."""
    ys = np.ceil(np.sort(edges[:, :, 1]).round(6) - 0.5)
    edge, rows = _ranges(ys[:, 0], ys[:, 1], shape[0])
    columns = np.ceil(_x_at(edges[edge], rows + 0.5) - 0.5).clip(0, shape[1]).astype(np.int64)
    flips = np.zeros((shape[0], shape[1] + 1), np.bool_)
    np.logical_xor.at(flips, (rows, columns), True)
    return np.asarray(np.logical_xor.accumulate(flips[:, :-1], axis=1))


def _entered(edges: Floats, shape: tuple[int, ...]) -> tuple[Ints, Ints]:
    """The rows and columns of the pixels that an edge passes through."""
    ys = np.sort(edges[:, :, 1])
    edge, rows = _ranges(np.floor(ys[:, 0] + _SNAP), np.ceil(ys[:, 1] - _SNAP), shape[0])
    xs = np.column_stack((_x_at(edges[edge], rows + 0.0), _x_at(edges[edge], rows + 1.0)))
    xs.sort()
    run, columns = _ranges(np.floor(xs[:, 0] + _SNAP), np.ceil(xs[:, 1] - _SNAP), shape[1])
    return rows[run], columns


def _x_at(edges: Floats, y: NDArray[np.floating]) -> Floats:
    """Of each edge's point at height `y`, or of its nearer end."""
    (x0, y0), (x1, y1) = edges.transpose(1, 2, 0)
    # A level edge has one end for the heights below it, and the other for those above.
    share = (y - y0) / np.where(y1 == y0, 1e-12, y1 - y0)
    return np.asarray(x0 + (x1 - x0) * share.clip(0, 1))


def _ranges(starts: Floats, stops: Floats, size: int) -> tuple[Ints, Ints]:
    """Each number of each range, cut to `range(size)`, after the index of its range."""
    first = starts.clip(0, size).astype(np.int64)
    counts = np.maximum(stops.clip(0, size).astype(np.int64) - first, 0)
    index = np.repeat(np.arange(len(first)), counts)
    return index, np.arange(len(index)) - (np.cumsum(counts) - counts - first)[index]
