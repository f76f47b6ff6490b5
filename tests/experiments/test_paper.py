from pathlib import Path
from runpy import run_path

import pandas as pd
import pytest

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
AGREEMENT = run_path(str(BENCHMARKS / "agreement.py"))


@pytest.mark.parametrize("sensor", AGREEMENT["REFERENCE"])
@pytest.mark.parametrize("column", range(5), ids=AGREEMENT["CONTROLLERS"])
def test_regret_agrees_with_an_independent_implementation(sensor, column):
    controller = AGREEMENT["CONTROLLERS"][column]
    theirs, runs = AGREEMENT["REFERENCE"][sensor][column], 15 if controller == "local-ucb" else 80
    mean, _ = AGREEMENT["measure"](sensor, controller, runs, jobs=1)
    # So few runs say little of their own spread, so it is taken from the reference.
    error = theirs[1] * (AGREEMENT["RUNS"][column] / runs) ** 0.5
    assert AGREEMENT["agrees"]((mean, error), theirs), mean


def test_a_figure_is_drawn_though_another_lacks_its_map(tmp_path, capsys):
    main = run_path(str(BENCHMARKS / "paper.py"))["main"]
    words = f"--only 5 4 --runs 2 --jobs 1 --roads {tmp_path}/none.txt --out {tmp_path}"
    assert main(words.split()) == 1
    assert "Figure 5 was not drawn" in capsys.readouterr().err
    assert (tmp_path / "figure4.pdf").read_bytes().startswith(b"%PDF")
    assert len(pd.read_csv(tmp_path / "figure4/results.csv")) == 7 * 3 * 2
