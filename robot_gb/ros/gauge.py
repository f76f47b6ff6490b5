"""A real robot's charge, and how much longer than planned its way home may take."""

import math

from robot_gb.control.fleet import Fleet

_FULL = 0.95  # many a battery never reports more
_MARGIN = 1.2
_PRIOR = 10.0  # rounds for which the stated speed and battery are believed


def recharged(fleet: Fleet, charge: float, rounds: int, docked: bool) -> float:
    """The charge after so many rounds, by the stated battery."""
    if not fleet.battery:
        return 1.0
    if not docked:
        return max(0.0, charge - rounds / fleet.battery)
    charge += rounds / fleet.recharge if fleet.recharge else 1
    return 1.0 if charge > 1 - 1e-9 else charge


class Gauge:
    """The charge is the battery's own report, and is counted down from the last one."""

    def __init__(self, fleet: Fleet, charge: float = 1.0) -> None:
        self.charge = charge
        self.full: float | None = None
        """The charge that counts as full, once the battery has reported."""
        self._fleet = fleet
        self._report: float | None = None
        self._scale, self._reported = 1.0, False
        self._driven = self._planned = self._away = self._drained = _PRIOR

    @property
    def slowness(self) -> float:
        """By what to multiply the planned rounds of a way, to be sure of its time and charge."""
        pace, thirst = self._driven / self._planned, self._drained / self._away
        return math.ceil(10 * _MARGIN * max(1, pace) * max(1, thirst)) / 10

    def hear(self, share: float, is_full: bool) -> bool:
        """Whether it is of any use."""
        if not 0 <= share < 150:
            return False
        if share > 1.5:  # some drivers, such as the TurtleBot3's, send per cent
            self._scale = 100.0
        self._report = min(1.0, share / self._scale)
        # A charger may stop early. One that says so of a flat battery is wrong.
        early = is_full and self._report > (1 + self._fleet.reserve) / 2
        self.full = min(self._report, _FULL) if early else _FULL
        return True

    @property
    def has_first_news(self) -> bool:
        """The battery has reported for the first time, in this round."""
        return self.full is not None and not self._reported

    def pass_rounds(self, rounds: int, docked: bool) -> float:
        """Returns the charge after them."""
        report, self._report, fleet, before = self._report, None, self._fleet, self.charge
        if report is not None:
            self.charge = report
        elif not (docked and self.full):  # only the battery knows that it is charging
            self.charge = recharged(fleet, before, rounds, docked)
        if fleet.battery and not docked and self._reported:
            self._away += rounds
            self._drained += (before - self.charge) * fleet.battery
        self._reported = self.full is not None
        return self.charge

    def drove(self, rounds: int, planned: int) -> None:
        self._driven += rounds
        self._planned += planned
