"""A comparison's summary and errors as text."""

import math
from collections import defaultdict

from robot_gb_sim.experiments.results import Comparison


def summary_table(comparison: Comparison) -> str:
    swept = list(comparison.study.points[0])
    heads = [*swept, "controller", "runs", f"{comparison.measure} ± 95%"]
    lines = [[*heads, "paired difference ± 95%", "s a run"]]
    for row in comparison.summary:
        paired = row["controller"] != row["against"]
        if "floor" in row and not paired:
            floor = with_interval(row["floor"], math.nan)
            lines.append([*(str(row[key]) for key in swept), "(floor)", "", floor, "", ""])
        lines.append(
            [
                *(str(row[key]) for key in (*swept, "controller", "runs")),
                with_interval(row["mean"], row["ci95"]),
                with_interval(row["difference"], row["difference_ci95"], "+")
                if paired
                else "baseline",
                f"{row['seconds']:.3f}",
            ]
        )
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    aligns = "<" * (len(swept) + 1) + ">" * 4
    return "\n".join(
        "  ".join(f"{c:{a}{w}}" for c, a, w in zip(line, aligns, widths, strict=True)).rstrip()
        for line in lines
    )


def with_interval(mean: float, half: float, sign: str = "") -> str:
    """To two digits of the interval, or to three of a mean that has none."""
    if math.isnan(mean):
        return "-"
    scale = half if half > 1e-6 * abs(mean) else abs(mean) / 10
    digits = max(0, 1 - math.floor(math.log10(scale))) if scale else 0
    return f"{mean:{sign},.{digits}f}" + ("" if math.isnan(half) else f" ± {half:,.{digits}f}")


def failure_lines(comparison: Comparison) -> list[str]:
    """For each controller that lost runs: how many, and the first error."""
    lost = defaultdict(list)
    for row in comparison.failures:
        lost[row["controller"]].append(row)
    cases, seeds, _ = comparison.study.shape
    return [
        f"{label} lost {len(rows)} of its {cases * seeds} runs; "
        f"seed {rows[0]['seed']}: {rows[0]['error']}"
        for label, rows in lost.items()
    ]
