"""Tables of readings: `x,y,value`, `lon,lat,value` or `node,value`, with or without times."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.errors import InputError
from robot_gb.files.point_features import read_point_features
from robot_gb.files.series.layout import time_columns, time_unit
from robot_gb.files.series.times import read_times
from robot_gb.files.table_text import heading_of
from robot_gb.files.tables import GAPS, NoHeaderError, Table, read_table
from robot_gb.files.text import ending, read_text
from robot_gb.files.value_column import DEGREES, NODE, XY
from robot_gb.graph.node_tables import nodes_in
from robot_gb.graph.table_points import points_in, ways_to_place
from robot_gb.graph.world import World
from robot_gb.rewards.readings import READING, TIMED, UNTIMED
from robot_gb.runs.known.logs import Log, nearest_nodes, usable
from robot_gb.runs.learned_reader import LEARNED

_VALUES = ("value", "reading", "sample", "measurement")


def open_table(path: Path, world: World) -> Table:
    """Whatever columns it has, so that one message can name all that it lacks."""
    if ending(path) in (".geojson", ".json"):
        return read_point_features(path)
    read_text(path)  # what is wrong with the file as a whole comes first
    places = ways_to_place(world)
    # A title above the header is less likely to hold several of its words.
    whole = LEARNED, *((*place, "value") for place in places)
    parts = [(name,) for name in ("lon", "lat", "x", "y", "value", "estimate", "time")]
    for layouts in whole, places, parts:
        with suppress(NoHeaderError):
            return read_table(path, *layouts)
    raise _lacking(path, [_place_columns(world), "a column 'value'"], "a header line with ")


def is_learned(table: Table) -> bool:
    return table.has("estimate") and not table.has("value")


def read_readings(table: Table, world: World) -> Log:
    """A row without a value is passed over."""
    times = time_columns(table.headings, None)
    way = next((way for way in ways_to_place(world) if all(map(table.has, way))), None)
    heading, others = _value_heading(table, times)
    way = None if world.points is None and way != NODE else way
    lacks = [_place_columns(world)] * (way is None)
    if heading is None:
        lacks.append("a column 'value'" + (f" (rename one of {others:.200})" if others else ""))
    if way is None or heading is None:
        raise _lacking(table.path, lacks)
    table = replace(table, layout=way)
    values = _numbers(table, heading)
    # A logger writes rows before it has a fix.
    placed = [[cell.lower() not in GAPS for cell in table.text(x, required=False)] for x in way]
    rows = np.flatnonzero(np.all(placed, axis=0) & ~np.isnan(values))
    nodes, part = np.full(len(table), -1), _rows(table, rows)
    if len(rows) and way == NODE:
        nodes[rows] = nodes_in(part, "node", world)
    elif len(rows):
        nodes[rows] = nearest_nodes(points_in(part, world), world)
    rows = usable(table.path, nodes, values)
    readings = np.zeros(len(rows), READING)
    readings["node"], readings["value"] = nodes[rows], values[rows]
    part = _rows(table, rows)
    width = len(table.headings)
    cells = [
        " ".join(row).strip() for row in zip(*(part.cells[at::width] for at in times), strict=True)
    ]
    if not any(cells):
        readings["kind"] = UNTIMED
        return Log(readings, None, None)
    readings["kind"] = TIMED
    column = Table(table.path, ("time",), ["time"], table.separator, cells, part.lines)
    return Log(readings, *read_times(column, time_unit(table, times[0])))


def _place_columns(world: World) -> str:
    if world.points is None:
        return "a column 'node' (the map has no coordinates)"
    return (
        "the columns 'lon' and 'lat', or 'node'"
        if world.projection
        else ("the columns 'x' and 'y', or 'node'")
    )


def _lacking(path: Path, lacks: list[str], header: str = "") -> InputError:
    return InputError(
        f"{path}: as readings, it lacks {header}{', and '.join(lacks)}. A column 'time' is "
        "optional. For a learned map, use robot-gb export --belief"
    )


def _value_heading(table: Table, times: list[int]) -> tuple[str | None, str]:
    """It is `value`, or the only column left. Also the titles of those that are left."""
    taken = {heading_of(name, table.headings) for name in (*NODE, *XY, *DEGREES, "id")}
    taken |= {"", "z", "alt", "altitude", "robot"}
    left = [at for at, name in enumerate(table.headings) if name not in taken and at not in times]
    named = next(filter(None, (heading_of(name, table.headings) for name in _VALUES)), None)
    only = table.headings[left[0]] if len(left) == 1 else None
    return named or only, ", ".join(table.titles[at].strip() for at in left)


def _numbers(table: Table, heading: str) -> Floats:
    given = np.array([cell.lower() not in GAPS for cell in table.text(heading, required=False)])
    values = np.full(len(table), np.nan)
    if given.any():
        values[given] = _rows(table, np.flatnonzero(given)).numbers(heading)
    return values


def _rows(table: Table, rows: Ints) -> Table:
    if len(rows) == len(table):
        return table
    cells = np.array(table.cells, object).reshape(len(table), -1)[rows].ravel().tolist()
    return replace(table, cells=cells, lines=np.asarray(table.lines)[rows].tolist())
