"""What a comparison found, as tables that are lists of dicts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from robot_gb.base.arrays import Floats, Records
from robot_gb.rewards.cost import COSTS
from robot_gb_sim.experiments.study import Study
from robot_gb_sim.experiments.trial import FIGURES, Failure, curve_rounds

Row = dict[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Each table goes straight into `pandas.DataFrame`, and so does the comparison itself."""

    study: Study
    outcomes: Records
    """Those of the finished runs, in the study's order."""
    lost: list[Failure]
    folder: Path | None = None

    @cached_property
    def results(self) -> list[Row]:
        """A row per finished run, as in `results.csv`."""
        return result_rows(self.study, self.outcomes)

    @cached_property
    def failures(self) -> list[Row]:
        """A row per run that ended in an error."""
        return [_row(self.study, run, {"error": message}) for run, message in sorted(self.lost)]

    @property
    def measure(self) -> str:
        """What `summary` and `curves` hold: `regret`, or `mean dirt` where dirt regrows."""
        return COSTS[self.study.dynamics].name

    @cached_property
    def summary(self) -> list[Row]:
        """A row per controller and case: the mean, and its difference from the first controller.

        `ci95` and `difference_ci95` are half the width of a 95% interval. The difference is taken
        seed by seed.
        """
        rows = []
        for case, point in enumerate(self.study.points):
            baseline = None
            for label, mine in self._groups(case):
                seeds = mine["run"] // len(self.study.labels)
                scores = COSTS[self.study.dynamics].shown(
                    mine["regret"], self.study.cases[case].launch.horizon
                )
                if baseline is None:
                    baseline, differences = (label, seeds, scores), np.empty(0)
                else:
                    _, ours, theirs = np.intersect1d(seeds, baseline[1], return_indices=True)
                    differences = scores[ours] - baseline[2][theirs]
                row = {"controller": label, "runs": len(mine)}
                row |= zip(("mean", "ci95"), map(float, interval(scores)), strict=True)
                keys = "difference", "difference_ci95"
                row |= zip(keys, map(float, interval(differences)), strict=True)
                row |= {"against": baseline[0], "seconds": float(mine["seconds"].mean())}
                rows.append(row | point | self._floor(mine))
        return rows

    @cached_property
    def curves(self) -> list[Row]:
        """The mean so far, with its `ci95`, at up to 100 evenly spaced rounds."""
        rows = []
        for case, point in enumerate(self.study.points):
            horizon = self.study.cases[case].launch.horizon
            rounds, columns = np.unique(curve_rounds(horizon), return_index=True)
            for label, mine in self._groups(case):
                means, halves = interval(
                    COSTS[self.study.dynamics].shown(mine["curve"][:, columns], rounds)
                )
                rest = point | self._floor(mine)
                rows += [
                    {"controller": label, "round": round, "mean": mean, "ci95": half} | rest
                    for round, mean, half in zip(
                        rounds.tolist(), means.tolist(), halves.tolist(), strict=True
                    )
                ]
        return rows

    def plot(self, folder: str | PathLike[str]) -> None:
        """Draw the plots in `folder`, each as PNG and PDF."""
        from robot_gb_sim.experiments.plots import draw_comparison

        draw_comparison(self, Path(folder))

    def __iter__(self) -> Iterator[Row]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.outcomes)

    def __repr__(self) -> str:
        from robot_gb_sim.experiments.table import summary_table

        return summary_table(self)

    def _groups(self, case: int) -> Iterator[tuple[str, Records]]:
        _, seeds, entrants = self.study.shape
        first, last = np.searchsorted(self._runs, np.array([case, case + 1]) * seeds * entrants)
        outcomes = self.outcomes[first:last]
        for entrant, label in enumerate(self.study.labels):
            if len(mine := outcomes[outcomes["run"] % entrants == entrant]):
                yield label, mine

    def _floor(self, outcomes: Records) -> Row:
        return {"floor": float(outcomes["floor"].mean())} if self.study.dynamics == "regrow" else {}

    @cached_property
    def _runs(self) -> Any:
        return self.outcomes["run"].copy()


def interval(samples: Floats) -> tuple[Any, Any]:
    """The mean down the rows, and half the width of its 95% interval by Student's t."""
    from scipy.special import stdtrit

    count, unknown = len(samples), np.full(samples.shape[1:], np.nan)
    if count < 2:
        return samples[0] if count else unknown, unknown
    error = samples.std(axis=0, ddof=1) / math.sqrt(count)
    return samples.mean(axis=0), stdtrit(count - 1, 0.975) * error


def result_rows(study: Study, outcomes: Records) -> list[Row]:
    columns = [outcomes[name].tolist() for name in ("run", *FIGURES)]
    rows = [
        _row(study, run, dict(zip(FIGURES, figures, strict=True)))
        for run, *figures in zip(*columns, strict=True)
    ]
    if study.dynamics == "regrow":
        for row, run, floor in zip(rows, columns[0], outcomes["floor"].tolist(), strict=True):
            horizon = study.cases[study.locate(run)[0]].launch.horizon
            row |= {
                "mean_dirt": float(COSTS["regrow"].shown(row["regret"], horizon)),
                "floor": floor,
            }
    return rows


def _row(study: Study, run: int, figures: Row) -> Row:
    case, seed, entrant = study.locate(run)
    return {"controller": study.labels[entrant], "seed": seed, **figures, **study.points[case]}
