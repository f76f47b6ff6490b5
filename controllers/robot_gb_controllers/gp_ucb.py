"""GP-UCB, from Srinivas, Krause, Kakade and Seeger, "Gaussian Process Optimization in the Bandit
Setting", ICML 2010, with a Matérn kernel on G_c and OSSP between its choices."""

from collections.abc import Iterator
from itertools import count, product
from typing import NamedTuple

import numpy as np

from robot_gb import Belief, Controller, Mission, Plan
from robot_gb.base.arrays import Floats, Sparse
from robot_gb.base.errors import InputError
from robot_gb.base.settings import NonNegative

MOST_NODES = 50_000
_BASIS = 169
_SMOOTHNESS = 2.5
_REFIT_GROWTH = 1.3
_FIRST_NOISE = 0.1  # until a node has two samples


class _Kernel(NamedTuple):
    spectrum: Floats
    """The prior variance of each basis function's weight."""
    nugget: float
    """The variance of what a node shares with no other."""


class GpUcb(Controller):
    """Goes to the highest upper bound of a Gaussian process. For fields known to be smooth."""

    deviations: NonNegative = 3.0
    """The bound is the posterior mean plus so many standard deviations."""

    def check(self, mission: Mission) -> None:
        if mission.size > MOST_NODES:
            raise InputError(
                f"gp-ucb takes maps of up to {MOST_NODES:,} nodes, and this has {mission.size:,}; "
                "use scout, or keep a part of the map with map.keep"
            )

    def plans(self, mission: Mission, belief: Belief) -> Iterator[Plan]:
        while belief.unobserved == mission.size:
            yield Plan.stay(belief.node)
        eigenvalues, basis = _laplacian_basis(mission.world.moves, mission.rng)
        refit_at = 0.0
        for decision in count():
            regression = _Regression(basis, belief)
            if decision >= refit_at:
                kernel = max(_kernels(eigenvalues, mission.size), key=regression.log_likelihood)
                refit_at = decision * _REFIT_GROWTH
            mean, variance = regression.posterior(kernel)
            goal = int((mean + self.deviations * np.sqrt(variance)).argmax())
            path = mission.ossp.route(belief.node, goal, mean).tolist()
            stay = max(1, int(belief.visits[goal] + belief.count[goal] // 4))
            yield Plan([*path, goal], [1] * len(path) + [stay], {"chosen": goal})


def _laplacian_basis(moves: Sparse, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The lowest eigenvalues of G_c's Laplacian, and their vectors: on a grid, cosine waves."""
    from scipy.sparse import diags_array
    from scipy.sparse.linalg import eigsh

    links, size = Sparse(moves.maximum(moves.T)), moves.shape[0]
    matrix = Sparse(diags_array(links.sum(axis=1))) - links
    if size <= 4 * _BASIS:
        values, vectors = np.linalg.eigh(matrix.toarray())
    else:
        values, vectors = eigsh(matrix.tocsc(), _BASIS, sigma=-1e-6, v0=rng.random(size))
    lowest = values.argsort()[:_BASIS]
    return values[lowest].clip(0), vectors[:, lowest]


def _kernels(eigenvalues: Floats, size: int) -> Iterator[_Kernel]:
    """Matérn kernels over a grid of length scales, variances and nuggets."""
    slowest, fastest = eigenvalues[[1, -1]] if size > 1 else (1.0, 1.0)
    cutoffs = np.geomspace(slowest, 2 * fastest, 7)
    for nugget, cutoff, variance in product((1e-6, 1e-3, 0.05), cutoffs, (0.01, 0.03, 0.1)):
        spectrum = (1 + eigenvalues / cutoff) ** -(_SMOOTHNESS + 1)
        yield _Kernel(spectrum * (variance * size / spectrum.sum()), nugget)


class _Regression:
    """Bayesian linear regression of the sampled nodes' means on the basis."""

    def __init__(self, basis: Floats, belief: Belief) -> None:
        self._basis, self._seen = basis, np.flatnonzero(belief.count)
        self._average = belief.mean[self._seen].mean()
        self._values = belief.mean[self._seen] - self._average
        noise = np.nan_to_num(belief.noise(), nan=_FIRST_NOISE)
        self._errors = noise**2 / belief.count[self._seen]
        self._projections: dict[float, tuple[Floats, Floats]] = {}

    def log_likelihood(self, kernel: _Kernel) -> float:
        """Twice the log marginal likelihood, up to a constant."""
        (factor, whitened), scatter = self._solve(kernel), self._errors + kernel.nugget
        misfit = (self._values**2 / scatter).sum() - whitened @ whitened
        volume = np.log(scatter).sum() + np.log(factor.diagonal() ** 2 * kernel.spectrum).sum()
        return float(-misfit - volume)

    def posterior(self, kernel: _Kernel) -> tuple[Floats, Floats]:
        """Each node's mean and variance."""
        from scipy.linalg import solve_triangular

        factor, whitened = self._solve(kernel)
        features = solve_triangular(factor, self._basis.T, lower=True, check_finite=False)
        mean, variance = whitened @ features, (features**2).sum(axis=0)
        own = np.zeros(len(mean))  # how far a node's own samples overrule the smooth part
        own[self._seen] = kernel.nugget / (kernel.nugget + self._errors)
        mean[self._seen] += own[self._seen] * (self._values - mean[self._seen])
        return self._average + mean, (1 - own) ** 2 * variance + (1 - own) * kernel.nugget

    def _solve(self, kernel: _Kernel) -> tuple[Floats, Floats]:
        """The Cholesky factor of the weights' precision, and the projected values over it."""
        from scipy.linalg import cholesky, solve_triangular

        if kernel.nugget not in self._projections:
            rows = self._basis[self._seen]
            weighted = rows.T / (self._errors + kernel.nugget)
            self._projections[kernel.nugget] = weighted @ rows, weighted @ self._values
        gram, projected = self._projections[kernel.nugget]
        factor = cholesky(gram + np.diag(1 / kernel.spectrum), lower=True, check_finite=False)
        return factor, solve_triangular(factor, projected, lower=True, check_finite=False)
