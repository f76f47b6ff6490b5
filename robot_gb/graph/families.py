"""The graph families of Gong and Zhang's experiments, as maps (G_c) and as sensors (G_r)."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from robot_gb.base import limits
from robot_gb.base.arrays import Ints
from robot_gb.base.errors import InputError, suggest

# Each family, with the setting that it takes besides its size.
FAMILIES = {
    "line": (),
    "grid": (),
    "complete": (),
    "star": (),
    "k-tree": (),
    "connected-stars": ("groups",),
    "perfect": (),
    "clique-groups": ("groups",),
    "random": ("density",),
}
RANDOM_FAMILIES = ("perfect", "random")
USUAL_DENSITY = 0.5
_BRANCHES = 3


def usual_groups(size: int) -> int:
    return min(4, size)


def family_edges(
    name: str,
    size: int,
    rng: np.random.Generator,
    *,
    groups: int | None = None,
    density: float | None = None,
    as_sensor: bool = False,
) -> tuple[Ints, Ints]:
    """Distinct directed pairs among `size` nodes, without self-loops.

    A map is always connected. As a sensor, cliques are not joined, a random graph may fall apart,
    and a node of a k-tree observes its subtree.
    """
    if name not in FAMILIES:
        raise InputError(f"'{name}' is no graph family; {suggest(name, FAMILIES)}")
    section = "sensor" if as_sensor else "map"
    if groups is not None and groups > size:
        raise InputError(f"{section}.groups: {size} nodes cannot make {groups} groups; use fewer")
    groups = usual_groups(size) if groups is None else groups
    density = USUAL_DENSITY if density is None else density

    def check(pairs: float) -> None:
        limit = limits.MAX_SENSOR_EDGES if as_sensor else limits.MAX_EDGES
        cure = "use a smaller map (map.size, map.keep) or a sparser family"
        limits.check_limit(2 * pairs, limit, "edges", f"{section}: {name}", cure)

    def runs(counts: Ints) -> tuple[Ints, Ints]:
        """Each node, paired with the `counts[node]` nodes that follow it."""
        check(float(counts.sum()))
        tails = np.repeat(nodes, counts)
        return tails, tails + 1 + np.arange(len(tails)) - (np.cumsum(counts) - counts)[tails]

    nodes = np.arange(size, dtype=np.int64)
    group = nodes * groups // size
    firsts = np.searchsorted(group, np.arange(groups + 1))
    if name == "line":
        a, b = nodes[:-1], nodes[1:]
    elif name == "grid":
        side = int(np.ceil(np.sqrt(size)))
        left = nodes[:-1][nodes[1:] % side != 0]
        a, b = np.r_[left, nodes[:-side]], np.r_[left + 1, nodes[side:]]
    elif name == "complete":
        a, b = runs(size - 1 - nodes)
    elif name == "star":
        a, b = np.zeros_like(nodes[1:]), nodes[1:]
    elif name == "k-tree":
        a, b = (nodes[1:] - 1) // _BRANCHES, nodes[1:]
    elif name == "connected-stars":
        # A leaf hangs on its own star's centre, and a centre on the centre before it.
        a, b = firsts[group[:-1]], nodes[1:]
    elif name == "clique-groups":
        counts = firsts[group + 1] - 1 - nodes
        a, b = runs(counts if as_sensor else _reaching_next(counts))
    elif name == "perfect":
        # An interval graph. Nodes are in the order of their left ends.
        left_ends, right_ends = np.sort(rng.random((size, 2)), axis=1).T
        order = np.argsort(left_ends)
        counts = np.searchsorted(left_ends[order], right_ends[order], side="right") - 1 - nodes
        a, b = runs(counts if as_sensor else _reaching_next(counts))
    else:
        check(density * size * (size - 1) / 2)
        a, b = _random_pairs(size, density, rng)
        if not as_sensor:
            a, b = _joined_up(size, a, b, rng)
    sources, targets = np.r_[a, b], np.r_[b, a]
    if name == "k-tree" and as_sensor:
        while (a > 0).any():
            a, b = (a[a > 0] - 1) // _BRANCHES, b[a > 0]
            check((len(sources) + len(a)) / 2)
            sources, targets = np.r_[sources, a], np.r_[targets, b]
    return sources, targets


def _reaching_next(counts: Ints) -> Ints:
    """Join a node to the next one wherever no edge would cross between them."""
    nodes = np.arange(len(counts))
    gaps = np.maximum.accumulate(nodes + counts) == nodes
    gaps[-1] = False
    return np.asarray(counts + gaps)


def _random_pairs(size: int, density: float, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Each pair with chance `density`, in time that grows with the pairs drawn."""
    pairs = size * (size - 1) // 2
    drawn = rng.choice(pairs, rng.binomial(pairs, density), replace=False, shuffle=False)
    pairs_before = np.cumsum(np.arange(size)) - np.arange(size)
    higher = np.searchsorted(pairs_before, drawn, side="right") - 1
    return drawn - pairs_before[higher], higher


def _joined_up(size: int, a: Ints, b: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Add the fewest edges that connect the graph: a chain through one node of each part."""
    _, parts = connected_components(coo_array((np.ones(len(a)), (a, b)), (size, size)), False)
    order = rng.permutation(size)
    chain = rng.permutation(order[np.unique(parts[order], return_index=True)[1]])
    return np.r_[a, chain[:-1]], np.r_[b, chain[1:]]
