"""Whether to roam at all. Where dirt falls evenly, nothing beats the lap."""

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb_controllers.sweep.circuit import Circuit

_USUAL_WASTE = 1.1  # hopeful, so that roaming gets a trial wherever it may pay
_LEARNING_LAPS, _FORGETTING_LAPS = 8, 300


class Verdict:
    """Free travel would leave a known share of a sweep's dirt. Roaming leaves more, by a factor
    that depends on the map, so this measures that waste as the robot roams.
    """

    def __init__(self, circuit: Circuit, lap: float, measures: bool) -> None:
        """Robots that rest see the floor only at its dirtiest, so they take the usual waste."""
        waits, self._circuit_rounds = circuit.waits, circuit.rounds
        self._sweep_ages = np.bincount(circuit.lap, waits * (waits - 1.0)) / (2 * circuit.rounds)
        self._measures, self._waste, self._roaming = measures, _USUAL_WASTE, False
        self._asked = self._decided = -lap

    def roaming_pays(self, rates: Floats, ages: Ints, now: int, lap: float) -> bool:
        """The answer stands for a lap, if it is to be measured."""
        best_share = np.sqrt(rates).sum() ** 2 / (len(rates) * rates.sum())
        laps, self._asked = (now - self._asked) / lap, now
        waste, memory = _USUAL_WASTE, _FORGETTING_LAPS
        if self._roaming and self._measures:
            share = (rates * ages).sum() / (rates * self._sweep_ages).sum()
            share *= self._circuit_rounds / lap
            # Capped, because dirt that has only just been found says nothing of the route.
            waste, memory = min(share, 1.5) / best_share, _LEARNING_LAPS
        self._waste += (waste - self._waste) * min(1, laps / memory)
        if now >= self._decided + lap or not self._measures:
            self._roaming, self._decided = bool(best_share * self._waste < 1), now
        return self._roaming
