"""Floor plans in GeoJSON and WKT: what each shape in the file stands for."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.errors import ShapelyError
from shapely.geometry import shape
from shapely.geometry.base import BaseGeometry

from robot_gb.base.errors import InputError
from robot_gb.base.limits import MAX_METRES
from robot_gb.files.text import read_text
from robot_gb.graph.world import World
from robot_gb.maps.plans.floor_plan import Piece, Role, plan_world
from robot_gb.maps.settings import MapSettings

# Words are compared in lower case, without spaces or punctuation.
_ROLES: dict[Role, str] = {
    "keepout": r"(keepout|nogo|forbidden|restricted|exclusion)(zone|area|mask)?s?",
    "obstacle": r"(obstacle|furniture|fixture|column|pillar|hole|table|desk|sofa|couch|bed|chair"
    r"|shelf|shelve|rack|cabinet|cupboard|wardrobe|counter)s?",
    "wall": r"walls?",
    "door": r"(door|doorway|opening)s?",
}
_NAME_KEYS = ("name", "room", "roomname", "label", "title")
_MAX_BRACKETS = 20
_BAD_SHAPE = (ShapelyError, ValueError, TypeError, LookupError, AttributeError, RuntimeError)


def read_polygon_plan(path: Path, document: dict[str, Any], settings: MapSettings) -> World:
    """`document` is parsed GeoJSON: a FeatureCollection, a Feature or a geometry."""
    features = document.get("features", [document])
    if not isinstance(features, list) or not all(isinstance(item, dict) for item in features):
        raise InputError(f"{path}: 'features' should be a list of GeoJSON features")
    pieces: list[Piece] = []
    levels = set()
    for number, feature in enumerate(features, 1):
        where = f"{path}: feature {number}"
        properties = feature.get("properties") or {}
        if not isinstance(properties, dict):
            raise InputError(f"{where}: 'properties' should be an object")
        tags = {_word(key): value for key, value in properties.items() if value is not None}
        if (geometry := feature.get("geometry", feature)) is None:
            continue
        try:
            with np.errstate(invalid="ignore"):
                figure = shape(geometry)
        except _BAD_SHAPE as error:
            raise InputError(f"{where}: not a GeoJSON shape ({error!s:.80}); mend it") from None
        name = next((str(tags[key]).strip() for key in _NAME_KEYS if key in tags), "")
        pieces += _pieces(figure, _role(tags), name, where)
        if "level" in tags:
            levels.add(str(tags["level"]))
    if len(levels) > 1:
        raise InputError(f"{path}: has {len(levels)} values of 'level'; save one storey alone")
    return plan_world(pieces, settings, path)


def read_wkt(path: Path, settings: MapSettings) -> World:
    """One shape or several in a row. Polygons are floor, and lines are walls."""
    text = re.sub(
        r"(?im)^\s*?(#.*|srid=\d+;)", lambda cut: "\n" * cut[0].count("\n"), read_text(path)
    )
    pieces: list[Piece] = []
    line = 1
    for part in _outermost(text, path):
        where = f"{path}: line {line + part[: len(part) - len(part.lstrip())].count(chr(10))}"
        line += part.count("\n")
        try:
            with np.errstate(invalid="ignore", over="ignore"):
                figure = shapely.from_wkt(part.strip(" \t\n;,"))
        except _BAD_SHAPE as error:
            cause = f"not WKT ({str(error).strip():.80})"
            raise InputError(f"{where}: {cause}; mend it, or get a whole copy") from None
        pieces += _pieces(figure, None, "", where)
    return plan_world(pieces, settings, path)


def _outermost(text: str, path: Path) -> Iterator[str]:
    """The text of each shape: it ends where its first bracket closes."""
    depth = start = 0
    for bracket in re.finditer(r"[()]", text):
        depth += 1 if bracket[0] == "(" else -1
        if depth > _MAX_BRACKETS:
            raise InputError(f"{path}: brackets nest deeper than {_MAX_BRACKETS}; flatten them")
        if depth <= 0:
            yield text[start : bracket.end()]
            start = bracket.end()
    if text[start:].strip(" \t\n;,"):
        yield text[start:]


def _word(value: object) -> str:
    return re.sub(r"[\W_]", "", str(value).lower())


def _role(tags: dict[str, Any]) -> Role | None:
    """From `"type": "keepout"` under any key, `"keepout": true`, or else a name like `Door 2`."""
    values = {key: _word(value) for key, value in tags.items()}
    names = [values.pop(key).rstrip("0123456789") for key in _NAME_KEYS if key in values]
    flags = [key.removeprefix("is") for key, word in values.items() if word in ("true", "yes", "1")]
    # `"doors": 1` describes a room; it does not make it a door.
    flags = [
        flag for flag in flags if flag in _ROLES or flag in ("nogo", "furniture", "keepoutzone")
    ]
    for word in *flags, *values.values(), *names:
        for role, words in _ROLES.items():
            if re.fullmatch(words, word):
                return role
    # `keepout_stairs` is surely no room, though `table tennis` may be one.
    return "keepout" if any("keepout" in word for word in names) else None


def _pieces(figure: BaseGeometry, role: Role | None, name: str, where: str) -> Iterator[Piece]:
    """Single, valid shapes. Without a role, a polygon is a room and a line is a wall."""
    if hasattr(figure, "geoms"):
        for part in figure.geoms:
            yield from _pieces(part, role, name, where)
        return
    if not (np.abs(shapely.get_coordinates(figure)) <= MAX_METRES).all():
        raise InputError(f"{where}: a coordinate is not a usable number; mend it")
    if not figure.is_valid:
        raise InputError(f"{where}: bad outline ({shapely.is_valid_reason(figure)}); redraw it")
    if not figure.is_empty and (role or figure.length):
        role = role or ("room" if figure.area else "wall")
        yield Piece(shapely.force_2d(figure), role, name, where)
