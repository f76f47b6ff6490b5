"""How alike two nodes' means are, by the number of moves between them."""

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.jit import kernel
from robot_gb.graph.breadth_first import Frontier, forget, grow, seed
from robot_gb.graph.edges import Edges
from robot_gb_controllers.scout.posterior import Prior, Survey

# The grid that is searched: the share of the variance that is smooth, and its length in moves.
_SMOOTH_SHARES = np.r_[np.linspace(0, 0.8, 5), 1 - np.geomspace(0.1, 0.001, 5)]
_LENGTHS = np.geomspace(1, 64, 19)
_NEGLIGIBLE = 0.05  # of a node's variance, explained by another


def fit_correlation(
    centres: Ints, survey: Survey, frontier: Frontier, prior: Prior, lags: int
) -> tuple[Floats, float]:
    """The Matérn 5/2 correlation with a nugget that best fits the pairs round `centres`.

    Returns it for 0, 1, 2, ... moves, for as long as it is not negligible, and the number of nodes
    in a patch that rises and falls together.
    """
    sums, (counts, means, _) = np.zeros((5, lags + 1)), survey.samples
    _sum_pairs(centres, counts, means, survey.moves, frontier, prior.noise, prior.variance, sums)
    around, met = sums[4], np.flatnonzero(sums[0])
    pairs, weights, squares, errors = sums[:4, met]
    scaled = np.sqrt(5) * np.arange(lags + 1) / _LENGTHS[:, None]
    matern = (1 + scaled + scaled**2 / 3) * np.exp(-scaled)
    curves = np.multiply.outer(_SMOOTH_SHARES, matern).reshape(-1, lags + 1)
    expected = 2 * prior.variance * (1 - curves[:, met]) + errors / weights
    # The pairs' own likelihood. Far ones are many and repeat each other, so they count for less.
    misfits = (np.log(expected) + squares / weights / expected) @ (pairs / met**2)
    misfits += 4 * (curves[:, 0] > 0)  # Akaike's penalty for two parameters
    best: Floats = curves[misfits.argmin()]
    return best[best**2 > _NEGLIGIBLE], float(1 + around @ best**2 / len(centres))


@kernel
def _sum_pairs(
    centres: Ints,
    counts: Ints,
    means: Floats,
    moves: Edges,
    frontier: Frontier,
    noise: float,
    variance: float,
    sums: Floats,
) -> None:
    """By lag: the sampled pairs, their weight, and weighted, their squared differences and noise.

    The last row of `sums` counts the nodes round `centres`, sampled or not.
    """
    lags = sums.shape[1] - 1
    for centre in centres:
        done, found = 0, seed(frontier, 0, centre)
        while done < found < lags * lags and frontier.depth[frontier.queue[done]] < lags:
            done, found = done + 1, grow(moves, frontier, frontier.queue[done], found)
        for index in range(1, found):
            other = frontier.queue[index]
            lag = frontier.depth[other]
            sums[4, lag] += 1
            if counts[other]:
                error = noise / counts[centre] + noise / counts[other]
                weight, difference = 1 / (error + variance), means[centre] - means[other]
                sums[0, lag] += 1
                sums[1, lag] += weight
                sums[2, lag] += weight * difference * difference
                sums[3, lag] += weight * error
        forget(frontier, found)
