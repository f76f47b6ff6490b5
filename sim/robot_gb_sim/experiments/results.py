"""What a comparison found: its tables and plots."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from robot_gb.base.arrays import Records
from robot_gb.base.errors import InputError, suggest
from robot_gb.base.extras import data_frame
from robot_gb_sim.experiments import analysis, printing
from robot_gb_sim.experiments.study import Study
from robot_gb_sim.experiments.sweep import Row
from robot_gb_sim.experiments.trial import Failure
from robot_gb_sim.experiments.yardsticks import NAMES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TABLES = ("results", "summary", "curves", "failures")


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `compare` returns. It prints as its summary, and iterating gives its `results`."""

    study: Study
    outcomes: Records
    """Those of the finished runs, in the study's order."""
    lost: list[Failure]
    folder: Path | None = None
    """Where its files are, if any were written."""

    @cached_property
    def results(self) -> list[Row]:
        """A dict for each finished run, as in `results.csv`."""
        return list(analysis.result_rows(self.study, self.outcomes))

    @cached_property
    def summary(self) -> list[Row]:
        """A dict for each controller and combination of swept settings, as in `summary.csv`.

        `ci95` and `difference_ci95` are half the width of a 95% interval. The difference from the
        first controller is taken seed by seed.
        """
        return list(analysis.summary_rows(self.study, self.outcomes))

    @cached_property
    def curves(self) -> list[Row]:
        """The mean so far, with its `ci95`, at up to 100 evenly spaced rounds."""
        return list(analysis.curve_rows(self.study, self.outcomes))

    @cached_property
    def failures(self) -> list[Row]:
        """A dict for each run that ended in an `error`."""
        return [
            analysis.run_row(self.study, run, {"error": text}) for run, text in sorted(self.lost)
        ]

    @property
    def measure(self) -> str:
        """What `summary` and `curves` hold, such as `regret` or `mean dirt`."""
        return self.study.model.words.score

    def to_pandas(self, table: str = "results") -> Any:
        """Return `table` as a `pandas.DataFrame`: results, summary, curves or failures."""
        if table not in _TABLES:
            raise InputError(f"a comparison has no table '{table}'; {suggest(table, _TABLES)}")
        return data_frame(getattr(self, table))

    def figure(self, name: str = "regret") -> "Figure":
        """Return a new Matplotlib figure, and write nothing.

        `name` is `regret`, for the curves, or `sweep`, for the result against the last swept
        setting. Against a setting of the robots, reward takes the place of regret.
        """
        from robot_gb_sim.experiments.plots import draw

        if not len(self):
            raise InputError("no run finished, so there is nothing to draw; see `failures`")
        if name not in self._plots:
            raise InputError(f"this comparison has no plot '{name}'; {suggest(name, self._plots)}")
        study, swept = self.study, list(self.study.points.axes)
        score, note = study.model.words.score, "\n".join(printing.notes_on(study, self.summary))
        if name == "regret":
            curves = analysis.curve_rows(study, self.outcomes)
            across = "time" if (self.outcomes["period"] > 0).all() else "round"
            return draw(curves, across, swept, study.labels, (score, note))
        rows = self.summary
        if study.shows_reward and swept[-1].startswith("robot."):
            rows = [row | {"mean": row["reward"], "ci95": row["reward_ci95"]} for row in rows]
            return draw(rows, swept[-1], swept[:-1], study.labels, (study.model.words.reward, note))
        rows = [row | dict.fromkeys(NAMES, math.nan) for row in rows]
        return draw(rows, swept[-1], swept[:-1], study.labels, (score, note))

    def plot(self, folder: str | PathLike[str]) -> None:
        """Write each figure into `folder`, which is made if need be, as PNG and PDF."""
        self.saved_figures(Path(folder))

    def saved_figures(self, folder: Path) -> list["Figure"]:
        """As `plot`, and return the figures, the one that sums the comparison up first."""
        from robot_gb_sim.experiments.plots import save

        figures = {name: self.figure(name) for name in self._plots if len(self)}
        for name, figure in figures.items():
            folder.mkdir(parents=True, exist_ok=True)
            save(figure, folder / name)
        return list(figures.values())[::-1]

    def __iter__(self) -> Iterator[Row]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.outcomes)

    def __repr__(self) -> str:
        return printing.as_text(self.study, self.summary)

    def _repr_html_(self) -> str:
        return printing.as_html(self.study, self.summary, self.failures)

    @property
    def _plots(self) -> list[str]:
        return ["regret", "sweep"] if self.study.points.axes else ["regret"]
