"""When one robot is sure to be able to begin its sorties."""

import math

import numpy as np

from robot_gb.base.arrays import Ints
from robot_gb.base.clock import DAY
from robot_gb.control.fleet import Fleet
from robot_gb_controllers.sweep.recharging import recharge_rounds


class Slots:
    """For sorties of at most `length` rounds, each followed by its recharge."""

    def __init__(self, fleet: Fleet, length: int) -> None:
        self._fleet, self._length = fleet, length
        self._step = length + recharge_rounds(fleet, length)
        self._refill = recharge_rounds(fleet, fleet.longest_sortie)
        self.duty = length / self._step
        """The share of all rounds that the robot can work."""
        if fleet.shift and (period := fleet.clock.period):
            self._day, self._shift = DAY / period, math.floor(fleet.shift.length / period + 1e-6)
            # A battery may not be full when the next shift begins, or even when it ends.
            self._late = max(0, math.ceil(self._refill + self._shift - self._day))
            if self._shift - self._late < length:
                self._late = math.ceil(math.ceil(self._late / self._day) * self._day)
                self._day, self._daily = self._day + self._late, 1
            else:
                self._daily = 1 + max(0, self._shift - self._late - length - 1) // self._step
            worked = min(self._shift, length + max(0, self._shift - length) * self.duty)
            self.duty = min(self.duty, worked / self._day)

    def starts(self, home: int, count: int) -> Ints:
        """The rounds after which it leaves, if it is at its dock with no charge after `home`."""
        fleet, turns, ready = self._fleet, np.arange(count), home + self._refill
        if not fleet.shift:
            return ready + turns * self._step
        first, last = fleet.clock.shift_at(fleet.shift, ready + 1)
        ready = max(ready, first - 1)
        today = max(0, 1 + (last - ready - self._length) // self._step)
        days, later = np.divmod(turns - today, self._daily)
        tomorrow = fleet.clock.shift_at(fleet.shift, last + 1)[0] + self._late
        starts = tomorrow + np.ceil(days * self._day).astype(np.int64) + later * self._step
        return np.where(turns < today, ready + turns * self._step, starts)

    def span(self, count: int) -> int:
        """The most rounds from the start of a sortie to the end of the one so many later."""
        # Several short sorties may be run on one charge, and one long recharge then follows.
        working = (count - 1) * self._step + 2 * self._length + self._refill
        if not self._fleet.shift:
            return working
        nights = -(-count // self._daily)
        pause = self._day - self._shift + self._late + self._length
        return math.ceil(min(working + nights * pause, nights * self._day + self._shift))
