"""The rows of `route.csv`."""

from collections.abc import Callable, Mapping

from robot_gb.base.arrays import Floats, Records
from robot_gb.files.rows import Column, NodeText, fill, number_cells, text_cell
from robot_gb.graph.world import World

_USUAL = ("round", "node", "x", "y", "rounds", "reward", "regret")


class RouteRows:
    """Call it with legs and their regrets for the bytes of their rows, which go under `header`.

    `more` adds columns after the usual ones, each a name and a function of the legs, as in
    `{"time": lambda legs: legs["round"] * period}`.
    """

    def __init__(
        self, world: World, more: Mapping[str, Callable[[Records], Column]] | None = None
    ) -> None:
        self._world, self._more = world, more or {}
        self._places = NodeText(world.size, self._place)
        self.header = ",".join([*_USUAL, *self._more]).encode() + b"\n"

    def __call__(self, legs: Records, regrets: Floats) -> bytes:
        places = self._places(legs["node"])
        columns: list[Column] = [legs["round"], places, legs["rounds"], legs["reward"], regrets]
        columns += [column(legs) for column in self._more.values()]
        return fill(b",".join([b"%b"] * len(columns)) + b"\n", *columns, nan=b"")

    def _place(self, node: int) -> bytes:
        """The cells `node`, `x` and `y`."""
        world = self._world
        x, y = (b"", b"") if world.xy is None else number_cells(world.xy[node])
        return b"%b,%b,%b" % (text_cell(world.ids[node]).encode(), x, y)
