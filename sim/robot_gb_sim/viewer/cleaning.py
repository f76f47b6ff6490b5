"""Which floor has just been cleaned, and which never was: as a layer, and in figures."""

from dataclasses import dataclass

import numpy as np

from robot_gb.base.arrays import Floats, Mask
from robot_gb.base.clock import DAY
from robot_gb.base.time_axis import round_time
from robot_gb.base.wording import counted, figure, percent, square_metres, time_or_rounds
from robot_gb.control.mission import Mission
from robot_gb.rewards.belief import Belief
from robot_gb_sim.viewer.layers import Layer, Scale
from robot_gb_sim.viewer.scene import Chosen, Scene
from robot_gb_sim.viewer.style import FRESHNESS, NEVER_CLEANED, Colours, round_up


@dataclass(frozen=True)
class _Waits(Scale):
    def colours(self, values: Floats) -> Colours:
        return np.where(np.isnan(values), np.uint32(NEVER_CLEANED), super().colours(values))


def cleaned_layer(mission: Mission) -> Layer:
    fleet, period = mission.fleet, mission.fleet.clock.period
    # Two laps, so that an even sweep uses half the scale. With shifts, each night has its shade.
    longest = 2 * mission.size * float(mission.move_rounds.mean() if mission.size > 1 else 1)
    longest = max(longest / fleet.count, 2 * fleet.recharge, 20)
    if period:
        longest = 2 * round_time(max(longest * period / 2, DAY * bool(fleet.shift))) / period
    scale = _Waits(FRESHNESS, 0, longest if period else round_up(longest))

    def waits(scene: Scene, nodes: Chosen) -> Floats:
        belief = scene.belief
        return np.where(_cleaned(belief)[nodes], scene.time - belief.last_visit[nodes], np.nan)

    meaning = f"{'Time' if period else 'Rounds'} since it was cleaned"
    return Layer("Cleaned", meaning, lambda _: scale, waits, "never")


def cleaning_figures(mission: Mission, scene: Scene) -> list[tuple[str, str]]:
    world, clock, last = mission.world, mission.fleet.clock, scene.belief.last_visit

    def floor(nodes: int) -> str:
        amount = square_metres(nodes * world.cell**2) if world.cell else counted(nodes, "place")
        return f"{percent(nodes / world.size)}, {amount}" if nodes else "none"

    rows = []
    if scene.stock is not None:
        rows.append((f"{mission.model.words.stock} lying now", figure(scene.stock.sum())))
    if (shift := mission.fleet.shift) and clock.period:
        round = max(1, int(np.ceil(scene.time)))
        first, name = clock.shift_at(shift, round)[0], "this"
        if first > round:
            first, name = clock.shift_at(shift, round - int(DAY / clock.period))[0], "last"
        rows.append((f"cleaned {name} shift", floor(int((last >= max(1, first)).sum()))))
    rows.append(("never cleaned", floor(int((~_cleaned(scene.belief)).sum()))))
    wait = time_or_rounds(int(scene.time - last.min()), clock.period)
    return [*rows, ("longest wait now", wait)]


def _cleaned(belief: Belief) -> Mask:
    return np.asarray(belief.visits > 0)
