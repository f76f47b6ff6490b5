"""Tabular Q-learning (Sutton and Barto, 2018), as Gong and Zhang, AAAI 2025, set it."""

import math
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from robot_gb import Belief, Controller, Mission, Plan
from robot_gb.base.settings import Probability
from robot_gb_controllers.steps import Steps, chances, choices_at


class QLearning(Controller):
    """Learns a value per node and move, exploring with chance min(1, 2|V| / sqrt(t))."""

    rate: Probability = 0.5
    """How far a value moves towards each new estimate of it."""
    discount: Probability = 0.9
    """The weight of the next round against this one."""

    def plans(self, mission: Mission, belief: Belief) -> Iterator[Plan]:
        choices = choices_at(mission)
        values = cache(lambda node: [0.0] * len(choices(node)))
        counts, means = belief.own_count.data, belief.own_mean.data
        steps, reach = Steps(), 2 * mission.size
        rate, discount = self.rate, self.discount
        travel = _travel_at(mission)
        # t counts its choices: rounds under way or at the dock teach it nothing.
        played = min(belief.rounds, int(belief.visits.sum()))
        for t, chance in enumerate(chances(mission), played):
            here = belief.node
            row = values(here)
            exploring = min(1.0, reach / math.sqrt(max(2, t)))
            # Given that it explores, `chance / exploring` is as good as a new draw.
            move = int(chance / exploring * len(row)) if chance < exploring else row.index(max(row))
            node = choices(here)[move]
            count, mean = counts[node], means[node]
            yield steps[node]
            if (added := counts[node] - count) > 0:  # it learns only from a reward that it observed
                reward = mean + (means[node] - mean) * counts[node] / added
                worth = reward + discount * max(values(node))
                if travel:
                    worth *= discount ** travel(here)[move]
                row[move] += rate * (worth - row[move])


def _travel_at(mission: Mission) -> Callable[[int], list[int]] | None:
    """For a node: the rounds under way to each of `choices_at`, if any move has some."""
    travel, moves = mission.travel, mission.world.moves
    if travel is None:
        return None

    @cache
    def at(node: int) -> list[int]:
        own = slice(*moves.indptr[node : node + 2])
        return list(np.insert(travel[own], moves.indices[own].searchsorted(node), 0).tolist())

    return at
