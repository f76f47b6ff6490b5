"""Which edge of a graph joins two nodes."""

from robot_gb.arrays import Indices, Records
from robot_gb.jit import kernel, subkernel

STAY, NO_EDGE = -1, -2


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


@kernel
def edges_taken(indptr: Indices, indices: Indices, here: int, legs: Records, out: Indices) -> None:
    """For each leg the edge that leads to it, `STAY`, or `NO_EDGE` for a robot that was carried."""
    for index in range(len(legs)):
        node = legs[index]["node"]
        out[index] = STAY if node == here else find_edge(indptr, indices, here, node)
        here = node
