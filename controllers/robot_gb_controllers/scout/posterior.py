"""What one node's mean may be, given its own samples and those around it.

A node is *typical* of its surroundings, lies in their heavy *tail*, or is a *surprise*. So its
posterior has three parts, each kept as a normal law that is cut to the range of the means.

After a belief was loaded, a fourth part holds the small chance that the node has *changed* since.
It makes a look worth more, and moves no mean.
"""

import math
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.jit import inlined, kernel
from robot_gb.graph.edges import Edges
from robot_gb_controllers.scout.laws import (
    SURE,
    Law,
    bernoulli_noise,
    density,
    mass_above,
    mass_between,
    update_beta,
    update_normal,
)
from robot_gb_controllers.scout.nearby import Nearest
from robot_gb_controllers.scout.samples import Samples

TYPICAL, TAIL, SURPRISE, CHANGED = range(4)
# What is kept of each part. WEIGHT is its probability over MASS, its normal law's mass in range.
CENTRE, WIDTH, WEIGHT, MASS, MASS_ABOVE_TOP, DENSITY_AT_TOP = range(6)
_FLAT = 30.0  # the variance of a normal law that is as good as flat on a range of 1


class Prior(NamedTuple):
    """The field as a whole, on the belief's scale."""

    low: float = 0.0
    high: float = 1.0
    average: float = 0.5
    variance: float = 1 / 12
    noise: float = 1 / 12
    """The variance of a sample."""
    binary: bool = False
    """Whether every sample is 0 or 1."""
    correlation: Floats = np.zeros(0)
    """Of two nodes' means, by the moves between them; 0 beyond its end."""
    shares: tuple[float, float, float] = (0.0, 0.0, 1.0)
    """Of the nodes that are typical, in the tail, and surprises."""
    outlying: float = 0.0
    """The share of the nodes that moves from typical to the tail, far from every sample."""
    patch: float = 1.0
    """How many nodes share one chance of a peak, on ground that is far from every sample."""
    tail: float = 1.0
    """The tail's variance over a typical node's."""
    roughness: float = 0.0
    """The extra variance of a node, over the square of its surroundings' distance from average."""
    noise_samples: int = 1
    """How many of a node's own samples `noise` is worth."""

    @property
    def span(self) -> float:
        return self.high - self.low

    @property
    def uniform(self) -> bool:
        """Whether most means are spread over the whole range, whatever their neighbours are."""
        return self.shares[SURPRISE] > 0.5


class Survey(NamedTuple):
    """The samples, and where they lie."""

    samples: Samples
    moves: Edges
    nearest: Nearest
    points: Floats
    """In units of the average move; empty on a map without coordinates."""


class Posterior(NamedTuple):
    """With an entry for each node."""

    parts: Floats
    expected: Floats
    noises: Floats
    """The variance of a sample."""
    alike: Floats
    """How many nodes share its chance of being a peak, unless that would be a surprise."""

    @classmethod
    def empty(cls, size: int) -> "Posterior":
        return cls(np.zeros((size, 4, DENSITY_AT_TOP + 1)), *np.zeros((3, size)))


