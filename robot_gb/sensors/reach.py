"""The edges of G_r for the radius and hops sensors, as patterns whose diagonal is stored."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array

from robot_gb.base.arrays import Floats, Indices, Ints
from robot_gb.base.errors import InputError
from robot_gb.base.jit import kernel
from robot_gb.base.limits import MAX_SENSOR_EDGES
from robot_gb.graph.clearance import visible
from robot_gb.graph.floor import Floor
from robot_gb.graph.world import World

# The `indices` and `indptr` of a CSR array.
Pattern = tuple[Indices, Indices]


def _check_edges(count: float, key: str) -> None:
    if count > MAX_SENSOR_EDGES:
        raise InputError(
            f"sensor.{key}: G_r would pass the limit of {MAX_SENSOR_EDGES:,} edges; "
            f"use a smaller sensor.{key}, or fewer nodes (map.cell, map.keep)"
        )


def from_pairs(sources: NDArray[np.integer], targets: NDArray[np.integer], size: int) -> Pattern:
    edges = csr_array((np.ones(len(sources), np.bool_), (sources, targets)), (size, size))
    edges = edges + eye_array(size, dtype=np.bool_, format="csr")
    return edges.indices, edges.indptr


def within_radius(points: Floats, radius: float, floor: Floor | None) -> Pattern:
    from scipy.spatial import KDTree

    # A node exactly at the radius is in view, however its position was rounded.
    radius *= 1 + 1e-7
    tree = KDTree(points, balanced_tree=False, compact_nodes=False)
    if len(points) ** 2 > MAX_SENSOR_EDGES:
        sample = points[np.random.default_rng(0).integers(len(points), size=4000)]
        in_view = KDTree(sample).count_neighbors(tree, radius) / len(sample)
        _check_edges(in_view * len(points), "radius")
    pairs = tree.query_pairs(radius, output_type="ndarray").astype(np.int32)
    if floor is not None:
        pairs = pairs.compress(visible(floor, floor.to_pixels(points), pairs), axis=0)
    return from_pairs(pairs.ravel(), pairs[:, ::-1].ravel(), len(points))


def within_hops(world: World, hops: int) -> Pattern:
    moves = world.moves
    if hops == 1:
        edges = moves + eye_array(world.size, format="csr")
        return edges.indices, edges.indptr
    indptr, queue = np.zeros(world.size + 1, np.int64), np.empty(world.size, np.int32)

    def search(indices: Indices) -> int:
        depth, seen_from = min(hops, world.size), np.full(world.size, -1, np.int32)
        return _search(
            moves.indptr, moves.indices, depth, MAX_SENSOR_EDGES, seen_from, queue, indptr, indices
        )

    # Count first, so that too many edges are refused before they take any memory.
    count = search(np.empty(0, np.int32))
    _check_edges(count, "hops")
    search(indices := np.empty(count, np.int32))
    found = csr_array((np.ones(count, np.bool_), indices, indptr.astype(np.int32)), moves.shape)
    found.sort_indices()
    return found.indices, found.indptr


@kernel
def _search(
    starts: Indices,
    heads: Indices,
    hops: int,
    limit: int,
    seen_from: Indices,
    queue: Indices,
    indptr: Ints,
    indices: Indices,
) -> int:
    """Breadth first from every node. Returns the number found; fills `indices` unless empty."""
    total = 0
    for source in range(len(queue)):
        queue[0] = seen_from[source] = source
        done, found = 0, 1
        for _ in range(hops):
            ring, done = range(done, found), found
            for place in ring:
                for edge in range(starts[queue[place]], starts[queue[place] + 1]):
                    if seen_from[heads[edge]] != source:
                        seen_from[heads[edge]] = source
                        queue[found] = heads[edge]
                        found += 1
            if found == done or found == len(queue):
                break
        for place in range(found if len(indices) else 0):
            indices[total + place] = queue[place]
        total += found
        indptr[source + 1] = total
        if total > limit:
            break
    return total
