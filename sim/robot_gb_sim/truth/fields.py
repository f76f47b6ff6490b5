"""The built-in fields of rewards."""

import math
from collections.abc import Iterable
from functools import reduce
from typing import ClassVar, NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.graph.world import World
from robot_gb.rewards.field import RewardField

_BUMPS = 6
_PATCHES = 4
_AVERAGE_DIRT = 0.09  # of `patches` and of `even`; the patches then get 0.81, and the rest 0.01


class Uniform(RewardField):
    """Each node's mean is drawn by itself, evenly over the range."""

    def means(self, world: World, rng: np.random.Generator) -> Floats:
        return rng.random(world.size)


class Bumps(NamedTuple):
    centres: Ints
    heights: Floats
    widths: Floats

    @classmethod
    def drawn(cls, world: World, rng: np.random.Generator) -> "Bumps":
        centres = rng.integers(world.size, size=_BUMPS)
        heights, widths = rng.uniform(0.4, 0.9, _BUMPS), rng.uniform(0.03, 0.08, _BUMPS)
        return cls(centres, heights, widths * (span(world) or 1.0))

    def means(self, distances: Iterable[Floats]) -> Floats:
        """From every node's distance to each bump."""
        each = zip(distances, self.heights, self.widths, strict=True)
        bumps = (height * np.exp(-0.5 * (far / width) ** 2) for far, height, width in each)
        return np.asarray(0.05 + reduce(np.maximum, bumps))


class Hotspots(RewardField):
    """A low floor, and the highest of a few Gaussian bumps that stand on random nodes."""

    def means(self, world: World, rng: np.random.Generator) -> Floats:
        bumps = Bumps.drawn(world, rng)
        return bumps.means(distances_from(world, centre) for centre in bumps.centres)


class Patches(RewardField):
    """A few patches round random nodes cover a tenth of the floor and get nine tenths of the dirt.

    They spread along the map, so none passes through a wall.
    """

    def means(self, world: World, rng: np.random.Generator) -> Floats:
        from scipy.sparse.csgraph import dijkstra

        dirty, moves = np.zeros(world.size, bool), world.distances()
        for share in np.array_split(np.arange(math.ceil(world.size / 10)), _PATCHES):
            if len(share):
                centre = int(rng.choice(np.flatnonzero(~dirty)))
                # The straight line rounds off what would be a diamond on a grid.
                far = dijkstra(moves, indices=[centre])[0] + distances_from(world, centre)
                dirty[np.argsort(np.where(dirty, np.inf, far), kind="stable")[: len(share)]] = True
        dirty_share = dirty.mean()
        rest = 0.1 / (1 - dirty_share) if dirty_share < 1 else 0.0
        return _AVERAGE_DIRT * np.where(dirty, 0.9 / dirty_share, rest)


class Even(RewardField):
    """Every node has the same mean."""

    random: ClassVar[bool] = False

    def means(self, world: World, rng: np.random.Generator) -> Floats:
        return np.full(world.size, _AVERAGE_DIRT)


def distances_from(world: World, node: int) -> Floats:
    """In a straight line, or in hops on a map without coordinates."""
    if world.points is not None:
        return np.asarray(np.hypot(*(world.points - world.points[node]).T))
    from scipy.sparse.csgraph import dijkstra

    return np.asarray(dijkstra(world.moves, indices=[node])[0])


def span(world: World) -> float:
    """The longer side of the map's bounds; without coordinates, the hops across it."""
    if world.points is not None:
        return float(np.ptp(world.points, axis=0).max())
    return float(distances_from(world, int(distances_from(world, 0).argmax())).max())
