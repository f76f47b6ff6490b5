"""The paper's LP: the fewest rounds, z, that observe every node once in expectation."""

from dataclasses import dataclass

import numpy as np

from robot_gb.arrays import Floats, Sparse

# The method goes by size and never by the clock, so that a run can be repeated.
SIMPLEX_ENTRIES = 5_000
SMALL_NODES = 1_000
EXACT_NODES = 25_000
EXACT_PAIRS = 2_500_000  # of nodes that are in view together, summed over the places
TOLERANCE = 1.05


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
    size, pairs = detection.shape[0], (np.diff(detection.indptr).astype(float) ** 2).sum()
    if size > EXACT_NODES or (size > SMALL_NODES and pairs > EXACT_PAIRS):
        return approximate_cover(detection)
    from scipy.optimize import linprog

    ones = np.ones(size)
    # HiGHS drops tiny coefficients, so each constraint is scaled by its largest.
    best = detection.max(axis=0).toarray().ravel()
    needs = Sparse((-detection.data / best[detection.indices], detection.indices, detection.indptr))
    method = "highs-ds" if detection.nnz <= SIMPLEX_ENTRIES else "highs-ipm"
    solution = linprog(ones, A_ub=needs.T, b_ub=-ones / best, method=method)  # type: ignore[call-overload]
    if not solution.success:
        return approximate_cover(detection)
    return Cover(np.maximum(solution.x, 0.0), float(solution.fun), exact=True)


def approximate_cover(detection: Sparse) -> Cover:
    """Primal-dual steps (Pock and Chambolle, 2011) until a dual bound proves the cover good."""
    observers: Sparse = detection.T.tocsr()

    def samples(weights: Floats) -> Floats:
        return np.asarray(observers @ weights)

    def earnings(prices: Floats) -> Floats:
        return np.asarray(detection @ prices)

    ones = np.ones(detection.shape[0])
    weight_step, price_step = 1 / earnings(ones), 1 / samples(ones)
    weights, prices = price_step, weight_step
    while True:
        for _ in range(20):
            stepped = np.maximum(0.0, weights - weight_step * (1 - earnings(prices)))
            prices = np.maximum(0.0, prices + price_step * (1 - samples(2 * stepped - weights)))
            weights = stepped
        # Prices under which no node earns more than 1 sum to a lower bound.
        earned = np.maximum(1e-300, earnings(prices))
        bound = float((prices / _row_maxima(observers, earned)).sum())
        with np.errstate(divide="ignore", invalid="ignore"):
            feasible = weights * _row_maxima(detection, 1 / samples(weights))
        if feasible.sum() <= TOLERANCE * bound and samples(feasible).min() > 1 - 1e-9:
            return Cover(feasible, bound, exact=False)


def _row_maxima(pattern: Sparse, values: Floats) -> Floats:
    """For each row, the largest of `values` over the row's columns. No row is empty."""
    return np.maximum.reduceat(values[pattern.indices], pattern.indptr[:-1])
