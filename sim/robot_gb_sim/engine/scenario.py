"""Builds the problem that a launch file describes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from robot_gb.base.arrays import Floats, read_only
from robot_gb.base.seeds import Stream
from robot_gb.control.mission import Mission
from robot_gb.graph.world import World
from robot_gb.sensors.detection import resolve_sensor
from robot_gb_sim.launch_file.building import Ground, build_ground, build_mission, switch_costs
from robot_gb_sim.launch_file.settings import Launch
from robot_gb_sim.truth.fields import true_means


@dataclass(frozen=True, eq=False)
class Scenario:
    launch: Launch
    """With the defaults filled in."""
    mission: Mission
    start: int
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
    rewards = launch.rewards.resolved(world)
    launch = launch.model_copy(
        update={"sensor": resolve_sensor(launch.sensor, world), "rewards": rewards}
    )
    means = true_means(rewards, world, Stream.FIELD.generator(launch.seed))
    return Scenario(
        launch,
        build_mission(launch, ground),
        ground.start,
        read_only(np.ascontiguousarray(means, np.float64)),
        switch_costs(launch, world),
        _changed_means(launch, world),
    )


def _changed_means(launch: Launch, world: World) -> dict[int, Floats]:
    means = {}
    changes = sorted(launch.rewards.changes or (), key=lambda change: change.round)
    for number, change in enumerate(changes, 1):
        own = {"field": change.field, "file": change.file} if change.field or change.file else {}
        rewards = launch.rewards.model_copy(update=own)
        means[change.round] = true_means(
            rewards, world, Stream.FIELD.generator(launch.seed, number)
        )
    return means
