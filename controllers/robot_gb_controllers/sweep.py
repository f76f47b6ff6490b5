"""What a robot vacuum does: a short lap over every node, in straight lanes, again and again."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from robot_gb import Belief, Controller, Mission, Plan
from robot_gb.base.arrays import Ints
from robot_gb_controllers.lap import shortest_lap

_PLAN_ROUNDS = 256


class Sweep(Controller):
    """Repeats the shortest lap over every node that it can find."""

    dynamics: ClassVar[tuple[str, ...]] = ("regrow",)

    def plans(self, mission: Mission, belief: Belief) -> Iterator[Plan]:
        circuit = Circuit(shortest_lap(mission.world))
        circuit.join(belief.node, belief.last_visit)
        notes = {"lap": f"{len(circuit.lap):,} rounds"}
        while True:
            yield Plan(circuit.follow(_PLAN_ROUNDS), notes=notes)


class Circuit:
    """A lap, and the robot's place on it."""

    def __init__(self, lap: Ints) -> None:
        self.lap, self._place = lap, 0
        visits = np.argsort(lap, kind="stable")
        nodes = lap[visits]
        next_lap = visits[np.searchsorted(nodes, nodes)] + len(lap)
        self.waits = np.empty_like(lap)
        """From each place on the lap, the rounds until it comes to that node again."""
        self.waits[visits] = np.where(np.diff(nodes, append=-1), next_lap, np.roll(visits, -1))
        self.waits -= np.arange(len(lap))

    def join(self, node: int, last_visit: Ints) -> None:
        """Where the lap passes `node` twice, take the pass that keeps the longest wait shortest."""
        places = np.arange(len(self.lap))
        # Going on from place k, a node is next reached at the return of its last place up to k.
        ends = places + self.waits - last_visit[self.lap]
        longest = np.maximum(np.maximum.accumulate(ends), ends.max() - len(self.lap)) - places
        passes = np.flatnonzero(self.lap == node)
        self._place = int(passes[longest[passes].argmin()])

    def follow(self, rounds: int) -> Ints:
        """The next nodes, one a round."""
        first, self._place = self._place + 1, self._place + rounds
        return self.lap[np.arange(first, first + rounds) % len(self.lap)]
