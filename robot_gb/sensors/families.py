"""The graph families of Gong and Zhang's experiments, as sensors."""

from typing import ClassVar

import numpy as np

from robot_gb.base.settings import Count, Probability
from robot_gb.graph.families import USUAL_DENSITY, family_edges, usual_groups
from robot_gb.graph.world import World
from robot_gb.sensors.pattern import EvenSensor, Pattern, from_pairs
from robot_gb.sensors.sensor import Sensor


class _Family(EvenSensor):
    family: ClassVar[str]

    def pattern(self, world: World, rng: np.random.Generator) -> Pattern:
        shape = self.model_dump(include={"groups", "density"})
        edges = family_edges(self.family, world.size, rng, as_sensor=True, **shape)
        return from_pairs(*edges, world.size)


class _Grouped(_Family):
    groups: Count | None = None
    """How many there are; 4 by default."""

    def suited_to(self, world: World) -> Sensor:
        groups = self.groups or usual_groups(world.size)
        return super().suited_to(world).model_copy(update={"groups": groups})


class Star(_Family):
    """The first node and all others observe each other."""

    family: ClassVar[str] = "star"


class KTree(_Family):
    """In a tree of three branches a node, each observes its subtree and its parent."""

    family: ClassVar[str] = "k-tree"


class ConnectedStars(_Grouped):
    """Stars whose centres form a path."""

    family: ClassVar[str] = "connected-stars"


class Perfect(_Family):
    """A random interval graph."""

    family: ClassVar[str] = "perfect"


class CliqueGroups(_Grouped):
    """Groups of consecutive nodes that all observe each other."""

    family: ClassVar[str] = "clique-groups"


class Random(_Family):
    """Random pairs of nodes observe each other."""

    family: ClassVar[str] = "random"

    density: Probability = USUAL_DENSITY
    """The share of all pairs that do."""


class Complete(_Family):
    """Every node observes every other."""

    family: ClassVar[str] = "complete"
