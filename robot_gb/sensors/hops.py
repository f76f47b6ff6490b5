"""A sensor whose reach is counted in moves."""

import numpy as np
from scipy.sparse import csr_array, eye_array

from robot_gb.base import limits
from robot_gb.base.arrays import Indices, Ints
from robot_gb.base.jit import kernel
from robot_gb.base.settings import Count
from robot_gb.graph.breadth_first import Frontier, forget, grow, seed
from robot_gb.graph.edges import Edges
from robot_gb.graph.world import World
from robot_gb.sensors.pattern import EvenSensor, Pattern, check_edges


class WithinHops(EvenSensor):
    """Observes the nodes within a few moves."""

    hops: Count = 1
    """How many moves away a node can be observed."""

    def pattern(self, world: World, rng: np.random.Generator) -> Pattern:
        moves = world.moves
        if self.hops == 1:
            edges = moves + eye_array(world.size, format="csr")
            return edges.indices, edges.indptr
        indptr, frontier = np.zeros(world.size + 1, np.int64), Frontier.of(world.size)

        def search(indices: Indices) -> int:
            hops, limit = min(self.hops, world.size), limits.MAX_SENSOR_EDGES
            return _around_each(Edges.of(moves), frontier, hops, limit, indptr, indices)

        # Count first, so that too many edges are refused before they take any memory.
        count = search(np.empty(0, np.int32))
        check_edges(count, "hops")
        search(indices := np.empty(count, np.int32))
        found = csr_array((np.ones(count, np.bool_), indices, indptr.astype(np.int32)), moves.shape)
        found.sort_indices()
        return found.indices, found.indptr


@kernel
def _around_each(
    moves: Edges, frontier: Frontier, hops: int, limit: int, indptr: Ints, indices: Indices
) -> int:
    """Returns the number of nodes found round all nodes. Fills `indices`, unless it is empty."""
    total, size = 0, len(indptr) - 1
    for source in range(size):
        done, found = 0, seed(frontier, 0, source)
        while done < found < size and frontier.depth[frontier.queue[done]] < hops:
            done, found = done + 1, grow(moves, frontier, frontier.queue[done], found)
        for place in range(found if len(indices) else 0):
            indices[total + place] = frontier.queue[place]
        forget(frontier, found)
        total += found
        indptr[source + 1] = total
        if total > limit:
            break
    return total
