"""A comparison's summary and errors, as text and as HTML."""

import math
from collections import defaultdict
from html import escape

from robot_gb_sim.experiments.study import Study
from robot_gb_sim.experiments.sweep import Row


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
    return f"{table}\n{study.caveat}".rstrip()


def as_html(study: Study, summary: list[Row], failures: list[Row]) -> str:
    def row(cells: list[str], tag: str = "td") -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    head, *body = _cells(study, summary)
    table = f"<thead>{row(head, 'th')}</thead><tbody>{''.join(map(row, body))}</tbody>"
    notes = [study.caveat, *failure_lines(study, failures)]
    below = "".join(f"<p>{escape(note)}</p>" for note in notes if note)
    # The classes keep a notebook from reading `$` in a label as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore"><table>{table}</table>{below}</div>'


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


def _cells(study: Study, summary: list[Row]) -> list[list[str]]:
    swept = list(study.points.axes)
    heads = [
        "controller",
        "runs",
        f"{study.model.words.score} ± 95%",
        "median",
        "90th pct",
        "worst",
    ]
    lines = [[*swept, *heads, "paired difference ± 95%", "episodes", "s a run"]]
    for row in summary:
        point, paired = [str(row[key]) for key in swept], row["controller"] != row["against"]
        if "floor" in row and not paired:
            lines.append([*point, "(lower bound)", "", _with_interval(row["floor"]), *[""] * 6])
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
