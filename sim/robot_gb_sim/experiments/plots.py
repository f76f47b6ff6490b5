"""A comparison's plots, sized and styled for a paper's page."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from robot_gb.base.clock import DAY, seconds_in
from robot_gb.pictures.notebook import NotebookFigure
from robot_gb.pictures.style import FAINT, any_script
from robot_gb_sim.experiments.sweep import Row
from robot_gb_sim.experiments.yardsticks import NAMES

# Okabe and Ito's colours; with the dashes, lines stay apart in grey and for the colour-blind.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
_MOST_PANELS = 24
_YARDSTICKS = {"lower_bound": "lower bound", **NAMES}
_TIME_UNITS = ("days", DAY), ("hours", 3600), ("minutes", 60), ("seconds", 1)
_AXIS_NAMES = {"robot.count": "robots", "robot.speed": "robot.speed, metres a second"}


@any_script({})
def draw(
    rows: Iterable[Row],
    across: str,
    apart: Sequence[str],
    labels: Sequence[str],
    texts: tuple[str, str],
) -> Figure:
    """`mean` against the column `across`, with a panel for each combination of those `apart`.

    `texts` are the name of what is shown, and a note for the corner.
    """
    measure, note = texts
    by_panel = groupby(rows, lambda row: [row[key] for key in apart])
    groups = [(values, list(group)) for values, group in islice(by_panel, _MOST_PANELS)]
    figure, panels = new_figure(len(groups))
    for axes, (values, group) in zip(panels, groups, strict=True):
        draw_lines(axes, group, across, labels)
        title = "\n".join(f"{key} = {value}" for key, value in zip(apart, values, strict=True))
        axes.set_title(title, fontsize="medium", parse_math=False)
        axes.set_ylabel(measure, parse_math=False)
        if min(row["mean"] for row in group) >= 0:  # a user's own score may be negative
            axes.set_ylim(bottom=0)
    if note:
        figure.suptitle(note, x=0.99, ha="right", fontsize="x-small", color=FAINT)
    _add_legend(figure)
    return figure


def grouped(rows: Iterable[Row], keys: Sequence[str]) -> dict[tuple[Any, ...], list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[key] for key in keys)].append(row)
    return groups


def new_figure(panels: int) -> tuple[Figure, list[Axes]]:
    columns = 2 if panels == 4 else min(panels, 3)
    rows = math.ceil(panels / columns)
    figure = NotebookFigure((max(5.2, 3.4 * columns), 0.8 + 2.7 * rows), layout="constrained")
    axes = [figure.add_subplot(rows, columns, place + 1) for place in range(panels)]
    for each in axes:
        each.spines[["top", "right"]].set_visible(False)
        each.grid(alpha=0.25, linewidth=0.5)
        each.locator_params("x", nbins=4)
    return figure, axes


def draw_lines(
    axes: Axes, rows: Sequence[Row], across: str, labels: Sequence[Any], by: str = "controller"
) -> None:
    """`mean` and `ci95` against the column `across`: a line for each of the `labels` in `by`."""
    spots, named = _lay_out_axis(axes, across, list(dict.fromkeys(row[across] for row in rows)))
    is_curve = across in ("round", "time")
    for (label,), line in grouped(rows, [by]).items():
        line, place = sorted(line, key=lambda row: spots[row[across]]), labels.index(label)
        aside = 0.5 * ((place + 0.5) / len(labels) - 0.5) * named
        x = [spots[row[across]] + aside for row in line]
        mean, half = np.array([(row["mean"], row["ci95"]) for row in line]).T
        colour = _COLOURS[place % len(_COLOURS)]
        dashes = "none" if named else _DASHES[place % len(_DASHES)]
        style: dict[str, Any] = {"color": colour, "linestyle": dashes, "label": _plain(label)}
        if is_curve:
            axes.plot(x, mean, **style)
            axes.fill_between(x, mean - half, mean + half, color=colour, alpha=0.18, linewidth=0)
            axes.set_xlim(0, x[-1])
        else:
            axes.errorbar(x, mean, half, marker="osD^vPX"[place % 7], ms=4, capsize=2, **style)
        for column, name in _YARDSTICKS.items() if line[0][by] == rows[0][by] else ():
            if np.isfinite(marks := [row.get(column, np.nan) for row in line]).any():
                marker, gaps = "_" * (not is_curve), (1, 2) if column == "best_fixed" else (4, 3)
                axes.plot(x, marks, color="0.35", dashes=gaps, lw=1, marker=marker, label=name)


def _lay_out_axis(axes: Axes, key: str, values: list[Any]) -> tuple[dict[Any, float], bool]:
    """Where each value goes along it, and whether they are mere names."""
    seconds = values if key == "time" else list(map(_as_seconds, values))
    if None not in seconds:
        unit, size = next(x for x in _TIME_UNITS if max(seconds) >= 3 * x[1] or x[1] == 1)
        axes.set_xlabel(unit if key == "time" else f"{key}, {unit}")
        return {value: each / size for value, each in zip(values, seconds, strict=True)}, False
    axes.set_xlabel(_AXIS_NAMES.get(key, key))
    if any(isinstance(value, str | bool) for value in values):
        axes.set_xticks(range(len(values)), [_plain(value) for value in values])
        axes.set_xlim(-0.5, len(values) - 0.5)
        return {value: place for place, value in enumerate(values)}, True
    if key == "robot.count":
        axes.locator_params("x", nbins=10, integer=True)
    return {value: value for value in values}, False


def _as_seconds(value: object) -> Any:
    with suppress(ValueError):  # a name such as `2rooms`
        return seconds_in(value) if isinstance(value, str) else None


@any_script({})
def save(figure: Figure, stem: Path) -> None:
    """As PNG and PDF, under one legend."""
    if not figure.legends:  # it is not from `draw`
        for axes in figure.axes:
            if axes.get_yscale() == "linear":
                axes.set_ylim(bottom=0)
        _add_legend(figure)
    with rc_context({"pdf.fonttype": 42}):  # publishers refuse Type 3 fonts
        figure.savefig(stem.with_suffix(".png"), dpi=200)
        figure.set_layout_engine("none")  # laid out already
        figure.savefig(stem.with_suffix(".pdf"), metadata={"CreationDate": None})


def _add_legend(figure: Figure) -> None:
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    fitting = int(figure.get_figwidth() / (0.6 + 0.085 * max(map(len, entries))))
    columns = math.ceil(len(entries) / math.ceil(len(entries) / max(1, fitting)))
    figure.legend(
        entries.values(), entries, loc="outside lower center", ncols=columns, frameon=False
    )


def _plain(text: object) -> str:
    """Matplotlib reads `$` as mathematics, and leaves a label out that starts with `_`."""
    return str(text).replace("$", r"\$").replace("_", " _", str(text).startswith("_"))
