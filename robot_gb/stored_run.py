"""A stored run as people use it from Python: as text, as tables and as a picture."""

from typing import TYPE_CHECKING, Any

from robot_gb.base.errors import InputError, suggest
from robot_gb.base.extras import data_frame
from robot_gb.runs import reader
from robot_gb.runs.figures import figures_of
from robot_gb.runs.summary import summarise

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Run(reader.Run):
    """`Run(folder)` opens the folder that a run left. Printing it gives its summary."""

    def to_pandas(self, table: str = "route") -> Any:
        """Return `table` as a `pandas.DataFrame`: the `route` by leg, or the `belief` by node.

        The columns are those of `route.csv`, and of `export --belief`.
        """
        from robot_gb.runs.tables import belief_columns, route_columns

        tables = {"route": route_columns, "belief": belief_columns}
        if table not in tables:
            raise InputError(f"a run has no table {table!r}; {suggest(str(table), tables)}")
        return data_frame(tables[table](self))

    def figures(self, after: int | str = 0) -> dict[str, Any]:
        """Return the figures of `run.json`, with idleness counted from `after`, such as `150s`."""
        return figures_of(self, after)

    def figure(self) -> "Figure":
        """Return the picture of `route.png` as a Matplotlib figure. No file is written."""
        from robot_gb.pictures.route import route_figure

        return route_figure(self)

    def __repr__(self) -> str:
        return summarise(self)
