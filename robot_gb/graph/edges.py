"""Which edge of a graph joins two nodes."""

from robot_gb.base.arrays import Indices
from robot_gb.base.jit import subkernel

NO_EDGE = -2


@subkernel
def find_edge(indptr: Indices, indices: Indices, source: int, target: int) -> int:
    """Its place in a CSR array's entries, or `NO_EDGE`."""
    low, high = int(indptr[source]), int(indptr[source + 1])
    while low < high:
        middle = (low + high) >> 1
        if indices[middle] == target:
            return middle
        if indices[middle] < target:
            low = middle + 1
        else:
            high = middle
    return NO_EDGE
