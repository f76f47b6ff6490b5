"""Whether to roam at all. Where dirt falls evenly, nothing beats the lap."""

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb_controllers.sweep import Circuit

_USUAL_WASTE = 1.1  # hopeful, so that roaming gets a trial wherever it may pay
_LEARNING_LAPS, _FORGETTING_LAPS = 8, 300


class Verdict:
    """Free travel would leave a known share of a sweep's dirt. Roaming leaves more, by a factor
    that depends on the map, so this measures that waste as the robot roams.
    """

    def __init__(self, circuit: Circuit) -> None:
        lap, waits = circuit.lap, circuit.waits
        self._sweep_ages = np.bincount(lap, waits * (waits - 1.0)) / (2 * len(lap))
        self._lap, self._waste, self._roaming = len(lap), _USUAL_WASTE, False
        self._asked = self._decided = -len(lap)

    def roaming_pays(self, rates: Floats, ages: Ints, now: int) -> bool:
        """The answer stands for a lap."""
        best_share = np.sqrt(rates).sum() ** 2 / (len(rates) * rates.sum())
        laps, self._asked = (now - self._asked) / self._lap, now
        waste, memory = _USUAL_WASTE, _FORGETTING_LAPS
        if self._roaming:
            share = (rates * ages).sum() / (rates * self._sweep_ages).sum()
            # Capped, because dirt that has only just been found says nothing of the route.
            waste, memory = min(share, 1.5) / best_share, _LEARNING_LAPS
        self._waste += (waste - self._waste) * min(1, laps / memory)
        if now >= self._decided + self._lap:
            self._roaming, self._decided = bool(best_share * self._waste < 1), now
        return self._roaming
