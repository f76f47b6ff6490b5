"""Where a comparison's runs are made: in this process, on every core, or on a Dask cluster."""

import gc
import logging
import os
import pickle
from collections.abc import Generator, Sequence
from concurrent.futures import BrokenExecutor
from functools import cache
from itertools import groupby
from threading import Lock, Thread
from time import monotonic, sleep
from typing import Any
from uuid import uuid4

import numpy as np

from robot_gb.base.errors import InputError, RobotGbError
from robot_gb.base.extras import require
from robot_gb_sim.experiments.case import Stage
from robot_gb_sim.experiments.study import Study
from robot_gb_sim.experiments.trial import Failure, Report, try_run

Reports = Generator[Report, None, None]
Task = tuple[int, int, int]  # run, seed, entrant

_MOST_CLUSTER_TASKS = 1000
_CONNECT_SECONDS = 10
_START_SECONDS = 2  # about what a worker process takes to start
_stages: dict[str, Stage] = {}
_staging = Lock()


def run_here(study: Study, runs: Sequence[int]) -> Reports:
    for run in runs:
        case, seed, entrant = study.locate(run)
        yield try_run(study.stages[case], run, seed, entrant)


def run_on_all_cores(study: Study, runs: Sequence[int]) -> Reports:
    """Many runs begin in this process, as they may be over before other processes have started."""
    from joblib import cpu_count

    began, cores, done = monotonic(), cpu_count(), 0
    if len(runs) >= 8 * cores:
        for done, report in enumerate(run_here(study, runs), 1):
            yield report
            spent = monotonic() - began
            if (
                spent > _START_SECONDS / 2
                and spent / done * (len(runs) - done) > _START_SECONDS * 2
            ):
                break
    yield from run_on_cores(study, runs[done:], cores)


def run_on_cores(study: Study, runs: Sequence[int], jobs: int) -> Reports:
    if (jobs := min(jobs, len(runs))) < 2:
        yield from run_here(study, runs)
        return
    from joblib import Parallel, delayed

    def calls() -> Any:
        for case, tasks in _by_case(study, runs):
            # As an array, joblib shares a large case through memory instead of sending it again.
            key, packed = uuid4().hex, np.frombuffer(study.cases[case].packed(), np.uint8)
            yield from (delayed(_work_for)(os.getpid(), key, packed, [task]) for task in tasks)

    try:
        for reports in Parallel(jobs, return_as="generator_unordered")(calls()):
            yield from reports
    except BrokenExecutor:
        raise RobotGbError(
            "a worker process died, from a crash or for lack of memory; "
            "the same command with fewer --jobs goes on from here"
        ) from None


def run_on_cluster(study: Study, runs: Sequence[int], address: str) -> Reports:
    require("distributed", "cluster", "--cluster")
    from distributed import Client, as_completed

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"--cluster: no Dask scheduler answers at {address} ({error}); check the address"
        ) from None
    with client:
        if not client.nthreads():
            logging.getLogger("robot_gb").warning(f"Waiting for workers to join {address}.")
        size = -(-len(runs) // _MOST_CLUSTER_TASKS)
        batches: dict[Any, list[Task]] = {}
        for case, tasks in _by_case(study, runs):
            # A task and not scattered data, so that the scheduler can make it again for a worker.
            key = uuid4().hex
            packed = client.submit(bytes, study.cases[case].packed(), key=f"case-{key}")
            parts = [tasks[first : first + size] for first in range(0, len(tasks), size)]
            futures = client.map(_work, [key] * len(parts), [packed] * len(parts), parts)
            batches.update(zip(futures, parts, strict=True))
        for future in as_completed(list(batches), loop=client.loop):
            try:
                reports = future.result()
            except Exception as error:
                message = f"lost on the cluster ({type(error).__name__}: {error})"
                reports = [Failure(run, message) for run, _, _ in batches[future]]
            future.release()
            yield from reports


def _by_case(study: Study, runs: Sequence[int]) -> Generator[tuple[int, list[Task]], None, None]:
    for case, group in groupby(runs, lambda run: study.locate(run)[0]):
        yield case, [(run, *study.locate(run)[1:]) for run in group]


def _work_for(parent: int, *work: Any) -> list[Report]:
    reports = _work(*work)
    _settle_in(parent)
    return reports


@cache
def _settle_in(parent: int) -> None:
    """Left alone, joblib's workers outlive a killed parent by minutes, and spend a part of every
    second searching all that Numba has loaded for garbage."""

    def watch() -> None:
        while os.getppid() == parent:
            sleep(0.5)
        os._exit(1)

    if os.getppid() == parent:
        Thread(target=watch, daemon=True).start()
        gc.freeze()


def _work(key: str, packed: Any, tasks: list[Task]) -> list[Report]:
    with _staging:
        if key not in _stages:
            _stages.clear()
            _stages[key] = Stage(pickle.loads(packed))
        stage = _stages[key]
    return [try_run(stage, *task) for task in tasks]
