"""Which column of a user's table holds the values."""

from collections.abc import Collection
from dataclasses import replace

from robot_gb.base.errors import InputError
from robot_gb.files.table_text import heading_of, headings_of
from robot_gb.files.tables import Table
from robot_gb.files.text import composed

NODE, XY, DEGREES = ("node",), ("x", "y"), ("lon", "lat")
ESTIMATE = "estimate"
"""What an exported belief calls its values."""


def with_values(table: Table, column: str | None, aside: Collection[int] = ()) -> tuple[Table, str]:
    """The heading of the values, and the table with that heading on one column alone.

    The columns `aside` hold something else, as those of the places do.
    """
    places = {heading_of(name, table.headings) for name in (*NODE, *XY, *DEGREES, "id")}
    others = [i for i, name in enumerate(table.headings) if name and name not in places]
    others = [i for i in others if i not in aside]
    titles = {i: table.titles[i].strip() for i in others}
    if column is not None:
        column = composed(column).strip()
        found = [i for i in others if titles[i].casefold() == column.casefold()]
        found = found or [i for i in others if table.headings[i] == headings_of([column])[0]]
    elif usual := heading_of("value", table.headings) or heading_of(ESTIMATE, table.headings):
        return table, usual
    else:
        found = others
    if not others:
        raise InputError(f"{table.path}: has no column of values; add one headed 'value'")
    if len(found) != 1:
        cause = "several columns" if found else f"no column {column!r:.40}"
        cure = f"set rewards.column to one of {', '.join(titles.values()):.300}"
        raise InputError(f"{table.path}: has {cause} of values; {cure}")
    heading = table.headings[found[0]]
    headings = [name * (name != heading or i in found) for i, name in enumerate(table.headings)]
    return replace(table, headings=headings), heading
