"""A comparison's folder: what it was made with, the runs so far, and its tables."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from robot_gb.base.errors import InputError, StorageError
from robot_gb.control.plugins import controller_class
from robot_gb.runs.folder import new_folder
from robot_gb.runs.route_csv import text_cell
from robot_gb_sim.experiments.entrants import code_digest
from robot_gb_sim.experiments.results import Comparison, Row, result_rows
from robot_gb_sim.experiments.study import Study
from robot_gb_sim.experiments.trial import FIGURES, OUTCOME
from robot_gb_sim.launch_file.building import Ground
from robot_gb_sim.launch_file.compare_settings import flattened

MADE_WITH, OUTCOMES, RESULTS = "comparison.json", "outcomes.bin", "results.csv"


class ComparisonFolder:
    def __init__(self, study: Study, path: Path | None) -> None:
        """Without a `path`, it is named by the settings, so that the same command finds it."""
        self._study, self._columns = study, ["controller", "seed", *FIGURES, *study.points[0]]
        self._columns += ["mean_dirt", "floor"] if study.dynamics == "regrow" else []
        self._made_with = json.dumps(_describe(study), indent=2, default=str)
        digest = sha256(self._made_with.encode()).hexdigest()[:8]
        self.path = path or Path("runs", f"compare-{study.name}-{digest}")

    def open(self) -> bytes:
        """Make the folder, or take up the one that is there. Returns its `OUTCOME` records."""
        if (self.path / MADE_WITH).is_file():
            self._refuse_other_settings()
        else:
            new_folder(self.path, "")
            self._write(MADE_WITH, self._made_with + "\n")
        with self._writing(), (self.path / OUTCOMES).open("a+b") as file:
            file.truncate(file.tell() - file.tell() % OUTCOME.itemsize)  # a kill may cut the last
            file.seek(0)
            held = file.read()
        runs = np.frombuffer(held, OUTCOME)["run"]
        if ((runs < 0) | (runs >= self._study.size)).any():
            raise InputError(f"{self.path / OUTCOMES}: damaged; delete it to make the runs again")
        self._write(RESULTS, _csv(self._rows(held), self._columns))
        return held

    def add(self, outcome: bytes) -> None:
        with self._writing():
            for name, data in (OUTCOMES, outcome), (RESULTS, _csv(self._rows(outcome)).encode()):
                with (self.path / name).open("ab", buffering=0) as file:
                    file.write(data)

    def finish(self, comparison: Comparison, plots: bool) -> None:
        self._write(RESULTS, _csv(comparison.results, self._columns))
        for name, rows in ("summary.csv", comparison.summary), ("curves.csv", comparison.curves):
            if rows:
                self._write(name, _csv(rows, list(rows[0])))
        if plots:
            with self._writing():
                comparison.plot(self.path)

    def _rows(self, outcomes: bytes) -> list[Row]:
        return result_rows(self._study, np.frombuffer(outcomes, OUTCOME))

    def _refuse_other_settings(self) -> None:
        try:
            before = flattened(json.loads((self.path / MADE_WITH).read_bytes()))
        except (OSError, ValueError, AttributeError):
            raise InputError(f"{self.path / MADE_WITH}: damaged; give --out a new folder") from None
        now = flattened(json.loads(self._made_with))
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

    def _write(self, name: str, text: str) -> None:
        with self._writing():
            draft = self.path / f"{name}.part"
            draft.write_bytes(text.encode())
            draft.replace(self.path / name)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StorageError(
                f"cannot write in {self.path}: {error.strerror}; the same command goes on from here"
            ) from None


def _csv(rows: Iterable[Row], header: Sequence[str] = ()) -> str:
    lines = [header] if header else []
    return "".join(",".join(map(_cell, line)) + "\n" for line in [*lines, *map(Row.values, rows)])


def _cell(value: object) -> str:
    if isinstance(value, str):
        return text_cell(value)
    return "" if isinstance(value, float) and math.isnan(value) else str(value)


def _describe(study: Study) -> dict[str, Any]:
    """All that the results depend on."""
    first = study.cases[0]
    settings = first.launch.model_dump(mode="json", exclude_none=True, exclude={"compare", "ros"})
    del settings["controller"]
    settings["compare"] = {
        "runs": len(study.seeds),
        "controllers": [
            {"label": label, **choice.model_dump()}
            for label, choice in zip(study.labels, first.choices, strict=True)
        ],
        "sweep": study.points,
    }
    digests: dict[str, str] = {}
    for case in study.cases:
        digests |= {path: sha256(data).hexdigest() for path, data in case.files.items()}
        for choice in (*case.choices, *(swap.controller for swap in case.launch.swaps)):
            if choice.name:
                digests[f"the code of {choice.name}"] = code_digest(controller_class(choice.name))
    digests["the map"] = _ground_digest(dict.fromkeys(case.ground for case in study.cases))
    return {"format": 1, "robot-gb": version("robot-gb"), "settings": settings, "digests": digests}


def _ground_digest(grounds: Iterable[Ground]) -> str:
    digest = sha256()
    for ground in grounds:
        world, moves, views = ground.world, ground.world.moves, ground.detection
        digest.update(repr((ground.start, world.ids)).encode())
        arrays = [moves.indptr, moves.indices, world.lengths, world.costs, world.all_points]
        for array in [*arrays, views.indptr, views.indices, views.data]:
            digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
