"""One robot that never rests."""

import numpy as np

from robot_gb import Belief, Mission
from robot_gb.base.arrays import Ints
from robot_gb_controllers.sweep.circuit import Circuit
from robot_gb_controllers.sweep.sweeper import Sweeper


class Alone(Sweeper):
    """It follows the lap."""

    _place: int | None = None

    @classmethod
    def sure_wait(cls, mission: Mission, robots: int) -> int:
        return Circuit.of(mission).rounds

    def route(self, belief: Belief, moves: int, max_wait: int | None = None) -> Ints:
        way = np.zeros(0, np.int64)
        if self._place is None:
            self._place = self._best_place(belief.node)
            way = self._ways.between(belief.node, self.circuit.lap[self._place])
        self._place += moves
        return np.concatenate([way, self.circuit.after(self._place - moves, moves)])

    def pause(self) -> None:
        self._place = None

    def _best_place(self, node: int) -> int:
        """Where to join the lap, to keep the longest wait shortest.

        That is where the robot stands, unless an earlier run has left off somewhere else.
        """
        lap, longest = self.circuit.lap, self.circuit.longest_waits(self.bookings.last_visit)
        if self._is_chained:
            return int((longest + self._rounds_from(node)[lap]).argmin())
        passes = np.flatnonzero(lap == node)
        return int(passes[longest[passes].argmin()])
