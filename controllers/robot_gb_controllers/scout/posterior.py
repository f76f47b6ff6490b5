"""What one node's mean may be, given its own samples and its neighbours'.

A node either follows its surroundings, or is a surprise: anything in [0, 1]. So its posterior has
two parts, each a normal law that is cut to that range.
"""

import math
from typing import NamedTuple

from robot_gb.base.arrays import Floats, Indices, Ints
from robot_gb.base.jit import kernel, subkernel

FOLLOWS, SURPRISE = range(2)
# What is kept of each part. WEIGHT is its probability, divided by its normal law's mass in range.
CENTRE, WIDTH, WEIGHT, MASS_ABOVE_TOP, DENSITY_AT_TOP, EVIDENCE = range(6)
_FLAT = 30.0  # the variance of a normal law that is as good as flat on [0, 1]
_PEAK_ROUGHNESS = 0.02  # at least, or a wide level floor would make every peak look smooth
OWN_NOISE_AFTER = 30  # samples, from which a node's own scatter outweighs the pooled one


class Prior(NamedTuple):
    """The field as a whole."""

    average: float = 0.5
    variance: float = 1 / 12
    likeness: float = 0.0
    """The share of that variance which a node has in common with its neighbours."""
    surprise: float = 1.0
    """The share of nodes that follow neither the average nor their neighbours."""
    noise: float = 0.05
    """The variance of a sample."""
    binary_best: float = -1.0
    """The best mean if every sample is 0 or 1, for then the noise follows from the mean."""


@subkernel
def mass_above(z: float) -> float:
    return 0.5 * math.erfc(z * math.sqrt(0.5)) if abs(z) < 8 else 1.0 * (z < 0)


@subkernel
def density(z: float) -> float:
    return math.exp(-0.5 * z * z) / math.sqrt(2 * math.pi) if abs(z) < 30 else 1e-196


@subkernel
def excess(parts: Floats, node: int, level: float) -> tuple[float, float]:
    """How far a node's mean is expected to exceed `level`, and the chance that it does."""
    gain = chance = 0.0
    for kind in range(2 if level < 1 else 0):
        part = parts[node, kind]
        z = (level - part[CENTRE]) / part[WIDTH]
        if z < 6 and part[WEIGHT] > 1e-14:
            mass = mass_above(z) - part[MASS_ABOVE_TOP]
            chance += part[WEIGHT] * mass
            gain += part[WEIGHT] * part[WIDTH] * (density(z) - part[DENSITY_AT_TOP] - z * mass)
    return gain, chance


@kernel
def infer(
    nodes: Ints,
    indptr: Indices,
    indices: Indices,
    count: Ints,
    mean: Floats,
    deviations: Floats,
    prior: tuple[float, ...],
    parts: Floats,
    expected: Floats,
    noises: Floats,
) -> None:
    """Fill in the `parts`, the `expected` mean and the noise of each of `nodes`."""
    average, variance, likeness, surprise, pooled_noise, binary_best = prior
    for node in nodes:
        samples = count[node]
        noise = (deviations[node] + OWN_NOISE_AFTER * pooled_noise) / (
            samples - (samples > 0) + OWN_NOISE_AFTER
        )
        if binary_best >= 0:  # the variance at which a normal law has the same odds of being best
            between = (2 * binary_best + (mean[node] * samples + 1) / (samples + 2)) / 3
            noise = between * (1 - between)
        noises[node] = noise

        # The level of the surroundings. Where it stands out, the field is also taken as rougher.
        pull = precision = 0.0
        if likeness:
            for edge in range(indptr[node], indptr[node + 1]):
                other = indices[edge]
                trust = count[other] / (count[other] * (1 - likeness) * variance + pooled_noise)
                pull += trust * (mean[other] - average)
                precision += trust
        shared = likeness * (variance + (pull / (precision + 1e-9)) ** 2)
        doubt = shared / (1 + shared * precision)
        offset = doubt * pull
        rough = (1 - likeness) * variance + max(1 - likeness, _PEAK_ROUGHNESS) * offset * offset
        centre, spread = average + offset, doubt + rough

        total = moment = 0.0
        for kind in range(2):
            part = parts[node, kind]
            if kind == SURPRISE:
                centre, spread = 0.5, _FLAT
            width = math.sqrt(spread)
            evidence = 1 / (mass_above(-centre / width) - mass_above((1 - centre) / width) + 1e-9)
            if samples:
                scatter = spread + noise / samples
                miss = mean[node] - centre
                evidence *= density(miss / math.sqrt(scatter)) / math.sqrt(scatter)
                centre += miss * spread / scatter
                width = math.sqrt(spread * noise / samples / scatter)
            centre = min(max(centre, -5 * width), 1 + 5 * width)
            bottom, top = -centre / width, (1 - centre) / width
            part[CENTRE], part[WIDTH] = centre, width
            part[MASS_ABOVE_TOP], part[DENSITY_AT_TOP] = mass_above(top), density(top)
            in_range = mass_above(bottom) - part[MASS_ABOVE_TOP]
            part[EVIDENCE] = evidence * in_range
            weight = part[WEIGHT] = evidence * (surprise if kind == SURPRISE else 1 - surprise)
            total += weight * in_range
            moment += weight * (
                centre * in_range + width * (density(bottom) - part[DENSITY_AT_TOP])
            )
        parts[node, FOLLOWS, WEIGHT] /= total
        parts[node, SURPRISE, WEIGHT] /= total
        expected[node] = moment / total
