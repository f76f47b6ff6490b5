"""Users' tables whose rows name nodes of a map."""

from itertools import repeat

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.errors import InputError
from robot_gb.files.numbers import other_spelling
from robot_gb.files.tables import Table
from robot_gb.graph.world import World


def nodes_in(table: Table, column: str, world: World) -> Ints:
    """Each row's node, or -1 where it was left out with another part of the map."""
    ids = table.text(column)
    nodes = np.fromiter(map(world.index.get, ids, repeat(-1)), np.int64, len(ids))
    missing = np.flatnonzero(nodes < 0).tolist()
    left_out = set(world.left_out if missing else ())
    for row in missing:
        if ids[row] in left_out or (twin := other_spelling(ids[row])) in left_out:
            continue
        if twin not in world.index:
            cure = f"its ids are text such as '{world.ids[0]}'"
            raise table.error(row, f"the map has no node {ids[row]!r:.40}; {cure}")
        nodes[row] = world.index[twin]
    return nodes


def node_values(table: Table, world: World, column: str) -> Floats:
    """A value for every node, from a table of `node` and `column`."""
    nodes, numbers = nodes_in(table, "node", world), table.numbers(column)
    table.refuse_conflicts(nodes, numbers, "node")
    values = np.full(world.size, np.nan)
    values[nodes[nodes >= 0]] = numbers[nodes >= 0]
    if len(missing := np.flatnonzero(np.isnan(values))):
        more = f" and {len(missing) - 1:,} more" if len(missing) > 1 else ""
        raise InputError(
            f"{table.path}: no row for node '{world.ids[missing[0]]}'{more}; "
            f"give every node of the map a value"
        )
    return values
