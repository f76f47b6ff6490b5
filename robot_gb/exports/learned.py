"""What a run learned of each node, as a table or as GeoJSON points."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_gb.exports.batches import BATCH
from robot_gb.exports.geojson import coordinates, point_feature, write_collection
from robot_gb.exports.text import json_value
from robot_gb.files.rows import fill, text_cell
from robot_gb.runs.reader import Run
from robot_gb.runs.tables import Columns, belief_columns


def write_csv(run: Run, path: Path) -> None:
    columns = belief_columns(run)
    row = b",".join([b"%b"] * len(columns)) + b"\n"
    with path.open("wb") as file:
        file.write(",".join(columns).encode() + b"\n")
        for cells in _batches(columns, lambda text: text_cell(text).encode()):
            file.write(fill(row, *cells, nan=b""))


def write_geojson(run: Run, path: Path) -> None:
    columns, world = belief_columns(run), run.world
    assert world.xy is not None
    if world.crs is None:  # otherwise they differ from the point's own coordinates
        del columns["x"], columns["y"]
    position: Columns = dict(zip(("east", "north"), coordinates(world, world.xy).T, strict=True))
    feature = point_feature(b"[%b,%b]", ",".join(f'"{name}":%b' for name in columns).encode())
    batches = _batches(position | columns, json_value)
    write_collection(path, run.world, (fill(feature, *cells) for cells in batches), run.caveat)


def _batches(columns: Columns, encode: Callable[[str], bytes]) -> Iterator[list[Any]]:
    def cells(column: Sequence[str] | NDArray[Any]) -> Any:
        if isinstance(column, np.ndarray):
            return column
        encoded = {text: encode(text) for text in set(column)}
        return [encoded[text] for text in column]

    for first in range(0, len(columns["node"]), BATCH):
        yield [cells(column[first : first + BATCH]) for column in columns.values()]
