"""Extra nodes for the doors and corridors that a grid's cell centres miss.

Every node floods the pixels on which the robot fits. Where two floods meet, the robot can drive
from one node to the other; if the graph knows no way nearly as short, that passage is added.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from robot_gb.arrays import Floats, Indices, Ints, Mask
from robot_gb.clearance import drivable
from robot_gb.floor import Floor
from robot_gb.jit import kernel

# In cells: the longest new edge, the detour that is put up with, and the reach of a dead end
# that gets nodes of its own.
_LONGEST_EDGE = 1.5
_DETOUR = 2.0
_DEAD_END = 2.5


def open_passages(
    floor: Floor, roomy: Mask, spots: Floats, pairs: Ints, step: float, radius: float
) -> tuple[Floats, Ints]:
    """The nodes' positions and two-way edges, with the new ones last. Lengths are in pixels."""
    graph = _Graph(floor, spots, pairs, step, radius)
    leaps = _leaps(floor, roomy, radius)
    changed = True
    while changed:
        flood = _Flood.of(graph, roomy, leaps)
        changed = _join_floods(graph, flood) or _follow_dead_ends(graph, flood)
        del flood  # before the next one takes as much memory again
    return graph.spots(), np.concatenate((pairs, graph.new_pairs()))


def _leaps(floor: Floor, roomy: Mask, radius: float) -> Ints:
    """Sorted pairs of pixels that only a slanted step joins, as in a door in a slanted wall."""
    width, flat, found = roomy.shape[1], roomy.ravel(), []
    blocked = {
        step: np.flatnonzero(flat[1:-width] > flat[1 + step :][: flat.size - width - 1]) + 1
        for step in (-1, 1, width)
    }
    # A diagonal step or a knight's move, and the two pixels that it squeezes between.
    for side in -1, 1:
        for step, first, second in (
            (width + side, side, width),
            (width + 2 * side, side, width + side),
            (2 * width + side, width, width + side),
        ):
            starts = blocked[first]
            starts = starts[~flat[starts + second] & flat.take(starts + step, mode="clip")]
            found.append(np.column_stack((starts, starts + step)))
    leaps = np.concatenate(found)
    leaps = leaps[drivable(floor, _centres(leaps.ravel(), width), np.arange(leaps.size), radius)]
    return np.unique(np.concatenate((leaps, leaps[:, ::-1])), axis=0)


def _centres(pixels: Ints | Indices, width: int) -> Floats:
    """Of pixels that are numbered row by row, border included."""
    return np.asarray(np.column_stack(np.divmod(pixels, width)[::-1]) - 0.5, np.float64)


class _Graph:
    """The grid, and what has been added to it."""

    def __init__(self, floor: Floor, spots: Floats, pairs: Ints, step: float, radius: float):
        self.floor, self.step, self.radius = floor, step, radius
        self.grid_spots = spots
        ends = (pairs.ravel(), pairs[:, ::-1].ravel())
        self.grid = csr_array((np.ones(pairs.size, np.bool_), ends), (len(spots), len(spots)))
        self.new_spots: list[Floats] = []
        self.new_edges: dict[int, list[int]] = {}
        self.known_ways: set[tuple[int, int, int]] = set()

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
        return [*added, *self.grid.indices[slice(*self.grid.indptr[node : node + 2])].tolist()]

    def within(self, start: int, goal: int, hops: int) -> bool:
        if (start, goal, hops) in self.known_ways:
            return True
        seen, ring = {start}, {start}
        for _ in range(hops):
            ring = {beside for node in ring for beside in self.neighbours(node)} - seen
            if goal in ring:
                self.known_ways.add((start, goal, hops))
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


@dataclass
class _Flood:
    """A forest with an entry per pixel. Each tree grew from a node, or on floor that has none."""

    spots: Floats
    width: int
    leaps: Ints
    entry_of_pixel: Indices
    pixel: Indices
    parent: Indices
    depth: Indices
    owner: Indices
    """The tree's node; where there is none, a negative number of its own."""

    @classmethod
    def of(cls, graph: _Graph, roomy: Mask, leaps: Ints) -> "_Flood":
        spots, width = graph.spots(), roomy.shape[1]
        seeds, owners = _seeds(graph, spots, roomy)
        pixel, parent, depth, owner = np.zeros((4, np.count_nonzero(roomy)), np.int32)
        pixel[: len(seeds)], owner[: len(seeds)] = seeds, owners
        entries = np.full(roomy.size, -1, np.int32)
        entries[seeds] = parent[: len(seeds)] = np.arange(len(seeds))
        _spread(roomy.ravel(), width, leaps, len(seeds), entries, pixel, parent, depth, owner)
        return cls(spots, width, leaps, entries, pixel, parent, depth, owner)

    def trail(self, entry: int) -> Floats:
        """From the tree's node, if it has one, over the centres of pixels to the entry's."""
        entries = [entry]
        for _ in range(self.depth[entry]):
            entries.append(self.parent[entries[-1]])
        centres = _centres(self.pixel[entries[::-1]], self.width)
        node = self.owner[entry]
        return centres if node < 0 else np.vstack((self.spots[node], centres))


