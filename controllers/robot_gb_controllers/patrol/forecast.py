"""Puts the rates, the timetable and the latest readings together."""

import numpy as np

from robot_gb import Belief, Mission
from robot_gb.base.arrays import Floats, Ints
from robot_gb.rewards.hours import HOURS
from robot_gb_controllers.patrol.cycles import daily_falls, usual_falls
from robot_gb_controllers.patrol.dirt import EXPONENT, Dirt
from robot_gb_controllers.patrol.rates import Rates
from robot_gb_controllers.patrol.timetable import Timetable

# Cycles are sought four times a day, and ever less often while there are none.
_SOONEST_DAYS, _LATEST_DAYS, _SHARE_OF_RUN = 0.25, 7, 1 / 8
_LAPS_BACK, _LAPS_AHEAD = 1.0, 0.5  # the time whose dirt the next routes are about


class DirtForecast:
    """Where a node has a daily cycle the timetable speaks for it, and elsewhere its recent rate."""

    def __init__(self, mission: Mission, belief: Belief, lap: float, daily: bool) -> None:
        """Unless `daily`, it ignores the time of day."""
        self._rates = Rates(mission, belief, lap)
        self._hours = belief.knowledge.hours() if daily else None
        self._timetable: Timetable | None = None
        self._least_rates = np.zeros(mission.size)
        self._next_search, self._last_seen = 0.0, belief.knowledge.last_stock()[1].copy()

    @property
    def steady_rates(self) -> Floats:
        """As they have lately been, whatever the time of day."""
        return self._rates.rates

    def learn(self, belief: Belief, visits: float) -> None:
        """Take in what the belief has gained. The robots make so many `visits` in a round."""
        fallen, last_seen = self._rates.learn(belief), belief.knowledge.last_stock()[1]
        if belief.rounds >= self._next_search:
            self._seek_cycles(belief.rounds)
        self._wary_rates = np.maximum(self.steady_rates, self._least_rates)
        self._visits, self._weights = visits, self._wary_rates**EXPONENT
        self._paces = self._weights * (visits / self._weights.sum())
        if timetable := self._timetable:
            timetable.check(fallen, self._last_seen, last_seen, self._rates.grain)
            by_hour = timetable.weights_by_hour() + self._weights @ ~timetable.holds
            self._paces_by_hour = visits / by_hour
        self._last_seen[:] = last_seen

    def best_share(self, now: int, lap: float) -> float | None:
        """Of a sweep's dirt, what free travel would leave at this time of day, if that matters."""
        if not self._timetable:
            return None
        since, until = now - _LAPS_BACK * lap, now + _LAPS_AHEAD * lap
        return self._timetable.best_share(since, until, self.steady_rates)

    def falls(self) -> Floats | None:
        """Each node's dirt in each hour, if some have a cycle."""
        return self._timetable.falls(self._wary_rates) if self._timetable else None

    def lying(self, belief: Belief, last_visit: Ints) -> Floats:
        """What was last seen at each node, and what should have fallen since."""
        (seen, last_seen), now = belief.knowledge.last_stock(), belief.rounds
        since = np.maximum(last_seen, last_visit)
        fallen = self._fallen(since, np.full(len(seen), now), self._wary_rates)
        return seen * (last_seen > last_visit) + fallen

    def dirt(self, belief: Belief, last_visit: Ints) -> Dirt:
        """`last_visit` counts the visits that are planned."""
        rates, (lying, last_seen) = self._rates.rates, belief.knowledge.last_stock()
        waited, timetable = last_seen - last_visit, self._timetable
        expected = self._fallen(last_visit, last_seen, rates)
        surplus = self._rates.unexplained(lying, expected) * (waited > 0)
        spills = np.maximum(surplus, 0)
        if not timetable:
            return Dirt(rates, self._paces, spills, spills)
        now, holds = belief.rounds, timetable.holds
        weights = np.where(holds, timetable.weights_ahead(now, self._paces_by_hour), self._weights)
        rates, paces = weights ** (1 / EXPONENT), weights * (self._visits / weights.sum())
        due = timetable.fallen(last_visit, np.full(len(rates), now)) + surplus
        return Dirt(rates, paces, np.where(holds, due - rates * (now - last_visit), spills), spills)

    def _fallen(self, since: Ints, until: Ints, rates: Floats) -> Floats:
        fallen = rates * (until - since)
        if timetable := self._timetable:
            np.copyto(fallen, timetable.fallen(since, until), where=timetable.holds)
        return fallen

    def _seek_cycles(self, now: int) -> None:
        if not (hours := self._hours):
            return
        falls, day = daily_falls(hours, self._rates.around, self._rates.grain), HOURS * hours.rounds
        pause = _SOONEST_DAYS * day
        if falls is None:
            self._timetable, pause = None, np.clip(_SHARE_OF_RUN * now, pause, _LATEST_DAYS * day)
            self._least_rates.fill(0)
        else:
            # A room that is quiet now may have a rush whose hour is not yet known.
            self._least_rates = usual_falls(hours) / hours.rounds * ~falls.any(axis=1)
            if self._timetable:
                self._timetable.revise(falls)
            else:
                self._timetable = Timetable(hours, falls)
        self._next_search = now + pause
