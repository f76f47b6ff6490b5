"""The `map` section of a launch file."""

from collections.abc import Collection
from numbers import Real
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, TypeAdapter, ValidationError

from robot_gb.base.errors import InputError
from robot_gb.base.settings import IS_PATH, Count, NonNegative, Number, Probability, Settings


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


# Of a cell or a pixel.
Side = Annotated[Number, AfterValidator(_side)]
# A node's id, a room's or town's name, or a position in the map's own frame.
Place = Annotated[str | tuple[float, float], BeforeValidator(_place)]

GRID_KEYS = ("cell", "robot_radius", "connectivity", "keepout")


class MapSettings(Settings):
    """Which map to read, and how."""

    file: Annotated[str | None, IS_PATH] = None
    """A map file, a bundled map, a fetched data set or a graph family."""
    around: Place | None = None
    """The middle of the part that `keep` cuts out: a node id, a town or [x, y]; else the start."""
    keep: Count | None = None
    """Keep this many connected nodes, the nearest to `around` along the map."""

    nodes: Annotated[str | None, IS_PATH] = None
    """For a list of edges, a table of nodes: `id`, with `x,y` or `lon,lat` and `name` if known."""
    directed: bool | None = None
    """Whether edges are one-way. By default lists of edges are two-way, and other files say."""
    floor: Annotated[str | None, IS_PATH] = None
    """A ROS occupancy map to lay under a graph; its walls block the sensor."""

    cell: Side | None = None
    """On a floor, the side of a grid cell in metres; by default it suits the map."""
    robot_radius: NonNegative | None = None
    """On a floor, the metres that the robot's centre keeps from walls."""
    resolution: Side | None = None
    """Metres per pixel, for a floor whose file does not say."""
    connectivity: Literal[4, 8] = 4
    """On a grid, 8 adds the diagonal moves that cut no corner."""
    keepout: Annotated[str | None, IS_PATH] = None
    """A Nav2 keep-out mask (its YAML file) that closes parts of a floor."""

    size: Count | None = None
    """How many nodes a graph family has; for `grid`, how many a side."""
    groups: Count | None = None
    """How many stars or cliques `connected-stars` and `clique-groups` have; 4 by default."""
    density: Probability | None = None
    """The chance of each edge in the `random` family; 0.5 by default."""

    def refuse_all_but(self, usable: Collection[str], kind: str) -> None:
        """Raise on a setting that would have no effect on `kind` of map ("a text grid")."""
        for key in self.model_dump(exclude_defaults=True):
            if key not in {"file", "around", "keep", *usable}:
                source = f"{self.file}: " if self.file else ""
                raise InputError(f"{source}map.{key} does not apply to {kind}; remove it")
