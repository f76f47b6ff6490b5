"""A sensor whose reach is a distance."""

from typing import Annotated, Literal

import numpy as np
from pydantic import model_validator

from robot_gb.base import limits
from robot_gb.base.arrays import Floats, Indices
from robot_gb.base.errors import InputError
from robot_gb.base.settings import ANY_CASE, Positive, Probability
from robot_gb.graph.clearance import visible
from robot_gb.graph.floor import Floor
from robot_gb.graph.world import World
from robot_gb.sensors.pattern import Pattern, PatternSensor, check_edges, from_pairs


class Radius(PatternSensor):
    """Observes the nodes within a distance, less often the further they are. Walls block it."""

    radius: Positive | None = None
    """The reach in metres. By default three cells, or on a graph at least three edges."""
    profile: Annotated[Literal["linear", "gaussian", "constant"], ANY_CASE] = "linear"
    """How the chance goes from `near` to `far`. `constant` stays at `near`."""
    near: Probability = 0.95
    """The chance of observing a node right beside the robot."""
    far: Probability | None = None
    """The chance of observing a node at the radius; 0.3 by default, or `near` if that is less."""

    def suited_to(self, world: World) -> "Radius":
        if world.points is None:
            raise InputError("sensor: 'radius' needs a map with coordinates; use sensor.hops")
        far = self.far
        if far is None and self.profile != "constant":
            far = min(0.3, self.near)
        return self.model_copy(update={"radius": self.radius or _usual_radius(world), "far": far})

    def pattern(self, world: World, rng: np.random.Generator) -> Pattern:
        assert world.points is not None
        assert self.radius is not None
        return _within_radius(world.points, self.radius, world.floor)

    def side_chances(
        self, world: World, sources: Indices, targets: Indices, rng: np.random.Generator
    ) -> Floats | float:
        near, far = self.near, self.far
        if far is None:
            return near
        assert world.points is not None
        assert self.radius is not None
        # As complex numbers, a position is fetched and measured in one step.
        places = world.points.view(np.complex128).ravel()
        share = np.minimum(np.abs(places[sources] - places[targets]) / self.radius, 1.0)
        if self.profile == "gaussian":
            return np.asarray(near ** (1 - share**2) * far ** (share**2))
        # Rounded, so that `far: 0` leaves no edge of p = 1e-16 at the radius.
        return np.asarray(near + (far - near) * share).round(12)

    @model_validator(mode="after")
    def _refuse_idle_far(self) -> "Radius":
        if self.profile == "constant" and self.far is not None:
            raise ValueError("'far' does not apply to the constant profile, whose p is 'near'")
        return self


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


def _within_radius(points: Floats, radius: float, floor: Floor | None) -> Pattern:
    from scipy.spatial import KDTree

    # A node exactly at the radius is in view, however its position was rounded.
    radius *= 1 + 1e-7
    tree = KDTree(points, balanced_tree=False, compact_nodes=False)
    if len(points) ** 2 > limits.MAX_SENSOR_EDGES:
        sample = points[np.random.default_rng(0).integers(len(points), size=4000)]
        in_view = KDTree(sample).count_neighbors(tree, radius) / len(sample)
        check_edges(in_view * len(points), "radius")
    pairs = tree.query_pairs(radius, output_type="ndarray").astype(np.int32)
    if floor is not None:
        pairs = pairs.compress(visible(floor, floor.to_pixels(points), pairs), axis=0)
    return from_pairs(pairs.ravel(), pairs[:, ::-1].ravel(), len(points))
