"""What could have been earned in a run's own sorties, to set beside what it earned."""

import math
from typing import NamedTuple

from robot_gb.base.arrays import Records
from robot_gb.control.mission import Mission
from robot_gb.runs.hindsight import hindsight
from robot_gb.runs.informed import best_earnings, informed_share
from robot_gb_sim.engine.scenario import Scenario

_MOST_STEPS = 10**8  # of the search for a clairvoyant route, which each run repeats


class Yardsticks(NamedTuple):
    informed_best: float = math.nan
    informed_share: float = math.nan
    best_fixed: float = math.nan
    clairvoyant: float = math.nan


NAMES = {
    "informed_best": "informed best",
    "best_fixed": "best fixed place",
    "clairvoyant": "clairvoyant",
}
"""Of those that are rewards, for tables and plots."""


def has_yardsticks(mission: Mission) -> bool:
    return mission.model.hindsight or (mission.model.steady and bool(mission.fleet.docks))


def yardsticks(scenario: Scenario, sorties: Records, regret: float) -> Yardsticks:
    mission = scenario.mission
    if not len(sorties):
        return Yardsticks()
    if mission.model.hindsight:
        found = hindsight(mission, scenario.schedule, sorties, regret, _MOST_STEPS)
        return Yardsticks(best_fixed=found.fixed, clairvoyant=found.clairvoyant)
    best = best_earnings(mission, scenario.means, sorties)
    return Yardsticks(best, informed_share(mission, scenario.means, sorties, regret, best))
