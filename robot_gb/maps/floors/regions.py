"""The connected parts of a mask, and what they measure."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from robot_gb.base.arrays import Ints, Mask

Parts = NDArray[np.integer]
"""Numbered from 1, as `ndimage.label` gives them. Part 0 is the background."""

ALL_ROUND = np.ones((3, 3), bool)


def joined_to_corner(mask: Mask) -> Mask:
    parts, _ = ndimage.label(mask)
    return np.asarray(parts == parts[0, 0])


def counts_in(parts: Parts, mask: Mask) -> Ints:
    """How much of the mask lies in each part."""
    counts = np.bincount(parts[mask], minlength=parts.max() + 1)
    counts[0] = 0
    return counts


def holding(parts: Parts, mask: Mask) -> Mask:
    """Which parts the mask reaches into."""
    return counts_in(parts, mask) > 0


def extents(parts: Parts) -> Ints:
    """The height and width of each part."""
    boxes = ndimage.find_objects(parts)
    return np.array([(0, 0), *((y.stop - y.start, x.stop - x.start) for y, x in boxes)])


def box_round(mask: Mask) -> tuple[slice, ...]:
    """Of a mask that is not empty."""
    spans = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return tuple(slice(span[0], span[-1] + 1) for span in spans)


def widened(mask: Mask, by: int) -> Mask:
    return np.asarray(ndimage.maximum_filter(mask, 2 * by + 1))
