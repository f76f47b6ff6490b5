"""What a controller is told: the map, the sensor and the terms of the run, but no rewards."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Ints, Sparse, frozen_csr, private_copy, read_only
from robot_gb.control.fleet import Fleet
from robot_gb.control.homing import Homing, Ways
from robot_gb.control.plan import Notes, Plan
from robot_gb.graph.edges import Edges
from robot_gb.graph.hops import Hops, hops_by_time
from robot_gb.graph.ossp import Ossp
from robot_gb.graph.world import World
from robot_gb.rewards.belief import Belief, Team
from robot_gb.rewards.fixed import Fixed
from robot_gb.rewards.model import RewardModel

_Made = TypeVar("_Made")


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
    fleet: Fleet = field(default_factory=Fleet)
    """The robots' number, clock, speed, battery, shift and docks."""
    per: float = 1.0
    """The rounds in which the user states a rate. The belief's rates are for one round."""
    _made: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "switch_costs", read_only(self.switch_costs))

    @property
    def size(self) -> int:
        return self.world.size

    @cached_property
    def edges(self) -> Edges:
        """G_c as kernels take it."""
        return self.once("edges", lambda: Edges.of(self.world.moves))

    @cached_property
    def move_rounds(self) -> Ints:
        """The rounds that each edge of `world.moves` takes: all 1, unless there is a speed."""
        return self.once("rounds", lambda: read_only(self.fleet.move_rounds(self.world.lengths)))

    @property
    def travel(self) -> Ints | None:
        """For each edge, the rounds under way before the arrival. None if no move has any."""

        def make() -> Ints | None:
            slow = self.fleet.speed and self.move_rounds.max(initial=1) > 1
            return read_only(self.move_rounds - 1) if slow else None

        return self.once("travel", make)

    @cached_property
    def ossp(self) -> Ossp:
        return self.once("ossp", lambda: Ossp(self.world.moves, self.switch_costs, self.travel))

    @cached_property
    def hops(self) -> Hops:
        return self.once("hops", lambda: hops_by_time(self.world.moves, self.travel))

    @cached_property
    def observers(self) -> Sparse:
        """P transposed: row j holds the nodes from which j may be observed."""

        def make() -> Sparse:
            columns = self.detection.tocsc()
            return frozen_csr(columns.data, columns.indices, columns.indptr)

        return self.once("observers", make)

    def homing(self, robot: int = 0) -> Homing:
        """The rounds from every node to a robot's dock and back, if `fleet.docks` has any."""
        dock = self.fleet.docks[robot]
        ways = self.once(Ways, lambda: Ways(self.world.moves, self.move_rounds))
        return self.once(dock, lambda: ways.homing(dock))

    def once(self, key: object, make: Callable[[], _Made]) -> _Made:
        """Return what `make` gives. It is called only for the first use of `key` in this run."""
        if key not in self._made:
            self._made[key] = make()
        return cast(_Made, self._made[key])

    def with_rng(self, rng: np.random.Generator) -> "Mission":
        """For another robot or controller of the same run."""
        object.__setattr__(twin := copy(self), "rng", rng)
        return twin

    def rescaled(self, low: float, high: float) -> "Mission":
        """With another range of the rewards, in whose units a move costs what it did."""
        costs = self.switch_costs * (self.reward_range[1] - self.reward_range[0]) / (high - low)
        return replace(self, reward_range=(low, high), switch_costs=costs)

    def in_view(self, node: int) -> Indices:
        """What a round at `node` may observe, itself included."""
        indptr = self.detection.indptr
        return self.detection.indices[indptr[node] : indptr[node + 1]]

    def route(self, belief: Belief, goal: int, stay: int = 0, notes: Notes | None = None) -> Plan:
        """Return the plan of the cheapest way (OSSP) to `goal` under the `belief`'s means.

        It ends with `stay` more rounds there, and carries `notes`.
        """
        path = self.ossp.route(belief.node, goal, belief.mean, belief.top_mean)
        if not stay:
            return Plan(path, None, notes)
        return Plan([*path.tolist(), goal], [1] * len(path) + [stay], notes)

    def new_belief(self, start: int) -> Belief:
        """That of robot 0, at node `start`, when nothing has been seen."""
        team = Team([start, *self.fleet.starts[1:]])
        knowledge = self.model.new_knowledge(self.size, self.reward_range, self.fleet.clock)
        belief = Belief(knowledge, start, 0, team)
        belief.deadline = self.horizon
        return belief

    def copy(self) -> "Mission":
        """The same mission on arrays of its own, so that no change to it reaches another run."""
        arrays = replace(self.world), self.detection, self.switch_costs
        world, detection, costs = private_copy(arrays)
        return replace(self, world=world, detection=detection, switch_costs=costs)
