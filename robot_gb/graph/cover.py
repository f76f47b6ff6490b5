"""The paper's LP: the fewest rounds, z, that observe every node once in expectation."""

from dataclasses import dataclass

import numpy as np

from robot_gb.base.arrays import Floats, Sparse
from robot_gb.base.errors import InputError

# The method goes by size and never by the clock, so that a run can be repeated.
SIMPLEX_ENTRIES = 5_000
SMALL_NODES = 1_000
EXACT_NODES = 25_000
EXACT_WORK = 4_000_000  # entries of P times the width of its band
TOLERANCE = 1.05
_MOST_STEPS = 20_000


@dataclass(frozen=True, eq=False)
class Cover:
    weights: Floats
    """z, with `P.T @ z >= 1`."""
    lower_bound: float
    """No cover has a smaller sum."""
    exact: bool

    @property
    def total(self) -> float:
        return float(self.weights.sum())


def solve_cover(detection: Sparse) -> Cover:
    """Minimise `sum(z)`: exactly, or on a large map provably within 5%."""
    size = detection.shape[0]
    small = size <= SMALL_NODES or (
        size <= EXACT_NODES and detection.nnz * _band_width(detection) <= EXACT_WORK
    )
    for method in (exact_cover, approximate_cover) if small else (approximate_cover, exact_cover):
        if cover := method(detection):
            return cover
    raise InputError("sensor: the LP cannot be solved with chances this small; raise the smallest")


def exact_cover(detection: Sparse) -> Cover | None:
    """None where HiGHS cannot solve it."""
    from scipy.optimize import linprog

    ones = np.ones(detection.shape[0])
    # HiGHS drops tiny coefficients, so each constraint is scaled by its largest.
    best = detection.max(axis=0).toarray().ravel()
    if best.min() < 1e-20:  # it would take the rounds needed to be infinite
        return None
    needs = Sparse((-detection.data / best[detection.indices], detection.indices, detection.indptr))
    method = "highs-ds" if detection.nnz <= SIMPLEX_ENTRIES else "highs-ipm"
    solution = linprog(ones, A_ub=needs.T, b_ub=-ones / best, method=method)  # type: ignore[call-overload]
    if not solution.success:
        return None
    return Cover(np.maximum(solution.x, 0.0), float(solution.fun), exact=True)


@np.errstate(all="ignore")
def approximate_cover(detection: Sparse) -> Cover | None:
    """Primal-dual steps until a dual bound proves the cover good; None if it never does.

    A node's price is divided by its samples, and a place's weight multiplied by what it earns at
    those prices. Steps that add in place of multiplying need as many turns as a hub has leaves.
    """
    observers: Sparse = detection.T.tocsr()
    weights = prices = mean_weights = mean_prices = 1 / _times(
        observers, np.ones(detection.shape[0])
    )
    least = 1e-9 * weights  # so that what has faded can come back
    for step in range(1, _MOST_STEPS):
        samples = _times(observers, weights)
        prices = np.maximum(least, prices / samples)
        next_prices = prices / samples
        weights = np.maximum(least, weights * _times(detection, next_prices))
        # The steps circle round the answer, and their recent average lies nearer to it.
        rate = 4 / (step + 3)
        mean_weights = mean_weights + rate * (weights - mean_weights)
        mean_prices = mean_prices + rate * (next_prices - mean_prices)
        if step % 20 == 0:
            # Prices under which no place earns more than 1 sum to a lower bound.
            most_earned = _row_maxima(observers, _times(detection, mean_prices))
            bound = float((mean_prices / most_earned).sum())
            feasible = _feasible(detection, observers, mean_weights, min(0.6, 60 / step))
            if feasible.sum() <= TOLERANCE * bound < np.inf:
                return Cover(feasible, bound, exact=False)
    return None


def _feasible(detection: Sparse, observers: Sparse, weights: Floats, cut: float) -> Floats:
    """Scaled to observe every node once, and without the places that are not worth a trip.

    Those give no node more than `cut` times an even share of its samples.
    """
    even_share = _times(observers, weights) / np.diff(observers.indptr)
    most_shares = weights * _row_maxima(detection, 1 / even_share, detection.data)
    weights = np.where(most_shares < cut, 0.0, weights)
    return weights * _row_maxima(detection, 1 / _times(observers, weights))


def _band_width(detection: Sparse) -> float:
    """How far back a node's entries reach, on average, with the nodes in a narrow order.

    It tells roads, which HiGHS solves at once, from open floors and tangles of the same size.
    """
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    linked = detection + detection.T
    places = np.argsort(reverse_cuthill_mckee(linked, symmetric_mode=True)).astype(np.float64)
    return float((places + _row_maxima(linked, -places)).mean())


def _times(matrix: Sparse, values: Floats) -> Floats:
    return np.asarray(matrix @ values)


def _row_maxima(pattern: Sparse, values: Floats, factors: Floats | float = 1.0) -> Floats:
    """For each row, the largest of `values` over the row's columns. No row is empty."""
    return np.maximum.reduceat(factors * values[pattern.indices], pattern.indptr[:-1])
