"""Builds the problem that a launch file describes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from robot_gb.base.arrays import Floats, read_only
from robot_gb.base.given import Given
from robot_gb.base.seeds import Stream
from robot_gb.control.mission import Mission
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.model import RewardModel
from robot_gb.rewards.schedule import Schedule
from robot_gb.sensors.detection import resolve_sensor
from robot_gb_sim.launch_file.building import (
    Ground,
    build_ground,
    build_mission,
    in_rounds,
    switch_costs,
)
from robot_gb_sim.launch_file.settings import Launch
from robot_gb_sim.truth.means import model_on, true_schedule


@dataclass(frozen=True, eq=False)
class Scenario:
    launch: Launch
    """With the defaults of the sensor and the rewards filled in."""
    mission: Mission
    start: int
    model: RewardModel
    """With its settings, which no controller may see."""
    schedule: Schedule
    """The true means, in the user's units."""
    switch_costs: Floats
    """Per edge of G_c, in the user's units."""
    stock: Floats | None = None
    """What lies at each node before round 1, if anything does."""

    @property
    def means(self) -> Floats:
        """Those of round 1."""
        return self.schedule.means_at(1)

    @property
    def changes(self) -> dict[int, Floats]:
        """The means that take over at later rounds, in order."""
        return {r: self.schedule.means_at(r) for r in (self.schedule.after[1:] + 1).tolist()}

    def starting_from(self, belief: Belief) -> "Scenario":
        """With the dirt that an earlier run left, by the belief that this one starts from."""
        if not self.launch.belief:
            return self
        rng = Stream.SENSING.generator(self.launch.seed, 1)
        return replace(self, stock=self.model.first_stock(belief.knowledge, self.means, rng))

    @property
    def truth(self) -> dict[str, Any]:
        """What a run's folder keeps of the true rewards."""
        truth = self.schedule.stored(self.mission.horizon)
        if self.stock is not None:
            truth["stock"] = self.stock
        if (fleet := self.mission.fleet).count > 1:
            truth["robots"] = np.array(fleet.count)
        if fleet.shift and self.model.words.stock:  # it piles up between the shifts too
            truth["shifts"] = np.array(fleet.clock.shifts_until(fleet.shift, self.mission.horizon))
        return truth


def build_scenario(launch: Launch, ground: Ground | None = None) -> Scenario:
    ground = ground or build_ground(launch)
    whole, mission = ground.whole, build_mission(launch, ground)
    sensor, rewards = resolve_sensor(launch.sensor, whole), launch.rewards.resolved(whole)
    schedule = _schedule(launch, ground, mission)
    defaults = {"sensor": sensor, "rewards": rewards, "horizon": launch.horizon or mission.horizon}
    launch = in_rounds(launch, ground.fleet).model_copy(update=defaults)
    model = model_on(launch.rewards, whole)
    if ground.kept is not None and isinstance(model.sigma, Given):
        model = model.model_copy(update={"sigma": Given(read_only(model.sigma.value[ground.kept]))})
    costs = switch_costs(launch, ground.world)
    return Scenario(launch, mission, ground.start, model, schedule, costs)


def _schedule(launch: Launch, ground: Ground, mission: Mission) -> Schedule:
    rewards = launch.rewards
    # A file names its places, and need not hold those that are out of reach.
    if ground.kept is None or (rewards.file and not rewards.changes):
        return true_schedule(rewards, mission, launch.seed)
    whole = true_schedule(rewards, replace(mission, world=ground.whole), launch.seed)
    values = whole.values[:, whole.columns[ground.kept]]
    return Schedule.made(values, whole.after, whole.rows, per=whole.per)
