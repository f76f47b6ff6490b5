"""The forecast that follows from what a run had seen by one instant."""

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.time_axis import moment_in_words
from robot_gb.control.mission import Mission
from robot_gb.rewards.forecast.forecaster import Forecaster
from robot_gb.rewards.knowledge import Knowledge
from robot_gb_sim.viewer.scene import Chosen, Scene

_STEPS_IN_A_CYCLE = 24


class Forecasts:
    """A forecaster for each of a window's runs."""

    def __init__(self, mission: Mission) -> None:
        self._mission = mission
        self._kept: dict[Knowledge, tuple[Forecaster, Ints]] = {}
        self.steps = 0
        """How far ahead it looks, in 24ths of the cycle: hours, if that is a day."""

    def shift(self, steps: int) -> None:
        self.steps = max(0, self.steps + steps)

    def values(self, scene: Scene, nodes: Chosen) -> Floats:
        forecaster, belief = self._forecaster(scene), scene.belief
        means = forecaster.means(self._round(scene, forecaster))[nodes].clip(0, 1)
        return np.where(belief.count[nodes] > 0, belief.low + belief.span * means, np.nan)

    def caption(self, scene: Scene) -> str:
        round = self._round(scene, self._forecaster(scene))
        when = moment_in_words(self._mission.fleet.clock, round) if self.steps else "now"
        return f"Forecast for {when}; keys [ and ]"

    def _round(self, scene: Scene, forecaster: Forecaster) -> float:
        habits = forecaster.habits
        cycle = min((length for _, length in habits.cycles), default=habits.life)
        return scene.time + self.steps * min(cycle, self._mission.horizon) / _STEPS_IN_A_CYCLE

    def _forecaster(self, scene: Scene) -> Forecaster:
        knowledge, round, mission = scene.belief.knowledge, int(scene.time), self._mission
        forecaster, counted = self._kept.pop(knowledge, (None, knowledge.count))
        if forecaster is None or (knowledge.count < counted).any():
            forecaster = mission.model.forecaster(knowledge, mission.edges, mission.fleet.clock)
            assert forecaster
            forecaster.study(knowledge.count, round)
        elif knowledge.count.sum() > 2 * counted.sum():  # a leap ahead
            forecaster.study(knowledge.count, round)
        else:
            forecaster.update(knowledge.count, round, scene.node)
        self._kept[knowledge] = forecaster, knowledge.count.copy()
        if len(self._kept) > 4:  # a seek may leave a knowledge behind
            del self._kept[next(iter(self._kept))]
        return forecaster
