"""The manual's walk-throughs, typed as printed into an empty folder."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

from robot_gb import Run
from robot_gb_sim.launch_file import load_launch

DOCS = Path(__file__).parents[2] / "docs"
SHIFTS = (DOCS / "shifts.md").read_text()


@pytest.fixture
def follow(cli, monkeypatch):
    """Saves a page's files, runs its Python and its commands, and gives what those printed."""
    for name in "DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("joblib.cpu_count", lambda: 1)

    def play(page):
        printed = []
        for prose, language, block in re.findall(r"(.*?)```(\w+)\n(.*?)```", page, re.DOTALL):
            if named := re.search(r"(?is)\bsave .*\bas\s`([^`]+)`", prose):
                Path(named[1]).write_text(block)
            elif language == "python":
                exec(block, {})
            elif language == "sh":
                for line in block.replace("\\\n", " ").splitlines():
                    status, out, error = cli(*shlex.split(line, comments=True)[1:])
                    assert status == 0, error
                    printed.append(out)
        return printed

    return play


def test_the_tutorial(follow):
    printed = follow((DOCS / "tutorial.md").read_text())
    assert "best place: study" in printed[0]
    assert all(Path(name).exists() for name in ("office.png", "report.html", "waypoints.yaml"))
    informed = Run(printed[-1].split("files: ")[1].strip())
    assert informed.totals.regret < Run("second").totals.regret / 2


def test_the_measurements(follow):
    printed = follow((DOCS / "measurements.md").read_text())
    assert "1,250" in printed[0]
    assert "tracker" in printed[1]
    assert pd.read_csv("learned.csv")["count"].sum() > 0


def test_the_flights(follow, cli):
    printed = follow(SHIFTS.split("## Planning the next flight")[1])
    assert "survey" in printed[0]
    assert "expected reward" in printed[2]
    assert len(list(Path("team-plan").glob("robot?-sortie001.plan"))) == 3
    assert len(list(Path("flights-waypoints").iterdir())) == 3
    cli("plan", "sorties", "belief:=flight1.csv", "--to", "second.csv")
    legs = pd.read_csv("second.csv")
    assert legs["node"][legs["rounds"].idxmax()] == "j179"  # where the reading is 57


def block(language):
    return re.search(rf"```{language}\n(.*?)```", SHIFTS, re.DOTALL)[1]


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
