"""Choosing signs that do not crowd each other."""

import numpy as np
from matplotlib.axes import Axes

from robot_gb.base.arrays import Floats, Ints


def map_side(axes: Axes) -> float:
    """The longer side of what the axes show."""
    return float(max(np.ptp(axes.get_xlim()), np.ptp(axes.get_ylim())))


def spaced(points: Floats, gap: float) -> Ints:
    """Some of `points`, earlier ones by choice, of which no two are within `gap`."""
    squares = np.floor(points / (gap / 2)).astype(np.int64)
    left = np.sort(np.unique((squares[:, 0] << 32) + squares[:, 1], return_index=True)[1])
    kept = []
    while len(left):
        kept.append(left[0])
        left = left[np.hypot(*(points[left] - points[left[0]]).T) > gap]
    return np.array(kept, np.int64)
