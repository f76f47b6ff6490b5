"""Fits the prior, which describes the field as a whole, to what has been seen."""

from collections.abc import Callable

import numpy as np

from robot_gb import Belief
from robot_gb.base.arrays import Floats, Ints
from robot_gb_controllers.scout.posterior import OWN_NOISE_AFTER, Prior

_LIKENESSES = (0.0, 0.5, 0.75, 0.9, 0.97, 0.99, 0.999)
_SURPRISES = np.array([0.0, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0])
_FLAT_LOG_ODDS = 4.0  # until the samples say otherwise, any node may be anything
# The fit reads a sample of the nodes, which must still grow with them to rule out rare surprises.
_ENOUGH_NODES, _SPARSEST = 500, 16


def fit_prior(
    belief: Belief, evidence: Callable[[Ints, Prior], Floats], surprises: float, smoothing: bool
) -> Prior:
    """`evidence` gives the likelihood of each node's samples under each part of a prior."""
    seen = np.flatnonzero(belief.count)
    if not len(seen):
        return Prior()
    prior = _moments(belief.count[seen], belief.mean[seen], belief.deviations[seen])
    sample = seen[:: min(1 + len(seen) // _ENOUGH_NODES, _SPARSEST)].copy()
    likenesses = _LIKENESSES if smoothing else _LIKENESSES[:1]
    # To have met no surprise among n nodes does not show that they are much rarer than 1 in n.
    rarest = surprises * (1 / len(seen) + 1 / len(belief.count)) / 2
    shares = np.maximum(_SURPRISES, min(1, rarest))
    parts = np.array([evidence(sample, prior._replace(likeness=each)) for each in likenesses])
    scores = np.log(parts @ np.array([1 - shares, shares])).sum(axis=1)
    scores[:, -1] += _FLAT_LOG_ODDS
    odds = np.exp(scores - scores.max())
    return prior._replace(
        likeness=likenesses[odds[:, :-1].sum(axis=1).argmax()],
        surprise=min(1.0, odds.sum(axis=0) @ shares / odds.sum()),
    )


def _moments(count: Ints, mean: Floats, deviations: Floats) -> Prior:
    """The noise, the average and the variance. The default prior counts as one more node."""
    # Sums, not `@`: waking BLAS's threads for a long vector can take 100 ms.
    default = Prior()
    repeats = np.minimum(count - 1, OWN_NOISE_AFTER)  # or the best node would speak for all
    scatter = (repeats * (deviations / np.maximum(count - 1, 1))).sum()
    noise = (scatter + default.noise) / (repeats.sum() + 1)
    variance = default.variance
    for _ in range(4):
        trust = variance / (variance + noise / count)
        average = ((trust * mean).sum() + default.average) / (trust.sum() + 1)
        excess = (trust**2 * ((mean - average) ** 2 - noise / count)).sum()
        variance = (max(excess, 0) + default.variance) / ((trust**2).sum() + 1)
    prior = Prior(average=min(max(average, 0.0), 1.0), variance=variance, noise=noise)
    if np.allclose(deviations, count * mean * (1 - mean)):
        return prior._replace(binary_best=((mean * count + 1) / (count + 2)).max())
    return prior
