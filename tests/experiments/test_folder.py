import json
import resource
from itertools import islice
from pathlib import Path

import pandas as pd
import pytest

from robot_gb import InputError
from robot_gb.base.errors import StorageError
from robot_gb_sim import compare
from robot_gb_sim.experiments import workers


def test_the_command_prints_a_table_and_leaves_tables_and_plots(cli, tables):
    sweep = "compare.sweep.rewards.sigma:=[0.1, 0.2]"
    status, out, _ = cli("compare", tables, "--runs", 2, "--jobs", 1, "--out", "out", sweep)
    results = pd.read_csv("out/results.csv")
    assert status == 0
    assert "paired difference ± 95%" in out
    columns = "controller,seed,regret,reward,switches,distance,seconds,rewards.sigma,episodes"
    assert ",".join(results) == columns
    assert results.seed.tolist() == [7, 7, 8, 8] * 2
    assert len(pd.read_csv("out/curves.csv")) == 400
    for plot in ("regret", "sweep"):
        assert Path(f"out/{plot}.png").read_bytes().startswith(b"\x89PNG")
        assert Path(f"out/{plot}.pdf").read_bytes().startswith(b"%PDF")


def test_the_same_call_goes_on_from_where_it_stopped(tables, tmp_path, monkeypatch, untimed):
    whole, asked, run_here = compare(tables, jobs=1), [], workers.run_here

    def interrupted(study, runs):
        asked.append(runs.tolist())
        yield from islice(run_here(study, runs), 5)
        if len(runs) > 5:
            raise KeyboardInterrupt

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(workers, "run_here", interrupted)
    with pytest.raises(KeyboardInterrupt):
        compare(tables, jobs=1, out=True, plots=False)
    (folder,) = Path("runs").iterdir()
    assert len(pd.read_csv(folder / "results.csv")) == 5
    outcomes = folder / "outcomes.bin"
    outcomes.write_bytes(outcomes.read_bytes()[:-100])  # as a kill in mid-write leaves it
    resumed = compare(tables, jobs=1, out=True, plots=False)
    assert asked[1] == [4, 5, 6, 7]
    assert (untimed(resumed), resumed.curves) == (untimed(whole), whole.curves)
    stored = pd.read_csv(folder / "results.csv")
    pd.testing.assert_frame_equal(stored, pd.DataFrame(resumed))


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("study.yaml", "300", "301", "horizon was 300, not 301"),
        ("study.yaml", "runs: 4", "runs: 5", "compare.runs was 4"),
        ("edges.csv", "0.2", "0.3", "the map has changed"),
        ("detect.csv", "0.5", "0.6", "detect.csv has changed"),
        ("means.csv", "0.9", "0.8", "means.csv has changed"),
        ("own.py", "20", "21", "own.py has changed"),
    ],
)
def test_a_folder_made_with_other_settings_is_refused(file, old, new, message, tables, tmp_path):
    out, changed = tmp_path / "out", tables.with_name(file)
    compare(tables, jobs=1, out=out, plots=False)
    before = {path: path.read_bytes() for path in out.iterdir()}
    changed.write_text(changed.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        compare(tables, jobs=1, out=out)
    assert {path: path.read_bytes() for path in out.iterdir()} == before


def test_a_folder_that_holds_something_else_is_refused(tables):
    with pytest.raises(InputError, match="in use"):
        compare(tables, jobs=1, out=tables.parent)


def test_a_controller_that_raises_loses_its_own_runs_only(cli, tables, caplog):
    controllers = f"{tables.parent}/own.py:Fragile,ucb-gg"
    words = "--controllers", controllers, "--runs", 8, "--jobs", 1, "--out", "out", "horizon:=50"
    status, _, _ = cli("compare", "paper/figure1-star", *words)
    counts = pd.read_csv("out/results.csv").controller.value_counts()
    assert (status, counts["ucb-gg"]) == (1, 8)
    assert 0 < counts["own.py:Fragile"] < 8
    assert f"own.py:Fragile lost {8 - counts['own.py:Fragile']} of its 8 runs" in caplog.text
    assert "RuntimeError: too rich" in caplog.text


def test_a_label_stays_text(tables, tmp_path):
    compare(
        tables, controllers=[{"name": "ucb-gg", "label": "=A1,$x^$"}], jobs=1, out=tmp_path / "o"
    )
    assert pd.read_csv(tmp_path / "o/results.csv").controller[0] == "'=A1,$x^$"


def test_the_command_takes_a_horizon_and_a_first_seed(cli):
    words = "--controllers", "ucb-gg", "--runs", 2, "--horizon", "1e2", "--seed", 40, "--out", "o"
    assert cli("compare", "line", *words, "--jobs", 1)[0] == 0
    assert pd.read_csv("o/results.csv").seed.tolist() == [40, 41]
    assert pd.read_csv("o/curves.csv")["round"].max() == 100
    assert pd.read_csv("o/summary.csv").worst[0] == pd.read_csv("o/results.csv").regret.max()


@pytest.mark.parametrize("byte", [0, 7, 14, 500, -1])
def test_a_run_with_a_flipped_bit_is_made_again(byte, tables, tmp_path, caplog, untimed):
    options = {"jobs": 1, "out": tmp_path / "out", "plots": False}
    whole, outcomes = compare(tables, **options), tmp_path / "out/outcomes.bin"
    stored = bytearray(outcomes.read_bytes())
    stored[byte] ^= 1
    outcomes.write_bytes(stored)
    for _ in range(2):
        resumed = compare(tables, **options)
        assert (untimed(resumed), resumed.curves) == (untimed(whole), whole.curves)
    assert caplog.text.count("damaged in 1 of its runs") == 1


@pytest.mark.parametrize("room", [0, 100, 3000])
def test_it_goes_on_after_a_full_disk(room, tables, tmp_path, untimed):
    whole, limits = compare(tables, jobs=1), resource.getrlimit(resource.RLIMIT_FSIZE)
    options = {"jobs": 1, "out": tmp_path / "out", "plots": False}
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(StorageError, match="goes on from here"):
            compare(tables, **options)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert untimed(compare(tables, **options)) == untimed(whole)


def test_it_goes_on_after_a_kill_in_its_first_write(tables, tmp_path):
    (out := tmp_path / "out").mkdir()
    (out / "comparison.json.part").write_text("{")
    assert len(compare(tables, jobs=1, out=out, plots=False)) == 8


def test_a_folder_of_an_earlier_format_is_refused_untouched(tables, tmp_path):
    (out := tmp_path / "out").mkdir()
    (out / "comparison.json").write_text(json.dumps({"format": 1, "robot-gb": "0.2.0"}))
    (out / "outcomes.bin").write_bytes(bytes(856))
    with pytest.raises(InputError, match=r"0\.2\.0.*finish it with that release"):
        compare(tables, jobs=1, out=out)
    assert (out / "outcomes.bin").read_bytes() == bytes(856)


def test_an_edit_of_a_module_that_a_plugin_imports_is_noticed(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "stay_lengths.py").write_text("ROUNDS = 5\n")
    (tmp_path / "stay_rules.py").write_text("from stay_lengths import ROUNDS\n")
    (tmp_path / "mine.py").write_text(
        "from robot_gb import Controller, Plan\n"
        "class Mine(Controller):\n"
        "    def plans(self, mission, belief):\n"
        "        from stay_rules import ROUNDS\n"
        "        while True:\n"
        "            yield Plan.stay(belief.node, ROUNDS)\n"
    )
    settings = {"runs": 1, "horizon": 10, "jobs": 1, "out": tmp_path / "out", "plots": False}
    for _ in range(2):
        assert len(compare("line", controllers=f"{tmp_path}/mine.py:Mine", **settings)) == 1
    (tmp_path / "stay_lengths.py").write_text("ROUNDS = 2\n")
    with pytest.raises(InputError, match=r"the code of .* has changed"):
        compare("line", controllers=f"{tmp_path}/mine.py:Mine", **settings)
