"""Fits the prior, which describes the field as a whole, to the samples: empirical Bayes."""

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb_controllers.scout.posterior import Prior
from robot_gb_controllers.scout.samples import Samples
from robot_gb_controllers.scout.tuning import Tuning

_ITERATIONS = 12  # enough for the variance to settle even where it is far below the noise


def fit_moments(seen: Ints, samples: Samples, switch_cost: float, tuning: Tuning) -> Prior:
    """The noise, the average, the variance and the range, from the nodes that have samples."""
    # Sums, not `@`: waking BLAS's threads for a long vector can take 100 ms.
    counts, means, deviations = samples.at(seen)
    repeats = np.minimum(counts - 1, tuning.own_noise)  # or the best node would speak for all
    scatter = (repeats * (deviations / np.maximum(counts - 1, 1))).sum()
    total = means.var() + scatter / max(repeats.sum(), 1) or Prior().variance
    noise = (scatter + total / 2) / (repeats.sum() + 1)
    errors, variance = noise / counts, total
    # The best node has nearly all the samples, and would pass its own height off as the spread.
    ordinary = np.arange(len(seen)) != (means - 2 * np.sqrt(errors)).argmax()
    ordinary |= len(seen) == 1
    for _ in range(_ITERATIONS):
        trust = ordinary / (variance + errors)
        average, weight = (trust * means).sum() / trust.sum(), (trust**2).sum()
        excess = (trust**2 * ((means - average) ** 2 - errors)).sum() / weight
        variance = max(excess, 0) + np.sqrt(2 / weight)  # plus its standard error, so never 0
    prior = Prior(0.0, 1.0, average, variance, noise)
    prior = prior._replace(tail=tuning.tail, noise_samples=tuning.own_noise)
    if np.allclose(deviations, counts * means * (1 - means), rtol=1e-6, atol=1e-12):
        return prior._replace(binary=True)
    # The cost of a move is in the rewards' units too, and tells their scale where samples do not.
    headroom = tuning.headroom * (np.sqrt(total) + switch_cost)
    low, high = means.min() - headroom, means.max() + headroom
    if not refutes_range(seen, samples, prior, tuning.significance):
        low, high = max(min(low, 1 - headroom), 0.0), min(max(high, headroom), 1.0)
    return prior._replace(low=low, high=high, average=min(max(average, low), high))


def refutes_range(nodes: Ints, samples: Samples, prior: Prior, significance: float) -> bool:
    """Whether the mean of one of `nodes` is surely outside the prior's range."""
    means = samples.means[nodes]
    beyond = np.abs(means - (prior.low + prior.high) / 2) - prior.span / 2
    return bool((beyond * np.sqrt(samples.counts[nodes]) > significance * prior.noise**0.5).any())


def fit_shares(likelihoods: Floats, rarest: float, tuning: Tuning) -> tuple[float, float, float]:
    """The posterior mean of the mixture's shares, given each node's likelihood under each part.

    The shares of the tail and of surprises are log-uniform on a grid that begins at `rarest`.
    """
    if not rarest:
        return 1.0, 0.0, 0.0
    rarest = min(rarest, 1.0)
    surprise = np.repeat(rarest ** np.linspace(1, 0, 7), 3)
    tail = (1 - surprise) * np.tile(rarest ** np.linspace(1, 0, 3), 7) / 2
    shares = np.array([1 - surprise - tail, tail, surprise])
    scores = np.log(np.einsum("nk,kg->ng", likelihoods, shares) + 1e-300).sum(axis=0)
    scores += tuning.uniform_log_odds * (surprise == 1)
    odds = np.exp(scores - scores.max())
    typical, in_tail, surprising = (shares @ odds / odds.sum()).tolist()
    return typical, in_tail, surprising
