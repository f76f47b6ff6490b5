"""Controllers over seeds and swept settings: what `robot-gb compare` does."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from robot_gb.base.errors import InputError
from robot_gb_sim.engine.progress import ProgressBar
from robot_gb_sim.experiments import workers
from robot_gb_sim.experiments.entrants import as_settings
from robot_gb_sim.experiments.folder import ComparisonFolder
from robot_gb_sim.experiments.results import Comparison
from robot_gb_sim.experiments.study import Study, plan_study
from robot_gb_sim.experiments.table import failure_lines
from robot_gb_sim.experiments.trial import OUTCOME, Failure

_notices = logging.getLogger("robot_gb")


def compare(
    source: Any = None,
    /,
    *,
    controllers: str | Iterable[Any] | None = None,
    runs: int | str | None = None,
    sweep: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    out: str | PathLike[str] | bool | None = None,
    plots: bool = True,
    **settings: Any,
) -> Comparison:
    """Run every controller on every seed and every combination of swept settings.

    `source` is a launch file, a map file, a bundled name, a dict of launch settings or a NetworkX
    graph, and `settings` are laid over it. A controller is a name, a dict with `name`, its settings
    and perhaps a `label`, or a `Controller` class or instance. `jobs` is the number of processes,
    by default one a core; `cluster` is the address of a Dask scheduler.

    Nothing is written unless `out` is a folder, or True for one under `runs/`; the same call then
    goes on from where it stopped. Runs that end in an error are logged, and listed in `failures`.
    """
    if jobs is not None and cluster is not None:
        raise InputError("give --jobs or --cluster, not both")
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs: should be at least 1 (got {jobs}); leave it out for all cores")
    if controllers is not None and not isinstance(controllers, str):
        controllers = [as_settings(each, place) for place, each in enumerate(controllers)]
    given = {"compare.controllers": controllers, "compare.runs": runs, "compare.sweep": sweep}
    study = plan_study(source, settings | {k: v for k, v in given.items() if v is not None})
    folder = ComparisonFolder(study, None if out is True else Path(out)) if out else None
    held = bytearray(folder.open() if folder else b"")
    lost: list[Failure] = []
    left = np.setdiff1d(np.arange(study.size), np.frombuffer(held, OUTCOME)["run"]).tolist()
    if folder and held:
        _notices.info(f"{folder.path} already holds {study.size - len(left)} of {study.size} runs.")

    progress = ProgressBar("runs", study.size, lambda: len(held) // OUTCOME.itemsize + len(lost))
    with progress, closing(_reports(study, left, jobs, cluster)) as reports:
        for report in reports:
            if isinstance(report, Failure):
                lost.append(report)
                continue
            held += report
            if folder:
                folder.add(report)

    outcomes = np.frombuffer(held, OUTCOME)
    in_order = outcomes[np.unique(outcomes["run"], return_index=True)[1]]
    comparison = Comparison(study, in_order, lost, folder.path if folder else None)
    for line in failure_lines(comparison):
        _notices.error(line)
    if folder:
        folder.finish(comparison, plots)
    return comparison


def _reports(
    study: Study, runs: Sequence[int], jobs: int | None, cluster: str | None
) -> workers.Reports:
    if cluster is not None and runs:
        return workers.run_on_cluster(study, runs, cluster)
    if jobs is None:
        return workers.run_on_all_cores(study, runs)
    return workers.run_on_cores(study, runs, jobs)
