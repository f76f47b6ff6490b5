"""Python objects that name nodes of a map, or that have a number for each."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.errors import InputError
from robot_gb.graph.world import World


def nodes_named(names: Iterable[object], world: World, source: str) -> Ints:
    """The node that has each id, or -1 where it was left out with another part of the map."""
    ids = list(map(str, names))
    if unknown := set(ids).difference(world.index, world.left_out):
        cure = f"its ids are such as '{world.ids[0]}'"
        raise InputError(f"{source}: the map has no node {min(unknown)!r:.40}; {cure}")
    return np.array([world.index.get(name, -1) for name in ids], np.int64)


def number_for_each(given: Any, world: World, source: str) -> Floats:
    """From a dict or a pandas Series by id, or from a sequence in the order of `world.ids`."""
    by_id = hasattr(given, "keys") and not hasattr(given, "columns")
    try:
        numbers = np.array([number for _, number in given.items()] if by_id else given, np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{source}: should hold a number for each node") from None
    if by_id and numbers.ndim == 1:
        nodes = nodes_named(given.keys(), world, source)
        counts = np.bincount(nodes[nodes >= 0], minlength=world.size)
        if len(bad := np.flatnonzero(counts != 1)):
            fault = f"has {counts[bad[0]] or 'no'} numbers for node '{world.ids[bad[0]]}'"
            raise InputError(f"{source}: {fault}; give one for each node")
        numbers = numbers[np.argsort(nodes)[-world.size :]]
    if numbers.shape != (world.size,):
        raise InputError(
            f"{source}: has the shape {numbers.shape}, and the map has {world.size:,} nodes; "
            "give one number for each, in the order of world.ids, or a dict by id"
        )
    if len(bad := np.flatnonzero(~np.isfinite(numbers))):
        raise InputError(f"{source}: node '{world.ids[bad[0]]}' has {numbers[bad[0]]}; mend it")
    return numbers
