"""The dirt of each hour of the day as columns of a learned map, and back."""

import math
from typing import Any

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.files.tables import Table
from robot_gb.rewards.hours import DIRT, HOURS, WEIGHT, Hours

_MOST = 1e18
# Without `hour_evidence`, the hours count as one day of each kind, and the two agree.
_TYPED = " ".join(["1"] * 2 * HOURS + ["0"] * HOURS)


def hour_columns(hours: Hours, round: int) -> dict[str, Any]:
    """`hour_8` is the dirt that falls from 8:00 to 9:00.

    `hour_evidence` has the hours' weights on each kind of day, and then the difference between
    the kinds. That whose turn is next comes first, so even runs of one day each learn a cycle.
    """
    known, means = hours.means()
    days = math.ceil(round / (HOURS * hours.rounds))
    sums = np.roll(hours.sums, days, axis=1)
    weights = sums[..., WEIGHT]
    falls = sums[..., DIRT] / np.where(weights > 0, weights, 1)
    numbers = np.c_[weights[:, 0], weights[:, 1], falls[:, 0] - falls[:, 1]]
    line = " ".join(["%.3g"] * 3 * HOURS)
    columns = {f"hour_{h}": np.where(known[:, h], means[:, h], np.nan) for h in range(HOURS)}
    return columns | {"hour_evidence": [line % tuple(row.tolist()) for row in numbers]}


def read_hour_columns(hours: Hours, table: Table, rows: Ints) -> None:
    """`rows` has the row of each node, or -1. Nothing is known of an hour whose cell is empty."""
    names = [f"hour{hour}" for hour in range(HOURS)]
    means = np.column_stack([table.numbers(name, -_MOST, _MOST, empty=0.0) for name in names])
    given = np.column_stack([list(map(bool, table.text(name, required=False))) for name in names])
    evidence = _evidence(table)
    weights, difference = evidence[:, :2] * given[:, None], evidence[:, 2]
    # Each kind lies off the mean by the other's share of the weight.
    shares = weights[:, ::-1] / weights.sum(axis=1, keepdims=True).clip(1e-30)
    falls = means[:, None] + difference[:, None] * shares * [[1], [-1]]
    kept = rows >= 0
    hours.sums[kept, ..., WEIGHT] = weights[rows[kept]]
    hours.sums[kept, ..., DIRT] = (weights * falls)[rows[kept]]


def _evidence(table: Table) -> Floats:
    has = table.has("hourevidence")
    cells = table.text("hourevidence", required=False) if has else [""] * len(table)
    evidence = np.empty((len(table), 3 * HOURS))
    for row, cell in enumerate(cells):
        try:
            evidence[row] = np.array((cell or _TYPED).split(), float).reshape(3 * HOURS)
        except ValueError:
            evidence[row] = np.nan
    is_sound = (np.abs(evidence) <= _MOST).all(axis=1) & (evidence[:, : 2 * HOURS] >= 0).all(axis=1)
    if not is_sound.all():
        raise table.error(is_sound.argmin(), "'hour_evidence' is damaged; empty that cell")
    return evidence.reshape(-1, 3, HOURS)
