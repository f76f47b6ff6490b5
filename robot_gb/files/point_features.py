"""The points of a GeoJSON file as a table."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import orjson

from robot_gb.base.errors import InputError
from robot_gb.files.table_text import headings_of
from robot_gb.files.tables import Table
from robot_gb.files.text import composed, read_text


@dataclass(frozen=True)
class PointFeatures(Table):
    """A row for each feature: its position as `x` and `y`, then its properties."""

    crs: str | None = None
    """As the file declares it."""

    def error(self, row: int | np.integer, message: str) -> InputError:
        return InputError(f"{self.path}: feature {row + 1}: {message}")


def read_point_features(path: Path) -> PointFeatures:
    try:
        document = orjson.loads(composed(read_text(path)))
        features = document["features"]
        spots = [feature["geometry"]["coordinates"] for feature in features]
        rows = [
            {
                **{key: value for key, value in named.items() if key.lower() not in ("x", "y")},
                "x": float(x),
                "y": float(y),
            }
            for (x, y, *_), named in zip(
                spots, (feature.get("properties") or {} for feature in features), strict=True
            )
        ]
        crs = str(document["crs"]["properties"]["name"]) if document.get("crs") else None
    except orjson.JSONDecodeError as error:
        raise InputError(f"{path}: line {error.lineno}: not JSON; get a whole copy") from None
    except (KeyError, TypeError, ValueError, AttributeError):
        raise InputError(f"{path}: should be a FeatureCollection of points alone") from None
    titles = list(dict.fromkeys(["x", "y", *(name for row in rows for name in row)]))
    cells = [
        "" if (value := row.get(name)) is None else str(value) for row in rows for name in titles
    ]
    numbers = range(1, len(rows) + 1)
    return PointFeatures(path, ("x", "y"), headings_of(titles), ",", cells, numbers, titles, crs)
