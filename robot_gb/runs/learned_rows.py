"""Which row of a learned map is which node, after a spreadsheet or an edit of the map."""

import logging
import re
from decimal import Decimal

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Mask
from robot_gb.base.errors import InputError
from robot_gb.base.wording import counted
from robot_gb.files.point_features import PointFeatures
from robot_gb.files.tables import Table
from robot_gb.graph.geography import LONLAT, crs_of, reprojected, to_points
from robot_gb.graph.world import World
from robot_gb.runs.carry import NEW, same_places
from robot_gb.runs.learned_marks import graph_mark, links_of
from robot_gb.runs.outlines import is_same_floor

_CURE = "use the map and map settings of the run that learned it, or remove `belief`"


def match_rows(table: Table, world: World) -> Ints:
    """The row of each node, or `NEW`. It says what did not fit, and refuses another place."""
    ids = table.text("node")
    index = {name.strip(): node for node, name in enumerate([*world.ids, *world.left_out])}
    # One apostrophe is the export's guard against formulas.
    nodes = np.array([index.get(name.removeprefix("'").strip(), NEW) for name in ids], np.int64)
    if world.points is not None:
        nodes = _by_position(table, world, nodes)
    else:
        nodes = _by_name(table, world, _by_number(ids, index, nodes))
    ours = np.flatnonzero((nodes >= 0) & (nodes < world.size))
    rows = np.full(world.size, NEW)
    rows[nodes[ours]] = ours
    if len(twice := ours[rows[nodes[ours]] != ours]):
        raise table.error(twice[0], f"node {ids[twice[0]]!r:.40} has two rows; remove one")
    if not len(ours):
        raise _another_map(table, "none of its places is on this one")
    gone, new = np.flatnonzero(nodes < 0), np.flatnonzero(rows < 0)
    if len(gone) or len(new):
        notice = f"{table.path}: kept what it knows of {counted(len(ours), 'place')}."
        if len(gone):
            notice += f" Left out {len(gone):,} that the map no longer has, such as "
            notice += f"{ids[gone[0]]!r:.40}."
        if len(new):
            notice += f" It has no row for {len(new):,} of the map's, such as "
            notice += f"{world.ids[new[0]]!r:.40}."
        logging.getLogger("robot_gb").info(notice)
    return rows


def _another_map(table: Table, sign: str) -> InputError:
    return InputError(f"{table.path}: was learned on another map, as {sign}; {_CURE}")


def _by_name(table: Table, world: World, nodes: Ints) -> Ints:
    """An edited graph is one on which most nodes have the neighbours that they had."""
    if not table.has("map") or set(map(str.lower, table.text("map"))) == {graph_mark(world)}:
        if len(bad := np.flatnonzero(nodes < 0)):
            cause = f"the map has no node {table.text('node')[bad[0]]!r:.40}"
            raise table.error(bad[0], f"{cause}; in a spreadsheet, open the ids as text")
        return nodes
    ours, alike = (nodes >= 0) & (nodes < world.size), 0
    if table.has("links"):
        alike = int((table.numbers("links")[ours] == links_of(world)[nodes[ours]]).sum())
    if 2 * alike <= min(len(table), world.size):
        raise _another_map(table, "its edges differ")
    return nodes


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
    """Positions tell one map from another, and find nodes whose ids have changed."""
    given, points = _positions(table, world), world.all_points
    edge = float(np.median(world.lengths)) if len(world.lengths) else 0.1
    # Spreadsheets round, so a position only has to be much nearer than the next node is.
    near = max(1e-6, edge / 10)
    nodes[nodes >= len(points)] = NEW
    moved = np.where(nodes < 0, np.inf, np.hypot(*(points[nodes] - given).T))
    found, usable = np.where(moved <= near, nodes, NEW), np.isfinite(given.sum(axis=1))
    if (found >= 0).all():
        return found
    if world.cell is not None:
        if not is_same_floor(given[usable], points, world.cell):
            raise _another_map(table, "its walls are not this one's")
        # An edit renumbers the cells, and may shift the whole grid.
        _fill_in(found, given, usable, points, 0.75 * world.cell)
        return found
    _fill_in(found, given, usable, points, near)
    if 2 * (found >= 0).sum() <= min(len(given), len(points)):
        raise _another_map(table, "most of its places are not on this one")
    # A node that was dragged a little keeps its id.
    return np.where((found < 0) & (moved <= edge) & ~np.isin(nodes, found), nodes, found)


def _fill_in(nodes: Ints, given: Floats, usable: Mask, points: Floats, reach: float) -> None:
    """Gives each row without a node the free one that stands where it does, if any."""
    rows = np.flatnonzero((nodes < 0) & usable)
    free = np.setdiff1d(np.arange(len(points)), nodes)
    if len(rows) and len(free):
        sources = same_places(given[rows], points[free], reach)
        nodes[rows[sources[sources >= 0]]] = free[sources >= 0]


def _positions(table: Table, world: World) -> Floats:
    if not any(table.text("x", required=False)):
        raise InputError(f"{table.path}: was learned on a map without coordinates; {_CURE}")
    given = np.column_stack([table.numbers("x"), table.numbers("y")])
    # GeoJSON holds degrees or metres, and a table the map's own frame.
    if not isinstance(table, PointFeatures):
        return to_points(world, given)
    return (
        to_points(world, reprojected(given, LONLAT, crs_of(world))) if world.projection else given
    )
