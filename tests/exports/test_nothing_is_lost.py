import json
import resource
import shutil
import subprocess
import sys
import time

import pandas as pd
import pytest

from robot_gb import InputError, Run
from robot_gb.exports import export

COMMAND = [sys.executable, "-c", "from robot_gb_sim.cli import main; main()"]
# Takes 40 steps, says so, and then thinks for ever.
THINKER = """
import time
from robot_gb import Controller, Plan

class Thinker(Controller):
    def plans(self, mission, belief):
        for _ in range(40):
            yield Plan(mission.world.neighbours(belief.node)[:1])
        print("thinking", flush=True)
        time.sleep(600)
"""


def robot_gb(*words, most_bytes=None):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))

    command = [*COMMAND, *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, preexec_fn=most_bytes and limit)


def test_a_killed_run_keeps_its_legs_and_exports(tmp_path):
    (tmp_path / "thinker.py").write_text(THINKER)
    words = [
        "run",
        "california",
        "--headless",
        "--out",
        "run",
        "--controller",
        "thinker.py:Thinker",
    ]
    with subprocess.Popen([*COMMAND, *words], cwd=tmp_path, stdout=subprocess.PIPE) as process:
        try:
            assert b"thinking" in process.stdout.readline()
            route, patience = tmp_path / "run" / "route.csv", time.monotonic() + 30
            while len(route.read_bytes().splitlines()) <= 40 and time.monotonic() < patience:
                time.sleep(0.05)
        finally:
            process.kill()
    run = Run(tmp_path / "run")
    assert (run.summary["finished"], run.totals.rounds) == (False, 40)
    assert export(run, tmp_path / "route.csv").read_bytes() == route.read_bytes()
    assert pd.read_csv(export(run, tmp_path / "learned.csv", belief=True))["visits"].sum() == 40


def test_a_full_disk_keeps_the_run_and_leaves_no_half_export(tmp_path):
    folder, words = tmp_path / "run", "run california --headless --controller random"
    done = robot_gb(*words.split(), "--horizon", 10**8, "--out", folder, most_bytes=6_000_000)
    run = Run(folder)
    assert done.returncode == 1
    assert f"The first {run.totals.rounds} rounds are kept" in done.stderr
    assert run.totals.rounds > 0
    assert json.loads((folder / "run.json").read_text())["finished"] is False
    assert export(run, tmp_path / "a.csv").read_bytes() == (folder / "route.csv").read_bytes()

    for name in "a.csv", "a.mcap":
        done = robot_gb("export", folder, "--to", tmp_path / name, "--force", most_bytes=100_000)
        assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "run"]
    assert (tmp_path / "a.csv").read_bytes() == (folder / "route.csv").read_bytes()

    done = robot_gb("export", folder, "--to", tmp_path / "a.csv")
    assert (done.returncode, "--force" in done.stderr) == (2, True)


def edit_summary(run, **changes):
    (run.folder / "run.json").write_text(json.dumps(run.summary | changes))


def test_a_cut_off_last_record_is_dropped(stored, tmp_path):
    run = stored()
    edit_summary(run, finished=False)
    record = run.folder / "record.bin"
    whole = record.read_bytes()
    for end in range(run.frames[-2].end, len(whole), 7):
        record.write_bytes(whole[:end])
        rows = export(run.folder, tmp_path / "a.csv", force=True).read_bytes().splitlines()
        assert rows == (run.folder / "route.csv").read_bytes().splitlines()[:3]


def test_a_finished_run_that_is_cut_off_is_reported(stored):
    run = stored()
    record = run.folder / "record.bin"
    record.write_bytes(record.read_bytes()[:-1])
    with pytest.raises(InputError, match="ends at round 5 of 8"):
        Run(run.folder)


@pytest.mark.parametrize("name", ["record.bin", "world.npz.zst"])
def test_a_damaged_byte_never_gives_a_wrong_export(stored, tmp_path, caplog, name):
    run, path = stored(), tmp_path / "a.csv"
    edit_summary(run, finished=False)
    whole, route = (run.folder / name).read_bytes(), (run.folder / "route.csv").read_bytes()
    places, unreported = range(0, len(whole), 3), []
    for at in places:
        (run.folder / name).write_bytes(whole[:at] + bytes([whole[at] ^ 0x48]) + whole[at + 1 :])
        caplog.clear()
        try:
            assert export(run.folder, path, force=True).read_bytes() == route
            report = caplog.text
        except InputError as error:
            report = str(error)
        if f"{name} is damaged" not in report:
            unreported.append(at)
    assert len(unreported) < len(places) / 50  # a few bits of a Zstandard stream mean nothing


def test_a_newer_format_is_refused(stored, tmp_path):
    run = stored()
    edit_summary(run, format=3)
    with pytest.raises(InputError, match=r"format 3 is newer.*upgrade"):
        export(run.folder, tmp_path / "a.csv")


def test_a_moved_run_needs_only_its_summary_world_and_record(stored, tmp_path):
    folder = shutil.move(stored().folder, tmp_path / "elsewhere")
    route = (folder / "route.csv").rename(tmp_path / "route.csv")
    assert export(folder, tmp_path / "a.csv").read_bytes() == route.read_bytes()
