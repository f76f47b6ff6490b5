"""The cheapest ways from one node to all others, and the rounds that they take."""

from typing import NamedTuple

import numpy as np

from robot_gb import Mission
from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.jit import kernel
from robot_gb.graph.edges import Edges, find_edge
from robot_gb.graph.ossp import Tree


class CheapestWays(NamedTuple):
    """All but `order` are indexed by node."""

    order: Ints
    """The start, and then each node after the one that its way comes from."""
    before: Ints
    costs: Floats
    """The reward lost on the way, against earning the highest mean in every round."""
    rounds: Ints

    @classmethod
    def of(cls, mission: Mission, start: int, means: Floats, top: float) -> "CheapestWays":
        tree = mission.ossp.tree(start, mission.size, means, top)
        return cls(tree.nodes, *_by_node(tree, mission.edges, mission.move_rounds))

    def path(self, goal: int) -> list[int]:
        """The nodes entered on the way."""
        path = []
        while goal != self.order[0]:
            path.append(goal)
            goal = self.before.item(goal)
        return path[::-1]


@kernel
def _by_node(tree: Tree, edges: Edges, move_rounds: Ints) -> tuple[Ints, Floats, Ints]:
    size = len(tree.parent)
    before, costs, rounds = np.full(size, -1), np.zeros(size), np.zeros(size, np.int64)
    for index in range(1, len(tree.nodes)):
        node = tree.nodes[index]
        before[node], costs[node] = tree.parent[node], tree.costs[index]
        rounds[node] = rounds[before[node]] + move_rounds[find_edge(edges, before[node], node)]
    return before, costs, rounds
