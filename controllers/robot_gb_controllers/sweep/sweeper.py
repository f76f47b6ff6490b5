"""What the three ways of sweeping have in common."""

import math
from abc import ABC, abstractmethod

from scipy.sparse.csgraph import dijkstra

from robot_gb import Belief, Mission
from robot_gb.base.arrays import Floats, Ints
from robot_gb_controllers.roads import QuickestWays, move_times
from robot_gb_controllers.sweep.bookings import Bookings
from robot_gb_controllers.sweep.circuit import Circuit


class Sweeper(ABC):
    """One serves a whole team. `patrol` sweeps too, at times, and so keeps its `max_wait`."""

    def __init__(self, mission: Mission, belief: Belief) -> None:
        self.circuit, self.bookings = Circuit.of(mission), Bookings(mission, belief)
        self._mission, self._ways = mission, QuickestWays(mission.hops, mission.size)
        self._is_chained = bool(belief.last_visit.min() < 0)

    @abstractmethod
    def route(self, belief: Belief, moves: int, max_wait: int | None = None) -> Ints:
        """This robot's next nodes, about so many. No nodes send it to its dock."""

    @classmethod
    @abstractmethod
    def sure_wait(cls, mission: Mission, robots: int) -> int:
        """The longest that a node can wait while so many robots sweep."""

    def pause(self) -> None:  # noqa: B027, since a rota has no place to forget
        """A robot does something else."""

    def may_pause(self, until: int, max_wait: int) -> bool:
        """Whether sweeping from that round on, from anywhere, would reach every node in time."""
        sure = self.sure_wait(self._mission, len(self.bookings.present))
        if self._is_chained:
            sure += self._restarts(sure) * farthest(self._mission)
        return bool(until + sure - self.bookings.last_visit.min() <= max_wait)

    def cycle(self) -> float:
        """The usual rounds between two sweeps of a node, rests included."""
        return self.circuit.rounds / len(self.bookings.present)

    def _restarts(self, rounds: int) -> int:
        """How many runs like this one may begin while so many rounds of sweeping are done."""
        return 1 + rounds // max(1, self._mission.horizon - farthest(self._mission))

    def _rounds_from(self, node: int, most: float = math.inf) -> Floats:
        """To each node; infinite beyond `most`."""
        return dijkstra(move_times(self._mission), indices=[node], limit=most).ravel()


def farthest(mission: Mission) -> int:
    """No quickest way takes more rounds than this, which is one by way of a central node."""

    def measure() -> int:
        times = move_times(mission)
        there = dijkstra(times, indices=[int(dijkstra(times, indices=[0]).argmax())])
        back = dijkstra(times, indices=[int(there.argmax())])
        centre = [int((there.clip(back)).argmin())]
        return int(dijkstra(times, indices=centre).max() + dijkstra(times.T, indices=centre).max())

    return mission.once(farthest, measure)
