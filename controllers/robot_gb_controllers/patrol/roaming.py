"""Routes over the ripest nodes. A node is ripe, at 1, when its ideal wait has passed."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from robot_gb import World
from robot_gb.base.arrays import Floats, Ints, Mask, frozen_csr, row_of_entries
from robot_gb.base.jit import kernel
from robot_gb.graph.breadth_first import UNSEEN, Frontier, forget, grow, seed
from robot_gb.graph.edges import Edges
from robot_gb_controllers.lap import shortest_lap
from robot_gb_controllers.patrol.beam import Beams, Ground, search
from robot_gb_controllers.turns import lane_points

# Free travel would make it 1/2. But clean floor is also swept on the way to dirty floor.
_EXPONENT = 0.57
_LANE = 0.3  # the bonus for a move along the lap, whose lanes fit together without gaps
_PULL = 0.33  # the worth of a move towards ripe ground
_OVERDUE = 4.0  # the ripeness of any node by the time that it has used up its safe wait


class Roaming:
    """A beam search finds the next few moves, and ripe ground pulls it from afar."""

    def __init__(self, world: World, rounds: int, safe_wait: int, rng: np.random.Generator) -> None:
        size, moves = world.size, world.moves
        self._rounds, self._safe_wait = rounds, safe_wait
        into, self._frontier = moves.tocsc(), Frontier.of(size)
        self._into = Edges.of(frozen_csr(into.data, into.indices, into.indptr))
        # A zone is a little more than a plan's work, so a pull lasts until it is renewed.
        centres = rng.choice(size, max(1, size * 2 // (3 * rounds)), replace=False)
        nearest = dijkstra(moves, True, centres, True, min_only=True)[2]
        _, self._zones, self._zone_sizes = np.unique(
            nearest, return_inverse=True, return_counts=True
        )
        remotest = int(dijkstra(moves, indices=[0]).argmax())
        self._across = float(dijkstra(moves, indices=[remotest]).max())
        self._rates, self._paces, self._beams = np.zeros(size), np.zeros(size), Beams.of(size)
        degree = max(1, int(np.median(np.diff(moves.indptr))))
        bonus: Floats = np.where(_along_lap(world), _LANE, 0.0)
        self._map = Edges.of(moves), bonus, lane_points(world), degree

    def expect(self, rates: Floats) -> None:
        """Set how fast each node ripens, which is its ideal share of the rounds."""
        weights = rates**_EXPONENT
        self._rates, self._paces = rates, weights / weights.sum()

    def route(self, before: int, here: int, now: int, last_visit: Ints, spills: Floats) -> Ints:
        """The next nodes, one a round. `spills` age a node by so many rounds more."""
        midway, since = now + self._rounds / 2, last_visit - spills
        late = (midway - last_visit) / self._safe_wait
        hurry = _OVERDUE / self._safe_wait * late * late * late
        zone_ripeness = np.bincount(self._zones, (midway - since) * self._paces) / self._zone_sizes
        ripeness = np.maximum(zone_ripeness[self._zones], (midway - last_visit) * hurry)
        # In moves: ground that is riper by 1 is worth crossing the map and back.
        pull, route = ripeness * (2 * self._across), np.empty(self._rounds, np.int64)
        # Sorting 16-bit numbers takes linear time.
        order = np.argsort((ripeness * (-32767 / ripeness.max())).astype(np.int16), kind="stable")
        _spread(self._into, self._frontier, order, pull)
        # A wasted round costs about the dirt on the floor, and a round's delay costs the spill.
        pull *= _PULL + (self._rates * spills).sum() / (self._rates * (midway - last_visit)).sum()
        ground = Ground(*self._map, np.maximum(self._paces, hurry), since, pull)
        search(ground, self._beams, before, here, now, route)
        return route


def _along_lap(world: World) -> Mask:
    """Which edges the lap takes, one way or the other."""
    lap, tails = shortest_lap(world), row_of_entries(world.moves).astype(np.int64)
    taken = lap * world.size + [np.roll(lap, -1), np.roll(lap, 1)]
    return np.isin(tails * world.size + world.moves.indices, taken)


@kernel
def _spread(into: Edges, frontier: Frontier, order: Ints, pull: Floats) -> None:
    """Raises each node's pull to the best of any other's, less 1 for each move to get there."""
    queue, depth, _ = frontier
    done = found = 0
    for source in order:
        while done < found and depth[source] == UNSEEN and pull[queue[done]] - 1 > pull[source]:
            node, before = queue[done], found
            done, found = done + 1, grow(into, frontier, node, found)
            for index in range(before, found):
                pull[queue[index]] = pull[node] - 1
        if depth[source] == UNSEEN:
            found = seed(frontier, found, source)
    forget(frontier, found)
