"""One decision: price what is unknown, and choose the route that pays best."""

from typing import NamedTuple

import numpy as np

from robot_gb import Belief, Mission
from robot_gb_controllers.scout.field import Commute, Field
from robot_gb_controllers.scout.reach import Reach
from robot_gb_controllers.scout.route import Routes, Time, Trip
from robot_gb_controllers.scout.team import Claims, Shares
from robot_gb_controllers.scout.value import Appraiser


class Choice(NamedTuple):
    trip: Trip
    looking: bool
    """Whether it is for what there is to learn, and not for the reward."""


class Search:
    """Robots that have the same knowledge and the same dock share one."""

    def __init__(self, mission: Mission, field: Field, appraiser: Appraiser, robot: int) -> None:
        self._mission, self.field, self.appraiser = mission, field, appraiser
        self.routes = Routes(mission, field, appraiser, robot)
        self._reach, self._shares = Reach(mission.size, field.tuning), Shares(mission, field)
        self._duty = mission.fleet.working_share

    def choose(self, belief: Belief, claims: Claims) -> Choice | None:
        """None if there is time for nothing but the way to the dock."""
        mission, field, routes = self._mission, self.field, self.routes
        sortie = belief.deadline - belief.rounds
        time = Time(max(sortie, int((mission.horizon - belief.rounds) * self._duty)), sortie)
        if mission.fleet.docks and belief.node == mission.fleet.docks[belief.robot]:
            field.commute = self._commute(belief.node)
        if self._shares.keeps_place(belief.node, claims):
            routes.grow(belief.node, 1)
            return Choice(Trip(belief.node, sortie), looking=False)
        with field.without(claims.taken):
            for most in self._reach.widening(belief.rounds):
                routes.grow(belief.node, most)
                for target in self.appraiser.targets(routes.nodes, time.left, claims):
                    barred = self._shares.barred(belief.node, routes.cost, target, claims)
                    if trip := routes.best(target, time, barred):
                        return Choice(trip, looking=True)
            trip = routes.to_stay(time)
        return Choice(trip, looking=False) if trip else None

    def _commute(self, dock: int) -> Commute:
        """The way home is taken to pay as much as the way out."""
        mission, routes = self._mission, self.routes
        longest = min(mission.fleet.longest_sortie, mission.horizon)
        top = routes.grow(dock, mission.size)
        share = 1 - (routes.rounds + routes.to_dock) / longest
        earned = 2 * (top * routes.rounds - routes.cost) / longest
        return Commute(share.clip(1 / longest), np.where(share > 0, earned, 0.0))
