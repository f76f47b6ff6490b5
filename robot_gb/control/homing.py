"""The quickest ways between a dock and every node."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Ints, Mask, Sparse, frozen_csr, read_only

NEVER = 2**61


@dataclass(frozen=True, eq=False)
class Homing:
    dock: int
    to_dock: Ints
    """The rounds from each node until the arrival at the dock, or `NEVER`."""
    from_dock: Ints
    _after: Indices
    _before: Indices

    @classmethod
    def of(cls, moves: Sparse, rounds: Ints, dock: int, closed: Collection[int] = ()) -> "Homing":
        """`rounds` are those of each move. No way enters a `closed` node other than the dock."""
        shut = np.zeros(moves.shape[0], bool)
        shut[list(closed)], shut[dock] = True, False
        return Ways(moves, np.where(shut[moves.indices], np.inf, rounds)).homing(dock)

    def way_home(self, node: int) -> list[int]:
        """The nodes entered from `node` on, the dock last."""
        return self._chain(node, self._after)[1:]

    def way_out(self, node: int) -> list[int]:
        """The nodes entered from the dock on, `node` last."""
        return self._chain(node, self._before)[-2::-1]

    def _chain(self, node: int, links: Indices) -> list[int]:
        chain = [node]
        while (node := int(links[node])) >= 0:
            chain.append(node)
        return chain


class Ways:
    """A map's moves by their rounds, made ready once for any number of docks."""

    def __init__(self, moves: Sparse, rounds: Ints | Floats) -> None:
        self._out = out = frozen_csr(rounds.astype(np.float64), moves.indices, moves.indptr)
        back = out.tocsc().transpose()
        pairs = (out.indptr, back.indptr), (out.indices, back.indices), (out.data, back.data)
        self._back = None if all(np.array_equal(*pair) for pair in pairs) else back

    def homing(self, dock: int, limit: float = np.inf) -> Homing:
        """A way of over `limit` rounds is not sought, and counts as `NEVER`."""
        from_dock, before = _search(self._out, dock, limit)
        if self._back is None:  # every way is as long in both directions
            return Homing(dock, from_dock, from_dock, before, before)
        to_dock, after = _search(self._back, dock, limit)
        return Homing(dock, to_dock, from_dock, after, before)

    def in_reach(self, dock: int, longest: int) -> Mask:
        """The nodes to which the way out and back takes no more than `longest` rounds."""
        homing = self.homing(dock, max(0, longest if self._back is not None else longest // 2))
        return np.asarray(homing.from_dock + homing.to_dock <= longest)


def _search(graph: Sparse, dock: int, limit: float) -> tuple[Ints, Indices]:
    from scipy.sparse.csgraph import dijkstra

    rounds, links, _ = dijkstra(graph, True, [dock], True, limit=limit, min_only=True)
    return read_only(np.minimum(rounds, NEVER).astype(np.int64)), links
