"""Learns where dirt falls, and returns to each place about as often as that is worth."""

import math
from collections.abc import Iterator
from typing import ClassVar

from robot_gb import Belief, Controller, Mission, Plan
from robot_gb.base.clock import Span
from robot_gb.base.errors import InputError
from robot_gb_controllers.patrol.planner import Planner
from robot_gb_controllers.sweep import sweeper_for
from robot_gb_controllers.sweep.bookings import has_sorties


class Patrol(Controller):
    """Learns the rates of dirt, and returns sooner where more falls."""

    dynamics: ClassVar[tuple[str, ...]] = ("regrow",)

    max_wait: Span | None = None
    """The most rounds, or time, between two visits to a node; by default five or ten laps."""
    daily: bool = True
    """Whether it learns at which times of day dirt falls, if rounds have a length."""

    def check(self, mission: Mission) -> None:
        fleet = mission.fleet
        if (most := self._most_rounds(mission)) is None:
            return
        if most >= (least := sweeper_for(mission).sure_wait(mission, fleet.count)):
            return
        given, needed = f"{most} rounds", str(least)
        if isinstance(self.max_wait, str) and fleet.clock.period:
            given, needed = self.max_wait, _time_of_at_least(least * fleet.clock.period)
        cures = ["robot.count"] * (has_sorties(fleet) or fleet.count > 1)
        cures += ["robot.battery"] * bool(fleet.battery) + ["robot.shift"] * bool(fleet.shift)
        raise InputError(
            f"controller.max_wait: {given} is less than a lap of this map"
            f"{' can take, rests included' if has_sorties(fleet) else ''}; give at least {needed}"
            + (f", or raise {' or '.join(cures)}" if cures else "")
        )

    def plans(self, mission: Mission, belief: Belief) -> Iterator[Plan]:
        shared = belief.team.shared
        if Patrol not in shared:
            shared[Patrol] = Planner(mission, belief, self._most_rounds(mission), self.daily)
        while True:
            yield shared[Patrol].plan(belief)

    def _most_rounds(self, mission: Mission) -> int | None:
        if self.max_wait is None:
            return None
        return mission.fleet.clock.rounds(self.max_wait, "controller.max_wait")


def _time_of_at_least(seconds: float) -> str:
    """As a setting takes it, in a unit that rounding up adds under a tenth to."""
    unit, size = ("h", 3600) if seconds > 36_000 else ("min", 60) if seconds > 600 else ("s", 1)
    return f"{math.ceil(seconds / size)}{unit}"
