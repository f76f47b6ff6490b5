"""The true mean reward of every node."""

from pathlib import Path

import numpy as np

from robot_gb.arrays import Floats
from robot_gb.world import World
from robot_gb_sim.rewards import RewardSettings

_BUMPS = 6


def true_means(rewards: RewardSettings, world: World, rng: np.random.Generator) -> Floats:
    """In the user's units, for resolved settings."""
    if rewards.file is not None:
        from robot_gb_sim.measurements import read_means

        return read_means(Path(rewards.file), world, rewards.range)
    low, high = rewards.bounds
    unit = rng.random(world.size) if rewards.field == "uniform" else hotspots(world, rng)
    return low + (high - low) * unit


def hotspots(world: World, rng: np.random.Generator) -> Floats:
    """A low floor, and the highest of a few Gaussian bumps that stand on random nodes."""
    centres = rng.integers(world.size, size=_BUMPS)
    heights, widths = rng.uniform(0.4, 0.9, _BUMPS), rng.uniform(0.03, 0.08, _BUMPS)
    widths *= span(world) or 1.0
    bumps = np.zeros(world.size)
    for centre, height, width in zip(centres, heights, widths, strict=True):
        bump = height * np.exp(-0.5 * (distances_from(world, centre) / width) ** 2)
        np.maximum(bumps, bump, out=bumps)
    return 0.05 + bumps


def distances_from(world: World, node: int) -> Floats:
    """In a straight line, or in hops on a map without coordinates."""
    if world.points is not None:
        return np.asarray(np.hypot(*(world.points - world.points[node]).T))
    from scipy.sparse.csgraph import dijkstra

    return dijkstra(world.moves, indices=node)


def span(world: World) -> float:
    """The longer side of the map's bounds; without coordinates, the hops across it."""
    if world.points is not None:
        return float(np.ptp(world.points, axis=0).max())
    return float(distances_from(world, int(distances_from(world, 0).argmax())).max())
