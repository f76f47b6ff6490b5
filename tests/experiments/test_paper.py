from pathlib import Path
from runpy import run_path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
AGREEMENT = run_path(str(BENCHMARKS / "agreement.py"))
BOUNDS = run_path(str(BENCHMARKS / "paper_bounds.py"))


@pytest.mark.parametrize("sensor", AGREEMENT["REFERENCE"])
@pytest.mark.parametrize("column", range(5), ids=AGREEMENT["CONTROLLERS"])
def test_regret_agrees_with_an_independent_implementation(sensor, column):
    controller = AGREEMENT["CONTROLLERS"][column]
    theirs, runs = AGREEMENT["REFERENCE"][sensor][column], 15 if controller == "local-ucb" else 80
    mean, _ = AGREEMENT["measure"](sensor, controller, runs, jobs=1)
    # So few runs say little of their own spread, so it is taken from the reference.
    error = theirs[1] * (AGREEMENT["RUNS"][column] / runs) ** 0.5
    assert AGREEMENT["agrees"]((mean, error), theirs), mean


def test_a_figure_is_drawn_though_another_lacks_its_map(tmp_path, capsys, monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    main = run_path(str(BENCHMARKS / "paper.py"))["main"]
    words = f"--only 5 4 --runs 2 --jobs 1 --roads {tmp_path}/none.txt --out {tmp_path}"
    assert main(words.split()) == 1
    assert "Figure 5 was not drawn" in capsys.readouterr().err
    assert (tmp_path / "figure4.pdf").read_bytes().startswith(b"%PDF")
    assert len(pd.read_csv(tmp_path / "figure4/results.csv")) == 7 * 3 * 2


def test_the_papers_bounds_on_cases_worked_out_apart():
    assert BOUNDS["lemma_3_1"](4, 20, 10_000, 0.7) == pytest.approx(132.04, abs=0.01)
    gaps = np.array([0, 0.5, 0.1, 0.25])
    # (log(4 log 100 / 0.25) + log(4 log 100 / 0.01)) / log 1.5
    assert BOUNDS["lemma_3_2"]([[0, 1], [2, 3]], gaps, 100, 1) == pytest.approx(29.15, abs=0.01)
    # The gaps take 1, 4 and 2 epochs, so m-bar is 2, and B holds the gap of 0.1 alone.
    terms = BOUNDS["theorem_3_3"](np.array([0, 1.5, 0, 0]), gaps, 100, 3)
    assert terms == pytest.approx((6 * np.log(400), 1200, 20 * np.log(1e4), 6 + 6 * np.log(10)))


def test_a_clique_needs_all_to_observe_one_another():
    view = np.eye(4) + np.eye(4, k=1) + np.eye(4, k=-1)
    view[0, 2] = 1
    assert sorted(map(list, BOUNDS["fewest_cliques"](csr_array(view)))) == [[0, 1], [2, 3]]
