"""Making a comparison's runs on a Dask cluster.

The scheduler opens every task that it is given. So it gets only names and bytes, and needs no
robot-gb of its own.
"""

import logging
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from itertools import islice
from pkgutil import resolve_name
from threading import Event, Thread
from typing import Any

from robot_gb.base.arrays import Ints
from robot_gb.base.errors import InputError, RobotGbError
from robot_gb.base.extras import require
from robot_gb_sim.experiments.study import Study
from robot_gb_sim.experiments.trial import Failure, Task
from robot_gb_sim.experiments.workers import Reports, packed_cases, work

_MOST_BATCHES, _LARGEST_BATCH = 1000, 100
_BATCHES_A_THREAD = 8  # sent ahead, so that no worker waits and the scheduler's memory stays flat
_CONNECT_SECONDS = 10
_WATCH_SECONDS = 1.0
_notices = logging.getLogger("robot_gb")


def run_on_cluster(study: Study, runs: Ints, address: str) -> Reports:
    require("distributed", "cluster", "--cluster")
    from distributed import Client, as_completed

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"--cluster: no Dask scheduler answers at {address} ({error}); check the address"
        ) from None
    lost: list[Failure] = []
    with client, _watching(client, address) as threads:
        batches = _submitted(client, study, runs, lost)
        sent: dict[Any, list[Task]] = {}
        finishing = as_completed(loop=client.loop)
        while True:
            room = _BATCHES_A_THREAD * max(1, threads()) - len(sent)
            for future, tasks in islice(batches, max(0, room)):
                sent[future] = tasks
                finishing.add(future)
            if not sent:
                break
            tasks = sent.pop(future := next(finishing))
            try:
                reports = pickle.loads(future.result())
            except Exception as error:
                if client.status != "running":
                    raise RobotGbError(
                        f"--cluster: the scheduler at {address} has gone; "
                        "the same command goes on from here"
                    ) from None
                message = f"lost on the cluster ({type(error).__name__}: {error})"
                reports = [Failure(task.run, message) for task in tasks]
            future.release()
            yield from reports
    yield from lost


def work_on_bytes(release: str, key: str, packed: bytes, tasks: bytes) -> bytes:
    if release != (own := version("robot-gb")):
        raise RuntimeError(f"a worker has robot-gb {own}; install {release} there")
    return pickle.dumps(work(key, packed, pickle.loads(tasks)))


def _submitted(
    client: Any, study: Study, runs: Ints, lost: list[Failure]
) -> Iterator[tuple[Any, list[Task]]]:
    from dask.utils import apply

    size, release = min(-(-len(runs) // _MOST_BATCHES), _LARGEST_BATCH), version("robot-gb")
    function = client.submit(resolve_name, f"{__name__}:{work_on_bytes.__name__}", pure=False)
    for key, packed, tasks in packed_cases(study, runs, lost):
        # A task and not scattered data, so that the scheduler can make it again for a worker.
        case = client.submit(bytes, packed, key=f"case-{key}")
        while batch := list(islice(tasks, size)):
            given = [release, key, case, pickle.dumps(batch)]
            yield client.submit(apply, function, given, key=f"runs-{key}-{batch[0].run}"), batch


@contextmanager
def _watching(client: Any, address: str) -> Iterator[Callable[[], int]]:
    """Gives the workers' latest number of threads, and says so whenever no worker is left."""
    threads, over = sum(client.nthreads().values()), Event()

    def watch() -> None:
        nonlocal threads
        told = False
        while True:
            if not threads and not told:
                _notices.warning(f"{address} has no workers. Waiting for one to join.")
            told = not threads
            if over.wait(_WATCH_SECONDS):
                return
            with suppress(Exception):  # a lost scheduler is reported where results are awaited
                threads = sum(client.nthreads().values())

    Thread(target=watch, daemon=True).start()
    try:
        yield lambda: threads
    finally:
        over.set()
