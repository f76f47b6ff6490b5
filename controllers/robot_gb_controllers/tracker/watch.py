"""What the robots of a team share: the forecast, and the place that each has chosen."""

import numpy as np

from robot_gb import Belief, Mission
from robot_gb.base.wording import time_or_rounds
from robot_gb.rewards.forecast.diary import Diary, note_each
from robot_gb.rewards.forecast.forecaster import LESSONS, Forecaster


class Watch:
    def __init__(self, mission: Mission, belief: Belief) -> None:
        self._clock = clock = mission.fleet.clock
        self.goals = [-1] * belief.team.size
        self.notes: dict[str, str] = {}
        given = mission.model.forecaster(belief.knowledge, mission.edges, clock)
        self._own = given is None
        self._noted, self._counts, self._sums = -1, *np.zeros((2, mission.size))
        self._forecaster = given or Forecaster(Diary.empty(mission.size), mission.edges, clock)
        if belief.count.any():
            self._note(belief)
            lessons = 0 if self._forecaster.has_earlier_habits else LESSONS
            self._forecaster.study(belief.count, belief.rounds, lessons)

    def claims(self, belief: Belief) -> list[int]:
        """The goals of the other robots that are at work."""
        goals = enumerate(self.goals)
        return [g for r, g in goals if r != belief.robot and g >= 0 and belief.team.working[r]]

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
