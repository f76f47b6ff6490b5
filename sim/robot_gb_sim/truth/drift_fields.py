"""The built-in fields whose hotspots change."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import lru_cache
from typing import ClassVar

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.base.clock import Clock, Span
from robot_gb.graph.world import World
from robot_gb.rewards.field import RewardField
from robot_gb_sim.truth.fields import Bumps, distances_from, span

_CYCLE_ROUNDS = 2000  # of a run without a clock


class ChangingField(RewardField):
    """A field that has other means as the rounds go by."""

    steps: ClassVar[int]
    """In how many steps it changes within `pace`, unless `rewards.step` says otherwise."""
    repeats: ClassVar[bool] = False

    @abstractmethod
    def pace(self, clock: Clock) -> float:
        """The rounds that its own setting stands for."""

    @abstractmethod
    def course(self, world: World, rng: np.random.Generator, times: Floats) -> Iterator[Floats]:
        """The means, from 0 to 1, at each of these evenly spaced times, counted in `pace`."""

    def means(self, world: World, rng: np.random.Generator) -> Floats:
        return next(self.course(world, rng, np.zeros(1)))


class Wandering(ChangingField):
    """Hotspots that each travel along the map, from one random node to the next."""

    steps: ClassVar[int] = 200

    crossing: Span = 20_000
    """The time in which a hotspot would cover the map's longer side."""

    def pace(self, clock: Clock) -> float:
        return clock.exact_rounds(self.crossing, "rewards.crossing")

    def course(self, world: World, rng: np.random.Generator, times: Floats) -> Iterator[Floats]:
        bumps, covered = Bumps.drawn(world, rng), times * span(world)
        walks = [
            _walk(world, int(centre), own, covered)
            for centre, own in zip(bumps.centres, rng.spawn(len(bumps.centres)), strict=True)
        ]
        for distances in zip(*walks, strict=True):
            yield bumps.means(distances)


class Jumping(ChangingField):
    """Hotspots that each stay for a random time, and then appear somewhere else."""

    steps: ClassVar[int] = 100

    lifetime: Span = 10_000
    """How long a hotspot stays, on average."""

    def pace(self, clock: Clock) -> float:
        return clock.exact_rounds(self.lifetime, "rewards.lifetime")

    def course(self, world: World, rng: np.random.Generator, times: Floats) -> Iterator[Floats]:
        bumps = Bumps.drawn(world, rng)
        distances = [distances_from(world, centre) for centre in bumps.centres]
        means, leaves = bumps.means(distances), rng.exponential(size=len(distances))
        for time in times.tolist():
            for bump in np.flatnonzero(leaves <= time).tolist():
                distances[bump] = distances_from(world, int(rng.integers(world.size)))
                means, leaves[bump] = bumps.means(distances), time + rng.exponential()
            yield means


class Daily(ChangingField):
    """Hotspots that stay in place, and each have a rush of a few hours at their own time of day."""

    steps: ClassVar[int] = 96
    repeats: ClassVar[bool] = True

    cycle: Span | None = None
    """The length of the cycle: a day, or 2,000 rounds if rounds have no length."""

    def pace(self, clock: Clock) -> float:
        usual = "1d" if clock.period else _CYCLE_ROUNDS
        return clock.exact_rounds(self.cycle or usual, "rewards.cycle")

    def course(self, world: World, rng: np.random.Generator, times: Floats) -> Iterator[Floats]:
        bumps = Bumps.drawn(world, rng)
        distances = [distances_from(world, centre) for centre in bumps.centres]
        peaks = rng.random(len(distances))
        for time in times.tolist():
            # Above half its height for a fifth of the cycle.
            rush = np.exp(4 * (np.cos(2 * np.pi * (time - peaks)) - 1))
            yield bumps._replace(heights=bumps.heights * rush).means(distances)


def _walk(world: World, node: int, rng: np.random.Generator, covered: Floats) -> Iterator[Floats]:
    """Every node's distance from a hotspot, once it has covered each of these lengths."""
    from scipy.sparse.csgraph import dijkstra

    @lru_cache(2)
    def seen_from(node: int) -> Floats:
        return distances_from(world, node)

    ahead, goal, following, left, length = node, node, np.zeros(0, np.int32), 0.0, 0.0
    for step in np.diff(covered, prepend=0).clip(0, span(world)).tolist():
        left += step
        while left > length:
            node, left = ahead, left - length
            while node == goal:
                goal = int(rng.integers(world.size))
                following = dijkstra(world.moves, False, [goal], True, True)[1][0]
            ahead = int(following[node])
            length = 1.0
            if world.points is not None:
                length = float(np.hypot(*(world.points[ahead] - world.points[node])))
        share = left / length if length else 0.0
        if world.points is None:
            yield (1 - share) * seen_from(node) + share * seen_from(ahead)
        else:
            centre = (1 - share) * world.points[node] + share * world.points[ahead]
            yield np.hypot(*(world.points - centre).T)
