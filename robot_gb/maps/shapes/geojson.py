"""GeoJSON: a FeatureCollection, a Feature or a geometry."""

from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.errors import ShapelyError
from shapely.geometry import shape

from robot_gb.base.errors import InputError
from robot_gb.files.geojson import declared_crs
from robot_gb.maps.shapes.drawing import Drawing, tags_of

_BAD_SHAPE = (ShapelyError, ValueError, TypeError, LookupError, AttributeError, RuntimeError)


def geojson_drawing(path: Path, document: dict[str, Any]) -> Drawing:
    features = document.get("features", [document])
    if not isinstance(features, list) or not all(isinstance(item, dict) for item in features):
        raise InputError(f"{path}: 'features' should be a list of GeoJSON features")
    labels = [f"feature {number + 1}" for number in range(len(features))]
    geometries = [feature.get("geometry", feature) for feature in features]
    figures, tags = _plain_lines(geometries), []
    with np.errstate(invalid="ignore"):
        for number, (label, feature) in enumerate(zip(labels, features, strict=True)):
            properties = feature.get("properties") or {}
            if not isinstance(properties, dict):
                raise InputError(f"{path}: {label}: 'properties' should be an object")
            tags.append(tags_of(properties))
            try:
                if figures[number] is None and geometries[number] is not None:
                    figures[number] = shape(geometries[number])
            except _BAD_SHAPE as error:
                cause = f"not a GeoJSON shape ({str(error).strip():.80}); mend it"
                raise InputError(f"{path}: {label}: {cause}") from None
    return Drawing.of(path, declared_crs(document.get("crs")), figures, tags, labels)


def _plain_lines(geometries: list[Any]) -> list[Any]:
    """Roads are many, so their lines are made in one call. What that cannot make is None."""
    figures = np.full(len(geometries), None)
    with suppress(*_BAD_SHAPE):
        lines = [at for at, each in enumerate(geometries) if each and each["type"] == "LineString"]
        corners = [geometries[at]["coordinates"] for at in lines]
        owners = np.repeat(lines, list(map(len, corners)))
        shapely.linestrings(list(chain.from_iterable(corners)), indices=owners, out=figures)
    return list(figures)
