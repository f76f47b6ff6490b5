"""Controllers over seeds and swept settings: what `robot-gb compare` does."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from robot_gb.base.arrays import Ints
from robot_gb.base.errors import InputError
from robot_gb_sim.engine.progress import progress_bar
from robot_gb_sim.experiments import workers
from robot_gb_sim.experiments.cluster import run_on_cluster
from robot_gb_sim.experiments.entrants import as_settings
from robot_gb_sim.experiments.folder import ComparisonFolder
from robot_gb_sim.experiments.outcomes import Outcomes
from robot_gb_sim.experiments.preparation import plan_study
from robot_gb_sim.experiments.printing import failure_lines
from robot_gb_sim.experiments.results import Comparison
from robot_gb_sim.experiments.study import Study
from robot_gb_sim.experiments.trial import Failure
from robot_gb_sim.launch_file.compare_settings import flattened

_notices = logging.getLogger("robot_gb")


@contextmanager
def _each_notice_once() -> Iterator[None]:
    """A case is set up more than once, and many cases have the same to say."""
    said: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        count = len(said)
        said.add(record.getMessage())
        return len(said) > count or record.levelno > logging.INFO

    _notices.addFilter(is_new)
    try:
        yield
    finally:
        _notices.removeFilter(is_new)


@_each_notice_once()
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

    Args:
        source: A launch file, a map file, a bundled name, a dict of launch settings or a NetworkX
            graph.
        controllers: Each is a name, a `Controller` class or instance, or a dict with a `name`, its
            settings and perhaps a `label`. The others are measured against the first.
        runs: Seeds per controller, counting up from the setting `seed`; 20 by default.
        sweep: Settings, each with the values to try, as in `{"sensor.p": [0.2, 0.8]}`.
        jobs: The number of processes; by default one a core.
        cluster: The address of a Dask scheduler, in place of `jobs`.
        out: A folder for the files, or True for one under `runs/`. The same call then goes on from
            where it stopped. By default nothing is written.
        plots: Whether the plots are among those files.
        **settings: Launch settings to lay over `source`, such as `horizon` or `map={"size": 5}`.

    Returns:
        The tables and plots. Runs that ended in an error are logged, and listed in its `failures`.
    """
    if jobs is not None and cluster is not None:
        raise InputError("give --jobs or --cluster, not both")
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs: should be at least 1 (got {jobs}); leave it out for all cores")
    if controllers is not None and not isinstance(controllers, str):
        controllers = [as_settings(each, place) for place, each in enumerate(controllers)]
    if isinstance(sweep, Mapping):
        # Dicts in a list would be taken for settings and put in lower case, node ids and all.
        sweep = {k: tuple(v) if isinstance(v, list) else v for k, v in flattened(sweep).items()}
    given = {"compare.controllers": controllers, "compare.runs": runs, "compare.sweep": sweep}
    study = plan_study(source, settings | {k: v for k, v in given.items() if v is not None})
    folder = ComparisonFolder(study, None if out is True else Path(out)) if out else None
    outcomes = Outcomes(study)
    if folder:
        folder.open(outcomes)
    if folder and outcomes.count:
        _notices.info(f"{folder.path} already holds {outcomes.count} of {study.size} runs.")

    lost: list[Failure] = []
    progress = progress_bar("runs", study.size, lambda: outcomes.count + len(lost))
    with progress, closing(_reports(study, outcomes.missing(), jobs, cluster)) as reports:
        for report in reports:
            if isinstance(report, Failure):
                lost.append(report)
                continue
            record = outcomes.add(report)
            if folder:
                folder.add(record)

    comparison = Comparison(study, outcomes.in_order(), lost, folder.path if folder else None)
    for line in failure_lines(study, comparison.failures):
        _notices.error(line)
    if folder:
        folder.finish(comparison, plots)
    return comparison


def _reports(study: Study, runs: Ints, jobs: int | None, cluster: str | None) -> workers.Reports:
    if cluster is not None and len(runs):
        return run_on_cluster(study, runs, cluster)
    if jobs is None:
        return workers.run_on_all_cores(study, runs)
    return workers.run_on_cores(study, runs, jobs)
