"""Learns where dirt falls, and returns to each place about as often as that is worth."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from robot_gb import Belief, Controller, Mission, Plan
from robot_gb.base.errors import InputError
from robot_gb.base.settings import Count
from robot_gb_controllers.lap import shortest_lap
from robot_gb_controllers.patrol.rates import Rates
from robot_gb_controllers.patrol.roaming import Roaming
from robot_gb_controllers.patrol.verdict import Verdict
from robot_gb_controllers.sweep import Circuit

_USUAL_WAIT_LAPS = 10
# A plan takes a pass over the map, and lasts a fixed share of a lap. So a round's work is constant.
_PLANS_A_LAP, _SHORTEST_PLAN = 48, 12
_PLANS_A_LESSON = 8


class Patrol(Controller):
    """Learns the rates of dirt, and returns sooner where more falls."""

    dynamics: ClassVar[tuple[str, ...]] = ("regrow",)

    max_wait: Count | None = None
    """The most rounds between two visits to a node; by default ten of `sweep`'s laps."""

    def check(self, mission: Mission) -> None:
        if self.max_wait is not None and self.max_wait < (lap := len(shortest_lap(mission.world))):
            raise InputError(
                f"controller.max_wait: {self.max_wait} rounds is less than a lap of this map; "
                f"give at least {lap}"
            )

    def plans(self, mission: Mission, belief: Belief) -> Iterator[Plan]:
        lap = shortest_lap(mission.world)
        # While no node has waited longer than this, the lap reaches all in time from anywhere.
        safe_wait = min(self.max_wait or _USUAL_WAIT_LAPS * len(lap), 2**62) - len(lap)
        rounds = max(_SHORTEST_PLAN, len(lap) // _PLANS_A_LAP)
        circuit, on_lap = Circuit(lap), False
        rates, verdict = Rates(mission, belief, len(lap)), Verdict(circuit)
        roaming = Roaming(mission.world, rounds, safe_wait, mission.rng)
        # Planned visits count too, or a node that a real robot cannot reach would hold it up.
        last_visit, before = belief.last_visit.copy(), belief.node
        while True:
            estimates = rates.learn()
            roaming.expect(estimates)
            pays = verdict.roaming_pays(estimates, belief.rounds - last_visit, belief.rounds)
            for _ in range(_PLANS_A_LESSON):
                now = belief.rounds
                np.minimum(np.maximum(last_visit, belief.last_visit), now, out=last_visit)
                spills = rates.spills(last_visit)
                # Leaving the lap has its price, so it takes more than a lap's worth of dirt.
                roam = pays or spills.max() > len(lap)
                if roam and now + rounds - last_visit.min() <= safe_wait:
                    route = roaming.route(before, belief.node, now, last_visit, spills)
                    on_lap = False
                else:
                    if not on_lap:
                        circuit.join(belief.node, last_visit)
                    route, on_lap = circuit.follow(rounds), True
                np.maximum.at(last_visit, route, now + 1 + np.arange(rounds))
                before = int(route[-2])
                yield Plan(route, notes={"phase": "sweep" if on_lap else "roam"})
