"""Merges a line's straight runs, so that a robot gets a waypoint only where it turns."""

import numpy as np
import shapely

from robot_gb.base.arrays import Floats, Mask

EXACT = 1e-3  # metres


def corners_of(line: Floats, tolerance: float = EXACT, stops: Mask | None = None) -> Mask:
    """The points to keep, among them the `stops`. No other is over `tolerance` off the new line."""
    steps = np.diff(line, axis=0)
    # A way there and back lies on one straight line, yet its far end must stay.
    kept: Mask = np.r_[True, (steps[:-1] * steps[1:]).sum(axis=1) <= 0, True][: len(line)]
    fixed = np.flatnonzero(kept if stops is None else kept | stops)
    kept[fixed], firsts, counts = True, fixed[:-1], np.diff(fixed) + 1
    if (long := counts > 2).any():
        firsts, counts = firsts[long], counts[long]
        index = np.arange(counts.sum()) + (firsts - counts.cumsum() + counts).repeat(counts)
        owners = np.arange(len(counts)).repeat(counts)
        runs = shapely.linestrings(np.c_[line[index], index], indices=owners)
        merged = shapely.simplify(runs, tolerance, preserve_topology=False)
        kept[shapely.get_coordinates(merged, include_z=True)[:, 2].astype(int)] = True
    return kept
