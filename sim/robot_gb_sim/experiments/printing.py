"""A comparison's summary and errors, as text and as HTML."""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from html import escape

from robot_gb_sim.experiments.study import Study
from robot_gb_sim.experiments.sweep import Row
from robot_gb_sim.experiments.yardsticks import NAMES


def as_text(study: Study, summary: list[Row]) -> str:
    lines, names = _cells(study, summary), len(study.points.axes) + 1
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    table = "\n".join(
        "  ".join(
            cell.ljust(width) if place < names else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(line, widths, strict=True))
        ).rstrip()
        for line in lines
    )
    return "\n".join([table, *notes_on(study, summary)])


def as_html(study: Study, summary: list[Row], failures: list[Row]) -> str:
    def row(cells: list[str], tag: str = "td") -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    head, *body = _cells(study, summary)
    table = f"<thead>{row(head, 'th')}</thead><tbody>{''.join(map(row, body))}</tbody>"
    notes = [*notes_on(study, summary), *failure_lines(study, failures)]
    below = "".join(f"<p>{escape(note)}</p>" for note in notes)
    # The classes keep a notebook from reading `$` in a label as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore"><table>{table}</table>{below}</div>'


def notes_on(study: Study, summary: list[Row]) -> list[str]:
    """What a reader must know who sets one row or point beside another."""
    notes = [study.caveat] if study.caveat else []
    if _reaches_differ(study, summary):
        counted = "only those count"
        if stock := study.model.words.stock:
            counted = f"the {stock} of the others counts as never collected"
        notes.append(f"The cases reach different numbers of places, and {counted}.")
    periods = {row["period"] for row in summary if row.get("period", 0) > 0}
    if len(periods) > 1 and not study.first[0].rewards.per:
        notes.append("Rounds differ in length between the cases, and rewards come by the round.")
    return notes


def failure_lines(study: Study, failures: list[Row]) -> list[str]:
    """For each controller that lost runs: how many, and the first error."""
    lost = defaultdict(list)
    for row in failures:
        lost[row["controller"]].append(row)
    lines, (cases, seeds, _) = [], study.shape
    for label, rows in lost.items():
        where = ", ".join(f"{key} {rows[0][key]}" for key in (*study.points.axes, "seed"))
        lines.append(
            f"{label} lost {len(rows)} of its {cases * seeds} runs; {where}: {rows[0]['error']}"
        )
    return lines


def _reaches_differ(study: Study, summary: list[Row]) -> bool:
    same_map = not any(key.startswith("map") for key in study.points.axes)
    return same_map and len({row.get("places") for row in summary}) > 1


def _cells(study: Study, summary: list[Row]) -> list[list[str]]:
    swept, words = list(study.points.axes), study.model.words
    more: dict[str, Callable[[Row], str]] = {}
    if study.shows_reward:
        more[f"{words.reward} ± 95%"] = lambda x: _with_interval(x["reward"], x["reward_ci95"])
    for column, name in NAMES.items():
        if any(math.isfinite(row.get(column, math.nan)) for row in summary):
            more[name] = partial(lambda key, row: _with_interval(row[key]), column)
    if NAMES["informed_best"] in more:
        more["share of it"] = lambda row: f"{row['informed_share']:.1%}".replace("nan%", "-")
    if _reaches_differ(study, summary):
        more["places"] = lambda row: f"{row['places']:,.0f}"
    heads = ["controller", "runs", f"{words.score} ± 95%", "median", "90th pct", "worst"]
    lines = [[*swept, *heads, "paired difference ± 95%", *more, "episodes", "CPU seconds"]]
    for row in summary:
        point, paired = [str(row[key]) for key in swept], row["controller"] != row["against"]
        if "lower_bound" in row and not paired:
            blanks = [""] * (6 + len(more))
            lines.append([*point, "(lower bound)", "", _with_interval(row["lower_bound"]), *blanks])
        digits = _digits(row["mean"], row["ci95"])
        difference = _with_interval(row["difference"], row["difference_ci95"], "+")
        lines.append(
            [
                *point,
                row["controller"],
                str(row["runs"]),
                _with_interval(row["mean"], row["ci95"]),
                *(f"{row[key]:,.{digits}f}" for key in ("median", "p90", "worst")),
                difference if paired else "baseline",
                *(cell(row) for cell in more.values()),
                f"{row['episodes']:,.0f}",
                f"{row['seconds']:.3f}",
            ]
        )
    return lines


def _with_interval(mean: float, half: float = math.nan, sign: str = "") -> str:
    if math.isnan(mean):
        return "-"
    digits = _digits(mean, half)
    return f"{mean:{sign},.{digits}f}" + ("" if math.isnan(half) else f" ± {half:,.{digits}f}")


def _digits(mean: float, half: float) -> int:
    """The decimals that show two digits of the interval, or three of a mean that has none."""
    scale = half if half > 1e-6 * abs(mean) else abs(mean) / 10
    return max(0, 1 - math.floor(math.log10(scale))) if 0 < scale < math.inf else 0