@kernel
def infer(nodes: Ints, survey: Survey, prior: Prior, best: float, posterior: Posterior) -> None:
    """Fill in the posterior of `nodes`. `best` is the highest expected mean so far."""
    counts, means, deviations = survey.samples
    parts, expected, noises, alike = posterior
    low, high = prior.low, prior.high
    for node in nodes:
        count, mean = counts[node], means[node]
        usual = Law(prior.average, prior.variance)
        hops = _distance(node, survey)
        # Counted in plain moves, since a node beyond a long edge has few others like it.
        alike[node] = 1 + _unexplained(survey.nearest.hops[node], prior) * (prior.patch - 1)
        if (hops or 1) < len(prior.correlation):
            usual = _krige(node, hops or 1, survey, prior)

        if prior.binary:  # exact at the mean that matters: the best, after Laplace's rule
            noise = bernoulli_noise(mean, (max(best, mean) * (count + 1) + 1) / (count + 3))
        else:
            scatter = deviations[node] + prior.noise_samples * prior.noise
            noise = scatter / (count - (count > 0) + prior.noise_samples)

        moved = _unexplained(hops, prior) * prior.outlying
        shares = prior.shares[TYPICAL] - moved, prior.shares[TAIL] + moved, prior.shares[SURPRISE]
        total = moment = 0.0
        for kind in range(3):
            before = Law(usual.centre, usual.variance * (prior.tail if kind == TAIL else 1.0))
            if kind == SURPRISE:
                before = Law((low + high) / 2, _FLAT * (high - low) ** 2)
            is_beta = prior.binary and kind != SURPRISE
            if is_beta:
                after, likelihood = update_beta(before, count, mean, best)
            else:
                after, likelihood = update_normal(before, count, mean, noise)
            if prior.binary:
                likelihood = (likelihood if is_beta else 1.0) / mass_between(after, low, high)
            else:
                likelihood /= mass_between(before, low, high) + 1e-9
            weight, width = shares[kind] * likelihood, math.sqrt(after.variance)
            centre = min(max(after.centre, low - (SURE - 1) * width), high + (SURE - 1) * width)
            bottom, top = (low - centre) / width, (high - centre) / width
            above, at_top = mass_above(top), density(top) if top < SURE else 0.0
            parts[node, kind, CENTRE], parts[node, kind, WIDTH] = centre, width
            parts[node, kind, MASS_ABOVE_TOP], parts[node, kind, DENSITY_AT_TOP] = above, at_top
            parts[node, kind, WEIGHT] = weight
            in_range = parts[node, kind, MASS] = mass_above(bottom) - above
            at_bottom = density(bottom) if bottom > -SURE else 0.0
            total += weight * in_range
            moment += weight * (centre * in_range + width * (at_bottom - at_top) * (not is_beta))
        for kind in range(3):
            parts[node, kind, WEIGHT] /= total
        expected[node], noises[node] = moment / total, noise


@kernel
def suspect(nodes: Ints, fresh: Samples, prior: Prior, chance: float, posterior: Posterior) -> None:
    """Fill in the part for a change, after which a mean is uniform and only `fresh` tells of it."""
    parts, expected, noises, _ = posterior
    low, high = prior.low, prior.high
    anywhere = Law((low + high) / 2, _FLAT * (high - low) ** 2)
    for node in nodes:
        count, mean, noise = fresh.counts[node], fresh.means[node], noises[node]
        after, likelihood = update_normal(anywhere, count, mean, noise)
        unchanged = update_normal(Law(expected[node], 0.0), count, mean, noise)[1]
        changed = chance * likelihood / mass_between(anywhere, low, high)
        width, part = math.sqrt(after.variance), parts[node, CHANGED]
        top = (high - after.centre) / width
        part[CENTRE], part[WIDTH] = after.centre, width
        part[MASS_ABOVE_TOP], part[DENSITY_AT_TOP] = mass_above(top), density(top)
        part[WEIGHT] = changed / (changed * mass_between(after, low, high) + unchanged)


@inlined
def _distance(node: int, survey: Survey) -> int:
    """The moves from the nearest sample. A long edge counts as several."""
    hops: float = 1.0 * survey.nearest.hops[node]
    points = survey.points
    if len(points):
        source = survey.nearest.source[node]
        across, up = points[node, 0] - points[source, 0], points[node, 1] - points[source, 1]
        hops = max(hops, math.sqrt(across * across + up * up))
    return math.floor(hops)


@inlined
def _unexplained(hops: int, prior: Prior) -> float:
    """The share of the smooth variance that samples so many moves away leave unknown."""
    if 0 < hops < len(prior.correlation):
        return float(1 - (prior.correlation[hops] / prior.correlation[1]) ** 2)
    return 1.0 if hops else 0.0


@inlined
def _krige(node: int, hops: int, survey: Survey, prior: Prior) -> Law:
    """A typical node's mean and variance, given the samples next to it, or else the nearest."""
    counts, means, _ = survey.samples
    indptr, indices = survey.moves
    likeness = prior.correlation[1]
    hub = node if survey.nearest.hops[node] <= 1 else survey.nearest.source[node]
    pull = precision = 0.0
    for edge in range(indptr[hub] - (hub != node), indptr[hub + 1]):
        other = indices[edge] if edge >= indptr[hub] else hub
        trust = counts[other] / (counts[other] * (1 - likeness) * prior.variance + prior.noise)
        pull += trust * (means[other] - prior.average)
        precision += trust
    # Ground that stands out from the average is taken to vary more, as in a Student process.
    shared = likeness * (prior.variance + ((pull / precision) ** 2 if precision else 0.0))
    doubt = shared / (1 + shared * precision)
    fade = prior.correlation[hops] / likeness
    offset = fade * doubt * pull
    variance = prior.variance + fade * fade * (doubt - likeness * prior.variance)
    return Law(prior.average + offset, variance + prior.roughness * offset * offset)
