"""The independence and clique-partition numbers of G_r, as bounds that meet on small maps."""

import math
from itertools import islice

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from robot_gb.base.arrays import Indices, Ints, Sparse, frozen_csr
from robot_gb.base.jit import kernel

Bounds = tuple[int, int]

_EXACT_NODES, _EXACT_CLIQUES, _BRANCHES = 150, 1000, 100
_SEARCHED_NODES = 60


def independence_and_cliques(detection: Sparse) -> tuple[Bounds, Bounds]:
    """In an independent set no node observes another; in a clique each observes all the rest."""
    edges = frozen_csr(np.ones(detection.nnz), detection.indices, detection.indptr)
    either, both = Sparse(edges + edges.T), Sparse(edges.multiply(edges.T))
    independence, _ = bounds = _bounds(either)
    return bounds if both.nnz == either.nnz else (independence, _bounds(both)[1])


def _bounds(graph: Sparse) -> tuple[Bounds, Bounds]:
    """For a two-way graph. No clique holds two independent nodes, so each bounds the other."""
    size = graph.shape[0]
    arrays = graph.indptr.astype(np.int32), graph.indices.astype(np.int32)
    by_degree = np.argsort(np.diff(graph.indptr), kind="stable")
    orders = by_degree, reverse_cuthill_mckee(graph, True), np.arange(size)[::-1]
    found = [_greedy(*arrays, order.astype(np.int64), np.zeros((3, size), int)) for order in orders]
    lower, upper = max(apart for apart, _ in found), min(cliques for _, cliques in found)
    if lower == upper or size > _EXACT_NODES:
        return (lower, upper), (lower, upper)
    return _tightened(graph, lower, upper)


def _tightened(graph: Sparse, lower: int, upper: int) -> tuple[Bounds, Bounds]:
    import networkx as nx

    network = nx.from_scipy_sparse_array(graph)
    cliques = list(islice(nx.find_cliques(network), _EXACT_CLIQUES + 1))
    if len(cliques) > _EXACT_CLIQUES:
        if len(network) > _SEARCHED_NODES:
            return (lower, upper), (lower, upper)
        largest = nx.max_weight_clique(nx.complement(network), weight=None)[1]
        return (largest, largest), (largest, upper)
    rows = np.repeat(np.arange(len(cliques)), list(map(len, cliques)))
    members = Sparse(coo_array((np.ones(len(rows)), (rows, np.concatenate(cliques)))))
    fewest, most = _whole_programme(-members, -1)
    independence = max(lower, -most), min(upper, -fewest)
    fewest, most = _whole_programme(members.T.tocsr(), 1)
    return independence, (max(independence[0], fewest), min(upper, most))


def _whole_programme(matrix: Sparse, sign: int) -> Bounds:
    """Bounds on the least `sign * sum(x)` with `matrix @ x >= sign`, for x of zeros and ones."""
    from scipy.optimize import LinearConstraint, milp

    ones = np.ones(matrix.shape[1])
    solution = milp(
        sign * ones,
        integrality=ones.astype(int),
        constraints=LinearConstraint(matrix, sign),
        options={"node_limit": _BRANCHES},
    )
    if solution.fun is None or solution.mip_dual_bound is None:
        return -len(ones), len(ones)
    return math.ceil(solution.mip_dual_bound - 1e-6), round(solution.fun)


@kernel
def _greedy(indptr: Indices, indices: Indices, order: Ints, scratch: Ints) -> tuple[int, int]:
    """The sizes of an independent set and of a partition into cliques, both taken in `order`."""
    blocked, placed, links = scratch[0], scratch[1], scratch[2]
    apart = cliques = 0
    for node in order:
        nearby = indices[indptr[node] : indptr[node + 1]]
        if not blocked[node]:
            apart += 1
            for other in nearby:
                blocked[other] = 1
        if placed[node]:
            continue
        cliques += 1
        placed[node], joined = 1, 0
        for other in nearby:
            links[other] = 0
        for other in nearby:
            if not placed[other] and links[other] == joined:
                placed[other] = 1
                joined += 1
                for edge in range(indptr[other], indptr[other + 1]):
                    links[indices[edge]] += 1
    return apart, cliques
