"""Floods over the pixels on which the robot fits: which node is nearest to each, and the way there.

Pixels are numbered row by row, with the border that `roomy_pixels` adds.
"""

from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Ints, Mask
from robot_gb.base.jit import kernel, subkernel
from robot_gb.graph.clearance import drivable
from robot_gb.graph.floor import Floor

# In place of a pixel's entry: the robot does not fit there, or no flood has come yet.
_BLOCKED, _DRY = -2, -1


class Flood(NamedTuple):
    """A forest with an entry per pixel. Each tree grew from a node, or on floor that has none.

    A pixel goes to the nearest node, and of equally near ones to that whose seed comes first.
    """

    width: int
    leaps: Ints
    """See `find_leaps`."""
    entry_of_pixel: Indices
    at_border: Mask
    """True at least where a pixel beside it is another tree's."""
    pixel: Indices
    parent: Indices
    depth: Indices
    owner: Indices
    """The tree's node; where there is none, a negative number of its own."""
    seed: Indices
    """The pixel at the tree's root."""
    turn: Indices
    """Rises in the order in which a tree reached its entries."""

    @classmethod
    def of(cls, floor: Floor, roomy: Mask, spots: Floats, radius: float) -> "Flood":
        """The floods of the nodes at `spots` over the `roomy` pixels."""
        size, leaps = np.count_nonzero(roomy), find_leaps(floor, roomy, radius)
        entries = np.add(roomy.ravel(), _BLOCKED, dtype=np.int32)
        trees = np.empty((6, size), np.int32)
        flood = cls(roomy.shape[1], leaps, entries, np.zeros(size, np.bool_), *trees)
        seeds, nodes = _seeds(floor, flood, spots, radius)
        entries[seeds] = np.arange(len(seeds))
        flood._grow(seeds, nodes, len(seeds))
        return flood

    def add_nodes(self, floor: Floor, spots: Floats, first: int, radius: float) -> None:
        """Nodes from the number `first` on take the pixels that are nearest to them."""
        seeds, nodes = _seeds(floor, self, spots[first:], radius)
        self._grow(seeds, first + nodes, len(self.pixel))

    def _grow(self, seeds: Ints, nodes: Ints, known: int) -> None:
        """`known` is the number of entries that have a pixel."""
        queue = np.empty_like(self.pixel)
        queue[: len(seeds)] = roots = self.entry_of_pixel[seeds]
        self.pixel[roots] = self.seed[roots] = seeds
        self.depth[roots], self.owner[roots] = 0, nodes
        _spread(self, queue, len(seeds), known)

    def borders(self, nodes: Mask) -> tuple[Indices, Indices]:
        """Pairs of entries one step apart, where the tree of one of `nodes` meets another tree."""
        near = np.flatnonzero(self.at_border)
        near = near.compress(nodes.take(self.owner.take(near)))
        pixels, owners = self.pixel.take(near), self.owner.take(near)
        leaps = self.entry_of_pixel[self.leaps]
        leaps = leaps[self.owner[leaps[:, 0]] != self.owner[leaps[:, 1]]]
        found = [leaps[nodes[self.owner[leaps]].any(axis=1)].T]
        for offset in (1, self.width) if nodes.all() else (1, self.width, -1, -self.width):
            beside = self.entry_of_pixel.take(pixels + offset)
            theirs = np.where(beside >= 0, self.owner.take(beside, mode="clip"), owners)
            # The left or lower entry comes first, and finds the pair if both are of `nodes`.
            kept = theirs != owners if offset > 0 else ~nodes.take(theirs)
            pairs = np.stack((near.compress(kept), beside.compress(kept)))
            found.append(pairs if offset > 0 else pairs[::-1])
        ones, others = np.concatenate(found, axis=1, dtype=np.int32)
        return ones, others

    def shortest_first(self, ones: Indices, others: Indices) -> Ints:
        """The order of `borders`, by the length of the way between their two nodes."""
        steps = self.pixel[others] - self.pixel[ones]
        kind = (steps == 1) + 2 * (steps == self.width)
        # Ties go to leaps, then to the pair that a flood from all the nodes would reach first.
        ties = [key[ones] * (kind > 0) for key in (self.turn, self.seed, self.depth)]
        return np.lexsort((*ties, kind, self.depth[ones] + self.depth[others]))

    def farthest(self, least: float) -> Ints:
        """The last entry of each tree that is deeper than `least`."""
        far = np.flatnonzero(self.depth > least)
        far = far[np.argsort(-self.turn[far])]
        return far[np.unique(self.owner[far], return_index=True)[1]]


