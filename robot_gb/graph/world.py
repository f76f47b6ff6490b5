"""G_c: the places of a map, and the moves between them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from robot_gb.base.arrays import (
    Floats,
    Indices,
    Ints,
    Mask,
    Sparse,
    frozen_csr,
    read_only,
    row_of_entries,
)
from robot_gb.graph.floor import Floor
from robot_gb.graph.lines import Lines

OFF_MAP = -1
"""In place of a node, for a position that belongs to none."""


@dataclass(frozen=True, eq=False)
class World:
    """Nodes are indices from 0; `ids` holds the map's own names for them.

    Staying is always allowed, so `moves` has no self-loops. Its entries are all 1, and what is
    known of each edge lies beside it in the order of `moves.indices`, where no zero gets lost.
    """

    ids: Sequence[str]
    moves: Sparse
    lengths: Floats
    """Metres per edge; 1 on a map without coordinates."""
    costs: Floats
    """The map's own switching cost per edge."""
    xy: Floats | None = None
    """Positions in the map's own frame, as they are logged."""
    points: Floats | None = None
    """Positions in metres. They differ from `xy` where that is in degrees or another unit."""
    projection: str | None = None
    """On a map with a place on earth, the system of `points`, as pyproj reads it."""
    floor: Floor | None = None
    cell: float | None = None
    """On a grid, the side of a cell in metres."""
    rooms: Sequence[str] | None = None
    """The name of each node's room or town, or an empty one."""
    left_out: Sequence[str] = ()
    """The ids that the map file has besides, which tables may therefore mention."""
    left_out_points: Floats | None = None
    """Where those nodes are, in metres."""
    crs: str | None = None
    """The system or unit of `xy`, unless that is plain metres or WGS 84 degrees."""
    bends: Lines | None = None
    """Per edge, the points that it passes between its ends, in the frame of `xy`."""
    keepouts: Sequence[Sequence[Floats]] = ()
    """Polygons in the frame of `xy`. Each is its outline, then its holes, as closed rings."""

    @classmethod
    def from_edges(
        cls,
        ids: Sequence[str],
        sources: ArrayLike,
        targets: ArrayLike,
        *,
        two_way: bool = True,
        costs: ArrayLike | None = None,
        lengths: ArrayLike | None = None,
        xy: Floats | None = None,
        floor: Floor | None = None,
        cell: float | None = None,
        rooms: Sequence[str] | None = None,
        bends: Lines | None = None,
    ) -> "World":
        """Self-loops are dropped, and of parallel edges the cheapest, then shortest, is kept.

        An edge is as long as the line from its source through its `bends` to its target, unless
        `lengths` are given.
        """
        size = len(ids)
        tails, heads = np.asarray(sources, np.int64), np.asarray(targets, np.int64)
        keys = _edge_keys(tails, heads, size, two_way)
        if bends is not None and not len(bends.xy):
            bends = None
        if bends is not None and lengths is None:
            assert xy is not None
            lengths = bends.between(xy[tails], xy[heads]).lengths()
        # A row of cost and, if given, length for each key.
        known = np.zeros((0, 2))
        if costs is None and lengths is None:
            keys.sort()
        else:
            known = np.zeros((len(tails), 2))
            known[:, 0] = 0 if costs is None else costs
            known[:, 1] = 0 if lengths is None else lengths
            known = np.tile(known, (1 + two_way, 1))
            order = _best_first(keys, known)
            keys, known = keys[order], known.take(order, axis=0)
        first = keys >= 0
        first[1:] &= keys[1:] != keys[:-1]
        if bends is not None:
            backwards, listed = np.divmod(order[first], len(tails))
            bends = bends.take(listed, backwards > 0)
        keys = keys if first.all() else keys[first]
        indptr = np.searchsorted(keys, np.arange(size + 1) * size)
        keys %= max(size, 1)
        moves = frozen_csr(np.ones(len(keys)), keys, indptr)
        prices = np.zeros(len(keys)) if costs is None else known[first, 0]
        if lengths is not None:
            metres = known[first, 1]
        elif xy is not None:
            across, up = (axis.repeat(np.diff(indptr)) - axis[keys] for axis in xy.T)
            metres = np.hypot(across, up)
        else:
            metres = moves.data
        return cls(ids, moves, metres, prices, xy, xy, None, floor, cell, rooms, bends=bends)

    def __post_init__(self) -> None:
        for name in ("lengths", "costs", "xy", "points"):
            if (array := getattr(self, name)) is not None:
                object.__setattr__(self, name, read_only(np.ascontiguousarray(array, np.float64)))

    @property
    def size(self) -> int:
        return len(self.ids)

    @cached_property
    def index(self) -> dict[str, int]:
        """The node that has each id."""
        return {name: node for node, name in enumerate(self.ids)}

    @property
    def all_points(self) -> Floats:
        """`points`, then `left_out_points`; empty on a map without coordinates."""
        known = [points for points in (self.points, self.left_out_points) if points is not None]
        return np.concatenate([np.zeros((0, 2)), *known])

    @cached_property
    def surroundings(self) -> tuple[Floats, Floats]:
        """Two corners of a box round `all_points`, with a margin of a tenth, or of one move."""
        low, high = np.array([(axis.min(), axis.max()) for axis in self.all_points.T]).T
        margin = max((high - low).max() / 10, self.lengths.max(initial=0), self.cell or 0)
        return low - margin, high + margin

    def reach(self) -> Floats:
        """How far from each node a position still belongs to it: a cell, or its longest edge."""
        reach = np.full(self.size, self.cell or 1e-6)
        if self.cell is None:
            for ends in row_of_entries(self.moves), self.moves.indices:
                np.maximum.at(reach, ends, self.lengths)
        return reach

    def distances(self) -> Sparse:
        """`lengths` for SciPy's graph searches, raised a little so that none looks missing."""
        return frozen_csr(self.lengths + 1e-9, self.moves.indices, self.moves.indptr)

    def neighbours(self, node: int) -> Indices:
        """The nodes that are one move from `node`, in rising order."""
        return self.moves.indices[self.moves.indptr[node] : self.moves.indptr[node + 1]]

    def edge_lines(self) -> Lines:
        """Every edge from its tail through its bends to its head, in the frame of `xy`."""
        assert self.xy is not None
        bends = self.bends or Lines.from_counts((), np.zeros(self.moves.nnz))
        return bends.between(self.xy[row_of_entries(self.moves)], self.xy[self.moves.indices])

    def part(self, nodes: Indices, edges: Mask | None = None) -> "World":
        """The world of just these nodes, in rising order, and of those `edges` between them."""
        renumbered = np.full(self.size, -1, np.int32)
        renumbered[nodes] = np.arange(len(nodes))
        tails, heads = renumbered[row_of_entries(self.moves)], renumbered[self.moves.indices]
        kept = (tails >= 0) & (heads >= 0) & (True if edges is None else edges)
        indptr = np.r_[0, np.cumsum(np.bincount(tails[kept], minlength=len(nodes)))]
        chosen = nodes.tolist()
        return replace(
            self,
            ids=[self.ids[node] for node in chosen],
            moves=frozen_csr(self.moves.data[kept], heads[kept], indptr),
            lengths=self.lengths[kept],
            costs=self.costs[kept],
            bends=None if self.bends is None else self.bends.take(np.flatnonzero(kept)),
            xy=None if self.xy is None else self.xy[nodes],
            points=None if self.points is None else self.points[nodes],
            rooms=None if self.rooms is None else [self.rooms[node] for node in chosen],
            left_out=[*compress(self.ids, (renumbered < 0).tolist()), *self.left_out],
            left_out_points=None if self.points is None else np.delete(self.all_points, nodes, 0),
        )


def _best_first(keys: Ints, known: Floats) -> Ints:
    """The order of the keys, and among equal ones that of the rows of `known`."""
    order = keys.argsort()
    repeats = np.flatnonzero(np.diff(keys[order]) == 0)
    places = np.union1d(repeats, repeats + 1)
    tied = order[places]
    order[places] = tied[np.lexsort((tied, known[tied, 1], known[tied, 0], keys[tied]))]
    return order


def _edge_keys(tails: Ints, heads: Ints, size: int, two_way: bool) -> Ints:
    """`tail * size + head`, or -1 for a self-loop; if `two_way`, the ways back follow."""
    keys = np.empty((1 + two_way, len(tails)), np.int64)
    # In place, as fresh memory costs a large map more than the arithmetic does.
    for row, (start, end) in zip(keys, [(tails, heads), (heads, tails)], strict=False):
        np.multiply(start, size, out=row)
        row += end
    keys[:, tails == heads] = -1
    return keys.ravel()
