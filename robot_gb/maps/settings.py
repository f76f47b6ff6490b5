"""The `map` section of a launch file."""

import re
from collections.abc import Collection
from contextlib import suppress
from numbers import Real
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationError

from robot_gb.base.errors import InputError
from robot_gb.base.settings import (
    ANY_CASE,
    IS_PATH,
    Count,
    NonNegative,
    Number,
    Probability,
    Settings,
)


def _place(value: object) -> object:
    if isinstance(value, str | Real) and not isinstance(value, bool):
        return str(value)
    try:
        x, y = TypeAdapter(tuple[Number, Number]).validate_python(value)
    except ValidationError:
        raise ValueError("should be a node id or a position [x, y]") from None
    return x, y


def _side(metres: float) -> float:
    if not 1e-6 <= metres <= 1e6:
        raise ValueError("should be a length in metres, from 0.000001 to 1000000")
    return metres


def is_inline_wkt(text: str) -> bool:
    """Whether an item of `map.keepout` is a shape, and not the name of a file."""
    return bool(re.match(r"(?i)\s*(srid=\d+;\s*)?(multi)?polygon[\szm]*\(", text))


def _zones(value: object) -> object:
    """One file or polygon stands for itself, and so does one list of corners."""
    if value is None or isinstance(value, str):
        return value
    zones = TypeAdapter(tuple[str | _Corners, ...])
    for attempt in value, [value]:
        with suppress(ValidationError):
            return zones.validate_python(attempt)
    raise ValueError(
        "should be a file, a polygon such as [[0, 0], [2, 0], [2, 1]], or a list of those"
    )


_Corners = Annotated[tuple[tuple[Number, Number], ...], Field(min_length=3)]
# Files, polygons in WKT, and polygons as their corners.
Keepouts = Annotated[str | tuple[str | _Corners, ...] | None, BeforeValidator(_zones)]
# Of a cell or a pixel.
Side = Annotated[Number, AfterValidator(_side)]
# A node's id, a room's or town's name, or a position in the map's own frame.
Place = Annotated[str | tuple[float, float], BeforeValidator(_place)]

GRID_KEYS = ("cell", "robot_radius", "connectivity")


class MapSettings(Settings):
    """Which map to read, and how."""

    file: Annotated[str | None, IS_PATH] = None
    """A map file, a bundled map, a fetched data set or a graph family."""
    around: Place | None = None
    """The middle of the part that `keep` cuts out: a node id, a town or [x, y]; else the start."""
    keep: Count | None = None
    """Keep this many connected nodes, the nearest to `around` along the map."""
    keepout: Annotated[Keepouts, IS_PATH] = None
    """Where the robot may not go: polygons, in a file or as corners, or a Nav2 keep-out mask."""
    crs: str | None = None
    """What the file's coordinates are: a system such as EPSG:4326, or a unit such as feet."""
    storey: str | None = None
    """Which storey to read, of a plan or an Open-RMF graph that has several."""
    layer: str | None = None
    """Which layer to read, of a GIS file that has several."""
    kind: Annotated[Literal["plan", "roads"] | None, ANY_CASE] = None
    """Whether a file of both polygons and lines is a `plan` with walls, or holds `roads`."""

    nodes: Annotated[str | None, IS_PATH] = None
    """For a list of edges, a table of nodes: `id`, with `x,y` or `lon,lat` and `name` if known."""
    directed: bool | None = None
    """Whether edges are one-way. By default lists of edges are two-way, and other files say."""
    floor: Annotated[str | None, IS_PATH] = None
    """A ROS occupancy map to lay under a graph; its walls block the sensor."""
    ways: Annotated[Literal["drive", "walk", "all"] | None, ANY_CASE] = None
    """Which OpenStreetMap ways to use; by default, those that a wheeled robot can."""

    cell: Side | None = None
    """On a floor, the side of a grid cell in metres; by default it suits the map."""
    robot_radius: NonNegative | None = None
    """On a floor, the metres that the robot's centre keeps from walls."""
    resolution: Side | None = None
    """Metres per pixel, for a floor whose file does not say."""
    connectivity: Literal[4, 8] = 4
    """On a grid, 8 adds the diagonal moves that cut no corner."""
    outdoors: bool | None = None
    """On a picture or ROS map, whether the ground round the building is floor too."""

    size: Count | None = None
    """How many nodes a graph family has; for `grid`, how many a side."""
    groups: Count | None = None
    """How many stars or cliques `connected-stars` and `clique-groups` have; 4 by default."""
    density: Probability | None = None
    """The chance of each edge in the `random` family; 0.5 by default."""

    def refuse_all_but(self, usable: Collection[str], kind: str) -> None:
        """Raise on a setting that would have no effect on `kind` of map ("a text grid")."""
        for key in self.model_dump(exclude_defaults=True):
            if key not in {"file", "around", "keep", "keepout", *usable}:
                source = f"{self.file}: " if self.file else ""
                raise InputError(f"{source}map.{key} does not apply to {kind}; remove it")
