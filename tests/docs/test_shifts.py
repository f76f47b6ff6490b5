import re
from pathlib import Path

import pytest

from robot_gb_sim.launch_file import load_launch

PAGE = (Path(__file__).parents[2] / "docs/shifts.md").read_text()


def block(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def test_the_launch_file_shown_is_the_bundled_one(tmp_path):
    (tmp_path / "shown.yaml").write_text(block("yaml"))
    shown, bundled = load_launch(tmp_path / "shown.yaml"), load_launch("night-shift")
    for key in "map", "robot", "rewards", "begin", "horizon":
        assert getattr(shown, key) == getattr(bundled, key)


def test_the_informed_best_is_printed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(block("python"), {})
    best, share = map(float, capsys.readouterr().out.split())
    assert 0 < share <= 1 < best


@pytest.mark.parametrize(("name", "words"), [("night-shift", "the shift"), ("fleet", "3 robots")])
def test_the_cleaning_jobs_run(cli, name, words):
    assert words in cli("launch", name, "--headless", "horizon:=10min")[1]
