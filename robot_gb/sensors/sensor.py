"""The contract that every sensor keeps."""

from abc import abstractmethod
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from robot_gb.base.plugins import Plugins
from robot_gb.base.settings import Probability, Settings
from robot_gb.graph.world import World


class Sensor(Settings):
    """Which places the robot can observe from where. Subclass this and write `chances`.

    Annotated attributes with defaults are its settings, which go under `sensor:`.
    """

    own: Annotated[Probability, Field(gt=0)] = 1.0
    """The chance of observing the node that the robot is at."""

    @abstractmethod
    def chances(self, world: World, rng: np.random.Generator) -> Any:
        """Return P: a square NumPy or SciPy sparse array, in the order of the nodes of `world`.

        `P[i, j]` is the chance that a round at i observes j. Where `P[i, i]` is 0, `own` stands in.
        Draw only from `rng`, and one seed gives one P.
        """

    def suited_to(self, world: World) -> "Sensor":
        """Return this sensor with the defaults that depend on the map filled in."""
        return self


_FAMILIES = "robot_gb.sensors.families"
SENSORS = Plugins(
    Sensor,  # type: ignore[type-abstract]
    "sensor",
    "sensor.model",
    "robot_gb.sensors",
    {
        "radius": "robot_gb.sensors.radius:Radius",
        "hops": "robot_gb.sensors.hops:WithinHops",
        "table": "robot_gb.sensors.table:FromTable",
        "matrix": "robot_gb.sensors.matrix:Matrix",
        "none": "robot_gb.sensors.pattern:Blind",
        "star": f"{_FAMILIES}:Star",
        "k-tree": f"{_FAMILIES}:KTree",
        "connected-stars": f"{_FAMILIES}:ConnectedStars",
        "perfect": f"{_FAMILIES}:Perfect",
        "clique-groups": f"{_FAMILIES}:CliqueGroups",
        "random": f"{_FAMILIES}:Random",
        "complete": f"{_FAMILIES}:Complete",
    },
)
