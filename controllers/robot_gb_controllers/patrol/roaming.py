"""Routes over the ripest nodes. A node is ripe, at 1, when its ideal wait has passed."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse.csgraph import dijkstra

from robot_gb import Mission
from robot_gb.base.arrays import Floats, Ints, Mask, row_of_entries
from robot_gb.base.held import Held
from robot_gb.base.jit import kernel, long_kernel, subkernel
from robot_gb.graph.breadth_first import UNSEEN, Frontier, forget, grow, seed
from robot_gb.graph.edges import find_edge
from robot_gb_controllers.lap import lap_of
from robot_gb_controllers.patrol.beam import Beams, Prizes, search
from robot_gb_controllers.patrol.dirt import OVERDUE, Dirt
from robot_gb_controllers.roads import Roads, move_times
from robot_gb_controllers.turns import lane_points, straight_edges

_LANE = 0.3  # the bonus for a move along the lap, whose lanes fit together without gaps
_PULL = 0.33  # the worth of a move towards ripe ground


class _Land(NamedTuple):
    """What a survey needs of the map, and its scratch arrays."""

    into: Roads
    """The edges, reversed."""
    frontier: Frontier
    zones: Ints
    """The zone of each node."""
    zone_sizes: Ints
    move: float
    """The rounds of a usual move."""
    plan: float
    """The rounds of a usual route."""
    across: float
    """The moves across one robot's share of the map."""


class Roaming:
    """A beam search finds the next few moves, and ripe ground pulls it from afar."""

    def __init__(self, mission: Mission, moves: int, move: float) -> None:
        """A route has so many `moves`, and a usual one takes `move` rounds."""
        size, times, self._moves = mission.size, move_times(mission), moves
        # A zone is a little more than a plan's work, so a pull lasts until it is renewed.
        centres = mission.rng.choice(size, max(1, size * 2 // (3 * moves)), replace=False)
        nearest = dijkstra(times, True, centres, True, min_only=True)[2]
        _, zones, zone_sizes = np.unique(nearest, return_inverse=True, return_counts=True)
        remotest = int(dijkstra(times, indices=[0]).argmax())
        across = float(dijkstra(times, indices=[remotest]).max()) / move
        across /= mission.fleet.count  # or a whole team would rush to the ripest zone
        into = Roads.of(times.T.tocsr())
        self._land = _hold(
            _Land(into, Frontier.of(size), zones, zone_sizes, move, moves * move, across)
        )
        degree = max(1, int(np.median(np.diff(times.indptr))))
        bonus: Floats = np.where(_along_lap(mission), _LANE, 0.0)
        straight = straight_edges(mission.edges, lane_points(mission.world))
        prizes = Prizes(Roads.of(times), bonus, straight, degree, *np.zeros((3, size)))
        self._search = _hold((prizes, Beams.of(size, times.nnz)))

    def survey(self, now: int, last_visit: Ints, dirt: Dirt, safe_wait: int) -> None:
        """Work out what the next routes can earn."""
        _survey(self._land, self._search, now, last_visit, *dirt, safe_wait)

    def route(self, before: int, here: int, now: int) -> Ints:
        """The next nodes. Routes that follow before the next survey find them swept."""
        route = np.empty(self._moves, np.int64)
        search(self._search, before, here, now, route)
        return route


def _along_lap(mission: Mission) -> Mask:
    """Which edges the lap takes, one way or the other."""
    world = mission.world
    lap, tails = lap_of(mission), row_of_entries(world.moves).astype(np.int64)
    taken = lap * world.size + [np.roll(lap, -1), np.roll(lap, 1)]
    return np.isin(tails * world.size + world.moves.indices, taken)


@long_kernel
def _survey(
    held_land: Held[_Land],
    held_search: Held[tuple[Prizes, Beams]],
    now: int,
    last_visit: Ints,
    rates: Floats,
    paces: Floats,
    extra: Floats,
    spills: Floats,
    safe_wait: int,
) -> None:
    """Fills in the prizes' paces, times and pull."""
    land, prizes = held_land.value, held_search.value[0]
    midway, pull, lying = now + land.plan / 2, prizes.pull, 0.0
    by_zone, per_wait = np.zeros(len(land.zone_sizes)), 1 / safe_wait
    for node in range(len(rates)):
        age = max(0.5, midway - last_visit[node])
        since = last_visit[node] - extra[node] / rates[node]
        hurry = OVERDUE * per_wait * (age * per_wait) ** 3
        prizes.since[node], prizes.paces[node] = since, max(paces[node], hurry)
        by_zone[land.zones[node]] += (midway - since) * paces[node]
        pull[node], lying = age * hurry, lying + rates[node] * age
    for zone in range(len(by_zone)):
        by_zone[zone] /= land.zone_sizes[zone]
    for node in range(len(rates)):
        # In moves: ground that is riper by 1 is worth crossing the map and back.
        pull[node] = max(pull[node], by_zone[land.zones[node]]) * 2 * land.across
    _spread(land, _highest_first(pull), pull)
    # A wasted round costs about the dirt on the floor, and a round's delay costs the spill.
    worth = _PULL + spills.sum() / lying
    for node in range(len(rates)):
        pull[node] *= worth


@subkernel
def _highest_first(values: Floats) -> Ints:
    """Their order, nearly. Sorting them into as many bins as there are values takes linear time."""
    size, order = len(values), np.empty(len(values), np.int64)
    scale, starts = (size - 1) / max(values.max(), 1e-300), np.zeros(size + 1, np.int64)
    for value in values:
        starts[size - int(value * scale)] += 1
    for bin in range(size):
        starts[bin + 1] += starts[bin]
    for index in range(size):
        bin = size - 1 - int(values[index] * scale)
        order[starts[bin]] = index
        starts[bin] += 1
    return order


@subkernel
def _spread(land: _Land, order: Ints, pull: Floats) -> None:
    """Raises each node's pull to the best of any other's, less 1 for each move to get there."""
    into, frontier, move = land.into, land.frontier, land.move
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


@kernel
def _hold(value: Any) -> Held[Any]:
    return Held(value)  # type: ignore[no-untyped-call]
