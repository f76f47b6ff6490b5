"""Routes over the ripest nodes. A node is ripe, at 1, when its ideal wait has passed."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from robot_gb import Mission
from robot_gb.base.arrays import Floats, Ints, Mask, row_of_entries
from robot_gb.base.jit import kernel
from robot_gb.graph.breadth_first import UNSEEN, Frontier, forget, grow, seed
from robot_gb.graph.edges import find_edge
from robot_gb_controllers.lap import lap_of
from robot_gb_controllers.patrol.beam import Beams, Ground, search
from robot_gb_controllers.roads import Roads, move_times
from robot_gb_controllers.turns import lane_points

# Free travel would make it 1/2. But clean floor is also swept on the way to dirty floor.
_EXPONENT = 0.57
_LANE = 0.3  # the bonus for a move along the lap, whose lanes fit together without gaps
_PULL = 0.33  # the worth of a move towards ripe ground
_OVERDUE = 4.0  # the ripeness of any node by the time that it has used up its safe wait


class Roaming:
    """A beam search finds the next few moves, and ripe ground pulls it from afar."""

    def __init__(self, mission: Mission, moves: int, move: float) -> None:
        """A route has so many `moves`, and a usual one takes `move` rounds."""
        size, times = mission.size, move_times(mission)
        self._moves, self._move = moves, move
        self._into, self._frontier = Roads.of(times.T.tocsr()), Frontier.of(size)
        # A zone is a little more than a plan's work, so a pull lasts until it is renewed.
        centres = mission.rng.choice(size, max(1, size * 2 // (3 * moves)), replace=False)
        nearest = dijkstra(times, True, centres, True, min_only=True)[2]
        _, self._zones, self._zone_sizes = np.unique(
            nearest, return_inverse=True, return_counts=True
        )
        remotest = int(dijkstra(times, indices=[0]).argmax())
        self._across = float(dijkstra(times, indices=[remotest]).max()) / move
        self._across /= mission.fleet.count  # or a whole team would rush to the ripest zone
        self._rates, self._paces, self._beams = np.zeros(size), np.zeros(size), Beams.of(size)
        degree = max(1, int(np.median(np.diff(times.indptr))))
        bonus: Floats = np.where(_along_lap(mission), _LANE, 0.0)
        self._map = Roads.of(times), bonus, lane_points(mission.world), degree

    def expect(self, rates: Floats, visits: float) -> None:
        """Set how fast each node ripens, which is its ideal share of the `visits` in a round."""
        weights = rates**_EXPONENT
        self._rates, self._paces = rates, weights / weights.sum() * visits

    def survey(self, now: int, last_visit: Ints, spills: Floats, safe_wait: int) -> None:
        """Work out what the next routes can earn. `spills` age a node by so many rounds more."""
        midway, since = now + self._moves * self._move / 2, last_visit - spills
        ages = (midway - last_visit).clip(0.5)
        late = ages / safe_wait
        hurry = _OVERDUE / safe_wait * late * late * late
        zone_ripeness = np.bincount(self._zones, (midway - since) * self._paces) / self._zone_sizes
        ripeness = np.maximum(zone_ripeness[self._zones], ages * hurry)
        # In moves: ground that is riper by 1 is worth crossing the map and back.
        pull = ripeness * (2 * self._across)
        # Sorting 16-bit numbers takes linear time.
        order = np.argsort((ripeness * (-32767 / ripeness.max())).astype(np.int16), kind="stable")
        _spread(self._into, self._move, self._frontier, order, pull)
        # A wasted round costs about the dirt on the floor, and a round's delay costs the spill.
        pull *= _PULL + (self._rates * spills).sum() / (self._rates * ages).sum()
        self._ground = Ground(*self._map, np.maximum(self._paces, hurry), since, pull)

    def route(self, before: int, here: int, now: int) -> Ints:
        """The next nodes. Routes that follow before the next survey find them swept."""
        route = np.empty(self._moves, np.int64)
        search(self._ground, self._beams, before, here, now, route)
        return route


def _along_lap(mission: Mission) -> Mask:
    """Which edges the lap takes, one way or the other."""
    world = mission.world
    lap, tails = lap_of(mission), row_of_entries(world.moves).astype(np.int64)
    taken = lap * world.size + [np.roll(lap, -1), np.roll(lap, 1)]
    return np.isin(tails * world.size + world.moves.indices, taken)


@kernel
def _spread(into: Roads, move: float, frontier: Frontier, order: Ints, pull: Floats) -> None:
    """Raises each node's pull to the best of any other's, less 1 for each move to get there."""
    queue, depth, _ = frontier
    done = found = 0
    for source in order:
        while done < found and depth[source] == UNSEEN and pull[queue[done]] - 1 > pull[source]:
            node, before = queue[done], found
            done, found = done + 1, grow(into.moves, frontier, node, found)
            for index in range(before, found):
                other = queue[index]
                if into.are_even:
                    pull[other] = pull[node] - 1
                else:
                    moves = into.rounds[find_edge(into.moves, node, other)] / move
                    pull[other] = max(pull[other], pull[node] - moves)
        if depth[source] == UNSEEN:
            found = seed(frontier, found, source)
    forget(frontier, found)
