"""P as it is given in Python."""

from typing import Any

import numpy as np
from scipy.sparse import coo_array

from robot_gb.base.errors import InputError
from robot_gb.base.given import Given
from robot_gb.graph.node_objects import nodes_named
from robot_gb.graph.world import World
from robot_gb.sensors.sensor import Sensor


class Matrix(Sensor):
    """Takes its chances from an array, or from the attribute `p` of a NetworkX graph's edges."""

    matrix: Given
    """P, in Python."""

    def chances(self, world: World, rng: np.random.Generator) -> Any:
        given = self.matrix.value
        if hasattr(given, "is_directed"):
            return _from_graph(given, world)
        if hasattr(given, "columns"):
            raise InputError(
                "sensor: give a DataFrame as to_numpy(), in the order of the map's ids"
            )
        return given


def _from_graph(graph: Any, world: World) -> Any:
    if graph.is_multigraph():
        raise InputError("sensor: a pair of nodes has one chance; give a Graph or a DiGraph")
    edges = list(graph.to_directed(as_view=True).edges(data="p"))
    for source, target, chance in edges:
        if chance is None:
            raise InputError(f"sensor: the edge from {source!r} to {target!r} needs a chance, `p`")
    sources, targets = (nodes_named([e[end] for e in edges], world, "sensor") for end in (0, 1))
    kept = (sources >= 0) & (targets >= 0)
    chances = np.array([edge[2] for edge in edges], np.float64)[kept]
    return coo_array((chances, (sources[kept], targets[kept])), shape=(world.size, world.size))
