"""Extra nodes for the doors and corridors that a grid's cell centres miss.

Every node floods the pixels on which the robot fits. Where two floods meet, the robot can drive
from one node to the other; if the graph knows no way nearly as short, that passage is added.
"""

import numpy as np
from scipy.sparse import csr_array

from robot_gb.base.arrays import Floats, Ints, Mask
from robot_gb.graph.clearance import drivable
from robot_gb.graph.floor import Floor
from robot_gb.maps.floors.floods import Flood, find_leaps

# In cells: the longest new edge, and the reach of a dead end that gets nodes of its own.
_LONGEST_EDGE = 1.5
_DEAD_END = 2.5
# The detour that is put up with, in cells. Between nodes of the grid it is short, or the way
# through a door close by would do. From added nodes it is longer, or they would crowd round doors.
_GRID_DETOUR = 0.5
_DETOUR = 2.0


def open_passages(
    floor: Floor, roomy: Mask, spots: Floats, pairs: Ints, step: float, radius: float
) -> tuple[Floats, Ints]:
    """The nodes' positions and two-way edges, with the new ones last. Lengths are in pixels."""
    graph = _Graph(floor, spots, pairs, step, radius)
    leaps = find_leaps(floor, roomy, radius)
    # Floods only shrink, so two that were found well joined need no second look.
    busy, known, changed = set[int](), 0, True
    while changed:
        flood = Flood.of(floor, roomy, leaps, graph.spots(), radius)
        unsettled = np.arange(len(flood.spots)) >= known
        unsettled[list(busy)] = True
        busy, known = _join_floods(graph, flood, unsettled), len(flood.spots)
        changed = bool(busy) or _follow_dead_ends(graph, flood)
        del flood  # before the next one takes as much memory again
    return graph.spots(), np.concatenate((pairs, graph.new_pairs()))


class _Graph:
    """The grid, and what has been added to it."""

    def __init__(self, floor: Floor, spots: Floats, pairs: Ints, step: float, radius: float):
        self.floor, self.step, self.radius = floor, step, radius
        self.grid_spots = spots
        ends = (pairs.ravel(), pairs[:, ::-1].ravel())
        self.grid = csr_array((np.ones(pairs.size, np.bool_), ends), (len(spots), len(spots)))
        self._starts, self._heads = self.grid.indptr.data, self.grid.indices.data  # quick to slice
        self.new_spots: list[Floats] = []
        self.new_edges: dict[int, list[int]] = {}

    def spots(self) -> Floats:
        return np.concatenate((self.grid_spots, np.reshape(self.new_spots, (-1, 2))))

    def new_pairs(self) -> Ints:
        pairs = [(tail, head) for tail, heads in self.new_edges.items() for head in heads]
        return np.array(pairs, np.int64).reshape(-1, 2)

    def add_node(self, spot: Floats) -> int:
        self.new_spots.append(spot.copy())
        return len(self.grid_spots) + len(self.new_spots) - 1

    def add_edge(self, one: int, other: int) -> None:
        self.new_edges.setdefault(one, []).append(other)
        self.new_edges.setdefault(other, []).append(one)

    def neighbours(self, node: int) -> list[int]:
        added = self.new_edges.get(node, [])
        if node >= len(self.grid_spots):
            return added
        return [*added, *self._heads[self._starts[node] : self._starts[node + 1]]]

    def within(self, start: int, goal: int, hops: int) -> bool:
        seen, ring = {start}, {start}
        for _ in range(hops):
            ring = {beside for node in ring for beside in self.neighbours(node)} - seen
            if goal in ring:
                return True
            seen |= ring
        return False

    def lay(self, start: int, trail: Floats, goal: int) -> None:
        """Join two nodes by few, even edges along `trail`, which runs from one to the other."""
        node, at, last = start, 0, len(trail) - 1
        while True:
            ahead = np.append(np.arange(at + 1, min(at + int(6 * self.step), last)), last)
            out = self._lengths(trail, at, ahead)
            if np.isfinite(out[-1]):
                break
            longer = np.maximum(out, self._lengths(trail, last, ahead))
            if np.isfinite(longer).any():
                at = ahead[longer.argmin()]
            else:
                at = ahead[out <= max(self.step, out[0])][-1]
            previous, node = node, self.add_node(trail[at])
            self.add_edge(previous, node)
        self.add_edge(node, goal)

    def _lengths(self, trail: Floats, start: int, ends: Ints) -> Floats:
        """Of the edges from one point of the trail; infinite where there can be none."""
        lengths: Floats = np.hypot(*(trail[ends] - trail[start]).T)
        usable = lengths <= max(_LONGEST_EDGE * self.step, np.hypot(1, 2))
        pairs = np.column_stack((np.full(usable.sum(), start), ends[usable]))
        usable[usable] = drivable(self.floor, trail, pairs, self.radius)
        lengths[~usable] = np.inf
        return lengths


def _join_floods(graph: _Graph, flood: Flood, nodes: Mask) -> set[int]:
    """Add the passages that `nodes` lack, shortest first. Returns the nodes round the new ones."""
    busy: set[int] = set()
    for one, other, length in _meetings(graph, flood, nodes):
        start, goal = int(flood.owner[one]), int(flood.owner[other])
        # A trail beside a new one may lead through the same door, so it waits for a new flood.
        if start in busy or goal in busy:
            continue
        spare = _GRID_DETOUR if max(start, goal) < len(graph.grid_spots) else _DETOUR
        if not graph.within(start, goal, int(length / graph.step + spare + 0.5)):
            graph.lay(start, np.vstack((flood.trail(one), flood.trail(other)[::-1])), goal)
            busy.update((start, goal), graph.neighbours(start), graph.neighbours(goal))
    return busy


def _meetings(graph: _Graph, flood: Flood, nodes: Mask) -> list[list[int]]:
    """The two entries and the length of the shortest way between each pair of floods that meet."""
    ones, others = flood.borders(nodes)
    lengths = flood.depth[ones] + flood.depth[others] + 1
    starts, goals = flood.owner[ones].astype(np.int64), flood.owner[others].astype(np.int64)
    low, high = np.minimum(starts, goals), np.maximum(starts, goals)
    # Most are neighbours on the grid, or have one in common.
    _, first, pair = np.unique(low * len(flood.spots) + high, True, True)
    low, high, close = low[first], high[first], np.zeros(len(first), np.bool_)
    if (old := high < len(graph.grid_spots)).any():
        shared = graph.grid[low[old]].multiply(graph.grid[high[old]]).tocsr()
        close[old] = graph.grid[low[old], high[old]] | (np.diff(shared.indptr) > 0)
    order = np.flatnonzero(~close[pair])
    order = order[lengths[order].argsort(kind="stable")]
    order = order[np.sort(np.unique(pair[order], return_index=True)[1])]
    meetings: list[list[int]] = np.column_stack((ones, others, lengths))[order].tolist()
    return meetings


def _follow_dead_ends(graph: _Graph, flood: Flood) -> bool:
    """Lead each flood that ran far to its farthest pixel. Were there any?"""
    far = np.flatnonzero(flood.depth > _DEAD_END * graph.step + 2)[::-1]
    owners, first = np.unique(flood.owner[far], return_index=True)
    for owner, entry in zip(owners.tolist(), far[first].tolist(), strict=True):
        trail = flood.trail(entry)
        start = owner if owner >= 0 else graph.add_node(trail[0])
        graph.lay(start, trail, graph.add_node(trail[-1]))
    return bool(len(far))
