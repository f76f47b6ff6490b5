"""Multi-G-UCB, from Paschalidis, Zhang and Li, "Cooperative Multi-Agent Graph Bandits: UCB
Algorithm and Regret Analysis", arXiv 2401.10383, for nodes that pay once a round."""

import math
from collections.abc import Iterator

import numpy as np

from robot_gb import Belief, Controller, Mission, Plan
from robot_gb.base.arrays import Floats, Ints, Mask
from robot_gb.base.settings import NonNegative
from robot_gb.control.tour import tour
from robot_gb_controllers.bounds import fill_bounds, finite_top
from robot_gb_controllers.roads import arrivals


class MultiGUcb(Controller):
    """Sends a team to the places that might be the best, one robot to each."""

    scale: NonNegative = math.sqrt(2)
    """Multiplies the confidence radius, sqrt(log t / n)."""

    def plans(self, mission: Mission, belief: Belief) -> Iterator[Plan]:
        yield from tour(mission, belief)
        shared = belief.team.shared
        episodes = shared.get(_Episodes) or _Episodes(mission, self.scale)
        shared[_Episodes], episodes.members[belief.robot] = episodes, True
        to_dock = mission.homing(belief.robot).to_dock if mission.fleet.docks else None
        while True:
            # A stay ends with the sortie, so that the robot comes back to the episode of the day.
            spare = belief.deadline - belief.rounds
            if to_dock is not None and (spare := spare - int(to_dock[belief.node])) <= 0:
                yield Plan.dock()
                continue
            goal = episodes.goal_of(belief)
            if goal == belief.node:
                yield Plan.stay(goal, min(episodes.end - belief.rounds, spare), {"chosen": goal})
            else:
                yield Plan(episodes.path(belief.node, goal), notes={"chosen": goal})


class _Episodes:
    """The team's plan. Whichever robot finds that an episode is over begins the next."""

    def __init__(self, mission: Mission, scale: float) -> None:
        self._mission, self._scale = mission, scale
        self.members = np.zeros(mission.fleet.count, bool)
        """The robots that have finished their part of the tour."""
        self.end = 0
        """The round in which the episode is next looked at."""
        self._bounds, self._top = np.empty(mission.size), 0.0
        self._goals: dict[int, int] = {}
        self._paths: dict[tuple[int, int], Ints] = {}
        # The least-sampled of the chosen nodes, its robot, and the count that ends the episode.
        self._scarcest = self._sampler = self._doubled = 0

    def goal_of(self, belief: Belief) -> int:
        if belief.rounds >= self.end:
            missing = self._doubled - int(belief.own_count[self._scarcest])
            if missing > 0 and self._present(belief)[self._sampler]:
                self.end = belief.rounds + missing
            else:
                self._begin(belief)
        if belief.robot not in self._goals:  # it was away when the episode began
            free = self._best(belief, 1, list(self._goals.values()))
            self._goals[belief.robot] = free[0] if free else belief.node
        return self._goals[belief.robot]

    def path(self, start: int, goal: int) -> Ints:
        if (start, goal) not in self._paths:
            self._paths[start, goal] = self._mission.ossp.route(
                start, goal, self._bounds, self._top
            )
        return self._paths[start, goal]

    def _present(self, belief: Belief) -> Mask:
        present = self.members & belief.team.working
        present[belief.robot] = True
        return present

    def _begin(self, belief: Belief) -> None:
        counts = belief.own_count
        fill_bounds(belief.own_mean, counts, self._scale, belief.rounds, self._bounds)
        self._top, self._paths = finite_top(self._bounds), {}
        robots, goals = self._present(belief).nonzero()[0].tolist(), belief.team.goals.tolist()
        starts = [belief.node if robot == belief.robot else goals[robot] for robot in robots]
        chosen = self._best(belief, len(robots), []) or starts[:1]
        goals = self._matched(starts, chosen)
        self._goals = dict(zip(robots, goals, strict=True))
        times = [self._rounds_to(start, goal) for start, goal in zip(starts, goals, strict=True)]
        self._scarcest = min(chosen, key=counts.item)
        place, count = goals.index(self._scarcest), counts.item(self._scarcest)
        self._sampler, self._doubled = robots[place], max(1, 2 * count)
        # The round of the arrival gives the first sample.
        self.end = belief.rounds + max(*times, max(1, times[place]) + max(1, count) - 1)

    def _rounds_to(self, start: int, goal: int) -> int:
        if start == goal:
            return 0
        mission, path = self._mission, self.path(start, goal)
        return len(path) if mission.travel is None else int(arrivals(mission, start, path)[-1])

    def _best(self, belief: Belief, most: int, taken: list[int]) -> list[int]:
        """The nodes with the highest bounds, but for those that other robots are heading for."""
        team, ranks = belief.team, -self._bounds
        ranks[taken + team.goals[team.working & ~self.members].tolist()] = np.inf
        best = ranks.argpartition(min(most, len(ranks)) - 1)[:most]
        return list(best[ranks[best] < np.inf].tolist())

    def _matched(self, starts: list[int], chosen: list[int]) -> list[int]:
        """Each robot's goal, at the least total cost. One that is left over stays where it is."""
        # Costs are those of shortest paths, so a robot loses nothing by keeping a chosen node.
        vacant, movers, goals = dict.fromkeys(chosen), [], starts.copy()
        for index, start in enumerate(starts):
            if start in vacant:
                del vacant[start]
            else:
                movers.append(index)
        nodes = list(vacant)
        if len(nodes) == len(movers) == 1:
            goals[movers[0]] = nodes[0]
        elif nodes:
            from scipy.optimize import linear_sum_assignment

            places = [starts[mover] for mover in movers]
            costs = {place: self._costs_from(place)[nodes] for place in set(places)}
            rows, columns = linear_sum_assignment([costs[place] for place in places])
            for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
                goals[movers[row]] = nodes[column]
        return goals

    def _costs_from(self, start: int) -> Floats:
        tree = self._mission.ossp.tree(start, self._mission.size, self._bounds, self._top)
        costs = np.empty(self._mission.size)
        costs[tree.nodes] = tree.costs
        return costs
