"""The true means of a simulated run, which may change at set rounds."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot_gb.base.arrays import Floats, Ints, read_only
from robot_gb.base.clock import SLACK
from robot_gb.base.jit import inlined, kernel, subkernel
from robot_gb.base.limits import check_limit

MOST_PERIODS = 20_000_000
MOST_STORED = 2**21
"""The means that a run's folder keeps. More are averaged over longer periods."""
_BATCH = 2**20


class Schedule(NamedTuple):
    """Period k begins after round `after[k]`. In it, a node's mean is
    `values[rows[k], columns[node]] / per`, so a long series is neither copied nor repeated.
    """

    after: Ints
    rows: Ints
    columns: Ints
    values: NDArray[Any]
    per: float

    @classmethod
    def made(
        cls,
        values: NDArray[Any],
        after: Ints,
        rows: Ints | None = None,
        columns: Ints | None = None,
        per: float = 1.0,
    ) -> "Schedule":
        """By default there is a row for each period, and a column for each node."""
        rows = np.arange(len(after)) if rows is None else rows
        columns = np.arange(values.shape[1]) if columns is None else columns
        after, rows, columns = (
            read_only(np.ascontiguousarray(each, np.int64)) for each in (after, rows, columns)
        )
        return cls(after, rows, columns, read_only(np.ascontiguousarray(values)), float(per))

    @classmethod
    def of(cls, truth: Mapping[str, Any]) -> "Schedule":
        """From the `truth` of a stored, simulated run."""
        after = np.r_[1, truth.get("change_rounds", ())].astype(np.int64) - 1
        values = np.vstack([truth["means"], *[truth[k] for k in ["changed_means"] if k in truth]])
        rows = np.r_[0, truth["change_rows"]] if "change_rows" in truth else None
        return cls.made(values.astype(np.float64, copy=False), after, rows)

    def stored(self, horizon: int) -> dict[str, Any]:
        """What a run's folder keeps. `averaged` marks means that were too many to keep whole."""
        if len(self.after) == 1:
            return {"means": self.means_at(1)}
        used, first, rows = np.unique(self.rows, return_index=True, return_inverse=True)
        most = max(101, MOST_STORED // len(self.columns))
        if len(used) > most or len(rows) > MOST_STORED:
            return self._averaged(most, horizon).stored(horizon) | {"averaged": np.array(True)}
        order = np.argsort(first)
        means, rows = self._means(used[order]), np.argsort(order)[rows]
        truth = {"means": means[0], "change_rounds": self.after[1:] + 1, "changed_means": means[1:]}
        return truth | ({"change_rows": rows[1:]} if len(used) < len(rows) else {})

    def means_at(self, round: float) -> Floats:
        period = max(0, int(np.searchsorted(self.after, round)) - 1)
        means: Floats = self._means(self.rows[period : period + 1])[0]
        return read_only(means)

    def for_each_period(self, figure: Callable[[Floats], Floats]) -> Floats:
        """`figure` is given some periods' means, a row each, and returns a number for each."""
        used, rows = np.unique(self.rows, return_inverse=True)
        return np.concatenate([figure(self._means(used[part])) for part in self._parts(used)])[rows]

    def sums_since(self, last_rounds: Ints, round: float) -> Floats:
        """Each node's means, summed from after its own last round until `round` ends."""
        sums = np.empty(len(last_rounds))
        _sums_since(self, read_only(last_rounds), float(round), sums)
        return sums

    def sums(self, since: int, until: int) -> Floats:
        """Each node's means, summed from after round `since` until round `until` ends."""
        first, last = np.searchsorted(self.after, [since + 1, until])
        rows = self.rows[first - 1 : last]
        rounds = np.diff(np.r_[since, self.after[first:last], until])
        totals = np.zeros(self.values.shape[1])
        for part in self._parts(rows):
            totals += rounds[part] @ self.values[rows[part]].astype(np.float64)
        return totals[self.columns] / self.per

    def _means(self, rows: Ints) -> Floats:
        return np.asarray(self.values[rows].take(self.columns, axis=1), np.float64) / self.per

    def _parts(self, rows: Ints) -> Iterator[slice]:
        step = max(1, _BATCH // max(len(self.columns), self.values.shape[1]))
        return (slice(first, first + step) for first in range(0, len(rows), step))

    def _averaged(self, periods: int, horizon: int) -> "Schedule":
        after = self.after[:: -(-len(self.after) // periods)]
        spans = zip(after.tolist(), [*after[1:].tolist(), horizon], strict=True)
        return Schedule.made(
            np.array([self.sums(*span) / (span[1] - span[0]) for span in spans]), after
        )


def periods_of(starts: Floats, horizon: int, repeat: float | None) -> tuple[Ints, Ints]:
    """The `after` of each period up to the horizon, and which of `starts` it is.

    `starts` rise, in rounds since the run began. A round has the means that hold when it begins.
    """
    which = np.arange(len(starts))
    if repeat:
        which = which[starts < starts[0] + repeat * (1 - SLACK)]
        laps = np.floor(-starts[0] / repeat), np.ceil((horizon - starts[0]) / repeat)
        cure = "shorten the horizon, or the series"
        check_limit(
            len(which) * (laps[1] - laps[0]), MOST_PERIODS, "changes", "rewards.repeat", cure
        )
        starts = (np.arange(*laps)[:, None] * repeat + starts[which]).ravel()
        which = np.resize(which, len(starts))
    after = np.ceil(starts - 1e-6).clip(0, horizon).astype(np.int64)
    kept = np.diff(after, append=horizon) > 0
    return after[kept], which[kept]


@subkernel
def period_of(schedule: Schedule, round: float) -> int:
    """The period that holds `round`."""
    low, high = 0, len(schedule.after)
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if schedule.after[middle] < round else (low, middle)
    return low


@inlined
def mean_in(schedule: Schedule, period: int, node: int) -> float:
    return float(schedule.values[schedule.rows[period], schedule.columns[node]] / schedule.per)


@subkernel
def summed(schedule: Schedule, period: int, node: int, since: int, now: float) -> float:
    """A node's means summed from after round `since` up to `now`, which is in `period`."""
    after, total = schedule.after, 0.0
    while after[period] > since:
        total += mean_in(schedule, period, node) * (now - after[period])
        now, period = after[period], period - 1
    return float(total + mean_in(schedule, period, node) * (now - since))


@kernel
def _sums_since(schedule: Schedule, last_rounds: Ints, round: float, sums: Floats) -> None:
    period = period_of(schedule, round)
    for node in range(len(sums)):
        sums[node] = max(0.0, summed(schedule, period, node, last_rounds[node], round))
