"""The totals of a run that leaves no folder."""

import numpy as np

from robot_gb.rewards.observation import LEG, Observation
from robot_gb.runs.totals import Curve, Scorer, Tally, Totals, starting_totals
from robot_gb_sim.engine.scenario import Scenario

_BATCH_BYTES = 1 << 19


class Scorekeeper:
    """Counts legs in batches, which is quick, and keeps memory flat however long the run."""

    def __init__(self, scenario: Scenario, score: Scorer, curve: Curve | None = None) -> None:
        mission = scenario.mission
        self.tally = Tally(mission.world, starting_totals(mission, scenario.start), score)
        self._curve, self._held = curve, bytearray()

    def add(self, observation: Observation) -> None:
        self._held += observation.legs.tobytes()
        if len(self._held) > _BATCH_BYTES:
            self.totals()

    def totals(self) -> Totals:
        """Up to the last observation. It brings the curve up to date too."""
        if self._held:
            legs, self._held = np.frombuffer(self._held, LEG), bytearray()
            regrets = self.tally.add(legs)
            if self._curve:
                self._curve.add(legs, regrets)
        return self.tally.totals
