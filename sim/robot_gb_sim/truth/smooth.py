"""The `smooth` field: a Gaussian random field with a length scale."""

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.base.settings import Positive
from robot_gb.graph.world import World
from robot_gb.rewards.field import RewardField
from robot_gb_sim.truth.fields import span

_WAVES = 256
_MATERN_DEGREES = 5  # twice the smoothness, 5/2
_LOWEST, _HIGHEST = 0.05, 0.95


class Smooth(RewardField):
    """A Gaussian random field, stretched to run from 0.05 to 0.95."""

    length: Positive | None = None
    """How far apart places are still alike: in metres, or in moves on a map without coordinates.
    By default a quarter of the map's longer side."""

    def means(self, world: World, rng: np.random.Generator) -> Floats:
        length = self.length or span(world) / 4 or 1.0
        if world.points is None:
            field = _diffused_noise(world, rng, length)
        else:
            field = _matern(world.points - world.points.mean(axis=0), rng, length)
        if not (spread := np.ptp(field)):
            return np.full(world.size, (_LOWEST + _HIGHEST) / 2)
        return np.asarray(_LOWEST + (_HIGHEST - _LOWEST) * (field - field.min()) / spread)


def _matern(points: Floats, rng: np.random.Generator, length: float) -> Floats:
    """A sum of random waves, whose frequencies follow the Matérn 5/2 spectrum: a Student law."""
    scales = np.sqrt(_MATERN_DEGREES / rng.chisquare(_MATERN_DEGREES, (_WAVES, 1)))
    frequencies = rng.standard_normal((_WAVES, 2)) * scales
    waves = np.c_[frequencies, rng.uniform(0, 2 * np.pi, _WAVES), rng.rayleigh(size=_WAVES)]
    # Single precision has far faster cosines, but it needs the length within reason.
    side = np.ptp(points) or 1.0
    x, y = np.ascontiguousarray(points.T / np.clip(length, side / 1e6, side * 100), np.float32)
    field = np.zeros(len(points))
    for across, up, phase, height in waves.astype(np.float32):
        field += height * np.cos(across * x + up * y + phase)
    return field


def _diffused_noise(world: World, rng: np.random.Generator, length: float) -> Floats:
    """White noise, spread by the map's heat kernel over a time of half `length` squared.

    Chebyshev's expansion of that kernel needs only a few times `length` passes over the map.
    """
    from scipy.special import ive

    links = world.moves.maximum(world.moves.T)
    degrees = np.maximum(links.sum(axis=1), 1)
    length = min(length, span(world))  # any longer would give the same slope across the map
    orders = np.arange(int(4 * length) + 4)
    weights = ive(orders, length**2 / 2) * np.where(orders, 2, 1)
    term = rng.standard_normal(world.size) / np.sqrt(degrees)
    following, field = links @ term / degrees, np.zeros(world.size)
    for weight in weights:
        field += weight * term
        term, following = following, 2 * (links @ following) / degrees - term
    return field
