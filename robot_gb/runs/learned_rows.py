"""Which row of an exported table is which node, after a spreadsheet may have saved it."""

import re
from decimal import Decimal

import numpy as np

from robot_gb.base.arrays import Ints
from robot_gb.base.errors import InputError
from robot_gb.files.point_features import PointFeatures
from robot_gb.files.tables import Table
from robot_gb.graph.geography import LONLAT, crs_of, reprojected, to_points
from robot_gb.graph.world import World

_CURE = "use the map and map settings of the run that learned it, or remove `belief`"


def match_rows(table: Table, world: World) -> Ints:
    """The row of each node. Rows of the map's left-out parts are passed over."""
    ids = table.text("node")
    index = {name.strip(): node for node, name in enumerate([*world.ids, *world.left_out])}
    # One apostrophe is the export's guard against formulas.
    nodes = np.array([index.get(name.removeprefix("'").strip(), -1) for name in ids], np.int64)
    if world.points is not None:
        nodes, ending = _by_position(table, world, nodes), f" at that x and y; {_CURE}"
    else:
        nodes, ending = _by_number(ids, index, nodes), "; in a spreadsheet, open the ids as text"
    if len(bad := np.flatnonzero(nodes < 0)):
        raise table.error(bad[0], f"the map has no node {ids[bad[0]]!r:.40}{ending}")
    ours = np.flatnonzero(nodes < world.size)
    rows = np.full(world.size, -1)
    rows[nodes[ours]] = ours
    if len(twice := ours[rows[nodes[ours]] != ours]):
        raise table.error(twice[0], f"node {ids[twice[0]]!r:.40} has two rows; remove one")
    if len(missing := np.flatnonzero(rows < 0)):
        raise InputError(
            f"{table.path}: has no row for {len(missing):,} of the map's nodes, such as "
            f"{world.ids[missing[0]]!r:.40}, so it is cut off or of another map; {_CURE}"
        )
    return rows


def _by_number(ids: list[str], index: dict[str, int], nodes: Ints) -> Ints:
    """A spreadsheet saves the id `007` as `7`, and `1.50` as `1.5` or `1,5`."""
    if len(unknown := np.flatnonzero(nodes < 0)):
        values: dict[Decimal, int] = {}
        for name, node in index.items():
            if (value := _number(name)) is not None:
                values[value] = -1 if value in values else node
        for row in unknown.tolist():
            value = _number(ids[row].replace(",", "."))
            nodes[row] = -1 if value is None else values.get(value, -1)
    return nodes


def _number(text: str) -> Decimal | None:
    return Decimal(text) if re.fullmatch(r"[-+]?\d+(\.\d*)?([eE][-+]?\d{1,3})?", text) else None


def _by_position(table: Table, world: World, nodes: Ints) -> Ints:
    """Positions tell one map from another, and find the ids that a spreadsheet took for numbers."""
    if not any(table.text("x", required=False)) and len(table):
        raise InputError(f"{table.path}: was learned on a map without coordinates; {_CURE}")
    given = np.column_stack([table.numbers("x"), table.numbers("y")])
    # GeoJSON holds degrees or metres, and a table the map's own frame.
    if not isinstance(table, PointFeatures):
        given = to_points(world, given)
    elif world.projection:
        given = to_points(world, reprojected(given, LONLAT, crs_of(world)))
    points = world.all_points
    # Spreadsheets round, so a position only has to be much nearer than the next node is.
    near = max(1e-6, float(np.median(world.lengths)) / 10 if len(world.lengths) else 0.01)
    nodes[nodes >= len(points)] = -1
    astray = (nodes < 0) | ~(np.hypot(*(points[nodes] - given).T) <= near)
    nodes[astray] = -1
    astray &= np.isfinite(given).all(axis=1)
    if astray.any():
        from scipy.spatial import KDTree

        distances, nearest = KDTree(points).query(given[astray], distance_upper_bound=near)
        nodes[astray] = np.where(np.isfinite(distances), nearest, -1)
    return nodes
