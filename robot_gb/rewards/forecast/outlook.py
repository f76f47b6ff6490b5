"""What the filters say of every place at one moment, once neighbours have shared what they know."""

import math
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.base.jit import kernel
from robot_gb.graph.edges import Edges
from robot_gb.rewards.forecast.filters import Filters
from robot_gb.rewards.forecast.habits import FAST, LEVEL, SLOW, WAVES, fill_loads


class Outlook(NamedTuple):
    """A row for each node. The columns are `FAST`, `SLOW`, and `LEVEL` with the cycles added."""

    parts: Floats
    """What each adds to the average."""
    links: Floats
    """The covariance of each with the sum of the three."""
    likeness: Floats
    """The correlation of each between neighbours; one row for the whole map."""


@kernel
def outlook_at(filters: Filters, edges: Edges, round: float, phase: float) -> Outlook:
    """With the cycles as they stand in the round `phase`."""
    model, (size, width) = filters.model, filters.states.shape
    loads = np.empty(width)
    fill_loads(model, phase, 1.0, loads)
    priors = model.variances[:WAVES].copy()
    priors[LEVEL] = (model.variances[LEVEL:] * loads[LEVEL:] ** 2).sum()
    parts, links, known = np.zeros((size, 3)), np.empty((size, 3)), np.zeros((size, 3))
    sums = np.empty(width)
    for node in range(size):
        if filters.times[node] == -np.inf:
            for part in range(3):
                links[node, part] = priors[part]
            continue
        age, covariance = max(0.0, round - filters.times[node]), filters.covariances[node]
        loads[FAST] = math.exp(-age / model.habits.fast_life)
        loads[SLOW] = math.exp(-age / model.habits.slow_life)
        sums[:] = 0.0
        for part in range(LEVEL, width):
            for other in range(width):
                sums[other] += covariance[part, other] * loads[part]
        own = 0.0
        for part in range(LEVEL, width):
            own += sums[part] * loads[part]
            parts[node, LEVEL] += filters.states[node, part] * loads[part]
        known[node, LEVEL], links[node, LEVEL] = 1 - own / priors[LEVEL], own
        between = covariance[FAST, SLOW] * loads[FAST] * loads[SLOW]
        for part in FAST, SLOW:
            kept = loads[part]
            parts[node, part] = filters.states[node, part] * kept
            known[node, part] = kept * kept * (1 - covariance[part, part] / priors[part])
            links[node, part] = priors[part] * (1 - known[node, part]) + between + sums[part] * kept
            links[node, LEVEL] += sums[part] * kept
    return _shared(edges, parts, links, known)


@kernel
def _shared(edges: Edges, parts: Floats, links: Floats, known: Floats) -> Outlook:
    """Of each part, a place takes from its neighbours the share that they know and it does not."""
    products, squares = np.zeros(3), np.full(3, 1e-300)
    for node in range(len(parts)):
        for edge in range(edges.indptr[node], edges.indptr[node + 1]):
            other = edges.indices[edge]
            for part in range(3):
                weight = known[node, part] * known[other, part]
                products[part] += weight * parts[node, part] * parts[other, part]
                squares[part] += weight * (parts[node, part] ** 2 + parts[other, part] ** 2) / 2
    likeness, shared = np.maximum(products / squares, 0.0), parts.copy()
    for node in range(len(parts)):
        gained = 0.0
        for part in range(3):
            alike, leads, told = likeness[part], 0.0, 0.0
            for edge in range(edges.indptr[node], edges.indptr[node + 1]):
                other = edges.indices[edge]
                lead = max(0.0, known[other, part] - known[node, part])
                leads, told = (
                    leads + lead,
                    told + lead * (parts[other, part] - alike * parts[node, part]),
                )
            count = max(1, edges.indptr[node + 1] - edges.indptr[node])
            shared[node, part] += alike * told / count
            gained += alike * alike * leads / count / 3
        for part in range(3):
            links[node, part] *= 1 - gained
    return Outlook(shared, links, likeness)
