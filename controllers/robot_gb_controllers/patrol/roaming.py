"""Routes over the ripest nodes. A node is ripe, at 1, when its ideal wait has passed."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import dijkstra

from robot_gb import World
from robot_gb.base.arrays import Floats, Indices, Ints, frozen_csr
from robot_gb.base.jit import kernel, subkernel
from robot_gb.graph.breadth_first import UNSEEN, Frontier, forget, grow, seed
from robot_gb.graph.edges import Edges

# Free travel would make it 1/2. But clean floor is also swept on the way to dirty floor.
_EXPONENT = 0.57
_BEAMS, _DEPTH, _KEPT = 12, 20, 12  # routes searched side by side, their length, the part driven
_TIDINESS = 0.5  # the bonus for being riper than the neighbours, which leaves no gaps behind
_PULL = 0.4  # the worth of a move towards ripe ground
_OVERDUE = 4.0  # the ripeness of any node by the time that it has used up its safe wait


class _Ground(NamedTuple):
    moves: Edges
    usual_degree: int
    paces: Floats
    pull: Floats
    last_visit: Ints


class _Beams(NamedTuple):
    """Scratch arrays. `paths` and `gains` hold the beams of one depth and of the next, in turn."""

    paths: Indices
    gains: Floats
    ranks: Floats
    steps: Ints
    stamps: Ints
    """The last search that worked out a node's tidiness, and the last that entered it."""
    tidiness: Floats


class Roaming:
    """A beam search finds the next few moves, and ripe ground pulls it from afar."""

    def __init__(self, world: World, rounds: int, safe_wait: int, rng: np.random.Generator) -> None:
        size, into = world.size, world.moves.tocsc()
        self._moves, self._frontier = Edges.of(world.moves), Frontier.of(size)
        self._into = Edges.of(frozen_csr(into.data, into.indices, into.indptr))
        self._rounds, self._safe_wait = rounds, safe_wait
        self._usual_degree = max(1, int(np.median(np.diff(world.moves.indptr))))
        # A zone is a little less than a plan's work, so a pull lasts until it is renewed.
        centres = rng.choice(size, max(1, size * 4 // (3 * rounds)), replace=False)
        nearest = dijkstra(world.moves, True, centres, True, min_only=True)[2]
        _, self._zones, self._zone_sizes = np.unique(
            nearest, return_inverse=True, return_counts=True
        )
        remotest = int(dijkstra(world.moves, indices=[0]).argmax())
        self._across = float(dijkstra(world.moves, indices=[remotest]).max())
        self._paces = np.zeros(size)
        self._beams = _Beams(
            np.zeros((2, _BEAMS, _DEPTH + 1), np.int32),
            np.zeros((2, _BEAMS)),
            np.zeros(_BEAMS),
            np.zeros((2, _BEAMS), np.int64),
            np.full((2, size), -1),
            np.zeros(size),
        )

    def expect(self, rates: Floats) -> None:
        """Set how fast each node ripens, which is its ideal share of the rounds."""
        weights = rates**_EXPONENT
        self._paces = weights / weights.sum()

    def route(self, here: int, now: int, last_visit: Ints) -> Ints:
        """The next nodes, one a round. Their visits are entered in `last_visit`."""
        ages = now + self._rounds / 2 - last_visit
        late = ages / self._safe_wait
        hurry = _OVERDUE / self._safe_wait * late * late * late
        zone_ripeness = np.bincount(self._zones, ages * self._paces) / self._zone_sizes
        ripeness = np.maximum(zone_ripeness[self._zones], ages * hurry)
        # In moves: ground that is riper by 1 is worth crossing the map and back.
        pull, route = ripeness * (2 * self._across), np.empty(self._rounds, np.int64)
        # Sorting 16-bit numbers takes linear time.
        order = np.argsort((ripeness * (-32767 / ripeness.max())).astype(np.int16), kind="stable")
        _spread(self._into, self._frontier, order, pull)
        paces = np.maximum(self._paces, hurry)
        ground = _Ground(self._moves, self._usual_degree, paces, pull, last_visit)
        _search(ground, self._beams, here, now, route)
        return route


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


@kernel
def _search(ground: _Ground, scratch: _Beams, here: int, now: int, route: Ints) -> None:
    """Fills `route`."""
    (indptr, indices), _, paces, pull, last_visit = ground
    paths, gains, ranks, steps, stamps, tidiness = scratch
    for first in range(0, len(route), _KEPT):
        paths[0, 0, 0], gains[0, 0], stamps[1, here], beams = here, 0.0, now, 1
        for depth in range(1, _DEPTH + 1):
            old, new, found = (depth - 1) & 1, depth & 1, 0
            for beam in range(beams):
                end = paths[old, beam, depth - 1]
                for edge in range(indptr[end] - 1, indptr[end + 1]):
                    node = indices[edge] if edge >= indptr[end] else end
                    entered = -1
                    if stamps[1, node] == now:
                        entered = depth - 1
                        while entered >= 0 and paths[old, beam, entered] != node:
                            entered -= 1
                    gain = gains[old, beam]
                    if entered >= 0:
                        ripeness = (depth - entered) * paces[node]
                    else:
                        if stamps[0, node] != now:
                            stamps[0, node] = now
                            tidiness[node] = _lead(ground, node, now)
                        ripeness = (now + depth - last_visit[node]) * paces[node]
                        gain += _TIDINESS * tidiness[node]
                    gain += ripeness + max(0.0, ripeness - 1)
                    rank = gain + _PULL * pull[node]
                    if found == _BEAMS and rank <= ranks[found - 1]:
                        continue
                    # Only the best way to each node is kept, so that the beams spread out.
                    slot = 0
                    while slot < min(found, _BEAMS - 1) and steps[1, slot] != node:
                        slot += 1
                    if slot < found and rank <= ranks[slot]:
                        continue
                    found = max(found, slot + 1)
                    while slot > 0 and ranks[slot - 1] < rank:
                        ranks[slot], gains[new, slot] = ranks[slot - 1], gains[new, slot - 1]
                        steps[0, slot], steps[1, slot] = steps[0, slot - 1], steps[1, slot - 1]
                        slot -= 1
                    ranks[slot], gains[new, slot], steps[0, slot], steps[1, slot] = (
                        rank,
                        gain,
                        beam,
                        node,
                    )
            beams = found
            for beam in range(beams):
                parent, node = steps[0, beam], steps[1, beam]
                for index in range(depth):
                    paths[new, beam, index] = paths[old, parent, index]
                paths[new, beam, depth], stamps[1, node] = node, now
        for index in range(first, min(first + _KEPT, len(route))):
            here = route[index] = paths[_DEPTH & 1, 0, index - first + 1]
            now += 1
            last_visit[here] = now


@subkernel
def _lead(ground: _Ground, node: int, now: int) -> float:
    """By how much a node is riper than its neighbours. A wall counts as a clean neighbour."""
    (indptr, indices), usual_degree, paces, _, last_visit = ground
    ripeness, around = (now - last_visit[node]) * paces[node], 0.0
    for edge in range(indptr[node], indptr[node + 1]):
        other = indices[edge]
        around += min(ripeness, (now - last_visit[other]) * paces[other])
    return float(ripeness - around / max(usual_degree, indptr[node + 1] - indptr[node]))
