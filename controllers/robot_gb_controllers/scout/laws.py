"""The normal and Beta laws, and Bayes' rule for each, as kernels need them."""

import math
from typing import NamedTuple

from robot_gb.base.jit import subkernel

SURE = 6.5  # standard deviations, beyond which a normal law has no mass that matters
_TINY = 1e-196


class Law(NamedTuple):
    centre: float
    variance: float


@subkernel
def mass_above(z: float) -> float:
    return 0.5 * math.erfc(z * math.sqrt(0.5)) if abs(z) < SURE else 1.0 * (z < 0)


@subkernel
def density(z: float) -> float:
    return math.exp(-0.5 * z * z) / math.sqrt(2 * math.pi) if abs(z) < 30 else _TINY


@subkernel
def mass_between(law: Law, low: float, high: float) -> float:
    width = math.sqrt(law.variance)
    return mass_above((low - law.centre) / width) - mass_above((high - law.centre) / width)


@subkernel
def update_normal(law: Law, count: int, mean: float, noise: float) -> tuple[Law, float]:
    """The posterior after `count` normal samples with this mean, and their likelihood."""
    if not count:
        return law, 1.0
    scatter, miss = law.variance + noise / count, mean - law.centre
    gain = law.variance / scatter
    likelihood = density(miss / math.sqrt(scatter)) / math.sqrt(scatter)
    return Law(law.centre + gain * miss, gain * noise / count), likelihood


@subkernel
def update_beta(law: Law, count: int, mean: float, best: float) -> tuple[Law, float]:
    """The same for samples of 0 or 1, from the Beta law with the moments of `law`.

    The posterior is given as the normal law with its mean and its odds of exceeding `best`. The
    likelihood is a multiple of that under a uniform prior.
    """
    margin = min(math.sqrt(law.variance), 1.0) / 2
    centre = min(max(law.centre, margin), 1 - margin)
    strength = max(centre * (1 - centre) / law.variance - 1, 2.0)
    a, b = centre * strength, (1 - centre) * strength
    ones, zeros = count * mean, count * (1 - mean)
    log_odds = _log_beta(a + ones, b + zeros) - _log_beta(a, b) - _log_beta(1 + ones, 1 + zeros)
    centre = (a + ones) / (strength + count)
    variance = bernoulli_noise(centre, max(best, centre)) / (strength + count)
    return Law(centre, variance), math.exp(min(log_odds, 100.0)) + _TINY


@subkernel
def _log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


@subkernel
def bernoulli_noise(mean: float, rival: float) -> float:
    """The variance at which normal laws with these means have the Bernoulli laws' divergence."""
    mean, rival = min(max(mean, 1e-12), 1 - 1e-12), min(max(rival, 1e-9), 1 - 1e-9)
    if abs(rival - mean) < 1e-6:
        return rival * (1 - rival)
    divergence = mean * math.log(mean / rival) + (1 - mean) * math.log((1 - mean) / (1 - rival))
    return (rival - mean) ** 2 / (2 * divergence)
