"""What each shape of a plan stands for.

A property such as `type` decides. A name or any other property is only a hint, which counts for
a named polygon where its size and place bear it out: `Bed 2` may be a bed or a bedroom.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from robot_gb.maps.shapes.drawing import (
    LINE,
    POINT,
    POLYGON,
    Drawing,
    Shapes,
    Tags,
    name_of,
    text_of,
    word,
)

Role = Literal["room", "wall", "door", "obstacle", "keepout", "place"]

_KEEP_OUT = "keepout|nogo|nofly"
_WORDS: dict[Role, str] = {
    "keepout": rf"({_KEEP_OUT}|forbidden|restricted|exclusion)(zone|area|mask)?s?",
    "obstacle": r"(obstacle|furniture|fixture|column|pillar|hole|table|desk|sofa|couch|bed|chair"
    r"|shelf|shelve|rack|cabinet|cupboard|wardrobe|counter)s?",
    "wall": r"walls?",
    "door": r"(door|doorway|opening)s?",
    "room": r"(room|area|corridor|floor|space|unit)s?",
}
# The properties that say what a feature is. A file's own come before the name of its layer.
TYPE_KEYS = ("type", "kind", "role", "class", "featuretype", "indoor", "barrier", "layer")
_FLAGS = re.compile(rf"({_KEEP_OUT})(zone)?|obstacle|furniture|wall|door")
_ROOM_NAMES = re.compile(
    "room|office|hall|corridor|kitchen|bath|toilet|wc|store|storage|closet|pantry|lobby|ward|lab"
)
_ALSO_ROOMS = ("bed", "cupboard", "wardrobe", "cabinet")
# In metres.
_NARROWEST_ROOM = 0.7
_DEEPEST_DOOR = 1.2  # with its swing
_WIDEST_FURNITURE = 2.05
_LARGEST_BED = 4.6  # square metres
_TILED = 0.8  # the share of a building's outline that its rooms fill


class Piece(NamedTuple):
    shape: BaseGeometry
    role: Role
    name: str
    where: str
    """The file and the place in it, for messages."""


class Claim(NamedTuple):
    """What a feature's properties say that it is."""

    role: Role | None = None
    by: Literal["type", "name", "flag", "value"] = "type"
    word: str = ""


def typed_role(tags: Tags) -> Role | None:
    for key in TYPE_KEYS:
        if key in tags and (role := _role_of(word(str(tags[key])))):
            return role
    return None


def claim_of(tags: Tags) -> Claim:
    words = {key: word(text_of(value)) for key, value in tags.items()}
    name = word(name_of(tags)).rstrip("0123456789")
    # `"doors": 1` describes a room; it does not make it a door.
    flags = [
        key.removeprefix("is") for key, value in words.items() if value in ("true", "yes", "1")
    ]
    flags = [flag for flag in flags if _FLAGS.fullmatch(flag)]
    # Better a room closed than a zone entered, so these words count wherever they stand.
    zones = [each for each in (*flags, *words.values()) if _role_of(each) == "keepout"]
    if re.search("keepout|noflyzone|nogozone", name) or any(
        re.search(f"{_KEEP_OUT}|zone|area", each) for each in zones
    ):
        return Claim("keepout")
    if role := typed_role(tags):
        # `barrier=wall` on a named area, or its place on the layer of walls, tells what bounds it.
        said = typed_role({key: tags[key] for key in tags if key not in ("barrier", "layer")})
        return Claim(role, "value", "wall") if role == "wall" and not said else Claim(role)
    if (role := _role_of(name)) and role != "room":
        return Claim(role, "name", name)
    if flags:
        return Claim(_role_of(flags[0]), "flag", flags[0])
    for value in words.values():
        if (role := _role_of(value)) and role != "room":
            return Claim(role, "value", value)
    return Claim()


