"""Follows the forecast, and goes to look where it has grown uncertain."""

import math
from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from robot_gb import Belief, Controller, Mission, Plan
from robot_gb.base.arrays import read_only
from robot_gb.base.wording import time_or_rounds
from robot_gb.graph.edges import Edges
from robot_gb.rewards.forecast.diary import Diary, note_each
from robot_gb.rewards.forecast.forecaster import LESSONS, Forecaster
from robot_gb.rewards.forecast.habits import Habits
from robot_gb_controllers.tracker.choice import Terms, choose
from robot_gb_controllers.tracker.ways import Roads

DRIFT_IN_A_STAY = 0.03
"""A stay ends when the place may have changed by this share of the range."""
STRIDE = 1 / 3
"""The share of a route that is driven before choosing again."""


class Tracker(Controller):
    """Learns how fast places change and which cycles they follow, and moves ahead of the rush."""

    dynamics: ClassVar[tuple[str, ...]] = ("drift", "fixed")

    def plans(self, mission: Mission, belief: Belief) -> Iterator[Plan]:
        shared, docked = belief.team.shared, bool(mission.fleet.docks)
        watch = shared.get(_Watch) or shared.setdefault(_Watch, _Watch(mission, belief))
        to_dock = mission.homing(belief.robot).to_dock if docked else np.zeros(mission.size, int)
        views = Edges.of(mission.detection)
        roads = Roads(
            mission.edges, mission.move_rounds, mission.switch_costs, views, read_only(to_dock)
        )
        others = np.arange(belief.team.size) != belief.robot
        bound_for = -1
        while True:
            forecaster, here, now = watch.updated(belief), belief.node, belief.rounds
            left, future, habits = belief.deadline - now, mission.horizon - now, forecaster.habits
            change, variance = _pace(habits)
            foresight = min(float(future), variance / change)
            terms = Terms(here, bound_for, now, left, future, foresight)
            claimed = watch.goals[others & belief.team.working & (watch.goals >= 0)]
            choice = choose(forecaster.filters, forecaster.outlook(now + 1), roads, terms, claimed)
            watch.goals[belief.robot] = choice.goal
            is_look = choice.goal != choice.best or choice.goal == bound_for
            aim = {"phase": "looking", "wanted": choice.goal} if is_look else {"phase": "tracking"}
            notes, bound_for = {**aim, "chosen": choice.goal, **watch.notes}, -1
            if len(choice.path):
                legs = np.searchsorted(choice.arrivals, max(2, STRIDE * choice.arrivals[-1])) + 1
                bound_for = choice.goal if is_look and legs < len(choice.path) else -1
                yield Plan(choice.path[:legs], None, notes)
            elif spare := left - int(to_dock[here]):
                stay = max(2, min(DRIFT_IN_A_STAY**2 / (2 * change), math.sqrt(now) / 4))
                stay = stay if choice.goal == choice.best else min(stay, choice.look)
                yield Plan.stay(here, min(int(stay), spare), notes)
            else:
                yield Plan.dock()


def _pace(habits: Habits) -> tuple[float, float]:
    """The variance that places lose to change in a round, and all that they have."""
    change = habits.fast / habits.fast_life + habits.slow / habits.slow_life
    change += sum(swing * 4 * math.pi / length for swing, length in habits.cycles)
    return change, habits.level + habits.fast + habits.slow + habits.swing + habits.second_swing


class _Watch:
    """What a team shares: the forecast, and the place that each robot has chosen."""

    def __init__(self, mission: Mission, belief: Belief) -> None:
        self._clock = clock = mission.fleet.clock
        self.goals = np.full(belief.team.size, -1)
        self.notes: dict[str, str] = {}
        given = mission.model.forecaster(belief.knowledge, mission.edges, clock)
        self._own = given is None
        self._noted, self._counts, self._sums = -1, *np.zeros((2, mission.size))
        self._forecaster = given or Forecaster(Diary.empty(mission.size), mission.edges, clock)
        if belief.count.any():
            self._note(belief)
            lessons = 0 if self._forecaster.has_earlier_habits else LESSONS
            self._forecaster.study(belief.count, belief.rounds, lessons)

    def updated(self, belief: Belief) -> Forecaster:
        self._note(belief)
        before = self._forecaster.filters
        self._forecaster.update(belief.count, belief.rounds, belief.node)
        if self._forecaster.filters is not before:
            lengths = [length for _, length in self._forecaster.habits.cycles]
            cycles = ", ".join(time_or_rounds(each, self._clock.period) for each in lengths)
            self.notes = {"cycle": cycles} if cycles else {}
        return self._forecaster

    def _note(self, belief: Belief) -> None:
        """Where the reward model keeps no diary, one is made of what each plan has added."""
        if self._own:
            counts, sums = belief.count.astype(float), belief.count * belief.mean
            rounds = float(min(self._noted + 1, belief.rounds)), float(belief.rounds)
            note_each(self._forecaster.diary, *rounds, counts - self._counts, sums - self._sums)
            self._noted, self._counts, self._sums = belief.rounds, counts, sums
