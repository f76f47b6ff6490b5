"""P: the chance that one round at a node observes each other node. Its pattern is G_r."""

from pathlib import Path
from typing import Any

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Sparse, frozen_csr, row_of_entries
from robot_gb.base.errors import InputError
from robot_gb.graph.families import RANDOM_FAMILIES, family_edges
from robot_gb.graph.world import World
from robot_gb.sensors import reach
from robot_gb.sensors.settings import KEYS, SensorSettings

_BLOCK = 1 << 16


def resolve_sensor(settings: SensorSettings, world: World) -> SensorSettings:
    """The settings with every default that applies filled in, to suit the map's kind and scale."""
    model = settings.implied_model() or ("hops" if world.points is None else "radius")
    given = settings.model_dump(exclude_none=True)
    defaults: dict[str, Any] = {"own": 1.0}
    if model == "radius":
        if world.points is None:
            raise InputError("sensor: 'radius' needs a map with coordinates; use sensor.hops")
        defaults |= {"radius": settings.radius or _usual_radius(world), "profile": "linear"}
        defaults["near"] = 0.95
        if settings.profile != "constant":
            defaults["far"] = min(0.3, given.get("near", 1.0))
    if model == "hops":
        defaults["hops"] = 1
    if "groups" in KEYS[model]:
        defaults["groups"] = min(4, world.size)
    if "density" in KEYS[model]:
        defaults["density"] = 0.5
    if "p" in KEYS[model] and settings.p_min is None:
        defaults["p"] = 0.7
    return SensorSettings.model_validate(defaults | given | {"model": model})


def depends_on_seed(settings: SensorSettings) -> bool:
    return settings.p_min is not None or settings.implied_model() in RANDOM_FAMILIES


def detection_matrix(settings: SensorSettings, world: World, rng: np.random.Generator) -> Sparse:
    """P, with sorted indices, a positive diagonal and no stored zeros."""
    sensor = resolve_sensor(settings, world)
    assert sensor.own is not None
    if sensor.file is not None:
        from robot_gb.sensors.table import read_detections

        return _without_zeros(read_detections(Path(sensor.file), world, sensor.own))
    indices, indptr = _pattern(sensor, world, rng)
    chances = np.empty(len(indices))
    detection = frozen_csr(chances, indices, indptr)
    rows = row_of_entries(detection)
    # In blocks, so that the working arrays stay in the processor's cache.
    for start in range(0, len(rows), _BLOCK):
        block = slice(start, start + _BLOCK)
        sources, targets = rows[block], indices[block]
        side = _side_chances(sensor, world, sources, targets, rng)
        chances[block] = np.where(sources == targets, sensor.own, side)
    return _without_zeros(detection)


def _usual_radius(world: World) -> float:
    if world.cell is not None:
        return float(f"{3 * world.cell:.10g}")
    if not len(lengths := world.lengths[world.lengths > 0]):
        return 1.0
    from scipy.spatial import KDTree

    # Streets crowd their nodes at bends, so there the typical edge reaches no next crossing.
    assert world.points is not None
    tree = KDTree(world.points, balanced_tree=False, compact_nodes=False)
    gaps = tree.query(world.points[:: 1 + world.size // 10_000], [2])[0]
    to_a_neighbour = np.quantile(gaps, 0.95, method="higher")
    # The spare 5% is for the rounding.
    return float(f"{max(3 * np.median(lengths), 1.05 * to_a_neighbour):.2g}")


def _pattern(sensor: SensorSettings, world: World, rng: np.random.Generator) -> reach.Pattern:
    if sensor.radius is not None and world.points is not None:
        return reach.within_radius(world.points, sensor.radius, world.floor)
    if sensor.hops is not None:
        return reach.within_hops(world, sensor.hops)
    if sensor.model == "none":
        return np.arange(world.size, dtype=np.int32), np.arange(world.size + 1, dtype=np.int32)
    assert sensor.model is not None
    sources, targets = family_edges(
        sensor.model, world.size, rng, groups=sensor.groups, density=sensor.density, as_sensor=True
    )
    return reach.from_pairs(sources, targets, world.size)


def _side_chances(
    sensor: SensorSettings,
    world: World,
    sources: Indices,
    targets: Indices,
    rng: np.random.Generator,
) -> Floats | float:
    if sensor.p_min is not None:
        return rng.uniform(sensor.p_min, 1.0, len(sources))
    near, far = sensor.near, sensor.far
    if near is None or far is None:
        return sensor.p or near or 0.0
    assert world.points is not None
    assert sensor.radius is not None
    # As complex numbers, a position is fetched and measured in one step.
    places = world.points.view(np.complex128).ravel()
    share = np.minimum(np.abs(places[sources] - places[targets]) / sensor.radius, 1.0)
    if sensor.profile == "gaussian":
        return np.asarray(near ** (1 - share**2) * far ** (share**2))
    # Rounded, so that `far: 0` leaves no edge of p = 1e-16 at the radius.
    return np.asarray(near + (far - near) * share).round(12)


def _without_zeros(matrix: Sparse) -> Sparse:
    if not matrix.data.all():
        matrix = matrix.copy()
        matrix.eliminate_zeros()
    return frozen_csr(matrix.data, matrix.indices, matrix.indptr)
