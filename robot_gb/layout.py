"""Where to draw the nodes of a map, also of one that has no coordinates."""

import numpy as np
from scipy.sparse.csgraph import shortest_path

from robot_gb.base.arrays import Floats, Ints, Sparse
from robot_gb.graph.world import World

_MOST_REFINED = 1000
_PIVOT_WORK = 5_000_000  # nodes times pivots


def drawing_points(world: World) -> Floats:
    """`world.points`, or else a layout in which an edge is about 1 long.

    One graph always gives one layout. A line is bent into an arch.
    """
    if world.points is not None:
        return world.points
    if world.size < 3:
        return np.column_stack([np.arange(world.size), np.zeros(world.size)])
    graph = (world.moves + world.moves.T).tocsr()
    points = _pivot_scaling(graph, min(world.size, int(np.clip(_PIVOT_WORK // world.size, 6, 40))))
    # Nodes that are equally far from every pivot, like a hub's leaves, would hide each other.
    points += np.random.default_rng(0).normal(0, 0.12, points.shape)
    if world.size <= _MOST_REFINED:
        points = _lessen_stress(points, _hops(graph, np.arange(world.size)))
    return _bent_if_straight(_principal_plane(points - points.mean(axis=0)))


def _hops(graph: Sparse, sources: Ints) -> Floats:
    hops = np.asarray(shortest_path(graph, "D", unweighted=True, indices=sources))
    apart = np.isinf(hops)
    hops[apart] = hops[~apart].max() + 1
    return hops


def _pivot_scaling(graph: Sparse, pivots: int) -> Floats:
    """Pivot MDS (Brandes and Pich, 2006): classical scaling on the hops to a few far nodes."""
    squares = np.empty((pivots, graph.shape[0]))
    nearest = np.full(graph.shape[0], np.inf)
    for row in squares:
        hops = _hops(graph, np.array([nearest.argmax()]))[0]
        np.minimum(nearest, hops, out=nearest)
        np.square(hops, out=row)
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    points = _principal_plane(squares.T)
    tails, heads = graph.nonzero()
    typical = np.hypot(*(points[tails] - points[heads]).T).mean() if len(tails) else 0
    return points / (typical or 1)


def _lessen_stress(points: Floats, hops: Floats) -> Floats:
    """Stress majorisation: distances on the page approach hops, the short ones most."""
    weights = np.divide(1, hops**2, out=np.zeros_like(hops), where=hops > 0)
    solve = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True)
    wanted = weights * hops
    for _ in range(60):
        across, up = (axis[:, None] - axis for axis in points.T)
        pull = wanted / np.sqrt(across * across + up * up + 1e-12)
        points = solve @ (pull.sum(axis=1, keepdims=True) * points - pull @ points)
    return points


def _principal_plane(centred: Floats) -> Floats:
    axes = np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    points: Floats = centred @ axes
    # An eigenvector's sign is arbitrary, so put the first node at the lower left.
    return points * np.where(points[0] > 0, -1, 1)


def _bent_if_straight(points: Floats) -> Floats:
    """On a straight line, routes and sight lines would all lie on top of each other."""
    length, breadth = np.ptp(points, axis=0)
    if breadth > length / 12:
        return points
    radius = length / (1.5 * np.pi)
    angles = points[:, 0] / radius
    outwards = np.column_stack([np.sin(angles), np.cos(angles)])
    return np.asarray(outwards * (radius + points[:, 1:]))
