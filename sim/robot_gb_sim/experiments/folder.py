"""A comparison's folder: what it was made with, the runs so far, and its tables."""

import json
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any

from robot_gb.base.arrays import Records
from robot_gb.base.errors import InputError, StorageError
from robot_gb.base.given import checksum
from robot_gb.files.rows import csv_line
from robot_gb.runs.folder import new_folder
from robot_gb_sim.experiments.analysis import curve_rows, result_columns, result_rows
from robot_gb_sim.experiments.case import classes_called
from robot_gb_sim.experiments.outcomes import Outcomes, with_checksum
from robot_gb_sim.experiments.own_modules import digest_of_imports
from robot_gb_sim.experiments.printing import as_html
from robot_gb_sim.experiments.results import Comparison
from robot_gb_sim.experiments.study import Study
from robot_gb_sim.experiments.sweep import Row
from robot_gb_sim.launch_file.compare_settings import flattened

MADE_WITH, OUTCOMES, RESULTS = "comparison.json", "outcomes.bin", "results.csv"
FORMAT = 3


class ComparisonFolder:
    def __init__(self, study: Study, path: Path | None) -> None:
        """Without a `path`, it is named by the settings, so that the same command finds it."""
        self._study = study
        self._made_with = json.dumps(_describe(study), indent=2, default=str)
        digest = sha256(self._made_with.encode()).hexdigest()[:8]
        self.path = path or Path("runs", f"compare-{study.name}-{digest}")

    def open(self, outcomes: Outcomes) -> None:
        """Make the folder, or take up the one that is there and add its runs to `outcomes`."""
        with self._writing():
            if (self.path / MADE_WITH).is_file():
                self._refuse_other_settings()
            else:
                if list(self.path.glob("*")) != [self._draft(MADE_WITH)]:  # as a kill leaves it
                    new_folder(self.path, "")
                self._write(MADE_WITH, [self._made_with.encode(), b"\n"])
            with (self.path / OUTCOMES).open("a+b") as file:
                file.seek(0)
                damaged = outcomes.read(file)
                file.truncate(file.tell() - file.tell() % outcomes.stored_bytes)
            sound = outcomes.in_order()
            if damaged:
                logging.getLogger("robot_gb").warning(
                    f"{self.path / OUTCOMES} is damaged in {damaged} of its runs, which will be "
                    "made again."
                )
                self._write(OUTCOMES, (with_checksum(record.tobytes()) for record in sound))
            self._write(RESULTS, _csv(result_rows(self._study, sound), result_columns(self._study)))

    def add(self, outcome: Records) -> None:
        with self._writing():
            with (self.path / OUTCOMES).open("ab") as file:
                file.write(with_checksum(outcome.tobytes()))
            with (self.path / RESULTS).open("ab") as file:
                file.writelines(_csv(result_rows(self._study, outcome)))

    def finish(self, comparison: Comparison, plots: bool) -> None:
        if not len(comparison):
            return
        with self._writing():
            study, outcomes = self._study, comparison.outcomes
            self._write(RESULTS, _csv(result_rows(study, outcomes), result_columns(study)))
            self._write("summary.csv", _csv(comparison.summary, comparison.summary[0]))
            self._write(
                "curves.csv", _csv(curve_rows(study, outcomes), next(curve_rows(study, outcomes)))
            )
            if plots:
                self._draw(comparison)

    def _draw(self, comparison: Comparison) -> None:
        """The plots, and the page that shows them with the table."""
        from robot_gb.exports.report.comparison import COMPARISON_PAGE, write_comparison_page

        write_comparison_page(
            self.path / COMPARISON_PAGE,
            f"Controllers compared on {self._study.name}",
            as_html(self._study, comparison.summary, comparison.failures),
            comparison.saved_figures(self.path),
            json.loads(self._made_with)["settings"],
        )

    def _refuse_other_settings(self) -> None:
        try:
            before = flattened(json.loads((self.path / MADE_WITH).read_bytes()))
        except (OSError, ValueError, AttributeError):
            raise InputError(f"{self.path / MADE_WITH}: damaged; give --out a new folder") from None
        now = flattened(json.loads(self._made_with))
        if any(before.get(key) != now[key] for key in ("format", "robot-gb")):
            raise InputError(
                f"{self.path} holds a comparison by another release of robot-gb "
                f"({before.get('robot-gb')!s:.20}, format {before.get('format')!s:.20}), and is "
                "left as it is; finish it with that release, or give --out a new folder"
            )
        for key in now | before:
            if now.get(key) != before.get(key):
                section, _, name = key.partition(".")
                change = f"{name or key} was {before.get(key)!s:.80}, not {now.get(key)!s:.80}"
                if section == "digests":
                    change = f"{name} has changed"
                raise InputError(
                    f"{self.path} holds a comparison made with other settings ({change}); "
                    "give --out a new folder"
                )

    def _write(self, name: str, parts: Iterable[bytes]) -> None:
        draft = self._draft(name)
        try:
            with draft.open("wb") as file:
                file.writelines(parts)
            draft.replace(self.path / name)
        finally:
            draft.unlink(missing_ok=True)

    def _draft(self, name: str) -> Path:
        return self.path / f"{name}.part"

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StorageError(
                f"cannot write in {self.path}: {error.strerror}; the same command goes on from here"
            ) from None


def _csv(rows: Iterable[Row], header: Iterable[str] = ()) -> Iterator[bytes]:
    return map(csv_line, chain([header] if header else [], map(Row.values, rows)))


def _describe(study: Study) -> dict[str, Any]:
    """All that the results depend on."""
    launch, choices = study.first
    settings = launch.model_dump(
        mode="json", exclude_none=True, exclude={"compare", "controller", "ros"}, fallback=repr
    )
    settings["compare"] = {
        "runs": len(study.seeds),
        "controllers": [
            {"label": label, **choice.model_dump()}
            for label, choice in zip(study.labels, choices, strict=True)
        ],
        "sweep": list(study.points.axes.items()),
    }
    code = {
        f"the code of {name}": "".join(
            checksum(kind) + digest_of_imports(kind) for kind in classes_called(name)
        )
        for name in study.plugins
    }
    made_by = {"format": FORMAT, "robot-gb": version("robot-gb")}
    return made_by | {"settings": settings, "digests": study.digests | code}
