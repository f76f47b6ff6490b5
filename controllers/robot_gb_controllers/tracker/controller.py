"""Follows the forecast, and goes to look where there may be more."""

import math
from collections.abc import Iterator
from typing import ClassVar, NamedTuple

import numpy as np

from robot_gb import Belief, Controller, Mission, Plan
from robot_gb.base.arrays import Ints
from robot_gb.rewards.forecast.forecaster import Forecaster
from robot_gb_controllers.tracker.best_place import Moment, best_place
from robot_gb_controllers.tracker.looks import Hopes, Intent, best_look, renew, worths_of
from robot_gb_controllers.tracker.watch import Watch
from robot_gb_controllers.tracker.ways import CheapestWays

DRIFT_IN_A_STAY = 0.05
"""A stay ends when the place may have changed by this share of the range."""
STRIDE = 1 / 3
"""The share of a route that is driven before choosing again."""


class Tracker(Controller):
    """Learns how fast places change and which cycles they follow, and moves ahead of the rush."""

    dynamics: ClassVar[tuple[str, ...]] = ("drift", "fixed")

    def plans(self, mission: Mission, belief: Belief) -> Iterator[Plan]:
        shared, docked = belief.team.shared, bool(mission.fleet.docks)
        watch = shared.get(Watch) or shared.setdefault(Watch, Watch(mission, belief))
        to_dock = mission.homing(belief.robot).to_dock if docked else np.zeros(mission.size, int)
        chooser, bound_for = _Chooser(mission, belief, to_dock), -1
        while True:
            forecaster, here, now = watch.updated(belief), belief.node, belief.rounds
            best, goal, look, ways = chooser.choose(forecaster, watch.claims(belief), bound_for)
            watch.goals[belief.robot] = goal
            is_look = goal != best or goal == bound_for
            aim = {"phase": "looking", "wanted": goal} if is_look else {"phase": "tracking"}
            notes, bound_for = {**aim, "chosen": goal, **watch.notes}, -1
            if path := ways.path(goal):
                legs = ways.rounds[path].searchsorted(max(2, STRIDE * ways.rounds[goal])) + 1
                bound_for = goal if is_look and legs < len(path) else -1
                yield Plan(path[:legs], None, notes)
            elif spare := belief.deadline - now - int(to_dock[here]):
                model = forecaster.filters.model
                stay = DRIFT_IN_A_STAY**2 / 2 * model.memory / model.variance
                stay = max(2, min(stay, math.sqrt(now) / 4))
                yield Plan.stay(here, min(int(stay), spare, spare if goal == best else look), notes)
            else:
                yield Plan.dock()


class _Choice(NamedTuple):
    best: int
    goal: int
    look: int
    """The rounds to spend at the goal, if it is not the best."""
    ways: CheapestWays


class _Chooser:
    """Finds one robot's best place, and any look that is worth a detour."""

    def __init__(self, mission: Mission, belief: Belief, to_dock: Ints) -> None:
        self._mission, self._belief, self._to_dock = mission, belief, to_dock
        self._hopes, self._renewed = Hopes.none(mission.size), belief.rounds

    def choose(self, forecaster: Forecaster, claimed: list[int], bound_for: int) -> _Choice:
        """`claimed` are the other robots' goals, and `bound_for` a look that is under way or -1."""
        mission, here, now = self._mission, self._belief.node, self._belief.rounds
        filters, outlook = forecaster.filters, forecaster.outlook(now + 1)
        leave_by = self._belief.deadline - now - self._to_dock
        for node in claimed:
            outlook.means[node], leave_by[node] = 0.0, -1
        renew(self._hopes, filters, outlook, here, now - self._renewed)
        self._renewed = now

        moment = Moment(here, now, mission.horizon - now, float(outlook.means.max()))
        ways = CheapestWays.of(mission, here, outlook.means, moment.top)
        best, promise = best_place(filters, outlook, ways, moment, leave_by)

        worths, rounds = worths_of(filters, outlook, self._hopes, moment, ways.rounds <= leave_by)
        for node in best, *claimed:
            worths[mission.in_view(node)] = 0.0  # they will be seen anyway
        back = ways if best == here else CheapestWays.of(mission, best, outlook.means, moment.top)
        aim = Intent(best, promise, bound_for, filters.model.average)
        goal = best_look(outlook.means, (worths, rounds), ways, back, moment, aim)
        return _Choice(best, goal, rounds.item(goal), ways)
