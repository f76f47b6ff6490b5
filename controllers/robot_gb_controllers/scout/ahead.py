"""Scout for a robot that cannot decide on the way: it fixes each sortie before it sets out."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from typing import ClassVar

import numpy as np

from robot_gb import Belief, InputError, Mission, Plan
from robot_gb.base.arrays import Ints
from robot_gb.base.settings import Count, Probability
from robot_gb_controllers.scout.controller import Scout
from robot_gb_controllers.scout.field import Field
from robot_gb_controllers.scout.route import Time
from robot_gb_controllers.scout.search import Choice, Search
from robot_gb_controllers.scout.team import Claims
from robot_gb_controllers.scout.tuning import TUNING
from robot_gb_controllers.scout.value import Appraiser


class ScoutAhead(Scout):
    """Chains scout's trips, each valued for what those before it will leave unknown."""

    dynamics: ClassVar[tuple[str, ...]] = ("fixed", "drift")

    sorties: Count = 10
    """How many sorties are to profit from what this one learns, itself included."""
    looking: Probability | None = None
    """How much of a sortie may pass before the last look: half, or all of a survey."""

    def check(self, mission: Mission) -> None:
        if not mission.fleet.docks:
            raise InputError("controller: a sortie that is planned ahead needs a robot.dock")

    def plans(self, mission: Mission, belief: Belief) -> Iterator[Plan]:
        while True:
            desk = belief.team.shared.get(_Desk)
            if desk is None or desk.samples != belief.count.sum():
                desk = belief.team.shared[_Desk] = _Desk(self, mission, belief)
            deadline = belief.deadline
            yield desk.sortie(belief)
            if belief.deadline == deadline:  # or else it has been home since
                yield Plan.dock()


class _Desk:
    """The sorties that are planned on the same knowledge, by any robot of the team."""

    def __init__(self, settings: ScoutAhead, mission: Mission, belief: Belief) -> None:
        self.samples = belief.count.sum()
        # What the last sortie learns comes too late.
        usual = 0.5 * (settings.sorties > 1) if self.samples else 1.0
        self._looking = usual if settings.looking is None else settings.looking
        # As scout sees it, these sorties follow one another and then the run ends.
        longest = min(mission.fleet.longest_sortie, mission.horizon)
        fleet = replace(mission.fleet, battery=longest, reserve=0.0, recharge=0.0, shift=None)
        self._mission = mission = replace(mission, fleet=fleet, horizon=settings.sorties * longest)
        self._field = Field(mission, belief, TUNING, settings.surprises, settings.smoothing)
        self._appraiser = Appraiser(mission, self._field, settings.curiosity, settings.caution)
        self._visits = np.zeros(mission.size, np.int64)
        self._perches: dict[int, int] = {}

    def sortie(self, belief: Belief) -> Plan:
        """Trips to look, and then a stay. The node adds the way home."""
        visits = self._visits
        search = Search(self._mission, self._field, self._appraiser, belief.robot)
        self._perches.pop(belief.robot, None)
        taken = np.array(list(self._perches.values()), np.int64)
        then = copy(belief)
        then.rounds, then.deadline = 0, belief.deadline - belief.rounds
        nodes: list[int] = []
        stays: list[int] = []
        while choice := self._choose(search, then, taken):
            (goal, stay), looking = choice
            path = search.routes.path(goal)
            nodes += [*path, goal] if stay else path
            stays += [1] * len(path) + [stay] * (stay > 0)
            visits[path] += 1
            visits[goal] += stay
            then.node, then.rounds = goal, then.rounds + int(search.routes.rounds[goal]) + stay
            if not looking:
                self._perches[belief.robot] = goal
                break
        return Plan(nodes, stays)

    def _choose(self, search: Search, then: Belief, taken: Ints) -> Choice | None:
        nodes = np.flatnonzero(self._visits)
        may_look = then.rounds < self._looking * then.deadline
        if not self.samples:
            return self._survey(search, then) if may_look else None
        claims = Claims(nodes, self._visits[nodes], taken)
        if may_look and (choice := search.choose(then, claims)) and choice.looking:
            return choice
        # A long stay cannot be broken off, so it is never staked on a place that has no sample.
        with self._field.without(np.r_[taken, np.flatnonzero(then.count == 0)]):
            search.routes.grow(then.node, self._mission.size)
            trip = search.routes.to_stay(Time(self._mission.horizon, then.deadline - then.rounds))
        return trip and Choice(trip, looking=False)

    def _survey(self, search: Search, then: Belief) -> Choice | None:
        """With no sample at all, nothing says how long a look must be: see as much as can be."""
        mission, (values, rates) = self._mission, self._appraiser.information
        nodes = np.flatnonzero(self._visits)
        samples = self._visits[nodes] @ mission.detection[nodes]
        unseen = np.exp(samples.min() - samples)  # once all is seen, the least seen comes first
        time = Time(mission.horizon, then.deadline - then.rounds)
        for most in TUNING.near, mission.size:
            search.routes.grow(then.node, most)
            values[:], rates[:] = mission.horizon * unseen, 1.0
            if trip := search.routes.best(self._field.prior.high, time):
                return Choice(trip, looking=True)
        return None
