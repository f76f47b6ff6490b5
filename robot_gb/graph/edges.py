"""Which edge of a graph joins two nodes."""

from typing import NamedTuple

from robot_gb.base.arrays import Indices, Sparse, read_only
from robot_gb.base.jit import subkernel

NO_EDGE = -2


class Edges(NamedTuple):
    """The pattern of a CSR array, as kernels take it."""

    indptr: Indices
    indices: Indices

    @classmethod
    def of(cls, graph: Sparse) -> "Edges":
        return cls(read_only(graph.indptr), read_only(graph.indices))


@subkernel
def find_edge(edges: Edges, source: int, target: int) -> int:
    """Its place in a CSR array's entries, or `NO_EDGE`."""
    indptr, indices = edges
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
