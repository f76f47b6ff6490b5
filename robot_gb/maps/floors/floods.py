"""Floods over the pixels on which the robot fits: which node is nearest to each, and the way there.

Pixels are numbered row by row, with the border that `roomy_pixels` adds.
"""

from dataclasses import dataclass

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Ints, Mask
from robot_gb.base.jit import kernel
from robot_gb.graph.clearance import drivable
from robot_gb.graph.floor import Floor


@dataclass(frozen=True, eq=False)
class Flood:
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
    def of(cls, floor: Floor, roomy: Mask, leaps: Ints, spots: Floats, radius: float) -> "Flood":
        width = roomy.shape[1]
        seeds, owners = _seeds(floor, roomy, spots, radius)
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

    def borders(self, nodes: Mask) -> Ints:
        """Two rows of entries, one step apart, where the tree of one of `nodes` meets another."""
        ones, others = self.entry_of_pixel[self.leaps].astype(np.int64).T
        apart = self.owner[ones] != self.owner[others]
        found = [(ones[apart], others[apart])]
        for offset in 1, self.width:
            others = self.entry_of_pixel[self.pixel + offset]
            ones = np.flatnonzero((others >= 0) & (self.owner[others] != self.owner))
            found.append((ones, others[ones]))
        pairs = np.concatenate(found, axis=1)
        return pairs.compress(nodes[self.owner[pairs]].any(axis=0), axis=1)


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


def _seeds(floor: Floor, roomy: Mask, spots: Floats, radius: float) -> tuple[Ints, Ints]:
    """Distinct pixels, and the nodes that can drive straight to them."""
    seeds = np.full(len(spots), -1)
    for shift in ((0, 0), (-0.5, -0.5), (-0.5, 0.499), (0.499, -0.5), (0.499, 0.499)):
        nodes = np.flatnonzero(seeds < 0)
        columns, rows = (spots[nodes] + shift + 1).astype(np.int64).T
        fits = roomy[rows, columns]
        nodes, columns, rows = nodes[fits], columns[fits], rows[fits]
        ends = np.column_stack((spots[nodes], columns - 0.5, rows - 0.5)).reshape(-1, 2)
        clear = drivable(floor, ends, np.arange(len(ends)), radius)
        seeds[nodes[clear]] = (rows * roomy.shape[1] + columns)[clear]
    # A newer node takes a pixel over, so that no second one is ever put there.
    nodes = np.flatnonzero(seeds >= 0)[::-1]
    pixels, first = np.unique(seeds[nodes], return_index=True)
    return pixels, nodes[first]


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
