"""The quickest ways between a dock and every node."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from robot_gb.base.arrays import Indices, Ints, Sparse, frozen_csr, read_only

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
        from scipy.sparse.csgraph import dijkstra

        shut = np.zeros(moves.shape[0], bool)
        shut[list(closed)], shut[dock] = True, False
        costs = np.where(shut[moves.indices], np.inf, rounds).astype(np.float64)
        graph = frozen_csr(costs, moves.indices, moves.indptr)
        back, after, _ = dijkstra(graph.tocsc().transpose(), True, [dock], True, min_only=True)
        out, before, _ = dijkstra(graph, True, [dock], True, min_only=True)
        to_dock, from_dock = (read_only(np.minimum(t, NEVER).astype(np.int64)) for t in (back, out))
        return cls(dock, to_dock, from_dock, after, before)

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
