"""Builds the problem that a launch file describes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.control.mission import Mission
from robot_gb.rewards.model import RewardModel
from robot_gb.sensors.detection import resolve_sensor
from robot_gb_sim.launch_file.building import (
    Ground,
    build_ground,
    build_mission,
    in_rounds,
    switch_costs,
)
from robot_gb_sim.launch_file.settings import Launch
from robot_gb_sim.truth.means import model_on, true_means


@dataclass(frozen=True, eq=False)
class Scenario:
    launch: Launch
    """With the defaults of the sensor and the rewards filled in."""
    mission: Mission
    start: int
    model: RewardModel
    """With its settings, which no controller may see."""
    means: Floats
    """The true means, in the user's units."""
    switch_costs: Floats
    """Per edge of G_c, in the user's units."""
    changes: Mapping[int, Floats] = field(default_factory=dict)
    """The means that take over at later rounds, in order."""

    @property
    def truth(self) -> dict[str, Any]:
        """What a run's folder keeps of the true rewards."""
        truth: dict[str, Any] = {"means": self.means}
        if self.changes:
            truth["change_rounds"] = np.array(list(self.changes))
            truth["changed_means"] = np.array(list(self.changes.values()))
        return truth


def build_scenario(launch: Launch, ground: Ground | None = None) -> Scenario:
    ground = ground or build_ground(launch)
    world = ground.world
    changes = true_means(launch.rewards, world, ground.fleet.clock, launch.seed)
    sensor, rewards = resolve_sensor(launch.sensor, world), launch.rewards.resolved(world)
    launch = in_rounds(launch, ground.fleet).model_copy(
        update={"sensor": sensor, "rewards": rewards}
    )
    return Scenario(
        launch,
        build_mission(launch, ground),
        ground.start,
        model_on(launch.rewards, world),
        changes.pop(1),
        switch_costs(launch, world),
        changes,
    )
