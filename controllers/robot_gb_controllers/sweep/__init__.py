"""What a robot vacuum does: a short lap over every node, in straight lanes, again and again."""

from collections.abc import Iterator
from typing import ClassVar

from robot_gb import Belief, Controller, Mission, Plan
from robot_gb.base.wording import time_or_rounds
from robot_gb_controllers.sweep.alone import Alone
from robot_gb_controllers.sweep.bookings import has_sorties
from robot_gb_controllers.sweep.formation import Formation
from robot_gb_controllers.sweep.rota import Rota
from robot_gb_controllers.sweep.sweeper import Sweeper

_PLAN_MOVES = 256
_PLANS_A_SHARE = 4  # so that a team soon notices a loss


class Sweep(Controller):
    """Repeats the shortest lap over every node that it can find."""

    dynamics: ClassVar[tuple[str, ...]] = ("regrow",)

    def plans(self, mission: Mission, belief: Belief) -> Iterator[Plan]:
        shared, fleet, moves = belief.team.shared, mission.fleet, _PLAN_MOVES
        if Sweep not in shared:
            shared[Sweep] = sweeper_for(mission)(mission, belief)
        sweeper: Sweeper = shared[Sweep]
        if fleet.count > 1 and (fleet.losses or fleet.may_drop_out):
            moves = min(moves, 1 + len(sweeper.circuit.lap) // (fleet.count * _PLANS_A_SHARE))
        notes = {"lap": time_or_rounds(sweeper.circuit.rounds, fleet.clock.period)}
        while isinstance(sweeper, Alone):  # it has no dock to reach, and nobody to tell
            yield Plan(sweeper.route(belief, moves), notes=notes)
        while True:
            yield sweeper.bookings.book(belief, sweeper.route(belief, moves), notes)


def sweeper_for(mission: Mission) -> type[Sweeper]:
    fleet = mission.fleet
    return Rota if has_sorties(fleet) else Formation if fleet.count > 1 else Alone
