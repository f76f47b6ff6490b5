"""A binary min-heap in two flat arrays, for searches inside kernels."""

from robot_gb.arrays import Floats, Indices
from robot_gb.jit import subkernel


@subkernel
def push(keys: Floats, items: Indices, size: int, key: float, item: int) -> None:
    """Add to a heap that holds `size` items."""
    hole = size
    while hole > 0 and keys[(hole - 1) >> 1] > key:
        parent = (hole - 1) >> 1
        keys[hole], items[hole] = keys[parent], items[parent]
        hole = parent
    keys[hole], items[hole] = key, item


@subkernel
def drop_first(keys: Floats, items: Indices, size: int) -> None:
    """Remove the item with the least key, which is at index 0, from a heap that holds `size`."""
    last = size - 1
    key, item = keys[last], items[last]
    hole, child = 0, 1
    while child < last:
        child += keys[child + 1] < keys[child]
        if keys[child] >= key:
            break
        keys[hole], items[hole] = keys[child], items[child]
        hole, child = child, 2 * child + 1
    keys[hole], items[hole] = key, item
