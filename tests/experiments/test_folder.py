from itertools import islice
from pathlib import Path

import pandas as pd
import pytest

from robot_gb import InputError
from robot_gb_sim import compare
from robot_gb_sim.experiments import workers


def test_the_command_prints_a_table_and_leaves_tables_and_plots(cli, tables):
    sweep = "compare.sweep.rewards.sigma:=[0.1, 0.2]"
    status, out, _ = cli("compare", tables, "--runs", 2, "--jobs", 1, "--out", "out", sweep)
    results = pd.read_csv("out/results.csv")
    assert status == 0
    assert "paired difference ± 95%" in out
    assert (
        ",".join(results) == "controller,seed,regret,reward,switches,distance,seconds,rewards.sigma"
    )
    assert results.seed.tolist() == [7, 7, 8, 8] * 2
    assert len(pd.read_csv("out/curves.csv")) == 400
    for plot in ("regret", "sweep"):
        assert Path(f"out/{plot}.png").read_bytes().startswith(b"\x89PNG")
        assert Path(f"out/{plot}.pdf").read_bytes().startswith(b"%PDF")


def test_the_same_call_goes_on_from_where_it_stopped(tables, tmp_path, monkeypatch, untimed):
    whole, asked, run_here = compare(tables, jobs=1), [], workers.run_here

    def interrupted(study, runs):
        asked.append(runs)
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
