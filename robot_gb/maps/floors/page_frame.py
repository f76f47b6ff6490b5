"""The frame that is drawn round the page of a floor plan, and looks like the wall of a yard."""

import math
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Mask

_LEAST_SIDE = 0.75  # of the page's, inside the frame
_LEAST_SHARE = 0.15  # of the area inside the frame, for the building and for the ground round it
_THICKER = 1.4  # a wall than a frame's line


class Framed(NamedTuple):
    outdoors: Mask
    """The free pixels that are outdoors if it is a frame."""
    sure: bool
    """Whether its line is thinner than the building's walls. If not, it may be a wall too."""


def framed_building(free: Mask, resolution: float, lines: int = 2) -> Framed | None:
    """None unless a ruled rectangle runs round the page, and a building stands free inside it.

    The frame may be drawn with up to this many `lines`.
    """
    rows, columns = _between_rules(free), _between_rules(free.T)
    if rows is None or columns is None:
        return None
    from scipy import ndimage

    from robot_gb.maps.floors.building import outdoor_pixels

    inside = rows[0], columns[0]
    page = free[inside]
    outdoors = free.copy()
    if lines > 1 and (within := framed_building(page, resolution, lines - 1)) is not None:
        outdoors[inside] = within.outdoors
        return Framed(outdoors, within.sure)
    # Inner walls join the outer wall of a building, but at most a title block joins a frame.
    drawn = _apart_from_edge(~page)
    if 2 * np.count_nonzero(drawn) <= page.size - np.count_nonzero(page):
        return None
    ground = outdoor_pixels(~drawn, resolution)
    if ground is None or not _LEAST_SHARE < ground.mean() < 1 - _LEAST_SHARE:
        return None
    outdoors[inside] &= ground
    side = math.ceil(_THICKER * max(rows[1], columns[1]))
    thick = ndimage.maximum_filter(ndimage.minimum_filter(drawn, side), side)
    sure = bool(3 * thick.sum() > drawn.sum())
    on_paper = min(edge.mean() for edge in (free[0], free[-1], free[:, 0], free[:, -1])) > 0.5
    return Framed(outdoors, sure) if sure or on_paper else None


def _apart_from_edge(ink: Mask) -> Mask:
    from scipy import ndimage

    if not (ink[[0, -1]].any() or ink[:, [0, -1]].any()):
        return ink
    pieces, _ = ndimage.label(np.pad(ink, 1, constant_values=True), np.ones((3, 3)))
    return np.asarray(pieces[1:-1, 1:-1] > 1)


def _between_rules(free: Mask) -> tuple[slice, int] | None:
    """The rows between two lines that run across the page, and the thinner line's thickness."""
    margin = math.ceil(free.shape[1] * (1 - _LEAST_SIDE) / 2)
    ruled = ~free[:, margin:-margin].any(axis=1)
    lines = np.flatnonzero(np.diff(ruled, prepend=False, append=False)).reshape(-1, 2)
    if len(lines) < 2:
        return None
    (top, first), (last, bottom) = lines[0], lines[-1]
    if last - first < _LEAST_SIDE * len(free):
        return None
    return slice(first, last), int(min(first - top, bottom - last))