@subkernel
def write_trail(flood: Flood, spots: Floats, one: int, other: int, trail: Floats) -> int:
    """The way from the node of entry `one`, over the centres of pixels, to that of `other`.

    It ends at `one` if `other` is negative. Returns the index of its last point in `trail`.
    """
    middle: int = flood.depth[one] + (flood.owner[one] >= 0)
    for entry, place, back in (one, middle, -1), (other, middle + 1, 1):
        if entry < 0:
            return middle
        node = flood.owner[entry]
        for _ in range(flood.depth[entry] + 1):
            pixel, entry = flood.pixel[entry], flood.parent[entry]
            trail[place, 0], trail[place, 1] = pixel % flood.width - 0.5, pixel // flood.width - 0.5
            place += back
        if node >= 0:
            trail[place, 0], trail[place, 1] = spots[node, 0], spots[node, 1]
    return place


def find_leaps(floor: Floor, roomy: Mask, radius: float) -> Ints:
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
    return np.asarray(np.column_stack(np.divmod(pixels, width)[::-1]) - 0.5, np.float64)


def _seeds(floor: Floor, flood: Flood, spots: Floats, radius: float) -> tuple[Ints, Ints]:
    """Distinct pixels in rising order, and the nodes that can drive straight to them."""
    seeds, (x, y) = np.full(len(spots), -1), spots.T
    for right, up in ((0, 0), (-0.5, -0.5), (-0.5, 0.499), (0.499, -0.5), (0.499, 0.499)):
        pixels = (y + up + 1).astype(np.int64) * flood.width + (x + right + 1).astype(np.int64)
        nodes = np.flatnonzero((seeds < 0) & (flood.entry_of_pixel.take(pixels) != _BLOCKED))
        ends = np.hstack((spots[nodes], _centres(pixels[nodes], flood.width))).reshape(-1, 2)
        nodes = nodes[drivable(floor, ends, np.arange(len(ends)), radius)]
        seeds[nodes] = pixels[nodes]
    # A newer node takes a pixel over, so that no second one is ever put there.
    nodes = np.flatnonzero(seeds >= 0)[::-1]
    pixels, first = np.unique(seeds[nodes], return_index=True)
    return pixels, nodes[first]


@kernel
def _spread(flood: Flood, queue: Indices, found: int, known: int) -> None:
    """Breadth first from the `found` seeds, then from each pixel that is still dry."""
    width, leaps, entries, at_border, pixel, parent, depth, owner, seed, turn = flood
    scan, done = 0, 0
    while done < found or known < len(pixel):
        if done == found:
            while entries[scan] != _DRY:
                scan += 1
            entries[scan], queue[found] = known, known
            pixel[known], depth[known], owner[known], seed[known] = scan, 0, -1 - known, scan
            found, known = found + 1, known + 1
        entry = queue[done]
        here, node, root, further = pixel[entry], owner[entry], seed[entry], depth[entry] + 1
        turn[entry], done, sides = done, done + 1, (-width, -1, 1, width)
        first = last = 0
        if len(leaps):
            first = last = _first_leap(leaps, entries, width, here)
            while last < len(leaps) and leaps[last, 0] == here:
                last += 1
        for way in range(4 + last - first):
            there = here + sides[way] if way < 4 else leaps[first + way - 4, 1]
            beside = entries[there]
            if beside == _DRY:
                beside = entries[there] = known
                pixel[known], known = there, known + 1
            elif beside == _BLOCKED or owner[beside] == node:
                continue
            elif owner[beside] >= 0 and further + (root > seed[beside]) > depth[beside]:
                at_border[entry] = at_border[beside] = True
                continue
            queue[found], parent[beside], depth[beside] = beside, entry, further
            owner[beside], seed[beside] = node, root
            found += 1


@subkernel
def _first_leap(leaps: Ints, entries: Indices, width: int, here: int) -> int:
    """By bisection. Only a pixel that has a blocked one beside it can have any."""
    first, last = 0, 0
    for side in -width, -1, 1, width:
        if entries[here + side] == _BLOCKED:
            last = len(leaps)
    while first < last:
        middle = (first + last) // 2
        first, last = (middle + 1, last) if leaps[middle, 0] < here else (first, middle)
    return first
