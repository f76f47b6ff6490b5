"""One robot's view of a run: what is known of the map, and its own place and clock."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Mask
from robot_gb.rewards.knowledge import Knowledge, Snapshot
from robot_gb.rewards.observation import WORK, Observation


class Team:
    """Where a run's robots are and are going. Each array has an entry for each robot."""

    def __init__(self, starts: Sequence[int]) -> None:
        self.size = len(starts)
        self.nodes: Ints = np.array(starts, np.int64)
        """Where each is, or last was if it is under way."""
        self.goals: Ints = self.nodes.copy()
        """Where its plan ends."""
        self.states: Ints = np.full(self.size, WORK)
        """Indices into `STATE_NAMES`."""
        self.shared: dict[Any, Any] = {}
        """For the controllers' own use. All robots see the same one, and a swap empties it."""
        self._turn = 0

    def begin_turn(self, round: int) -> None:
        """A robot's node starts the controller that plays from `round` on."""
        if round > self._turn:
            self._turn, self.shared = round, {}

    @property
    def working(self) -> Mask:
        """Which are neither lost, nor docked or on their way to the dock."""
        return np.asarray(self.states == WORK)


class Belief:
    """Read-only arrays with an entry per node. They follow the run, so read them at any time.

    Rewards are on the unit scale, on which the mission's reward range runs from 0 to 1. That is
    why a user's units never change a route.
    """

    count: Ints
    """Samples observed."""
    mean: Floats
    """Their mean, or 0 where there are none."""
    deviations: Floats
    """The sum of their squared deviations from that mean."""
    own_count: Ints
    """Samples observed while at the node itself."""
    own_mean: Floats
    visits: Ints
    """Rounds spent at the node."""
    last_visit: Ints
    """The last round spent there, or 0."""
    node: int
    """Where the robot is."""
    rounds: int
    """Rounds so far."""
    charge: float
    """The share of the battery that is left; always 1 without a battery."""
    deadline: int
    """The round by whose end the robot must be at its dock; the horizon if it has none."""
    robot: int
    """Its number in the team, from 0."""

    def __init__(
        self, knowledge: Knowledge, node: int, robot: int = 0, team: Team | None = None
    ) -> None:
        self.knowledge, self.node, self.rounds = knowledge, node, 0
        self.robot, self._team = robot, team or Team([node])
        self.charge, self.deadline = 1.0, 0
        self.count, self.own_count = knowledge.count, knowledge.own_count
        self.mean, self.own_mean = knowledge.mean, knowledge.own_mean
        self.visits, self.last_visit = knowledge.visits, knowledge.last_visit
        self.deviations, self.low, self.span = knowledge.deviations, knowledge.low, knowledge.span

    def update(self, observation: Observation) -> None:
        """Take in at least one of this robot's legs. Only the controller node calls this."""
        self.node, self.rounds = self.knowledge.absorb(observation)

    @property
    def team(self) -> Team:
        """All the robots that share this knowledge, this one among them."""
        self._team.nodes[self.robot] = self.node
        return self._team

    @property
    def unobserved(self) -> int:
        """How many nodes have no sample."""
        return self.knowledge.unobserved

    @property
    def top_mean(self) -> float:
        """`mean.max()`, mostly without a pass over the map."""
        return self.knowledge.top_mean()

    def noise(self) -> float:
        """The standard deviation of a sample, pooled over nodes; NaN until one has two samples."""
        return self.knowledge.noise()

    def best_place(self) -> int | None:
        """The node with the highest lower bound, so that one lucky sample does not win."""
        observed = np.flatnonzero(self.count)
        if not len(observed):
            return None
        margin = np.nan_to_num(self.noise()) * np.sqrt(
            2 * np.log(len(observed) + 1) / self.count[observed]
        )
        return int(observed[np.argmax(self.mean[observed] - margin)])

    def estimates(self) -> Floats:
        """The means in the user's units, NaN where there is no sample."""
        return self.knowledge.estimates()

    def snapshot(self) -> Snapshot:
        return {**self.knowledge.snapshot(), "place": np.array([self.node, self.rounds])}

    def restore(self, snapshot: Snapshot) -> None:
        self.knowledge.restore(snapshot)
        self.node, self.rounds = snapshot["place"].tolist()
