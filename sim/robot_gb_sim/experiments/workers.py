"""Making a comparison's runs on this machine: in this process, or on several cores."""

import gc
import os
import pickle
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from functools import cache
from itertools import groupby
from threading import Lock, Thread
from time import monotonic, sleep
from typing import Any
from uuid import uuid4

import numpy as np

from robot_gb.base.arrays import Ints
from robot_gb.base.errors import RobotGbError
from robot_gb_sim.experiments.case import Stage
from robot_gb_sim.experiments.study import Study
from robot_gb_sim.experiments.trial import Failure, Report, Task, try_run

Reports = Generator[Report, None, None]

_START_SECONDS = 2  # about what a worker process takes to start
_MOST_SHARED_BYTES = 1 << 26
_stages: dict[str, Stage] = {}
_staging = Lock()


def run_here(study: Study, runs: Ints) -> Reports:
    for case, tasks in by_case(study, runs):
        try:
            stage = study.stages[case]
        except Exception as error:
            yield from (Failure.of(task.run, error) for task in tasks)
        else:
            yield from (try_run(stage, task) for task in tasks)


def run_on_all_cores(study: Study, runs: Ints) -> Reports:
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


def run_on_cores(study: Study, runs: Ints, jobs: int) -> Reports:
    if (jobs := min(jobs, len(runs))) < 2:
        yield from run_here(study, runs)
        return
    from joblib import Parallel, delayed

    lost: list[Failure] = []
    parcels, more = packed_cases(study, runs, lost), True

    def wave() -> Any:
        """joblib keeps all that it has shared until its calls run out, so they come in waves."""
        nonlocal more
        shared = 0
        for key, packed, tasks in parcels:
            # As an array, joblib shares a large case through memory instead of sending it again.
            array = np.frombuffer(packed, np.uint8)
            yield from (delayed(_work_for)(os.getpid(), key, array, [task]) for task in tasks)
            if (shared := shared + len(packed)) > _MOST_SHARED_BYTES:
                return
        more = False

    try:
        while more:
            for reports in Parallel(jobs, return_as="generator_unordered")(wave()):
                yield from reports
    except BrokenExecutor:
        raise RobotGbError(
            "a worker process died, from a crash or for lack of memory; "
            "the same command with fewer --jobs goes on from here"
        ) from None
    yield from lost


def by_case(study: Study, runs: Ints) -> Iterator[tuple[int, Iterator[Task]]]:
    _, seeds, entrants = study.shape
    for case, group in groupby(map(int, runs), lambda run: run // (seeds * entrants)):
        yield case, (Task(run, *study.locate(run)[1:]) for run in group)


def packed_cases(
    study: Study, runs: Ints, lost: list[Failure]
) -> Iterator[tuple[str, bytes, Iterator[Task]]]:
    """What `work` takes, for each case in turn. The runs of a bad case go to `lost` instead."""
    for case, tasks in by_case(study, runs):
        try:
            packed = study.cases[case].packed()
        except Exception as error:
            lost += (Failure.of(task.run, error) for task in tasks)
        else:
            yield uuid4().hex, packed, tasks


def work(key: str, packed: Any, tasks: Sequence[Task]) -> list[Report]:
    """What another process does. It sets a case up once, for all the tasks with its key."""
    with _staging:
        if key not in _stages:
            _stages.clear()
            try:
                _stages[key] = Stage(pickle.loads(packed))
            except Exception as error:
                return [Failure.of(task.run, error) for task in tasks]
        stage = _stages[key]
    return [try_run(stage, task) for task in tasks]


def _work_for(parent: int, *given: Any) -> list[Report]:
    reports = work(*given)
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
