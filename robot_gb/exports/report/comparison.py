"""The page of a comparison."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from markupsafe import Markup
from matplotlib.figure import Figure

from robot_gb.exports.report.page import embedded, setting_rows, write_page

COMPARISON_PAGE = "report.html"


def write_comparison_page(
    path: Path, title: str, table: str, figures: Sequence[Figure], settings: Mapping[str, Any]
) -> None:
    """`table` is HTML in which users' text is escaped already."""
    write_page(
        "comparison.html",
        path,
        title=title,
        table=Markup(table),
        pictures=[embedded(figure, 160) for figure in figures],
        settings=list(setting_rows(settings)),
    )
