"""G_c: the places of a map, and the moves between them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from robot_gb.arrays import Floats, Indices, Sparse, frozen_csr, read_only, row_of_entries
from robot_gb.floor import Floor


@dataclass(frozen=True, eq=False)
class World:
    """Nodes are indices from 0; `ids` holds the map's own names for them.

    Staying is always allowed, so `moves` has no self-loops. Its entries are all 1, and what is known
    of each edge lies beside it in the order of `moves.indices`, where a zero cannot get lost.
    """

    ids: Sequence[str]
    moves: Sparse
    lengths: Floats
    """Metres per edge; 1 on a map without coordinates."""
    costs: Floats
    """The map's own switching cost per edge."""
    xy: Floats | None = None
    """Positions in the map's own frame, as they are logged: metres, or longitude and latitude."""
    points: Floats | None = None
    """Positions in metres. They differ from `xy` only on a geographic map."""
    projection: str | None = None
    """On a geographic map, the PROJ string that takes `xy` to `points`."""
    floor: Floor | None = None
    cell: float | None = None
    """On a grid, the side of a cell in metres."""
    rooms: Sequence[str] | None = None
    """The name of each node's room or town, or an empty one."""

    @classmethod
    def from_edges(
        cls,
        ids: Sequence[str],
        sources: ArrayLike,
        targets: ArrayLike,
        *,
        two_way: bool = True,
        costs: ArrayLike | None = None,
        xy: Floats | None = None,
        floor: Floor | None = None,
        cell: float | None = None,
        rooms: Sequence[str] | None = None,
    ) -> "World":
        """Self-loops are dropped, and of parallel edges the cheapest is kept."""
        tails, heads = np.asarray(sources, np.int64), np.asarray(targets, np.int64)
        prices = np.zeros(len(tails)) if costs is None else np.asarray(costs, np.float64)
        if two_way:
            tails, heads, prices = np.r_[tails, heads], np.r_[heads, tails], np.r_[prices, prices]
        keys = tails * len(ids) + heads
        order = np.argsort(keys) if costs is None else np.lexsort((prices, keys))
        order = order[(np.diff(keys[order], prepend=-1) != 0) & (tails != heads)[order]]
        tails, heads = tails[order], heads[order]
        indptr = np.r_[0, np.cumsum(np.bincount(tails, minlength=len(ids)))]
        lengths = np.ones(len(tails)) if xy is None else np.hypot(*(xy[tails] - xy[heads]).T)
        moves = frozen_csr(np.ones(len(tails)), heads, indptr)
        return cls(ids, moves, lengths, prices[order], xy, xy, None, floor, cell, rooms)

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

    def neighbours(self, node: int) -> Indices:
        """Where one move leads, in rising order."""
        return self.moves.indices[self.moves.indptr[node] : self.moves.indptr[node + 1]]

    def part(self, nodes: Indices) -> "World":
        """The world of just these nodes, which are given in rising order."""
        renumbered = np.full(self.size, -1)
        renumbered[nodes] = np.arange(len(nodes))
        tails, heads = renumbered[row_of_entries(self.moves)], renumbered[self.moves.indices]
        kept = (tails >= 0) & (heads >= 0)
        indptr = np.r_[0, np.cumsum(np.bincount(tails[kept], minlength=len(nodes)))]
        chosen = nodes.tolist()
        return replace(
            self,
            ids=[self.ids[node] for node in chosen],
            moves=frozen_csr(self.moves.data[kept], heads[kept], indptr),
            lengths=self.lengths[kept],
            costs=self.costs[kept],
            xy=None if self.xy is None else self.xy[nodes],
            points=None if self.points is None else self.points[nodes],
            rooms=None if self.rooms is None else [self.rooms[node] for node in chosen],
        )
