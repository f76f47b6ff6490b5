"""What a controller is told: the map, the sensor and the terms of the run, but no rewards."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Sparse, frozen_csr, private_copy, read_only
from robot_gb.control.plan import Notes, Plan
from robot_gb.graph.hops import Hops
from robot_gb.graph.ossp import Ossp
from robot_gb.graph.world import World
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.fixed import Fixed
from robot_gb.rewards.model import RewardModel


@dataclass(frozen=True, eq=False)
class Mission:
    """Read-only. Graphs are CSR arrays with sorted indices."""

    world: World
    """G_c, and the positions."""
    detection: Sparse
    """P, whose stored entries are the edges of G_r: row i holds what a round at i may observe."""
    horizon: int
    switch_costs: Floats
    """The cost of each edge of `world.moves`, on the belief's unit scale."""
    reward_range: tuple[float, float] = (0.0, 1.0)
    dynamics: str = "fixed"
    """The reward model's name."""
    model: type[RewardModel] = Fixed
    """Its class, which holds none of its settings."""
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))
    """The controller's own generator. Use no other, and one seed gives one route."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "switch_costs", read_only(self.switch_costs))

    @property
    def size(self) -> int:
        return self.world.size

    @cached_property
    def ossp(self) -> Ossp:
        return Ossp(self.world.moves, self.switch_costs)

    @cached_property
    def hops(self) -> Hops:
        return Hops(self.world.moves)

    @cached_property
    def observers(self) -> Sparse:
        """P transposed: row j holds the nodes from which j may be observed."""
        columns = self.detection.tocsc()
        return frozen_csr(columns.data, columns.indices, columns.indptr)

    def in_view(self, node: int) -> Indices:
        """What a round at `node` may observe, itself included."""
        indptr = self.detection.indptr
        return self.detection.indices[indptr[node] : indptr[node + 1]]

    def route(self, belief: Belief, goal: int, stay: int = 0, notes: Notes | None = None) -> Plan:
        """OSSP to `goal` under the belief's means, and `stay` more rounds there."""
        path = self.ossp.route(belief.node, goal, belief.mean, belief.top_mean)
        if not stay:
            return Plan(path, None, notes)
        return Plan([*path.tolist(), goal], [1] * len(path) + [stay], notes)

    def new_belief(self, start: int) -> Belief:
        """That of a robot at node `start` which has seen nothing."""
        return Belief(self.model.knowledge(self.size, self.reward_range), start)

    def copy(self) -> "Mission":
        """The same mission on arrays of its own, so that no change to it reaches another run."""
        world, detection, costs = private_copy(
            (replace(self.world), self.detection, self.switch_costs)
        )
        return replace(self, world=world, detection=detection, switch_costs=costs)


Dynamics = str
