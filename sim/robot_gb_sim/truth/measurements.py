"""A user's own measurements as the true mean of each node."""

import logging
import re
from contextlib import suppress
from pathlib import Path

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.errors import InputError
from robot_gb.base.wording import counted
from robot_gb.files.point_features import PointFeatures, read_point_features
from robot_gb.files.series.layout import time_columns
from robot_gb.files.table_text import headings_of
from robot_gb.files.tables import Table, read_table
from robot_gb.files.text import composed, ending
from robot_gb.files.value_column import ESTIMATE, with_values
from robot_gb.graph.node_tables import node_values
from robot_gb.graph.table_points import points_in, ways_to_place
from robot_gb.graph.world import World
from robot_gb.maps.formats import PICTURE_ENDINGS
from robot_gb.runs.learned_rows import match_rows
from robot_gb_sim.launch_file.series_timing import series_in
from robot_gb_sim.truth.spreading import filled, spread

_log = logging.getLogger("robot_gb")
_BELIEF = "node", ESTIMATE, "count"  # the columns by which an exported belief is known


def read_means(
    path: str | Path,
    world: World,
    value_range: tuple[float, float] | None,
    column: str | None = None,
) -> Floats:
    """A mean per node in the user's units, which lie in `value_range` (0 to 1 if None).

    The file is a table of nodes or of points, GeoJSON points, an exported belief, a raster or a
    grey image. `column` names the values among several columns, properties or bands.
    """
    path, (low, high) = Path(path), value_range or (0.0, 1.0)
    if ending(path) in PICTURE_ENDINGS:
        from robot_gb_sim.truth.rasters import raster_means

        means = raster_means(path, world, low, high, column)
        # Scaling may round past the ends of the range.
        if len(bad := np.flatnonzero(np.abs(means.clip(low, high) - means) > 1e-9 * (high - low))):
            raise InputError(f"{path}: {out_of_range(means, bad[0], low, high)}")
        return means.clip(low, high)
    if series_in(path, world, column, False):
        raise _no_series(path)
    table = _read(path, world, column)
    times = [i for i in time_columns(table.headings, column) if table.headings[i]]
    table, heading = with_values(table, column, times if len(table.headings) > 2 else ())
    if times and heading != table.headings[times[0]]:
        _refuse_series(table, world)
    if heading == ESTIMATE and all(map(table.has, _BELIEF)):
        return _learned_means(table, world, low, high)
    # Beside positions, a column `id` numbers the measurements, and only `node` names nodes.
    placed = table.layout[0] != "node" and world.points is not None
    by_node = "node" in table.headings or (table.has("node") and not placed)
    # In a survey of several quantities, not every row has them all.
    values = table.numbers(heading) if by_node or column is None else _with_gaps(table, heading)
    if len(bad := np.flatnonzero((values < low) | (values > high))):
        raise table.error(bad[0], out_of_range(values, bad[0], low, high))
    if by_node:
        return node_values(table, world, heading)
    known = ~np.isnan(values)
    if empty := int((~known).sum()):
        _log.info(f"{path}: left out {counted(empty, 'row')} with no value for {column!r:.40}.")
    # A mean can round past its values.
    return spread(points_in(table, world)[known], values[known], world, path).clip(low, high)


def _no_series(path: Path) -> InputError:
    return InputError(
        f"{path}: is a series, with a place's values at several times; give it as rewards.file "
        "under rewards.dynamics: drift or regrow, or remove its times to average them"
    )


def _refuse_series(table: Table, world: World) -> None:
    """Times may only say when a survey came by."""
    if isinstance(table, PointFeatures) and len(np.unique(points_in(table, world), axis=0)) < len(
        table
    ):
        raise InputError(
            f"{table.path}: has points at several times; save a series as a table of "
            "time,lon,lat,value, or remove the times to average them"
        )
    _log.info(f"{table.path}: gives each place one time, so it is a survey; times are not used.")


def _with_gaps(table: Table, heading: str) -> Floats:
    given = np.array([bool(cell) for cell in table.text(heading, required=False)], bool)
    return np.where(given, table.numbers(heading, empty=0.0), np.nan)


def out_of_range(values: Floats, bad: int, low: float, high: float) -> str:
    return (
        f"{values[bad]:g} is outside the rewards' range, {low:g} to {high:g}; set "
        f"rewards.range to hold every value, from {np.nanmin(values):g} to {np.nanmax(values):g}"
    )


def _read(path: Path, world: World, column: str | None) -> Table:
    if ending(path) in (".geojson", ".json"):
        return read_point_features(path)
    places = ways_to_place(world)
    # A title is less likely to name the values too.
    wanted = "value" if column is None else headings_of([composed(column)])[0]
    with suppress(InputError):
        return read_table(path, *((*place, wanted) for place in places))
    return read_table(path, *places)


def _learned_means(table: Table, world: World, low: float, high: float) -> Floats:
    """A run's estimates. Noise takes some out of its range, and it may have seen no others."""
    values = _with_gaps(table, ESTIMATE)
    seen = ~np.isnan(values)
    mark = table.text("model")[0] if table.has("model") and len(table) else ""
    if theirs := re.search(r"(-?[\d.]+(?:e[-+]\d+)?) to (-?[\d.]+(?:e[-+]\d+)?)", mark):
        with suppress(ValueError):
            values = values.clip(float(theirs[1]), float(theirs[2]))
    slack = 1e-8 * max(abs(low), abs(high))  # the mark has nine digits
    if len(bad := np.flatnonzero((values < low - slack) | (values > high + slack))):
        raise table.error(bad[0], out_of_range(values, bad[0], low, high))
    if world.points is None or not any(table.text("x", required=False) if table.has("x") else ()):
        rows = match_rows(table, world)
        means = np.where(rows < 0, np.nan, values[rows])
    else:
        points = points_in(table, world)
        rows = _rows_of_nodes(table, points, world)
        means = values[rows] if len(rows) else spread(points[seen], values[seen], world, table.path)
    if np.isnan(means).all():
        raise InputError(f"{table.path}: has no estimate for any node of this map")
    if unseen := int(np.isnan(means).sum()):
        bare = counted(unseen, "node")
        _log.info(f"{table.path}: has no estimate for {bare}; the nearest is used.")
    return filled(means, world).clip(low, high)


def _rows_of_nodes(table: Table, points: Floats, world: World) -> Ints:
    """The row of each node; none at all if they are the nodes of another grid on the map."""
    assert world.points is not None
    row_of = {name.removeprefix("'"): row for row, name in enumerate(table.text("node"))}
    rows = np.array([row_of.get(name, -1) for name in world.ids])
    same = (rows >= 0).all() and np.allclose(points[rows], world.points, rtol=0, atol=0.01)
    return rows if same else rows[:0]
