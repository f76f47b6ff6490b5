"""The totals of a run that leaves no folder."""

import numpy as np

from robot_gb.rewards.observation import LEG, Observation
from robot_gb.runs.totals import Curve, Scorer, Totals, tally
from robot_gb_sim.engine.scenario import Scenario

_BATCH_BYTES = 1 << 19


class Scorekeeper:
    """Counts legs in batches, which is quick, and keeps memory flat however long the run."""

    def __init__(self, scenario: Scenario, score: Scorer, curve: Curve | None = None) -> None:
        self._world, self._score, self._curve = scenario.mission.world, score, curve
        self._totals, self._held = Totals(scenario.start), bytearray()

    def add(self, observation: Observation) -> None:
        self._held += observation.legs.tobytes()
        if len(self._held) > _BATCH_BYTES:
            self.totals()

    def totals(self) -> Totals:
        """Up to the last observation. It brings the curve up to date too."""
        if self._held:
            legs, self._held = np.frombuffer(self._held, LEG), bytearray()
            self._totals, regrets = tally(self._world, self._totals, legs, self._score)
            if self._curve:
                self._curve.add(legs, regrets)
        return self._totals
