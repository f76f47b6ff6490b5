"""What the colours on the map stand for."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.control.mission import Mission
from robot_gb_sim.viewer.forecast import Forecasts
from robot_gb_sim.viewer.scene import Chosen, Scene
from robot_gb_sim.viewer.style import NO_VALUE, Colours, ramp, round_up


@dataclass(frozen=True)
class Scale:
    ramp: str
    low: float
    high: float
    logarithmic: bool = False

    def colours(self, values: Floats) -> Colours:
        """NaN has a colour of its own."""
        low, high = self.low, self.high
        if self.logarithmic:
            values, low, high = np.log(values), math.log(low), math.log(high)
        steps = ((values - low) * (255 / (high - low))).clip(0, 255)
        palette = np.append(ramp(self.ramp), np.uint32(NO_VALUE))
        return np.asarray(palette[np.fmin(steps, 256).astype(np.intp)])

    @property
    def middle(self) -> float:
        return math.sqrt(self.low * self.high) if self.logarithmic else (self.low + self.high) / 2


@dataclass(frozen=True)
class Layer:
    name: str
    meaning: str
    scale: Callable[[Scene], Scale] | None = None
    values: Callable[[Scene, Chosen], Floats] | None = None
    """The values of some nodes. A layer without them shows edges."""
    missing: str = ""
    """What NaN means."""
    caption: Callable[[Scene], str] | None = None
    """In place of `meaning`, where that depends on the instant."""
    shift: Callable[[int], None] | None = None
    """Moves the time that the layer is for, by so many steps."""


MOVES = Layer("Moves", "G_c: where the robot may drive")
CHANCES = Scale("viridis", 0, 1)
SENSING = Layer("Sensing", "G_r: the chance of a detection", lambda scene: CHANCES)


def layers_for(mission: Mission, scene: Scene) -> list[Layer]:
    """Those that a run has, with the one to show first at the front."""
    low, high = mission.reward_range
    span = high - low
    rewards = Scale("viridis", low, high)
    widths = Scale("cividis", span / 100, span * 4, logarithmic=True)

    def estimates(scene: Scene, nodes: Chosen) -> Floats:
        belief = scene.belief
        return np.where(belief.count[nodes] > 0, low + span * belief.mean[nodes], np.nan)

    def uncertainty(scene: Scene, nodes: Chosen) -> Floats:
        samples = _nan_for_none(scene.belief.count[nodes])
        return span * np.sqrt(math.log(max(2, scene.time)) / samples)

    def truth(scene: Scene, nodes: Chosen) -> Floats:
        assert scene.means is not None
        return scene.means[nodes]

    def visits(scene: Scene, nodes: Chosen) -> Floats:
        return _nan_for_none(scene.belief.visits[nodes])

    def visit_scale(scene: Scene) -> Scale:
        return Scale("magma", 1, round_up(max(10, scene.belief.visits.max()), (1,)), True)

    def stock(scene: Scene, nodes: Chosen) -> Floats:
        if scene.stock is not None:
            return scene.stock[nodes]
        return scene.belief.knowledge.stock(np.arange(mission.size)[nodes], scene.time)

    def stock_scale(scene: Scene) -> Scale:
        # What the dirtiest node holds when a good patrol comes by.
        rates = np.nan_to_num(scene.belief.estimates()) if scene.means is None else scene.means
        roots = np.sqrt(rates.clip(0))
        return Scale("cividis", 0, round_up(roots.max() * roots.sum() or 1))

    words, unseen = mission.model.words, "not seen"
    layers = [
        Layer("Belief", f"Estimated {words.quantity}", lambda _: rewards, estimates, unseen),
        Layer("Uncertainty", "Uncertainty, √(log t / n)", lambda _: widths, uncertainty, unseen),
        Layer("Truth", f"{words.truth}, hidden from the robot", lambda _: rewards, truth),
        Layer("Visits", "Rounds spent there", visit_scale, visits, "none"),
        MOVES,
        SENSING,
    ]
    if mission.model.forecaster(scene.belief.knowledge, mission.edges, mission.fleet.clock):
        ahead = Forecasts(mission)
        forecast = Layer("Forecast", "Forecast", lambda _: rewards, ahead.values, unseen)
        layers.insert(0, replace(forecast, caption=ahead.caption, shift=ahead.shift))
    if name := words.stock.capitalize():
        estimated = scene.stock is None
        meaning = f"{name} lying, as estimated" if estimated else f"{name} lying"
        layers.insert(0, Layer(name, meaning, stock_scale, stock, unseen * estimated))
    return [layer for layer in layers if layer.values is not truth or scene.means is not None]


def _nan_for_none(counts: Ints) -> Floats:
    return np.where(counts > 0, counts, np.nan)
