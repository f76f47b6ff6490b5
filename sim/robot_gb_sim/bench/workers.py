"""Where a comparison's runs are made: in this process, on every core, or on a Dask cluster."""

import pickle
from collections.abc import Generator, Sequence
from itertools import groupby
from threading import Lock
from typing import Any
from uuid import uuid4

import numpy as np

from robot_gb.errors import InputError, RobotGbError
from robot_gb.extras import require
from robot_gb_sim.bench.case import Stage
from robot_gb_sim.bench.study import Study
from robot_gb_sim.bench.trial import Failure, Report, try_run

Reports = Generator[Report, None, None]
Task = tuple[int, int, int]  # run, seed, entrant

_MOST_CLUSTER_TASKS = 1000
_CONNECT_SECONDS = 10
_stages: dict[str, Stage] = {}
_staging = Lock()


def run_here(study: Study, runs: Sequence[int]) -> Reports:
    for case, tasks in _by_case(study, runs):
        stage = Stage(study.cases[case])
        for task in tasks:
            yield try_run(stage, *task)


def run_on_cores(study: Study, runs: Sequence[int], jobs: int) -> Reports:
    from concurrent.futures import BrokenExecutor

    from joblib import Parallel, delayed

    def calls() -> Any:
        for case, tasks in _by_case(study, runs):
            # As an array, joblib shares a large case through memory instead of sending it again.
            key, packed = uuid4().hex, np.frombuffer(study.cases[case].packed(), np.uint8)
            yield from (delayed(_work)(key, packed, [task]) for task in tasks)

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


def _work(key: str, packed: Any, tasks: list[Task]) -> list[Report]:
    with _staging:
        if key not in _stages:
            _stages.clear()
            _stages[key] = Stage(pickle.loads(packed))
        stage = _stages[key]
    return [try_run(stage, *task) for task in tasks]
