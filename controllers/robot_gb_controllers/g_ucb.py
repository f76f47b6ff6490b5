"""G-UCB, from Zhang, Johansson and Li, "Multi-armed Bandit Learning on a Graph", CISS 2023."""

import math

import numpy as np

from robot_gb import Belief, Mission
from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.settings import NonNegative
from robot_gb_controllers.bounds import fill_bounds, finite_top
from robot_gb_controllers.ucb_gg import UcbGG


class GUcb(UcbGG):
    """Goes to the place that might be the best, trusting only what it measures on the spot."""

    scale: NonNegative = math.sqrt(2)
    """Multiplies the confidence radius, sqrt(log t / n)."""

    def evidence(self, belief: Belief) -> tuple[Floats, Ints]:
        return belief.own_mean, belief.own_count

    def path(self, mission: Mission, belief: Belief, goal: int) -> Ints:
        bounds = np.empty(mission.size)
        fill_bounds(*self.evidence(belief), self.scale, belief.rounds, bounds)
        return mission.ossp.route(belief.node, goal, bounds, finite_top(bounds))