def pieces_of(drawing: Drawing, shapes: Shapes) -> list[Piece]:
    """`shapes` are the drawing's, in metres. A plain polygon is a room, and a line a wall."""
    tags, dimensions = drawing.tags, drawing.dimensions
    claims, names = list(map(claim_of, tags)), list(map(name_of, tags))
    doubtful = np.array(
        [
            claim.by != "type" and (bool(name) or claim.by == "flag")
            for claim, name in zip(claims, names, strict=True)
        ]
    ) & (dimensions == POLYGON)
    sure = np.array([claim.role in (None, "room") for claim in claims]) & (dimensions == POLYGON)
    rooms = _Rooms(shapes[sure | doubtful])
    pieces = []
    for number, (shape, claim, name) in enumerate(zip(shapes, claims, names, strict=True)):
        role = claim.role
        if doubtful[number]:
            role = _borne_out(shape, claim, name, rooms)
            if role is None:
                raise drawing.error(
                    number, f"{name!r:.40} may be a room or not; give it the type room or obstacle"
                )
        elif dimensions[number] == POLYGON:
            role = role or "room"
        elif dimensions[number] == LINE:
            role = "wall" if role in (None, "room") else role
        elif name and (role != "obstacle" or claim.by != "type"):
            pieces.append(Piece(shape, "place", name, drawing.where(number)))
        if dimensions[number] == POINT and role != "door" and claim.by != "type":
            continue
        if role and (role != "room" or dimensions[number] == POLYGON):
            pieces.append(Piece(shape, role, name, drawing.where(number)))
    return pieces


class _Rooms:
    """The polygons that are rooms, or may be."""

    def __init__(self, shapes: Shapes) -> None:
        self._tree = shapely.STRtree(shapes)
        self._outlines: dict[int, bool] = {}

    def hold(self, shape: BaseGeometry) -> bool:
        """Whether it stands in larger rooms. A building's outline, filled by rooms, is none."""
        near = self._tree.query(shape, "intersects").tolist()
        shapes = self._tree.geometries
        hosts = [
            shapes[each]
            for each in near
            if shapes[each].area > 1.01 * shape.area and not self._is_outline(each)
        ]
        return bool(shapely.area(shapely.intersection(hosts, shape)).sum() > shape.area / 2)

    def _is_outline(self, room: int) -> bool:
        if room not in self._outlines:
            whole = self._tree.geometries[room]
            near = self._tree.geometries[self._tree.query(whole, "intersects")]
            parts = shapely.intersection(near[shapely.area(near) < 0.99 * whole.area], whole)
            self._outlines[room] = shapely.area(parts).sum() > _TILED * whole.area
        return self._outlines[room]


def _borne_out(shape: BaseGeometry, claim: Claim, name: str, rooms: _Rooms) -> Role | None:
    """The role that a hint suggests, or `room` if the shape belies it; None if it may be either."""

    def narrower(width: float) -> bool:
        return shape.buffer(-width / 2).is_empty

    if claim.by != "name" and any(map(_ROOM_NAMES.fullmatch, re.findall("[a-z]+", name.lower()))):
        return claim.role if narrower(_NARROWEST_ROOM) and rooms.hold(shape) else "room"
    if narrower(_NARROWEST_ROOM):
        return claim.role
    if claim.role == "door":
        return "door" if narrower(_DEEPEST_DOOR) and (claim.by == "name" or not name) else "room"
    if claim.role == "keepout" and claim.by == "name":
        return "keepout"
    # Every room has walls, and a guest's room may be restricted.
    if not rooms.hold(shape) or (name and claim.by != "name" and claim.role != "obstacle"):
        return "room"
    if not name:
        return claim.role
    if narrower(_WIDEST_FURNITURE):
        # `"furniture": true` may be said of a piano or of a small room, and so may `Bed 2`.
        plain = claim.by == "name" and shape.area <= _LARGEST_BED
        roomlike = claim.by != "name" or claim.word.startswith(_ALSO_ROOMS)
        return claim.role if plain or not roomlike or claim.word == "obstacle" else None
    if claim.word.startswith(("obstacle", "column", "pillar", "hole")):
        return claim.role if claim.by == "name" else None
    return None if claim.by == "name" and not claim.word.startswith("bed") else "room"


@lru_cache(4096)
def _role_of(text: str) -> Role | None:
    return next((role for role, words in _WORDS.items() if re.fullmatch(words, text)), None)
