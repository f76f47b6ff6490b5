"""P: the chance that one round at a node observes each other node. Its pattern is G_r."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from robot_gb.base import limits
from robot_gb.base.arrays import Sparse, frozen_csr, private_copy
from robot_gb.base.errors import InputError
from robot_gb.base.plugins import PluginName, blamed, is_ours, result_of
from robot_gb.graph.world import World
from robot_gb.sensors.settings import SensorSettings


def resolve_sensor(settings: SensorSettings, world: World) -> SensorSettings:
    """The settings with every default that applies filled in, to suit the map's kind and scale."""
    name = settings.implied_model() or ("hops" if world.points is None else "radius")
    sensor = settings.sensor(name).suited_to(world)
    return SensorSettings(model=name, **{key: value for key, value in sensor if value is not None})


def detection_matrix(settings: SensorSettings, world: World, rng: np.random.Generator) -> Sparse:
    """P, with sorted indices, a positive diagonal and no stored zeros."""
    settings = resolve_sensor(settings, world)
    sensor, source = settings.sensor(), f"sensor {PluginName.of(settings.model).shown}"
    with blamed(source):
        given = sensor.chances(world if is_ours(sensor) else private_copy(replace(world)), rng)
    with result_of(sensor):
        matrix = _checked_chances(given, world.size, source)
    if not (own := matrix.diagonal()).all():
        matrix = (matrix + diags_array(np.where(own > 0, 0.0, sensor.own))).tocsr()
    if not matrix.data.all():
        matrix = matrix.copy()
        matrix.eliminate_zeros()
    return frozen_csr(matrix.data, matrix.indices, matrix.indptr)


def _checked_chances(given: Any, size: int, source: str) -> Sparse:
    matrix: Sparse = given
    # What `frozen_csr` made is in order already, and on a large map is worth not copying.
    if not isinstance(given, csr_array) or given.data.flags.writeable:
        try:
            matrix = csr_array(given, dtype=np.float64, copy=True)
        except (TypeError, ValueError):
            raise InputError(f"{source}: P should be an array, not {given!r:.60}") from None
        matrix.sum_duplicates()
    if matrix.shape != (size, size):
        raise InputError(
            f"{source}: P has the shape {matrix.shape}, and the map has {size:,} nodes; "
            "give a row and a column for each, in the order of world.ids"
        )
    limits.check_limit(matrix.nnz, limits.MAX_SENSOR_EDGES, "edges", source, "observe fewer nodes")
    if not 0 <= matrix.data.min(initial=0) <= matrix.data.max(initial=0) <= 1:
        raise InputError(f"{source}: P holds chances, so keep each from 0 to 1")
    return matrix
