"""A CSV table of edges, and the table of nodes that may go with any list of edges."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import count, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from robot_gb.base import limits
from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.errors import InputError
from robot_gb.base.units import is_unit, metres_per
from robot_gb.files.numbers import other_spelling
from robot_gb.files.tables import GAPS, Table, read_table
from robot_gb.graph.geography import LONLAT, METRES
from robot_gb.graph.world import World
from robot_gb.maps.networks.listing import Listing, declared_by
from robot_gb.maps.settings import MapSettings

EDGE_COLUMNS = ("source", "target")


class ListedEdges(NamedTuple):
    """As a file lists them."""

    path: Path
    ids: list[str]
    """Those of a `table` come as its rows have them, with repeats."""
    ends: Ints
    """Rows of two indices into `ids`."""
    costs: Floats | None = None
    table: Table | None = None


def read_edge_table(path: Path, settings: MapSettings) -> World:
    return world_of_edges(edges_in(read_table(path, EDGE_COLUMNS), settings), settings)


def edges_in(table: Table, settings: MapSettings) -> ListedEdges:
    limits.check_graph(0, len(table) * (1 if settings.directed else 2), table.path)
    costs = table.numbers("cost", 0, limits.MAX_NUMBER, empty=0) if table.has("cost") else None
    if costs is None and table.has("weight"):
        logging.getLogger("robot_gb").info(
            f"{table.path}: 'weight' is unused. For switching costs, head it 'cost'."
        )
    ids = [""] * (2 * len(table))
    ids[::2], ids[1::2] = table.text("source"), table.text("target")
    return ListedEdges(table.path, ids, np.arange(len(ids)).reshape(-1, 2), costs, table)


def number_nodes(names: Iterable[str]) -> tuple[list[str], Ints]:
    """The ids, and the edges' ends as rows of two indices, from source, target, source, ...

    Ids that are all whole numbers go in rising order, and others as they first appear.
    """
    index: defaultdict[str, int] = defaultdict(count().__next__)
    ends = np.fromiter(map(index.__getitem__, names), np.int64).reshape(-1, 2)
    ids = list(index)
    if "".join(ids).isdecimal():
        order = np.argsort(np.array(ids, np.float64), kind="stable")
        ids, ends = [ids[node] for node in order.tolist()], np.argsort(order)[ends]
    return ids, ends


def world_of_edges(edges: ListedEdges, settings: MapSettings) -> World:
    listing = listing_of(edges, settings, settings.nodes)
    if settings.floor is not None and not (listing.crs or settings.crs):
        listing = replace(listing, crs=METRES)
    return listing.world(settings.crs)


def listing_of(edges: ListedEdges, settings: MapSettings, node_file: str | Path | None) -> Listing:
    """Nodes take their order, positions and names from `node_file`, if that is given."""
    path, ids, ends, costs, table = edges
    if node_file is not None:
        nodes = read_table(node_file, ("id", "x", "y"), ("id", "lon", "lat"), ("id",))
        listing = listing_with_nodes(nodes, edges, settings)
    elif ids:
        if table is not None:
            ids, ends = number_nodes(ids)
        listing = Listing(path, ids, ends, not settings.directed, costs=costs)
    else:
        raise InputError(f"{path}: holds no edges; list one per line")
    if table is None:
        return listing
    if table.has("length"):
        unit = table.unit("length")
        listing = replace(
            listing,
            lengths=_lengths(table),
            length_unit=metres_per(unit, f"{path}: 'length'") if unit else None,
        )
    return replace(listing, shapes=shapes_in(table))


def shapes_in(table: Table) -> list[str | None] | None:
    column = next(filter(table.has, ("geometry", "wkt")), None)
    if column is None:
        return None
    return [None if cell.lower() in GAPS else cell for cell in table.text(column, required=False)]


def listing_with_nodes(table: Table, edges: ListedEdges, settings: MapSettings) -> Listing:
    """The nodes of `table`, joined by `edges`."""
    path, ids, ends, costs, rows = edges
    limits.check_graph(len(table), len(ends) * (1 if settings.directed else 2), path)
    if len(table) > 1 and not len(ends):
        raise InputError(f"{path}: holds no edges; list one per line")
    listed = table.text("id")
    index = dict(zip(listed, count()))
    if len(index) < len(listed):
        row = next(row for row, name in enumerate(listed) if index[name] != row)
        cause = f"node '{listed[row]}' is also on line {table.lines[row]}; remove one"
        raise table.error(index[listed[row]], cause)
    nodes = np.fromiter(map(index.get, ids, repeat(-1)), np.int64, len(ids))
    for place in np.flatnonzero(nodes < 0).tolist():
        nodes[place] = index.get(other_spelling(ids[place]), -1)
    renumbered = nodes[ends]
    if len(unknown := np.argwhere(renumbered < 0)):
        row, end = unknown[0]
        line = "" if rows is None else f" line {rows.lines[row]}:"
        raise InputError(
            f"{path}:{line} node {ids[ends[row, end]]!r:.40} is not in {table.path}; add it there"
        )
    return Listing(
        table.path,
        listed,
        renumbered,
        not settings.directed,
        _positions(table),
        _declared(table),
        table.text("name", required=False) if table.has("name") else None,
        costs,
    )


def _lengths(table: Table) -> Floats:
    stated = np.array([cell.lower() not in GAPS for cell in table.text("length", required=False)])
    if not stated.all():
        cells = ["" if cell.strip().lower() in GAPS else cell for cell in table.cells]
        table = replace(table, cells=cells)
    return np.where(stated, table.numbers("length", 0, limits.MAX_METRES, empty=0), np.nan)


def _declared(nodes: Table) -> str | None:
    if "lon" in nodes.layout:
        if nodes.unit("lon").lower().startswith("rad"):
            raise InputError(f"{nodes.path}: 'lon' and 'lat' should be degrees; convert them")
        return LONLAT
    # A table has no place for it but a column, which says the same in every row.
    for column in filter(nodes.has, ("crs", "epsg", "srid", "unit", "units")):
        stated = set(nodes.text(column, required=False)) - {""}
        if column.startswith("unit") and not all(map(is_unit, stated)):
            continue  # that of a reading, or a flat's number
        if len(stated) > 1:
            raise InputError(f"{nodes.path}: '{column}' differs between rows; use one throughout")
        if stated and len(nodes.layout) == 3 and not nodes.unit("x"):
            return f"EPSG:{crs}" if (crs := stated.pop()).isdecimal() else crs
    return declared_by([nodes.unit(axis) for axis in nodes.layout[1:]], nodes.path)


def _positions(table: Table) -> Floats | None:
    if len(table.layout) == 3:
        far = limits.MAX_METRES
        return np.column_stack([table.numbers(axis, -far, far) for axis in table.layout[1:]])
    for column, other in ("x", "y"), ("y", "x"), ("lon", "lat"), ("lat", "lon"):
        if table.has(column):
            raise InputError(f"{table.path}: has the column '{column}' but not '{other}'; add it")
    if (shapes := shapes_in(table)) is None:
        return None
    import shapely

    points = shapely.from_wkt(np.array(shapes, object), on_invalid="ignore")
    points[shapely.is_empty(points)] = None
    xy = np.column_stack((shapely.get_x(points), shapely.get_y(points)))
    if len(bad := np.flatnonzero(~(np.abs(xy) <= limits.MAX_METRES).all(axis=1))):
        raise table.error(bad[0], "a node's geometry should be like POINT (3 4); mend it")
    return xy
