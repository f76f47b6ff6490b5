"""The visits that a team has made or planned."""

from functools import cache

import numpy as np

from robot_gb import Belief, Mission, Plan
from robot_gb.base.arrays import Ints
from robot_gb.control.fleet import Fleet
from robot_gb.control.plan import Notes
from robot_gb.rewards.observation import LOST
from robot_gb_controllers.roads import arrivals
from robot_gb_controllers.sweep.traffic import Traffic


def has_sorties(fleet: Fleet) -> bool:
    return bool(fleet.docks and (fleet.battery or fleet.shift))


class Bookings:
    """Planned visits count as made. So robots keep out of each other's way, and a node that a
    real robot cannot reach does not hold it up.
    """

    def __init__(self, mission: Mission, belief: Belief) -> None:
        self._mission, size = mission, belief.team.size
        self.last_visit = belief.last_visit.copy()
        """It may lie ahead."""
        self.ends = np.zeros(size, np.int64)
        """The round in which each robot's plan ends."""
        self.present = np.arange(size)
        """The robots that are not lost."""
        self.to_dock = cache(lambda robot: mission.homing(robot).to_dock)
        """For a robot, the rounds home from each node."""
        self._has_sorties = has_sorties(mission.fleet)
        self._roll = np.ones(size, bool).tobytes()
        self._routes = [np.zeros(0, np.int64)] * size
        self._traffic = Traffic(mission.size) if size > 1 else None
        # The round in which each robot would be home, if it turned there at the end of its plan.
        self._home = np.zeros(size, np.int64)

    def catch_up(self, belief: Belief) -> None:
        """Take in the visits that nobody planned, such as those on the way home."""
        np.maximum(self.last_visit, belief.last_visit, out=self.last_visit)
        if len(self.ends) == 1:
            np.minimum(self.last_visit, belief.rounds, out=self.last_visit)

    def call_the_roll(self, belief: Belief) -> bool:
        """Cancel what lost robots had planned. Returns whether one was lost, or has come back."""
        is_present = belief.team.states != LOST
        is_present[belief.robot] = True  # it may be only now back
        if (roll := is_present.tobytes()) == self._roll:
            return False
        present, self._roll = np.flatnonzero(is_present), roll
        for robot in np.setdiff1d(self.present, present):
            route, self.ends[robot] = self._routes[robot], 0
            self.last_visit[route] = belief.last_visit[route]
        self.present = present
        return True

    def free(self, belief: Belief, robot: int) -> tuple[int, int]:
        """Where and when a robot will next want a plan."""
        if robot != belief.robot and self.ends[robot] > belief.rounds:
            return int(self._routes[robot][-1]), int(self.ends[robot])
        return int(belief.team.nodes[robot]), belief.rounds

    def giving_way(self, belief: Belief, route: Ints) -> Ints:
        """The route, with waits for any robot that is booked to be in its way."""
        if not self._traffic:
            return route
        rounds = belief.rounds + arrivals(self._mission, belief.node, route)
        return self._traffic.giving_way(belief.node, route, rounds)

    def fitting(self, belief: Belief, route: Ints, deadline: int) -> Ints:
        """The rounds of the arrivals along a route, as far as the dock stays in reach."""
        rounds = belief.rounds + arrivals(self._mission, belief.node, route)
        if not (self._has_sorties and len(route)):
            return rounds
        to_dock = self.to_dock(belief.robot)
        if rounds[-1] + to_dock[route[-1]] <= deadline:
            return rounds
        return rounds[: np.searchsorted(rounds + to_dock[route], deadline, "right")]

    def home_in_turn(self, belief: Belief, route: Ints, rounds: Ints, deadline: int) -> Ints:
        """Cuts the `rounds` of `fitting` shorter, so that no two robots would get home together.

        Those that reach a dock in different rounds never meet on the quickest ways to it.
        """
        fit, docks = len(rounds), self._mission.fleet.docks
        if not (self._traffic and self._has_sorties and fit) or belief.node == docks[belief.robot]:
            return rounds
        to_dock = self.to_dock(belief.robot)
        if fit == len(route) and rounds[-1] + to_dock[route[-1]] < deadline - 2 * len(docks):
            return rounds
        is_rival = np.equal(docks, docks[belief.robot])
        is_rival[belief.robot] = False
        taken = set(self._home[is_rival].tolist())
        while fit and rounds[fit - 1] + to_dock[route[fit - 1]] in taken:
            fit -= 1
        return rounds[:fit]

    def book(self, belief: Belief, route: Ints, notes: Notes, rounds: Ints | None = None) -> Plan:
        """The plan for what fits of a route. If nothing does, the robot goes home.

        Give the `rounds` of `fitting`, if they are known.
        """
        rounds = self.fitting(belief, route, belief.deadline) if rounds is None else rounds
        if not len(rounds):
            return Plan.dock()
        route = self._routes[belief.robot] = route[: len(rounds)]
        np.maximum.at(self.last_visit, route, rounds)
        self.ends[belief.robot] = rounds[-1]
        if self._traffic:
            self._traffic.enter(route, rounds)
            if self._has_sorties:
                self._home[belief.robot] = rounds[-1] + self.to_dock(belief.robot)[route[-1]]
        return Plan(route, notes=notes)
