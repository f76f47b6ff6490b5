"""UCB-GG, from Gong and Zhang, "Efficient Graph Bandit Learning with Side-Observations and
Switching Constraints", AAAI 2025."""

from collections.abc import Iterator

import numpy as np

from robot_gb import Belief, Mission, Plan, tour
from robot_gb.base.arrays import Floats, Ints
from robot_gb_controllers.bounds import BoundController, fill_bounds


class UcbGG(BoundController):
    """Goes to the place that might be the best, and stays until its samples have doubled."""

    def plans(self, mission: Mission, belief: Belief) -> Iterator[Plan]:
        if self.tour:
            yield from tour(mission, belief)
        mean, count = self.evidence(belief)
        bounds = np.empty(mission.size)
        nearest_first = not self.tour
        while True:
            if nearest_first and len(path := mission.hops.to_nearest_zero(belief.node, count)):
                wanted = int(path[-1])
            else:
                nearest_first = False
                fill_bounds(mean, count, self.scale, belief.rounds, bounds)
                wanted = int(bounds.argmax())
            chosen = self.choose(mission, belief, wanted)
            notes = {"wanted": wanted, "chosen": chosen}
            yield Plan(self.path(mission, belief, chosen), notes=notes)
            yield Plan.stay(chosen, max(1, int(count[wanted])), notes)

    def evidence(self, belief: Belief) -> tuple[Floats, Ints]:
        """The means and counts behind the bound."""
        return belief.mean, belief.count

    def choose(self, mission: Mission, belief: Belief, wanted: int) -> int:
        """Where to stand to learn about `wanted`."""
        return wanted

    def path(self, mission: Mission, belief: Belief, goal: int) -> Ints:
        return mission.ossp.route(belief.node, goal, belief.mean, belief.top_mean)
