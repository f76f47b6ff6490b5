"""The points of a GeoJSON file as a table."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from robot_gb.base.errors import InputError
from robot_gb.files.collector import collector_paused
from robot_gb.files.geojson import declared_crs, read_geojson
from robot_gb.files.table_text import headings_of
from robot_gb.files.tables import Table


@dataclass(frozen=True)
class PointFeatures(Table):
    """A row for each feature: its position as `x` and `y`, then its properties."""

    crs: str | None = None
    """As the file declares it."""

    def error(self, row: int | np.integer, message: str) -> InputError:
        return InputError(f"{self.path}: feature {row + 1}: {message}")


@collector_paused()
def read_point_features(path: Path) -> PointFeatures:
    document = read_geojson(path)
    try:
        features = document["features"]
        spots = [feature["geometry"]["coordinates"] for feature in features]
        named = [feature.get("properties") or {} for feature in features]
        keys = dict.fromkeys(chain.from_iterable(named))
        columns: dict[str, list[Any]] = {
            axis: [float(spot[at]) for spot in spots] for at, axis in enumerate("xy")
        }
        for key in keys:
            if key.lower() not in ("x", "y"):
                columns[key] = [each.get(key) for each in named]
    except (LookupError, TypeError, ValueError, AttributeError):
        raise InputError(f"{path}: should be a FeatureCollection of points alone") from None
    titles, numbers = list(columns), range(1, len(features) + 1)
    rows = zip(*columns.values(), strict=True)
    cells = ["" if value is None else str(value) for value in chain.from_iterable(rows)]
    crs = declared_crs(document.get("crs"))
    return PointFeatures(path, ("x", "y"), headings_of(titles), ",", cells, numbers, titles, crs)
