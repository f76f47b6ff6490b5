"""What the filters say of every place at one moment, once neighbours have shared what they know."""

import math
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.base.jit import kernel, subkernel
from robot_gb.graph.edges import Edges
from robot_gb.rewards.forecast.filters import Filters
from robot_gb.rewards.forecast.habits import DRIFT, LEVEL, WAVES, fill_loads


class Outlook(NamedTuple):
    """The arrays have a number for each node, on the unit scale."""

    means: Floats
    usual: Floats
    """The means less the drift: what each place usually pays at this time of the cycles."""
    variances: Floats
    """Of the means."""
    links: Floats
    """The covariance of `usual` with the mean, which says how much a sample tells of it."""
    likeness: float
    """The correlation of `usual` between neighbours."""


@kernel
def outlook_at(filters: Filters, edges: Edges, round: float, phase: float) -> Outlook:
    """With the cycles as they stand in the round `phase`."""
    model, (size, width) = filters.model, filters.states.shape
    drift_prior, usual_prior = model.habits.drift, model.variance - model.habits.drift
    loads = np.empty(width)
    fill_loads(model, phase, 1.0, loads)
    drift, usual, drift_known, usual_known = np.zeros((4, size))
    variances, links = np.full(size, model.variance), np.full(size, usual_prior)
    for node in range(size):
        if filters.times[node] == -np.inf:
            continue
        own = across = 0.0  # the variance of the usual, and its covariance with the drift
        for part in range(LEVEL, width):
            row = filters.covariances[node, part, part] * loads[part] / 2
            for other in range(LEVEL, part):
                row += filters.covariances[node, part, other] * loads[other]
            own += 2 * row * loads[part]
            across += filters.covariances[node, part, DRIFT] * loads[part]
            usual[node] += filters.states[node, part] * loads[part]
        kept = math.exp(-max(0.0, round - filters.times[node]) / model.habits.life)
        explained = kept * kept * (drift_prior - filters.covariances[node, DRIFT, DRIFT])
        drift[node] = filters.states[node, DRIFT] * kept
        links[node] = own + across * kept
        variances[node] = links[node] + across * kept + drift_prior - explained
        # Just after a jump, less is known than before the first sample.
        drift_known[node] = max(0.0, explained / drift_prior)
        usual_known[node] = max(0.0, 1 - own / usual_prior)
    gained = np.zeros(size)
    drift = _shared(edges, drift, drift_known, _likeness(edges, drift, drift_known), gained)
    likeness = _likeness(edges, usual, usual_known)
    usual = _shared(edges, usual, usual_known, likeness, gained)
    for node in range(size):
        usual[node] += model.average
        drift[node] += usual[node]
        variances[node] *= 1 - gained[node] / 2
        links[node] *= 1 - gained[node] / 2
    return Outlook(drift, usual, variances, links, likeness)


@subkernel
def mean_later(
    filters: Filters, outlook: Outlook, node: int, round: float, wait: float, loads: Floats
) -> float:
    """`wait` rounds after the outlook's `round`. Row 0 of `loads` has that round's; 1 is spare."""
    usual, model = outlook.usual[node], filters.model
    mean = usual + (outlook.means[node] - usual) * math.exp(-wait / model.habits.life)
    if len(model.speeds) and filters.times[node] > -np.inf:
        fill_loads(model, round + wait, 1.0, loads[1])
        for part in range(WAVES, loads.shape[1]):
            mean += filters.states[node, part] * (loads[1, part] - loads[0, part])
    return float(mean)


@kernel
def _likeness(edges: Edges, values: Floats, known: Floats) -> float:
    """The correlation of the values at the two ends of an edge, as far as both are known."""
    weights = sums = squares = products = 0.0
    for node in range(len(values)):
        for edge in range(edges.indptr[node], edges.indptr[node + 1]):
            one, other = values[node], values[edges.indices[edge]]
            weight = known[node] * known[edges.indices[edge]]
            weights, sums = weights + weight, sums + weight * (one + other) / 2
            squares += weight * (one * one + other * other) / 2
            products += weight * one * other
    centre = sums * sums / weights if weights else 0.0
    return max(0.0, (products - centre) / (squares - centre + 1e-12))


@kernel
def _shared(edges: Edges, values: Floats, known: Floats, likeness: float, gained: Floats) -> Floats:
    """A place takes from its neighbours the share that they know and it does not.

    Adds to `gained` the share of its variance that this explains.
    """
    shared = values.copy()
    for node in range(len(values)):
        leads = told = 0.0
        for edge in range(edges.indptr[node], edges.indptr[node + 1]):
            other = edges.indices[edge]
            lead = max(0.0, known[other] - known[node])
            leads, told = leads + lead, told + lead * (values[other] - likeness * values[node])
        weight = likeness / max(1, edges.indptr[node + 1] - edges.indptr[node])
        shared[node] += weight * told
        gained[node] += weight * likeness * leads
    return shared
