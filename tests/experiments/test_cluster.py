import json
import runpy
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from threading import Thread

import pytest

from robot_gb import InputError
from robot_gb_sim import compare
from robot_gb_sim.experiments import cluster, running

LOOPBACK = "127.0.0.1"
QUIET = ["--host", LOOPBACK, "--dashboard-address", f"{LOOPBACK}:0", "--no-dashboard"]
BARE_SCHEDULER = """
import sys
sys.modules.update(robot_gb=None, robot_gb_sim=None, robot_gb_controllers=None)
from distributed.cli.dask_scheduler import main
main()
"""


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def dask(tmp_path):
    """The address of a scheduler that cannot import robot-gb, and a way to start a worker."""
    file, processes = tmp_path / "scheduler.json", []

    def start(*words):
        processes.append(subprocess.Popen([sys.executable, *words, *QUIET], cwd=tmp_path))
        return processes[-1]

    def worker():
        words = "--no-nanny", "--nthreads", "1", "--local-directory", tmp_path
        return start("-m", "distributed.cli.dask_worker", address, *words)

    try:
        start("-c", BARE_SCHEDULER, "--port", "0", "--scheduler-file", file)
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        yield address, worker
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_workers_need_no_files_and_may_all_die(dask, tables, monkeypatch, untimed, caplog):
    address, start_worker = dask
    own = {"name": f"{tables.parent}/own.py:Hop", "pause": 0.02}
    arguments = {"controllers": ["ucb-gg", own], "runs": 10}
    plugins = shutil.copy(Path(__file__).with_name("own_plugins.py"), tables.parent)
    arguments |= {"start": "random", "rewards.dynamics": runpy.run_path(plugins)["Grazed"]}
    arguments |= {"sensor": f"{plugins}:Patchy"}
    arguments["sweep"] = {"sensor.share": [0.2, 0.6]}
    expected = compare(tables, jobs=1, **arguments)
    first = start_worker()

    def replace_worker():
        caplog.clear()
        first.kill()
        try:
            wait_for(lambda: f"{address} has no workers" in caplog.text)
        finally:
            start_worker()

    def eventful(*study):
        shutil.rmtree(tables.parent)
        for count, report in enumerate(cluster.run_on_cluster(*study)):
            if count == 10:
                Thread(target=replace_worker).start()
            yield report

    monkeypatch.setattr(cluster, "_WATCH_SECONDS", 0.02)
    monkeypatch.setattr(running, "run_on_cluster", eventful)
    found = compare(tables, cluster=address, **arguments)
    assert f"{address} has no workers" in caplog.text
    assert (found.failures, untimed(found)) == ([], untimed(expected))
    assert found.curves == expected.curves


def test_an_address_without_a_scheduler_is_named(tables, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind((LOOPBACK, 0))
        address = f"tcp://{LOOPBACK}:{ours.getsockname()[1]}"
        with pytest.raises(InputError, match=f"no Dask scheduler answers at {address}"):
            compare(tables, cluster=address)
