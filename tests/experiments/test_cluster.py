import shutil
import socket
import subprocess
import sys

import pytest
from distributed import LocalCluster

from robot_gb import InputError
from robot_gb_sim import compare
from robot_gb_sim.experiments import workers

LOOPBACK = "127.0.0.1"


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's address, and its two worker processes."""
    quiet = {"dashboard_address": f"{LOOPBACK}:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=0, host=LOOPBACK, **quiet) as scheduler:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--host", LOOPBACK, "--dashboard-address", f"{LOOPBACK}:0", "--no-dashboard"]
        command += ["--no-nanny", "--nthreads", "1", "--local-directory", str(tmp_path)]
        processes = [subprocess.Popen(command, cwd=tmp_path) for _ in range(2)]
        try:
            scheduler.wait_for_workers(2, timeout=120)
            yield scheduler.scheduler_address, processes
        finally:
            for process in processes:
                process.kill()
                process.wait()


def test_workers_need_no_files_and_one_may_die(cluster, tables, monkeypatch, untimed):
    (address, processes), run_on_cluster = cluster, workers.run_on_cluster
    own = {"name": f"{tables.parent}/own.py:Hop", "pause": 0.05}
    arguments = {"controllers": ["ucb-gg", own], "runs": 20}
    expected = compare(tables, jobs=1, **arguments)

    def eventful(*study):
        shutil.rmtree(tables.parent)
        for count, report in enumerate(run_on_cluster(*study)):
            if count == 20:
                processes[0].kill()
            yield report

    monkeypatch.setattr(workers, "run_on_cluster", eventful)
    found = compare(tables, cluster=address, **arguments)
    assert processes[0].wait(10) != 0
    assert (found.failures, untimed(found)) == ([], untimed(expected))
    assert found.curves == expected.curves


def test_an_address_without_a_scheduler_is_named(tables, monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind((LOOPBACK, 0))
        address = f"tcp://{LOOPBACK}:{ours.getsockname()[1]}"
        with pytest.raises(InputError, match=f"no Dask scheduler answers at {address}"):
            compare(tables, cluster=address)
