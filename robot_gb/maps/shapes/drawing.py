"""What every file of shapes is read into."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from robot_gb.base.arrays import Ints, Mask
from robot_gb.base.errors import InputError
from robot_gb.base.limits import MAX_METRES
from robot_gb.files.text import composed

Shapes = NDArray[np.object_]
# A feature's properties that have a value, with each key spelled as by `word`.
Tags = Mapping[str, Any]
POINT, LINE, POLYGON = range(3)

_NAME_KEYS = ("name", "room", "roomname", "label", "title")


@dataclass(frozen=True, eq=False)
class Drawing:
    """Single points, lines and polygons, each a part of one of the file's features."""

    source: object
    crs: str | None
    """As the file declares it."""
    shapes: Shapes
    features: Ints
    """Per shape, an index into `all_tags` and `labels`."""
    all_tags: Sequence[Tags]
    labels: Sequence[str]
    """Where each feature is in the file, such as `line 4`."""

    @classmethod
    def of(
        cls,
        source: object,
        crs: str | None,
        figures: Sequence[Any],
        tags: Sequence[Tags],
        labels: Sequence[str],
    ) -> "Drawing":
        """From one Shapely geometry, or None, per feature."""
        shapes, features = np.array(figures, object), np.arange(len(figures))
        while (shapely.get_type_id(shapes) >= shapely.GeometryType.MULTIPOINT).any():
            shapes, whole = shapely.get_parts(shapes, return_index=True)
            features = features[whole]
        drawing = cls(source, crs, shapes, features, tags, labels)
        drawing = drawing.only(shapely.get_num_coordinates(shapes) > 0)
        xy, owners = shapely.get_coordinates(drawing.shapes, return_index=True)
        if len(bad := owners[~(np.abs(xy) <= MAX_METRES).all(axis=1)]):
            raise drawing.error(bad[0], "a coordinate is not a usable number; mend it")
        return drawing

    @property
    def dimensions(self) -> Ints:
        """Per shape, `POINT`, `LINE` or `POLYGON`."""
        return np.asarray(shapely.get_dimensions(self.shapes), np.int64)

    @property
    def tags(self) -> list[Tags]:
        """Per shape."""
        return [self.all_tags[feature] for feature in self.features.tolist()]

    def only(self, kept: Mask) -> "Drawing":
        return replace(self, shapes=self.shapes[kept], features=self.features[kept])

    def where(self, shape: int) -> str:
        return f"{self.source}: {self.labels[self.features[shape]]}".removesuffix(": ")

    def error(self, shape: int, message: str) -> InputError:
        return InputError(f"{self.where(shape)}: {message}")

    def refuse_bad_outlines(self) -> None:
        polygons = np.flatnonzero(self.dimensions == POLYGON)
        for shape in polygons[~shapely.is_valid(self.shapes[polygons])]:
            reason = shapely.is_valid_reason(self.shapes[shape])
            raise self.error(shape, f"bad outline ({reason}); redraw it")


def tags_of(properties: Mapping[str, Any]) -> Tags:
    # Overpass and osmtogeojson keep OpenStreetMap's tags in a group of their own.
    if isinstance(grouped := properties.get("tags"), dict):
        properties = {**properties, **grouped, "tags": None}
    # Tables give every feature every column, with NaN or empty text for no value.
    return {
        word(key): value
        for key, value in properties.items()
        if value is not None and value != "" and value == value
    }


def name_of(tags: Tags) -> str:
    for key in _NAME_KEYS:
        if key in tags:
            return composed(text_of(tags[key]))
    return ""


def text_of(value: object) -> str:
    """GIS tools save whole numbers as 1.0."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


@lru_cache(4096)
def word(text: str) -> str:
    """In lower case, without spaces or punctuation."""
    return re.sub(r"[\W_]", "", text.lower())