def _seeds(graph: _Graph, spots: Floats, roomy: Mask) -> tuple[Ints, Ints]:
    """Distinct pixels, and the nodes that can drive straight to them."""
    seeds = np.full(len(spots), -1)
    for shift in ((0, 0), (-0.5, -0.5), (-0.5, 0.499), (0.499, -0.5), (0.499, 0.499)):
        nodes = np.flatnonzero(seeds < 0)
        columns, rows = (spots[nodes] + shift + 1).astype(np.int64).T
        fits = roomy[rows, columns]
        nodes, columns, rows = nodes[fits], columns[fits], rows[fits]
        ends = np.column_stack((spots[nodes], columns - 0.5, rows - 0.5)).reshape(-1, 2)
        clear = drivable(graph.floor, ends, np.arange(len(ends)), graph.radius)
        seeds[nodes[clear]] = (rows * roomy.shape[1] + columns)[clear]
    # A newer node takes a pixel over, so that no second one is ever put there.
    nodes = np.flatnonzero(seeds >= 0)[::-1]
    pixels, first = np.unique(seeds[nodes], return_index=True)
    return pixels, nodes[first]


def _join_floods(graph: _Graph, flood: _Flood) -> bool:
    """Add the missing passages, shortest first. Were there any?"""
    busy: set[int] = set()
    for one, other, length in _meetings(graph, flood):
        start, goal = int(flood.owner[one]), int(flood.owner[other])
        # A trail beside a new one may lead through the same door, so it waits for a new flood.
        if start in busy or goal in busy:
            continue
        if not graph.within(start, goal, int(length / graph.step + _DETOUR + 0.5)):
            graph.lay(start, np.vstack((flood.trail(one), flood.trail(other)[::-1])), goal)
            busy.update((start, goal), graph.neighbours(start), graph.neighbours(goal))
    return bool(busy)


def _meetings(graph: _Graph, flood: _Flood) -> list[list[int]]:
    """The two entries and the length of the shortest way between each pair of floods that meet."""
    ones, others = flood.entry_of_pixel[flood.leaps].astype(np.int64).T
    apart = flood.owner[ones] != flood.owner[others]
    found = [(ones[apart], others[apart])]
    for offset in (1, flood.width):
        others = flood.entry_of_pixel[flood.pixel + offset]
        ones = np.flatnonzero((others >= 0) & (flood.owner[others] != flood.owner))
        found.append((ones, others[ones]))
    ones, others = np.concatenate(found, axis=1)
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


def _follow_dead_ends(graph: _Graph, flood: _Flood) -> bool:
    """Lead each flood that ran far to its farthest pixel. Were there any?"""
    far = np.flatnonzero(flood.depth > _DEAD_END * graph.step + 2)[::-1]
    owners, first = np.unique(flood.owner[far], return_index=True)
    for owner, entry in zip(owners.tolist(), far[first].tolist(), strict=True):
        trail = flood.trail(entry)
        start = owner if owner >= 0 else graph.add_node(trail[0])
        graph.lay(start, trail, graph.add_node(trail[-1]))
    return bool(len(far))


@kernel
def _spread(
    roomy: Mask,
    width: int,
    leaps: Ints,
    found: int,
    entries: Indices,
    pixel: Indices,
    parent: Indices,
    depth: Indices,
    owner: Indices,
) -> None:
    """Breadth first from the `found` seeds, then from each pixel that they did not reach."""
    scan = 0
    for entry in range(len(pixel)):
        if entry == found:
            while not roomy[scan] or entries[scan] >= 0:
                scan += 1
            entries[scan], pixel[entry], owner[entry] = entry, scan, -1 - entry
            found += 1
        here, sides = pixel[entry], (-width, -1, 1, width)
        # Only a pixel at the rim can have leaps, and a bisection finds its first.
        rim = not (roomy[here - width] & roomy[here - 1] & roomy[here + 1] & roomy[here + width])
        first, last = 0, len(leaps) if rim else 0
        while first < last:
            middle = (first + last) // 2
            first, last = (middle + 1, last) if leaps[middle, 0] < here else (first, middle)
        while last < len(leaps) and leaps[last, 0] == here:
            last += 1
        for way in range(4 + last - first):
            beside = here + sides[way] if way < 4 else leaps[first + way - 4, 1]
            if roomy[beside] and entries[beside] < 0:
                entries[beside], pixel[found], parent[found] = found, beside, entry
                depth[found], owner[found] = depth[entry] + 1, owner[entry]
                found += 1
