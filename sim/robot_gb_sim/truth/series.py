"""A recorded series as the true means of a map's nodes."""

import logging
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_gb.base.arrays import Ints
from robot_gb.base.errors import InputError
from robot_gb.base.limits import check_limit
from robot_gb.base.wording import counted
from robot_gb.files.series.series import Series
from robot_gb.files.series.sizes import MOST_VALUES
from robot_gb.files.tables import Table
from robot_gb.files.text import composed
from robot_gb.graph.node_tables import nodes_in
from robot_gb.graph.table_points import points_in
from robot_gb.graph.world import World
from robot_gb_sim.truth.measurements import out_of_range
from robot_gb_sim.truth.spreading import filled, spreading

_log = logging.getLogger("robot_gb")


@lru_cache(1)  # every seed of a comparison asks again
def on_nodes(series: Series, world: World, low: float, high: float) -> tuple[NDArray[Any], Ints]:
    """The series' values, and the column of each node."""
    values, extremes = series.values, np.array(series.extremes)
    bounds = np.array([low, high], values.dtype)
    if len(bad := np.flatnonzero((extremes < bounds[0]) | (extremes > bounds[1]))):
        raise InputError(f"{series.path}: {out_of_range(extremes, bad[0], low, high)}")
    measured = np.flatnonzero(~np.isnan(values[series.rows[0]]))
    if series.places.layout[0] == "node":
        return values, _named(series, world, measured)
    points = points_in(series.places, world)
    # Of two points that are as near to a node, the order of the rows must not choose.
    measured = measured[np.lexsort(points[measured].T[::-1])]
    weights, columns = spreading(points[measured], world, series.path)
    if weights.nnz == weights.shape[0]:  # no node averages several places
        return values, measured[weights.indices[columns]]
    count = len(values) * weights.shape[0]
    check_limit(count, MOST_VALUES, "values", series.path, "save a shorter part of it")
    averages = np.empty((len(values), weights.shape[0]), values.dtype)
    for first in range(0, len(values), 1024):
        rows = slice(first, first + 1024)
        averages[rows] = ((weights @ values[rows][:, measured].T).T / weights.sum(axis=1)).clip(
            low, high
        )
    return averages, columns


def _named(series: Series, world: World, measured: Ints) -> Ints:
    """The places are nodes, or else rooms."""
    places, columns = series.places, np.full(world.size, np.nan)
    names = [name.casefold() for name in places.text("node")]
    rooms = np.array([composed(room).casefold() for room in world.rooms or ()])
    if set(names) <= set(rooms) and not set(places.text("node")) <= set(world.index):
        keys = np.unique(names, return_inverse=True)[1]
        for column in measured.tolist():
            columns[rooms == names[column]] = column
        bare = sorted(set(rooms[np.isnan(columns)]) - {""})
        if bare:
            _log.info(
                f"{series.path}: has no values for {counted(len(bare), 'room')}; "
                "the nearest are used."
            )
        columns = filled(columns, world)
    else:
        keys = nodes_in(_in_the_maps_case(places, world), "node", world)
        measured = measured[keys[measured] >= 0]
        columns[keys[measured]] = measured
    found, counts = np.unique(keys[keys >= 0], return_counts=True)
    if (counts > 1).any():
        twice = np.flatnonzero(keys == found[counts.argmax()])[-1]
        raise places.error(twice, f"{places.text('node')[twice]!r:.40} is there twice; remove one")
    if len(missing := np.flatnonzero(np.isnan(columns))):
        more = f" and {len(missing) - 1:,} more" if len(missing) > 1 else ""
        raise InputError(
            f"{series.path}: no value for node '{world.ids[missing[0]]}'{more}; "
            "give every node of the map at least one"
        )
    return columns.astype(np.int64)


def _in_the_maps_case(places: Table, world: World) -> Table:
    """Headings may be in any letter case, unless two nodes differ only in theirs."""
    ids = {name.casefold(): name for name in world.ids}
    if len(ids) < world.size:
        return places
    return replace(places, cells=[ids.get(name.casefold(), name) for name in places.cells])
