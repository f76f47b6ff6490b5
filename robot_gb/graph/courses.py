"""The lines along which the robot moves, for drawing and exporting them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot_gb.base.arrays import Floats, Ints, row_of_entries
from robot_gb.graph.geography import to_points
from robot_gb.graph.lines import Lines, straight_lengths
from robot_gb.graph.world import World

Nodes = NDArray[np.integer[Any]]


class Pieces(NamedTuple):
    """Moves cut into straight pieces."""

    corners: Floats
    """The nodes, then the bends."""
    nodes: Nodes
    """For each corner, the nearer end of its move."""
    starts: Nodes
    ends: Nodes
    """Of each piece, as indices into `corners`."""
    moves: Nodes
    """Which of the moves each piece belongs to."""


class Courses:
    """`points` are the nodes in some frame, and `convert` takes the map's own frame to it."""

    def __init__(
        self, world: World, points: Floats, convert: Callable[[World, Floats], Floats] = to_points
    ) -> None:
        self.points = points
        self._bends = None
        if world.bends is not None:
            tails = row_of_entries(world.moves).astype(np.int64)
            self._keys = tails * world.size + world.moves.indices
            # One more line, an empty one, serves the stays, and a real robot's jumps.
            indptr = np.r_[world.bends.indptr, world.bends.indptr[-1]]
            self._bends = replace(world.bends, xy=convert(world, world.bends.xy), indptr=indptr)

    def bends(self, tails: Nodes, heads: Nodes) -> Lines:
        """What each move passes on its way. Where no edge joins the two nodes, nothing."""
        if self._bends is None:
            return Lines(np.zeros((0, 2)), np.zeros(len(tails) + 1, np.int64))
        keys = tails.astype(np.int64) * len(self.points) + heads
        edges = np.searchsorted(self._keys, keys)
        edges[self._keys.take(edges, mode="clip") != keys] = len(self._keys)
        return self._bends.take(edges)

    def path(self, nodes: Nodes) -> tuple[Floats, Ints]:
        """The line through these nodes, and where in it each of them is."""
        if self._bends is None:
            return self.points[nodes], np.arange(len(nodes))
        bends = self.bends(nodes[:-1], nodes[1:])
        places = bends.indptr + np.arange(len(nodes))
        line = np.empty((len(nodes) + len(bends.xy), 2))
        line[places] = self.points[nodes]
        line[np.arange(len(bends.xy)) + bends.owners + 1] = bends.xy
        return line, places

    def pieces(self, tails: Nodes, heads: Nodes) -> Pieces:
        nodes, moves = np.arange(len(self.points)), np.arange(len(tails))
        if self._bends is None:
            return Pieces(self.points, nodes, tails, heads, moves)
        bends = self.bends(tails, heads)
        inner, owners = len(nodes) + np.arange(len(bends.xy)), bends.owners
        to_tail, to_head = (
            straight_lengths(bends.xy, self.points[ends[owners]]) for ends in (tails, heads)
        )
        return Pieces(
            np.r_[self.points, bends.xy],
            np.r_[nodes, np.where(to_tail <= to_head, tails[owners], heads[owners])],
            np.insert(inner, bends.indptr[:-1], tails),
            np.insert(inner, bends.indptr[1:], heads),
            moves.repeat(bends.counts + 1),
        )

    def retraced(self, tails: Nodes, heads: Nodes) -> NDArray[np.bool_]:
        """Whether the way back from each head runs along the same line as the way there."""
        there, back = self.bends(tails, heads), self.bends(heads, tails)
        same: NDArray[np.bool_] = there.counts == back.counts
        alike = np.flatnonzero(same)
        there, back = there.take(alike), back.take(alike, backwards=True)
        same[alike[there.owners[(there.xy != back.xy).any(axis=1)]]] = False
        return same


def split_line(line: Floats, share: float) -> tuple[Floats, Floats]:
    """The line up to this share of its length, and from there on."""
    along = np.r_[0, straight_lengths(line[:-1], line[1:]).cumsum()]
    cut = [np.interp(share * along[-1], along, axis) for axis in line.T]
    passed = np.searchsorted(along, share * along[-1], "right")
    return np.vstack([line[:passed], cut]), np.vstack([cut, line[passed:]])
