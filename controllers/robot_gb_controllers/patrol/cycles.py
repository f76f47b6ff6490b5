"""Finds the nodes whose dirt follows the time of day."""

import numpy as np

from robot_gb.base.arrays import Floats, Sparse
from robot_gb.rewards.hours import DIRT, HOURS, WEIGHT, Hours

_PRIOR_GRAINS = 3.0  # how much dirt the surroundings' cycle counts for in a node's own
_LEAST_AGREEMENT = 0.5  # the correlation between odd and even days
_LEAST_SWING = 0.3  # the standard deviation of a node's rate over the day, against its mean
_LEAST_GAIN = 0.02  # the share of the dirt that going by the hour would save, with free travel
_QUIETEST = 0.02  # of a node's mean rate; no hour is taken to have less


def daily_falls(hours: Hours, around: Sparse, grain: float) -> Floats | None:
    """The dirt that falls in each hour: a row for each node, of zeros if it has no cycle.

    None if they would gain too little. `around` sums over a node and its neighbours, and
    `grain` is the least amount of dirt.
    """
    dirt, weight = hours.sums[..., DIRT].clip(0), hours.sums[..., WEIGHT]
    if not (weight[:, 0].any() and weight[:, 1].any()):
        return None
    levels = usual_falls(hours)
    # The dirt that fell, and that would have fallen at a steady rate.
    own = np.stack([dirt, weight * levels[:, None, None].astype(np.float32)])
    near = _pooled(around, own)
    evidence, prior = [_pooled(around, near) / 2, near, own], _PRIOR_GRAINS * grain
    # Roots, because chance then moves a busy hour no more than a quiet one. They halve a swing.
    swings = np.sqrt(_shapes(evidence, prior))
    swings -= swings.mean(axis=2, keepdims=True)
    shared, whole = (swings[:, 0] * swings[:, 1]).mean(axis=1), (swings**2).mean(axis=(1, 2))
    cyclic = shared > np.maximum(_LEAST_AGREEMENT * whole, (_LEAST_SWING / 2) ** 2)
    shapes = _shapes([each[:, cyclic].sum(axis=2) for each in evidence], prior)
    roots = np.sqrt(levels)
    by_hour = roots[cyclic] @ np.sqrt(shapes) + roots[~cyclic].sum()
    if (by_hour**2).mean() >= (1 - _LEAST_GAIN) * roots.sum() ** 2:
        return None
    falls = np.zeros((len(levels), HOURS))
    falls[cyclic] = levels[cyclic, None] * (shapes + _QUIETEST) / (1 + _QUIETEST)
    return falls


def usual_falls(hours: Hours) -> Floats:
    """Each node's dirt in an average hour of the day."""
    known, means = hours.means()
    return np.asarray(means.clip(0).sum(axis=1) / known.sum(axis=1).clip(1))


def _pooled(around: Sparse, sums: Floats) -> Floats:
    around = around.astype(sums.dtype)
    return np.array([(around @ each.reshape(len(each), -1)).reshape(each.shape) for each in sums])


def _shapes(evidence: list[Floats], prior: float) -> Floats:
    """Each hour's rate against the day's mean. Wider `evidence` stands in where little fell."""
    shapes = np.ones_like(evidence[0][0])
    for fell, steady in evidence:
        shapes = (fell + prior * shapes) / (steady + prior)
    return np.asarray(shapes / shapes.mean(axis=-1, keepdims=True))
