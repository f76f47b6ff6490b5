"""A binary min-heap in two flat arrays, for searches inside kernels."""

import numpy as np

from robot_gb.base.arrays import Floats, Indices
from robot_gb.base.jit import subkernel

# Places are unsigned, since Numba tests each signed index for counting from the end.
ONE = np.uint64(1)


@subkernel
def push(keys: Floats, items: Indices, size: int, key: float, item: int) -> None:
    """Add to a heap that holds `size` items."""
    hole = np.uint64(size)
    while hole > 0 and keys[(hole - ONE) >> ONE] > key:
        parent = (hole - ONE) >> ONE
        keys[hole], items[hole] = keys[parent], items[parent]
        hole = parent
    keys[hole], items[hole] = key, item


@subkernel
def drop_first(keys: Floats, items: Indices, size: int) -> None:
    """Remove the item with the least key, which is at index 0, from a heap that holds `size`."""
    last = np.uint64(size - 1)
    key, item = keys[last], items[last]
    hole, child = np.uint64(0), ONE
    while child < last:
        child += np.uint64(keys[child + ONE] < keys[child])
        if keys[child] >= key:
            break
        keys[hole], items[hole] = keys[child], items[child]
        hole, child = child, child + child + ONE
    keys[hole], items[hole] = key, item
