"""Every release must open the runs in format2/. Never write them again: users have such files."""

from pathlib import Path

import pandas as pd
import pytest

from robot_gb import Run, export
from robot_gb.runs.known import read_known

STORED = Path(__file__).parent / "format2"
BOTH = pytest.mark.parametrize("name", ["team", "drift"])


@BOTH
def test_it_exports_the_route_and_the_belief_that_it_did(name, tmp_path):
    run, learned = Run(STORED / name), STORED / f"{name}-learned.csv"
    assert export(run, tmp_path / "a.csv").read_bytes() == (run.folder / "route.csv").read_bytes()
    then, now = pd.read_csv(learned), pd.read_csv(export(run, tmp_path / "b.csv", belief=True))
    facts = [column for column in then if not column.startswith(("forecast", "habits"))]
    pd.testing.assert_frame_equal(now[facts], then[facts])
    read_known(learned, run.mission, belief := run.mission.new_belief(run.start))
    assert belief.mean == pytest.approx(run.belief().mean)
    assert -50 * belief.last_visit == pytest.approx(then["waited"])


@BOTH
def test_its_readings_and_its_figures_are_there(name):
    run = Run(STORED / name)
    assert run.belief(0).last_visit[[4, 8]].tolist() == [-72, -36]
    figures = run.figures()
    for key, value in run.summary.items():
        if type(value) in (int, float) and key != "format":
            assert figures[key] == pytest.approx(value), key
    assert str(run).startswith("Finished")


def test_the_team_is_as_it_was_launched():
    run = Run(STORED / "team")
    fleet = run.mission.fleet
    assert (fleet.count, fleet.battery, fleet.recharge, fleet.losses) == (2, 24, 6, ((1, 1764),))
    assert (fleet.shift, run.mission.per) == ((22 * 3600, 3600), 1.2)
    assert set(run.to_pandas().state) == {"work", "return", "dock", "lost"}
    assert run.figures()["shifts"] == [pytest.approx(each) for each in run.summary["shifts"]]
