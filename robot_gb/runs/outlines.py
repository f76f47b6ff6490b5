"""Whether two grids of cells lie on the same floor.

Overlap says little, since most floors begin near the origin. So it is their walls that must agree.
"""

import numpy as np

from robot_gb.base.arrays import Floats, Mask

_LEAST_AGREEMENT = 0.4  # on the scale where chance is 0, and the same walls are 1


def is_same_floor(old: Floats, new: Floats, cell: float) -> bool:
    """Of the cells' centres. Either floor may be a part of the other. `cell` is the new size."""
    from scipy.spatial import KDTree

    if len(old) < 2 or len(new) < 2:
        return bool(len(old)) and bool(np.max(KDTree(new).query(old)[0]) < cell / 10)
    trees = KDTree(old), KDTree(new)
    cells = float(np.median(trees[0].query(old[:: 1 + len(old) // 1000], [2])[0])), cell
    # A cell is on the rim if it has fewer than four others beside it.
    rims: list[Mask] = [
        np.isinf(np.ravel(tree.query(tree.data, [5], distance_upper_bound=1.2 * size)[0]))
        for tree, size in zip(trees, cells, strict=True)
    ]
    reach = 0.75 * max(cells)

    def agreement(ours: int, theirs: int) -> float:
        """How much more often our rim lies on theirs than the whole of our floor would."""
        their_rim = KDTree(trees[theirs].data[rims[theirs]])
        on_rim = np.isfinite(their_rim.query(trees[ours].data, distance_upper_bound=reach)[0])
        hits, inner = on_rim[rims[ours]].mean(), on_rim[~rims[ours]]
        # Where all is rim, as in a maze, nothing is left but to ask that it all be there.
        chance = min(0.6, inner.mean()) if len(inner) else 0.6
        return float((hits - chance) / (1 - chance))

    return max(agreement(0, 1), agreement(1, 0)) >= _LEAST_AGREEMENT
