"""Keeps the filters up to date with a diary, and learns the habits again from time to time."""

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.clock import DAY, Clock
from robot_gb.graph.edges import Edges
from robot_gb.rewards.forecast.diary import Diary
from robot_gb.rewards.forecast.filters import Filters, catch_up, replay
from robot_gb.rewards.forecast.habits import HARMONICS, Habits, Model
from robot_gb.rewards.forecast.learning import learn
from robot_gb.rewards.forecast.outlook import Outlook, outlook_at
from robot_gb.rewards.forecast.sample import average_of

# The habits are learned again when the run has grown by this share, or sooner after a jump.
_GROWTH, _GROWTH_AFTER_A_JUMP = 0.5, 0.25
_FIRST_LESSON = 16
LESSONS = 5
"""The steps of learning that a diary gets when it is taken up all at once."""
_ENTRIES_AT_ONCE = 40_000  # so that no one update takes long


class Forecaster:
    """Says what every place will pay, from a diary that someone else keeps."""

    def __init__(
        self, diary: Diary, edges: Edges, clock: Clock, earlier: Habits | None = None
    ) -> None:
        """`earlier` are the habits to begin with."""
        self.diary, self._edges, self._size = diary, edges, len(diary.used)
        day, week = (n * DAY / (clock.period or np.inf) for n in (1, 7))
        self._calendar = [each for each in (day, week) if each > 2 * HARMONICS]
        # Most of what robots watch follows the day, so that cycle is presumed from the start.
        habits = Habits(swing=Habits().level / 2, cycle=day) if day in self._calendar else Habits()
        self.filters = Filters.empty(Model.of(earlier or habits, average_of(diary)), self._size)
        self._next: Filters | None = self.filters
        self._replayed, self._counted = 0, np.zeros(self._size, np.int64)
        self._learned_at, self._jumped = 0, False
        self.has_earlier_habits = earlier is not None
        self._rng = np.random.default_rng(0)

    @property
    def habits(self) -> Habits:
        return self.filters.model.habits

    def update(self, count: Ints, round: int, here: int = 0) -> None:
        """Take in what the diary has gained. `count` is each node's number of samples."""
        fresh = count - self._counted
        self._counted += fresh
        if self._next is not self.filters:
            self._jumped |= catch_up(self.filters, self.diary, fresh, self._size)
        growth = _GROWTH_AFTER_A_JUMP if self._jumped else _GROWTH
        if not self._next and round >= max(_FIRST_LESSON, self._learned_at * (1 + growth)):
            model = learn(self.habits, self.diary, self._calendar, here, self._rng)
            self._next, self._replayed = Filters.empty(model, self._size), 0
            self._learned_at, self._jumped = round, False
        if self._next:
            catch_up(self._next, self.diary, fresh, self._replayed)
            self._replayed = replay(self._next, self.diary, self._replayed, _ENTRIES_AT_ONCE)
            if self._replayed == self._size:
                self.filters, self._next = self._next, None

    def study(self, count: Ints, round: int, lessons: int = LESSONS) -> None:
        """Learn from the diary as it is now, however long that takes."""
        model = self.filters.model
        for _ in range(lessons):
            model = learn(model.habits, self.diary, self._calendar, -1, self._rng)
        self.filters, self._next = Filters.empty(model, self._size), None
        self._counted, self._learned_at = count.copy(), round
        replay(self.filters, self.diary, 0, 2**62)

    def outlook(self, round: float, phase: float | None = None) -> Outlook:
        """For `round`, with the cycles as they stand in the round `phase` if that is given."""
        phase = round if phase is None else phase
        return outlook_at(self.filters, self._edges, float(round), float(phase))

    def means(self, round: float) -> Floats:
        """On the unit scale."""
        return self.outlook(round).means
