"""Sensors that first find the edges of G_r, and then give each a chance."""

from abc import abstractmethod

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator
from scipy.sparse import csr_array, eye_array

from robot_gb.base import limits
from robot_gb.base.arrays import Floats, Indices, Sparse, frozen_csr, row_of_entries
from robot_gb.base.errors import InputError
from robot_gb.base.settings import Probability
from robot_gb.graph.world import World
from robot_gb.sensors.sensor import Sensor

_BLOCK = 1 << 16
# The `indices` and `indptr` of a CSR array whose diagonal is stored.
Pattern = tuple[Indices, Indices]


class PatternSensor(Sensor):
    @abstractmethod
    def pattern(self, world: World, rng: np.random.Generator) -> Pattern:
        """The edges of G_r."""

    @abstractmethod
    def side_chances(
        self, world: World, sources: Indices, targets: Indices, rng: np.random.Generator
    ) -> Floats | float:
        """The chance on each of these edges."""

    def chances(self, world: World, rng: np.random.Generator) -> Sparse:
        indices, indptr = self.pattern(world, rng)
        chances = np.empty(len(indices))
        detection = frozen_csr(chances, indices, indptr)
        rows = row_of_entries(detection)
        # In blocks, so that the working arrays stay in the processor's cache.
        for start in range(0, len(rows), _BLOCK):
            block = slice(start, start + _BLOCK)
            sources, targets = rows[block], indices[block]
            side = self.side_chances(world, sources, targets, rng)
            chances[block] = np.where(sources == targets, self.own, side)
        return detection


class EvenSensor(PatternSensor):
    """Its chances do not depend on distance."""

    p: Probability | None = None
    """The chance on every edge of G_r; 0.7 by default."""
    p_min: Probability | None = None
    """In place of `p`: draw each edge's chance evenly between this and 1."""

    def suited_to(self, world: World) -> Sensor:
        unset = self.p is None and self.p_min is None
        return self.model_copy(update={"p": 0.7}) if unset else self

    def side_chances(
        self, world: World, sources: Indices, targets: Indices, rng: np.random.Generator
    ) -> Floats | float:
        return self.p or 0.0 if self.p_min is None else rng.uniform(self.p_min, 1.0, len(sources))

    @model_validator(mode="after")
    def _refuse_both(self) -> "EvenSensor":
        if self.p is not None and self.p_min is not None:
            raise ValueError("give 'p' or 'p_min', not both")
        return self


class Blind(Sensor):
    """Makes no side observations."""

    def chances(self, world: World, rng: np.random.Generator) -> Sparse:
        return Sparse((world.size, world.size))


def check_edges(count: float, key: str) -> None:
    if count > limits.MAX_SENSOR_EDGES:
        raise InputError(
            f"sensor.{key}: G_r would pass the limit of {limits.MAX_SENSOR_EDGES:,} edges; "
            f"use a smaller sensor.{key}, or fewer nodes (map.cell, map.keep)"
        )


def from_pairs(sources: NDArray[np.integer], targets: NDArray[np.integer], size: int) -> Pattern:
    edges = csr_array((np.ones(len(sources), np.bool_), (sources, targets)), (size, size))
    edges = edges + eye_array(size, dtype=np.bool_, format="csr")
    return edges.indices, edges.indptr
