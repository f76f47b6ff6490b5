"""Merges a line's straight runs, so that a robot gets a waypoint only where it turns."""

import numpy as np
import shapely

from robot_gb.base.arrays import Floats, Mask

EXACT = 1e-3  # metres


def corners_of(line: Floats, tolerance: float = EXACT, stops: Mask | None = None) -> Mask:
    """The points to keep, among them the `stops`. No other is over `tolerance` off the new line."""
    across, up = np.diff(line, axis=0).T
    # A way there and back lies on one straight line, yet its far end must stay.
    turns_back = across[:-1] * across[1:] + up[:-1] * up[1:] <= 0
    # A point that far off the line between its neighbours stays anyway, which spares the search.
    chords = np.hypot(across[:-1] + across[1:], up[:-1] + up[1:])
    is_sharp = np.abs(across[:-1] * up[1:] - up[:-1] * across[1:]) > 2 * tolerance * chords
    kept: Mask = np.r_[True, turns_back | is_sharp, True][: len(line)]
    fixed = np.flatnonzero(kept if stops is None else kept | stops)
    kept[fixed], firsts, counts = True, fixed[:-1], np.diff(fixed) + 1
    if (long := counts > 2).any():
        firsts, counts = firsts[long], counts[long]
        index = np.arange(counts.sum()) + (firsts - counts.cumsum() + counts).repeat(counts)
        owners = np.arange(len(counts)).repeat(counts)
        runs = shapely.linestrings(np.c_[line.take(index, 0), index], indices=owners)
        merged = shapely.simplify(runs, tolerance, preserve_topology=False)
        kept[shapely.get_coordinates(merged, include_z=True)[:, 2].astype(int)] = True
    return kept
